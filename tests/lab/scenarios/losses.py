"""Each way in which a volume claim is lost. A picture called "waiting" shows the change before it acts."""

import json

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


def _tear_down(scene: Scene, objects: list[Json], **spec: object) -> None:
    scene.fail(1)
    scene.create("app", values={"children": objects}, install=retries(3), **spec)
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
    objects = [
        claim("hook", {HOOK: "pre-install", KEEP: "keep"}),
        in_a_list(claim("listed", {KEEP: "keep"})),
        claim("odd-policy", {KEEP: "delete"}),
        stateful_set("set", "Delete"),
    ]
    _tear_down(scene, objects)


@scenario()
def loss_in_lists(scene: Scene) -> None:
    """A teardown meets three Lists: keep is on the item, on the List, and on neither."""
    objects = [
        in_a_list(claim("item-kept", {KEEP: "keep"})),
        in_a_list(claim("outer-kept"), metadata={"annotations": {KEEP: "keep"}}),
        in_a_list(claim("neither-kept")),
    ]
    _tear_down(scene, objects)


@scenario()
def loss_by_list_hooks(scene: Scene) -> None:
    """A teardown, and the install after it, meet a List that is a hook and a hook in a List."""
    hook = {HOOK: "pre-install"}
    _tear_down(
        scene,
        [
            in_a_list(claim("outer-hook", {KEEP: "keep"}), metadata={"name": "hook", "annotations": hook}),
            in_a_list(claim("item-hook", hook)),
        ],
    )


@scenario()
def loss_despite_post_renderers(scene: Scene) -> None:
    """Post-renderers take a delete hook out, keep one claim, and stop keeping another."""
    keep = {"op": "add", "path": "/metadata/annotations", "value": {KEEP: "keep"}}
    patches = {
        ("Job", "victim"): {"$patch": "delete", "kind": "Job", "metadata": {"name": "victim"}},
        ("PersistentVolumeClaim", "now-kept"): [keep],
        ("PersistentVolumeClaim", "once-kept"): [keep | {"value": {}}],
    }
    entries = [
        {"target": {"kind": kind, "name": name}, "patch": json.dumps(patch)}
        for (kind, name), patch in patches.items()
    ]
    objects = [
        *deleting_hook("victim", "post-delete"),
        in_a_list(claim("now-kept")),
        claim("once-kept", {KEEP: "keep"}),
    ]
    _tear_down(scene, objects, postRenderers=[{"kustomize": {"patches": entries}}])


@scenario()
def loss_despite_common_metadata(scene: Scene) -> None:
    """commonMetadata asks to keep everything, which a controller before 1.4 doesn't know."""
    # A kept Deployment that failed would fail the next attempt too.
    scene.fail(1)
    scene.create(
        values={"children": [claim("plain"), in_a_list(claim("listed"))]},
        install={"remediation": {"remediateLastFailure": True}},
        commonMetadata={"annotations": {KEEP: "keep"}},
    )
    scene.wait_settled()
    scene.take_picture()


@scenario()
def loss_by_rollback_despite_policy(scene: Scene) -> None:
    """A rollback meets added claims, and heeds no resource-policy but the exact word keep."""
    added = [claim("other-word", {KEEP: "Keep"}), claim("kept", {KEEP: "keep"})]
    _fail_an_upgrade(scene, [], added, upgrade=retries(3))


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
