about: The tag of a chart template moves, and the chart is not at hand.
exit: [2]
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
  apps/db.yaml: |
    apiVersion: helm.toolkit.fluxcd.io/v2
    kind: HelmRelease
    metadata: {name: db, namespace: shop}
    spec:
      interval: 10m
      chart:
        kind: OCIRepository
        spec:
          url: oci://registry.example.invalid/charts/db
          ref: {tag: 1.0.0}
- apps/db.yaml: |
    apiVersion: helm.toolkit.fluxcd.io/v2
    kind: HelmRelease
    metadata: {name: db, namespace: shop}
    spec:
      interval: 10m
      chart:
        kind: OCIRepository
        spec:
          url: oci://registry.example.invalid/charts/db
          ref: {tag: 2.0.0}
