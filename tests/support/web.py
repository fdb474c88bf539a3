"""A web site, or a search service, on loopback."""

import json
from dataclasses import dataclass
from urllib.parse import parse_qs, urlsplit

from support.model import LoopbackServer, QuietHandler, Raw


@dataclass
class Visit:
    path: str
    query: dict
    headers: object
    body: object


def page(content, kind="text/html; charset=utf-8", status=200, **headers):
    return Raw([content.encode() if isinstance(content, str) else content], status, kind, headers)


def data(value, status=200, **headers):
    return page(json.dumps(value), "application/json", status, **headers)


def moved(address, **headers):
    return page("", status=302, Location=address, **headers)


class _Handler(QuietHandler):
    def do_GET(self):
        url, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        query = {name: values[0] for name, values in parse_qs(url.query).items()}
        self.server.visits.append(visit := Visit(url.path, query, self.headers, body))
        reply = self.server.pages.get(url.path, page("No such page", status=404))
        reply = reply(visit) if callable(reply) else reply
        self.start(reply.status, {"Content-Type": reply.kind, **reply.headers})
        for piece in reply.pieces:
            self.wfile.write(piece)

    do_POST = do_GET


class Site(LoopbackServer):
    def __init__(self):
        super().__init__(_Handler)
        self.pages, self.visits = {}, []
