#!/usr/bin/env python3
"""Usage: faulty_proxy.py UPSTREAM_PORT FAULT_FILE

Stands on loopback before `kubectl proxy`, and shows the fault that FAULT_FILE names at that moment. A change
of fault breaks the watches that it concerns. Prints its port.
"""

import json
import select
import socket
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

UPSTREAM = ("127.0.0.1", int(sys.argv[1]))
FAULT_FILE = Path(sys.argv[2])
EXPIRED = {
    "type": "ERROR",
    "object": {"kind": "Status", "reason": "Expired", "code": 410, "message": "too old"},
}


def fault_for(path: str) -> str:
    """The file holds the fault, and a part of the paths that it concerns."""
    fault, _, part = (FAULT_FILE.read_text() if FAULT_FILE.exists() else "").strip().partition(" ")
    return fault if part in path else ""


class Handler(BaseHTTPRequestHandler):
    def answer(self, code: int, body: bytes = b"") -> None:
        self.send_response(code)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def relay(self, path: str) -> None:
        with socket.create_connection(UPSTREAM) as upstream:
            upstream.sendall(f"GET {path} HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n".encode())
            while fault_for(self.path) in ("", "stale"):
                if select.select([upstream], [], [], 0.1)[0]:
                    if not (data := upstream.recv(65536)):
                        return
                    self.wfile.write(data)

    def do_GET(self) -> None:
        fault, is_watch = fault_for(self.path), "watch=1" in self.path
        if fault == "empty":
            self.answer(200)
        elif fault == "unavailable":
            self.answer(503)
        elif fault in ("expired", "hanging-list") and is_watch:
            self.answer(200, json.dumps(EXPIRED).encode() + b"\n")
        elif fault == "hanging-list":
            FAULT_FILE.with_name("hangs").touch()
            time.sleep(600)
        elif fault == "stale":
            # The oldest answer that the request allows.
            self.relay(self.path.replace("resourceVersionMatch=NotOlderThan", "resourceVersionMatch=Exact"))
        else:
            self.relay(self.path)

    def log_message(self, *_: object) -> None:
        pass


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    print(server.server_port, flush=True)
    server.serve_forever()
