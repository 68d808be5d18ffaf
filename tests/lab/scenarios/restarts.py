"""Scenarios that restart the controller, and so run alone."""

import time

from scenarios.base import retries, scenario
from scene import Scene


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
