"""The RetryOnFailure strategy, which tries again without remediating."""

import time

from scenarios.base import RETRY, retries, scenario
from scene import Scene


@scenario(since=(1, 4))
def retry_install(scene: Scene) -> None:
    """RetryOnFailure on both actions, remediation blocks left in: two attempts fail, nothing is removed."""
    scene.fail(1)
    scene.fail(1, role="post-upgrade")
    scene.create(
        values={"hooks": ["post-upgrade", "post-delete"]},
        install={"strategy": RETRY, **retries(-1)},
        upgrade={"strategy": RETRY, **retries(-1)},
    )
    scene.wait_ready()
    scene.take_picture()


@scenario(since=(1, 4))
def retry_failing(scene: Scene) -> None:
    """RetryOnFailure on both actions and a release that never gets ready: pictured between attempts."""
    slow = {"strategy": {**RETRY, "retryInterval": "15s"}, **retries(-1)}
    scene.fail(99)
    scene.create(install=slow, upgrade=slow)
    scene.wait_seen("attempt-failed", 3)
    scene.take_picture()
    scene.delete()


@scenario(since=(1, 4))
def retry_upgrade(scene: Scene) -> None:
    """RetryOnFailure: an upgrade fails twice and then works, with no rollback."""
    scene.create(install={"strategy": RETRY}, upgrade={"strategy": RETRY})
    scene.wait_ready()
    scene.fail(2, tag="b")
    scene.upgrade_to("b")
    scene.wait_ready()
    scene.take_picture()


@scenario(since=(1, 4))
def retry_install_only(scene: Scene) -> None:
    """RetryOnFailure on install alone: the retry runs as an upgrade and meets upgrade
    remediation (rollback).
    """
    scene.fail(99)
    scene.create(install={"strategy": RETRY}, upgrade=retries(3))
    scene.wait_seen("attempt-failed", 2)
    time.sleep(25)
    scene.take_picture()
    scene.delete()


@scenario(since=(1, 4))
def retry_install_only_uninstall(scene: Scene) -> None:
    """RetryOnFailure on install alone, with upgrade remediation by uninstall: the retry is torn down."""
    scene.fail(2)
    scene.create(install={"strategy": RETRY}, upgrade=retries(3, strategy="uninstall"))
    scene.wait_settled()
    scene.take_picture()


@scenario(since=(1, 4))
def teardown_then_retry_strategy(scene: Scene) -> None:
    """A teardown under the default strategy, after which the spec is moved to RetryOnFailure."""
    scene.fail(1)
    scene.create(install=retries(-1))
    scene.wait_ready()
    scene.change(install={"strategy": RETRY}, upgrade={"strategy": RETRY})
    scene.wait_ready()
    scene.take_picture()
