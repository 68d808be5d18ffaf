"""A loopback stand-in for the API server that sends any number of frames about the same releases."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

RECORDING = Path(__file__).parent.parent / "recordings/v1.6.3/teardown-once/watch.jsonl"
START = 1_800_000_000
RELEASES = 20


def frames(kind: str, first: int, total: int) -> Iterator[bytes]:
    """The recording over and over, for each release in turn. Each Event is a new one."""
    models = [json.loads(line) for line in RECORDING.read_text().splitlines()]
    for number in range(first, total):
        frame = models[number // RELEASES % len(models)]
        item = frame["object"]
        if item["kind"] != kind:
            continue
        item["metadata"].update(resourceVersion=str(number + 1), name=f"event-{number}")
        if kind == "Event":
            item["firstTimestamp"] = item["lastTimestamp"] = time.strftime(
                "%FT%TZ", time.gmtime(START + number)
            )
        name = f"app{number % RELEASES}"
        item.get("involvedObject", item["metadata"]).update(name=name, uid=name)
        yield json.dumps(frame).encode() + b"\n"


@contextmanager
def serving(total: int, folder: Path) -> Iterator[str]:
    """Gives the address. A file named after each kind appears in `folder` once its frames are sent."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            query = parse_qs(urlsplit(self.path).query)
            kind = "Event" if "/events" in self.path else "HelmRelease"
            self.send_response(200)
            self.end_headers()
            if "watch" not in query:
                self.wfile.write(
                    json.dumps({"kind": f"{kind}List", "metadata": {"resourceVersion": "0"}}).encode()
                )
                return
            if query["timeoutSeconds"] != ["1"]:
                self.wfile.writelines(frames(kind, int(query["resourceVersion"][0]), total))
                (folder / kind).touch()
            time.sleep(int(query["timeoutSeconds"][0]))

        def log_message(self, *_: object) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
