#!/usr/bin/env python3
"""Merges the guards of `audit --fix` on real controllers, and then removes everything from git.

Nothing may be lost. A twin without the guards must lose exactly what `audit` called exposed or recoverable.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from common import Json, run_script
from live_cluster import LiveCluster, lab_arguments, running_cluster
from merge_changes import CLAIM, ROOT
from merge_model import KUSTOMIZE, Data, Owner, Repository
from processes import run
from workloads import RETAINING_CLASS

APPS, CHART = "apps/red", "charts/store"
GOING = {"whenDeleted": "Delete"}


def shop(prefix: str) -> Repository:
    """Data of each sort, of which only the two that are called safe survive as it stands."""
    repository = Repository(prefix, namespaces={"shop": {}, "depot": {f"{KUSTOMIZE}/prune": "disabled"}})
    repository.kustomizations[APPS] = Owner("red", ROOT)
    repository.releases[CHART] = Owner("store", APPS, {"install": {"remediation": {"retries": 1}}})
    guarded = {f"{KUSTOMIZE}/prune": "disabled"}
    repository.data = [
        Data(CLAIM, "plain", "depot", APPS),
        Data(CLAIM, "retained", "depot", APPS, storage_class=RETAINING_CLASS),
        Data(CLAIM, "safe", "depot", APPS, annotations=guarded),
        Data(CLAIM, "lodger", "shop", APPS, annotations=guarded),
        Data("Cluster", "db", "depot", APPS),
        Data("Ledger", "books", "depot", APPS, annotations=guarded),
        Data("StatefulSet", "journal", "depot", APPS, claim_policy=GOING),
        Data("StatefulSet", "safe-set", "depot", APPS),
        Data(CLAIM, "files", "depot", CHART),
        Data("Cluster", "chart-db", "depot", CHART),
        Data("StatefulSet", "queue", "depot", CHART, claim_policy=GOING),
    ]
    return repository


def states(report: Json, repository: Repository) -> dict[str, str]:
    rows = [row for row in report["data"] if row["namespace"].startswith(f"{repository.prefix}-")]
    return {"{kind}/{namespace}/{name}".format(**row): row["state"] for row in rows}


def audit_files(cluster: LiveCluster, repository: Repository, *flags: str) -> tuple[Json, dict[str, str]]:
    """Return the report, and the files as they are afterwards."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run(["git", "init", name])
        for path, text in repository.files().items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text)
        report = cluster.ask_for_json("audit", "-f", name, *flags)
        return report, {path: (folder / path).read_text() for path in repository.files()}


def play(cluster: LiveCluster) -> list[str]:
    fixed, twin = both = [shop("fixed"), shop("twin")]
    before = cluster.merge(both)
    report, files = audit_files(cluster, fixed, "--fix")
    cluster.merge([replace(fixed, other_files=files), twin])
    for repository in both:
        cluster.wait_until_ready(repository)
    print(cluster.ask("audit", "-A").stdout, flush=True)
    live = cluster.ask_for_json("audit", "-A")
    told = states(report, fixed) | states(audit_files(cluster, twin)[0], twin)
    faults = (
        [] if told.keys() == before.keys() else [f"audit -f has other rows: {told.keys() ^ before.keys()}"]
    )
    # No repository shows the classes of the lab.
    seen = states(live, fixed) | states(live, twin)
    faults += [
        f"{name} is {state} in git, and {seen.get(name)} in the cluster"
        for name, state in told.items()
        if (state == "guarded") != (seen.get(name) == "guarded")
    ]
    later = cluster.merge([Repository(each.prefix, namespaces={}, definition=None) for each in both])
    volumes = cluster.volumes()
    for name, uid in before.items():
        outcome = "guarded" if later.get(name) == uid else "recoverable" if uid in volumes else "exposed"
        if outcome != seen.get(name) or ("/fixed-" in name and outcome != "guarded"):
            faults.append(f"{name} turned out {outcome}, and audit said {seen.get(name)}")
    for each in both:
        names = [name for name in before if f"/{each.prefix}-" in name]
        print(f"{each.prefix} lost {sum(later.get(name) != before[name] for name in names)} of {len(names)}")
    return faults


def main() -> None:
    options = lab_arguments(__doc__).parse_args()
    with running_cluster(options) as cluster:
        faults = play(cluster)
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    run_script(main)
