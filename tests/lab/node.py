"""A stand-in for the scheduler and a kubelet, as far as claims go."""

import threading
import time
from contextlib import suppress

from api import CORE, Api, ApiError
from common import Json


class Node:
    """A pod comes here only once its claims are bound, and then keeps them from being deleted."""

    def __init__(self, api: Api) -> None:
        self._api = api
        self._volumes: dict[str, list[str]] = {}  # by the pod's uid
        threading.Thread(target=self._work, daemon=True).start()

    def mounted_in(self, namespace: str) -> list[str]:
        pods = self._api.get(f"{CORE}/namespaces/{namespace}/pods")["items"]
        return sorted(name for pod in pods for name in self._volumes.get(pod["metadata"]["uid"], []))

    def _work(self) -> None:
        with suppress(OSError):  # The control plane has stopped.
            while True:
                for pod in self._api.get(f"{CORE}/pods")["items"]:
                    with suppress(ApiError):
                        self._handle(pod)
                time.sleep(1)

    def _handle(self, pod: Json) -> None:
        metadata = pod["metadata"]
        home = f"{CORE}/namespaces/{metadata['namespace']}"
        if "deletionTimestamp" in metadata:
            self._api.delete(f"{home}/pods/{metadata['name']}?gracePeriodSeconds=0")
            return
        if "nodeName" in pod["spec"]:
            return
        claims = [
            self._api.get(f"{home}/persistentvolumeclaims/{volume['persistentVolumeClaim']['claimName']}")
            for volume in pod["spec"].get("volumes", [])
            if "persistentVolumeClaim" in volume
        ]
        if all(
            each["status"]["phase"] == "Bound" and "deletionTimestamp" not in each["metadata"]
            for each in claims
        ):
            binding = {
                "metadata": {"name": metadata["name"], "uid": metadata["uid"]},
                "target": {"name": "lab"},
            }
            self._api.create(f"{home}/pods/{metadata['name']}/binding", binding)
            self._volumes[metadata["uid"]] = [each["spec"]["volumeName"] for each in claims]
