apiVersion: v1
kind: Namespace
metadata:
  name: remguard
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
  annotations:
    # The monitor's memory would go with it.
    kustomize.toolkit.fluxcd.io/prune: disabled
