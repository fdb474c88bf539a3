"""The Chat Completions wire format, which most services and local servers speak."""

import json
import secrets
from collections.abc import Mapping
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import Any

import httpx
from httpx_sse import EventSource, SSEError

from ustav.core.models.failures import refusal
from ustav.core.models.http import network_explained, open_client
from ustav.core.models.messages import (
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
from ustav.core.notice import Code, Problem

LISTING_SECONDS = 20
# What reading JSON of another shape than the contract's can raise.
_MISSHAPEN = (ValueError, TypeError, AttributeError, LookupError)


def request_body(request: Request, model: str, extra: Mapping[str, Any]) -> dict[str, Any]:
    body = {
        "model": model,
        "messages": [_message(message) for message in request.messages],
        "stream": True,
        "stream_options": {"include_usage": True},
        **extra,
    }
    if request.tools:
        body["tools"] = [{"type": "function", "function": vars(tool)} for tool in request.tools]
    return body


def _message(message: Message) -> dict[str, Any]:
    wire: dict[str, Any] = {"role": message.role, "content": message.text}
    if message.pictures:
        pictures = [{"type": "image_url", "image_url": {"url": picture.url}} for picture in message.pictures]
        wire["content"] = [{"type": "text", "text": message.text}, *pictures]
    if message.role == "tool":
        wire["tool_call_id"] = message.call_id
    if message.calls:
        wire["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in message.calls
        ]
    return wire


@dataclass
class _PartialCall:
    index: object
    id: str = ""
    name: str = ""
    arguments: list[str] = field(default_factory=list)


class _Assembler:
    """Joins a stream's chunks into one reply."""

    def __init__(self, listen: Listener) -> None:
        self.finish_reason = ""
        self._listen = listen
        self._text: list[str] = []
        self._calls: list[_PartialCall] = []
        self._usage: Usage | None = None

    def add(self, chunk: dict[str, Any]) -> None:
        if usage := chunk.get("usage"):
            self._usage = Usage(
                int(usage.get("prompt_tokens") or 0), int(usage.get("completion_tokens") or 0)
            )
        if progress := chunk.get("prompt_progress"):
            self._listen(Progress("reading", int(progress["processed"]), int(progress["total"])))
        for choice in (chunk.get("choices") or [])[:1]:
            delta = choice.get("delta") or {}
            if reasoning := delta.get("reasoning_content") or delta.get("reasoning"):
                self._listen(ReasoningDelta(str(reasoning)))
            if text := delta.get("content"):
                if isinstance(text, list):
                    text = "".join(part.get("text", "") for part in text)
                self._text.append(str(text))
                self._listen(TextDelta(str(text)))
            for fragment in delta.get("tool_calls") or []:
                self._add_call(fragment)
            self.finish_reason = choice.get("finish_reason") or self.finish_reason

    def _add_call(self, fragment: dict[str, Any]) -> None:
        # Some servers give no index, or the same one for every call. A new id always starts a call.
        index, call_id = fragment.get("index"), fragment.get("id")
        call = next((c for c in reversed(self._calls) if index is None or c.index == index), None)
        if call is None or (call_id and call.id not in ("", call_id)):
            self._calls.append(call := _PartialCall(index))
            self._listen(Progress("calling"))
        function = fragment.get("function") or {}
        call.id = call.id or str(fragment.get("id") or "")
        call.name = call.name or str(function.get("name") or "")
        arguments = function.get("arguments") or ""
        call.arguments.append(arguments if isinstance(arguments, str) else json.dumps(arguments))

    def reply(self) -> Reply:
        calls: dict[str, ToolCall] = {}
        for call in self._calls:
            # A result finds its call by the id, so each needs one of its own.
            call_id = call.id if call.id and call.id not in calls else secrets.token_hex(5)[:9]
            calls[call_id] = ToolCall(call_id, call.name, "".join(call.arguments))
        return Reply("".join(self._text), tuple(calls.values()), self._usage, self.finish_reason == "length")


class ChatCompletions:
    """One server. A reply may take any time, since a model on a processor is silent for minutes."""

    def __init__(self, address: str, key: str) -> None:
        self._address = address
        self._key = key
        self._client: httpx.AsyncClient | None = None

    async def close(self) -> None:
        if self._client:
            await self._client.aclose()

    async def stream(self, body: dict[str, Any], listen: Listener) -> Reply:
        client = self._client = self._client or await open_client(self._address, self._key)
        # A file name that is not valid Unicode must not make every later request fail.
        content = json.dumps(body, ensure_ascii=False).encode(errors="replace")
        headers = {"Content-Type": "application/json", "Accept": "text/event-stream"}
        url = f"{self._address}/chat/completions"
        with network_explained(self._address):
            async with client.stream("POST", url, content=content, headers=headers) as response:
                await self._require_success(response, body["model"])
                try:
                    return await self._read(response, body["model"], listen)
                except (SSEError, *_MISSHAPEN) as error:
                    raise Problem(Code.SERVER_NOT_COMPATIBLE, str(error), address=self._address) from error

    async def model_names(self) -> list[str]:
        listing = await self.get(f"{self._address}/models")
        try:
            return sorted(str(model["id"]) for model in listing["data"] or [])
        except _MISSHAPEN as error:
            raise Problem(Code.SERVER_NOT_COMPATIBLE, str(error), address=self._address) from error

    async def get(self, url: str) -> Any:
        client = self._client = self._client or await open_client(self._address, self._key)
        with network_explained(self._address):
            response = await client.get(url, timeout=LISTING_SECONDS)
        await self._require_success(response, "")
        try:
            return response.json()
        except ValueError as error:
            raise Problem(Code.SERVER_NOT_COMPATIBLE, str(error), address=self._address) from error

    async def _require_success(self, response: httpx.Response, model: str) -> None:
        if not response.is_success:
            await response.aread()
            raise refusal(response.status_code, response.text, self._address, model, self._key)

    async def _read(self, response: httpx.Response, model: str, listen: Listener) -> Reply:
        assembler, done = _Assembler(listen), False
        async with aclosing(EventSource(response).aiter_sse()) as events:
            async for event in events:
                if event.data.strip() == "[DONE]":
                    done = True
                elif event.data.strip():
                    chunk = json.loads(event.data)
                    if chunk.get("error"):
                        raise refusal(response.status_code, event.data, self._address, model, self._key)
                    assembler.add(chunk)
        if not (done or assembler.finish_reason):
            raise Problem(Code.SERVER_DROPPED, address=self._address)
        return assembler.reply()
