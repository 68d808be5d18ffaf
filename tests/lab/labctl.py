#!/usr/bin/env python3
"""Run a real Kubernetes API server on 127.0.0.1 for the tests, and fill it with recordings.

All state is in DIR, and the servers keep running until `stop`. DIR/kubeconfig has two contexts: `lab`, an
administrator and the current one, and `limited`, whose user `limited` has no rights until given a Role.

Needs etcd, kube-apiserver, kubectl, flux and openssl on PATH. LAB_APISERVER_FLAGS adds flags to the server.
"""

import argparse
import sys
from pathlib import Path

import replay
import snapshot
from common import LabError, exit_on_sigterm, natural_number
from controlplane import ControlPlane


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add_command(name: str, summary: str, details: str = "") -> argparse.ArgumentParser:
        description = f"{summary[0].upper()}{summary[1:]}. {details}"
        command = commands.add_parser(name, help=summary, description=description)
        command.add_argument("directory", metavar="DIR", type=Path, help="where the lab keeps its state")
        return command

    start = add_command("start", "start etcd and kube-apiserver, and install Flux's CRDs")
    start.add_argument("--crd", metavar="FILE", type=Path, help="a HelmRelease CRD to use in place of flux's")

    add_command("stop", "stop whatever is running", "DIR and the logs in it are kept.")
    manager = add_command("start-manager", "start kube-controller-manager")
    manager.add_argument("controllers", metavar="CONTROLLER", nargs="+")
    add_command("stop-apiserver", "kill kube-apiserver, and leave etcd running")

    restart = add_command("start-apiserver", "start kube-apiserver again, on the same port and etcd")
    restart.add_argument(
        "--compact",
        action="store_true",
        help="first compact etcd's history, so that old watches get 410 Gone",
    )

    load = add_command(
        "load",
        "create a recording's HelmReleases and Events",
        "The server assigns uids, generations and creation times; statuses and Events are made to match the "
        "first two, and keep their own timestamps. Only a release recorded during deletion gets a finalizer.",
    )
    load.add_argument("folder", metavar="FOLDER", type=Path, help="holds helmreleases.json and events.json")

    play = add_command(
        "play",
        "replay a recording's watch frames as API writes",
        "Frames are counted from 0. A call continues an earlier load or play in the same namespace.",
    )
    play.add_argument("watch_file", metavar="WATCH_JSONL", type=Path, help="a recording's watch.jsonl")
    play.add_argument(
        "--from", dest="start", metavar="N", type=natural_number, default=0, help="the first frame"
    )
    play.add_argument("--to", dest="stop", metavar="N", type=natural_number, help="the frame to stop before")

    restore = add_command("restore", "create the objects that record_impacts.py or record_incidents.py saved")
    restore.add_argument("cases", metavar="CASE", type=Path, nargs="+")

    for command in (load, play):
        command.add_argument("--namespace", metavar="NS", help="move the recording to this namespace")
    return parser.parse_args()


def run_command(arguments: argparse.Namespace) -> None:
    plane = ControlPlane(arguments.directory)
    match arguments.command:
        case "start":
            plane.start(arguments.crd)
        case "stop":
            plane.stop()
        case "start-manager":
            plane.controllers = arguments.controllers
            plane.start_manager()
        case "stop-apiserver":
            plane.stop_apiserver()
        case "start-apiserver":
            plane.start_apiserver(compact=arguments.compact)
        case "load":
            replay.load(plane, arguments.folder, arguments.namespace)
        case "restore":
            snapshot.restore_cases(plane, arguments.cases)
        case "play":
            replay.play(plane, arguments.watch_file, arguments.namespace, arguments.start, arguments.stop)


def main() -> None:
    arguments = parse_arguments()
    exit_on_sigterm()
    try:
        run_command(arguments)
    except (LabError, OSError, ValueError) as error:
        sys.exit(f"labctl.py {arguments.command}: {error}")


if __name__ == "__main__":
    main()
