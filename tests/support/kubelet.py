#!/usr/bin/env python3
"""A loopback stand-in for the kubelet, which serves logs: FOLDER/POD.log, and FOLDER/POD.previous.log.

Usage: kubelet.py FOLDER CERTIFICATE KEY. It prints its port.
"""

import ssl
import sys
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        _, _, _, pod, container = path.split("/")
        log = Path(sys.argv[1]) / f"{pod}{'.previous' if 'previous=true' in query else ''}.log"
        if container != "manager" or not log.exists():
            self.send_error(HTTPStatus.BAD_REQUEST)
            return
        self.send_response(HTTPStatus.OK)
        self.end_headers()
        self.wfile.write(log.read_bytes())


def main() -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(sys.argv[2], sys.argv[3])
    server.socket = context.wrap_socket(server.socket, server_side=True)
    print(server.server_port, flush=True)
    server.serve_forever()


if __name__ == "__main__":
    main()
