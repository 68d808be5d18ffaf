"""Releases with random settings, failures and changes, pictured after each change.

A seed names a recording, so the order and number of the draws must never change.
"""

from random import Random

from claims import HOOK, KEEP, claim, deleting_hook, in_a_list, stateful_set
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


def drawn_chart_scenario(seed: int, version: Version) -> Scenario:
    def script(scene: Scene) -> None:
        random = Random(seed)
        spec = _draw_spec(random, may_retry=version >= RETRY_STRATEGY_SINCE)
        spec["values"] = {"children": [item for name in "abc" for item in _draw_claim(random, name)]}
        spec["uninstall"] = {
            "deletionPropagation": random.choice(["background", "background", "orphan"]),
            "disableHooks": random.random() < 0.2,
        }
        spec["upgrade"]["cleanupOnFail"] = random.random() < 0.3
        # An orphaned ReplicaSet that failed is adopted by the next attempt, which so fails too.
        for action in ("install", "upgrade") if spec["uninstall"]["deletionPropagation"] == "orphan" else ():
            spec[action].pop("strategy", None)
            spec[action]["remediation"]["retries"] = min(abs(spec[action]["remediation"]["retries"]), 1)
        fails_install = random.random() < 0.6
        scene.fail(1, tag="a" if fails_install else "b")
        scene.create(**spec)
        scene.wait_settled()
        if not fails_install:
            scene.change(values={"tag": "b", "children": [*spec["values"]["children"], claim("added")]})
            scene.wait_settled()
        scene.take_picture()

    return Scenario(f"drawn-chart-{seed}", "A drawn chart and policy, and one failure.", script)


def _draw_claim(random: Random, name: str) -> list[Json]:
    events = random.choice(["pre-install", "pre-install,pre-upgrade", "pre-install,crd-install"])
    return random.choice(
        [
            [claim(name)],
            [claim(name, {KEEP: random.choice(["keep", "delete"])})],
            [in_a_list(claim(name, {KEEP: "keep"}))],
            [claim(name, {HOOK: events, KEEP: "keep"})],
            [claim(name, {HOOK: events, "helm.sh/hook-delete-policy": "hook-failed"})],
            [stateful_set(name, random.choice(["Delete", "Retain"]))],
            deleting_hook(name, random.choice(["post-delete", "post-rollback", "post-delete,unknown"])),
        ]
    )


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
