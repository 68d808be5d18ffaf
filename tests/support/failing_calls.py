#!/usr/bin/env python3
"""Runs lint once for each call of git, kubectl and helm that it makes, with that call failing.

The change in the current folder must lose data, so no run may pass.
"""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

PROGRAMS = ["git", "kubectl", "helm"]
# A lasting fault hits each later call of the program too, so that a second try doesn't mend it.
FAULTS = {
    "error": ("-eq", "echo 'error: Error: out of memory' >&2; exit 1"),
    "silence": ("-eq", "exit 1"),
    "kill": ("-eq", "kill -KILL $$"),
    "lasting kill": ("-ge", "kill -KILL $$"),
    "lasting crash": ("-ge", "echo panic >&2; exit 2"),
}
SHIM = """#!/bin/sh
n=1
until (set -C; : >"$0.$n") 2>/dev/null; do n=$((n + 1)); done
if [ "$n" {test} {number} ]; then {fault}; fi
exec {real} "$@"
"""


def run(argv: list[str], failing: str = "", number: int = 0, fault: str = "error") -> tuple[int, list[str]]:
    """Returns the exit status, and a name such as git.3 for each call."""
    with tempfile.TemporaryDirectory() as folder:
        test, action = FAULTS[fault]
        for program in PROGRAMS:
            shim = Path(folder, program)
            real = shlex.quote(shutil.which(program) or program)
            shim.write_text(
                SHIM.format(test=test, number=number * (program == failing), fault=action, real=real)
            )
            shim.chmod(0o755)
        environment = os.environ | {"PATH": f"{folder}:{os.environ['PATH']}", "XDG_CACHE_HOME": folder}
        lint = subprocess.run(
            argv, env=environment, check=False, stdin=subprocess.DEVNULL, capture_output=True
        )
        return lint.returncode, sorted(path.name for path in Path(folder).glob("*.[0-9]*"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("command", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    status, calls = run(options.command)
    if status != 1:
        print(f"with no fault, the exit status is {status}")
        return 1
    random = Random(options.seed)
    trials = [(call.split(".")[0], int(call.split(".")[1]), random.choice(list(FAULTS))) for call in calls]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        statuses = list(pool.map(lambda trial: run(options.command, *trial)[0], trials))
    wrong = [(trial, status) for trial, status in zip(trials, statuses, strict=True) if status not in {1, 2}]
    for trial, status in wrong:
        print(f"{trial}: exit status {status}")
    print(
        f"{len(trials) - len(wrong)} of {len(trials)} faults don't pass, in",
        *sorted({each[0] for each in trials}),
    )
    return int(bool(wrong))


if __name__ == "__main__":
    sys.exit(main())
