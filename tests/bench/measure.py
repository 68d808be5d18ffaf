"""Time and peak memory of whole commands, run in turns so that a busy moment hits all alike."""

import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

LAB = Path(__file__).parent.parent / "lab"


@dataclass(frozen=True)
class Job:
    command: list[str]
    status: int = 0


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s, {self.megabytes:,.0f} MB"


def run_once(job: Job) -> Cost:
    with tempfile.NamedTemporaryFile("r") as usage:
        command = ["/usr/bin/time", "--quiet", "--format=%M", f"--output={usage.name}", *job.command]
        start = time.perf_counter()
        run = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=False)
        seconds = time.perf_counter() - start
        if run.returncode != job.status:
            raise SystemExit(f"{job.command} ended with status {run.returncode}, not {job.status}")
        return Cost(seconds, int(usage.read()) / 1000)


def compare(jobs: list[Job], rounds: int) -> list[Cost]:
    """Each job's median round."""
    turns = [[run_once(job) for job in jobs] for _ in range(rounds)]
    return [sorted(costs, key=lambda cost: cost.seconds)[rounds // 2] for costs in zip(*turns, strict=True)]


def print_row(*cells: object) -> None:
    print("|", " | ".join(str(cell) for cell in cells), "|", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")


def make_fleet(folder: Path, releases: int, *flags: str) -> Path:
    folder.mkdir(exist_ok=True)
    subprocess.run([LAB / "fleet.py", str(releases), folder, *flags], check=True)
    return folder
