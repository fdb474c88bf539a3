"""A stand-in for the model hub, on loopback."""

import hashlib
import threading

from support.model import LoopbackServer, QuietHandler
from ustav.core.models.builtin.catalogue import OFFERS

OFFER = OFFERS[0]


class _Handler(QuietHandler):
    def do_GET(self):
        hub = self.server
        if self.path == f"/api/models/{OFFER.repository}/tree/main":
            stored = {"oid": hashlib.sha256(hub.content).hexdigest(), "size": hub.size or len(hub.content)}
            self.send_json([{"path": "README.md"}, {"path": OFFER.file, "lfs": stored}])
        elif self.path == f"/{OFFER.repository}/resolve/main/{OFFER.file}":
            self.start(302, {"Location": "/storage", "Content-Length": 0})
        elif self.path == "/storage":
            self.send_file(hub)
        else:
            self.send_json({}, 404)

    def send_file(self, hub):
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if hub.takes_ranges else 0
        hub.starts.append(start)
        body = (hub.served or hub.content)[start:]
        self.start(206 if start else 200, {"Content-Length": len(body)})
        self.wfile.write(body[: len(body) // 2])
        hub.second_half.wait(30)
        if not hub.drops:
            self.wfile.write(body[len(body) // 2 :])


class FakeHub(LoopbackServer):
    def __init__(self, content):
        super().__init__(_Handler)
        self.content, self.served, self.size = content, None, None
        self.takes_ranges, self.drops, self.starts = True, False, []
        self.second_half = threading.Event()
        self.second_half.set()
