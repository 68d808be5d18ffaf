apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: dashboards
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 1Gi}
---
apiVersion: monitoring.example.com/v1
kind: ScrapeTarget
metadata:
  name: dashboard
spec:
  interval: 30s
