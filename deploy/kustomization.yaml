apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: remguard
resources:
  - namespace.yaml
  - rbac.yaml
  - deployment.yaml
# With the Prometheus Operator, add either or both:
# components:
#   - pod-monitor
#   - alerts
images:
  # No image is published. Build the Containerfile, and name yours here.
  - name: kubectl-remguard
    newName: kubectl-remguard
    newTag: 0.4.0
