"""Flux's three controllers on a control plane, and a witness of what each commit deletes."""

import json
import signal
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from api import CORE, HELM, LOOPBACK, SOURCE, ApiError
from common import Json, LabError
from controlplane import VOLUME_CONTROLLERS, ControlPlane
from git_server import serve_git
from merge_model import KUSTOMIZE, URL, Repository, definition, manifest
from merge_sets import OPERATOR
from processes import Server, free_ports, run
from workloads import Workloads

QUIET_SECONDS = 8
LONGEST_SECONDS = 300
GIT = ["git", "-c", "user.name=lab", "-c", "user.email=lab@example.invalid"]
CLAIMS = f"{CORE}/persistentvolumeclaims"
REQUESTED_AT = "reconcile.fluxcd.io/requestedAt"
OWNERS = [
    f"/apis/{KUSTOMIZE}/v1/kustomizations",
    f"{HELM}/helmreleases",
    f"{SOURCE}/helmcharts",
    f"/apis/{OPERATOR}/v1/resourcesets",
]


def is_at_work(owner: Json) -> bool:
    status, asked = owner.get("status", {}), owner["metadata"].get("annotations", {}).get(REQUESTED_AT)
    is_due = asked and owner["kind"] == "Kustomization" and asked != status.get("lastHandledReconcileAt")
    return bool(is_due) or any(each["status"] == "Unknown" for each in status.get("conditions", []))


