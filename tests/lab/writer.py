"""Making an API server hold recorded HelmReleases and Events.

The server picks uids and generations itself, so whatever refers to them is translated.
"""

import copy
import json
from pathlib import Path

from api import CORE, HELM, Api
from common import Json

FINALIZER = "finalizers.fluxcd.io"


class Writer:
    def __init__(self, api: Api, uid_directory: Path) -> None:
        self._api = api
        self._uid_directory = uid_directory
        self._uids: dict[str, dict[str, str]] = {}  # namespace -> recorded uid -> the server's uid

    def open_namespace(self, namespace: str) -> None:
        """Must precede any write to the namespace. Takes up the uids that an earlier writer saved."""
        self._api.ensure_namespace(namespace)
        saved = self._uid_directory / f"{namespace}.json"
        self._uids[namespace] = json.loads(saved.read_text()) if saved.exists() else {}

    def save_uids(self) -> None:
        self._uid_directory.mkdir(exist_ok=True)
        for namespace, uids in self._uids.items():
            (self._uid_directory / f"{namespace}.json").write_text(json.dumps(uids))

    def create_release(self, recorded: Json) -> None:
        # A status may tell of earlier generations, and none can precede the first. So the release is
        # given as many changes of spec as that takes, by way of intervals that nobody would record.
        changes = _generations_spanned(recorded) - ("deletionTimestamp" in recorded["metadata"])
        specs = [{**recorded["spec"], "interval": f"{number + 1}ms"} for number in range(changes)]
        first_spec, *later_specs = [*specs, recorded["spec"]]
        live = self._api.create(_collection_path(recorded), {**_writable(recorded), "spec": first_spec})
        self._uids_beside(recorded)[recorded["metadata"]["uid"]] = live["metadata"]["uid"]
        for spec in later_specs:
            live = self._api.replace(_release_path(recorded), {**live, "spec": spec})
        self._finish_release(recorded, live)

    def update_release(self, recorded: Json) -> None:
        """Creates the release if a replay began after its creation."""
        if recorded["metadata"]["uid"] not in self._uids_beside(recorded):
            self.create_release(recorded)
            return
        live = self._api.get(_release_path(recorded))
        metadata = live["metadata"] | {
            key: recorded["metadata"].get(key) for key in ("labels", "annotations")
        }
        # The server tells watchers nothing of a write that changes nothing.
        live = self._api.replace(
            _release_path(recorded), {**live, "metadata": metadata, "spec": recorded["spec"]}
        )
        self._finish_release(recorded, live)

    def delete_release(self, recorded: Json) -> None:
        path = _release_path(recorded)
        live = self._api.find(path)
        if live is None:
            return
        if "deletionTimestamp" in live["metadata"]:
            self._api.patch(path, {"metadata": {"finalizers": None}})
        else:
            self._api.delete(path)

    def write_event(self, recorded: Json) -> None:
        """Creates the Event or replaces it."""
        involved = dict(recorded["involvedObject"])
        if uid := self._uids_beside(recorded).get(involved.get("uid", "")):
            involved["uid"] = uid
        self._api.replace(_event_path(recorded), {**_writable(recorded), "involvedObject": involved})

    def delete_event(self, recorded: Json) -> None:
        if self._api.find(_event_path(recorded)):
            self._api.delete(_event_path(recorded))

    def _uids_beside(self, recorded: Json) -> dict[str, str]:
        return self._uids[recorded["metadata"]["namespace"]]

    def _finish_release(self, recorded: Json, live: Json) -> None:
        """Write what does not go with the spec: the start of a deletion, and the status."""
        path = _release_path(recorded)
        if "deletionTimestamp" in recorded["metadata"] and "deletionTimestamp" not in live["metadata"]:
            # Only now does it get a finalizer: with no controller, one would hang a test's `kubectl delete`.
            self._api.patch(path, {"metadata": {"finalizers": [FINALIZER]}})
            self._api.delete(path)
            live = self._api.get(path)
        status = shifted_status(recorded, live["metadata"]["generation"])
        if status and status != live.get("status"):
            self._api.replace(f"{path}/status", {**live, "status": status})


def _collection_path(release: Json) -> str:
    return f"{HELM}/namespaces/{release['metadata']['namespace']}/helmreleases"


def _release_path(release: Json) -> str:
    return f"{_collection_path(release)}/{release['metadata']['name']}"


def _event_path(event: Json) -> str:
    return f"{CORE}/namespaces/{event['metadata']['namespace']}/events/{event['metadata']['name']}"


def _writable(recorded: Json) -> Json:
    """The object without its status, its finalizers and the metadata that the server assigns."""
    kept = ("name", "namespace", "labels", "annotations")
    metadata = {key: value for key, value in recorded["metadata"].items() if key in kept}
    return {key: value for key, value in recorded.items() if key != "status"} | {"metadata": metadata}


def _generation_fields(status: Json) -> list[tuple[Json, str]]:
    """Where the status names a generation. The -1 of a release that was never reconciled names none."""
    fields = [
        (status, "observedGeneration"),
        (status, "lastAttemptedGeneration"),
        *((condition, "observedGeneration") for condition in status.get("conditions", [])),
    ]
    return [(holder, key) for holder, key in fields if holder.get(key, 0) > 0]


def _generations_spanned(release: Json) -> int:
    current: int = release["metadata"]["generation"]
    named: list[int] = [holder[key] for holder, key in _generation_fields(release.get("status", {}))]
    return current - min(named, default=current)


def shifted_status(recorded: Json, generation: int) -> Json:
    status: Json = copy.deepcopy(recorded.get("status", {}))
    for holder, key in _generation_fields(status):
        holder[key] += generation - recorded["metadata"]["generation"]
    return status
