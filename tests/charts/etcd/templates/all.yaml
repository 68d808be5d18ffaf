apiVersion: etcd.example.com/v1
kind: EtcdCluster
metadata:
  name: etcd
spec:
  replicas: 3
  storage:
    volumeClaimTemplate:
      spec:
        resources:
          requests: {storage: 4Gi}
