apiVersion: v1
kind: ServiceAccount
metadata:
  name: remguard
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: remguard-monitor
rules:
  - {apiGroups: [helm.toolkit.fluxcd.io], resources: [helmreleases], verbs: [list, watch]}
  - {apiGroups: [""], resources: [events], verbs: [list, watch]}
  - {apiGroups: [apps], resources: [deployments], verbs: [list]}  # optional: helm-controller's feature gates
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: remguard-monitor
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: remguard-monitor}
subjects:
  - {kind: ServiceAccount, name: remguard}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: remguard-monitor
rules:
  - {apiGroups: [""], resources: [configmaps], verbs: [list, get, create, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: remguard-monitor
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: remguard-monitor}
subjects:
  - {kind: ServiceAccount, name: remguard}
---
# Bind this to whoever runs check, list and explain.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: remguard-reader
rules:
  - {apiGroups: [""], resources: [configmaps], verbs: [list]}
