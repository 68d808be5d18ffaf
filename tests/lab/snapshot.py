"""The objects of one repository in a cluster: saving them, and making an API server hold them again."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from api import CORE, HELM, Api
from common import Json, wait_for
from controlplane import ControlPlane
from merge_model import definition
from writer import FINALIZER, shifted_status

CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
NAMESPACED = [
    f"{CORE}/persistentvolumeclaims",
    f"{CORE}/configmaps",
    f"{CORE}/secrets",
    "/apis/apps/v1/statefulsets",
    f"{HELM}/helmreleases",
    "/apis/kustomize.toolkit.fluxcd.io/v1/kustomizations",
    "/apis/fluxcd.controlplane.io/v1/resourcesets",
    "/apis/postgresql.cnpg.io/v1/clusters",
]
WITNESSED = ("PersistentVolumeClaim", "Cluster", "Ledger")
KEPT_METADATA = ("name", "namespace", "uid", "labels", "annotations", "ownerReferences", "deletionTimestamp")


def _belongs(item: Json, prefix: str) -> bool:
    spec, metadata = item.get("spec", {}), item["metadata"]
    home: str = spec.get("claimRef", metadata).get("namespace") or spec.get("group") or metadata["name"]
    is_of_release = item.get("involvedObject", {}).get("kind", "HelmRelease") == "HelmRelease"
    return home.startswith((f"{prefix}-", f"{prefix}.")) and is_of_release


def take(api: Api, prefix: str, *, with_events: bool = False) -> list[Json]:
    paths = [CRDS, f"{CORE}/namespaces", f"{CORE}/persistentvolumes", *NAMESPACED]
    paths += [f"/apis/{prefix}.example/v1/ledgers", *([f"{CORE}/events"] if with_events else [])]
    objects = []
    for path in paths:
        listed = api.find(path) or {"items": []}
        for item in (each for each in listed["items"] if _belongs(each, prefix)):
            head = {"apiVersion": listed["apiVersion"], "kind": listed["kind"].removesuffix("List")}
            item["metadata"].pop("managedFields", None)
            objects.append(head | item)
    return objects


def _collection(item: Json) -> str:
    root = CORE if item["apiVersion"] == "v1" else f"/apis/{item['apiVersion']}"
    namespace = item["metadata"].get("namespace")
    return f"{root}{f'/namespaces/{namespace}' if namespace else ''}/{item['kind'].lower()}s"


def _create(api: Api, item: Json, uids: dict[str, str]) -> None:
    metadata = {key: item["metadata"][key] for key in KEPT_METADATA if key in item["metadata"]}
    recorded_uid = metadata.pop("uid")
    for reference in metadata.get("ownerReferences", []):
        reference["uid"] = uids.get(reference["uid"], reference["uid"])
    wait_for(lambda: api.serves(_collection(item)), 30, f"{item['kind']} was not served")
    if "involvedObject" in item:
        item["involvedObject"]["uid"] = uids.get(item["involvedObject"]["uid"], "")
    is_terminating = metadata.pop("deletionTimestamp", None)
    metadata["finalizers"] = [FINALIZER] if is_terminating else []
    live = api.create(_collection(item), item | {"metadata": metadata})
    path = f"{_collection(item)}/{metadata['name']}"
    if is_terminating:
        live = api.delete(path)
    uids[recorded_uid] = live["metadata"]["uid"]
    status = item.get("status")
    if status and item["kind"] not in ("CustomResourceDefinition", "Namespace"):
        generation = live["metadata"].get("generation")
        api.patch(f"{path}/status", {"status": shifted_status(item, generation) if generation else status})


def restore(api: Api, objects: list[Json]) -> None:
    """Owners come first, since the server picks the uids."""
    uids: dict[str, str] = {}
    for item in sorted(objects, key=lambda each: "ownerReferences" in each["metadata"]):
        _create(api, item, uids)


def disagreements(truth: dict[str, str], deletions: list[Json]) -> list[str]:
    """Between what `impact` named and what the deletion then destroyed or released."""
    named = {
        "{kind}/{namespace}/{name}".format(**each): each for each in deletions if each["kind"] in WITNESSED
    }
    found = [f"misses {name}" for name in truth if name not in named]
    for name, deletion in named.items():
        if name not in truth:
            found.append(f"accuses {name}")
        elif deletion["kind"] == WITNESSED[0] and deletion["retained"] != (truth[name] == "released"):
            found.append(f"{name} was {truth[name]}")
    return found


def restore_cases(plane: ControlPlane, cases: list[Path]) -> None:
    """With stand-ins for the CRDs that a plain control plane lacks."""
    sets = definition("fluxcd.controlplane.io", "ResourceSet")
    sets["spec"]["versions"][0]["subresources"] = {"status": {}}
    plane.install_kustomize_crd([definition("postgresql.cnpg.io", "Cluster"), sets])
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda case: restore(plane.api, json.loads(case.read_text())["objects"]), cases))
