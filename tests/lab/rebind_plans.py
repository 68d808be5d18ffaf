#!/usr/bin/env python3
"""Parts apps from their volumes on real controllers, and runs the plans of `rebind` as they are printed.

The app's pod must end up with the old volume, no volume may be lost, and Flux must be Ready and stay so.
"""

import sys
from dataclasses import dataclass, field, replace
from functools import partial

from api import CORE
from common import Json, LabError, run_script, wait_for
from live_cluster import WAIT_SECONDS, LiveCluster, lab_arguments, printed_commands, running_cluster
from merge_changes import CLAIM, ROOT
from merge_model import KUSTOMIZE, Data, Owner, Repository, manifest
from node import Node
from workloads import RETAINING_CLASS

APPS, CHART = "apps/red", "charts/store"
RETAINED = Data(CLAIM, "data", "shop", APPS, storage_class=RETAINING_CLASS)
UNRETAINED = Data(CLAIM, "data", "shop", APPS)
IN_CHART = replace(RETAINED, home=CHART)
GUARDED = Data(CLAIM, "data", "shop", APPS, annotations={f"{KUSTOMIZE}/prune": "disabled"})
KEPT = Data(CLAIM, "data", "shop", CHART, annotations={"helm.sh/resource-policy": "keep"})
JOURNAL = Data("StatefulSet", "journal", "shop", APPS, replicas=1)
SET_THAT_DELETES = replace(JOURNAL, storage_class=RETAINING_CLASS, claim_policy={"whenDeleted": "Delete"})
OWN = "pvc/data -n {prefix}-shop"
SLOW_INSTALL = {"install": {"disableWait": False, "timeout": "20s", "remediation": {"retries": 5}}}


@dataclass
class Case:
    name: str
    commits: list[list[Data]]  # the app mounts the last of each
    question: str = OWN
    spec: Json = field(default_factory=dict)  # of what applies the data
    is_protected: bool = False
    has_static_volume: bool = False
    is_asked_early: bool = False  # before the last commit
    app_stays: bool = False  # its pod then keeps a deleted claim Terminating

    def repository(self, step: int) -> Repository:
        repository = Repository(
            self.name, definition=None, data=self.commits[min(step, len(self.commits) - 1)]
        )
        is_chart = self.commits[0][0].home == CHART
        repository.kustomizations[APPS] = Owner("red", ROOT, {} if is_chart else self.spec)
        if is_chart:
            repository.releases[CHART] = Owner(
                "store", APPS, self.spec, version=min(step + 1, len(self.commits))
            )
        for data in (self.commits[0] if self.app_stays else repository.data)[-1:]:
            if data.kind == CLAIM:
                folder = f"{CHART}/templates" if is_chart else APPS
                repository.other_objects[f"{folder}/web.yaml"] = [app_that_mounts(repository, data)]
        if self.has_static_volume:
            repository.other_objects[f"{APPS}/volume.yaml"] = [static_volume(repository)]
        return repository

    def home(self, step: int) -> str:
        return f"{self.name}-{self.commits[step][-1].namespace}"


def app_that_mounts(repository: Repository, claim: Data) -> Json:
    labels = {"app": "web"}
    pod = {
        "containers": [{"name": "app", "image": "none"}],
        "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": claim.name}}],
    }
    spec = {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}}
    return manifest("apps/v1", "Deployment", repository.namespace(claim.namespace), "web") | {"spec": spec}


def static_volume(repository: Repository) -> Json:
    spec = {
        "accessModes": ["ReadWriteOnce"],
        "capacity": {"storage": "5Gi"},
        "storageClassName": "block",
        "claimRef": {"namespace": repository.namespace("shop"), "name": "data"},
        "csi": {"driver": "none.example", "volumeHandle": "static"},
    }
    return manifest("v1", "PersistentVolume", "", repository.namespace("static")) | {"spec": spec}


