"""A loopback stand-in for the API server that sends any number of frames."""

import json
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socket import socket
from socketserver import BaseServer
from urllib.parse import parse_qs, urlsplit

# From a kind and the last version that the client has, to the lines of a watch.
Frames = Callable[[str, int], Iterator[bytes]]


class Handler(BaseHTTPRequestHandler):
    """Lists are empty, a watch gets `frames`, and a ConfigMap is taken as it comes."""

    def __init__(
        self,
        frames: Frames,
        sizes: dict[str, int],
        request: socket,
        peer: tuple[str, int],
        server: BaseServer,
    ) -> None:
        self.frames, self.sizes = frames, sizes
        super().__init__(request, peer, server)

    def reply(self, document: object = None) -> None:
        self.send_response(200)
        self.end_headers()
        if document:
            self.wfile.write(json.dumps(document).encode())

    def do_GET(self) -> None:
        query = parse_qs(urlsplit(self.path).query)
        kind = "Event" if "/events" in self.path else "HelmRelease"
        if "watch" not in query:
            self.reply({"kind": f"{kind}List", "metadata": {"resourceVersion": "0"}})
            return
        self.reply()
        if query["timeoutSeconds"] != ["1"]:
            with suppress(ConnectionError):
                self.wfile.writelines(self.frames(kind, int(query["resourceVersion"][0])))
        time.sleep(int(query["timeoutSeconds"][0]))

    def do_PUT(self) -> None:
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:size]
        self.rfile.readline()
        metadata = json.loads(body)["metadata"]
        self.sizes[metadata["name"]] = len(body)
        self.reply({"kind": "ConfigMap", "metadata": {**metadata, "resourceVersion": "1"}})

    def do_POST(self) -> None:
        self.do_PUT()

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def serving(frames: Frames) -> Iterator[tuple[str, dict[str, int]]]:
    """Gives the address, and the size of each ConfigMap as last written."""
    sizes: dict[str, int] = {}
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, frames, sizes))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}", sizes
    finally:
        server.shutdown()
