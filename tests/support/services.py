"""Stand-ins for each model service, on loopback. Each refuses what its documented contract refuses.

A service's `read` checks a request and returns it as (role, text) pairs, with a pair for each call, result
and picture. `write` turns a scripted step into its stream. Reasoning data is marked with the service's name.
"""

import base64
import json
import random
import re
import threading
import time
from urllib.parse import parse_qs

from support.model import LoopbackServer, QuietHandler, Step, event
from support.sdk_types import fits, survives, without

KEY, CONTEXT = "the-key", 50_000
TOO_DEAR = (
    "This request requires more credits, or fewer max_tokens. "
    "You requested up to 65536 tokens, but can only afford {}."
)


def halves(text):
    return filter(None, (text[: len(text) // 2], text[len(text) // 2 :]))


def error(status, message, headers=None, **fields):
    return status, headers or {}, {"error": {"message": message, **fields}}


class Compatible:
    provider, preset, path, base = "openai-compatible", "", "/chat/completions", "/v1"
    parallel, tells_context, extra_fields, settings = True, True, (), {}
    errors = {
        "key": [error(401, "Incorrect API key")],
        "funds": [error(402, "Insufficient Balance")],
        "model": [error(404, "The model `m` does not exist.")],
        "busy": [error(status, "Try later") for status in (408, 409, 429, 500, 502, 503)],
        "overflow": [error(400, "This model's maximum context length is 100 tokens")],
    }

    def __init__(self):
        self.mark = f"SIGNED-BY-{type(self).__name__}"

    def is_authorised(self, headers):
        return headers["Authorization"] == f"Bearer {KEY}"

    def other(self, path, body, headers):
        return {"/v1/models": {"data": [{"id": "m", "max_model_len": CONTEXT}]}}.get(path)

    def check_types(self, body):
        from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming

        assert fits(without(body, *self.extra_fields), CompletionCreateParamsStreaming), "not the SDK's type"

    def check_message(self, message, before):
        pass

    def read(self, body, headers):
        self.check_types(body)
        for before, message in zip([{}, *body["messages"]], body["messages"], strict=False):
            self.check_message(message, before)
            if message["role"] == "tool":
                if isinstance(text := message["content"], list) and "cache_control" in self.extra_fields:
                    (text,) = (part["text"] for part in text)
                assert isinstance(text, str)
                yield "result", (message["tool_call_id"], text)
                continue
            content = message["content"]
            for part in content if isinstance(content, list) else [{"text": content}]:
                yield (
                    (message["role"], part["text"])
                    if "text" in part
                    else ("picture", part["image_url"]["url"].partition(",")[2])
                )
            for call in message.get("tool_calls", ()):
                yield (
                    "call",
                    (call["id"], call["function"]["name"], json.loads(call["function"]["arguments"])),
                )

    def reasoning(self, text):
        return [{"reasoning_content": text}]

    def calls(self, calls):
        for index, (name, arguments) in enumerate(calls):
            # The same ids in every step, and of a shape that other services refuse.
            yield {
                "tool_calls": [
                    {"index": index, "id": f"functions.{name}:{index}", "function": {"name": name}}
                ]
            }
            yield from (
                {"tool_calls": [{"index": index, "function": {"arguments": h}}]} for h in halves(arguments)
            )

    def write(self, step):
        deltas = [
            *(self.reasoning(step.reasoning) if step.reasoning else ()),
            *({"content": h} for h in halves(step.text)),
        ]
        yield b": ping\n\n"
        yield from (event({"choices": [{"delta": delta}]}) for delta in (*deltas, *self.calls(step.calls)))
        if step.finish:
            yield event({"choices": [{"delta": {}, "finish_reason": step.finish}]})
            yield (
                event({"choices": [], "usage": {"prompt_tokens": 700, "completion_tokens": 20}})
                + b"data: [DONE]\n\n"
            )

    def failure_in_stream(self):
        return event({"error": {"code": 502, "message": "Provider disconnected"}})


class LlamaCpp(Compatible):
    preset = "llamacpp"
    errors = Compatible.errors | {
        "overflow": [error(s, "request exceeds the available context size") for s in (400, 500)]
    }

    def other(self, path, body, headers):
        return {
            "/v1/models": {"data": [{"id": "m"}]},
            "/props": {"default_generation_settings": {"n_ctx": CONTEXT}},
        }.get(path)


class LmStudio(Compatible):
    preset = "lmstudio"
    errors = Compatible.errors | {
        "overflow": [
            (400, {}, {"error": "The prompt is greater than the context length"}),
            (400, {}, {"error": "Trying to keep the first 9120 tokens when context the overflows."}),
            (500, {}, {"error": "Context size has been exceeded."}),
            event({"error": {"message": "Context size has been exceeded."}}),
        ]
    }

    def other(self, path, body, headers):
        loaded = {
            "key": "m",
            "max_context_length": 10**6,
            "loaded_instances": [{"config": {"context_length": CONTEXT}}],
        }
        return {"/v1/models": {"data": [{"id": "m"}]}, "/api/v1/models": {"models": [loaded]}}.get(path)


class OpenRouter(Compatible):
    preset, extra_fields = "openrouter", ("reasoning_details", "cache_control")
    errors = Compatible.errors | {
        "blocked": [(403, {}, {"success": False, "error": "Access denied by security policy."})],
        "privacy": [
            error(404, "No endpoints found matching your data policy (Free model publication)", code=404)
        ],
        "funds": [error(402, TOO_DEAR.format(59), code=402)],
    }

    def other(self, path, body, headers):
        return {"/v1/models": {"data": [{"id": "m", "context_length": CONTEXT}]}}.get(path)

    def reasoning(self, text):
        """One block comes in pieces, with its signature last, and has to go back whole."""
        block = {"type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0}
        sealed = {"type": "reasoning.encrypted", "data": self.mark, "index": 1}
        self.details = [block | {"text": text, "signature": "Et8B"}, sealed]
        pieces = [block | {"text": half, "signature": ""} for half in halves(text)]
        pieces += [block | {"signature": "Et8B"}, sealed]
        return [{"reasoning": text}, *({"reasoning_details": [piece]} for piece in pieces)]

    def check_message(self, message, before):
        assert "reasoning_details" not in message or message["reasoning_details"] == self.details


class DeepSeek(Compatible):
    preset, extra_fields = "deepseek", ("reasoning_content",)

    def reasoning(self, text):
        return [{"reasoning_content": text}, {"reasoning_content": self.mark}]

    def check_message(self, message, before):
        assert "tool_calls" not in message or "reasoning_content" in message


class Gemini(Compatible):
    preset, extra_fields = "gemini", ("extra_content",)
    errors = Compatible.errors | {
        "key": [
            (
                400,
                {},
                [{"error": {"message": "API key not valid", "details": [{"reason": "API_KEY_INVALID"}]}}],
            )
        ],
        "region": [error(400, "User location is not supported for the API use.", code=400)],
        "busy": [
            error(429, "Quota exceeded", code=429),
            *(
                event({"choices": [{"delta": {}, "finish_reason": reason}]}) + b"data: [DONE]\n\n"
                for reason in (
                    "function_call_filter: MALFORMED_FUNCTION_CALL",
                    "function_call_filter: UNEXPECTED_TOOL_CALL",
                    "insufficient_system_resource",
                )
            ),
        ],
        "overflow": [error(400, "The input token count (9) exceeds the maximum")],
    }

    def calls(self, calls):
        for number, (name, arguments) in enumerate(calls):
            yield {"tool_calls": [{"id": "", "function": {"name": name, "arguments": arguments}}]}
            if not number:
                yield {"tool_calls": [{"extra_content": {"google": {"thought_signature": self.mark}}}]}

    def check_message(self, message, before):
        for call in message.get("tool_calls", ())[:1]:
            signature = call["extra_content"]["google"]["thought_signature"]
            assert signature in (self.mark, "skip_thought_signature_validator")


class Mistral(Compatible):
    preset = "mistral"
    errors = Compatible.errors | {
        "key": [(401, {}, {"detail": "Unauthorized"})],
        "model": [(400, {}, {"message": "Invalid model: m"})],
    }

    def check_types(self, body):
        from mistralai.client.models import ChatCompletionStreamRequest

        assert survives(body, ChatCompletionStreamRequest), "not the SDK's type"

    def check_message(self, message, before):
        assert (before.get("role"), message["role"]) != ("tool", "user"), "a user message after a tool's"
        assert all(re.fullmatch("[A-Za-z0-9]{9}", call["id"]) for call in message.get("tool_calls", ()))

    def reasoning(self, text):
        return [{"content": [{"type": "thinking", "thinking": [{"type": "text", "text": text}]}]}]


class Yandex(Compatible):
    preset, settings, tells_context = "yandex", {"folderId": "b1g"}, False
    errors = Compatible.errors | {
        "overflow": [
            error(400, "number of input tokens must be no more than 32768, got 64270", httpCode=400),
            error(400, "text length is 349354, which is outside the range (0, 100000]"),
        ]
    }

    def is_authorised(self, headers):
        return (headers["Authorization"], headers["OpenAI-Project"]) == (f"Api-Key {KEY}", "b1g")

    def other(self, path, body, headers):
        return None

    def read(self, body, headers):
        assert (body["model"], headers["x-data-logging-enabled"]) == ("gpt://b1g/m", "false")
        return super().read(body, headers)


class OpenAi(Compatible):
    provider, path, tells_context = "openai", "/responses", False
    errors = Compatible.errors | {
        "funds": [
            error(429, "Quota", type="insufficient_quota"),
            error(429, "x", code="project_spend_limit_exceeded"),
        ],
        "region": [error(403, "Country, region, or territory not supported")],
        "busy": [
            error(429, "Wait", code="rate_limit_exceeded"),
            error(400, "Odd", {"x-should-retry": "true"}),
        ],
        "overflow": [
            error(400, "Your input exceeds the context window", code="context_length_exceeded"),
            error(
                429,
                "Request too large for m on tokens per min (TPM): Limit 30000, Requested 34954.",
                code="rate_limit_exceeded",
            ),
        ],
    }

    def other(self, path, body, headers):
        return {"/v1/models": {"data": [{"id": "m"}]}}.get(path)

    def read(self, body, headers):
        from openai.types.responses.response_create_params import ResponseCreateParamsStreaming

        assert fits(body, ResponseCreateParamsStreaming) and body["store"] is False, "not the SDK's type"
        yield "system", body["instructions"]
        for item, following in zip(body["input"], [*body["input"][1:], {}], strict=True):
            if item.get("type") == "reasoning":
                assert item["encrypted_content"] == self.mark and "id" in following
            elif item.get("type") == "function_call":
                yield "call", (item["call_id"], item["name"], json.loads(item["arguments"]))
            elif item.get("type") == "function_call_output":
                yield "result", (item["call_id"], item["output"])
            else:
                for part in (
                    item["content"] if isinstance(item["content"], list) else [{"text": item["content"]}]
                ):
                    yield (
                        (item["role"], part["text"])
                        if "text" in part
                        else ("picture", part["image_url"].partition(",")[2])
                    )

    def write(self, step):
        def send(kind, **fields):
            return f"event: response.{kind}\n".encode() + event({"type": f"response.{kind}", **fields})

        yield send("created", response={"error": None})
        if step.reasoning:
            item = {"type": "reasoning", "id": "rs_1", "summary": []}
            yield send("output_item.added", item=item | {"encrypted_content": "part"})
            yield send("reasoning_summary_text.delta", delta=step.reasoning)
            yield send("output_item.done", item=item | {"encrypted_content": self.mark})
        if step.text:
            yield from (send("output_text.delta", delta=half) for half in halves(step.text))
            content = [{"type": "output_text", "text": step.text, "annotations": []}]
            yield send(
                "output_item.done",
                item={
                    "type": "message",
                    "id": "msg_1",
                    "role": "assistant",
                    "status": "completed",
                    "phase": "commentary" if step.calls else "final_answer",
                    "content": content,
                },
            )
        for n, (name, arguments) in enumerate(step.calls):
            item = {
                "type": "function_call",
                "id": f"fc_{n}",
                "call_id": f"call_{n}",
                "name": name,
                "arguments": "",
            }
            yield send("output_item.added", item=item) + send(
                "output_item.done", item=item | {"arguments": arguments}
            )
        if step.finish == "length":
            yield send("incomplete", response={"incomplete_details": {"reason": "max_output_tokens"}})
        elif step.finish:
            yield send("completed", response={"usage": {"input_tokens": 700, "output_tokens": 20}})

    def failure_in_stream(self):
        return event(
            {"type": "response.failed", "response": {"error": {"code": "server_error", "message": "x"}}}
        )


class Anthropic(Compatible):
    provider, path = "anthropic", "/messages"
    errors = {
        "key": [error(401, "invalid x-api-key", type="authentication_error")],
        "region": [error(403, "Request not allowed", type="forbidden")],
        "funds": [
            error(402, "Pay", type="billing_error"),
            error(400, "You have reached your specified API usage limits"),
            error(429, "Monthly cap", type="rate_limit_error"),
        ],
        "model": [(404, {}, {"type": "error", "error": {"type": "not_found_error", "message": "model: m"}})],
        "busy": [
            error(429, "Wait", {"retry-after": "0"}),
            error(500, "x"),
            error(529, "x", type="overloaded_error"),
        ],
        "overflow": [error(400, "prompt is too long: 9 tokens > 8 maximum")],
    }

    def is_authorised(self, headers):
        return (headers["x-api-key"], headers["anthropic-version"]) == (KEY, "2026-10-21")

    def other(self, path, body, headers):
        model = {"id": "m", "max_input_tokens": CONTEXT, "max_tokens": 4096}
        pages = {
            "/v1/models?limit=1000": {"data": [], "has_more": True, "last_id": "l"},
            "/v1/models?limit=1000&after_id=l": {"data": [model], "has_more": False},
        }
        return (pages | {"/v1/models/m": model}).get(path)

    def read(self, body, headers):
        from anthropic.types.beta.message_create_params import MessageCreateParamsStreaming

        assert fits(body, MessageCreateParamsStreaming) and body["max_tokens"] <= 4096, "not the SDK's type"
        assert 2 <= json.dumps(body).count('"cache_control"') <= 4
        yield from (("system", block["text"]) for block in body["system"])
        for place, message in enumerate(body["messages"]):
            kinds = [block["type"] for block in message["content"]]
            assert kinds and message["role"] == ("user", "assistant")[place % 2]
            assert kinds == sorted(kinds, key=lambda kind: kind != "tool_result"), "results must come first"
            for block in message["content"]:
                if block["type"] == "thinking":
                    assert block["signature"] == self.mark and "cache_control" not in block
                    assert body["thinking"]["block_binding"] == {"prefix_mismatch_behavior": "drop_block"}
                    assert headers["anthropic-beta"] == "thinking-binding-controls-2026-08-01"
                elif block["type"] == "tool_use":
                    assert "tools" in body and re.fullmatch(r"[\w-]+", block["id"], re.ASCII)
                    yield "call", (block["id"], block["name"], block["input"])
                elif block["type"] == "tool_result":
                    yield "result", (block["tool_use_id"], block["content"])
                elif block["type"] == "image":
                    yield "picture", block["source"]["data"]
                else:
                    assert block["text"].strip()
                    yield message["role"], block["text"]

    def write(self, step):
        def send(kind, **fields):
            return f"event: {kind}\n".encode() + event({"type": kind, **fields})

        blocks = [
            ({"type": "thinking", "thinking": ""}, [{"thinking": step.reasoning}, {"signature": self.mark}])
        ]
        blocks = blocks * bool(step.reasoning) + [
            ({"type": "text", "text": ""}, [{"text": h} for h in halves(step.text)])
        ]
        for n, (name, arguments) in enumerate(step.calls):
            use = {"type": "tool_use", "id": f"toolu_{n}", "name": name, "input": {}}
            blocks.append((use, [{"partial_json": half} for half in halves(arguments)]))
        usage = {"input_tokens": 100, "cache_creation_input_tokens": 200, "cache_read_input_tokens": 400}
        yield send("message_start", message={"usage": usage}) + send("ping") + send("of_a_later_version")
        for index, (block, deltas) in enumerate(blocks):
            yield send("content_block_start", index=index, content_block=block)
            yield from (send("content_block_delta", index=index, delta=delta) for delta in deltas)
            yield send("content_block_stop", index=index)
        if step.finish:
            reason = "max_tokens" if step.finish == "length" else "end_turn"
            yield send("message_delta", delta={"stop_reason": reason}, usage={"output_tokens": 20}) + send(
                "message_stop"
            )

    def failure_in_stream(self):
        return event({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}})


class Ollama(Compatible):
    provider, path, base, tells_context = "ollama", "/api/chat", "", False
    errors = {
        "model": [(404, {}, {"error": "model 'm' not found"})],
        "tools": [(400, {}, {"error": "m does not support tools"})],
        "busy": [(503, {}, {"error": "server busy"})],
        "overflow": [(400, {}, {"error": "the prompt is longer than the context length"})],
    }

    def other(self, path, body, headers):
        shown = {
            "model_info": {"general.architecture": "x", "x.context_length": 20_000},
            "capabilities": ["vision"],
        }
        return {"/api/tags": {"models": [{"name": "m"}]}, "/api/show": shown}.get(path)

    def read(self, body, headers):
        from ollama._types import ChatRequest

        assert survives(without(body, "truncate", "shift", "id", "tool_call_id"), ChatRequest)
        assert (body["truncate"], body["shift"], body["options"]) == (False, False, {"num_ctx": 20_000})
        for message in body["messages"]:
            if message["role"] == "tool":
                assert message["tool_name"]
                yield "result", (message["tool_call_id"], message["content"])
                continue
            yield message["role"], message["content"]
            yield from (("picture", image) for image in message.get("images", ()))
            for call in message.get("tool_calls", ()):
                yield "call", (call["id"], call["function"]["name"], call["function"]["arguments"])

    def write(self, step):
        messages = [{"thinking": step.reasoning}, {"thinking": self.mark}] * bool(step.reasoning)
        messages += [{"content": half} for half in halves(step.text)]
        messages += [
            {"tool_calls": [{"function": {"name": n, "arguments": json.loads(a)}}]} for n, a in step.calls
        ]
        lines = [{"message": message, "done": False} for message in messages]
        lines += [
            {"done": True, "done_reason": step.finish, "prompt_eval_count": 700, "eval_count": 20}
        ] * bool(step.finish)
        return (json.dumps(line, ensure_ascii=False).encode() + b"\n" for line in lines)

    def failure_in_stream(self):
        return b'{"error": "an error was encountered while running the model"}\n'


class GigaChat(Compatible):
    provider, parallel, tells_context = "gigachat", False, False
    errors = {
        "funds": [(402, {}, {"status": 402, "message": "Payment Required"})],
        "account": [(400, {}, {"code": 7, "message": "scope from db not fully includes consumed scope"})],
        "model": [(404, {}, {"status": 404, "message": "No such model"})],
        "busy": [(status, {}, {"status": status, "message": "x"}) for status in (429, 500, 502, 504)],
        "overflow": [(413, {}, {"status": 413, "message": "Payload too large"})],
    }

    def __init__(self):
        super().__init__()
        self.tokens, self.lifetime, self.files = [], 1800, []

    def is_authorised(self, headers):
        return headers["Authorization"] in ([f"Basic {KEY}"] if headers["RqUID"] else self.tokens[-1:])

    def other(self, path, body, headers):
        if path == "/oauth":
            assert parse_qs(body.decode()) == {"scope": ["GIGACHAT_API_PERS"]} and len(headers["RqUID"]) == 36
            self.tokens.append(f"Bearer token-{len(self.tokens)}")
            return {"access_token": self.tokens[-1][7:], "expires_at": 1000 * (time.time() + self.lifetime)}
        if path == "/v1/files":
            self.files.append(base64.b64encode(re.search(rb"\x89PNG.*IEND.{4}", body, re.DOTALL)[0]).decode())
            return {"id": str(len(self.files) - 1)}
        return {"/v1/models": {"data": [{"id": "m"}]}}.get(path)

    def read(self, body, headers):
        from gigachat.models import Chat

        assert survives(body, Chat) and not re.search(r"\$ref|anyOf|oneOf", json.dumps(body.get("functions")))
        for place, message in enumerate(body["messages"]):
            if message["role"] == "function":
                assert message["name"] == body["messages"][place - 1]["function_call"]["name"]
                yield "result", (place - 1, json.loads(message["content"])["result"])
                continue
            yield message["role"], message["content"]
            attached = message.get("attachments", ())
            assert len(attached) <= 1
            yield from (("picture", self.files[int(file)]) for file in attached)
            if call := message.get("function_call"):
                assert "functions" in body
                yield "call", (place, call["name"], call["arguments"])

    def calls(self, calls):
        for name, arguments in calls:
            yield {
                "function_call": {"name": name, "arguments": json.loads(arguments)},
                "functions_state_id": self.mark,
            }


SERVICES = (
    Compatible,
    LlamaCpp,
    LmStudio,
    OpenRouter,
    DeepSeek,
    Gemini,
    Mistral,
    Yandex,
    OpenAi,
    Anthropic,
    Ollama,
    GigaChat,
)
WANT_REASONING_BACK = (OpenRouter, DeepSeek, Gemini, OpenAi, Anthropic, Ollama, GigaChat)


def check_order(items):
    roles, ids, owed = [role for role, _ in items], set(), []
    assert roles[0] == "system" and "system" not in roles[1:] and roles[-1] in ("user", "result", "picture")
    for role, value in items:
        if role == "call":
            assert value[0] not in ids and re.fullmatch(r"[\w-]{1,64}", value[1], re.ASCII)
            assert isinstance(value[2], dict)
            ids.add(value[0])
            owed.append(value[0])
        else:
            assert owed.pop(0) == value[0] if role == "result" else not owed
    assert not owed


class _Handler(QuietHandler):
    def do_GET(self):
        server, service = self.server, self.server.service
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if not service.is_authorised(self.headers):
            return self.send_json({"message": "Unauthorized"}, 401)
        try:
            if self.path != service.base + service.path:
                found = service.other(self.path, body, self.headers)
                return self.send_json(found or {}, 200 if found else 404)
            server.bodies.append(body.decode())
            server.received.append(items := list(service.read(json.loads(body), self.headers)))
            check_order(items)
            reply = server.script.pop(0)
        except Exception as fault:
            server.complaints.append((fault, body))
            return self.send_json({"error": {"message": "refused"}}, 400)
        if isinstance(reply, tuple):
            self.start(reply[0], {"Content-Type": "application/json", **reply[1]})
            return self.wfile.write(json.dumps(reply[2]).encode())
        stream = b"".join(service.write(reply)) if isinstance(reply, Step) else reply
        self.start(200, {"Content-Type": "text/event-stream" if service.base else "application/x-ndjson"})
        while stream:  # In pieces that end anywhere, also inside a letter.
            size = server.chance.randint(1, 9)
            self.wfile.write(stream[:size])
            stream = stream[size:]
        server.hangs_up.wait()
        return None

    do_POST = do_GET


class ServiceServer(LoopbackServer):
    def __init__(self, kind, tls=None):
        self.service, self.chance, self.hangs_up = kind(), random.Random(1), threading.Event()
        self.hangs_up.set()
        self.script, self.received, self.bodies, self.complaints = [], [], [], []
        super().__init__(_Handler, tls)

    def will(self, *replies):
        self.script.extend(replies)

    @property
    def settings(self):
        service = self.service
        model = {"name": type(service).__name__, "provider": service.provider, "model": "m", "vision": True}
        places = {
            "apiBase": self.origin + service.base,
            "tokenUrl": f"{self.origin}/oauth",
            "apiKeyEnv": "THE_KEY",
        }
        return model | places | {"preset": service.preset} | service.settings
