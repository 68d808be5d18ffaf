#!/usr/bin/env python3
"""Deletes an object in random trees on real controllers, and holds `impact` to what was lost.

Each tree is there twice. In the second, the commands that `impact` prints are run in place of the deletion.
"""

import json
import sys
from pathlib import Path

from common import Json, natural_number, run_script
from impact_trees import Tree, edit_by_hand, random_tree
from live_cluster import LiveCluster, lab_arguments, running_cluster
from snapshot import disagreements

AT_ONCE = 6


def for_kubectl(operand: str) -> list[str]:
    kind, *namespace, name = operand.split("/")
    return [f"{kind}/{name}", *(f"--namespace={each}" for each in namespace)]


def commands_in(report: Json, *parts: str) -> list[str]:
    return [each["command"] for part in parts for each in report[part]]


def settle(cluster: LiveCluster, trees: list[Tree]) -> None:
    repositories = [tree.repository for tree in trees]
    cluster.wait_for_rest(repositories)
    cluster.reconcile_all(repositories)
    cluster.wait_for_rest(repositories)


def delete_in_each(cluster: LiveCluster, trees: list[Tree], folder: Path) -> list[str]:
    cases = []
    for tree in trees:
        report = cluster.ask_for_json("impact", tree.operand)
        case: Json = {
            "operand": tree.operand,
            "commands": commands_in(report, "first", "toDelete", "afterwards"),
        }
        cases.append(
            (
                tree,
                case | {"objects": cluster.snapshot(tree.repository)},
                report,
                cluster.data(tree.repository),
            )
        )
    for tree in trees:
        cluster.plane.kubectl("delete", "--wait=false", *for_kubectl(tree.operand))
    settle(cluster, trees)
    faults, volumes = [], cluster.volumes()
    for tree, case, report, before in cases:
        later = cluster.data(tree.repository)
        gone = {name: uid for name, uid in before.items() if later.get(name) != uid}
        case["truth"] = {name: "released" if uid in volumes else "destroyed" for name, uid in gone.items()}
        (folder / f"{tree.repository.prefix}.json").write_text(json.dumps(case, separators=(",", ":")) + "\n")
        print(f"{tree.operand} lost {len(gone)} of {len(before)}", flush=True)
        faults += [f"{tree.operand}: {each}" for each in disagreements(case["truth"], report["deletions"])]
    return faults


def follow_advice_in_each(cluster: LiveCluster, trees: list[Tree]) -> list[str]:
    reports = [cluster.ask_for_json("impact", tree.operand) for tree in trees]
    before = [cluster.data(tree.repository) for tree in trees]
    for report in reports:
        cluster.type_in(commands_in(report, "first", "toDelete"))
    settle(cluster, trees)
    faults, volumes = [], cluster.volumes()
    for tree, report, data in zip(trees, reports, before, strict=True):
        later = cluster.data(tree.repository)
        # A database's data is in the claims that it owns.
        lost = [
            name
            for name, uid in data.items()
            if later.get(name) != uid and uid not in volumes and not name.endswith("/main")
        ]
        faults += [f"{tree.operand}: its commands lost {name}" for name in lost]
        if report["toDelete"] and cluster.plane.kubectl(
            "get", "--ignore-not-found", *for_kubectl(tree.operand)
        ):
            faults.append(f"{tree.operand} is back")
        cluster.type_in(commands_in(report, "afterwards"))
        print(
            f"{tree.operand}: ran {len(commands_in(report, 'first', 'toDelete', 'afterwards'))} commands",
            flush=True,
        )
    settle(cluster, trees)
    for tree in trees:
        cluster.wait_until_ready(tree.repository)
    return faults


def record(cluster: LiveCluster, seeds: range, folder: Path) -> list[str]:
    deleted, advised = (
        [random_tree(seed, f"{name}{seed}", with_set=cluster.has_operator) for seed in seeds]
        for name in ("tree", "twin")
    )
    repositories = [tree.repository for tree in deleted + advised]
    cluster.merge(repositories)
    for tree in deleted + advised:
        cluster.wait_until_ready(tree.repository)
        edit_by_hand(cluster.plane.api, tree)
    cluster.wait_for_rest(repositories)
    return delete_in_each(cluster, deleted, folder) + follow_advice_in_each(cluster, advised)


def main() -> None:
    parser = lab_arguments(__doc__)
    parser.add_argument("cases", type=Path, help="the folder to write to")
    parser.add_argument("--count", type=natural_number, default=30)
    parser.add_argument("--seed", type=natural_number, default=1, help="that of the first")
    options = parser.parse_args()
    options.cases.mkdir(parents=True, exist_ok=True)
    seeds, faults = range(options.seed, options.seed + options.count), []
    for start in range(0, len(seeds), AT_ONCE):
        with running_cluster(options) as cluster:
            faults += record(cluster, seeds[start : start + AT_ONCE], options.cases)
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    run_script(main)
