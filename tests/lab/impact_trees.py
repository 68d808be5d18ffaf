"""Random trees of Kustomizations, releases and claims, and the object that a person deletes in each."""

from dataclasses import dataclass
from random import Random

from api import CORE, HELM, Api
from common import Json
from merge_changes import CLAIM, HOOK, ROOT, homes, random_repository
from merge_model import KUSTOMIZE, Data, Owner, Repository, manifest
from merge_sets import OPERATOR
from workloads import RETAINING_CLASS, hook_that_deletes

SCRIPTS = [
    "kubectl delete pvc -l app=db --wait=false",
    "kubectl get pvc -l 'app in (db)' -o name | xargs -r kubectl delete --wait=false -n {namespace}",
    "kubectl delete pvc data-db-1 --ignore-not-found --wait=false",
    "kubectl delete pvc -l app=another --wait=false",
]


@dataclass
class Tree:
    repository: Repository
    operand: str
    random: Random


def _add_resource_set(random: Random, repository: Repository) -> None:
    guard = random.choice([{}, {f"{OPERATOR}/prune": "disabled"}, {f"{KUSTOMIZE}/prune": "disabled"}])
    claims = [Data(CLAIM, "lime", "depot", "", annotations=guard), Data(CLAIM, "pear", "shop", "")]
    spec = {"resources": [repository.data_manifest(each) for each in claims]}
    resource_set = manifest(f"{OPERATOR}/v1", "ResourceSet", repository.namespace("flux"), "grove")
    home = random.choice(list(repository.kustomizations))
    repository.other_objects[f"{home}/grove.yaml"] = [resource_set | {"spec": spec}]


def _operands(repository: Repository, sets: list[str]) -> list[list[str]]:
    flux = repository.namespace("flux")
    types = {
        CLAIM: "pvc",
        "StatefulSet": "sts",
        "Cluster": "cluster",
        "Ledger": f"ledgers.{repository.prefix}.example",
    }
    return [
        [f"ks/{flux}/{owner.name}" for owner in repository.kustomizations.values()],
        [f"hr/{flux}/{owner.name}" for owner in repository.releases.values()],
        [f"ks/{flux}/flux-system", f"ks/{flux}/red", *(f"resourceset/{flux}/{name}" for name in sets)],
        [f"ns/{repository.namespace(name)}" for name in repository.namespaces],
        [f"hr/{flux}/store"],
        [f"crd/ledgers.{repository.prefix}.example"]
        + [
            f"{types[data.kind]}/{repository.namespace(data.namespace)}/{data.name}"
            for data in repository.data
        ],
    ]


def random_tree(seed: int, prefix: str, *, with_set: bool) -> Tree:
    random = Random(seed)
    repository = random_repository(random, prefix)
    keep = {"helm.sh/resource-policy": "keep"} if random.randrange(4) == 0 else {}
    repository.releases["charts/annex"] = Owner("annex", "charts/store/templates", annotations=keep)
    repository.data += [
        Data(CLAIM, "pine", "depot", "charts/annex"),
        Data("StatefulSet", "db", "shop", random.choice(homes(repository))),
        Data("Cluster", "main", "shop", random.choice([ROOT, *homes(repository)])),
    ]
    if random.randrange(4) == 0:
        repository.data.append(Data(CLAIM, "seed", "shop", "charts/vault", annotations=dict(HOOK)))
    for data in repository.data:
        data.storage_class = RETAINING_CLASS if random.randrange(5) == 0 else data.storage_class
    if random.randrange(4) == 0:
        repository.releases["charts/vault"].spec["uninstall"] = {"deletionPropagation": "orphan"}
    shop, chart = repository.namespace("shop"), random.choice(list(repository.releases))
    script = random.choice(SCRIPTS).format(namespace=shop)
    event = random.choice(["pre-delete", "post-delete"])
    repository.other_objects[f"{chart}/templates/hook.yaml"] = hook_that_deletes(shop, "wipe", script, event)
    if with_set:
        _add_resource_set(random, repository)
    choices = _operands(repository, ["grove"] if with_set else [])
    return Tree(repository, random.choice(choices[seed % len(choices)]), random)


def _reference(owner: Json) -> Json:
    return {key: owner[key] for key in ("apiVersion", "kind")} | {
        key: owner["metadata"][key] for key in ("name", "uid")
    }


def edit_by_hand(api: Api, tree: Tree) -> None:
    """What only the cluster shows: an operator's claims, guards on live objects, and a suspension."""
    random, repository = tree.random, tree.repository
    flux, shop = repository.namespace("flux"), repository.namespace("shop")
    database = api.get(f"/apis/postgresql.cnpg.io/v1/namespaces/{shop}/clusters/main")
    stateful_set = api.get(f"/apis/apps/v1/namespaces/{shop}/statefulsets/db")
    settings = api.get(f"{CORE}/namespaces/{flux}/configmaps/{random.choice(['apps-red', 'charts-store'])}")
    owned = [
        ("main-1", "shop", [database]),
        ("shared", "shop", [database, stateful_set]),
        ("cache", "flux", [settings]),
    ]
    if random.randrange(2):
        owned.append(("notes", "flux", [api.get(f"{HELM}/namespaces/{flux}/helmreleases/store")]))
    for name, namespace, owners in owned:
        claim = repository.data_manifest(Data(CLAIM, name, namespace, ""))
        claim["metadata"]["ownerReferences"] = [_reference(owner) for owner in owners]
        api.create(f"{CORE}/namespaces/{repository.namespace(namespace)}/persistentvolumeclaims", claim)
    for data in repository.data:
        edits: list[Json] = [
            {"annotations": {f"{KUSTOMIZE}/prune": "Disabled"}},
            {"labels": {f"{KUSTOMIZE}/reconcile": "disabled"}},
            {"annotations": {"helm.sh/resource-policy": "keep"}},
            {"labels": {f"{KUSTOMIZE}/name": "another"}},
        ]
        if data.kind == CLAIM and random.randrange(3) == 0:
            path = (
                f"{CORE}/namespaces/{repository.namespace(data.namespace)}/persistentvolumeclaims/{data.name}"
            )
            api.patch_if_there(path, {"metadata": random.choice(edits)})
    if random.randrange(4) == 0:
        name = random.choice(list(repository.releases.values())).name
        path = f"{HELM}/namespaces/{flux}/helmreleases/{name}"
        api.patch(path, {"spec": {"suspend": True}})
