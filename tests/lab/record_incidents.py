#!/usr/bin/env python3
"""Brings releases into trouble on real controllers, and runs the commands that the plugin prints.

The data must stay, also that of another release that is installing, and the release must then become Ready.
 Each incident is saved as it was before the commands.
"""

import json
import sys
import time
from fnmatch import fnmatchcase
from pathlib import Path

import snapshot
from common import LabError, run_script, wait_for
from incidents import INCIDENTS, TIMEOUT_SECONDS, Incident, waiting
from live_cluster import WAIT_SECONDS, LiveCluster, lab_arguments, printed_commands, running_cluster


def bring_about(cluster: LiveCluster, incident: Incident) -> str:
    """Return the plugin's report, once it has the expected state."""
    repository = incident.repository()
    if incident.is_protected:
        cluster.protect("--namespace", repository.namespace("shop"))
    if incident.change:
        cluster.merge([repository])
        cluster.wait_until_ready(repository)
        incident.change(repository)
    cluster.workloads.slow.add(repository.namespace("shop"))
    cluster.push([repository])

    def wait_for_state(state: list[str]) -> str:
        def report_of_state() -> str | None:
            has_claims = len(cluster.data(repository)) >= 3
            report = cluster.ask(*incident.question()).stdout
            return report if has_claims and all(words in report for words in state) else None

        return wait_for(report_of_state, WAIT_SECONDS, f"{incident.name} did not come about", pause=0.5)

    if incident.suspended_at:
        wait_for_state(incident.suspended_at)
        cluster.type_in([f"flux suspend helmrelease store -n {repository.namespace('flux')}"])
    return wait_for_state(incident.state)


def play(cluster: LiveCluster, incident: Incident, folder: Path) -> None:
    repository = incident.repository()
    bystander = Incident(
        f"by-{incident.name}", ["installing for", "3 volumes"], {"install": waiting(3, 600)}, incident.beside
    )
    bring_about(cluster, bystander)
    others = cluster.data(bystander.repository())
    report = bring_about(cluster, incident)
    objects = snapshot.take(cluster.plane.api, repository.prefix, with_events=True)
    objects += cluster.snapshot(bystander.repository()) if "beside" in incident.name else []
    before = cluster.data(repository)
    now, _, afterwards = report.replace("Then remove it from git", "once git has").partition("once git has")
    print(report.partition("\n  verdict")[0], flush=True)
    cluster.type_in(printed_commands(now))
    # A loop may have gone round once more meanwhile.
    before = cluster.data(repository) if "loop" in incident.name else before
    time.sleep(2)
    cluster.reconcile_all([repository])
    time.sleep(TIMEOUT_SECONDS)
    cluster.workloads.slow.discard(repository.namespace("shop"))
    cluster.type_in(printed_commands(afterwards) if incident.command == "impact" else [])
    time.sleep(2)
    cluster.reconcile_all([repository])
    cluster.wait_for_rest([repository])
    cluster.wait_until_ready(repository)
    cluster.type_in(printed_commands(afterwards) if incident.command == "explain" else [])
    cluster.reconcile_all([repository])
    later = cluster.wait_for_rest([repository, bystander.repository()])
    cluster.wait_until_ready(repository)
    kept = cluster.volumes() if incident.keeps_only_volumes else set()
    if not before or (
        lost := [
            name for name, uid in (before | others).items() if later.get(name) != uid and uid not in kept
        ]
    ):
        raise LabError(f"{incident.name} lost {lost if before else 'all'}")
    case = {"question": incident.question(), "protected": incident.is_protected, "state": incident.state}
    case |= {"version": cluster.version, "commands": printed_commands(report), "objects": objects}
    (folder / f"{incident.name}.json").write_text(json.dumps(case, separators=(",", ":")) + "\n")
    print(f"{incident.name} kept {len(before)} claims, and is ready\n", flush=True)


def main() -> None:
    parser = lab_arguments(__doc__)
    parser.add_argument("cases", type=Path, help="the folder to write to")
    parser.add_argument("--only", metavar="PATTERNS", default="*", help="as in 'stall*,loop'")
    options = parser.parse_args()
    options.cases.mkdir(parents=True, exist_ok=True)
    faults = []
    # One at a time, or the restart for one would save another.
    with running_cluster(options) as cluster:
        for incident in INCIDENTS:
            if not any(fnmatchcase(incident.name, pattern) for pattern in options.only.split(",")):
                continue
            if incident.if_unlocks not in (None, cluster.unlocks_uninstalls) or (
                incident.needs_operator and not cluster.has_operator
            ):
                print(f"{incident.name} is left out, as these programs can't bring it about\n", flush=True)
                continue
            try:
                play(cluster, incident, options.cases)
            except LabError as error:
                print(f"{error}\n{cluster.ask(*incident.question()).stdout[:1500]}", flush=True)
                faults.append(f"{incident.name} failed")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    run_script(main)
