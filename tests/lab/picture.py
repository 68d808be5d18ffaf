"""Saving one moment of one namespace: what kubectl prints, beside what the witnesses saw."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from common import Json, LabError
from controller import Controller
from witnesses import Fact
from world import World, concerns_helmrelease

ATTEMPTS = 12


@dataclass(frozen=True)
class Picture:
    namespace: str
    helmreleases: str
    events: str
    storage: str
    frames: list[Json]
    facts: list[Fact]

    @classmethod
    def take(cls, world: World, namespace: str) -> "Picture":
        """Taken again if a witness saw anything meanwhile, so that its parts tell of the same moment."""

        def get(*arguments: str) -> str:
            return world.plane.kubectl("get", *arguments, "--namespace", namespace, "--output=json")

        for _ in range(ATTEMPTS):
            time.sleep(1.2)
            facts = list(world.witnesses.facts[namespace])
            helmreleases = get("helmreleases")
            events = get("events")
            frames = list(world.frames[namespace])
            time.sleep(0.3)
            world.check()
            if world.witnesses.facts[namespace] == facts:
                storage = get("secrets", "--selector=owner=helm")
                return cls(namespace, helmreleases, events, storage, frames, facts)
        raise LabError(f"{namespace} never stood still")

    def truth(self, world: World, on_purpose: Mapping[str, list[range]]) -> list[Json]:
        return [
            world.witnesses.truth_about(release, self.facts, on_purpose.get(release["metadata"]["name"], []))
            for release in json.loads(self.helmreleases)["items"]
        ]

    def save(self, folder: Path, controller: Controller, truth: Json, *, all_events: bool) -> None:
        events = json.loads(self.events)
        events["items"] = [event for event in events["items"] if all_events or concerns_helmrelease(event)]
        files = {
            "helmreleases.json": self.helmreleases,
            "events.json": json.dumps(events, indent=4) + "\n",
            "storage.json": self.storage,
            "watch.jsonl": "".join(json.dumps(frame, separators=(",", ":")) + "\n" for frame in self.frames),
            "controller.log": controller.log_about(self.namespace),
            "truth.json": json.dumps(truth, indent=2) + "\n",
        }
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (folder / name).write_text(text)
