"""Releases that the controller uninstalls as a remediation."""

import base64
import time

from api import CORE, SOURCE
from scenarios.base import retries, scenario
from scene import Scene


@scenario()
def teardown_once(scene: Scene) -> None:
    """The first install times out, is uninstalled (its post-delete hook deletes PVCs), and the second
    succeeds.
    """
    scene.keep_all_events = True
    scene.fail(1)
    scene.create(values={"hooks": ["post-delete"]}, install=retries(-1), upgrade=retries(-1))
    scene.wait_ready()
    scene.take_picture()
    scene.reconcile()
    scene.reconcile()
    scene.wait_ready()
    scene.take_picture("reconciled-again")
    scene.upgrade_to("b")
    scene.wait_ready()
    scene.take_picture("then-upgraded")


@scenario()
def teardown_thrice(scene: Scene) -> None:
    """Three installs fail and are uninstalled; the fourth succeeds."""
    scene.fail(3)
    scene.create(install=retries(5))
    scene.wait_ready()
    scene.take_picture()


@scenario()
def teardown_keep_history(scene: Scene) -> None:
    """Two installs fail and are uninstalled with keepHistory and install.replace; the third succeeds."""
    scene.fail(2)
    scene.create(install={"replace": True, **retries(3)}, uninstall={"keepHistory": True})
    scene.wait_ready()
    scene.take_picture()
    scene.upgrade_to("b")
    scene.wait_ready()
    scene.take_picture("then-upgraded")


@scenario()
def teardown_name_in_use(scene: Scene) -> None:
    """A teardown with keepHistory and no install.replace: Helm then refuses every new install, and the
    release stays away.
    """
    scene.fail(1)
    scene.create(install=retries(3), uninstall={"keepHistory": True})
    scene.wait_settled()
    time.sleep(8)
    scene.take_picture()
    scene.delete()


@scenario()
def teardown_blocked_by_hook(scene: Scene) -> None:
    """The uninstall remediation begins, and its pre-delete hook fails every time."""
    scene.fail(1)
    scene.fail(99, role="pre-delete")
    scene.create(values={"hooks": ["pre-delete"]}, install=retries(3))
    scene.wait_condition("Remediated", "False")
    time.sleep(15)
    scene.take_picture()


@scenario()
def teardown_flapping(scene: Scene) -> None:
    """Unlimited retries and an install that never gets ready: pictured in the middle of the third attempt."""
    scene.fail(99)
    scene.create(timeout="20s", install=retries(-1))
    scene.wait_seen("created", 3)
    scene.take_picture()
    scene.delete()


@scenario()
def teardown_exhausted(scene: Scene) -> None:
    """Two retries, three failed installs: two teardowns, and the last failure is left in place."""
    scene.fail(99)
    scene.create(install=retries(2))
    scene.wait_stalled()
    scene.take_picture()


@scenario()
def teardown_last_failure(scene: Scene) -> None:
    """No retries, but remediateLastFailure: the one failed install is uninstalled."""
    scene.fail(99)
    scene.create(install=retries(0, remediateLastFailure=True))
    scene.wait_stalled()
    scene.take_picture()


@scenario()
def teardown_then_reset(scene: Scene) -> None:
    """A teardown and a good install, then the reset annotation clears the counters."""
    scene.fail(1)
    scene.create(install=retries(3))
    scene.wait_ready()
    scene.reconcile("app", "resetAt")
    scene.wait_ready()
    scene.take_picture()


@scenario()
def teardown_hook_fails(scene: Scene) -> None:
    """The uninstall remediation removes the resources, then its post-delete hook fails once."""
    scene.fail(1)
    scene.fail(1, role="post-delete")
    scene.create(values={"hooks": ["post-delete"]}, install=retries(3))
    scene.wait_seen("removed")
    time.sleep(40)
    scene.take_picture()


@scenario()
def teardown_hooks_disabled(scene: Scene) -> None:
    """A teardown with uninstall.disableHooks: the post-delete hook does not run."""
    scene.fail(1)
    scene.create(values={"hooks": ["post-delete"]}, install=retries(3), uninstall={"disableHooks": True})
    scene.wait_ready()
    scene.take_picture()