class MergeCluster:
    def __init__(self, folder: Path, programs: Path, *, with_workloads: bool = False) -> None:
        self.plane = ControlPlane(folder / "plane")
        self.plane.controllers += [VOLUME_CONTROLLERS] if with_workloads else []
        self._with_workloads = with_workloads
        self.waits_for_pods = False
        self._programs = programs
        self.has_operator = (programs / "flux-operator").exists()
        self._commands: dict[str, list[str]] = {}
        self._repositories = folder / "git"
        self._address = serve_git(self._repositories)
        names = ("source-controller", "kustomize-controller", "helm-controller")
        self._controllers = [Server(self.plane.directory, name) for name in names]

    def start(self) -> None:
        self.plane.start(with_controllers=True)
        documents = [definition("postgresql.cnpg.io", "Cluster")]
        for name in ("block", "files", "fast"):
            storage_class = manifest("storage.k8s.io/v1", "StorageClass", "", name)
            documents.append(
                storage_class | {"provisioner": "none.example/none", "allowVolumeExpansion": True}
            )
        self.plane.install_kustomize_crd(documents)
        if (definitions := self._programs / "crds").is_dir():
            self.plane.kubectl("apply", "--server-side", "--force-conflicts", "-f", str(definitions))
            self.plane.wait_until_established()
        if self._with_workloads:
            self.workloads = Workloads(self.plane)
        for controller in self._controllers:
            health, storage = (f"{LOOPBACK}:{port}" for port in free_ports(2))
            flags = [
                "--metrics-addr=0",
                f"--health-addr={health}",
                "--concurrent=20",
                "--requeue-dependency=2s",
                "--max-retry-delay=3s",
            ]
            if controller.name == "source-controller":
                (self.plane.directory / "artifacts").mkdir(exist_ok=True)
                flags += [
                    f"--storage-path={self.plane.directory}/artifacts",
                    f"--storage-addr={storage}",
                    f"--storage-adv-addr={storage}",
                ]
            self._commands[controller.name] = [str(self._programs / controller.name), *flags]
            controller.start(self._commands[controller.name], self.plane.environment)
        if self.has_operator:
            self._start_operator()

    def restart(self, name: str, how: signal.Signals) -> None:
        controller = Server(self.plane.directory, name)
        controller.kill(how)
        controller.start(self._commands[name], self.plane.environment)

    def _start_operator(self) -> None:
        self.plane.api.ensure_namespace("flux-system")
        operator = Server(self.plane.directory, "flux-operator")
        self._controllers.append(operator)
        flags = [
            "--metrics-addr=0",
            f"--health-addr={LOOPBACK}:{free_ports(1)[0]}",
            "--web-server-port=0",
            "--enable-leader-election=false",
            f"--storage-path={self.plane.directory}",
        ]
        settings = {"RUNTIME_NAMESPACE": "flux-system", "GODEBUG": "fips140=on"}
        operator.start([str(self._programs / operator.name), *flags], self.plane.environment | settings)

    def stop(self) -> None:
        for controller in self._controllers:
            controller.kill()
        self.plane.stop()

    def merge(self, repositories: list[Repository]) -> dict[str, str]:
        """Commit each, let Flux finish, and return the uid of each object that holds data."""
        return self.wait_for_rest(repositories, self.push(repositories))

    def wait_for_rest(
        self, repositories: list[Repository], commits: Mapping[str, str] = {}
    ) -> dict[str, str]:
        deadline, last, since = time.monotonic() + LONGEST_SECONDS, None, time.monotonic()
        busy: set[str] = set()  # at each look since then; one that fails is at work again and again
        while busy or time.monotonic() < since + QUIET_SECONDS:
            if time.monotonic() > deadline:
                raise LabError(f"Flux did not come to rest within {LONGEST_SECONDS} s")
            time.sleep(1)
            if not self._with_workloads:
                self._bind_claims()
            pods = [pod["metadata"]["uid"] for pod in self.items(f"{CORE}/pods") if self.waits_for_pods]
            state = (self.witness(repositories), self._progress(), pods)
            if state != last or not self._has_fetched(commits):
                last, since, busy = state, time.monotonic(), self._busy()
            busy &= self._busy()
        return self.witness(repositories)

    def push(self, repositories: list[Repository]) -> dict[str, str]:
        """Return each commit, by the namespace of its source."""
        commits = {each.namespace("flux"): self.commit(each) for each in repositories}
        for repository in repositories:
            self.announce(repository)
        return commits

    def reconcile_all(self, repositories: list[Repository]) -> None:
        """In place of the next interval."""
        asked = {"metadata": {"annotations": {REQUESTED_AT: str(time.time())}}}
        prefixes = tuple(f"{each.prefix}-" for each in repositories)
        for path in OWNERS:
            group, resource = path.rsplit("/", 1)
            for owner in self.items(path):
                namespace, name = owner["metadata"]["namespace"], owner["metadata"]["name"]
                if namespace.startswith(prefixes) and resource != "helmcharts":
                    self.plane.api.patch_if_there(f"{group}/namespaces/{namespace}/{resource}/{name}", asked)

    def commit(self, repository: Repository) -> str:
        folder = self._repositories / repository.prefix
        git = [*GIT, "-C", str(folder)]
        folder.mkdir(parents=True, exist_ok=True)
        run([*git, "init", "--initial-branch=main"])
        run([*git, "rm", "-r", "--ignore-unmatch", "."])
        for name, text in repository.files().items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text.replace(URL, self._address))
        run([*git, "add", "--all"])
        run([*git, "commit", "--allow-empty", f"--message=Change at {time.time():.3f}"])
        run([*git, "tag", f"v{run([*git, 'rev-list', '--count', 'HEAD']).strip()}"])
        return run([*git, "rev-parse", "HEAD"]).strip()

    def announce(self, repository: Repository) -> None:
        api, namespace = self.plane.api, repository.namespace("flux")
        sources = f"{SOURCE}/namespaces/{namespace}/gitrepositories"
        if api.find(f"{CORE}/namespaces/{namespace}"):
            asked = {REQUESTED_AT: str(time.time())}
            api.patch_if_there(f"{sources}/flux-system", {"metadata": {"annotations": asked}})
            return
        api.ensure_namespace(namespace)
        source, root = json.loads(json.dumps(repository.bootstrap()).replace(URL, self._address))
        api.create(sources, source)
        api.create(f"/apis/{KUSTOMIZE}/v1/namespaces/{namespace}/kustomizations", root)

    def items(self, path: str) -> list[Json]:
        items: list[Json] = (self.plane.api.find(path) or {}).get("items", [])
        return items

    def _has_fetched(self, commits: Mapping[str, str]) -> bool:
        return all(
            source.get("status", {})
            .get("artifact", {})
            .get("revision", "")
            .endswith(commits[source["metadata"]["namespace"]])
            for source in self.items(f"{SOURCE}/gitrepositories")
            if source["metadata"]["namespace"] in commits
            and not {"tag", "semver"} & source["spec"]["ref"].keys()
        )

    def _progress(self) -> list[object]:
        fields = ("lastAppliedRevision", "lastAttemptedRevision", "observedGeneration", "history")
        return [
            (
                owner["metadata"]["uid"],
                [
                    len(value) if isinstance(value, list) else value
                    for value in map(owner.get("status", {}).get, fields)
                ],
            )
            for path in OWNERS
            for owner in self.items(path)
        ]

    def _busy(self) -> set[str]:
        owners = [owner for path in OWNERS if self.waits_for_pods for owner in self.items(path)]
        return {owner["metadata"]["uid"] for owner in owners if is_at_work(owner)}

    def _bind_claims(self) -> None:
        """The API server lets only a bound claim grow."""
        for claim in self.items(CLAIMS):
            if claim["status"]["phase"] != "Bound":
                path = "{}/namespaces/{namespace}/persistentvolumeclaims/{name}/status".format(
                    CORE, **claim["metadata"]
                )
                with suppress(ApiError):
                    self.plane.api.patch(
                        path,
                        {"status": {"phase": "Bound", "capacity": claim["spec"]["resources"]["requests"]}},
                    )

    def witness(self, repositories: list[Repository]) -> dict[str, str]:
        lists = [("PersistentVolumeClaim", CLAIMS), ("Cluster", "/apis/postgresql.cnpg.io/v1/clusters")]
        lists += [("Ledger", f"/apis/{each.prefix}.example/v1/ledgers") for each in repositories]
        return {
            "{}/{namespace}/{name}".format(kind, **each["metadata"]): each["metadata"]["uid"]
            for kind, path in lists
            for each in self.items(path)
            if "deletionTimestamp" not in each["metadata"]
        }

    def unready(self) -> dict[str, str]:
        """Why a Kustomization or a release is not ready, by its namespace."""
        unseen = [{"type": "Ready", "status": "Unknown", "message": "it has not been reconciled"}]
        return {
            owner["metadata"]["namespace"]: condition["message"]
            for path in OWNERS
            for owner in self.items(path)
            for condition in owner.get("status", {}).get("conditions", unseen)
            if condition["type"] == "Ready" and condition["status"] != "True"
        }
