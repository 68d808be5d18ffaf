#!/usr/bin/env python3
"""Runs random merges, reverts, teardowns and deletions by hand on real controllers, and asks `losses`."""

import argparse
import json
import signal
import sys
import time
from collections import Counter
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from random import Random

from api import CORE
from common import Json, natural_number, run_script, wait_for
from incidents import STORE, Incident, waiting
from live_cluster import LiveCluster, lab_arguments, running_cluster
from loss_witness import LossWitness
from merge_changes import CLAIM, random_merge
from merge_cluster import CLAIMS, OWNERS
from merge_model import KUSTOMIZE, Repository
from processes import Server
from workloads import RETAINING_CLASS

sys.path.append(str(Path(__file__).parent.parent / "support"))
from losses import DATA_KINDS, judge, name_of, summary

AT_ONCE = 16
TEARDOWN_EVERY = 8
SETTLING_SECONDS = 25
SAVED = [
    *OWNERS[:2],
    *(f"{CORE}/{each}" for each in ("persistentvolumeclaims", "persistentvolumes", "events", "secrets")),
    "/apis/postgresql.cnpg.io/v1/clusters",
]


@dataclass
class Story:
    about: str
    before: Repository
    changed: Repository
    reverts: bool = False
    deletes_by_hand: bool = False
    is_slow: bool = False
    is_upgrade: bool = True

    def last(self) -> Repository:
        """An innocent commit comes at the end."""
        last = deepcopy(self.before if self.reverts else self.changed)
        last.colour = "grey"
        return last


