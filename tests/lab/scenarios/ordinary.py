"""Releases that meet no failure, or have not got far enough to."""

import time

from scenarios.base import retries, scenario
from scene import Scene


@scenario()
def clean_install(scene: Scene) -> None:
    """Installs at the first attempt."""
    scene.keep_all_events = True
    scene.create(install=retries(-1), upgrade=retries(-1))
    scene.wait_ready()
    scene.take_picture()


@scenario()
def clean_upgrades(scene: Scene) -> None:
    """Installs and upgrades three times, with no failure."""
    scene.create(install=retries(3), upgrade=retries(3))
    scene.wait_ready()
    for tag in "bcd":
        scene.upgrade_to(tag)
        scene.wait_ready()
    scene.take_picture()


@scenario()
def drift_corrected(scene: Scene) -> None:
    """Someone scales the Deployment, and drift detection puts it back."""
    scene.create(driftDetection={"mode": "enabled"}, install=retries(3))
    scene.wait_ready()
    scene.plane.kubectl("scale", "deployment/app", "-n", scene.namespace, "--replicas=2")
    scene.reconcile()
    scene.wait_ready()
    scene.take_picture()


@scenario()
def not_started(scene: Scene) -> None:
    """Three releases that never ran: suspended, waiting for a dependency, and waiting for a chart."""
    scene.create("suspended", suspend=True)
    scene.create("no-chart", chart="missing")
    scene.create("waiting", dependsOn=[{"name": "no-chart"}])
    scene.wait_condition("Ready", "False", name="waiting")
    scene.wait_condition("Ready", "False", name="no-chart")
    scene.take_picture()


@scenario()
def installing(scene: Scene) -> None:
    """The first install is still waiting for its pod."""
    scene.fail(1)
    scene.create(timeout="40s", install=retries(3))
    scene.wait_seen("created")
    scene.take_picture()
    scene.delete()


@scenario()
def late_start(scene: Scene) -> None:
    """A clean install that starts long after the HelmRelease was created, because it waited for
    a dependency.
    """
    scene.create(dependsOn=[{"name": "first"}], install=retries(-1))
    time.sleep(30)
    scene.create("first")
    scene.wait_ready()
    scene.take_picture()
