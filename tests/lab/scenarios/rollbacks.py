"""Upgrades that the controller rolls back."""

import time

from scenarios.base import retries, scenario
from scene import Scene


@scenario()
def rollback_once(scene: Scene) -> None:
    """An upgrade fails, is rolled back, and works the second time."""
    scene.create(upgrade=retries(3))
    scene.wait_ready()
    scene.fail(1, tag="b")
    scene.upgrade_to("b")
    scene.wait_ready()
    scene.take_picture()
    scene.upgrade_to("c")
    scene.wait_ready()
    scene.take_picture("then-upgraded")


@scenario()
def rollback_exhausted(scene: Scene) -> None:
    """An upgrade fails twice and is rolled back twice; the old version keeps running."""
    scene.create(upgrade=retries(1))
    scene.wait_ready()
    scene.fail(99, tag="b")
    scene.upgrade_to("b")
    scene.wait_stalled()
    scene.take_picture()


@scenario()
def rollback_flapping(scene: Scene) -> None:
    """Unlimited retries and an upgrade that never gets ready: pictured in the third attempt."""
    scene.create(timeout="20s", upgrade=retries(-1))
    scene.wait_ready()
    scene.fail(99, tag="b")
    scene.upgrade_to("b")
    scene.wait_seen("rolled-back", 2)
    time.sleep(9)
    scene.take_picture()
    scene.delete()


@scenario()
def rollback_after_test(scene: Scene) -> None:
    """An upgrade works, its Helm test fails once, and it is rolled back."""
    scene.create(upgrade=retries(3), test={"enable": True})
    scene.wait_ready()
    scene.fail(1, tag="b", role="test")
    scene.upgrade_to("b")
    scene.wait_ready()
    scene.take_picture()


@scenario()
def rollback_fails(scene: Scene) -> None:
    """An upgrade fails, and so does its rollback's hook."""
    scene.create(values={"hooks": ["post-rollback"]}, upgrade=retries(1))
    scene.wait_ready()
    scene.fail(1, tag="b")
    scene.fail(1, role="post-rollback")
    scene.upgrade_to("b")
    scene.wait_seen("rolled-back")
    time.sleep(40)
    scene.take_picture()