def teardown(seed: int) -> Story:
    policy = waiting(1, 10, strategy="uninstall")
    slow = Incident(f"t{seed}", [], {"install": waiting(3, 10), "upgrade": policy}).repository()
    slow.data[seed // TEARDOWN_EVERY // 2 % 2].storage_class = RETAINING_CLASS
    before, is_upgrade = deepcopy(slow), bool(seed // TEARDOWN_EVERY % 2)
    if is_upgrade:
        slow.data[0].replicas += 1
        slow.releases[STORE].version += 1
    else:
        before.releases.clear()
    return Story("teardown", before, slow, is_slow=True, is_upgrade=is_upgrade)


def random_story(seed: int) -> Story:
    if seed % TEARDOWN_EVERY == 0:
        return teardown(seed)
    about, (before, changed) = random_merge(seed)
    random, classes = Random(-seed), {each.name: each.storage_class for each in changed.data}
    for name in (each.name for each in before.data if random.randrange(3) == 0):
        for data in (each for each in before.data + changed.data if each.name == name):
            data.storage_class = (
                RETAINING_CLASS if data.storage_class == classes.get(name, "block") else "fast"
            )
    plain = [each for each in changed.data if each.kind == CLAIM and each.home in changed.kustomizations]
    if plain and random.randrange(4) == 0:
        plain[0].storage_class = "fast"
        plain[0].annotations[f"{KUSTOMIZE}/force"] = "enabled"
        about += " and force"
    return Story(about, before, changed, random.randrange(2) == 0, random.randrange(4) == 0)


def merge(cluster: LiveCluster, witness: LossWitness, repositories: list[Repository]) -> dict[str, str]:
    commits = {}
    for repository in repositories:
        commits[repository.namespace("flux")] = witness.commits[repository.prefix] = cluster.commit(
            repository
        )
    for repository in repositories:
        cluster.announce(repository)
    return commits


def delete_one_by_hand(cluster: LiveCluster, witness: LossWitness, prefix: str) -> None:
    claims = [each["metadata"] for each in cluster.items(CLAIMS)]
    for claim in [each for each in claims if each["namespace"].startswith(f"{prefix}-")][:1]:
        witness.by_hand.add(claim["uid"])
        cluster.plane.api.delete(
            "{}/namespaces/{namespace}/persistentvolumeclaims/{name}".format(CORE, **claim)
        )


def play(cluster: LiveCluster, stories: list[Story]) -> list[Json]:
    every = [each.before for each in stories]
    witness, slow = LossWitness(cluster, every), [each for each in stories if each.is_slow]
    cluster.wait_for_rest(every, merge(cluster, witness, every))
    cluster.workloads.slow = {each.before.namespace("shop") for each in slow}
    commits = merge(cluster, witness, [each.changed for each in stories])
    witness.commits |= {each.before.prefix: None for each in slow if not each.is_upgrade}
    wait_for(lambda: all(witness.has_lost(each.before.prefix) for each in slow), 180, "no teardown", pause=1)
    cluster.workloads.slow = set()
    cluster.wait_for_rest(every, commits)
    time.sleep(10)
    for story in (each for each in stories if each.deletes_by_hand):
        delete_one_by_hand(cluster, witness, story.before.prefix)
    cluster.wait_for_rest(every)
    cluster.wait_for_rest(every, merge(cluster, witness, [each.before for each in stories if each.reverts]))
    cluster.wait_for_rest(every, merge(cluster, witness, [each.last() for each in stories]))
    time.sleep(SETTLING_SECONDS)
    return witness.truth()


def save(cluster: LiveCluster, stories: list[Story], truth: list[Json], folder: Path) -> None:
    paths = [*SAVED, *(f"/apis/{each.before.prefix}.example/v1/ledgers" for each in stories)]
    lists = [cluster.plane.api.find(path) or {} for path in paths]
    items = [
        {"apiVersion": each["apiVersion"], "kind": each["kind"].removesuffix("List")} | item
        for each in lists
        for item in each.get("items", [])
    ]
    for item in items:
        item["metadata"].pop("managedFields", None)
    items = [each for each in items if each.get("involvedObject", {}).get("kind") != "Pod"]
    logs = [Server(cluster.plane.directory, f"{name}-controller").log for name in ("kustomize", "helm")]
    lines = [line for log in logs for line in log.read_text().splitlines() if line.startswith("{")]
    for story in stories:
        mark = f"{story.before.prefix}-"
        case = {
            "about": story.about + ", reverted" * story.reverts + ", by hand" * story.deletes_by_hand,
            "truth": [each for each in truth if f"/{mark}" in each["name"]],
            "items": [each for each in items if f'"namespace": "{mark}' in json.dumps(each)],
            "log": [json.loads(line) for line in lines if f'"namespace":"{mark}' in line],
        }
        (folder / f"{story.before.prefix}.json").write_text(json.dumps(case, separators=(",", ":")) + "\n")


def ask(cluster: LiveCluster, truth: list[Json], level: str) -> tuple[Counter[str], list[str]]:
    if level == "expired":
        for namespace in {each["metadata"]["namespace"] for each in cluster.items(f"{CORE}/events")}:
            cluster.plane.api.delete(f"{CORE}/namespaces/{namespace}/events")
    memory = "remguard" if level == "monitor" else "none"
    told = cluster.ask_for_json("losses", "-A", f"--monitor-namespace={memory}", DATA_KINDS)["losses"]
    counts, faults = judge(told, truth)
    for lost in truth if level == "monitor" else []:
        found = [each for each in told if each["uid"] == lost["uid"] and name_of(each) == lost["name"]]
        if not found or (lost["commit"] and not found[0]["revision"]):
            faults.append(f"{lost['name']} or its commit is missed: {lost} {found}")
    return counts, [f"{level}: {fault}" for fault in faults]


def run_batch(
    options: argparse.Namespace, stories: list[Story], totals: dict[str, Counter[str]]
) -> list[str]:
    with running_cluster(options) as cluster:
        cluster.plane.api.ensure_namespace("remguard")
        plugin, followers = str(options.plugin.resolve()), []
        record = options.cases.resolve() / f"watch-{stories[0].before.prefix}.jsonl"
        for flags in (["monitor", "--listen=127.0.0.1:0"], ["watch", "-A", f"--record={record}"]):
            followers.append(Server(cluster.plane.directory, flags[0]))
            followers[-1].start([plugin, *flags, DATA_KINDS], cluster.plane.environment)
        try:
            truth = play(cluster, stories)
        finally:
            for follower in followers:
                follower.kill(signal.SIGTERM)
        save(cluster, stories, truth, options.cases)
        logged = Counter(
            json.loads(line)["uid"] for line in followers[0].log.read_text().splitlines() if '"loss"' in line
        )
        faults = [
            f"{each['name']} is logged {logged[each['uid']]} times"
            for each in truth
            if logged[each["uid"]] != 1
        ]
        for level, total in totals.items():
            counts, more = ask(cluster, truth, level)
            total.update(counts)
            faults += more
        return faults


def main() -> None:
    parser = lab_arguments(__doc__)
    parser.add_argument("cases", type=Path, help="the folder to write to")
    parser.add_argument("--count", type=natural_number, default=48)
    parser.add_argument("--seed", type=natural_number, default=1, help="that of the first")
    options = parser.parse_args()
    options.cases.mkdir(parents=True, exist_ok=True)
    stories = [random_story(seed) for seed in range(options.seed, options.seed + options.count)]
    totals: dict[str, Counter[str]] = {level: Counter() for level in ("monitor", "events", "expired")}
    is_right = True
    for start in range(0, len(stories), AT_ONCE):
        faults = run_batch(options, stories[start : start + AT_ONCE], totals)
        print(*faults, *(summary(*each) for each in totals.items()), sep="\n", flush=True)
        is_right &= not faults
    sys.exit(not is_right)


if __name__ == "__main__":
    run_script(main)
