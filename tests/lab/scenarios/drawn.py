"""Releases with random settings, failures and changes, pictured after each change.

A seed names a recording, so the order and number of the draws must never change.
"""

from random import Random

from common import Json
from scenarios.base import RETRY, Scenario, Version, retries
from scene import Scene

RETRY_STRATEGY_SINCE = (1, 4)


def drawn_scenario(seed: int, version: Version) -> Scenario:
    def script(scene: Scene) -> None:
        random = Random(seed)
        spec = _draw_spec(random, may_retry=version >= RETRY_STRATEGY_SINCE)
        for tag in "abc"[: random.choice([1, 2, 2, 3])]:
            failures = random.choice([0, 0, 1, 1, 2])
            role = "test" if spec["test"]["enable"] and random.random() < 0.5 else "app"
            scene.fail(failures, tag=tag, role=role)
            if tag == "a":
                scene.create(**spec)
            else:
                scene.upgrade_to(tag)
            scene.wait_settled()
            scene.take_picture(tag)

    return Scenario(f"drawn-{seed}", "Drawn settings, failures and changes.", script)


def _draw_spec(random: Random, *, may_retry: bool) -> Json:
    tested = random.random() < 0.25
    install = _draw_action(random, is_upgrade=False, may_retry=may_retry)
    upgrade = _draw_action(random, is_upgrade=True, may_retry=may_retry)
    keep_history = random.random() < 0.2
    hooks = ["post-delete"] if random.random() < 0.3 else []
    install["replace"] = keep_history and random.random() < 0.7
    return {
        "install": install,
        "upgrade": upgrade,
        "uninstall": {"keepHistory": keep_history},
        "test": {"enable": tested},
        "values": {"hooks": hooks},
    }


def _draw_action(random: Random, *, is_upgrade: bool, may_retry: bool) -> Json:
    action = retries(random.choice([0, 1, 2, 3, -1]))
    if random.random() < 0.25:
        action["remediation"]["remediateLastFailure"] = random.random() < 0.6
    if is_upgrade and random.random() < 0.3:
        action["remediation"]["strategy"] = "uninstall"
    if may_retry and random.random() < 0.3:
        action["strategy"] = RETRY
    return action
