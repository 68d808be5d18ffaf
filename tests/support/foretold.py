#!/usr/bin/env python3
"""Hold lint to the volume claims that recordings lost, both ways.

Each lost claim must be named by a finding, from the spec and the chart alone. No claim that an uninstall
left standing may be called destroyed by one.
"""

import argparse
import base64
import gzip
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

Json = dict[str, object]


def asked_for_charts(folder: Path) -> bytes:
    """Helm's Secrets without those of rollbacks, which hold an earlier chart than the spec's."""
    secrets = json.loads((folder / "storage.json").read_text())

    def is_rollback(stored: str) -> bool:
        release = json.loads(gzip.decompress(base64.b64decode(base64.b64decode(stored))))
        return str(release["info"]["description"]).startswith("Rollback")

    secrets["items"] = [secret for secret in secrets["items"] if not is_rollback(secret["data"]["release"])]
    return json.dumps(secrets).encode()


def stored_chart(folder: Path) -> tuple[list[str], bytes]:
    return ["--filename=-"], asked_for_charts(folder)


def rendered_chart(folder: Path) -> tuple[list[str], bytes]:
    """The lab's chart renders its values as they are, so lint has to do the controller's post-rendering."""
    release = json.loads((folder / "helmreleases.json").read_text())["items"][0]
    objects = [
        {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "witness"}},
        *release["spec"]["values"].get("children", []),
    ]
    return [f"--rendered={release['metadata']['name']}=-"], "\n".join(map(json.dumps, objects)).encode()


def controller_deployment(version: str) -> Json:
    container = {"name": "manager", "image": f"helm-controller:{version}"}
    spec = {"template": {"spec": {"containers": [container]}}}
    return {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": "helm-controller"},
        "spec": spec,
    }


def findings(binary: str, folder: Path, version: str, *, rendered: bool) -> dict[str, str]:
    """Each rule's message. The picture before a change shows what lint could have known of it."""
    waiting = folder.with_name(f"{folder.name}--waiting")
    source = waiting if waiting.exists() else folder
    flags, chart = rendered_chart(source) if rendered else stored_chart(source)
    with tempfile.NamedTemporaryFile("w", suffix=".json") as deployment:
        json.dump(controller_deployment(version), deployment)
        deployment.flush()
        files = [f"--filename={source / 'helmreleases.json'}", f"--filename={deployment.name}"]
        command = [binary, "lint", "-o", "json", *files, *flags]
        report = subprocess.run(command, input=chart, stdout=subprocess.PIPE, check=False)
    answer = json.loads(report.stdout)
    own = {release["name"] for release in answer["judged"] if not release["parent"]}
    if any(release["name"] in own for release in answer["notChecked"]):
        return {}
    return {finding["rule"]: finding["message"] for finding in answer["findings"]} | {"chart": ""}


def names(message: str, claim: str) -> bool:
    return bool(re.search(rf"(PersistentVolumeClaim|StatefulSet|Job)/{claim}\b", message))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument(
        "--rendered", action="store_true", help="give lint the chart as it renders, and not as Helm stored it"
    )
    arguments = parser.parse_args()
    counts: Counter[str] = Counter()
    for folder in arguments.folders:
        truth = json.loads((folder / "truth.json").read_text())
        claims = truth["claims"]
        said = findings(arguments.binary, folder, truth["controller"], rendered=arguments.rendered)
        if not said:
            # A last teardown leaves no Secret, but a rendered chart can always be read.
            counts["UNREAD" if arguments.rendered else "with no stored chart"] += 1
            print(f"{folder}: lint could not read its chart")
            continue
        counts["recordings"] += 1
        for claim in claims["lost"]:
            is_foretold = any(names(message, claim) for message in said.values())
            counts["foretold" if is_foretold else "MISSED"] += 1
            if not is_foretold:
                print(f"{folder}: {claim} was lost, and no finding names it")
        for claim in claims["leftStanding"]:
            rules = ("teardown-destroys-data", "change-uninstalls")
            is_accused = any(names(said.get(rule, ""), claim) for rule in rules)
            counts["ACCUSED" if is_accused else "left standing"] += 1
            if is_accused:
                print(f"{folder}: {claim} was left standing, and is called destroyed")
    print(", ".join(f"{count} {what}" for what, count in sorted(counts.items())))
    return int(counts["MISSED"] + counts["ACCUSED"] + counts["UNREAD"] > 0 or not counts["foretold"])


if __name__ == "__main__":
    sys.exit(main())
