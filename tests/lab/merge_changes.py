"""Random repositories and changes to them, and the merges that follow lint's advice."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from random import Random

from common import Json
from merge_model import KUSTOMIZE, Data, Owner, Repository

ROOT = "clusters/prod"
CLAIM = "PersistentVolumeClaim"
NOT_PRUNED = {f"{KUSTOMIZE}/prune": "disabled"}
KEPT = {"helm.sh/resource-policy": "keep"}
HOOK = {"helm.sh/hook": "pre-install,pre-upgrade"}
KUSTOMIZATION_SETTINGS: list[Json] = [
    {"prune": False},
    {"force": True},
    {"force": True},
    {"deletionPolicy": "Orphan"},
    {"prune": False, "deletionPolicy": "Delete"},
]
Change = Callable[[Random, Repository], object]
Step = Callable[[Repository], object]


def random_repository(random: Random, prefix: str) -> Repository:
    repository = Repository(prefix)
    for name in ("red", "green", "blue"):
        spec = random.choice([*KUSTOMIZATION_SETTINGS, {}, {}, {}, {}])
        owner = Owner(name, random.choice([ROOT, ROOT, *repository.kustomizations]), dict(spec))
        if repository.kustomizations and random.randrange(4) == 0:
            owner.spec["dependsOn"] = [{"name": random.choice(list(repository.kustomizations.values())).name}]
        repository.kustomizations[f"apps/{name}"] = owner
    for name in ("store", "vault"):
        repository.releases[f"charts/{name}"] = Owner(name, random.choice(list(repository.kustomizations)))
    for name in ("ash", "box", "elm", "oak", "yew", "fir"):
        kind = random.choice([CLAIM, CLAIM, CLAIM, "Cluster", "Ledger", "StatefulSet"])
        data = Data(kind, name, random.choice(["shop", "depot"]), random.choice(homes(repository)))
        data.claim_policy = {
            when: random.choice(["Delete", "Retain"]) for when in ("whenDeleted", "whenScaled")
        }
        if random.randrange(5) == 0:
            guard(data)
        repository.data.append(data)
    return repository


def homes(repository: Repository) -> list[str]:
    return [*repository.kustomizations, *repository.releases]


def guard(data: Data) -> None:
    data.annotations |= KEPT if data.home.startswith("charts/") else NOT_PRUNED


def owners(repository: Repository) -> list[Owner]:
    return [*repository.kustomizations.values(), *repository.releases.values()]


def change_data(random: Random, repository: Repository) -> None:
    data = random.choice(repository.data)
    choices: list[Json] = [
        {"name": f"{data.name}2"},
        {"namespace": "depot" if data.namespace == "shop" else "shop"},
        {"home": random.choice(homes(repository))},
        {"home": random.choice(homes(repository))},
        {"replicas": 1},
    ]
    # A custom resource's webhook, which would refuse these, doesn't run here.
    if data.kind == CLAIM:
        choices += [{"size": 2}, {"size": 9}, {"storage_class": "files"}]
    vars(data).update(random.choice(choices))


def remove_data(random: Random, repository: Repository) -> None:
    repository.data.remove(random.choice(repository.data))


def change_kustomization(random: Random, repository: Repository) -> None:
    random.choice(list(repository.kustomizations.values())).spec |= random.choice(KUSTOMIZATION_SETTINGS)


def remove_kustomization(random: Random, repository: Repository) -> None:
    removed = repository.kustomizations.pop(random.choice(list(repository.kustomizations)))
    forget_dependency(repository, removed.name)


def forget_dependency(repository: Repository, name: str) -> None:
    for owner in repository.kustomizations.values():
        if owner.spec.get("dependsOn") == [{"name": name}]:
            del owner.spec["dependsOn"]


def rename_owner(random: Random, repository: Repository) -> None:
    owner = random.choice(owners(repository))
    forget_dependency(repository, owner.name)
    owner.name += "2"


def rename_folder(random: Random, repository: Repository) -> None:
    old = random.choice(list(repository.kustomizations))
    repository.kustomizations[f"{old}2"] = repository.kustomizations.pop(old)
    for each in (*repository.data, *owners(repository)):
        vars(each)["home"] = f"{old}2" if vars(each)["home"] == old else vars(each)["home"]
    if random.randrange(2):
        repository.other_files[f"{old}/README.txt"] = "moved\n"


def remove_release(random: Random, repository: Repository) -> None:
    del repository.releases[random.choice(list(repository.releases))]


def change_release(random: Random, repository: Repository) -> None:
    release = random.choice(list(repository.releases.values()))
    if random.randrange(2):
        release.spec["releaseName"] = "other"
    else:
        release.home = random.choice(list(repository.kustomizations))


def remove_container(random: Random, repository: Repository) -> None:
    if random.randrange(2):
        repository.definition = None
    else:
        repository.namespaces.pop("depot", None)


def change_colour(_random: Random, repository: Repository) -> None:
    repository.colour = "green"


CHANGES: list[Change] = [
    *[change_data] * 5,
    *[remove_data] * 2,
    change_kustomization,
    remove_kustomization,
    rename_owner,
    rename_folder,
    remove_release,
    change_release,
    remove_container,
    change_colour,
]


def random_merge(seed: int) -> tuple[str, list[Repository]]:
    random = Random(seed)
    before = random_repository(random, f"m{seed}")
    later = deepcopy(before)
    changes = random.sample(CHANGES, random.choice([1, 1, 2]))
    for change in changes:
        change(random, later)
    for release in later.releases.values():
        release.version += random.randrange(4) > 0
    return " and ".join(change.__name__ for change in changes), [before, later]


def advice_and_changes() -> dict[str, tuple[Step, Step]]:
    def edit(index: int, **fields: object) -> Step:
        return lambda repository: vars(repository.data[index]).update(fields)

    def red(**spec: object) -> Step:
        return lambda repository: repository.kustomizations["apps/red"].spec.update(spec)

    def store(**fields: object) -> Step:
        return lambda repository: vars(repository.releases["charts/store"]).update(fields)

    def remove_red(repository: Repository) -> None:
        del repository.kustomizations["apps/red"]

    def rename_value(repository: Repository) -> None:
        repository.releases["charts/store"].spec = {"values": {"new": True}}
        repository.other_files = conditional_claim(repository, "new")

    guards_claim, keeps_claim = edit(0, annotations=NOT_PRUNED), edit(1, annotations=KEPT)
    return {
        "pruned": (guards_claim, lambda repository: repository.data.pop(0)),
        "applied-once": (guards_claim, lambda repository: repository.data.pop(0)),
        "into-chart": (guards_claim, edit(0, home="charts/store")),
        "kustomization": (red(prune=False, deletionPolicy="Orphan"), remove_red),
        "release": (store(annotations=NOT_PRUNED), lambda repository: repository.releases.clear()),
        "dropped": (keeps_claim, lambda repository: repository.data.pop(1)),
        "out-of-chart": (keeps_claim, edit(1, home="apps/red")),
        "namespace": (
            lambda each: each.namespaces["shop"].update(NOT_PRUNED),
            lambda each: each.namespaces.pop("shop"),
        ),
        "crd": (
            lambda each: vars(each).update(definition=NOT_PRUNED),
            lambda each: vars(each).update(definition=None),
        ),
        "scaled": (edit(3, claim_policy={"whenScaled": "Retain"}), edit(3, replicas=1)),
        "hook": (store(spec={"upgrade": {"disableHooks": True}}), store()),
        "values": (store(spec={"values": {"old": True, "new": True}}), rename_value),
    }


def advised_merges() -> dict[str, list[Repository]]:
    """Each loss as it is, and after the steps that lint advises. Only the former may lose data."""
    merges = {}
    for name, (advice, change) in advice_and_changes().items():
        for title, steps in ((f"unadvised-{name}", [change]), (f"advised-{name}", [advice, change])):
            states = [advice_repository(title, has_hook=name == "hook")]
            if name == "applied-once":
                states[0].data[0].annotations = {f"{KUSTOMIZE}/ssa": "IfNotPresent"}
            if name == "values":
                states[0].releases["charts/store"].spec = {"values": {"old": True}}
                states[0].other_files = conditional_claim(states[0], "old")
            for step in steps:
                states.append(deepcopy(states[-1]))
                step(states[-1])
                for release in states[-1].releases.values():
                    release.version += step is change or states[-1].data != states[-2].data
            merges[title] = states
    return merges


def conditional_claim(repository: Repository, value: str) -> dict[str, str]:
    path = "charts/store/templates/charted.yaml"
    plain = replace(repository, other_files={}).files()[path]
    return {path: f"{{{{ if .Values.{value} }}}}\n{plain}{{{{ end }}}}\n"}


def advice_repository(prefix: str, *, has_hook: bool) -> Repository:
    data = [
        Data(CLAIM, "plain", "shop", "apps/red"),
        Data(CLAIM, "charted", "shop", "charts/store", annotations=dict(HOOK) if has_hook else {}),
        Data("Ledger", "books", "depot", "apps/red"),
        Data("StatefulSet", "queue", "depot", "apps/red", claim_policy={"whenScaled": "Delete"}),
    ]
    return Repository(
        prefix, {"apps/red": Owner("red", ROOT)}, {"charts/store": Owner("store", "apps/red")}, data
    )
