"""Stand-ins for a volume provisioner and for nodes that really run each Job's command."""

import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from http.client import HTTPException

from api import CORE, ApiError
from common import Json
from controlplane import ControlPlane

RETAINING_CLASS = "files"


class Workloads:
    """Pods become ready, unless their namespace is in `slow`."""

    def __init__(self, plane: ControlPlane) -> None:
        self.slow: set[str] = set()
        self.on_start: Callable[[Json], None] = lambda _pod: None
        self._plane = plane
        self._api = plane.api
        self._started: set[str] = set()
        threading.Thread(target=self._work, daemon=True).start()

    def _work(self) -> None:
        handlers = {"persistentvolumeclaims": self._provision, "persistentvolumes": self._reclaim}
        with suppress(OSError, HTTPException):  # The control plane has stopped.
            while True:
                for resource, handle in (handlers | {"pods": self._run}).items():
                    for item in self._api.get(f"{CORE}/{resource}")["items"]:
                        with suppress(ApiError):
                            handle(item)
                time.sleep(1)

    def _provision(self, claim: Json) -> None:
        spec, metadata = claim["spec"], claim["metadata"]
        if "volumeName" in spec:
            return
        storage_class = spec.get("storageClassName", "")
        volume = {
            "accessModes": spec["accessModes"],
            "capacity": spec["resources"]["requests"],
            "storageClassName": storage_class,
            "claimRef": {key: metadata[key] for key in ("namespace", "name", "uid")},
            "csi": {"driver": "none.example", "volumeHandle": metadata["uid"]},
            "persistentVolumeReclaimPolicy": "Retain" if storage_class == RETAINING_CLASS else "Delete",
        }
        annotations = {"pv.kubernetes.io/provisioned-by": "none.example"}
        head = {"name": f"pvc-{metadata['uid']}", "annotations": annotations}
        self._api.create(f"{CORE}/persistentvolumes", {"metadata": head, "spec": volume})

    def _reclaim(self, volume: Json) -> None:
        is_released = volume["status"].get("phase") == "Released"
        if is_released and volume["spec"]["persistentVolumeReclaimPolicy"] == "Delete":
            self._api.delete(f"{CORE}/persistentvolumes/{volume['metadata']['name']}")

    def _run(self, pod: Json) -> None:
        metadata = pod["metadata"]
        is_job = pod["spec"]["restartPolicy"] == "Never"
        if metadata["uid"] in self._started or (metadata["namespace"] in self.slow and not is_job):
            return
        self._started.add(metadata["uid"])
        self.on_start(pod)
        status: Json = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
        if is_job:
            status = {"phase": "Succeeded" if self._execute(pod) else "Failed"}
        path = "{}/namespaces/{namespace}/pods/{name}/status".format(CORE, **metadata)
        self._api.patch(path, {"status": status})

    def _execute(self, pod: Json) -> bool:
        """The command is `sh -c SCRIPT`, and its kubectl acts as the pod's service account."""
        namespace, container = pod["metadata"]["namespace"], pod["spec"]["containers"][0]
        account = f"system:serviceaccount:{namespace}:{pod['spec'].get('serviceAccountName', 'default')}"
        kubectl = f'kubectl() {{ command kubectl --as={account} --namespace={namespace} "$@"; }}\n'
        variables = {each["name"]: each["value"] for each in container.get("env", [])}
        argv = ["sh", "-c", kubectl + container["command"][-1]]
        done = subprocess.run(argv, env=self._plane.environment | variables, capture_output=True, check=False)
        return done.returncode == 0


def hook_that_deletes(namespace: str, name: str, script: str, event: str = "post-delete") -> list[Json]:
    """A Job with an account of its own, which may delete the claims of its namespace."""

    def part(version: str, kind: str, weight: int, **fields: object) -> Json:
        annotations = {"helm.sh/hook": event, "helm.sh/hook-weight": str(weight)}
        metadata = {"name": name, "namespace": namespace, "annotations": annotations}
        return {"apiVersion": version, "kind": kind, "metadata": metadata, **fields}

    rbac = "rbac.authorization.k8s.io"
    rule = {"apiGroups": [""], "resources": ["persistentvolumeclaims"], "verbs": ["*"]}
    container = {"name": "hook", "image": "example.invalid/kubectl:1", "command": ["sh", "-c", script]}
    pod = {"restartPolicy": "Never", "serviceAccountName": name, "containers": [container]}
    return [
        part("v1", "ServiceAccount", 0),
        part(f"{rbac}/v1", "Role", 0, rules=[rule]),
        part(
            f"{rbac}/v1",
            "RoleBinding",
            0,
            roleRef={"apiGroup": rbac, "kind": "Role", "name": name},
            subjects=[{"kind": "ServiceAccount", "name": name, "namespace": namespace}],
        ),
        part("batch/v1", "Job", 1, spec={"backoffLimit": 0, "template": {"spec": pod}}),
    ]
