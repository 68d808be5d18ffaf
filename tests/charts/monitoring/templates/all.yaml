apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: monitoring-system
spec:
  interval: 5m
  timeout: 15m
  chart:
    spec:
      chart: monitoring-system
      sourceRef: {kind: HelmRepository, name: charts}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: cleanup
  annotations:
    helm.sh/hook: post-delete
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: cleanup
          image: example.invalid/kubectl:1
          command: [/bin/sh, -ec]
          args:
            - |
              echo "deleting what kubectl delete secret would not"
              kubectl -n {{ .Release.Namespace }} \
                delete --ignore-not-found \
                pvc -l 'app in (metrics,logs)'
