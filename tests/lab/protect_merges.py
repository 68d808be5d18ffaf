#!/usr/bin/env python3
"""Runs recorded merges on real controllers with the policies of `protect` in force.

Nothing may be lost, and whatever is then stuck must come back by the commands that the plugin prints.
"""

import json
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

from common import Json, run_script
from live_cluster import LiveCluster, lab_arguments, printed_commands, running_cluster
from merge_cluster import OWNERS
from merge_model import URL, Repository
from processes import run

AT_ONCE = 20
MOST_ROUNDS = 4
REFUSAL = re.compile("remguard-protect|failed to delete release|uninstalling|StateError")


@dataclass
class Commit(Repository):
    texts: dict[str, str] = field(default_factory=dict)

    def files(self) -> dict[str, str]:
        return self.texts

    def bootstrap(self) -> list[Json]:
        text = self.texts["clusters/prod/flux-system/gotk-sync.yaml"]
        return [json.loads(line) for line in run(["yq", "-o=json", "-I=0"], stdin=text).splitlines()]


def relocated(text: str, prefix: str) -> str:
    """The cases in YAML all have the same names, and here they share a cluster."""
    text = text.replace("namespace: flux-system", f"namespace: {prefix}-flux").replace(URL, f"{URL}/{prefix}")
    return re.sub(r"\b(shop|depot|spare)\b", rf"{prefix}-\1", text).replace(
        "books.example.com", f"{prefix}.example"
    )


def commits_of(path: Path, number: int) -> list[Commit]:
    """Empty for a case that only has a label: it may name a registry, or replace Flux's own CRDs."""
    case = json.loads(run(["yq", "-o=json"], stdin=path.read_text()))
    if "truth" not in case:
        return []
    prefix = path.stem if path.suffix == ".json" else f"case{number}"
    commits, texts = [], {}
    for changes in case["commits"]:
        for name, text in changes.items():
            texts[name] = relocated(text, prefix) if text and path.suffix != ".json" else text
        commits.append(Commit(prefix, texts={name: text for name, text in texts.items() if text is not None}))
    return commits


def stuck_owners(cluster: LiveCluster) -> list[Json]:
    return [
        owner
        for path in OWNERS
        for owner in cluster.items(path)
        if owner["kind"] != "HelmChart"
        and (
            "deletionTimestamp" in owner["metadata"]
            or any(
                each["status"] == "False" and REFUSAL.search(each["message"])
                for each in owner.get("status", {}).get("conditions", [])
            )
        )
    ]


def name_of(owner: Json) -> str:
    return "{}/{namespace}/{name}".format(owner["kind"], **owner["metadata"])


def way_back(cluster: LiveCluster, owner: Json) -> list[str]:
    if owner["kind"] == "HelmRelease":
        return printed_commands(cluster.ask("explain", name_of(owner)).stdout.partition("once git has")[0])
    report = cluster.ask_for_json("impact", name_of(owner))
    return [
        each["command"]
        for each in report["first" if "deletionTimestamp" in owner["metadata"] else "toUnblock"]
    ]


def try_cases(cluster: LiveCluster, cases: dict[str, list[Commit]]) -> list[str]:
    cluster.protect("--all-namespaces", "--holds-data=*.example/Ledger")
    latest: list[Repository] = [commits[-1] for commits in cases.values()]
    for step in range(-max(map(len, cases.values())), 0):
        before = cluster.witness(latest)
        cluster.merge([commits[step] for commits in cases.values() if len(commits) >= -step])
    for _ in range(MOST_ROUNDS):
        cluster.reconcile_all(latest)
        later, stuck = cluster.wait_for_rest(latest), stuck_owners(cluster)
        for owner in stuck:
            commands = way_back(cluster, owner)
            print(f"{name_of(owner)} is stuck: {len(commands)} commands", flush=True)
            cluster.type_in(commands)
        if not stuck:
            break
    names = {commits[0].prefix: name for name, commits in cases.items()}
    for namespace, message in cluster.unready().items():
        print(f"{names[namespace.rsplit('-', 1)[0]]} is not ready: {message[:200]}")
    print(f"{len(cases)} cases with {len(before)} objects that hold data", flush=True)
    faults = (
        [] if len(before) >= len(cases) // 2 else ["Flux made too little data for this to prove anything"]
    )
    faults += [f"{name} was lost" for name, uid in before.items() if later.get(name) != uid]
    return faults + [f"{name_of(owner)} is still stuck" for owner in stuck]


def main() -> None:
    parser = lab_arguments(__doc__)
    parser.add_argument("cases", type=Path, nargs="+")
    options = parser.parse_args()
    cases = [
        (path.stem, commits)
        for number, path in enumerate(options.cases)
        if (commits := commits_of(path, number))
    ]
    faults = []
    for start in range(0, len(cases), AT_ONCE):
        with running_cluster(options) as cluster:
            faults += try_cases(cluster, dict(cases[start : start + AT_ONCE]))
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    run_script(main)
