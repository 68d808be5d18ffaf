"""The helm-controller that is being recorded."""

import http.client
import re
import signal
import time
from contextlib import closing
from http import HTTPStatus

from api import LOOPBACK
from controlplane import START_SECONDS, ControlPlane
from processes import Server, free_ports

# Stack traces name the folder in which the controller was built.
BUILD_FOLDER = re.compile(r'(\\t)/[^"\\]*/')
CACHE_SYNC_SECONDS = 3


class Controller:
    def __init__(self, plane: ControlPlane, program: str, version: str) -> None:
        self.version = version
        self._plane = plane
        self._program = program
        self._server = Server(plane.directory, "helm-controller")

    def restart(self, *flags: str) -> None:
        """Kill it if it is running, and start it with these extra flags."""
        self.stop()
        (health_port,) = free_ports(1)
        argv = [
            self._program,
            "--metrics-addr=0",
            f"--health-addr={LOOPBACK}:{health_port}",
            "--concurrent=40",
            "--requeue-dependency=3s",
            "--max-retry-delay=8s",
            *flags,
        ]
        self._server.start(argv, self._plane.environment)
        self._server.wait_until(lambda: _is_ready(health_port), START_SECONDS)
        time.sleep(CACHE_SYNC_SECONDS)  # It reports ready before it has filled its caches.

    def stop(self) -> None:
        self._server.kill()

    def terminate(self) -> None:
        """As the deletion of its pod does."""
        self._server.kill(signal.SIGTERM)

    def log_about(self, namespace: str) -> str:
        mark = f'"namespace":"{namespace}"'
        with self._server.log.open() as log:
            return "".join(BUILD_FOLDER.sub(r"\1", line) for line in log if mark in line)


def _is_ready(health_port: int) -> bool:
    try:
        with closing(http.client.HTTPConnection(LOOPBACK, health_port, timeout=5)) as connection:
            connection.request("GET", "/readyz")
            return connection.getresponse().status == HTTPStatus.OK
    except (OSError, http.client.HTTPException):
        return False
