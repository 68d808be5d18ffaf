"""What really happened, seen without the controller's own reports.

The witnesses are a ConfigMap of the chart, Helm's storage, the pods of Helm tests, and volume claims.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass

from claims import CLAIM_LABEL
from common import Json

STORAGE_FACTS = {"failed": "attempt-failed", "uninstalling": "uninstall-started"}
CAN_BE_ON_PURPOSE = ("uninstall-started", "removed", "rolled-back")


@dataclass(frozen=True)
class Fact:
    resource_version: int
    name: str  # of the HelmRelease
    what: str


class Witnesses:
    def __init__(self) -> None:
        self.facts: defaultdict[str, list[Fact]] = defaultdict(list)  # by the HelmRelease's namespace
        self._owners: dict[tuple[str, str], tuple[str, str]] = {}  # Helm release -> HelmRelease
        self._births: dict[str, int] = {}  # HelmRelease uid -> its first resourceVersion
        self._revisions: dict[str, int] = {}  # ConfigMap uid -> the Helm revision that it last held
        self._stored_states: set[tuple[str, str]] = set()  # Secret uid and status
        self._claim_facts: defaultdict[str, list[Fact]] = defaultdict(list)  # by namespace, named by claim

    def on_helmrelease(self, _change: str, release: Json) -> None:
        metadata, spec = release["metadata"], release["spec"]
        self._births.setdefault(metadata["uid"], int(metadata["resourceVersion"]))
        target = spec.get("targetNamespace")
        helm_name = spec.get("releaseName") or (
            f"{target}-{metadata['name']}" if target else metadata["name"]
        )
        for namespace in filter(None, (metadata["namespace"], target, spec.get("storageNamespace"))):
            self._owners[namespace, helm_name] = (metadata["namespace"], metadata["name"])

    def on_configmap(self, change: str, configmap: Json) -> None:
        metadata = configmap["metadata"]
        if "lab/witness" not in metadata.get("labels", {}):
            return
        helm_name = metadata["name"].removesuffix("-witness")
        revision = int(configmap["data"]["revision"])
        if change == "ADDED":
            self._note(configmap, helm_name, "created")
        elif change == "DELETED":
            self._note(configmap, helm_name, "removed")
        elif revision < self._revisions[metadata["uid"]]:
            self._note(configmap, helm_name, "rolled-back")
        self._revisions[metadata["uid"]] = revision

    def on_secret(self, _change: str, secret: Json) -> None:
        labels = secret["metadata"].get("labels", {})
        if labels.get("owner") != "helm":
            return
        state = (secret["metadata"]["uid"], labels["status"])
        if labels["status"] in STORAGE_FACTS and state not in self._stored_states:
            self._stored_states.add(state)
            self._note(secret, labels["name"], STORAGE_FACTS[labels["status"]])

    def on_claim(self, change: str, claim: Json) -> None:
        metadata = claim["metadata"]
        fact = Fact(int(metadata["resourceVersion"]), metadata["labels"][CLAIM_LABEL], change)
        self._claim_facts[metadata["namespace"]].append(fact)

    def truth_about_claims(self, namespace: str, requests: list[int], on_purpose: list[range]) -> Json:
        """What the first attempt at a request deletes is the chart's design, and no loss."""
        failures = [fact.resource_version for fact in self.facts[namespace] if fact.what.endswith("-failed")]
        teardowns = [
            fact.resource_version for fact in self.facts[namespace] if fact.what == "uninstall-started"
        ]

        def is_a_loss(fact: Fact) -> bool:
            asked = max(version for version in [0, *requests] if version < fact.resource_version)
            return any(asked < version < fact.resource_version for version in failures) or any(
                fact.resource_version in span for span in on_purpose
            )

        facts = self._claim_facts[namespace]
        deleted = [fact for fact in facts if fact.what == "DELETED"]
        before_teardown = {fact.name for fact in facts if fact.resource_version < max(teardowns, default=0)}
        return {
            "lost": sorted({fact.name for fact in deleted if is_a_loss(fact)}),
            "leftStanding": sorted(before_teardown - {fact.name for fact in deleted}),
        }

    def on_failed_test(self, pod: Json) -> None:
        self._note(pod, pod["metadata"]["labels"]["app"], "test-failed")

    def truth_about(self, release: Json, facts: list[Fact], on_purpose: list[range]) -> Json:
        """A row of truth.json. on_purpose holds the resourceVersions during which a person was acting."""
        metadata = release["metadata"]
        birth = self._births[metadata["uid"]]
        own = [fact for fact in facts if fact.name == metadata["name"]]
        own.sort(key=lambda fact: fact.resource_version)
        witnessed = [_describe(fact, on_purpose) for fact in own if fact.resource_version >= birth]
        count = Counter(witnessed)
        teardowns = count["uninstall-started"]
        rollbacks = count["rolled-back"]
        failures = count["attempt-failed"] + count["test-failed"] + count["render-failed"]
        gravest_first = {"teardown": teardowns, "rollback": rollbacks, "retry": failures}
        return {
            "namespace": metadata["namespace"],
            "name": metadata["name"],
            "teardowns": teardowns,
            "rollbacks": rollbacks,
            "failures": failures,
            "removalsOnPurpose": count["uninstall-started-on-purpose"],
            "recreated": any(fact.resource_version < birth for fact in own),
            "witnessed": witnessed,
            "happened": next((verdict for verdict, times in gravest_first.items() if times), "clean"),
        }

    def _note(self, witness: Json, helm_name: str, what: str) -> None:
        metadata = witness["metadata"]
        helm_release = (metadata["namespace"], helm_name)
        namespace, name = self._owners.get(helm_release, helm_release)
        self.facts[namespace].append(Fact(int(metadata["resourceVersion"]), name, what))


def _describe(fact: Fact, on_purpose: list[range]) -> str:
    if fact.what in CAN_BE_ON_PURPOSE and any(fact.resource_version in span for span in on_purpose):
        return f"{fact.what}-on-purpose"
    return fact.what
