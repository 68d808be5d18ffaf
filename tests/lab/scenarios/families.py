"""HelmReleases that install other HelmReleases."""

from common import Json
from scenarios.base import retries, scenario
from scene import Scene


@scenario()
def child_teardown(scene: Scene) -> None:
    """A clean parent installs three addons, one of which has an addon of its own; the CNI and the grandchild
    are torn down.
    """
    scene.fail(1, "cluster-cni")
    scene.fail(1, "metrics-agent")

    def addon(name: str, **spec: object) -> Json:
        return scene.manifest(name, install=retries(-1), **spec)

    scene.create(
        "cluster",
        timeout="5m",
        install=retries(-1),
        values={
            "children": [
                addon("cluster-cni"),
                addon("cluster-dns", dependsOn=[{"name": "cluster-cni"}]),
                addon(
                    "metrics",
                    timeout="3m",
                    values={"children": [addon("metrics-agent", values={"hooks": ["post-delete"]})]},
                ),
            ]
        },
    )
    scene.create("cluster-unrelated")
    scene.fail(1, "cluster-other")
    scene.create("cluster-other", install=retries(3))
    for name in (
        "cluster",
        "cluster-cni",
        "cluster-dns",
        "metrics",
        "metrics-agent",
        "cluster-unrelated",
        "cluster-other",
    ):
        scene.wait_ready(name)
    scene.take_picture()


@scenario()
def parent_teardown(scene: Scene) -> None:
    """A parent's install fails and is uninstalled, which deletes its working child; both are then installed
    again.
    """
    scene.fail(1, "parent")
    scene.create(
        "parent",
        timeout="25s",
        install=retries(-1),
        values={"children": [scene.manifest("child", timeout="2m", values={"hooks": ["post-delete"]})]},
    )
    scene.wait_ready("parent")
    scene.wait_ready("child")
    scene.take_picture()


@scenario()
def parent_gone(scene: Scene) -> None:
    """A parent is torn down and stays away."""
    scene.fail(1, "parent")
    grandchild = scene.manifest("grandchild", timeout="2m")
    scene.create(
        "parent",
        timeout="15s",
        install=retries(0, remediateLastFailure=True),
        values={"children": [scene.manifest("child", timeout="2m", values={"children": [grandchild]})]},
    )
    scene.wait_stalled("parent")
    scene.take_picture()
