"""Time and peak memory of whole commands, run in turns so that a busy moment hits all alike."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

LAB = Path(__file__).parent.parent / "lab"
RECORDINGS = LAB.parent / "recordings/v1.6.3"
FOUND = 1
OLD_GUARD = ".items[].status.history[].status"


@dataclass(frozen=True)
class Job:
    command: list[str]
    status: int = 0
    folder: Path | None = None
    cache: Path | None = None  # without one, each run gets an empty one


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s, {self.megabytes:,.0f} MB"


def run_once(job: Job) -> Cost:
    with tempfile.NamedTemporaryFile("r") as usage, tempfile.TemporaryDirectory() as empty:
        environment = os.environ | {"XDG_CACHE_HOME": str(job.cache or empty)}
        command = ["/usr/bin/time", "--quiet", "--format=%M", f"--output={usage.name}", *job.command]
        start = time.perf_counter()
        run = subprocess.run(
            command,
            cwd=job.folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            check=False,
        )
        seconds = time.perf_counter() - start
        if run.returncode != job.status:
            raise SystemExit(
                f"{job.command} ended with status {run.returncode}, not {job.status}\n{run.stderr}"
            )
        return Cost(seconds, int(usage.read()) / 1000)


def compare(jobs: list[Job], rounds: int) -> list[Cost]:
    """Each job's median round."""
    turns = [[run_once(job) for job in jobs] for _ in range(rounds)]
    return [sorted(costs, key=lambda cost: cost.seconds)[rounds // 2] for costs in zip(*turns, strict=True)]


def print_row(*cells: object) -> None:
    print("|", " | ".join(str(cell) for cell in cells), "|", flush=True)


def print_growth(work: str, small: Cost, large: Cost) -> None:
    grew = (f"{large.seconds / small.seconds:.1f}x", f"{large.megabytes / small.megabytes:.1f}x")
    print_row(work, small, large, *grew)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")


def make_fleet(folder: Path, releases: int, *flags: str) -> Path:
    folder.mkdir(exist_ok=True)
    subprocess.run([LAB / "fleet.py", str(releases), folder, *flags], check=True)
    return folder


@contextmanager
def cluster_with(folder: Path, *contents: Path) -> Iterator[None]:
    """A real API server on loopback, as the cluster of every kubectl from now on."""
    lab = Path(tempfile.mkdtemp(dir=folder)) / "lab"
    os.environ["KUBECONFIG"] = str(lab / "kubeconfig")
    subprocess.run([LAB / "labctl.py", "start", lab], check=True)
    try:
        for content in contents:
            subprocess.run([LAB / "labctl.py", "load", lab, content], check=True)
        yield
    finally:
        subprocess.run([LAB / "labctl.py", "stop", lab], check=True)


@dataclass(frozen=True)
class Bench:
    program: str
    static_program: str
    folder: Path

    def check(self, *arguments: object, verb: str = "check", status: int = FOUND) -> Job:
        return Job([self.program, verb, *map(str, arguments)], status)

    def against(self, work: str, ours: Job, peers: dict[str, Job], rounds: int) -> None:
        static = replace(ours, command=[self.static_program, *ours.command[1:]])
        costs = compare([ours, static, *peers.values()], rounds)
        for name, peer in zip(peers, costs[2:], strict=True):
            cells = (
                f"{cost}: {peer.seconds / cost.seconds:.2f}x as fast, "
                f"{cost.megabytes / peer.megabytes:.3f} of its memory"
                for cost in costs[:2]
            )
            print_row(work, f"{name}: {peer}", *cells)
