"""What surrounds the controller: the stand-ins and the witnesses, and the watches that feed them."""

import http.client
import threading
import time
from collections import defaultdict
from collections.abc import Callable

from api import CORE, HELM, SOURCE
from common import Json, LabError
from controlplane import ControlPlane
from standins import ChartSource, Nodes
from witnesses import Witnesses

Handler = Callable[[str, Json], None]


def concerns_helmrelease(item: Json) -> bool:
    """True for a HelmRelease, and for an Event about one."""
    return "HelmRelease" in (item["kind"], item.get("involvedObject", {}).get("kind"))


class World:
    def __init__(self, plane: ControlPlane) -> None:
        self.plane = plane
        self.witnesses = Witnesses()
        self.nodes = Nodes(plane.api, self.witnesses.on_failed_test)
        self.frames: defaultdict[str, list[Json]] = defaultdict(list)  # watch frames, by namespace
        self._source = ChartSource(plane.api)
        self._fault: str | None = None
        self._watch(f"{SOURCE}/helmcharts", self._source.on_helmchart)
        self._watch(f"{CORE}/pods", self.nodes.on_pod)
        self._watch(f"{CORE}/configmaps", self.witnesses.on_configmap)
        self._watch(f"{CORE}/persistentvolumeclaims", self.nodes.on_claim, self.witnesses.on_claim)
        self._watch(f"{CORE}/secrets", self.witnesses.on_secret)
        self._watch(f"{HELM}/helmreleases", self.witnesses.on_helmrelease, self._keep_frame)
        self._watch(f"{CORE}/events", self._keep_frame)

    def close(self) -> None:
        self._fault = "the recording was stopped"
        self._source.close()

    def check(self) -> None:
        """Raise LabError once a watch is lost: from then on the witnesses cannot be trusted."""
        if self._fault:
            raise LabError(self._fault)

    def _keep_frame(self, change: str, item: Json) -> None:
        if concerns_helmrelease(item):
            item["metadata"].pop("managedFields", None)
            self.frames[item["metadata"]["namespace"]].append({"type": change, "object": item})

    def _watch(self, path: str, *handlers: Handler) -> None:
        def follow_until_fault(resource_version: str) -> None:
            try:
                self._follow(path, resource_version, handlers)
            except Exception as error:  # noqa: BLE001 - check() reports it
                self._fault = self._fault or f"watching {path}: {error!r}"

        resource_version = self.plane.api.get(path)["metadata"]["resourceVersion"]
        threading.Thread(target=follow_until_fault, args=[resource_version], daemon=True).start()

    def _follow(self, path: str, resource_version: str, handlers: tuple[Handler, ...]) -> None:
        while not self._fault:
            try:
                for frame in self.plane.api.watch(path, resource_version):
                    if frame["type"] == "ERROR":
                        raise LabError(frame["object"]["message"])
                    if frame["type"] != "BOOKMARK":
                        for handle in handlers:
                            handle(frame["type"], frame["object"])
                    resource_version = frame["object"]["metadata"]["resourceVersion"]
            except (OSError, http.client.HTTPException):
                time.sleep(0.5)  # The watch resumes where it broke, so nothing is lost.
