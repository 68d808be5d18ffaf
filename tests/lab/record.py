#!/usr/bin/env python3
"""Run scenarios against a helm-controller binary, and save what kubectl prints beside what really happened.

Each picture is a folder in DIR. The exit status is 1 if any scenario failed; the servers' logs are then kept.

Everything listens on 127.0.0.1. Needs etcd, kube-apiserver, kube-controller-manager, kubectl, flux, helm and
openssl on PATH.
"""

import argparse
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

import scenarios
from common import LabError, exit_on_sigterm
from controller import Controller
from controlplane import ControlPlane
from scenarios.base import Scenario, Version
from scenarios.drawn import drawn_chart_scenario, drawn_scenario
from scene import Scene
from world import World

BESIDE_HEAD_START_SECONDS = 3
BESIDE_EXIT_SECONDS = 60


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--controller", metavar="PATH", required=True, help="the helm-controller binary")
    parser.add_argument(
        "--version", required=True, help="its version, as in v1.6.3; decides what can be played"
    )
    parser.add_argument("--crd", metavar="FILE", type=Path, help="its HelmRelease CRD (default: flux's)")
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="where the pictures go")
    parser.add_argument(
        "--only",
        metavar="PATTERNS",
        default="*",
        help="play the scenarios whose names match, as in 'clean-install,rollback-*'",
    )
    parser.add_argument(
        "--drawn",
        nargs=2,
        type=int,
        metavar=("FIRST", "LAST"),
        help="play random scenarios with these seeds, both included, in place of the written ones",
    )
    parser.add_argument("--charts", action="store_true", help="with --drawn, draw the chart's claims too")
    parser.add_argument("--jobs", metavar="N", type=int, default=6, help="scenarios at a time (default: 6)")
    parser.add_argument(
        "--beside",
        metavar="COMMAND",
        type=shlex.split,
        help="run this, with KUBECONFIG set and no shell, from before the first scenario until a SIGINT "
        "after the last; its exit status is printed, and does not affect the recorder's",
    )
    arguments = parser.parse_args()
    if arguments.jobs < 1:
        parser.error("--jobs must be at least 1")
    if not shutil.which(arguments.controller):
        parser.error(f"--controller: {arguments.controller} is not an executable")
    return arguments


def parse_version(text: str) -> Version:
    match = re.fullmatch(r"v(\d+)\.(\d+)(\..+)?", text)
    if not match:
        raise LabError(f"--version: {text} is not of the form v1.6.3")
    return int(match[1]), int(match[2])


def choose_scenarios(arguments: argparse.Namespace) -> list[Scenario]:
    version = parse_version(arguments.version)
    if arguments.drawn:
        first, last = arguments.drawn
        draw = drawn_chart_scenario if arguments.charts else drawn_scenario
        playable = [draw(seed, version) for seed in range(first, last + 1)]
    else:
        playable = [scenario for scenario in scenarios.ALL if scenario.since <= version]
    names: set[str] = set()
    for pattern in arguments.only.replace("_", "-").split(","):
        matches = {scenario.name for scenario in playable if fnmatchcase(scenario.name, pattern)}
        if not matches:
            raise LabError(f"no scenario for {arguments.version} matches '{pattern}'")
        names |= matches
    return [scenario for scenario in playable if scenario.name in names]


@contextmanager
def running_beside(argv: list[str], plane: ControlPlane) -> Iterator[None]:
    process = subprocess.Popen(argv, env=plane.environment, stdin=subprocess.DEVNULL)
    try:
        time.sleep(BESIDE_HEAD_START_SECONDS)
        yield
    finally:
        process.send_signal(signal.SIGINT)
        try:
            process.wait(BESIDE_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
        status = process.wait()
        ending = f"exit status {status}" if status >= 0 else f"killed by signal {-status}"
        print(f"beside: {ending}", flush=True)


def play(world: World, controller: Controller, out: Path, scenario: Scenario) -> bool:
    start = time.monotonic()
    try:
        scenario.script(Scene(world, controller, scenario.name, scenario.about, out))
    except Exception as error:  # noqa: BLE001 - the other scenarios go on
        reason = str(error) if isinstance(error, LabError) else repr(error)
        print(f"{scenario.name}: FAILED: {reason}", flush=True)
        return False
    print(f"{scenario.name}: {time.monotonic() - start:.0f} s", flush=True)
    return True


def record(plane: ControlPlane, chosen: list[Scenario], arguments: argparse.Namespace) -> int:
    """Return how many scenarios failed."""
    with ExitStack() as cleanup:
        pool = ThreadPoolExecutor(arguments.jobs)
        # Waited for last: after an interrupt, it is closing the world that makes its scenarios end.
        cleanup.callback(pool.shutdown, cancel_futures=True)
        plane.start(arguments.crd, with_controllers=True)
        cleanup.callback(plane.stop)
        controller = Controller(plane, arguments.controller, arguments.version)
        cleanup.callback(controller.stop)
        world = cleanup.enter_context(closing(World(plane)))
        controller.restart()
        if arguments.beside:
            cleanup.enter_context(running_beside(arguments.beside, plane))

        play_here = partial(play, world, controller, arguments.out)
        results = list(pool.map(play_here, [scenario for scenario in chosen if not scenario.alone]))
        results += [play_here(scenario) for scenario in chosen if scenario.alone]
    return results.count(False)


def main() -> None:
    arguments = parse_arguments()
    exit_on_sigterm()
    # A shell starts background jobs with SIGINT ignored, which the command beside would inherit.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        chosen = choose_scenarios(arguments)
    except LabError as error:
        sys.exit(f"record.py: {error}")
    directory = Path(tempfile.mkdtemp(prefix="remguard-lab-"))
    try:
        if failed := record(ControlPlane(directory), chosen, arguments):
            raise LabError(f"{failed} of {len(chosen)} scenarios failed")
    except (LabError, OSError) as error:
        sys.exit(f"record.py: {error}\nThe logs are in {directory}")
    except KeyboardInterrupt:
        sys.exit(f"record.py: interrupted\nThe logs are in {directory}")
    shutil.rmtree(directory)


if __name__ == "__main__":
    main()
