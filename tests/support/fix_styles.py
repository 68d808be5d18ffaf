#!/usr/bin/env python3
"""Fix releases in seeded, random YAML styles, and show that only the meant fields and bytes changed.

The real kustomize tells what the files mean, before and after.
"""

import argparse
import copy
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from random import Random
from typing import Any

Json = dict[str, Any]
RETRY = {"name": "RetryOnFailure", "retryInterval": "1m"}
VALUE = "hunter2"
HEAD = {"apiVersion": "helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease"}


class Writer:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.step = " " * random.choice([2, 2, 3, 4])
        self.flow_chance = random.choice([0, 0, 0.3, 0.7])
        self.json_chance = 0.1
        self.pad = random.choice(["", " "])

    def scalar(self, value: object) -> str:
        if not isinstance(value, str) or "\n" in value:
            return json.dumps(value, ensure_ascii=False)
        return self.random.choice([value, value, f"'{value}'", f'"{value}"'])

    def flow(self, value: object) -> str:
        if isinstance(value, list):
            return "[" + ", ".join(map(self.flow, value)) + "]"
        if not isinstance(value, dict):
            return self.scalar(value)
        members = ", ".join(f"{key}: {self.flow(member)}" for key, member in value.items())
        return "{" + self.pad + members + self.pad + "}"

    def comment(self) -> str:
        return self.random.choice(["", "", "", " # größe: 3, {", "   # ✓"])

    def block(self, value: Json | list[Json], indent: str = "") -> list[str]:
        if isinstance(value, list):
            return [line for element in value for line in self.element(element, indent)]
        members = list(value.items())
        self.random.shuffle(members)
        return [line for key, member in members for line in self.member(key, member, indent)]

    def element(self, element: Json, indent: str) -> list[str]:
        if self.random.random() < self.flow_chance:
            return [f"{indent}- {self.flow(element)}{self.comment()}"]
        return [f"{indent}-", *self.block(element, indent + "  ")]

    def member(self, key: str, value: object, indent: str) -> list[str]:
        lines = self.random.choice([[], [], [], [""], [f"{indent}# about {key}"]])
        inner = indent + self.step
        if isinstance(value, str) and "\n" in value and self.random.random() < 0.85:
            text = [inner + line if line else "" for line in value.splitlines()]
            return [*lines, f"{indent}{key}: |{self.random.choice(['', '-'])}", *text]
        is_nested = isinstance(value, dict) or (isinstance(value, list) and isinstance(value[0], dict))
        if is_nested and value and self.random.random() >= self.flow_chance:
            assert isinstance(value, dict | list)
            below = indent if isinstance(value, list) and self.random.random() < 0.5 else inner
            return [*lines, f"{indent}{key}:{self.comment()}", *self.block(value, below)]
        return [*lines, f"{indent}{key}: {self.flow(value)}{self.comment()}"]

    def text(self, value: Json | list[Json]) -> str:
        if self.random.random() < self.json_chance:
            return json.dumps(value, indent=self.random.choice([None, 2])) + "\n"
        return "\n".join(self.block(value)).lstrip("\n") + "\n"

    def save(self, path: Path, value: Json) -> None:
        text = self.text(value)
        if not text.startswith("{"):
            text = self.random.choice(["", "---\n", "# ünïcode\n---\n"]) + text
        if self.random.random() < 0.2 and text.endswith("}\n"):
            text = text[:-1]
        if self.random.random() < 0.25:
            text = text.replace("\n", "\r\n")
        path.write_bytes(text.encode("utf-8-sig" if self.random.random() < 0.1 else "utf-8"))


def draw_policy(random: Random) -> Json:
    policy: Json = {"install": {"remediation": {"retries": random.choice([3, -1])}}}
    if random.random() < 0.3:
        policy["install"]["strategy"] = {"name": "RemediateOnFailure"}
    if random.random() < 0.6:
        policy["upgrade"] = random.choice([{"remediation": {"retries": 2}}, {"force": True}, {}])
    return policy


