"""Scenarios that restart the controller, and so run alone."""

import time

from common import Json
from scenarios.base import RETRY, retries, scenario
from scene import Scene

EDITS: dict[str, Json] = {
    "retrying": {"install": {"strategy": RETRY}, "upgrade": {"strategy": RETRY}},
    "no-retries": {"install": retries(0)},
    "suspended": {"suspend": True},
    "upgrading": {"upgrade": {"strategy": RETRY}},
}
ATTEMPT_SECONDS = 40


def edit_in_mid_attempt(scene: Scene) -> None:
    """Start attempts that will time out, and then give each release a spec that would not uninstall it."""
    timeout = f"{ATTEMPT_SECONDS}s"
    scene.create("upgrading", timeout=timeout, upgrade=retries(3, strategy="uninstall"))
    scene.wait_ready("upgrading")
    scene.fail(1, "upgrading", tag="b")
    scene.change("upgrading", values={"tag": "b"})
    for name in EDITS.keys() - {"upgrading"}:
        scene.fail(1, name)
        scene.create(name, timeout=timeout, install=retries(3))
        scene.wait_seen("created", name=name)
    for name, edit in EDITS.items():
        scene.change(name, **edit)


@scenario(since=(1, 4))
def edited_in_mid_attempt(scene: Scene) -> None:
    """A running attempt keeps its old spec, and so is uninstalled whatever the edit says."""
    edit_in_mid_attempt(scene)
    scene.take_picture("running")
    for name in EDITS:
        scene.wait_seen("removed", name=name)
    time.sleep(10)
    scene.take_picture()


@scenario(since=(1, 4), alone=True)
def edited_and_restarted(scene: Scene) -> None:
    """After the edit the controller is restarted before the time-out, and nothing is uninstalled."""
    edit_in_mid_attempt(scene)
    scene.controller.terminate()
    scene.controller.restart()
    time.sleep(ATTEMPT_SECONDS)
    scene.take_picture()


@scenario(alone=True)
def controller_killed(scene: Scene) -> None:
    """The controller is killed in the middle of an install, and finds a pending release when it is back."""
    scene.fail(1)
    scene.create(timeout="30s", install=retries(3))
    scene.wait_seen("created")
    time.sleep(1)
    scene.controller.restart()
    scene.wait_ready()
    scene.take_picture()


@scenario(since=(1, 6), alone=True)
def retry_by_feature_gate(scene: Scene) -> None:
    """The controller runs with DefaultToRetryOnFailure, which the spec does not show: a failed install is
    left in place.
    """
    scene.controller.restart("--feature-gates=DefaultToRetryOnFailure=true")
    scene.fail(1)
    scene.fail(1, "with-retries")
    scene.create()
    scene.create("with-retries", install=retries(3))
    scene.wait_seen("attempt-failed")
    time.sleep(15)
    scene.take_picture()
    for name in ("app", "with-retries"):
        scene.reconcile(name)
    time.sleep(20)
    scene.take_picture("later")
    scene.controller.restart()
