"""What the live workloads mount and read. A Secret's value is only compared, and never leaves the memory."""

import base64
import re
from dataclasses import dataclass, field

from api import CORE
from common import Json
from merge_apps import GIVEN_PASSWORD, IMAGES
from merge_cluster import CLAIMS, MergeCluster


@dataclass
class Use:
    """All pods of one app."""

    pods: int = 0
    mounts: set[tuple[str, str]] = field(default_factory=set)  # a claim and a subPath
    volumes: set[tuple[str, str]] = field(default_factory=set)  # the volume behind it, and that subPath
    passwords: dict[str, str | None] = field(default_factory=dict, repr=False)  # by Secret

    def claims(self) -> set[str]:
        return {claim for claim, _ in self.mounts}


@dataclass
class Sight:
    apps: dict[tuple[str, str], Use]  # by the repository's prefix and the program
    passwords: dict[str, str] = field(repr=False)


def _name(kind: str, each: Json, name: str = "") -> str:
    return f"{kind}/{each['metadata']['namespace']}/{name or each['metadata']['name']}"


def _pods(cluster: MergeCluster) -> list[tuple[Json, Json]]:
    """With no nodes and no schedule, a template stands for the pods of a DaemonSet or a CronJob."""
    pods = [(each, each) for each in cluster.items(f"{CORE}/pods")]
    pods += [(each, each["spec"]["template"]) for each in cluster.items("/apis/apps/v1/daemonsets")]
    for each in cluster.items("/apis/batch/v1/cronjobs"):
        pods.append((each, each["spec"]["jobTemplate"]["spec"]["template"]))
    return [(each, pod["spec"]) for each, pod in pods if "deletionTimestamp" not in each["metadata"]]


def look(cluster: MergeCluster) -> Sight:
    secrets = [each for each in cluster.items(f"{CORE}/secrets") if "password" in each.get("data", {})]
    sight = Sight({}, {_name("Secret", each): each["data"]["password"] for each in secrets})
    volumes = {
        _name("PersistentVolumeClaim", each): each["spec"].get("volumeName", "")
        for each in cluster.items(CLAIMS)
    }
    for each, pod in _pods(cluster):
        container = pod["containers"][0]
        if not container["image"].startswith(IMAGES):
            continue
        key = (each["metadata"]["namespace"].rsplit("-", 1)[0], container["image"].split(":")[0])
        use = sight.apps.setdefault(key, Use())
        use.pods += 1
        claims = {volume["name"]: volume.get("persistentVolumeClaim") for volume in pod.get("volumes", [])}
        for mount in container["volumeMounts"]:
            if claim := claims.get(mount["name"]):
                name = _name("PersistentVolumeClaim", each, claim["claimName"])
                use.mounts.add((name, mount.get("subPath", "")))
                use.volumes.add((volumes.get(name, ""), mount.get("subPath", "")))
        references = [variable["valueFrom"]["secretKeyRef"] for variable in container.get("env", [])]
        for reference in references + [source["secretRef"] for source in container.get("envFrom", [])]:
            name = _name("Secret", each, reference["name"])
            use.passwords[name] = sight.passwords.get(name)
    return sight


def unmounted(before: Sight, later: Sight, standing: list[str]) -> dict[str, bool]:
    """The claims whose files no pod sees any longer, each with whether its app goes on without them."""
    seen = {mount for use in later.apps.values() for mount in use.mounts}
    found: dict[str, bool] = {}
    for key, use in before.apps.items():
        now = later.apps.get(key, Use())
        has_only_shrunk = now.pods < use.pods and now.mounts <= use.mounts and (now.mounts or not now.pods)
        found |= {claim: not has_only_shrunk for claim, _ in use.mounts - seen if claim in standing}
    return dict(sorted(found.items()))


def lost_secrets(before: Sight, later: Sight, standing: list[str]) -> list[str]:
    """Those with a drawn password that is gone, or that has given way to another beside the same claim."""
    given, found = base64.b64encode(GIVEN_PASSWORD.encode()).decode(), set()
    for key, use in before.apps.items():
        now, data = later.apps.get(key, Use()), use.claims() & set(standing)
        for name, value in use.passwords.items():
            is_replaced = data & now.claims() and now.passwords and value not in now.passwords.values()
            if data and value not in (None, given) and (value not in later.passwords.values() or is_replaced):
                found.add(name)
    return sorted(found)


def has_refusal(cluster: MergeCluster, namespace: str) -> bool:
    """Whether a controller there has said that the API server refuses an edit."""
    events = cluster.items(f"{CORE}/namespaces/{namespace}/events")
    return any(re.search("is immutable|Forbidden: updates to|is invalid", each["message"]) for each in events)
