"""Each state in which a person on call meets a release."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field

from common import Json
from merge_changes import CLAIM, HOOK, ROOT
from merge_model import Data, Owner, Repository, manifest
from merge_sets import OPERATOR
from workloads import hook_that_deletes

TIMEOUT_SECONDS = 30
STORE = "charts/store"
Step = Callable[[Repository], object]


def waiting(retries: int, seconds: int = TIMEOUT_SECONDS, **remediation: object) -> Json:
    return {
        "disableWait": False,
        "timeout": f"{seconds}s",
        "remediation": {"retries": retries, **remediation},
    }


@dataclass
class Incident:
    """A slow release, whose post-delete hook deletes the claims of its StatefulSet."""

    name: str
    state: list[str]  # words of the report
    spec: Json = field(default_factory=lambda: {"install": waiting(3), "upgrade": waiting(0)})
    prepare: Step = lambda _repository: None
    change: Step | None = None  # after it was Ready
    command: str = "explain"
    is_protected: bool = False
    operand: str = "hr/{}-flux/store"
    beside: Step = lambda _repository: None  # prepares another release that is installing
    suspended_at: list[str] | None = None  # words of an earlier report, at which a person suspends it
    keeps_only_volumes: bool = False
    needs_operator: bool = False
    if_unlocks: bool | None = (
        None  # only if the controller unlocks a failed uninstall, or only if it does not
    )

    def repository(self) -> Repository:
        repository = Repository(self.name, definition=None)
        repository.kustomizations["apps/red"] = Owner("red", ROOT)
        repository.releases[STORE] = Owner("store", "apps/red", dict(self.spec))
        repository.data = [Data("StatefulSet", "db", "shop", STORE), Data(CLAIM, "files", "shop", STORE)]
        hook = hook_that_deletes(repository.namespace("shop"), "wipe", "kubectl delete pvc -l app=db")
        repository.other_objects[f"{STORE}/templates/hook.yaml"] = hook
        self.prepare(repository)
        return repository

    def question(self) -> list[str]:
        return [self.command, self.operand.format(self.name)]


def under_a_parent(repository: Repository) -> None:
    repository.releases["charts/parent"] = Owner("parent", "apps/red")
    repository.releases[STORE].home = "charts/parent/templates"


def under_a_resource_set(repository: Repository) -> None:
    file = "apps/red/release-charts-store.yaml"
    release = json.loads(repository.files()[file].removeprefix("---"))
    resource_set = manifest(f"{OPERATOR}/v1", "ResourceSet", repository.namespace("flux"), "grove")
    repository.other_objects[file] = [resource_set | {"spec": {"resources": [release]}}]


def with_claim_as_hook(repository: Repository) -> None:
    repository.data[1].annotations = dict(HOOK)


def with_claim_only_on_install(repository: Repository) -> None:
    claim = json.dumps(repository.data_manifest(repository.data.pop()))
    repository.other_files[f"{STORE}/templates/files.yaml"] = (
        f"{{{{ if .Release.IsInstall }}}}\n{claim}\n{{{{ end }}}}\n"
    )


def with_kept_claim(repository: Repository) -> None:
    repository.data[1].annotations = {"helm.sh/resource-policy": "keep"}


def with_volume_in_git(repository: Repository) -> None:
    claim = repository.data_manifest(repository.data.pop())
    volume = manifest(
        "v1",
        "PersistentVolume",
        "",
        repository.namespace("disk"),
        {"pv.kubernetes.io/provisioned-by": "none.example"},
    )
    volume["spec"] = {key: claim["spec"][key] for key in ("accessModes", "storageClassName")} | {
        "capacity": claim["spec"]["resources"]["requests"],
        "persistentVolumeReclaimPolicy": "Delete",
        "csi": {"driver": "none.example", "volumeHandle": "disk"},
    }
    claim["spec"]["volumeName"] = volume["metadata"]["name"]
    repository.other_objects["apps/red/disk.yaml"] = [volume, claim]


def with_slow_uninstall(repository: Repository) -> None:
    hook = hook_that_deletes(repository.namespace("shop"), "backup", "sleep 15", "pre-delete")
    repository.other_objects[f"{STORE}/templates/backup.yaml"] = hook


def drop_the_claim_and_fail_once(repository: Repository) -> None:
    drop_the_claim(repository)
    hook = hook_that_deletes(
        repository.namespace("shop"), "check", "! kubectl annotate pvc files tried=$$", "pre-upgrade"
    )
    repository.other_objects[f"{STORE}/templates/check.yaml"] = hook


def add_a_replica(repository: Repository) -> None:
    repository.data[0].replicas += 1
    repository.releases[STORE].version += 1


def drop_the_claim(repository: Repository) -> None:
    repository.data.pop()
    repository.releases[STORE].version += 1


RUNNING = ["installing for", "it times out and is uninstalled, which deletes 3 volumes"]
ENDLESS = ["stuck in a teardown that can't finish", "don't lift what stops the uninstall", "stopped halfway"]
QUICK = {"install": waiting(-1, 8), "upgrade": waiting(0)}
INCIDENTS = [
    Incident("attempt", RUNNING),
    Incident("child", RUNNING, prepare=under_a_parent),
    Incident("of-set", RUNNING, prepare=under_a_resource_set, needs_operator=True),
    Incident("hook-claim", RUNNING, prepare=with_claim_as_hook),
    Incident("first-only", RUNNING, prepare=with_claim_only_on_install),
    Incident(
        "upgrade",
        ["upgrading for", "is uninstalled, which deletes 4 volumes"],
        {"upgrade": waiting(3, strategy="uninstall")},
        change=add_a_replica,
    ),
    Incident("loop", [*RUNNING, "torn down twice"], {"install": waiting(-1, 20), "upgrade": waiting(0)}),
    Incident("removal", ["deletes 3 volumes", "is torn down if"], command="impact"),
    Incident("stall", ["stalled;", "Don't delete it: that deletes 3 volumes"], {"install": waiting(0, 5)}),
    Incident("stall-late", ["stalled;", "torn down once"], {"install": waiting(1, 5)}),
    Incident(
        "stopped",
        ["stuck in uninstalling", "was stopped halfway"],
        QUICK,
        is_protected=True,
        if_unlocks=False,
    ),
    Incident("relocked", ENDLESS, QUICK, is_protected=True, if_unlocks=True),
    Incident(
        "relocked-upgrade",
        ENDLESS,
        {"upgrade": waiting(3, 8, strategy="uninstall")},
        change=add_a_replica,
        is_protected=True,
        if_unlocks=True,
    ),
    Incident(
        "relocked-last",
        [*ENDLESS, "and stalled"],
        {"install": waiting(0, 8, remediateLastFailure=True), "upgrade": waiting(0)},
        is_protected=True,
        if_unlocks=True,
    ),
    Incident(
        "relocked-paused",
        ["stuck in a teardown, and suspended", "and if that fails it is uninstalled", "stopped halfway"],
        {"upgrade": waiting(3, 8, strategy="uninstall")},
        change=add_a_replica,
        is_protected=True,
        suspended_at=ENDLESS,
        if_unlocks=True,
    ),
    Incident(
        "stopped-hook",
        ["installing for", "but the cluster refuses that", "error of the teardown"],
        QUICK,
        with_kept_claim,
        is_protected=True,
    ),
    Incident("refused", ["refuses a deletion"], {}, change=drop_the_claim, is_protected=True),
    Incident(
        "renamed",
        ["stuck in uninstalling"],
        {},
        change=lambda repository: repository.releases[STORE].spec.update(releaseName="another"),
        is_protected=True,
    ),
    Incident(
        "deleted",
        ["being deleted, and its uninstall fails"],
        {},
        change=lambda repository: repository.releases.pop(STORE),
        is_protected=True,
    ),
    Incident("dropped", ["stalled;"], {}, change=drop_the_claim_and_fail_once),
    Incident(
        "going",
        ["Flux uninstalls it now, which deletes 3 volumes"],
        {},
        with_slow_uninstall,
        lambda repository: repository.releases.pop(STORE),
        keeps_only_volumes=True,
    ),
    Incident(
        "tearing",
        ["its attempt has failed; Flux uninstalls it now, which deletes 3 volumes"],
        QUICK,
        with_slow_uninstall,
        keeps_only_volumes=True,
    ),
    Incident(
        "in-git",
        ["deletes a volume"],
        {},
        with_volume_in_git,
        command="impact",
        operand="pvc/{}-shop/files",
        keeps_only_volumes=True,
    ),
    # These come last, as the other release rules out a restart for as long as it installs.
    Incident(
        "beside", [*RUNNING, "delete secrets"], prepare=with_claim_as_hook, beside=with_claim_only_on_install
    ),
    Incident(
        "beside-upgrade",
        ["upgrading for", "delete secrets"],
        {"upgrade": waiting(3, strategy="uninstall")},
        change=add_a_replica,
        beside=with_claim_as_hook,
    ),
    Incident(
        "beside-removal", ["deletes 3 volumes", "delete secrets"], command="impact", beside=with_claim_as_hook
    ),
]
