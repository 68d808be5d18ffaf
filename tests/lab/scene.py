"""One scenario's namespace, and what its script may do there."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from api import HELM
from common import Json, wait_for
from controller import Controller
from picture import Picture
from processes import run
from witnesses import Fact
from world import World

WAIT_SECONDS = 400


class Scene:
    def __init__(self, world: World, controller: Controller, namespace: str, about: str, out: Path) -> None:
        self.plane = world.plane
        self.api = world.plane.api
        self.controller = controller
        self.namespace = namespace
        self.keep_all_events = False  # also picture the Events of other kinds than HelmRelease
        self._world = world
        self._about = about
        self._out = out
        self._path = f"{HELM}/namespaces/{namespace}/helmreleases"
        self._facts = world.witnesses.facts[namespace]
        self._on_purpose: defaultdict[str, list[range]] = defaultdict(list)
        self._requests: list[int] = []  # the resourceVersion at each change of a spec
        self.api.ensure_namespace(namespace)

    # Acting

    def manifest(self, name: str = "app", **settings: Any) -> Json:  # noqa: ANN401 - any field of a spec
        """The settings are fields of the spec, except `chart`, which is only the chart's name."""
        spec = {"interval": "10m", "timeout": "9s", **settings}
        spec["values"] = {"tag": "a", **settings.get("values", {})}
        if "chartRef" not in settings:
            source = {"kind": "HelmRepository", "name": "charts"}
            spec["chart"] = {"spec": {"chart": settings.get("chart", "app"), "sourceRef": source}}
        return {
            "apiVersion": "helm.toolkit.fluxcd.io/v2",
            "kind": "HelmRelease",
            "metadata": {"name": name, "namespace": self.namespace},
            "spec": spec,
        }

    def create(self, name: str = "app", **settings: object) -> None:
        self.api.create(self._path, self.manifest(name, **settings))

    def change(self, name: str = "app", **spec: object) -> None:
        self._requests.append(self._resource_version())
        self.api.patch(f"{self._path}/{name}", {"spec": spec})

    def upgrade_to(self, tag: str) -> None:
        self.change(values={"tag": tag})

    def reconcile(self, name: str = "app", *requests: str) -> None:
        """Ask for a reconciliation, with further requests such as forceAt, and wait until it is handled."""
        token = str(time.time())
        annotations = {f"reconcile.fluxcd.io/{request}": token for request in ("requestedAt", *requests)}
        self.api.patch(f"{self._path}/{name}", {"metadata": {"annotations": annotations}})
        self.wait(
            lambda release: release["status"].get("lastHandledReconcileAt") == token, name, "reconciled"
        )

    def begin_deletion(self, name: str = "app") -> None:
        self.api.delete(f"{self._path}/{name}")

    def delete(self, name: str = "app") -> None:
        self.begin_deletion(name)
        self._wait_for(lambda: self._find(name) is None, f"{name} was not deleted")

    def fail(
        self, times: int, name: str = "app", tag: str = "a", role: str = "app", namespace: str | None = None
    ) -> None:
        """Make the next attempts of a Helm release fail. The role is `app`, `test` or a hook's name."""
        self._world.nodes.plan_failures(times, namespace or self.namespace, name, role, tag)

    @contextmanager
    def on_purpose(self, name: str = "app") -> Iterator[None]:
        """Removals and rollbacks within the block are a person's doing, and no remediation."""
        start = self._resource_version()
        yield
        time.sleep(1)
        self._on_purpose[name].append(range(start, self._resource_version() + 1))

    def run_helm(self, action: str, *flags: str) -> None:
        with self.on_purpose():
            run(["helm", action, "app", "--namespace", self.namespace, *flags], self.plane.environment)

    # Waiting

    def wait(self, test: Callable[[Json], bool], name: str = "app", goal: str = "as expected") -> None:
        def probe() -> bool:
            release = self._find(name)
            return release is not None and "status" in release and test(release)

        self._wait_for(probe, f"{name} was not {goal}")

    def wait_condition(self, kind: str, status: str = "True", name: str = "app") -> None:
        def has_condition(release: Json) -> bool:
            return any(
                condition["type"] == kind and condition["status"] == status
                for condition in _current_conditions(release)
            )

        self.wait(has_condition, name, f"{kind}={status}")

    def wait_ready(self, name: str = "app") -> None:
        self.wait_condition("Ready", name=name)

    def wait_stalled(self, name: str = "app") -> None:
        self.wait_condition("Stalled", name=name)

    def wait_settled(self, name: str = "app") -> None:
        """Until it is ready, stalled, or refused by Helm for good."""
        self.wait(lambda release: any(map(_is_final, _current_conditions(release))), name, "settled")

    def wait_seen(self, what: str, times: int = 1, name: str = "app") -> None:
        self._wait_for(
            lambda: self.times_seen(what, name) >= times, f"{name} was not seen {what} {times} times"
        )

    # Recording

    def times_seen(self, what: str, name: str = "app") -> int:
        return sum(fact.name == name and fact.what == what for fact in self._facts)

    def note_unwitnessed(self, what: str, name: str = "app") -> None:
        """A fact that follows from the script itself, and leaves nothing for a witness to see."""
        self._facts.append(Fact(self._resource_version(), name, what))

    def take_picture(self, label: str | None = None) -> None:
        picture = Picture.take(self._world, self.namespace)
        truth = {
            "about": self._about,
            "controller": self.controller.version,
            "releases": picture.truth(self._world, self._on_purpose),
            "claims": self._world.witnesses.truth_about_claims(
                self.namespace, self._requests, self._on_purpose["app"]
            ),
        }
        folder = self._out / (f"{self.namespace}--{label}" if label else self.namespace)
        picture.save(folder, self.controller, truth, all_events=self.keep_all_events)

    def _find(self, name: str) -> Json | None:
        return self.api.find(f"{self._path}/{name}")

    def _resource_version(self) -> int:
        return int(self.api.get(self._path)["metadata"]["resourceVersion"])

    def _wait_for(self, probe: Callable[[], bool], failure: str) -> None:
        def checked_probe() -> bool:
            self._world.check()
            return probe()

        wait_for(checked_probe, WAIT_SECONDS, failure, pause=0.4)


def _current_conditions(release: Json) -> list[Json]:
    return [
        condition
        for condition in release["status"].get("conditions", [])
        if condition.get("observedGeneration") == release["metadata"]["generation"]
    ]


def _is_final(condition: Json) -> bool:
    is_reached = condition["type"] in ("Ready", "Stalled") and condition["status"] == "True"
    return is_reached or "still in use" in condition["message"]
