#!/usr/bin/env python3
"""Measure `lint --base` with empty caches and on a second run, beside a peer.

With no repository, the work is a one-line change among 80 apps with a local chart, and the peer is flate
if that is on PATH. With one, it is a commit of a local clone, and --root makes flux the peer.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

from measure import LAB, Job, compare, print_header, print_row
from repository import change_a_value, make_repository


def warm_up(job: Job, cache: Path) -> subprocess.CompletedProcess[str]:
    cache.mkdir()
    environment = os.environ | {"XDG_CACHE_HOME": str(cache)}
    return subprocess.run(
        job.command, cwd=job.folder, env=environment, input="", capture_output=True, text=True, check=False
    )


def print_cold_and_warm(work: str, jobs: list[Job], peer: str, rounds: int) -> None:
    """The first job is the plugin's, and a second is the peer's. Their caches are warm."""
    costs = compare([*(replace(job, cache=None) for job in jobs), *jobs], rounds)
    print_header("Work", "Caches", "Peer", "The plugin")
    for caches, (ours, *others) in (("Empty", costs[: len(jobs)]), ("Second run", costs[len(jobs) :])):
        if others:
            ratio = ours.seconds / others[0].seconds
            print_row(work, caches, f"{peer}: {others[0]}", f"{ours}: {ratio:.2f} times its time")
        else:
            print_row(work, caches, "None", ours)


def generated_change(program: str, folder: Path, rounds: int = 9) -> None:
    # No object in it has an address, so flate has nothing to fetch.
    root = folder / "charted-repository"
    make_repository(root, 80, with_chart=True)
    change_a_value(root)
    ours = Job([program, "lint", "-f", ".", "--base=HEAD"], folder=root, cache=folder / "our-cache")
    jobs = [ours]
    warm_up(ours, folder / "our-cache")
    if shutil.which("flate"):
        peer = Job(["flate", "diff", "all", "--path=.", "--base=HEAD"], 0, root, folder / "flate-cache")
        run = warm_up(peer, folder / "flate-cache")
        # Only the chart's template writes this text.
        if "size-1" not in run.stdout:
            raise SystemExit(f"flate did not render the change:\n{run.stdout}{run.stderr}")
        jobs.append(peer)
    print_cold_and_warm("`lint --base`, one line among 80 apps", jobs, "`flate diff all`", rounds)


def clone(repository: Path, commit: str, copy: Path) -> None:
    subprocess.run(["git", "clone", "--quiet", "--shared", "--no-checkout", repository, copy], check=True)
    subprocess.run(["git", "-C", copy, "checkout", "--quiet", "--detach", commit], check=True)
    # The plugin knows the repository's own sources by this address.
    if address := output_of("git", "-C", repository, "config", "--default=", "remote.origin.url"):
        subprocess.run(["git", "-C", copy, "remote", "set-url", "origin", address], check=True)


def output_of(*argv: str | Path) -> str:
    return subprocess.run(argv, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def flux_build(copy: Path, root: str) -> Job:
    fields = ".metadata.name, .spec.path, .spec.sourceRef.name"
    query = f'select(.kind == "Kustomization") | ({fields})'
    name, path, source = output_of("yq", "--no-doc", query, copy / root).split()[:3]
    flags = [f"--kustomization-file={root}", f"--path={path}", "--dry-run", "--recursive"]
    flags.append(f"--local-sources=GitRepository/flux-system/{source}=.")
    return Job(["flux", "build", "kustomization", name, *flags], folder=copy)


def real_change(options: argparse.Namespace, folder: Path) -> None:
    commit = output_of("git", "-C", options.repository, "rev-parse", "--short=10", options.commit)
    clone(options.repository, commit, folder / "ours")
    ours = Job([options.program, "lint", "-f", ".", "--base=HEAD^"], 0, folder / "ours", folder / "our-cache")
    run = warm_up(ours, folder / "our-cache")
    if not run.stdout:
        raise SystemExit(f"lint gave no report:\n{run.stderr}")
    jobs = [replace(ours, status=run.returncode)]
    if options.root:
        # flux writes into the tree that it builds.
        clone(options.repository, commit, folder / "peer")
        jobs.append(flux_build(folder / "peer", options.root))
    work = f"{options.repository.name} {commit}, exit status {run.returncode}"
    print_cold_and_warm(work, jobs, "`flux build --recursive`", options.rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=os.path.abspath)
    parser.add_argument("repository", nargs="?", type=lambda path: Path(path).resolve())
    parser.add_argument("commit", nargs="?", default="HEAD", help="it is compared with its parent")
    parser.add_argument("--root", metavar="FILE", help="the repository's file with the root Kustomization")
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    os.environ["KUBECONFIG"] = str(LAB.parent.resolve() / "fixtures/no-cluster.kubeconfig")
    with tempfile.TemporaryDirectory(prefix="remguard-bench-") as folder:
        if options.repository:
            real_change(options, Path(folder))
        else:
            generated_change(options.program, Path(folder), options.rounds)


if __name__ == "__main__":
    main()