@scenario()
def teardown_after_install_hook(scene: Scene) -> None:
    """A post-install hook fails once; the release is uninstalled and installed again."""
    scene.fail(1, role="post-install")
    scene.create(values={"hooks": ["post-install"]}, install=retries(3))
    scene.wait_ready()
    scene.take_picture()


@scenario()
def teardown_after_test(scene: Scene) -> None:
    """The install works, its Helm test fails once, and the release is uninstalled and installed again."""
    scene.fail(1, role="test")
    scene.create(install=retries(3), test={"enable": True})
    scene.wait_ready()
    scene.take_picture()


@scenario()
def teardown_after_upgrade(scene: Scene) -> None:
    """A failed upgrade under upgrade.remediation.strategy uninstall: a working release is removed and
    installed anew.
    """
    scene.create(values={"hooks": ["post-delete"]}, upgrade=retries(3, strategy="uninstall"))
    scene.wait_ready()
    scene.fail(1, tag="b")
    scene.upgrade_to("b")
    scene.wait_ready()
    scene.take_picture()


@scenario()
def teardown_many(scene: Scene) -> None:
    """Fifteen quick teardowns: more Events than the recorder lets through one by one."""
    scene.fail(15, role="post-install")
    scene.create(values={"hooks": ["post-install"]}, install=retries(-1))
    while scene.times_seen("created") < 16:
        scene.reconcile()
    scene.wait_ready()
    scene.take_picture()


@scenario()
def teardown_other_namespaces(scene: Scene) -> None:
    """A teardown of a release with its own releaseName, targetNamespace and storageNamespace, through a
    kubeConfig.
    """
    target = f"{scene.namespace}-target"
    scene.api.ensure_namespace(target)
    config = base64.b64encode(scene.plane.kubeconfig.read_bytes()).decode()
    scene.api.create(
        f"{CORE}/namespaces/{scene.namespace}/secrets",
        {"metadata": {"name": "tenant"}, "data": {"value": config}},
    )
    scene.fail(1, name="cni", namespace=target)
    scene.create(
        releaseName="cni",
        targetNamespace=target,
        storageNamespace=target,
        install=retries(-1),
        kubeConfig={"secretRef": {"name": "tenant"}},
    )
    scene.wait_ready()
    scene.take_picture()


@scenario()
def teardown_and_rollback(scene: Scene) -> None:
    """A teardown at install, and later a rollback of an upgrade."""
    scene.fail(1)
    scene.create(install=retries(3), upgrade=retries(3))
    scene.wait_ready()
    scene.fail(1, tag="b")
    scene.upgrade_to("b")
    scene.wait_ready()
    scene.take_picture()


@scenario()
def chart_ref(scene: Scene) -> None:
    """Two releases that name their chart by chartRef, which leaves no Event at their creation; one is torn
    down.
    """
    scene.api.create(
        f"{SOURCE}/namespaces/{scene.namespace}/helmcharts",
        {
            "apiVersion": "source.toolkit.fluxcd.io/v1",
            "kind": "HelmChart",
            "metadata": {"name": "app"},
            "spec": {
                "chart": "app",
                "interval": "10m",
                "sourceRef": {"kind": "HelmRepository", "name": "charts"},
            },
        },
    )
    scene.fail(1, "slow")
    for name in ("app", "slow"):
        scene.create(name, chartRef={"kind": "HelmChart", "name": "app"}, install=retries(-1))
    scene.wait_ready()
    scene.wait_ready("slow")
    scene.take_picture()


@scenario()
def recreated(scene: Scene) -> None:
    """A HelmRelease that was torn down is deleted; a new one of the same name installs cleanly. The old
    Events remain.
    """
    scene.fail(1)
    scene.create(install=retries(3))
    scene.wait_ready()
    scene.delete()
    scene.create(install=retries(3))
    scene.wait_ready()
    scene.take_picture()
