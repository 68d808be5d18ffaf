{{- range .Values.releases }}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: {{ . }}
  namespace: {{ $.Release.Namespace }}
spec:
  interval: 5m
  timeout: {{ $.Values.timeout }}
  chart:
    spec:
      chart: {{ . }}
      sourceRef: {kind: HelmRepository, name: charts}
  {{- range list "install" "upgrade" }}
  {{ . }}:
    {{- if $.Values.retry }}
    strategy:
      name: RetryOnFailure
    {{- end }}
    remediation:
      retries: -1
  {{- end }}
{{- end }}
