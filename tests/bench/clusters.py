"""What a run costs against a real API server, through the real kubectl."""

import base64
import json
import os
import re
import subprocess
from pathlib import Path

from measure import OLD_GUARD, RECORDINGS, Bench, Job, cluster_with, make_fleet, print_header, print_row

FAMILY = RECORDINGS / "child-teardown"
OTHER_SECRETS, SECRET_SIZE = 200, 21_000


def one_name(bench: Bench, work: str, name: str, namespace: str) -> None:
    peer = Job(["kubectl", "get", "hr", name, "-n", namespace])
    bench.against(work, bench.check(name, "-n", namespace), {"`kubectl get hr NAME`": peer}, 21)


def all_releases(bench: Bench) -> None:
    peers = {
        "`kubectl get hr -A -o json` into jq": Job(
            ["sh", "-c", f"kubectl get hr -A -o json | jq -r '{OLD_GUARD}'"]
        ),
        "`kubectl get --raw` of the releases": Job(
            ["kubectl", "get", "--raw", "/apis/helm.toolkit.fluxcd.io/v2/helmreleases"]
        ),
    }
    bench.against("`check -A`, 2,000 releases and their Events", bench.check("-A"), peers, 11)


def completion(bench: Bench) -> None:
    job = bench.check("check", "-A", "", verb="__complete", status=0)
    # Giving up would be quick too.
    offered = subprocess.run(job.command, check=True, capture_output=True).stdout.count(b"/app")
    if offered < 2_000:
        raise SystemExit(f"completion offered only {offered} names")
    peer = Job(["kubectl", "get", "hr", "-A", "-o", "name"])
    bench.against("Completing names with `-A`, 2,000 releases", job, {"`kubectl get hr -A -o name`": peer}, 9)


def store_secrets() -> None:
    """The family's own, and those of many other releases in its namespace."""
    secrets = json.loads((FAMILY / "storage.json").read_text())["items"]
    for secret in secrets:
        secret["metadata"] = {key: secret["metadata"][key] for key in ("name", "labels")}
    for number in range(OTHER_SECRETS):
        labels = {"name": f"other{number}", "owner": "helm", "status": "deployed", "version": "1"}
        metadata = {"name": f"sh.helm.release.v1.other{number}.v1", "labels": labels}
        data = {"release": base64.b64encode(os.urandom(SECRET_SIZE)).decode()}
        secrets.append({**secrets[0], "metadata": metadata, "data": data})
    listing = json.dumps({"apiVersion": "v1", "kind": "List", "items": secrets}).encode()
    command = ["kubectl", "create", "-n", FAMILY.name, "-f", "-"]
    subprocess.run(command, input=listing, check=True, stdout=subprocess.DEVNULL)


def size_of(path: str) -> int:
    return len(subprocess.run(["kubectl", "get", "--raw", path], check=True, capture_output=True).stdout)


def secret_bytes(job: Job, folder: Path) -> int:
    """Notes what the job asks kubectl for, and asks for the same again."""
    runs, kubectl = folder / "kubectl-runs", folder / "noting-kubectl"
    runs.unlink(missing_ok=True)
    kubectl.write_text(f'#!/bin/sh\necho "$*" >>"{runs}"\nexec kubectl "$@"\n')
    kubectl.chmod(0o755)
    environment = {**os.environ, "KUBECTL_PATH": str(kubectl)}
    run = subprocess.run(job.command, env=environment, capture_output=True, check=False)
    if run.returncode != job.status:
        raise SystemExit(f"{job.command} ended with status {run.returncode}, not {job.status}")
    return sum(size_of(path) for path in re.findall(r"/api/v1/\S*secrets\S*", runs.read_text()))


def secrets(bench: Bench) -> None:
    store_secrets()
    whole = size_of(f"/api/v1/namespaces/{FAMILY.name}/secrets?labelSelector=owner%3Dhelm,status%3Ddeployed")
    print_header("Work", "The namespace's current Helm Secrets", "Fetched", "Share")
    for verb, name, status in (("explain", "metrics-agent", 0), ("lint", "cluster", 1)):
        fetched = secret_bytes(bench.check(name, "-n", FAMILY.name, verb=verb, status=status), bench.folder)
        print_row(f"`{verb} NAME`", f"{whole:,} bytes", f"{fetched:,} bytes", f"1/{whole / fetched:.0f}")


def live(bench: Bench) -> None:
    print_header("Work", "Peer", "`make`", "Static archive")
    with cluster_with(bench.folder, FAMILY):
        one_name(bench, "`check NAME`, 7 releases", "cluster", FAMILY.name)
    fleet = make_fleet(bench.folder / "fleet", 2_000, "--no-yaml", "--family=tenants")
    with cluster_with(bench.folder, fleet, FAMILY):
        one_name(bench, "`check NAME` with 19 children, among 2,000 releases", "app0", "tenant-0")
        completion(bench)
        all_releases(bench)
        secrets(bench)
