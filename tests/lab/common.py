"""What every part of the lab shares."""

import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

Json = dict[str, Any]
Result = TypeVar("Result")

PARENT_NAME_LABEL = "helm.toolkit.fluxcd.io/name"
PARENT_NAMESPACE_LABEL = "helm.toolkit.fluxcd.io/namespace"


class LabError(Exception):
    """A failure whose message is all that the user needs."""


def wait_for(probe: Callable[[], Result | None], seconds: float, failure: str, pause: float = 0.2) -> Result:
    """Return the probe's first true result, or raise LabError with the given message."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        if result := probe():
            return result
        time.sleep(pause)
    raise LabError(f"{failure} within {seconds:g} s")


def natural_number(text: str) -> int:
    """An argparse type."""
    number = int(text)
    if number < 0:
        raise ValueError(text)
    return number


def exit_on_sigterm() -> None:
    """Have SIGTERM unwind the stack as SIGINT does, so that servers get stopped."""
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))


def run_script(main: Callable[[], None]) -> None:
    exit_on_sigterm()
    try:
        main()
    except LabError as error:
        sys.exit(f"{Path(sys.argv[0]).name}: {error}")
