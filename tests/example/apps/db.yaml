apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: db
spec:
  interval: 1h
  chart:
    spec:
      chart: ./charts/db
      sourceRef:
        kind: GitRepository
        name: flux-system
        namespace: flux-system
