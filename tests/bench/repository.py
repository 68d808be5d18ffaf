"""A Flux repository in the common layout: a Kustomization for each application, and one root patch."""

import json
import subprocess
from pathlib import Path


def kustomization(name: str, path: str, **more: object) -> dict[str, object]:
    source = {"kind": "GitRepository", "name": "flux-system"}
    return {
        "apiVersion": "kustomize.toolkit.fluxcd.io/v1",
        "kind": "Kustomization",
        "metadata": {"name": name, "namespace": "flux-system"},
        "spec": {"interval": "1h", "path": path, "prune": True, "sourceRef": source, **more},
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


def make_repository(root: Path, releases: int) -> Path:
    """Return the file of its root Kustomization, which is called apps and applies ./apps."""
    defaults = release("any", install={"remediation": {"retries": 3}})
    nested = {**kustomization("any", ""), "spec": {"patches": patches("HelmRelease", defaults)}}
    write(
        root / "cluster/apps.yaml", kustomization("apps", "./apps", patches=patches("Kustomization", nested))
    )
    for name in (f"app{number}" for number in range(releases)):
        values = {f"key{number}": {"enabled": True, "size": number} for number in range(30)}
        chart = {"kind": "OCIRepository", "name": name}
        write(root / f"apps/{name}.yaml", kustomization(name, f"./releases/{name}", targetNamespace=name))
        write(root / f"releases/{name}/release.yaml", release(name, chartRef=chart, values=values))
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
