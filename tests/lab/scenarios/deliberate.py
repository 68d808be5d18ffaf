"""Uninstalls and rollbacks that a person asked for."""

import time

from scenarios.base import retries, scenario
from scene import Scene


@scenario()
def renamed(scene: Scene) -> None:
    """A change of releaseName: the controller uninstalls and installs, with no failure and no remediation."""
    scene.create(install=retries(3))
    scene.wait_ready()
    with scene.on_purpose():
        scene.change(releaseName="other")
        scene.wait_ready()
    scene.take_picture()


@scenario()
def uninstalled_by_hand(scene: Scene) -> None:
    """A person runs helm uninstall, and the controller installs the release again."""
    scene.create(install=retries(3))
    scene.wait_ready()
    scene.run_helm("uninstall")
    scene.reconcile()
    scene.wait_ready()
    scene.take_picture()


@scenario()
def rolled_back_by_hand(scene: Scene) -> None:
    """A person runs helm rollback, and the controller upgrades the release again."""
    scene.create(upgrade=retries(3))
    scene.wait_ready()
    scene.upgrade_to("b")
    scene.wait_ready()
    scene.run_helm("rollback", "--server-side=false")
    scene.reconcile()
    scene.wait_ready()
    scene.take_picture()


@scenario()
def failed_upgrade_uninstalled_by_hand(scene: Scene) -> None:
    """Default settings: an upgrade fails, a person runs helm uninstall, and the controller installs the
    release again.
    """
    scene.create()
    scene.wait_ready()
    scene.fail(1, tag="b")
    scene.upgrade_to("b")
    scene.wait_stalled()
    scene.run_helm("uninstall")
    scene.reconcile()
    scene.wait_ready()
    scene.take_picture()


@scenario()
def failed_install_uninstalled_by_hand(scene: Scene) -> None:
    """Default settings: the install fails, a person runs helm uninstall and forces a new install."""
    scene.fail(1)
    scene.create()
    scene.wait_stalled()
    scene.run_helm("uninstall")
    scene.reconcile("app", "forceAt")
    scene.wait_ready()
    scene.take_picture()


@scenario()
def deletion_stuck(scene: Scene) -> None:
    """A working HelmRelease is deleted, and its pre-delete hook fails: an uninstall that is no
    remediation.
    """
    scene.fail(99, role="pre-delete")
    scene.create(values={"hooks": ["pre-delete"]}, install=retries(-1))
    scene.wait_ready()
    with scene.on_purpose():
        scene.begin_deletion()
        scene.wait_condition("Ready", "False")
        time.sleep(10)
    scene.take_picture()
