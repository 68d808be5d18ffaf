"""A small client for a Kubernetes API server on loopback."""

import http.client
import json
import ssl
import threading
from collections.abc import Iterator
from contextlib import closing
from http import HTTPStatus
from pathlib import Path

from common import Json, LabError

LOOPBACK = "127.0.0.1"
CORE = "/api/v1"
HELM = "/apis/helm.toolkit.fluxcd.io/v2"
SOURCE = "/apis/source.toolkit.fluxcd.io/v1"
REQUEST_SECONDS = 60


class ApiError(LabError):
    def __init__(self, request: str, status: int, reply: bytes) -> None:
        super().__init__(f"{request}: {status} {reply.decode(errors='replace')[:600].strip()}")
        self.status = status


class Api:
    """May be shared by threads: each keeps a connection of its own alive."""

    def __init__(self, port: int, token: str, certificate: Path) -> None:
        self._port = port
        self._authorization = {"Authorization": f"Bearer {token}"}
        self._tls = ssl.create_default_context(cafile=certificate)
        self._thread = threading.local()

    def get(self, path: str) -> Json:
        return self._call("GET", path)

    def find(self, path: str) -> Json | None:
        """Like get, but None if the object is not there."""
        try:
            return self.get(path)
        except ApiError as error:
            if error.status != HTTPStatus.NOT_FOUND:
                raise
            return None

    def create(self, path: str, body: Json) -> Json:
        return self._call("POST", path, body)

    def replace(self, path: str, body: Json) -> Json:
        return self._call("PUT", path, body)

    def patch(self, path: str, body: Json) -> Json:
        return self._call("PATCH", path, body)

    def patch_if_there(self, path: str, body: Json) -> Json | None:
        try:
            return self.patch(path, body)
        except ApiError as error:
            if error.status != HTTPStatus.NOT_FOUND:
                raise
            return None

    def delete(self, path: str) -> Json:
        return self._call("DELETE", path)

    def ensure_namespace(self, name: str) -> None:
        try:
            self.create(f"{CORE}/namespaces", {"metadata": {"name": name}})
        except ApiError as error:
            if error.status != HTTPStatus.CONFLICT:
                raise

    def serves(self, path: str) -> bool:
        try:
            self._exchange("GET", path, None)
        except (OSError, http.client.HTTPException, ApiError):
            return False
        return True

    def watch(self, path: str, resource_version: str) -> Iterator[Json]:
        """Yield watch frames until the server ends the watch."""
        with closing(self._connect(timeout=None)) as connection:
            query = f"?watch=1&allowWatchBookmarks=1&resourceVersion={resource_version}"
            connection.request("GET", path + query, headers=self._authorization)
            response = connection.getresponse()
            if response.status != HTTPStatus.OK:
                raise ApiError(f"watch {path}", response.status, response.read())
            for line in response:
                yield json.loads(line)

    def _connect(self, timeout: float | None) -> http.client.HTTPSConnection:
        return http.client.HTTPSConnection(LOOPBACK, self._port, context=self._tls, timeout=timeout)

    def _call(self, method: str, path: str, body: Json | None = None) -> Json:
        reply: Json = json.loads(self._exchange(method, path, body))
        return reply

    def _exchange(self, method: str, path: str, body: Json | None) -> bytes:
        if not hasattr(self._thread, "connection"):
            self._thread.connection = self._connect(REQUEST_SECONDS)
        connection: http.client.HTTPSConnection = self._thread.connection
        was_open = connection.sock is not None
        try:
            return self._send(connection, method, path, body)
        except (ConnectionError, ssl.SSLEOFError):
            if not was_open:
                raise
            # The server closes connections that have been idle for a while.
            return self._send(connection, method, path, body)

    def _send(
        self, connection: http.client.HTTPSConnection, method: str, path: str, body: Json | None
    ) -> bytes:
        content_type = "application/merge-patch+json" if method == "PATCH" else "application/json"
        content = None if body is None else json.dumps(body).encode()
        try:
            connection.request(method, path, content, {**self._authorization, "Content-Type": content_type})
            response = connection.getresponse()
            reply = response.read()
        except (OSError, http.client.HTTPException):
            connection.close()  # The next request opens it again.
            raise
        if response.status >= HTTPStatus.MULTIPLE_CHOICES:
            raise ApiError(f"{method} {path}", response.status, reply)
        return reply
