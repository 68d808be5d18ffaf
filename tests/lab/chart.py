"""The one chart that every scenario installs. Its values switch its parts on."""

import io
import tarfile

FILES = {
    "Chart.yaml": "apiVersion: v2\nname: CHART_NAME\nversion: 1.0.0\nappVersion: '1.0'\n",
    "values.yaml": "tag: a\nchildren: []\n",
    # The witness: its deletion is a teardown, and a step back in its revision is a rollback.
    "templates/witness.yaml": """\
{{- if .Values.brokenTemplate }}{{ fail "storage.size is required" }}{{ end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-witness
  labels: {lab/witness: "true"}
data:
  revision: "{{ .Release.Revision }}"
""",
    "templates/deployment.yaml": """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: 1
  selector:
    matchLabels: {app: {{ .Release.Name }}}
  template:
    metadata:
      labels: {app: {{ .Release.Name }}}
      annotations: {lab/role: app, lab/tag: "{{ .Values.tag }}", lab/revision: "{{ .Release.Revision }}"}
    spec:
      containers:
        - {name: app, image: "example.invalid/app:{{ .Values.tag }}"}
""",
    "templates/hooks.yaml": """\
{{- range $hook := .Values.hooks }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $.Release.Name }}-{{ $hook }}
  annotations:
    helm.sh/hook: {{ $hook }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 0
  template:
    metadata:
      labels: {app: {{ $.Release.Name }}}
      annotations: {lab/role: {{ $hook }}, lab/tag: "{{ $.Values.tag }}"}
    spec:
      restartPolicy: Never
      containers:
        - name: hook
          image: example.invalid/kubectl:1
          command: [sh, -c]
          args:
            - |
              {{- if eq $hook "post-delete" }}
              kubectl delete pvc -n {{ $.Release.Namespace }} -l app={{ $.Release.Name }} --ignore-not-found
              {{- else }}
              echo {{ $hook }}
              {{- end }}
{{- end }}
""",
    "templates/test.yaml": """\
apiVersion: v1
kind: Pod
metadata:
  name: {{ .Release.Name }}-test
  labels: {app: {{ .Release.Name }}}
  annotations: {helm.sh/hook: test, lab/role: test, lab/tag: "{{ .Values.tag }}"}
spec:
  restartPolicy: Never
  containers:
    - {name: test, image: "example.invalid/test:1"}
""",
    "templates/children.yaml": """\
{{- range .Values.children }}
---
{{ toYaml . }}
{{- end }}
""",
}


def archive(chart_name: str) -> bytes:
    """The chart as `helm package` would make it."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name, text in FILES.items():
            content = text.replace("CHART_NAME", chart_name).encode()
            entry = tarfile.TarInfo(f"{chart_name}/{name}")
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()
