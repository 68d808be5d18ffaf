"""Failures that are left in place."""

import time

from scenarios.base import retries, scenario
from scene import Scene


@scenario()
def failed_no_retries(scene: Scene) -> None:
    """Default settings: the install fails and is left in place. Then a forced reconcile makes it work."""
    scene.fail(1)
    scene.create()
    scene.wait_stalled()
    scene.take_picture()
    scene.reconcile("app", "forceAt")
    scene.wait_ready()
    scene.take_picture("then-forced")


@scenario()
def failed_then_fixed(scene: Scene) -> None:
    """Default settings: the install fails and is left in place; new values fix it."""
    scene.fail(99)
    scene.create()
    scene.wait_stalled()
    scene.upgrade_to("b")
    scene.wait_ready()
    scene.take_picture()


@scenario()
def failed_then_retries_added(scene: Scene) -> None:
    """An install fails with no retries; a change of spec then allows retries."""
    scene.fail(1)
    scene.create()
    scene.wait_stalled()
    scene.change(install=retries(3))
    time.sleep(45)
    scene.take_picture()


@scenario()
def failed_upgrade_no_retries(scene: Scene) -> None:
    """Default settings: an upgrade fails and is left in place."""
    scene.create()
    scene.wait_ready()
    scene.fail(99, tag="b")
    scene.upgrade_to("b")
    scene.wait_stalled()
    scene.take_picture()


@scenario()
def failed_test_ignored(scene: Scene) -> None:
    """A Helm test fails, and ignoreFailures keeps it from being remediated."""
    scene.fail(1, role="test")
    scene.create(install=retries(3), test={"enable": True, "ignoreFailures": True})
    scene.wait_condition("TestSuccess", "False")
    scene.wait_ready()
    scene.take_picture()


@scenario()
def template_error(scene: Scene) -> None:
    """The chart does not render, so nothing is ever applied; then new values fix it."""
    scene.create(values={"brokenTemplate": True}, install=retries(3))
    scene.wait(lambda release: release["status"].get("failures", 0) >= 2)
    scene.note_unwitnessed("render-failed")
    scene.take_picture()
    scene.change(values={"brokenTemplate": False})
    scene.wait_ready()
    scene.take_picture("then-fixed")


@scenario()
def failed_upgrade_forced_twice(scene: Scene) -> None:
    """Default settings: an upgrade fails, and two forced reconciles follow. The status then looks like a
    rollback's.
    """
    scene.create()
    scene.wait_ready()
    scene.fail(1, tag="b")
    scene.upgrade_to("b")
    scene.wait_stalled()
    for _ in range(2):
        scene.reconcile("app", "forceAt")
        scene.wait_ready()
    scene.take_picture()
