"""Moving recorded HelmReleases and Events to another namespace."""

from collections.abc import Sequence

from common import PARENT_NAMESPACE_LABEL, Json, LabError


def relocate(objects: Sequence[Json], namespace: str) -> None:
    """Change the objects in place. Messages and Helm values stay as they were recorded."""
    origins = {recorded["metadata"]["namespace"] for recorded in objects}
    if len(origins) > 1:
        raise LabError(f"--namespace needs a recording of one namespace, and this has {len(origins)}")
    for recorded in objects:
        _move(recorded, namespace)


def _move(recorded: Json, namespace: str) -> None:
    origin = recorded["metadata"]["namespace"]
    status = recorded.get("status", {})
    references = [
        (recorded["metadata"], "namespace"),
        (recorded["metadata"].get("labels", {}), PARENT_NAMESPACE_LABEL),
        (recorded.get("involvedObject", {}), "namespace"),
        (status, "storageNamespace"),
        *((snapshot, "namespace") for snapshot in status.get("history", [])),
        *((dependency, "namespace") for dependency in recorded.get("spec", {}).get("dependsOn", [])),
    ]
    for holder, key in references:
        if holder.get(key) == origin:
            holder[key] = namespace
    for entry in status.get("inventory", {}).get("entries", []):
        if entry["id"].startswith(f"{origin}_"):
            entry["id"] = namespace + entry["id"].removeprefix(origin)
