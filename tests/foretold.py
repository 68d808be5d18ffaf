#!/usr/bin/env python3
"""Hold lint to the volume claims that recordings lost, both ways.

Each lost claim must be named by a finding, from the spec and the chart alone. No claim that a teardown
left standing may be called destroyed by one.
"""

import argparse
import base64
import gzip
import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path


def asked_for_charts(folder: Path) -> bytes:
    """Helm's Secrets without those of rollbacks, which hold an earlier chart than the spec's."""
    secrets = json.loads((folder / "storage.json").read_text())

    def is_rollback(stored: str) -> bool:
        release = json.loads(gzip.decompress(base64.b64decode(base64.b64decode(stored))))
        return str(release["info"]["description"]).startswith("Rollback")

    secrets["items"] = [secret for secret in secrets["items"] if not is_rollback(secret["data"]["release"])]
    return json.dumps(secrets).encode()


def findings(binary: str, folder: Path) -> dict[str, str]:
    """Each rule's message. The picture before a change shows what lint could have known of it."""
    waiting = folder.with_name(f"{folder.name}--waiting")
    source = waiting if waiting.exists() else folder
    command = [binary, "lint", "-o", "json", f"--filename={source / 'helmreleases.json'}", "--filename=-"]
    report = subprocess.run(command, input=asked_for_charts(source), stdout=subprocess.PIPE, check=False)
    answer = json.loads(report.stdout)
    if answer["notChecked"]:
        return {}
    return {finding["rule"]: finding["message"] for finding in answer["findings"]} | {"chart": ""}


def names(message: str, claim: str) -> bool:
    return bool(re.search(rf"(PersistentVolumeClaim|StatefulSet|Job)/{claim}\b", message))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("folders", nargs="+", type=Path)
    arguments = parser.parse_args()
    counts: Counter[str] = Counter()
    for folder in arguments.folders:
        claims = json.loads((folder / "truth.json").read_text())["claims"]
        said = findings(arguments.binary, folder)
        if not said:
            counts["with no stored chart"] += 1
            continue
        counts["recordings"] += 1
        for claim in claims["lost"]:
            is_foretold = any(names(message, claim) for message in said.values())
            counts["foretold" if is_foretold else "MISSED"] += 1
            if not is_foretold:
                print(f"{folder}: {claim} was lost, and no finding names it")
        for claim in claims["leftStanding"]:
            is_accused = names(said.get("teardown-destroys-data", ""), claim)
            counts["ACCUSED" if is_accused else "left standing"] += 1
            if is_accused:
                print(f"{folder}: {claim} was left standing, and is called destroyed")
    print(", ".join(f"{count} {what}" for what, count in sorted(counts.items())))
    return int(counts["MISSED"] + counts["ACCUSED"] > 0 or not counts["foretold"])


if __name__ == "__main__":
    sys.exit(main())
