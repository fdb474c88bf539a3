"""Ustav's own time for a tool step, and how much of each request a server can take from its cache."""

import asyncio
import json
import multiprocessing
import os
import statistics
import sys
import tempfile
import time
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

sys.path.insert(0, str(Path(__file__).parents[1]))

import httpx

from support.agent import Agent
from support.computer import Computer
from support.model import FakeModel, event, plans, reads
from support.timing import report

STEPS, ROUNDS = 30, 9


class Quick(BaseHTTPRequestHandler):
    """It only counts the results in a request, so that its own time is small."""

    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def log_message(self, *_):
        pass

    def do_POST(self):
        done = self.rfile.read(int(self.headers["Content-Length"])).count(b'"tool_call_id"')
        function = {"name": "read_file", "arguments": json.dumps({"absolute_path": f"f{done}.txt"})}
        delta = {"tool_calls": [{"index": 0, "id": f"c{done}", "function": function}]}
        delta, finish = (delta, "tool_calls") if done < STEPS else ({"content": "Done."}, "stop")
        body = event({"choices": [{"delta": delta, "finish_reason": finish}]}) + b"data: [DONE]\n\n"
        head = f"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nContent-Length: {len(body)}\r\n\r\n"
        self.wfile.write(head.encode() + body)


def serve(ports):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Quick)
    ports.put(server.server_port)
    server.serve_forever()


async def recorded(computer, model, *more):
    agent = Agent(computer, model)
    requests = await agent.turn(*more, *(reads(f"f{n}.txt") for n in range(STEPS)))
    await agent.close()
    return requests


async def own_time(computer, address, bodies):
    async def ours():
        agent.chat.history.clear()
        agent.chat.recorder.branch()
        assert (await agent.start()).problem is None

    async def bare(client):
        for body in bodies:
            async with client.stream("POST", f"{address}/chat/completions", json=body) as response:
                await response.aread()

    async def timed(work):
        start = time.perf_counter()
        await work()
        return 1000 * (time.perf_counter() - start) / len(bodies)

    agent = Agent(computer, None)
    # Ustav connects to a server on this computer anew for each request.
    anew = httpx.AsyncClient(trust_env=False, limits=httpx.Limits(max_keepalive_connections=0))
    async with httpx.AsyncClient(trust_env=False) as kept, anew:
        works = ours, partial(bare, kept), partial(bare, anew)
        rounds = [[await timed(work) for work in works] for _ in range(ROUNDS)]
    await agent.close()
    step, on_kept, on_new = map(statistics.median, zip(*rounds, strict=True))
    report("A step that reads 2 KB", step, on_kept, "a bare httpx request on a kept connection")
    report("The same step", step, on_new, "one on a new connection, as Ustav's is")


def prefixes(requests):
    """The hidden tail, a rule for each tool call and the plan, is one user message at the end."""
    texts = [
        [json.dumps(m, ensure_ascii=False) for m in (r.body["tools"], *r.messages)] for r in requests[1:]
    ]
    kept = sum(later[: len(earlier) - 1] == earlier[:-1] for earlier, later in pairwise(texts))
    shares = [len("".join(earlier[:-1])) / len("".join(later)) for earlier, later in pairwise(texts)]
    print(f"Requests that repeat all of the one before but its tail: {kept} of {len(shares)}")
    print(
        f"The repeated share of a request: {statistics.median(shares):.0%}, and {shares[-1]:.0%} of the last"
    )


def main():
    with tempfile.TemporaryDirectory() as base, FakeModel() as model:
        computer = Computer(Path(base))
        os.environ.update(computer.environment)
        computer.save(
            {
                f"f{n}.txt": f"{n:02} A line of an ordinary file, of fifty letters.\n" * 41
                for n in range(STEPS)
            }
        )
        rules = [{"rule": when, "strictness": when} for when in ("system", "user-message", "tool-call")]
        computer.configure(model, rules=[*rules, {"rule": "For texts", "filePattern": "*.txt"}])
        prefixes(asyncio.run(recorded(computer, model, plans(("Read", "in_progress")))))
        computer.configure(model)
        bodies = [request.body for request in asyncio.run(recorded(computer, model))]
        ports = multiprocessing.Queue()
        (server := multiprocessing.Process(target=serve, args=[ports], daemon=True)).start()
        address = f"http://127.0.0.1:{ports.get()}/v1"
        computer.configure(SimpleNamespace(address=address), {"contextLength": 10**6})
        asyncio.run(own_time(computer, address, bodies))
        server.kill()


if __name__ == "__main__":
    main()
