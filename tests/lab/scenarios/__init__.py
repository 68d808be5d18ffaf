"""Scripts for a real helm-controller. A script only provokes: what happened is taken from the witnesses."""

from scenarios import (
    deliberate,
    failures,
    families,
    losses,
    ordinary,
    restarts,
    retry_strategy,
    rollbacks,
    teardowns,
)
from scenarios.base import Scenario

THEMES = (ordinary, teardowns, failures, retry_strategy, rollbacks, deliberate, families, restarts, losses)
ALL = [member for theme in THEMES for member in vars(theme).values() if isinstance(member, Scenario)]
