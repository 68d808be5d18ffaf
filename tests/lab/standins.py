"""Stand-ins for what the control plane lacks: source-controller and nodes."""

import hashlib
import threading
from collections import Counter
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import chart
import claims
from api import CORE, LOOPBACK, SOURCE, Api
from common import Json

ANY_TIME = "2026-01-01T00:00:00Z"


class ChartSource:
    """Serves the lab's chart, and marks every HelmChart that asks for it as ready."""

    def __init__(self, api: Api) -> None:
        self._api = api
        archives = self._archives = {f"{name}-1.0.0.tgz": chart.archive(name) for name in ("app", "other")}

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                archive = archives[self.path[1:]]
                self.send_response(HTTPStatus.OK)
                self.send_header("Content-Length", str(len(archive)))
                self.end_headers()
                self.wfile.write(archive)

            def log_message(self, *_: object) -> None:
                pass

        self._server = ThreadingHTTPServer((LOOPBACK, 0), Handler)
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def on_helmchart(self, change: str, helmchart: Json) -> None:
        generation = helmchart["metadata"]["generation"]
        is_current = helmchart.get("status", {}).get("observedGeneration") == generation
        file = f"{helmchart['spec']['chart']}-1.0.0.tgz"
        if change == "DELETED" or file not in self._archives or is_current:
            return
        ready = {
            "type": "Ready",
            "status": "True",
            "reason": "ChartPullSucceeded",
            "message": "pulled",
            "lastTransitionTime": ANY_TIME,
            "observedGeneration": generation,
        }
        artifact = {
            "url": f"http://{LOOPBACK}:{self._server.server_port}/{file}",
            "path": file,
            "revision": "1.0.0",
            "digest": f"sha256:{hashlib.sha256(self._archives[file]).hexdigest()}",
            "lastUpdateTime": ANY_TIME,
        }
        status = {"observedGeneration": generation, "conditions": [ready], "artifact": artifact}
        _patch_status(self._api, SOURCE, "helmcharts", helmchart, status)


class Nodes:
    """Gives each attempt its scripted fate: a failing app pod never gets ready, any other pod exits 1."""

    def __init__(self, api: Api, on_failed_test: Callable[[Json], None]) -> None:
        self._api = api
        self._on_failed_test = on_failed_test
        self._failures_left: Counter[tuple[str, str, str, str]] = Counter()
        self._succeeds: dict[str, bool] = {}  # by the uid of the attempt

    def plan_failures(self, times: int, namespace: str, release: str, role: str, tag: str) -> None:
        self._failures_left[namespace, release, role, tag] = times

    def on_pod(self, change: str, pod: Json) -> None:
        if change != "ADDED":
            return
        role = pod["metadata"]["annotations"]["lab/role"]
        succeeds = self._decide(pod["metadata"], role)
        if role != "app":
            claims.delete_victim(self._api, pod)
            finished = self._set_status(pod, {"phase": "Succeeded" if succeeds else "Failed"})
            if finished and role == "test" and not succeeds:
                self._on_failed_test(finished)
        elif succeeds:
            ready = {"type": "Ready", "status": "True", "lastTransitionTime": ANY_TIME}
            self._set_status(pod, {"phase": "Running", "conditions": [ready]})

    def on_claim(self, change: str, claim: Json) -> None:
        if change == "ADDED":
            _patch_status(self._api, CORE, "persistentvolumeclaims", claim, {"phase": "Bound"})

    def _decide(self, metadata: Json, role: str) -> bool:
        # All the pods of one ReplicaSet are one attempt.
        attempt = metadata["ownerReferences"][0]["uid"] if role == "app" else metadata["uid"]
        if attempt not in self._succeeds:
            key = (metadata["namespace"], metadata["labels"]["app"], role, metadata["annotations"]["lab/tag"])
            self._succeeds[attempt] = self._failures_left[key] <= 0
            self._failures_left[key] -= 1
        return self._succeeds[attempt]

    def _set_status(self, pod: Json, status: Json) -> Json | None:
        return _patch_status(self._api, CORE, "pods", pod, status)


def _patch_status(api: Api, group: str, resource: str, target: Json, status: Json) -> Json | None:
    """Return the patched object, or None if it has been deleted since it was seen."""
    metadata = target["metadata"]
    path = f"{group}/namespaces/{metadata['namespace']}/{resource}/{metadata['name']}/status"
    return api.patch_if_there(path, {"status": status})