TO_DEPOT = OWN + " --to {prefix}-depot/data"
TO_FILES = OWN + " --to {prefix}-shop/files"
MOVE = [[GUARDED], [replace(GUARDED, namespace="depot")]]
CASES = [
    Case("revert", [[RETAINED], [], [RETAINED]], spec={"wait": True, "timeout": "20s"}),
    Case("forced", [[RETAINED], [], [replace(RETAINED, size=2)]], spec={"force": True}, is_protected=True),
    Case("early", [[RETAINED], [], [RETAINED]], is_asked_early=True),
    Case("held", [[UNRETAINED], [], [UNRETAINED]], app_stays=True),
    Case("dropped", [[IN_CHART], [], [IN_CHART]], spec={"upgrade": {"disableWait": False}}),
    Case("teardown", [[IN_CHART]], "pv/{volume}", SLOW_INSTALL),
    Case("set", [[SET_THAT_DELETES], [], [SET_THAT_DELETES]], "pvc/data-journal-0 -n {prefix}-shop"),
    Case(
        "rename",
        [[JOURNAL], [replace(JOURNAL, name="diary")]],
        "pvc/data-journal-0 -n {prefix}-shop --to {prefix}-shop/data-diary-0",
    ),
    Case("move", MOVE, TO_DEPOT),
    Case("protected", MOVE, TO_DEPOT, is_protected=True),
    Case("static", MOVE, TO_DEPOT, {"force": True}, has_static_volume=True),
    Case("kept", [[KEPT], [replace(KEPT, name="files")]], TO_FILES),
    Case("beside", [[GUARDED], [GUARDED, replace(GUARDED, name="files")]], TO_FILES),
]


def volume_names(cluster: LiveCluster) -> set[str]:
    return {volume["metadata"]["name"] for volume in cluster.items(f"{CORE}/persistentvolumes")}


def follow_plan(cluster: LiveCluster, case: Case, volume: str) -> None:
    if case.is_protected:
        cluster.protect(*(f"--namespace={case.name}-{each}" for each in ("shop", "depot")))
    done = cluster.ask("rebind", *case.question.format(prefix=case.name, volume=volume).split())
    print(f"{case.name}: {done.stdout}", flush=True)
    if done.returncode:
        raise LabError(f"{case.name}: {done.stderr}")
    cluster.type_in(printed_commands(done.stdout))


def part_from_volumes(cluster: LiveCluster, node: Node, cases: list[Case]) -> dict[str, str]:
    """Return each app's first volume."""
    cluster.workloads.slow.add("teardown-shop")
    cluster.push([case.repository(0) for case in cases])
    first = {}
    for case in cases:
        home = case.home(0)
        mounted = wait_for(partial(node.mounted_in, home), WAIT_SECONDS, f"{home} had no pod")
        first[case.name] = mounted[0]
    if "teardown" in first:
        wait_for(
            lambda: node.mounted_in("teardown-shop") not in ([], [first["teardown"]]),
            WAIT_SECONDS,
            "no teardown",
        )
    cluster.workloads.slow.clear()
    cluster.merge([case.repository(1) for case in cases])
    for case in cases:
        if case.is_asked_early:
            follow_plan(cluster, case, first[case.name])
    return first


def play(cluster: LiveCluster, cases: list[Case]) -> list[str]:
    node = Node(cluster.plane.api)
    first = part_from_volumes(cluster, node, cases)
    last = [case.repository(2) for case in cases]
    cluster.merge(last)
    volumes, faults = volume_names(cluster), []
    for case, repository in zip(cases, last, strict=True):
        cluster.wait_until_ready(repository)
        if case.is_asked_early:
            continue
        if not case.app_stays and node.mounted_in(case.home(-1)) in ([], [first[case.name]]):
            faults.append(f"{case.name}: the app has no new volume to begin with")
        follow_plan(cluster, case, first[case.name])
    claims = cluster.wait_for_rest(last)
    # Flux must also be content at its next interval, and with a new commit and a new chart.
    cluster.reconcile_all(last)
    for repository in last:
        repository.colour = "green"
        for release in repository.releases.values():
            release.version += 1
    if cluster.merge(last) != claims:
        faults.append("a later reconciliation made a claim anew")
    for case, repository in zip(cases, last, strict=True):
        cluster.wait_until_ready(repository)
        if (mounted := node.mounted_in(case.home(-1))) != [first[case.name]]:
            faults.append(f"{case.name}: the app has {mounted}, and not {first[case.name]}")
    return faults + [f"{name} was lost" for name in volumes - volume_names(cluster)]


def main() -> None:
    parser = lab_arguments(__doc__)
    parser.add_argument("--only", metavar="NAME", nargs="+", choices=[case.name for case in CASES])
    options = parser.parse_args()
    cases = [case for case in CASES if not options.only or case.name in options.only]
    with running_cluster(options) as cluster:
        faults = play(cluster, cases)
    print(f"{len(cases)} plans, {len(faults)} faults")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    run_script(main)
