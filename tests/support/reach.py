#!/usr/bin/env python3
"""Holds `lint --base`, which builds only what a change reaches, to a full run, on random merges."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from pathlib import Path
from random import Random
from typing import Any

from merges import replay

sys.path.insert(0, str(Path(__file__).parent.parent / "lab"))
from merge_changes import CHANGES, CLAIM, random_repository
from merge_model import Data, Repository, manifest
from record_merges import commits_of


def add_links(random: Random, repository: Repository) -> None:
    """Objects that matter to a Kustomization or a release other than the one that applies them."""
    flux, folders = repository.namespace("flux"), list(repository.kustomizations)

    def put(name: str, document: object) -> None:
        repository.other_files[f"{random.choice(folders)}/{name}.yaml"] = json.dumps(document)

    put("names", manifest("v1", "ConfigMap", flux, "names") | {"data": {"NAME": "one"}})
    put("values", manifest("v1", "ConfigMap", flux, "values") | {"data": {"values.yaml": "name: one"}})
    put("class", manifest("storage.k8s.io/v1", "StorageClass", "", "block") | {"reclaimPolicy": "Retain"})
    repository.namespaces.pop("depot")
    put("namespace", manifest("v1", "Namespace", "", repository.namespace("depot")))
    user = random.choice(folders)
    variables = {"substituteFrom": [{"kind": "ConfigMap", "name": "names"}]}
    repository.kustomizations[user].spec["postBuild"] = variables
    repository.data.append(Data(CLAIM, "${NAME}", "shop", user, storage_class="files"))
    chart = random.choice(list(repository.releases))
    repository.releases[chart].spec |= {
        "valuesFrom": [{"kind": "ConfigMap", "name": "values"}],
        "install": {"remediation": {"retries": random.randrange(2)}},
    }
    repository.data.append(Data(CLAIM, "of-{{ .Values.name }}", "depot", chart))


def change_link(random: Random, repository: Repository) -> None:
    path = random.choice(list(repository.other_files))
    if '"ConfigMap"' in repository.other_files[path] and random.randrange(3):
        repository.other_files[path] = repository.other_files[path].replace("one", "two")
    else:
        del repository.other_files[path]


def random_commits(seed: int) -> list[dict[str, str | None]]:
    random = Random(seed)
    before = random_repository(random, "r")
    add_links(random, before)
    later = deepcopy(before)
    for change in random.sample([*CHANGES, *[change_link] * 8], random.choice([1, 1, 2])):
        change(random, later)
    for release in later.releases.values():
        release.version += random.randrange(4) == 0
    return commits_of([before, later])


def outcome(program: str, folder: str, *flags: str) -> dict[str, Any]:
    argv = [program, "lint", "-f", ".", "--base", "HEAD^", "-o", "json", *flags]
    lint = subprocess.run(argv, cwd=folder, check=False, stdin=subprocess.DEVNULL, capture_output=True)
    report = json.loads(lint.stdout or "{}")
    lists: dict[str, list[object]] = {
        "findings": [
            (each["rule"], each["severity"], sorted(each["deletes"])) for each in report["findings"]
        ],
        "deletions": [
            (each["kind"], each["name"], each["certain"], each["retained"]) for each in report["deletions"]
        ],
        "unchecked": [each for each in report["notChecked"] if each["changed"]],
    }
    return {"status": lint.returncode} | {name: sorted(map(str, items)) for name, items in lists.items()}


def both_outcomes(program: str, seed: int) -> tuple[dict[str, Any], dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        replay(random_commits(seed), Path(folder))
        return outcome(program, folder), outcome(program, folder, "--full")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=os.path.abspath)
    parser.add_argument("first", type=int, help="seed")
    parser.add_argument("last", type=int)
    options = parser.parse_args()
    seeds = range(options.first, options.last + 1)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda seed: both_outcomes(options.program, seed), seeds))
    for seed, (reached, full) in zip(seeds, results, strict=True):
        if reached != full:
            print(f"seed {seed}: {reached}\n  in full: {full}")
    same = sum(reached == full for reached, full in results)
    with_findings = sum(bool(full["findings"]) for _, full in results)
    print(f"{same} of {len(results)} are the same; {with_findings} have findings")
    return int(same < len(results))


if __name__ == "__main__":
    sys.exit(main())
