#!/usr/bin/env python3
"""A stand-in for GitHub's API of comments, on loopback. It keeps them in FOLDER/comments.json."""

import json
import sys
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

FOLDER = Path(sys.argv[1])
COMMENTS = FOLDER / "comments.json"


class Comments(BaseHTTPRequestHandler):
    def answer(self, status: HTTPStatus, body: object) -> None:
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def do_GET(self) -> None:
        query = parse_qs(urlsplit(self.path).query)
        size, page = int(query["per_page"][0]), int(query["page"][0])
        self.answer(HTTPStatus.OK, json.loads(COMMENTS.read_text())[(page - 1) * size : page * size])

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["body"]
        comments = json.loads(COMMENTS.read_text())
        if self.headers["Authorization"] != "Bearer writer":
            self.answer(HTTPStatus.FORBIDDEN, {})
            return
        if (self.command, self.path) == ("POST", "/repos/team/fleet/issues/7/comments"):
            comments.append({"id": len(comments), "user": {"type": "Bot"}, "body": body})
        else:
            comments[int(self.path.removeprefix("/repos/team/fleet/issues/comments/"))]["body"] = body
        COMMENTS.write_text(json.dumps(comments))
        self.answer(HTTPStatus.OK, {})

    def do_PATCH(self) -> None:
        self.do_POST()


with HTTPServer(("127.0.0.1", 0), Comments) as server:
    (FOLDER / "address").write_text(f"http://127.0.0.1:{server.server_port}")
    server.serve_forever()
