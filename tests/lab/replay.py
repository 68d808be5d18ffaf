"""Putting a recording into a control plane: its final picture at once, or its watch frame by frame."""

import json
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from common import Json, LabError
from controlplane import ControlPlane
from relocate import relocate
from writer import Writer

LOAD_THREADS = 6


def load(plane: ControlPlane, folder: Path, namespace: str | None) -> None:
    releases = _read_items(folder / "helmreleases.json")
    events_file = folder / "events.json"
    events = _read_items(events_file) if events_file.exists() else []
    with _writing(plane, releases + events, namespace) as writer, ThreadPoolExecutor(LOAD_THREADS) as pool:
        # Events need the releases' new uids, so the releases are finished first.
        list(pool.map(writer.create_release, releases))
        list(pool.map(writer.write_event, events))


def play(plane: ControlPlane, watch_file: Path, namespace: str | None, start: int, stop: int | None) -> None:
    frames = [json.loads(line) for line in watch_file.read_text().splitlines() if line][start:stop]
    with _writing(plane, [frame["object"] for frame in frames], namespace) as writer:
        actions = {
            ("HelmRelease", "ADDED"): writer.create_release,
            ("HelmRelease", "MODIFIED"): writer.update_release,
            ("HelmRelease", "DELETED"): writer.delete_release,
            ("Event", "ADDED"): writer.write_event,
            ("Event", "MODIFIED"): writer.write_event,
            ("Event", "DELETED"): writer.delete_event,
        }
        for number, frame in enumerate(frames, start):
            try:
                actions[frame["object"]["kind"], frame["type"]](frame["object"])
            except LabError as error:
                raise LabError(f"frame {number}: {error}") from None


def _read_items(path: Path) -> list[Json]:
    items: list[Json] = json.loads(path.read_text())["items"]
    return items


@contextmanager
def _writing(plane: ControlPlane, objects: Sequence[Json], namespace: str | None) -> Iterator[Writer]:
    if namespace:
        relocate(objects, namespace)
    # Named after the port, so that a control plane started anew in the directory inherits no uids.
    writer = Writer(plane.api, plane.directory / f"uids-{plane.settings.api_port}")
    for name in sorted({recorded["metadata"]["namespace"] for recorded in objects}):
        writer.open_namespace(name)
    try:
        yield writer
    finally:
        writer.save_uids()
