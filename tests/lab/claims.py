"""Volume claims as the witnesses of loss, in each way that a chart can hold one."""

from api import CORE, Api
from common import Json

CLAIM_LABEL = "lab/claim"
VICTIM_ANNOTATION = "lab/deletes"
KEEP = "helm.sh/resource-policy"
HOOK = "helm.sh/hook"
SPEC = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}


def claim(name: str, annotations: Json | None = None) -> Json:
    metadata = {"name": name, "labels": {CLAIM_LABEL: name}, "annotations": annotations or {}}
    return {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": metadata, "spec": SPEC}


def in_a_list(item: Json, **fields: object) -> Json:
    return {"apiVersion": "v1", "kind": "List", "items": [item], **fields}


def _pod(name: str, role: str, annotations: Json, **spec: object) -> Json:
    metadata = {"labels": {"app": name}, "annotations": {"lab/role": role, "lab/tag": "a", **annotations}}
    return {"metadata": metadata, "spec": spec}


def stateful_set(name: str, when_deleted: str) -> Json:
    spec = {
        "selector": {"matchLabels": {"app": name}},
        "template": _pod(name, "app", {}, containers=[{"name": "app", "image": "example.invalid/app:1"}]),
        "volumeClaimTemplates": [{"metadata": {"name": "data", "labels": {CLAIM_LABEL: name}}, "spec": SPEC}],
        "persistentVolumeClaimRetentionPolicy": {"whenDeleted": when_deleted},
    }
    return {"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": {"name": name}, "spec": spec}


def deleting_hook(name: str, events: str) -> list[Json]:
    """A kept claim, and a Job of the same name that deletes it. The stand-in for the nodes does its work."""
    command = ["kubectl", "delete", "pvc", name, "--ignore-not-found"]
    container = {"name": "hook", "image": "example.invalid/kubectl:1", "command": command}
    pod = _pod(name, "hook", {VICTIM_ANNOTATION: name}, restartPolicy="Never", containers=[container])
    metadata = {"name": name, "annotations": {HOOK: events}}
    job = {"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": {"template": pod}}
    return [claim(name, {KEEP: "keep"}), job]


def delete_victim(api: Api, pod: Json) -> None:
    if victim := pod["metadata"]["annotations"].get(VICTIM_ANNOTATION):
        path = f"{CORE}/namespaces/{pod['metadata']['namespace']}/persistentvolumeclaims/{victim}"
        if api.find(path):
            api.delete(path)
