#!/usr/bin/env python3
"""Compare the plugin's verdicts with what the witnesses of recordings saw, at each level of evidence.

Nothing may be overstated, and a verdict that is too mild needs a blind spot. Where truth.json says what
is `reachable`, that must be reached; a fresh recording must be told in full by its watch.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

LEVELS = {
    "status": ["helmreleases.json"],
    "events": ["helmreleases.json", "events.json"],
    "log": ["helmreleases.json", "controller.log"],
    "watch": ["watch.jsonl"],
}
RANK = {"unknown": -1, "clean": 0, "retry": 1, "rollback": 2, "teardown": 3}

Json = dict[str, Any]


def existing_releases(binary: str, files: list[Path]) -> dict[str, Json]:
    command = [binary, "list", "-o", "json", *(f"--filename={file}" for file in files)]
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    return {release["name"]: release for release in report["releases"] if release["state"] != "deleted"}


def fault(truth: Json, answer: Json, level: str) -> str | None:
    everything = {"verdict": truth["happened"], "teardowns": truth["teardowns"]}
    nothing = {"verdict": "unknown", "teardowns": 0}
    least = truth.get("reachable", {}).get(level, everything if level == "watch" else nothing)
    said, happened = RANK[answer["verdict"]], RANK[truth["happened"]]
    if not RANK[least["verdict"]] <= said <= happened:
        return f"said {answer['verdict']}, was {truth['happened']}"
    if not least["teardowns"] <= answer["teardowns"] <= truth["teardowns"]:
        return f"said {answer['teardowns']} teardowns, were {truth['teardowns']}"
    if answer["rollbacks"] > truth["rollbacks"]:
        return f"said {answer['rollbacks']} rollbacks, were {truth['rollbacks']}"
    if said < happened >= RANK["rollback"] and not answer["blindSpots"]:
        return f"said {answer['verdict']} with no blind spot, was {truth['happened']}"
    if level == "watch" and answer["blindSpots"]:
        return "a blind spot, though its whole life was watched"
    return None


def score_level(binary: str, recordings: list[Path], level: str) -> int:
    faults = teardowns = found = releases = 0
    for folder in recordings:
        files = [folder / name for name in LEVELS[level]]
        if not all(file.exists() for file in files):
            continue
        answers = existing_releases(binary, files)
        for truth in json.loads((folder / "truth.json").read_text())["releases"]:
            answer = answers[truth["name"]]
            releases += 1
            teardowns += truth["happened"] == "teardown"
            found += truth["happened"] == "teardown" == answer["verdict"]
            if problem := fault(truth, answer, level):
                faults += 1
                print(f"{folder} {truth['name']} [{level}]: {problem}")
    print(f"{level}: {releases} releases, {found} of {teardowns} teardowns found, {faults} faults")
    return faults + (releases == 0)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("folder", type=Path, help="a recording, or a folder of them")
    arguments = parser.parse_args()
    recordings = sorted(truth.parent for truth in arguments.folder.rglob("truth.json"))
    return int(sum(score_level(arguments.binary, recordings, level) for level in LEVELS) > 0)


if __name__ == "__main__":
    sys.exit(main())
