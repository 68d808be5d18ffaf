about: A Deployment becomes a StatefulSet that mounts the same claim.
exit:
- 0
truth:
  runs: 2
  lost: {}
  standing:
  - PersistentVolumeClaim/shop/data
  unmounted: {}
  lostSecrets: {}
commits:
- clusters/prod/flux-system/gotk-sync.yaml: |
    apiVersion: source.toolkit.fluxcd.io/v1
    kind: GitRepository
    metadata: {name: flux-system, namespace: flux-system}
    spec:
      interval: 10m
      url: https://git.example.invalid/fleet
      ref: {branch: main}
    ---
    apiVersion: kustomize.toolkit.fluxcd.io/v1
    kind: Kustomization
    metadata: {name: flux-system, namespace: flux-system}
    spec:
      interval: 10m
      retryInterval: 5s
      path: ./clusters/prod
      prune: true
      sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}
  clusters/prod/flux-system/kustomization.yaml: |
    apiVersion: kustomize.config.k8s.io/v1beta1
    kind: Kustomization
    resources: [gotk-sync.yaml]
  clusters/prod/namespaces.yaml: |
    apiVersion: v1
    kind: Namespace
    metadata: {name: shop}
    ---
    apiVersion: v1
    kind: Namespace
    metadata: {name: depot}
  clusters/prod/apps.yaml: |
    apiVersion: kustomize.toolkit.fluxcd.io/v1
    kind: Kustomization
    metadata: {name: apps, namespace: flux-system}
    spec:
      interval: 10m
      retryInterval: 5s
      path: ./apps
      prune: true
      sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}
  apps/settings.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: settings, namespace: shop}
    data: {colour: blue}
  apps/claim.yaml: |
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: data, namespace: shop}
    spec:
      accessModes: [ReadWriteOnce]
      storageClassName: block
      resources:
        requests: {storage: 5Gi}
  apps/web.yaml: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, namespace: shop}
    spec:
      selector:
        matchLabels: {app: web}
      template:
        metadata:
          labels: {app: web}
        spec:
          containers:
          - name: main
            image: registry.example.invalid/web:1
            volumeMounts:
            - {name: files, mountPath: /data}
          volumes:
          - name: files
            persistentVolumeClaim: {claimName: data}
      strategy: {type: Recreate}
- apps/web.yaml: |
    apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: web, namespace: shop}
    spec:
      selector:
        matchLabels: {app: web}
      template:
        metadata:
          labels: {app: web}
        spec:
          containers:
          - name: main
            image: registry.example.invalid/web:1
            volumeMounts:
            - {name: files, mountPath: /data}
          volumes:
          - name: files
            persistentVolumeClaim: {claimName: data}
      serviceName: web
