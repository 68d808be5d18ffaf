#!/usr/bin/env python3
"""Measure the plugin beside its peers, and print the tables of docs/performance.md."""

import argparse
import json
import os
import shutil
import subprocess
import tarfile
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from frame_server import RECORDING, serving
from measure import LAB, Cost, Job, compare, make_fleet, print_header, print_row
from repository import make_repository

OLD_GUARD = ".items[].status.history[].status"
FOUND = 1


@dataclass(frozen=True)
class Bench:
    program: str
    static_program: str
    folder: Path

    def check(self, *arguments: object, verb: str = "check", status: int = FOUND) -> Job:
        return Job([self.program, verb, *map(str, arguments)], status)

    def against(self, work: str, ours: Job, peers: dict[str, Job], rounds: int) -> None:
        static = Job([self.static_program, *ours.command[1:]], ours.status)
        costs = compare([ours, static, *peers.values()], rounds)
        for name, peer in zip(peers, costs[2:], strict=True):
            cells = (
                f"{cost}: {peer.seconds / cost.seconds:.2f}x as fast, "
                f"{cost.megabytes / peer.megabytes:.3f} of its memory"
                for cost in costs[:2]
            )
            print_row(work, f"{name}: {peer}", *cells)


def files(bench: Bench) -> None:
    fleet = make_fleet(bench.folder / "fleet", 10_000, "--no-events")
    print_header("Work", "Peer", "`make`", "Static archive")
    for suffix, peer, rounds in (("json", "jq", 9), ("yaml", "yq", 3)):
        file = str(fleet / f"helmreleases.{suffix}")
        work = f"`check -f`, 10,000 releases, {suffix.upper()} ({Path(file).stat().st_size / 1e6:.0f} MB)"
        bench.against(work, bench.check("-f", file), {peer: Job([peer, "-r", OLD_GUARD, file])}, rounds)


def live(bench: Bench) -> None:
    lab = bench.folder / "lab"
    os.environ["KUBECONFIG"] = str(lab / "kubeconfig")
    subprocess.run([LAB / "labctl.py", "start", lab], check=True)
    try:
        print_header("Work", "Peer", "`make`", "Static archive")
        subprocess.run(
            [LAB / "labctl.py", "load", lab, LAB.parent / "recordings/v1.6.3/child-teardown"], check=True
        )
        name = ["cluster", "-n", "child-teardown"]
        peer = Job(["kubectl", "get", "hr", *name])
        bench.against("`check NAME`, 7 releases", bench.check(*name), {"`kubectl get hr NAME`": peer}, 21)
        fleet = make_fleet(bench.folder / "fleet", 2_000, "--no-yaml")
        subprocess.run([LAB / "labctl.py", "load", lab, fleet], check=True)
        peers = {
            "`kubectl get hr -A -o json` into jq": Job(
                ["sh", "-c", f"kubectl get hr -A -o json | jq -r '{OLD_GUARD}'"]
            ),
            "`kubectl get --raw` of the releases": Job(
                ["kubectl", "get", "--raw", "/apis/helm.toolkit.fluxcd.io/v2/helmreleases"]
            ),
        }
        bench.against("`check -A`, 2,000 releases and their Events", bench.check("-A"), peers, 11)
    finally:
        subprocess.run([LAB / "labctl.py", "stop", lab], check=True)


def repository(bench: Bench) -> None:
    root = bench.folder / "repository"
    flags = [f"--kustomization-file={make_repository(root, 80)}", f"--path={root}/apps", "--dry-run"]
    flags += ["--recursive", f"--local-sources=GitRepository/flux-system/flux-system={root}"]
    peer = Job(["flux", "build", "kustomization", "apps", *flags])
    print_header("Work", "Peer", "`make`", "Static archive")
    work = "`lint -f`, a repository of 80 releases, without charts"
    bench.against(work, bench.check("-f", root, verb="lint"), {"`flux build --recursive`": peer}, 9)


def print_growth(work: str, small: Cost, large: Cost) -> None:
    grew = (f"{large.seconds / small.seconds:.1f}x", f"{large.megabytes / small.megabytes:.1f}x")
    print_row(work, small, large, *grew)


def recreations(folder: Path, count: int) -> Path:
    """Watch frames of one torn-down release that is deleted and created again, `count` times."""
    release = json.loads((RECORDING.parent / "helmreleases.json").read_text())["items"][0]
    file = folder / f"recreations-{count}.jsonl"
    with file.open("w") as frames:
        for number in range(count):
            release["metadata"].update(uid=f"uid-{number}", resourceVersion=str(number + 1))
            print(json.dumps({"type": "DELETED", "object": release}), file=frames)
    return file


def growth(bench: Bench) -> None:
    file = bench.folder / "fleet/helmreleases.json"
    tree = bench.check("-f", file, "tenant-0/app0", "--tree", verb="list", status=0)
    lint = bench.check("-f", file, verb="lint")
    shapes = [
        ("releases", 10_000, ["--no-events"], [bench.check("-f", file), lint]),
        (
            "releases with 100 Events each",
            1_000,
            ["--events-per-release=100"],
            [bench.check("-f", file.parent)],
        ),
        ("children of one parent", 1_000, ["--no-events", "--family=star"], [tree, lint]),
        ("releases in a chain", 1_000, ["--no-events", "--family=chain"], [tree, lint]),
    ]
    print_header("Work", "Small", "Ten times that", "Time grew", "Memory grew")
    for shape, size, flags, jobs in shapes:
        costs = []
        for releases in (size, 10 * size):
            shutil.rmtree(file.parent, ignore_errors=True)
            make_fleet(file.parent, releases, "--no-yaml", *flags)
            costs.append(compare(jobs, 3))
        for job, small, large in zip(jobs, *costs, strict=True):
            print_growth(f"`{job.command[1]}`, {size:,} {shape}", small, large)
    jobs = [bench.check("-f", recreations(bench.folder, count)) for count in (2_000, 20_000)]
    print_growth("`check`, one name created 2,000 times", *compare(jobs, 3))


def watch(bench: Bench) -> None:
    os.environ["KUBECONFIG"] = os.devnull
    # The command reports its parent's peak, which leaves kubectl's out.
    wait = "until [ -e Event ] && [ -e HelmRelease ]; do sleep 0.2; done; sleep 2"
    report = wait + '; grep VmHWM "/proc/$PPID/status"'
    print_header("Frames about 20 releases", "Peak memory of `watch --record`")
    for total in (10_000, 100_000, 300_000):
        folder = Path(tempfile.mkdtemp(dir=bench.folder))
        with serving(total, folder) as address:
            flags = ["-A", f"--server={address}", "--record=/dev/null"]
            command = [bench.program, "watch", *flags, "--", "sh", "-c", report]
            run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        if run.returncode != FOUND:
            raise SystemExit(run.stderr)
        print_row(f"{total:,}", f"{int(run.stdout.split()[1]) / 1000:.1f} MB")


PARTS: dict[str, Callable[[Bench], None]] = {
    "files": files,
    "live": live,
    "repository": repository,
    "growth": growth,
    "watch": watch,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("archive", type=Path, help="from make dist, for this machine")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="remguard-bench-") as folder:
        with tarfile.open(arguments.archive) as archive:
            archive.extract("kubectl-remguard", folder)
        os.environ["KUBECACHEDIR"] = f"{folder}/cache"
        bench = Bench(str(arguments.program.resolve()), f"{folder}/kubectl-remguard", Path(folder))
        for part in arguments.parts or PARTS:
            PARTS[part](bench)


if __name__ == "__main__":
    main()
