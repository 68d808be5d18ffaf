#!/usr/bin/env python3
"""Seeded properties of the verdicts, on evidence drawn from the recordings."""

import argparse
import json
import random
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

RECORDINGS = sorted(path.parent for path in (Path(__file__).parents[1] / "recordings").rglob("watch.jsonl"))
RANK = {"clean": 0, "retry": 1, "unknown": 1, "rollback": 2, "teardown": 3}
COUNTS = ("teardowns", "rollbacks", "failures")

Json = dict[str, Any]


class Trial:
    def __init__(self, binary: str, seed: int) -> None:
        self.binary = binary
        self.random = random.Random(seed)
        self.folder = self.random.choice(RECORDINGS)
        self.releases: list[Json] = json.loads((self.folder / "helmreleases.json").read_text())["items"]
        self.more: list[Json] = json.loads((self.folder / "events.json").read_text())["items"]
        for name in ("controller.log", "watch.jsonl"):
            self.more += [json.loads(line) for line in (self.folder / name).read_text().splitlines()]

    def some(self, objects: list[Json]) -> list[Json]:
        share = self.random.random()
        return [item for item in objects if self.random.random() < share]

    def judge(self, text: str) -> list[Json]:
        command = [self.binary, "list", "-f", "-", "-o", "json", "--deleted"]
        run = subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True)
        releases: list[Json] = json.loads(run.stdout)["releases"]
        return releases


def as_json(objects: list[Json]) -> str:
    return "\n".join(json.dumps(item) for item in objects)


def order_changes_nothing(trial: Trial) -> bool:
    objects = trial.releases + trial.some(trial.more)
    return trial.judge(as_json(objects)) == trial.judge(as_json(trial.random.sample(objects, len(objects))))


def repetition_changes_nothing(trial: Trial) -> bool:
    objects = trial.releases + trial.some(trial.more)
    repeated = objects + trial.random.choices(objects, k=3 * len(objects))
    return trial.judge(as_json(objects)) == trial.judge(as_json(repeated))


def yaml_changes_nothing(trial: Trial) -> bool:
    text = as_json(trial.releases + trial.some(trial.more))
    convert = ["yq", "-P", "-p", "json", "-o", "yaml"]
    yaml = subprocess.run(convert, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout
    return trial.judge(text) == trial.judge(yaml)


def more_evidence_is_never_milder(trial: Trial) -> bool:
    more = trial.some(trial.more)
    with_less = trial.judge(as_json(trial.releases + trial.some(more)))
    with_more = {release["uid"]: release for release in trial.judge(as_json(trial.releases + more))}
    existing = [release for release in with_less if release["state"] != "deleted"]
    return all(
        RANK[with_more[release["uid"]]["verdict"]] >= RANK[release["verdict"]]
        and all(with_more[release["uid"]][count] >= release[count] for count in COUNTS)
        for release in existing
    )


def part_of_the_evidence_overstates_nothing(trial: Trial) -> bool:
    facts = {row["name"]: row for row in json.loads((trial.folder / "truth.json").read_text())["releases"]}
    uids = {release["metadata"]["uid"] for release in trial.releases}
    return all(
        release[count] <= facts[release["name"]][count]
        for release in trial.judge(as_json(trial.releases + trial.some(trial.more)))
        if release["uid"] in uids
        for count in ("teardowns", "rollbacks")
    )


PROPERTIES: dict[str, Callable[[Trial], bool]] = {
    "order": order_changes_nothing,
    "repetition": repetition_changes_nothing,
    "yaml": yaml_changes_nothing,
    "more-evidence": more_evidence_is_never_milder,
    "part-of-the-evidence": part_of_the_evidence_overstates_nothing,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("property", choices=PROPERTIES)
    parser.add_argument("--seeds", type=int, default=100)
    arguments = parser.parse_args()
    failed = 0
    for seed in range(arguments.seeds):
        trial = Trial(arguments.binary, seed)
        if not PROPERTIES[arguments.property](trial):
            failed += 1
            print(f"seed {seed} fails, on {trial.folder}")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
