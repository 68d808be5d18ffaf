"""The memory of watch and monitor, which must not grow with the time that they run."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from frame_server import serving
from measure import FOUND, RECORDINGS, Bench, cluster_with, make_fleet, print_header, print_row

START = 1_800_000_000
RELEASES = 20
CREATIONS_PER_SECOND = 400
IDLE_SECONDS = 150


def repeated_teardowns(total: int, folder: Path, kind: str, first: int) -> Iterator[bytes]:
    """A recording over and over, for each release in turn. A file named after the kind marks the end."""
    models = [
        json.loads(line) for line in (RECORDINGS / "teardown-once/watch.jsonl").read_text().splitlines()
    ]
    for number in range(first, total):
        frame = models[number // RELEASES % len(models)]
        item = frame["object"]
        if item["kind"] != kind:
            continue
        item["metadata"].update(resourceVersion=str(number + 1), name=f"event-{number}")
        if kind == "Event":
            item["firstTimestamp"] = item["lastTimestamp"] = time.strftime(
                "%FT%TZ", time.gmtime(START + number)
            )
        name = f"app{number % RELEASES}"
        item.get("involvedObject", item["metadata"]).update(name=name, uid=name)
        yield json.dumps(frame).encode() + b"\n"
    (folder / kind).touch()


def watch(bench: Bench) -> None:
    os.environ["KUBECONFIG"] = os.devnull
    # The command reports its parent's peak, which leaves kubectl's out.
    wait = "until [ -e Event ] && [ -e HelmRelease ]; do sleep 0.2; done; sleep 2"
    report = wait + '; grep VmHWM "/proc/$PPID/status"'
    print_header("Frames about 20 releases", "Peak memory of `watch --record`")
    for total in (10_000, 100_000, 300_000):
        folder = Path(tempfile.mkdtemp(dir=bench.folder))
        with serving(partial(repeated_teardowns, total, folder)) as (address, _):
            flags = ["-A", f"--server={address}", "--record=/dev/null"]
            command = [bench.program, "watch", *flags, "--", "sh", "-c", report]
            run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        if run.returncode != FOUND:
            raise SystemExit(run.stderr)
        print_row(f"{total:,}", f"{int(run.stdout.split()[1]) / 1000:.1f} MB")


def short_lives(start: float, total: int, kind: str, first: int) -> Iterator[bytes]:
    """Releases that are each torn down, installed and deleted, at a steady rate."""
    name = "events.json" if kind == "Event" else "helmreleases.json"
    items = json.loads((RECORDINGS / "teardown-once" / name).read_text())["items"]
    items = [item for item in items if item.get("involvedObject", item)["kind"] == "HelmRelease"]
    for number in range(first, total):
        time.sleep(max(0, start + number / CREATIONS_PER_SECOND - time.time()))
        now = time.strftime("%FT%TZ", time.gmtime())
        for index, item in enumerate(items):
            item["metadata"].update(resourceVersion=str(number + 1), creationTimestamp=now)
            item["metadata"].update(name=f"event-{number}-{index}", uid=f"event-{number}-{index}")
            item.get("involvedObject", item["metadata"]).update(name=f"app{number}", uid=f"uid-{number}")
            item.update({"firstTimestamp": now, "lastTimestamp": now} if kind == "Event" else {})
            for change in ["ADDED"] if kind == "Event" else ["ADDED", "DELETED"]:
                yield json.dumps({"type": change, "object": item}).encode() + b"\n"


@contextmanager
def running(*command: str) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def family(pid: int) -> list[Path]:
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [Path(f"/proc/{each}") for each in (pid, *children)]


def megabytes(process: Path, file: str = "status", field: str = "VmRSS:") -> float:
    return int((process / file).read_text().split(field)[1].split()[0]) / 1000


def cpu_seconds(pid: int) -> float:
    """Its own, and that of its children, whether they run or have ended."""
    fields = [(process / "stat").read_text().rpartition(")")[2].split() for process in family(pid)]
    return sum(int(ticks) for each in fields for ticks in each[11:15]) / os.sysconf("SC_CLK_TCK")


def monitor_with_churn(bench: Bench) -> None:
    os.environ["KUBECONFIG"] = os.devnull
    total, start = 100_000, time.time() + 3
    command = [bench.static_program, "monitor", "--listen=127.0.0.1:0", "--retain=10s"]
    print_header("Releases created and deleted", "Memory", "Series", "ConfigMaps")
    with (
        serving(partial(short_lives, start, total)) as (address, sizes),
        running(*command, f"--server={address}") as process,
    ):
        assert process.stderr
        metrics = f"http://{process.stderr.readline().split()[-1]}/metrics"
        for number in (20_000, 40_000, 70_000, total, total + 40 * CREATIONS_PER_SECOND):
            time.sleep(max(0, start + number / CREATIONS_PER_SECOND - time.time()))
            series = build_opener(ProxyHandler({})).open(metrics).read().count(b"\nremguard_")
            print_row(
                f"{number:,}" if number <= total else "40 s after the last",
                f"{megabytes(family(process.pid)[0]):.0f} MB",
                f"{series:,}",
                f"{sum(sizes.values()) / 1e6:.2f} MB",
            )


def idle_monitor(bench: Bench) -> None:
    with cluster_with(bench.folder, make_fleet(bench.folder / "fleet", 3_000, "--no-yaml")):
        flags = ["--listen=127.0.0.1:0", "--monitor-namespace=default"]
        with (
            running(bench.static_program, "monitor", *flags) as ours,
            running("kubectl", "get", "hr", "-A", "--watch", "-o", "name") as peer,
        ):
            time.sleep(40)
            before = [cpu_seconds(process.pid) for process in (ours, peer)]
            time.sleep(IDLE_SECONDS)
            print_header("3,000 idle releases", "Memory", "With its children", "CPU, children included")
            names = ("`monitor`", "`kubectl get hr -A --watch`")
            for name, process, used in zip(names, (ours, peer), before, strict=True):
                shares = [megabytes(each, "smaps_rollup", "Pss:") for each in family(process.pid)]
                load = (cpu_seconds(process.pid) - used) / IDLE_SECONDS
                print_row(name, f"{shares[0]:.0f} MB", f"{sum(shares):.0f} MB", f"{load:.2%} of a core")


def monitor(bench: Bench) -> None:
    monitor_with_churn(bench)
    idle_monitor(bench)
