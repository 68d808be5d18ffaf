#!/usr/bin/env python3
"""Follows on real controllers what lint advises for an app that would lose its files or its password.

Each case gives words that the advice must have, and does what they say. Commands are run as they are printed.
The app's pods must end up with the old volumes and the old password, and Flux must be Ready.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path

import merge_witness
from api import CORE
from common import Json, LabError, run_script
from live_cluster import LiveCluster, lab_arguments, printed_commands, running_cluster
from merge_apps import IMAGES, App, AppRepository, Chart
from merge_changes import CLAIM, NOT_PRUNED, ROOT
from merge_cluster import GIT
from merge_model import Data, Owner, Repository
from node import Node
from processes import run

SET = App("journal", "journal", "apps/red")
ON_CLAIM = replace(SET, kind="Deployment", claim="data")
CHARTED = replace(SET, chart=Chart())
RENAMING, KEY_MOVING = (
    Chart(suffix="-server", version=2),
    Chart(claim_key="persistence.existingClaim", version=2),
)
OWN_SECRET = {"values": {"existingSecret": "own"}}
REBIND, REMAKE = "kubectl remguard rebind", "kubectl delete"


@dataclass
class Case:
    name: str
    app: App
    change: Json  # of the app's fields
    words: str
    advised: Json = field(default_factory=dict)  # what the advice changes besides
    is_guarded: bool = True  # its claim, from the start; or else by a merge before the change, if it moves
    merges_advice_first: bool = False

    def repository(self, *edits: Json) -> AppRepository:
        app = deepcopy(self.app)
        for edit in edits:
            vars(app).update(edit)
        repository = AppRepository(self.name, {"apps/red": Owner("red", ROOT)}, definition=None, apps=[app])
        if self.app.claim:
            guard = NOT_PRUNED if self.is_guarded else {}
            repository.data = [Data(CLAIM, "data", app.namespace, app.home, annotations=guard)]
        return repository


CASES = [
    Case("name", SET, {"name": "diary", "tag": 2}, "keep the name journal", {"name": "journal"}),
    Case(
        "full-name",
        CHARTED,
        {"chart": RENAMING},
        "as fullnameOverride",
        {"values": {"fullnameOverride": "journal"}},
    ),
    Case(
        "release-name",
        CHARTED,
        {"name": "diary"},
        "as fullnameOverride",
        {"values": {"fullnameOverride": "journal"}},
    ),
    Case(
        "claim-key",
        replace(ON_CLAIM, chart=Chart()),
        {"chart": KEY_MOVING},
        "as existingClaim",
        {"values": {"persistence": {"existingClaim": "data"}}},
    ),
    Case(
        "into-set", ON_CLAIM, {"kind": "StatefulSet", "claim": ""}, "mount the claim data", {"claim": "data"}
    ),
    Case(
        "out-of-set",
        CHARTED,
        {"kind": "Deployment"},
        "mount the claim files-journal-0",
        {"claim": "files-journal-0"},
    ),
    Case(
        "kept-claim",
        replace(CHARTED, kind="Deployment", keeps_claim=True),
        {"name": "diary"},
        "mount the claim journal",
        {"claim": "journal"},
    ),
    Case("sub-path", ON_CLAIM, {"sub_path": "other", "tag": 2}, "leave the subPath", {"sub_path": ""}),
    Case("ordinals", SET, {"first_ordinal": 1, "tag": 2}, "its ordinals as they were", {"first_ordinal": 0}),
    Case(
        "namespace",
        ON_CLAIM,
        {"namespace": "depot", "tag": 2},
        "keep it in the namespace",
        {"namespace": "shop"},
    ),
    Case("set-moves", replace(SET, replicas=2), {"name": "diary"}, REBIND),
    Case("chart-moves", CHARTED, {"chart": RENAMING}, REBIND),
    Case("into-set-moves", ON_CLAIM, {"kind": "StatefulSet", "claim": ""}, REBIND),
    Case("key-moves", replace(ON_CLAIM, chart=Chart()), {"chart": KEY_MOVING}, REBIND),
    Case("ordinal-moves", SET, {"first_ordinal": 1}, REBIND),
    Case("claim-moves", ON_CLAIM, {"namespace": "depot"}, REBIND),
    Case("unguarded-moves", ON_CLAIM, {"namespace": "depot"}, REBIND, is_guarded=False),
    Case("release-moves", CHARTED, {"namespace": "depot"}, REBIND),
    Case("drawn", replace(SET, chart=Chart("drawn")), {"tag": 2}, "as existingSecret", OWN_SECRET),
    Case(
        "reinstalled",
        replace(SET, chart=Chart("looked-up"), values={"fullnameOverride": "journal"}),
        {"name": "diary"},
        "as existingSecret",
        {"values": {"fullnameOverride": "journal", "existingSecret": "own"}},
    ),
    Case(
        "both",
        replace(SET, chart=Chart("looked-up")),
        {"chart": replace(RENAMING, password="looked-up")},
        "as fullnameOverride, and merge that value first",
        {"values": {"fullnameOverride": "journal"}},
        merges_advice_first=True,
    ),
    Case("secret-moves", replace(SET, chart=Chart("looked-up")), {"namespace": "depot"}, REBIND, OWN_SECRET),
    Case("selector", ON_CLAIM, {"part": "core"}, REMAKE),
    Case("set-size", SET, {"size": 9}, REMAKE),
    Case("owning-set", replace(SET, when_deleted="Delete"), {"size": 9}, REMAKE),
    Case("owning-selector", replace(SET, when_deleted="Delete"), {"part": "core"}, REMAKE),
    Case("chart-selector", replace(SET, chart=Chart("looked-up")), {"part": "core"}, REMAKE),
]


def lint(plugin: Path, states: list[Repository]) -> Json:
    with tempfile.TemporaryDirectory() as folder:
        git = [*GIT, "-C", folder]
        run([*git, "init", "--initial-branch=main"])
        for state in states:
            run([*git, "rm", "-r", "--ignore-unmatch", "."])
            for name, text in state.files().items():
                Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, name).write_text(text)
            run([*git, "add", "--all"])
            run([*git, "commit", "--allow-empty", "--message=change"])
        argv = [str(plugin), "lint", "-f", ".", "--base", "HEAD^", "-o", "json"]
        done = subprocess.run(argv, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    report: Json = json.loads(done.stdout)
    return report


def advice_in(report: Json) -> str:
    return "\n".join(finding.get("toKeep") or "" for finding in report["findings"])


def copy_secret(cluster: LiveCluster, case: Case) -> None:
    secret = cluster.plane.api.get(f"{CORE}/namespaces/{case.name}-shop/secrets/journal-login")
    home = f"{CORE}/namespaces/{case.name}-{case.change.get('namespace', 'shop')}/secrets"
    cluster.plane.api.create(home, {"metadata": {"name": "own"}, "data": secret["data"]})


def run_commands(cluster: LiveCluster, case: Case, advice: str) -> None:
    if case.words not in (REBIND, REMAKE):
        return
    cluster.type_in(re.findall(r"(?:kubectl delete|flux reconcile) [^,;\n]*", advice))
    for first in re.findall(f"{REBIND} ([^,;\n]*)", advice):
        for ordinal in range(case.app.replicas):
            done = cluster.ask("rebind", *re.sub(r"-0\b", f"-{ordinal}", first).split())
            if done.returncode:
                raise LabError(f"rebind {first}: {done.stdout}{done.stderr}")
            cluster.type_in(printed_commands(done.stdout))


def state_of(cluster: LiveCluster, node: Node, case: Case) -> Json:
    """The volumes are those that the app's pods were started with."""
    use = merge_witness.look(cluster).apps.get((case.name, f"{IMAGES}/journal"), merge_witness.Use())
    return {
        "volume": node.mounted_in(f"{case.name}-shop") + node.mounted_in(f"{case.name}-depot"),
        "subPath": {path for _, path in use.mounts},
        "password": list(use.passwords.values()),
    }


