"""What a scenario is, and the pieces of spec that many share."""

from collections.abc import Callable
from dataclasses import dataclass

from common import Json
from scene import Scene

Script = Callable[[Scene], None]
Version = tuple[int, int]

RETRY = {"name": "RetryOnFailure", "retryInterval": "3s"}


@dataclass(frozen=True)
class Scenario:
    name: str  # also its namespace and its folder
    about: str
    script: Script
    since: Version = (1, 0)  # the oldest controller that can play it
    alone: bool = False  # it disturbs the controller, so nothing may run beside it


def scenario(since: Version = (1, 0), *, alone: bool = False) -> Callable[[Script], Scenario]:
    """Make a Scenario of a function, with the function's name and docstring."""

    def describe(script: Script) -> Scenario:
        about = " ".join((script.__doc__ or "").split())
        return Scenario(script.__name__.replace("_", "-"), about, script, since, alone)

    return describe


def retries(count: int, **remediation: object) -> Json:
    return {"remediation": {"retries": count, **remediation}}
