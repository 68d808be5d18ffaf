#!/usr/bin/env python3
"""Usage: chart_server.py FOLDER. Serves it on loopback, and below /private/ only with the login user:hunter2.

Prints its port, and then the path of each request.
"""

import base64
import functools
import sys
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

LOGIN = "Basic " + base64.b64encode(b"user:hunter2").decode()


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self) -> None:
        print(self.path, flush=True)
        if self.path.startswith("/private/") and self.headers.get("Authorization") != LOGIN:
            self.send_error(401)
        else:
            super().do_GET()


server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=sys.argv[1]))
print(server.server_port, flush=True)
server.serve_forever()
