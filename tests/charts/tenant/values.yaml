releases: [monitoring, etcd, object-store, gateway, network, dashboard, info, ingress]
timeout: 10m
retry: false
