apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: remguard
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: remguard
  podMetricsEndpoints:
    # `namespace` must stay that of the release, and not become the pod's.
    - {port: metrics, honorLabels: true}
