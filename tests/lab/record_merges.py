#!/usr/bin/env python3
"""Runs merges on real source-, kustomize- and helm-controllers, and saves what each lost for merges.py."""

import argparse
import json
import re
import tempfile
from pathlib import Path

import merge_witness
from common import Json, LabError, natural_number, run_script
from merge_app_changes import random_app_merge
from merge_changes import advised_merges, random_merge
from merge_cluster import MergeCluster
from merge_model import Repository
from merge_sets import set_merges

AT_ONCE = 20


def commits_of(states: list[Repository]) -> list[dict[str, str | None]]:
    commits: list[dict[str, str | None]] = []
    before: dict[str, str] = {}
    for files in (state.files() for state in states):
        commits.append(
            {name: files.get(name) for name in before | files if files.get(name) != before.get(name)}
        )
        before = files
    return commits


def owners_of(home: str, repository: Repository) -> list[str]:
    """The names of what applies this folder or chart, of what applies that, and so on."""
    owner = (repository.kustomizations | repository.releases).get(home)
    return [owner.name, *owners_of(owner.home, repository)] if owner else []


def handed_over(names: list[str], before: Repository, later: Repository) -> list[str]:
    """Those that pass from one owner to another. The two race, so one run can't show that they are safe."""
    owners = {data.name: owners_of(data.home, before) for data in before.data}
    patterns = [
        rf"/({data.name}|data-{data.name}-\d+)$"
        for data in later.data
        if owners_of(data.home, later) not in ([], owners.get(data.name))
    ]
    return [name for name in names if any(re.search(pattern, name) for pattern in patterns)]


def record(cluster: MergeCluster, merges: list[tuple[str, list[Repository]]], folder: Path) -> None:
    """The last commits of all are merged together."""
    later: dict[str, str] = {}
    for step in range(-max(len(states) for _, states in merges), 0):
        before, unready, first_sight = later, cluster.unready(), merge_witness.look(cluster)
        later = cluster.merge([states[step] for _, states in merges if len(states) >= -step])
    if cluster.waits_for_pods:
        # An uninstall may have taken a workload that a Kustomization has just applied.
        cluster.reconcile_all([states[-1] for _, states in merges])
        later = cluster.wait_for_rest([states[-1] for _, states in merges])
    sights = (first_sight, merge_witness.look(cluster))
    for about, states in merges:
        prefix = states[0].prefix
        if why_not := unready.get(states[0].namespace("flux")):
            print(f"{prefix} is left out, as it was not ready before the merge: {why_not}")
            continue
        own = re.compile(rf"/{prefix}-\w+/")
        lost = {name: 1 for name, uid in before.items() if own.search(name) and later.get(name) != uid}
        stood = [name for name in before if own.search(name) and name not in lost]
        truth: Json = {"runs": 1, "lost": lost}
        if cluster.waits_for_pods:
            truth |= {
                "unmounted": dict.fromkeys(merge_witness.unmounted(*sights, stood), 1),
                "goesOnWithout": merge_witness.gone_on_without(*sights, stood),
                "lostSecrets": dict.fromkeys(merge_witness.lost_secrets(*sights, stood), 1),
                "stalls": merge_witness.has_refusal(cluster, states[0].namespace("flux")),
            }
        case = {
            "about": about,
            "mayAccuse": handed_over(stood, *states[-2:]),
            "truth": truth,
            "commits": commits_of(states),
        }
        (folder / f"{prefix}.json").write_text(json.dumps(case, indent=1) + "\n")
        print(f"{prefix} ({about}) has {truth}", flush=True)


def record_all(
    options: argparse.Namespace, merges: list[tuple[str, list[Repository]]], *, with_apps: bool
) -> None:
    for start in range(0, len(merges), AT_ONCE):
        with tempfile.TemporaryDirectory() as folder:
            cluster = MergeCluster(Path(folder), options.programs.resolve(), with_workloads=with_apps)
            cluster.waits_for_pods = with_apps
            try:
                cluster.start()
                record(cluster, merges[start : start + AT_ONCE], options.cases)
            finally:
                cluster.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="a folder with the three controllers")
    parser.add_argument("cases", type=Path, help="the folder to write to")
    parser.add_argument("--random", type=natural_number, default=0, help="how many random merges")
    parser.add_argument("--apps", type=natural_number, default=0, help="how many random merges of workloads")
    parser.add_argument("--seed", type=natural_number, default=1, help="that of the first")
    parser.add_argument("--advice", action="store_true", help="each loss with and without lint's advice")
    parser.add_argument("--sets", action="store_true", help="ResourceSets, which need flux-operator")
    options = parser.parse_args()
    if options.sets and not (options.programs / "flux-operator").exists():
        raise LabError(f"--sets needs flux-operator in {options.programs}")
    merges = [random_merge(seed) for seed in range(options.seed, options.seed + options.random)]
    merges += advised_merges().items() if options.advice else []
    merges += set_merges().items() if options.sets else []
    options.cases.mkdir(parents=True, exist_ok=True)
    record_all(options, merges, with_apps=False)
    seeds = range(options.seed, options.seed + options.apps)
    record_all(options, [random_app_merge(seed) for seed in seeds], with_apps=True)


if __name__ == "__main__":
    run_script(main)
