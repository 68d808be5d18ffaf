"""A Flux repository in the common layout: a Kustomization for each application, and one root patch."""

import json
import subprocess
from pathlib import Path

SOURCE = {"kind": "GitRepository", "name": "flux-system"}
TEMPLATES = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels: {app: {{ .Release.Name }}}
  template:
    metadata:
      labels: {app: {{ .Release.Name }}}
    spec:
      containers:
        - name: app
          image: example.invalid/app:1
          env:
            {{- range $key, $value := .Values }}
            - {name: {{ $key }}, value: size-{{ $value.size }}}
            {{- end }}
      volumes:
        - {name: data, persistentVolumeClaim: {claimName: {{ .Release.Name }}-data}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ .Release.Name }}-data
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
"""


def kustomization(name: str, path: str, **more: object) -> dict[str, object]:
    return {
        "apiVersion": "kustomize.toolkit.fluxcd.io/v1",
        "kind": "Kustomization",
        "metadata": {"name": name, "namespace": "flux-system"},
        "spec": {"interval": "1h", "path": path, "prune": True, "sourceRef": SOURCE, **more},
    }


def release(name: str, **spec: object) -> dict[str, object]:
    return {
        "apiVersion": "helm.toolkit.fluxcd.io/v2",
        "kind": "HelmRelease",
        "metadata": {"name": name},
        "spec": spec,
    }


def claim(name: str) -> dict[str, object]:
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    return {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": name}, "spec": spec}


def patches(kind: str, patch: object) -> list[object]:
    return [{"target": {"kind": kind}, "patch": json.dumps(patch, indent=2)}]


def write(file: Path, document: object) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(document, indent=2))


def write_chart(root: Path) -> dict[str, object]:
    """Return the part of a release's spec that names it."""
    write(root / "charts/app/Chart.yaml", {"apiVersion": "v2", "name": "app", "version": "1.0.0"})
    (root / "charts/app/templates").mkdir()
    (root / "charts/app/templates/all.yaml").write_text(TEMPLATES)
    return {"chart": {"spec": {"chart": "./charts/app", "sourceRef": SOURCE | {"namespace": "flux-system"}}}}


def make_repository(root: Path, releases: int, *, with_chart: bool = False) -> Path:
    """Return the file of its root Kustomization, which is called apps and applies ./apps."""
    local_chart = write_chart(root) if with_chart else None
    defaults = release("any", install={"remediation": {"retries": 3}})
    nested = {**kustomization("any", ""), "spec": {"patches": patches("HelmRelease", defaults)}}
    write(
        root / "cluster/apps.yaml", kustomization("apps", "./apps", patches=patches("Kustomization", nested))
    )
    for name in (f"app{number}" for number in range(releases)):
        values = {f"key{number}": {"enabled": True, "size": number} for number in range(30)}
        chart = local_chart or {"chartRef": {"kind": "OCIRepository", "name": name}}
        write(root / f"apps/{name}.yaml", kustomization(name, f"./releases/{name}", targetNamespace=name))
        write(root / f"releases/{name}/release.yaml", release(name, **chart, values=values))
        write(root / f"releases/{name}/claim.yaml", claim(name))
        write(root / f"releases/{name}/kustomization.yaml", {"resources": ["release.yaml", "claim.yaml"]})
    return root / "cluster/apps.yaml"


def change_a_value(root: Path) -> None:
    """Commit all, and then change one line."""
    git = ["git", "-C", str(root), "-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
    for step in (["init", "--quiet"], ["add", "--all"], ["commit", "--quiet", "--message=all"]):
        subprocess.run([*git, *step], check=True)
    file = root / "releases/app0/release.yaml"
    file.write_text(file.read_text().replace('"size": 0', '"size": 1'))
