about: A password is drawn by a pre-install hook, and the release is upgraded.
exit:
- 0
truth:
  runs: 2
  lost: {}
  standing:
  - PersistentVolumeClaim/shop/files-journal-0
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
  charts/journal/Chart.yaml: |
    apiVersion: v2
    name: journal
    version: 1.0.0
  charts/journal/values.yaml: |
    kind: StatefulSet
    tag: 1
    persistent: true
    key: none
    useKey: true
    persistence: {}
  charts/journal/templates/all.yaml: |
    {{- $name := .Values.fullnameOverride | default (printf "%s" .Release.Name) }}
    {{- $existing := .Values.existingClaim }}
    {{- $secret := .Values.existingSecret | default (printf "%s-login" $name) }}
    apiVersion: apps/v1
    kind: {{ .Values.kind }}
    metadata: {name: {{ $name }}}
    spec:
      {{- if eq .Values.kind "Deployment" }}
      strategy: {type: Recreate}
      {{- else }}
      serviceName: {{ $name }}
      {{- end }}
      selector: {matchLabels: {app: {{ $name }}}}
      template:
        metadata: {labels: {app: {{ $name }}}}
        spec:
          containers:
            - name: main
              image: registry.example.invalid/journal:{{ .Values.tag }}
              volumeMounts: [{name: files, mountPath: /data}]
              {{- if and (ne .Values.key "none") .Values.useKey }}
              env: [{name: PASSWORD, valueFrom: {secretKeyRef: {name: {{ $secret }}, key: password}}}]
              {{- end }}
          {{- if $existing }}
          volumes: [{name: files, persistentVolumeClaim: {claimName: {{ $existing }}}}]
          {{- else if not .Values.persistent }}
          volumes: [{name: files, emptyDir: {}}]
          {{- else if eq .Values.kind "Deployment" }}
          volumes: [{name: files, persistentVolumeClaim: {claimName: {{ $name }}}}]
    ---
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata:
      name: {{ $name }}
      annotations: {helm.sh/resource-policy: keep}
    spec: {accessModes: [ReadWriteOnce], storageClassName: block, resources: {requests: {storage: 5Gi}}}
          {{- else }}
      volumeClaimTemplates:
        - metadata: {name: files}
          spec: {accessModes: [ReadWriteOnce], storageClassName: block, resources: {requests: {storage: 5Gi}}}
          {{- end }}
    {{- if and (ne .Values.key "none") (not .Values.existingSecret) }}
    {{- $old := lookup "v1" "Secret" .Release.Namespace $secret }}
    ---
    apiVersion: v1
    kind: Secret
    metadata:
      name: {{ $secret }}
      {{- if eq .Values.key "kept" }}
      annotations: {helm.sh/resource-policy: keep}
      {{- else if eq .Values.key "hook" }}
      annotations: {helm.sh/hook: pre-install}
      {{- end }}
    data:
      {{- if eq .Values.key "given" }}
      password: {{ .Values.password | b64enc }}
      {{- else if and $old (has .Values.key (list "looked-up" "kept")) }}
      password: {{ $old.data.password }}
      {{- else }}
      password: {{ randAlphaNum 24 | b64enc }}
      {{- end }}
    {{- end }}
  apps/journal.yaml: |
    apiVersion: helm.toolkit.fluxcd.io/v2
    kind: HelmRelease
    metadata: {name: journal, namespace: shop}
    spec:
      interval: 10m
      chart:
        spec:
          chart: ./charts/journal
          sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}
      values: {key: hook}
- apps/journal.yaml: |
    apiVersion: helm.toolkit.fluxcd.io/v2
    kind: HelmRelease
    metadata: {name: journal, namespace: shop}
    spec:
      interval: 10m
      chart:
        spec:
          chart: ./charts/journal
          sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}
      values: {key: hook, tag: 2}
