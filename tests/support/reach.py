#!/usr/bin/env python3
"""Holds `lint --base`, with an empty and with a full cache, to `--full`, on random merges."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from random import Random
from threading import Thread
from typing import Any

from merges import output_of, replay

sys.path.insert(0, str(Path(__file__).parent.parent / "lab"))
from merge_changes import CHANGES, CLAIM, random_repository
from merge_model import Data, Repository, manifest
from record_merges import commits_of

CHILD = """
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: child}
spec:
  interval: 1h
  chart: {spec: {chart: {{ .Values.chart }}, sourceRef: {{ toJson .Values.source }} }}
  valuesFrom: [{kind: ConfigMap, name: {{ .Values.from }} }]
"""
CHILDS_CLAIM = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: 'one-{{ .Values.name }}'} }"


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def serve_charts(folder: Path) -> str:
    """A chart that renders a release, and one for that release. Returns their address."""
    for name, template in {"parent": CHILD, "kid": CHILDS_CLAIM}.items():
        (folder / name / "templates").mkdir(parents=True)
        (folder / name / "templates/all.yaml").write_text(template)
        (folder / name / "Chart.yaml").write_text(f"{{apiVersion: v2, name: {name}, version: 1.0.0}}")
    output_of(["helm", "package", "parent", "kid"], folder)
    output_of(["helm", "repo", "index", "."], folder)
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=str(folder)))
    Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def add_links(random: Random, repository: Repository, address: str) -> None:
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

    put("extra", manifest("v1", "ConfigMap", flux, "extra") | {"data": {"values.yaml": "name: one"}})
    put(
        "charts",
        manifest("source.toolkit.fluxcd.io/v1", "HelmRepository", flux, "charts")
        | {"spec": {"url": address}},
    )
    remote = {"kind": "HelmRepository", "name": "charts"}
    repository.other_files["charts/kid/Chart.yaml"] = "{apiVersion: v2, name: kid, version: 1.0.0}"
    repository.other_files["charts/kid/templates/all.yaml"] = CHILDS_CLAIM
    local = {"chart": "charts/kid", "source": {"kind": "GitRepository", "name": "flux-system"}}
    values = random.choice([local, {"chart": "kid", "source": remote}]) | {
        "from": random.choice(["values", "extra"])
    }
    spec = {"interval": "1h", "chart": {"spec": {"chart": "parent", "sourceRef": remote}}, "values": values}
    put("parent", manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", flux, "parent") | {"spec": spec})


def change_link(random: Random, repository: Repository) -> None:
    path = random.choice([path for path in repository.other_files if not path.endswith("Chart.yaml")])
    if "one" in repository.other_files[path] and random.randrange(4):
        repository.other_files[path] = repository.other_files[path].replace("one", "two")
    else:
        del repository.other_files[path]


def random_commits(seed: int, address: str) -> list[dict[str, str | None]]:
    random = Random(seed)
    before = random_repository(random, "r")
    add_links(random, before, address)
    later = deepcopy(before)
    for change in random.sample([*CHANGES, *[change_link] * 16], random.choice([1, 1, 2])):
        change(random, later)
    for release in later.releases.values():
        release.version += random.randrange(4) == 0
    return commits_of([before, later])


def outcome(program: str, folder: Path, *flags: str) -> dict[str, Any]:
    argv = [program, "lint", "-f", ".", "--base", "HEAD^", "--fetch", "-o", "json", *flags]
    environment = os.environ | {"XDG_CACHE_HOME": str(folder / ".git/cache")}
    lint = subprocess.run(
        argv, cwd=folder, env=environment, check=False, stdin=subprocess.DEVNULL, capture_output=True
    )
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


def outcomes(program: str, seed: int, address: str) -> list[dict[str, Any]]:
    """Those of a cold, a warm and a full run."""
    with tempfile.TemporaryDirectory() as name:
        replay(random_commits(seed, address), Path(name))
        return [outcome(program, Path(name), *flags) for flags in ([], [], ["--full"])]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=os.path.abspath)
    parser.add_argument("first", type=int, help="seed")
    parser.add_argument("last", type=int)
    options = parser.parse_args()
    seeds = range(options.first, options.last + 1)
    with tempfile.TemporaryDirectory() as charts, ThreadPoolExecutor(os.cpu_count()) as pool:
        address = serve_charts(Path(charts))
        results = list(pool.map(lambda seed: outcomes(options.program, seed, address), seeds))
    for seed, (cold, warm, full) in zip(seeds, results, strict=True):
        if not cold == warm == full:
            print(f"seed {seed}: {cold}\n  warm: {warm}\n  full: {full}")
    same = sum(cold == warm == full for cold, warm, full in results)
    with_findings = sum(bool(full["findings"]) for *_, full in results)
    of_child = sum("'one-one'" in str(full["deletions"]) for *_, full in results)
    print(f"{same} of {len(results)} are the same; {with_findings} have findings, {of_child} of a child")
    return int(same < len(results))


if __name__ == "__main__":
    sys.exit(main())