def attempt(faults: list[str], case: Case, step: Callable[..., object], *arguments: object) -> None:
    try:
        step(*arguments)
    except LabError as error:
        faults.append(f"{case.name}: {error}")


def play(cluster: LiveCluster, plugin: Path, cases: list[Case]) -> list[str]:
    node, faults, advice = Node(cluster.plane.api), [], {}
    cluster.waits_for_pods = True
    cluster.push([case.repository() for case in cases])
    for case in cases:
        advice[case.name] = advice_in(lint(plugin, [case.repository(), case.repository(case.change)]))
        print(f"{case.name}: {advice[case.name]}", flush=True)
        if case.words not in advice[case.name]:
            faults.append(f"{case.name}: the advice doesn't say '{case.words}'")
    guarded = [replace(case, is_guarded=True) for case in cases]
    cluster.merge([case.repository() for case in cases])
    before = {case.name: state_of(cluster, node, case) for case in cases}
    cluster.merge([case.repository(case.advised if case.merges_advice_first else {}) for case in guarded])
    for case in cases:
        if "existingSecret" in case.advised.get("values", {}):
            copy_secret(cluster, case)
    last: list[Repository] = [case.repository(case.change, case.advised) for case in guarded]
    cluster.merge(last)
    for case in cases:
        attempt(faults, case, run_commands, cluster, case, advice[case.name])
    cluster.reconcile_all(last)
    cluster.wait_for_rest(last)
    for case, repository in zip(cases, last, strict=True):
        attempt(faults, case, cluster.wait_until_ready, repository)
        first, now = before[case.name], state_of(cluster, node, case)
        faults += [f"{case.name}: the app has another {what}" for what in now if now[what] != first[what]]
        faults += [] if first["volume"] else [f"{case.name}: the app never had a volume"]
    return faults


def main() -> None:
    parser = lab_arguments(__doc__)
    parser.add_argument("--only", metavar="NAME", nargs="+", choices=[case.name for case in CASES])
    options = parser.parse_args()
    cases = [case for case in CASES if not options.only or case.name in options.only]
    with running_cluster(options) as cluster:
        faults = play(cluster, options.plugin.resolve(), cases)
    print(f"{len(cases)} pieces of advice, {len(faults)} faults")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    run_script(main)
