#!/usr/bin/env python3
"""Write a fleet for timing: N HelmReleases of real shape and size, one in 50 torn down, and their Events.

FOLDER gets helmreleases.json, helmreleases.yaml and events.json, as kubectl prints them. Release i, counted
from 0, is tenant-(i / 20)/app(i % 20). The YAML needs kubectl on PATH, but no cluster.
"""

import argparse
import json
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from string import Template

from common import PARENT_NAME_LABEL, PARENT_NAMESPACE_LABEL, Json, LabError, natural_number
from processes import run

RECORDINGS = Path(__file__).resolve().parent.parent / "recordings" / "v1.6.3"
RELEASES_PER_NAMESPACE = 20
TEARDOWN_EVERY = 50

Renderer = Callable[[Json], str]


def render_json(item: Json) -> str:
    return textwrap.indent(json.dumps(item, indent=4), " " * 8)


def render_yaml(item: Json) -> str:
    # Wrapped, so that kubectl indents it and folds its lines as it does an item of a List.
    wrapper = {"apiVersion": "v1", "kind": "Wrapper", "entries": [item], "metadata": {"name": "wrapper"}}
    argv = ["kubectl", "patch", "--local", "--filename=-", "--type=merge", "--patch={}", "--output=yaml"]
    text = run(argv, stdin=json.dumps(wrapper))
    return text.partition("\nentries:\n")[2].rpartition("kind: Wrapper\n")[0]


class Model:
    """A recorded release and its Events, with placeholders for what differs between their copies."""

    def __init__(self, recording: str) -> None:
        self._recording = recording
        (release,) = self._read_items("helmreleases.json")
        self._uid: str = release["metadata"]["uid"]
        self._enlarge(release)
        self.release = self._with_placeholders(release)
        self.events = [
            self._with_placeholders(event)
            for event in self._read_items("events.json")
            if event["involvedObject"]["kind"] == "HelmRelease"
        ]
        for event in self.events:
            event["metadata"]["name"] += "${repeat}"
            event["metadata"]["uid"] = "${serial}-${event_serial}" + self._uid[13:]

    def _read_items(self, file_name: str) -> list[Json]:
        items: list[Json] = json.loads((RECORDINGS / self._recording / file_name).read_text())["items"]
        return items

    def _enlarge(self, release: Json) -> None:
        """The lab's chart is far smaller than a real one."""
        release["spec"]["values"] = {
            f"part{number}": {
                "enabled": True,
                "image": f"example.invalid/part{number}:1.{number}",
                "replicas": number,
                "resources": {"cpu": "100m", "memory": "128Mi"},
            }
            for number in range(6)
        }
        release["status"]["inventory"]["entries"] += [
            {"id": f"{self._recording}_app-part{number}_apps_Deployment", "v": "v1"} for number in range(12)
        ]

    def _with_placeholders(self, recorded: Json) -> Json:
        text = json.dumps(recorded).replace("$", "$$")
        text = text.replace(self._recording, "${tenant}")
        text = text.replace(self._uid, "${serial}" + self._uid[8:])
        text = text.replace('"name": "app', '"name": "${name}')
        result: Json = json.loads(text)
        return result


@cache
def read_model(recording: str) -> Model:
    return Model(recording)


def model_of(index: int) -> Model:
    return read_model("clean-upgrades" if index % TEARDOWN_EVERY else "teardown-once")


@cache
def release_template(model: Model, render: Renderer, *, has_parent: bool) -> Template:
    metadata = dict(model.release["metadata"])
    if has_parent:
        metadata["labels"] = {PARENT_NAME_LABEL: "${parent_name}", PARENT_NAMESPACE_LABEL: "${parent_tenant}"}
    return Template(render({**model.release, "metadata": dict(sorted(metadata.items()))}))


@cache
def event_templates(model: Model) -> list[Template]:
    return [Template(render_json(event)) for event in model.events]


def identity(index: int) -> dict[str, str]:
    tenant, app = divmod(index, RELEASES_PER_NAMESPACE)
    return {"tenant": f"tenant-{tenant}", "name": f"app{app}", "serial": f"{index:08x}"}


def parent_of(index: int, family: str | None) -> int:
    """Its own index, if it has no parent."""
    first_of_tenant = index - index % RELEASES_PER_NAMESPACE
    return {None: index, "star": 0, "chain": max(index - 1, 0), "tenants": first_of_tenant}[family]


def releases(count: int, family: str | None, render: Renderer) -> Iterator[str]:
    for index in range(count):
        template = release_template(model_of(index), render, has_parent=parent_of(index, family) != index)
        parent = identity(parent_of(index, family))
        yield template.substitute(identity(index), parent_name=parent["name"], parent_tenant=parent["tenant"])


def events(release_count: int, per_release: int | None) -> Iterator[str]:
    for index in range(release_count):
        templates = event_templates(model_of(index))
        for number in range(len(templates) if per_release is None else per_release):
            # Extra Events repeat the last, a success, so that they add no teardown.
            is_extra = number >= len(templates)
            template = templates[-1 if is_extra else number]
            repeat = f"-{number}" if is_extra else ""
            yield template.substitute(identity(index), event_serial=f"{number:04x}", repeat=repeat)


def write_json_list(path: Path, items: Iterable[str]) -> None:
    with path.open("w") as output:
        output.write('{\n    "apiVersion": "v1",\n    "items": [')
        is_empty = True
        for item in items:
            output.write("\n" if is_empty else ",\n")
            output.write(item)
            is_empty = False
        output.write("]" if is_empty else "\n    ]")
        output.write(',\n    "kind": "List",\n    "metadata": {\n        "resourceVersion": ""\n    }\n}\n')


def write_yaml_list(path: Path, items: Iterable[str]) -> None:
    with path.open("w") as output:
        output.write("apiVersion: v1\nitems:")
        is_empty = True
        for item in items:
            output.write("\n" if is_empty else "")
            output.write(item)
            is_empty = False
        output.write(" []\n" if is_empty else "")
        output.write('kind: List\nmetadata:\n  resourceVersion: ""\n')


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("count", metavar="N", type=natural_number, help="how many releases")
    parser.add_argument("folder", metavar="FOLDER", type=Path, help="created if it is missing")
    parser.add_argument("--no-yaml", action="store_true", help="leave out helmreleases.yaml")
    parser.add_argument("--no-events", action="store_true", help="leave out events.json")
    parser.add_argument(
        "--events-per-release",
        metavar="N",
        type=natural_number,
        help="cut each release's recorded Events to N, or repeat its last one until there are N",
    )
    parser.add_argument(
        "--family",
        choices=("star", "chain", "tenants"),
        help="make each release a child of tenant-0/app0 (star), of the one before it (chain), or of its "
        "namespace's app0 (tenants)",
    )
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    folder, count, family = arguments.folder, arguments.count, arguments.family
    try:
        folder.mkdir(parents=True, exist_ok=True)
        write_json_list(folder / "helmreleases.json", releases(count, family, render_json))
        if not arguments.no_events:
            write_json_list(folder / "events.json", events(count, arguments.events_per_release))
        if not arguments.no_yaml:
            write_yaml_list(folder / "helmreleases.yaml", releases(count, family, render_yaml))
    except (LabError, OSError) as error:
        sys.exit(f"fleet.py: {error}")


if __name__ == "__main__":
    main()
