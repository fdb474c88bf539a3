"""This module speaks Anthropic's Messages wire format."""

import json
from collections.abc import Iterator
from itertools import groupby
from urllib.parse import quote

from ustav.core.models.connection import Connection, Json
from ustav.core.models.messages import (
    Facts,
    Listener,
    Message,
    Progress,
    ReasoningDelta,
    Reply,
    Request,
    TextDelta,
    ToolCall,
    Usage,
)
from ustav.core.models.wire import CACHED, Target, Wire, as_plain_talk, numbered

USUAL_OUTPUT, MAX_OUTPUT = 8192, 32_000
MAX_LISTING_PAGES = 10
_THOUGHTS = ("thinking", "redacted_thinking")
# An edited rule or a summary changes the history. Without this, newer models then refuse their own thinking.
_THINKING = {
    "type": "adaptive",
    "display": "summarized",
    "block_binding": {"prefix_mismatch_behavior": "drop_block"},
}
_THINKING_HEADERS = {"anthropic-beta": "thinking-binding-controls-2026-08-01"}


def _body(target: Target, request: Request) -> Json:
    messages = target.messages(request) if request.tools else as_plain_talk(request.messages)
    talk = (message for message in messages if message.role != "system")
    turns: list[Json] = [
        {"role": role, "content": [block for message in group for block in _blocks(message, target)]}
        for role, group in groupby(
            talk, lambda message: "assistant" if message.role == "assistant" else "user"
        )
    ]
    for turn in turns[-1:]:
        turn["content"][-1].update(CACHED)
    body = {
        "model": target.model.model,
        "max_tokens": min(target.facts.max_output or USUAL_OUTPUT, MAX_OUTPUT),
        "system": [{"type": "text", "text": m.text, **CACHED} for m in messages if m.role == "system"],
        "messages": turns,
        "stream": True,
    }
    if request.tools:
        body["tools"] = [
            {"name": t.name, "description": t.description, "input_schema": t.parameters}
            for t in request.tools
        ]
    if target.facts.thinks or any(block["type"] in _THOUGHTS for turn in turns for block in turn["content"]):
        body["thinking"] = _THINKING
    return body


def _blocks(message: Message, target: Target) -> Iterator[Json]:
    if message.role == "tool":
        yield {"type": "tool_result", "tool_use_id": message.call_id, "content": message.text}
        return
    plain = [{"type": "text", "text": message.text}, *[{"type": "tool_use"}] * len(message.calls)]
    calls = iter(message.calls)
    for block in target.own(message) or plain:
        if block["type"] == "tool_use":
            call = next(calls)
            yield {"type": "tool_use", "id": call.id, "name": call.name, "input": json.loads(call.arguments)}
        elif block["type"] != "text" or block["text"].strip():
            yield block
    for picture in message.pictures:
        source = {"type": "base64", "media_type": picture.media_type, "data": picture.as_base64}
        yield {"type": "image", "source": source}


class _Assembler:
    def __init__(self, listen: Listener) -> None:
        self.blocks: dict[int, Json] = {}
        self.counts: Json = {}
        self.stop_reason, self.ended = "", False
        self._listen = listen

    def add(self, event: Json) -> None:
        match event.get("type"):
            case "message_start":
                self.counts |= event["message"].get("usage") or {}
            case "content_block_start":
                self.blocks[event["index"]] = event["content_block"]
                if event["content_block"]["type"] == "tool_use":
                    self._listen(Progress("calling"))
            case "content_block_delta":
                block, delta = self.blocks[event["index"]], event["delta"]
                for name in delta.keys() & {"text", "thinking", "signature", "partial_json"}:
                    block[name] = (block.get(name) or "") + delta[name]
                    if name in ("text", "thinking"):
                        self._listen((TextDelta if name == "text" else ReasoningDelta)(delta[name]))
            case "message_delta":
                self.stop_reason = event["delta"].get("stop_reason") or ""
                self.counts |= {name: n for name, n in (event.get("usage") or {}).items() if n is not None}
            case "message_stop":
                self.ended = True

    def reply(self, target: Target) -> Reply:
        blocks = [
            block for block in self.blocks.values() if block["type"] in ("text", "tool_use", *_THOUGHTS)
        ]
        uses = (block for block in blocks if block["type"] == "tool_use")
        calls = numbered(
            ToolCall(use["id"], use["name"], use.pop("partial_json", "") or "{}") for use in uses
        )
        read = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
        usage = Usage(sum(self.counts.get(name) or 0 for name in read), self.counts.get("output_tokens") or 0)
        thoughts = [block for block in blocks if block["type"] in _THOUGHTS]
        signed = thoughts and all(block.get("signature") or block.get("data") for block in thoughts)
        text = "".join(block["text"] for block in blocks if block["type"] == "text")
        cut = self.stop_reason in ("max_tokens", "model_context_window_exceeded", "pause_turn")
        return Reply(
            text, calls, usage, cut, target.native(blocks if signed else None), self.stop_reason == "refusal"
        )


async def _complete(
    connection: Connection, target: Target, _: Request, body: Json, listen: Listener
) -> Reply:
    assembler = _Assembler(listen)
    await connection.stream("/messages", body, assembler.add, _THINKING_HEADERS if "thinking" in body else {})
    if not assembler.ended:
        raise connection.dropped()
    with connection.expecting_the_contract():
        return assembler.reply(target)


def _facts(entry: Json) -> Facts:
    capabilities = entry.get("capabilities") or {}
    thinks = capabilities.get("thinking", {}).get("types", {}).get("adaptive", {}).get("supported", False)
    vision = capabilities.get("image_input", {}).get("supported")
    return Facts(entry.get("max_input_tokens") or 0, entry.get("max_tokens") or 0, vision, thinks)


async def _models(connection: Connection) -> dict[str, Facts]:
    models: dict[str, Facts] = {}
    query: Json = {"limit": 1000}
    with connection.expecting_the_contract():
        for _ in range(MAX_LISTING_PAGES):
            page = await connection.fetch("/models", params=query)
            models |= {entry["id"]: _facts(entry) for entry in page["data"]}
            if not page.get("has_more"):
                break
            query["after_id"] = page["last_id"]
    return models


async def _describe(connection: Connection) -> Facts:
    """Ask for the model by name, since an alias is not in the list."""
    with connection.expecting_the_contract():
        return _facts(await connection.fetch(f"/models/{quote(connection.model.model, safe='')}"))


MESSAGES = Wire(_body, _complete, _models, _describe)
