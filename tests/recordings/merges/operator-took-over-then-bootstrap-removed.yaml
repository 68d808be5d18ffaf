about: A FluxInstance has taken Flux over. Then the bootstrap folder is removed, as the migration guide says. Needs the operator, and the real gotk-components.yaml in place of the stand-in.
exit: [0]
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
    resources: [gotk-components.yaml, gotk-sync.yaml]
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
      resources: {requests: {storage: 5Gi}}
  apps/db.yaml: |
    apiVersion: postgresql.cnpg.io/v1
    kind: Cluster
    metadata: {name: db, namespace: shop}
    spec:
      instances: 1
      storage: {size: 5Gi}
  clusters/prod/flux-system/gotk-components.yaml: |
    apiVersion: v1
    kind: Namespace
    metadata: {name: flux-system}
    ---
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: kustomizations.kustomize.toolkit.fluxcd.io}
    spec:
      group: kustomize.toolkit.fluxcd.io
      scope: Namespaced
      names: {kind: Kustomization, plural: kustomizations}
      versions:
      - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
    ---
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: helmreleases.helm.toolkit.fluxcd.io}
    spec:
      group: helm.toolkit.fluxcd.io
      scope: Namespaced
      names: {kind: HelmRelease, plural: helmreleases}
      versions:
      - {name: v2, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
- clusters/prod/instance.yaml: |
    apiVersion: fluxcd.controlplane.io/v1
    kind: FluxInstance
    metadata: {name: flux, namespace: flux-system}
    spec:
      distribution: {version: 2.x, registry: registry.example.invalid/flux}
      sync: {kind: GitRepository, url: "https://git.example.invalid/fleet", ref: refs/heads/main, path: clusters/prod}
- clusters/prod/flux-system/gotk-components.yaml: null
  clusters/prod/flux-system/gotk-sync.yaml: null
  clusters/prod/flux-system/kustomization.yaml: null