def write_case(folder: Path, seed: int) -> None:
    random = Random(seed)
    writer, policy = Writer(random), draw_policy(random)
    head = {**HEAD, "metadata": {"name": f"app-{seed}"}}
    spec = {"interval": "1h", "chartRef": {"name": "app"}, "values": {"install": f"{VALUE}\n\nb: é\n"}}
    kustomization: Json = {"resources": ["release.yaml"]}
    patch: Json = {"target": {"kind": "HelmRelease"}}
    operations = [{"op": "add", "path": f"/spec/{key}", "value": value} for key, value in policy.items()]
    folder.mkdir(parents=True)
    site = random.choice(["manifest", "manifest", "patch", "operations", "file"])
    if site == "manifest":
        spec |= policy
    elif site == "file":
        writer.save(folder / "patch.yaml", {**head, "spec": policy})
        kustomization["patches"] = [{"path": "patch.yaml"}]
    else:
        patch["patch"] = writer.text(operations if site == "operations" else {**head, "spec": policy})
        kustomization["patches"] = [patch]
    writer.save(folder / "kustomization.yaml", kustomization)
    # kustomize itself fails where it merges comments into flow style.
    if site in ("patch", "file"):
        writer.flow_chance = writer.json_chance = 0
    writer.save(folder / "release.yaml", {**head, "spec": spec})


def built(top: Path) -> dict[str, Json]:
    text = subprocess.run(["kubectl", "kustomize", top], stdout=subprocess.PIPE, check=True).stdout
    lines = subprocess.run(["yq", "-o=json", "-I=0"], input=text, stdout=subprocess.PIPE, check=True).stdout
    return {release["metadata"]["name"]: release for release in map(json.loads, lines.splitlines())}


def expected(release: Json, mode: str) -> Json:
    release = copy.deepcopy(release)
    spec = release["spec"]
    if mode == "keep-rollback":
        spec["install"]["remediation"]["retries"] = 0
    else:
        for action in ("install", "upgrade"):
            spec.setdefault(action, {})["strategy"] = RETRY
    return release


def keeps_its_bytes(before: bytes, after: bytes, mode: str) -> bool:
    """All else must still be there, in order, and each new line must end as the others do."""
    if mode == "keep-rollback":
        return after in (before, re.sub(rb'(retries\\?"?: )(3|-1)', rb"\g<1>0", before))
    rest = iter(after)
    line_ends_agree = after.count(b"\r\n") == (after.count(b"\n") if b"\r\n" in before else 0)
    return line_ends_agree and all(byte in rest for byte in before.replace(b"RemediateOnFailure", b""))


def patched_copy(binary: str, top: Path, mode: str) -> Path:
    """A copy with the patch of --diff applied. Neither that nor SARIF may show a value."""
    copy = Path(shutil.copytree(top, f"{top}-patched"))
    sarif, patch = (
        subprocess.run(
            [binary, "lint", "-f", ".", *flags], cwd=copy, stdout=subprocess.PIPE, check=False
        ).stdout
        for flags in (["-o", "sarif"], [f"--fix={mode}", "--diff"])
    )
    assert b"insertedContent" in sarif
    assert VALUE.encode() not in sarif + patch
    subprocess.run(["git", "apply", "--whitespace=nowarn"], cwd=copy, input=patch, check=True)
    return copy


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("folder", type=Path)
    parser.add_argument("mode", choices=["retry", "keep-rollback"])
    parser.add_argument("--seeds", type=int, nargs=2, default=[0, 120], metavar=("FROM", "TO"))
    arguments = parser.parse_args()
    top, mode, seeds = arguments.folder, arguments.mode, range(*arguments.seeds)
    for seed in seeds:
        write_case(top / f"app-{seed}", seed)
    (top / "kustomization.yaml").write_text(json.dumps({"resources": [f"app-{seed}" for seed in seeds]}))
    files, releases = {path: path.read_bytes() for path in top.rglob("*.yaml")}, built(top)
    patched = patched_copy(arguments.binary, top, mode)
    status = subprocess.run([arguments.binary, "lint", "-f", top, f"--fix={mode}"], check=False).returncode
    fixed = built(top)
    faults = [name for name, release in releases.items() if fixed[name] != expected(release, mode)]
    faults += [str(path) for path, old in files.items() if not keeps_its_bytes(old, path.read_bytes(), mode)]
    changed = [path for path, old in files.items() if path.read_bytes() != old]
    by_patch = {path: (patched / path.relative_to(top)).read_bytes() for path in changed}
    faults += [f"patch:{path}" for path in changed if by_patch[path] not in (files[path], path.read_bytes())]
    if sum(by_patch[path] == files[path] for path in changed) > len(changed) / 4:
        faults.append("the patch leaves out over a quarter of the files")
    print(f"exit status {status}; wrong: {' '.join(faults) or 'none'}")
    return int(bool(faults or status))


if __name__ == "__main__":
    sys.exit(main())
