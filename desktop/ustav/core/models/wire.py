"""This module defines what every wire format is, and what they share."""

import hashlib
import json
import re
import secrets
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace as amended

from ustav.core.models.connection import Connection, Json
from ustav.core.models.messages import Facts, Listener, Message, Native, Reply, Request, ToolCall, ToolSpec
from ustav.core.models.presets import Preset, preset_of
from ustav.core.settings.schema import ModelSettings

CACHED = {"cache_control": {"type": "ephemeral"}}


class Target(Struct, frozen=True):
    """A target holds all that a body depends on besides the request."""

    model: ModelSettings = field(name="model")
    facts: Facts = field(name="facts")

    @property
    def preset(self) -> Preset:
        return preset_of(self.model)

    def native(self, data: object) -> Native | None:
        return Native(self._maker, json.dumps(data)) if data else None

    def own(self, message: Message) -> Any:
        """Return the message's reasoning data if this model made it, and otherwise None."""
        return (
            json.loads(message.native.data)
            if message.native and message.native.maker == self._maker
            else None
        )

    def messages(self, request: Request) -> list[Message]:
        return _with_legal_calls(request.messages, self.preset.call_ids)

    @property
    def _maker(self) -> str:
        return f"{self.model.provider} {self.model.api_base or self.preset.address} {self.model.model}"


class Wire(Struct, frozen=True):
    """`body` is a pure function, so that a stored request can be shown as it was sent."""

    body: Callable[[Target, Request], Json]
    complete: Callable[[Connection, Target, Request, Json, Listener], Awaitable[Reply]]
    models: Callable[[Connection], Awaitable[dict[str, Facts]]]
    describe: Callable[[Connection], Awaitable[Facts]]
    connect: Callable[[ModelSettings, str], Connection] = Connection


def function_tools(tools: Iterable[ToolSpec]) -> list[Json]:
    return [{"type": "function", "function": msgspec.to_builtins(tool)} for tool in tools]


def arguments_text(arguments: object) -> str:
    return arguments if isinstance(arguments, str) else json.dumps(arguments or {}, ensure_ascii=False)


def numbered(calls: Iterable[ToolCall]) -> tuple[ToolCall, ...]:
    """A result finds its call by the id, so each needs one of its own."""
    by_id: dict[str, ToolCall] = {}
    for call in calls:
        call_id = call.id if call.id and call.id not in by_id else secrets.token_hex(5)[:9]
        by_id[call_id] = amended(call, id=call_id)
    return tuple(by_id.values())


def _with_legal_calls(messages: Sequence[Message], legal_id: str) -> list[Message]:
    """Another model may have made these ids and names, or have used one id in every step."""
    used: set[str] = set()
    renamed: dict[str, str] = {}
    result = []
    for message in messages:
        calls = []
        for call in message.calls:
            call_id = call.id
            if call_id in used or not re.fullmatch(legal_id, call_id):
                call_id = hashlib.sha256(f"{len(used)} {call.id!a}".encode()).hexdigest()[:9]
            used.add(call_id)
            renamed[call.id] = call_id
            calls.append(
                ToolCall(call_id, re.sub(r"[^A-Za-z0-9_-]", "_", call.name)[:64] or "_", call.arguments)
            )
        if (tuple(calls), renamed.get(message.call_id, "")) != (message.calls, message.call_id):
            message = replace(message, calls=tuple(calls), call_id=renamed.get(message.call_id, ""))
        result.append(message)
    return result


def call_names(messages: Iterable[Message]) -> dict[str, str]:
    return {call.id: call.name for message in messages for call in message.calls}


def as_plain_talk(messages: Iterable[Message]) -> list[Message]:
    """Turn calls into text, since a service may refuse them in the history of a request with no tools."""

    def text(message: Message) -> str:
        calls = (f"[Called {call.name} with {call.arguments}]" for call in message.calls)
        return "\n".join(filter(None, ("[Result:]" * (message.role == "tool"), message.text, *calls)))

    result = []
    for _, grouped in groupby(messages, lambda message: "user" if message.role == "tool" else message.role):
        group = list(grouped)
        pictures = tuple(picture for message in group for picture in message.pictures)
        role = "user" if group[0].role == "tool" else group[0].role
        result.append(Message(role, "\n\n".join(map(text, group)), pictures=pictures))
    return result
