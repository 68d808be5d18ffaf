apiVersion: batch/v1
kind: Job
metadata:
  name: purge
  annotations:
    helm.sh/hook: pre-delete
spec:
  template:
    spec:
      restartPolicy: Never
      serviceAccountName: purge
      containers:
        - {name: purge, image: "example.invalid/purge:1", args: [--all]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: purge
rules:
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [list, deletecollection]}
  - {apiGroups: [""], resources: [secrets], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: purge
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: purge}
subjects:
  - {kind: ServiceAccount, name: purge, namespace: {{ .Release.Namespace }}}
