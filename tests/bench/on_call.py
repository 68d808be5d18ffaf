"""What `impact` and `audit` cost in a large cluster, and what the policies of `protect` add to a deletion."""

import base64
import gzip
import json
import os
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from measure import LAB, Bench, Job, cluster_with, compare, make_fleet, print_growth, print_header, print_row

sys.path.append(str(LAB))
from api import CORE, HELM, Api
from common import Json
from controlplane import ControlPlane
from merge_model import KUSTOMIZE, definition, manifest

KUSTOMIZATIONS, RELEASES_IN_EACH = 200, 10
OTHER_CRDS, DELETIONS = 50, 300
CLAIM = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
DATABASES = "/apis/postgresql.cnpg.io/v1"


def running_plane() -> ControlPlane:
    plane = ControlPlane(Path(os.environ["KUBECONFIG"]).parent)
    plane.install_kustomize_crd(
        [definition("postgresql.cnpg.io", "Cluster"), definition("a.example", "Widget")]
    )
    return plane


def add_release(api: Api, namespace: str, name: str, labels: Json) -> None:
    """Gives a release of the fleet its labels, a claim with a volume, and Helm's Secret."""
    api.patch(f"{HELM}/namespaces/{namespace}/helmreleases/{name}", {"metadata": {"labels": labels}})
    release = api.get(f"{HELM}/namespaces/{namespace}/helmreleases/{name}")["status"]["history"][0]["name"]
    claim = manifest("v1", "PersistentVolumeClaim", namespace, name) | {
        "spec": CLAIM | {"volumeName": f"{namespace}-{name}"}
    }
    volume = {
        "accessModes": ["ReadWriteOnce"],
        "capacity": {"storage": "1Gi"},
        "persistentVolumeReclaimPolicy": "Delete",
    }
    volume |= {"csi": {"driver": "a.example", "volumeHandle": name}}
    stored = base64.b64encode(
        gzip.compress(json.dumps({"name": release, "manifest": json.dumps(claim)}).encode())
    )
    metadata = {
        "name": f"sh.helm.release.v1.{release}.v1",
        "labels": {"owner": "helm", "name": release, "status": "deployed"},
    }
    api.create(f"{CORE}/namespaces/{namespace}/persistentvolumeclaims", claim)
    api.create(f"{CORE}/persistentvolumes", {"metadata": {"name": f"{namespace}-{name}"}, "spec": volume})
    api.create(
        f"{CORE}/namespaces/{namespace}/secrets",
        {"metadata": metadata, "type": "helm.sh/release.v1", "stringData": {"release": stored.decode()}},
    )


def add_kustomization(api: Api, number: int) -> None:
    namespace, name = f"tenant-{number // 2}", f"apps{number}"
    releases = [f"app{number % 2 * RELEASES_IN_EACH + each}" for each in range(RELEASES_IN_EACH)]
    for release in releases:
        add_release(api, namespace, release, {f"{KUSTOMIZE}/name": name, f"{KUSTOMIZE}/namespace": "default"})
    path = f"/apis/{KUSTOMIZE}/v1/namespaces/default/kustomizations"
    spec = {"interval": "10m", "prune": True, "sourceRef": {"kind": "GitRepository", "name": "fleet"}}
    api.create(path, manifest(f"{KUSTOMIZE}/v1", "Kustomization", "default", name) | {"spec": spec})
    entries = [
        {"id": f"{namespace}_{each}_helm.toolkit.fluxcd.io_HelmRelease", "v": "v2"} for each in releases
    ]
    api.patch(f"{path}/{name}/status", {"status": {"inventory": {"entries": entries}}})


def measure_impacts(bench: Bench, remark: str) -> None:
    peer = {"`kubectl get hr NAME`": Job(["kubectl", "get", "hr", "app1", "-n", "tenant-1"])}
    for operand, volumes in (
        ("hr/tenant-1/app1", "a volume"),
        ("ks/default/apps2", "10 volumes"),
        ("ns/tenant-1", "20 volumes"),
    ):
        job = bench.check(operand, verb="impact")
        report = subprocess.run(job.command, capture_output=True, text=True, check=False).stdout
        if not report.partition("\n")[0].endswith(f"deletes {volumes}"):
            raise SystemExit(f"{job.command} printed {report}")
        bench.against(f"`impact {operand}`{remark}", job, peer, 11)


