"""Each way in which a volume claim is lost. A picture called "waiting" shows the change before it acts."""

from claims import HOOK, KEEP, claim, deleting_hook, in_a_list, stateful_set
from common import Json
from scenarios.base import RETRY, retries, scenario
from scene import Scene

DATA = {"children": [claim("data")]}


def _change_target(scene: Scene, **change: object) -> None:
    # The uninstall looks for an object that names no namespace in the new targetNamespace.
    placed = claim("data")
    placed["metadata"]["namespace"] = scene.namespace
    scene.create(values={"children": [placed, claim("unplaced")]})
    scene.wait_ready()
    scene.change("app", suspend=True, **change)
    scene.take_picture("waiting")
    with scene.on_purpose():
        scene.change(suspend=False)
        scene.wait_seen("created", 2)
        scene.wait_ready()
    scene.take_picture()


def _fail_an_upgrade(scene: Scene, objects: list[Json], added: list[Json], **spec: object) -> None:
    scene.create("app", values={"children": objects}, **spec)
    scene.wait_ready()
    scene.fail(1, tag="b")
    scene.change(values={"tag": "b", "children": objects + added})
    scene.wait_ready()
    scene.take_picture()


@scenario()
def loss_by_release_name(scene: Scene) -> None:
    """A new releaseName."""
    _change_target(scene, releaseName="other")


@scenario()
def loss_by_target_namespace(scene: Scene) -> None:
    """A new targetNamespace."""
    scene.api.ensure_namespace("elsewhere")
    _change_target(scene, targetNamespace="elsewhere")


@scenario()
def loss_by_storage_namespace(scene: Scene) -> None:
    """A new storageNamespace."""
    scene.api.ensure_namespace("storage")
    _change_target(scene, storageNamespace="storage")


@scenario()
def loss_by_chart_name(scene: Scene) -> None:
    """A chart of another name."""
    _change_target(scene, chart={"spec": {"chart": "other"}})


@scenario()
def loss_by_deletion(scene: Scene) -> None:
    """The HelmRelease is deleted and applied again."""
    scene.create(values=DATA)
    scene.wait_ready()
    with scene.on_purpose():
        scene.delete()
    scene.create(values=DATA)
    scene.wait_ready()
    scene.take_picture()


@scenario()
def loss_by_teardown(scene: Scene) -> None:
    """A teardown, and the install after it, meet claims that are hooks or ask in odd ways to be kept."""
    scene.fail(1)
    objects = [
        claim("hook", {HOOK: "pre-install", KEEP: "keep"}),
        in_a_list(claim("listed", {KEEP: "keep"})),
        claim("odd-policy", {KEEP: "delete"}),
        stateful_set("set", "Delete"),
    ]
    scene.create(values={"children": objects}, install=retries(3))
    scene.wait_ready()
    scene.take_picture()


@scenario()
def loss_spared(scene: Scene) -> None:
    """A teardown orphans a StatefulSet's claim, and passes over a delete hook with one unknown name."""
    scene.fail(1)
    objects = [stateful_set("set", "Delete"), *deleting_hook("unknown", "post-delete,crd-install")]
    scene.create(
        values={"children": objects}, install=retries(1), uninstall={"deletionPropagation": "orphan"}
    )
    scene.wait_settled()
    scene.take_picture()


@scenario(since=(1, 4))
def loss_by_retry(scene: Scene) -> None:
    """A failed install is retried as an upgrade, and a claim is a hook of both."""
    scene.fail(1)
    objects = [claim("hook", {HOOK: "pre-install,pre-upgrade"}), claim("data")]
    scene.create(values={"children": objects}, install={"strategy": RETRY}, upgrade={"strategy": RETRY})
    scene.wait_ready()
    scene.take_picture()


@scenario(since=(1, 4))
def loss_by_cleanup(scene: Scene) -> None:
    """cleanupOnFail takes what a failed upgrade had added."""
    upgrade = {"strategy": RETRY, "cleanupOnFail": True}
    _fail_an_upgrade(scene, [], [claim("added")], install={"strategy": RETRY}, upgrade=upgrade)


@scenario()
def loss_by_rollback(scene: Scene) -> None:
    """A rollback takes what the failed upgrade had added."""
    _fail_an_upgrade(scene, [], [claim("added")], upgrade=retries(3))


@scenario()
def loss_by_rollback_hook(scene: Scene) -> None:
    """A post-rollback hook deletes a claim."""
    _fail_an_upgrade(scene, deleting_hook("victim", "post-rollback"), [], upgrade=retries(3))
