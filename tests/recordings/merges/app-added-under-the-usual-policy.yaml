about: A new app with no data gets the policy that all others have.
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
  apps/one.yaml: |
    apiVersion: helm.toolkit.fluxcd.io/v2
    kind: HelmRelease
    metadata: {name: one, namespace: shop}
    spec:
      interval: 10m
      chart:
        spec:
          chart: ./charts/store
          sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}
      values: {claim: ''}
      install:
        strategy: {name: RetryOnFailure}
  charts/store/Chart.yaml: |
    apiVersion: v2
    name: store
    version: 1.0.0
  charts/store/values.yaml: |
    claim: own
    keep: false
  charts/store/templates/all.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: "{{ .Release.Name }}-chart"}
    {{- if .Values.claim }}
    ---
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata:
      name: {{ .Values.claim }}
      namespace: {{ .Values.claimNamespace | default .Release.Namespace }}
      {{- if .Values.keep }}
      annotations: {helm.sh/resource-policy: keep}
      {{- end }}
    spec: {accessModes: [ReadWriteOnce], storageClassName: block, resources: {requests: {storage: 5Gi}}}
    {{- end }}
- apps/two.yaml: |
    apiVersion: helm.toolkit.fluxcd.io/v2
    kind: HelmRelease
    metadata: {name: two, namespace: shop}
    spec:
      interval: 10m
      chart:
        spec:
          chart: ./charts/store
          sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}
      values: {claim: ''}
      install:
        strategy: {name: RetryOnFailure}
