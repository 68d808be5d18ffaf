#!/usr/bin/env python3
"""Usage: faulty_server.py FAULT HELMRELEASES_JSON

Answers list requests on loopback with a fault that a real API server can't be made to show. Prints its port.
"""

import json
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

FAULT = sys.argv[1]
RELEASES = json.loads(Path(sys.argv[2]).read_text())["items"]
DELAYS = {"silent": 600, "slow": 3}


def failure(code: int, reason: str) -> tuple[int, object]:
    return code, {"kind": "Status", "apiVersion": "v1", "status": "Failure", "reason": reason, "code": code}


def answer(path: str) -> tuple[int, object]:
    if "/events" in path:
        return failure(500, "InternalError") if FAULT == "failing-events" else (200, {"kind": "EventList"})
    if "continue=" in path:
        return failure(410, "Expired")
    metadata = {"continue": "more" if FAULT == "expired-page" else ""}
    return 200, {"items": RELEASES, "kind": "HelmReleaseList", "metadata": metadata}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        time.sleep(DELAYS.get(FAULT, 0))
        code, reply = answer(self.path)
        whole = json.dumps(reply).encode()
        sent = whole
        if "/helmreleases" in self.path:
            sent = {"dropped": whole[:-50], "truncated": whole[:-50], "empty": b""}.get(FAULT, whole)
        self.send_response(code)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(whole if FAULT == "dropped" else sent)))
        self.end_headers()
        self.wfile.write(sent)


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    print(server.server_port, flush=True)
    server.serve_forever()