def impact(bench: Bench) -> None:
    fleet = make_fleet(
        bench.folder / "on-call", KUSTOMIZATIONS * RELEASES_IN_EACH, "--no-yaml", "--no-events"
    )
    with cluster_with(bench.folder, fleet), ThreadPoolExecutor(4) as pool:
        plane = running_plane()
        list(pool.map(lambda number: add_kustomization(plane.api, number), range(KUSTOMIZATIONS)))
        print_header("Work", "Peer", "`make`", "Static archive")
        measure_impacts(bench, "")
        plane.install_kustomize_crd(
            [definition(f"group{each}.example", "Widget") for each in range(OTHER_CRDS)]
        )
        measure_impacts(bench, f", with {OTHER_CRDS} more CRDs")


def audit(bench: Bench) -> None:
    job, costs = bench.check("-A", verb="audit"), []
    peer = {
        "`kubectl get hr,ks,pvc,pv -A -o json`": Job(["kubectl", "get", "hr,ks,pvc,pv", "-A", "-o", "json"])
    }
    print_header("Work", "Peer", "`make`", "Static archive")
    for count in (KUSTOMIZATIONS // 10, KUSTOMIZATIONS):
        releases = count * RELEASES_IN_EACH
        fleet = make_fleet(bench.folder / f"audit-{count}", releases, "--no-yaml", "--no-events")
        with cluster_with(bench.folder, fleet), ThreadPoolExecutor(4) as pool:
            list(pool.map(partial(add_kustomization, running_plane().api), range(count)))
            report = subprocess.run(job.command, capture_output=True, text=True, check=False).stdout
            if f"\n{releases} exposed in context lab. " not in report:
                raise SystemExit(f"{job.command} printed {report[-1000:]}")
            bench.against(f"`audit -A`, {releases:,} releases", job, peer, 5)
            costs += compare([job], 5)
    print_header("Work", "Small", "Ten times that", "Time grew", "Memory grew")
    print_growth("`audit -A`, 200 releases", *costs)


def deletion_seconds(api: Api, path: str, body: Json) -> float:
    api.create(path, body)
    start = time.perf_counter()
    api.delete(f"{path}/{body['metadata']['name']}")
    return time.perf_counter() - start


def protect(bench: Bench) -> None:
    """Two API servers take turns, and only the second has the policies."""
    kinds = [
        ("A ConfigMap", CORE, "v1", "ConfigMap", {}),
        ("A custom resource that holds no data", "/apis/a.example/v1", "a.example/v1", "Widget", {}),
        ("A claim that is allowed to go", CORE, "v1", "PersistentVolumeClaim", {"spec": CLAIM}),
        ("A database that is allowed to go", DATABASES, "postgresql.cnpg.io/v1", "Cluster", {}),
    ]
    with cluster_with(bench.folder):
        bare = running_plane()
        with cluster_with(bench.folder):
            protected = running_plane()
            policies = subprocess.run(
                [bench.program, "protect", "-A"], capture_output=True, text=True, check=True
            )
            protected.kubectl("apply", "-f", "-", stdin=policies.stdout)
            time.sleep(5)
            print_header("Deleting", "Without the policies", "With them", "Ratio")
            for about, root, version, kind, fields in kinds:
                path = f"{root}/namespaces/default/{kind.lower()}s"
                bodies = [
                    manifest(version, kind, "default", f"a{each}", {"remguard/allow-delete": "a"}) | fields
                    for each in range(DELETIONS)
                ]
                turns = [
                    [deletion_seconds(plane.api, path, body) for plane in (bare, protected)]
                    for body in bodies
                ]
                without, with_them = map(statistics.median, zip(*turns, strict=True))
                print_row(
                    about,
                    f"{without * 1e3:.2f} ms",
                    f"{with_them * 1e3:.2f} ms",
                    f"{with_them / without:.2f}",
                )
