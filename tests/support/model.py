"""A model server on loopback that plays a script, and refuses what a real server would refuse."""

import asyncio
import json
import threading
from dataclasses import dataclass, field
from datetime import date
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Step:
    """One reply. With `pause`, the stream stops after `text` until that event is set."""

    text: str = ""
    calls: list = field(default_factory=list)
    reasoning: str = ""
    pause: threading.Event | None = None
    rest: str = ""
    finish: str | None = "stop"

    def __and__(self, other):
        return Step(self.text + other.text, self.calls + other.calls)

    def chunks(self, serial):
        if self.reasoning:
            yield {"reasoning_content": self.reasoning}
        yield from ({"content": self.text[n : n + 7]} for n in range(0, len(self.text), 7))
        if self.pause:
            self.pause.wait(30)
            yield {"content": self.rest}
        for index, (name, arguments) in enumerate(self.calls):
            head = {"index": index, "id": f"c{serial}-{index}", "function": {"name": name}}
            yield {"tool_calls": [head]}
            for piece in (arguments[:5], arguments[5:]):
                yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}


@dataclass
class Raw:
    """A reply given byte for byte, in the pieces that it is to be sent in."""

    pieces: list
    status: int = 200
    kind: str = "text/event-stream"
    headers: dict = field(default_factory=dict)


def refusal(status, message):
    return Raw([json.dumps({"error": {"message": message}}).encode()], status, "application/json")


def answer(text="Done."):
    return Step(text)


def tool(name, /, **arguments):
    return Step(calls=[(name, json.dumps(arguments, default=str))])


def reads(path, **options):
    return tool("read_file", absolute_path=path, **options)


def lists(path=".", **options):
    return tool("list_directory", path=path, **options)


def writes(path, content="written\n"):
    return tool("write_file", file_path=path, content=content)


def replaces(path, old, new, **options):
    return tool("replace", file_path=path, old_string=old, new_string=new, **options)


def moves(*pairs):
    return tool("move_files", moves=[{"from": source, "to": target} for source, target in pairs])


def deletes(*paths):
    return tool("delete_files", paths=paths)


def runs(command, description="A test command", **options):
    return tool("run_shell_command", command=command, description=description, **options)


def searches(pattern, **options):
    return tool("search_file_content", pattern=pattern, **options)


def globs(pattern, **options):
    return tool("glob", pattern=pattern, **options)


def reads_many(*paths, **options):
    return tool("read_many_files", paths=paths, **options)


def plans(*steps):
    return tool("update_plan", plan=[{"step": text, "status": status} for text, status in steps])


def fetches(url):
    return tool("web_fetch", url=url)


def delegates(prompt, description="A study", **options):
    return tool("run_subagent", description=description, prompt=prompt, **options)


class Sent:
    """A request as it arrived."""

    def __init__(self, body, headers):
        self.body, self.headers, self.messages = body, headers, body["messages"]
        self.pictures = []
        texts = []
        for message in self.messages:
            parts = (
                message["content"] if isinstance(message["content"], list) else [{"text": message["content"]}]
            )
            self.pictures += [part["image_url"]["url"] for part in parts if "image_url" in part]
            texts.append("".join(part.get("text", "") for part in parts))
        self.system = self.messages[0]["content"]
        self.everything = "\n".join(texts)
        # Today's date stands before the first message, and only `everything` has it.
        self.texts = [text.replace(f"[Today is {date.today()}.]\n\n", "") for text in texts]
        self.last = self.texts[-1]
        self.tools = {item["function"]["name"]: item["function"] for item in body.get("tools", ())}
        self.results = [message["content"] for message in self.messages if message["role"] == "tool"]

    def complaint(self):
        roles = [message["role"] for message in self.messages]
        if roles[0] != "system" or "system" in roles[1:]:
            return "the system message must come first, and once"
        if roles[-1] == "assistant":
            return "nothing to answer"
        owed = []
        for message in self.messages:
            if message["role"] == "tool":
                if not owed or owed.pop(0) != message["tool_call_id"]:
                    return "a result out of place"
            elif owed:
                return "a call without its result"
            for call in message.get("tool_calls", ()):
                owed.append(call["id"])
                if not call["function"]["arguments"].rstrip().endswith("}"):
                    return "broken arguments"
        return "a call without its result" if owed else None


class QuietHandler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        try:  # noqa: SIM105
            super().handle()
        except ConnectionError:
            pass  # The client pressed Stop.

    def start(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def send_json(self, value, status=200):
        self.start(status, {"Content-Type": "application/json"})
        self.wfile.write(json.dumps(value).encode())


class LoopbackServer(ThreadingHTTPServer):
    def __init__(self, handler, tls=None):
        super().__init__(("127.0.0.1", 0), handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.origin = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def server_close(self):
        self.shutdown()
        super().server_close()


class _Handler(QuietHandler):
    def refuses_key(self):
        given = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if self.server.key and given != self.server.key:
            self.send_json({"error": {"message": f"Incorrect API key: {given}"}}, 401)
            return True
        return False

    def do_GET(self):
        if self.path != "/v1/models":
            self.send_json({}, 404)
        elif not self.refuses_key():
            self.send_json({"data": [{"id": name} for name in self.server.names]})

    def do_POST(self):
        data = self.rfile.read(size := int(self.headers["Content-Length"]))
        if len(data) < size:  # The client was stopped or killed.
            return
        sent = Sent(json.loads(data), self.headers)
        if self.refuses_key():
            return
        reply = self.server.reply_to(sent)
        if isinstance(reply, Raw):
            self.start(reply.status, {"Content-Type": reply.kind, **reply.headers})
            for piece in reply.pieces:
                self.wfile.write(piece)
            return
        self.start(200, {"Content-Type": "text/event-stream"})
        for delta in reply.chunks(len(self.server.received)):
            self.wfile.write(event({"choices": [{"delta": delta}]}))
        if reply.finish:
            usage = {
                "prompt_tokens": len(json.dumps(sent.body, ensure_ascii=False)) // 3,
                "completion_tokens": 20,
            }
            self.wfile.write(event({"choices": [{"delta": {}, "finish_reason": reply.finish}]}))
            self.wfile.write(event({"choices": [], "usage": usage}) + b"data: [DONE]\n\n")


def event(chunk):
    return f"data: {json.dumps(chunk, ensure_ascii=False)}\n\n".encode()


class FakeModel(LoopbackServer):
    def __init__(self):
        super().__init__(_Handler)
        self.address = f"{self.origin}/v1"
        self.script, self.received, self.complaints = [], [], []
        self.names, self.key = ["fake-1"], ""

    def will(self, *replies):
        """A function among the replies is given the request and returns the reply."""
        self.script.extend(replies)

    async def settled(self):
        """Wait out a request that its client abandoned, and forget the rest of the script."""
        await asyncio.sleep(0.03)
        self.script.clear()

    def reply_to(self, sent):
        self.received.append(sent)
        if complaint := sent.complaint() or (not self.script and "the script has run out"):
            self.complaints.append(complaint)
            return refusal(400, complaint)
        reply = self.script.pop(0)
        return reply(sent) if callable(reply) else reply
