"""Most services and local servers speak this wire format, Chat Completions."""

import re
from dataclasses import dataclass, field

from ustav.core.models.connection import DONE, Connection, Json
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
from ustav.core.models.model_list import describe, list_models
from ustav.core.models.repetition import RepetitionWatch
from ustav.core.models.wire import CACHED, Target, Wire, arguments_text, function_tools, numbered
from ustav.core.notices.notice import Problem

LEAST_USEFUL_TOKENS = 1000
# Each service words `finish_reason` its own way. One that is none of these leaves the answer unfinished.
_FAILED = "error|malformed|insufficient_system|function_call_filter"
_FILTERED = "content_filter|blacklist|safety|prohibited|recitation|sensitive|refusal"
_FINISHED = r"stop|end_turn|^end$|eos|^(tool|function)_calls?$|tool_use|^complete"


def _body(target: Target, request: Request) -> Json:
    preset, name, messages = target.preset, target.model.model, list[Json]()
    # Mistral's chat templates demand it on any server.
    no_user_after_tool = preset.no_user_after_tool or re.search(r"stral|mixtral", name, re.IGNORECASE)
    for message in target.messages(request):
        if no_user_after_tool and message.role == "user" and messages and messages[-1]["role"] == "tool":
            messages.append({"role": "assistant", "content": "I have the results."})
        messages.append(_message(message, target))
    if name.startswith(preset.cache_marks_for):
        for ending in (messages[0], messages[-1]):
            parts = ending["content"]
            ending["content"] = parts if isinstance(parts, list) else [{"type": "text", "text": parts}]
            ending["content"][-1].update(CACHED)
    if "://" not in name:
        name = preset.model_format.format(folder=target.model.folder_id, model=name)
    body = {"model": name, "messages": messages, "stream": True}
    if preset.asks_for_usage:
        body["stream_options"] = {"include_usage": True}
    if request.tools:
        body["tools"] = function_tools(request.tools)
    return body


def _message(message: Message, target: Target) -> Json:
    wire: Json = {"role": message.role, "content": message.text}
    if message.pictures:
        pictures = [{"type": "image_url", "image_url": {"url": picture.url}} for picture in message.pictures]
        wire["content"] = [{"type": "text", "text": message.text}, *pictures]
    if message.role == "tool":
        wire["tool_call_id"] = message.call_id
    own = target.own(message) or {}
    if message.role == "assistant":
        wire |= target.preset.assistant_defaults | own.get("fields", {})
    if details := wire.get("reasoning_details"):
        wire["reasoning_details"] = _joined(details)
    if message.calls:
        extras = own.get("calls") or [target.preset.call_defaults] * len(message.calls)
        wire["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": call.arguments},
                **extra,
            }
            for call, extra in zip(message.calls, extras, strict=True)
        ]
    return wire


def _joined(fragments: list[Json]) -> list[Json]:
    """A block of reasoning is streamed in pieces, and its signature is for the whole."""
    blocks: list[Json] = []
    for fragment in fragments:
        kind, index = fragment.get("type"), fragment.get("index")
        alike = (one for one in reversed(blocks) if (one.get("type"), one.get("index")) == (kind, index))
        block = next(alike, None) if kind != "reasoning.encrypted" else None
        if block is None or (block.get("signature") and fragment.get("text")):
            blocks.append(dict(fragment))
            continue
        for name, value in fragment.items():
            if value:
                block[name] = (block.get(name) or "") + value if name in ("text", "summary") else value
    return blocks


@dataclass
class _PartialCall:
    index: object
    id: str = ""
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    extra: Json = field(default_factory=dict)


class Assembler:
    """The assembler joins a stream's chunks into one reply."""

    def __init__(self, target: Target, listen: Listener) -> None:
        self.finish_reason = ""
        self.echoed: Json = {}
        self._target, self._listen = target, listen
        self._text: list[str] = []
        self._calls: list[_PartialCall] = []
        self._usage: Usage | None = None
        self._watch = RepetitionWatch() if target.model.is_small else None

    def add(self, chunk: Json) -> None:
        if chunk is DONE:
            self.finish_reason = self.finish_reason or self._target.preset.unstated_finish
        if usage := chunk.get("usage"):
            self._usage = Usage(
                int(usage.get("prompt_tokens") or 0), int(usage.get("completion_tokens") or 0)
            )
        if progress := chunk.get("prompt_progress"):
            known = int(progress.get("cache") or 0)
            self._listen(
                Progress("reading", int(progress["processed"]) - known, int(progress["total"]) - known)
            )
        for choice in (chunk.get("choices") or [])[:1]:
            self.add_delta(choice.get("delta") or {})
            self.finish_reason = choice.get("finish_reason") or self.finish_reason

    def add_delta(self, delta: Json) -> None:
        if reasoning := delta.get("reasoning_content") or delta.get("reasoning"):
            self._listen(ReasoningDelta(str(reasoning)))
        for name in self._target.preset.echoes:
            if value := delta.get(name):
                self.echoed[name] = self.echoed[name] + value if name in self.echoed else value
        content = delta.get("content") or []
        for part in content if isinstance(content, list) else [{"text": content}]:
            for thought in part.get("thinking") or ():
                self._listen(ReasoningDelta(str(thought.get("text", ""))))
            if text := part.get("text"):
                self._text.append(self._watched(str(text)))
                self._listen(TextDelta(str(text)))
        for fragment in delta.get("tool_calls") or []:
            self.add_call(fragment)

    def add_call(self, fragment: Json) -> None:
        # Some servers give no index, or the same one for every call. A new id always starts a call.
        index, call_id, function = fragment.get("index"), fragment.get("id"), fragment.get("function") or {}
        call = next((c for c in reversed(self._calls) if index is None or c.index == index), None)
        renamed = (
            call and call.name and function.get("name") and "".join(call.arguments).rstrip().endswith("}")
        )
        if call is None or (call_id and call.id not in ("", call_id)) or (renamed and index is None):
            self._calls.append(call := _PartialCall(index))
            self._listen(Progress("calling"))
        call.id = call.id or str(call_id or "")
        call.name = call.name or str(function.get("name") or "")
        call.arguments.append(self._watched(arguments_text(function.get("arguments") or "")))
        if extra := fragment.get("extra_content"):
            call.extra = {"extra_content": extra}

    def _watched(self, text: str) -> str:
        if self._watch:
            self._watch.note(text)
        return text

    def reply(self, connection: Connection) -> Reply:
        reason = self.finish_reason.lower()
        if not reason or re.search(_FAILED, reason):
            raise connection.dropped(reason)
        calls = numbered(ToolCall(call.id, call.name, "".join(call.arguments)) for call in self._calls)
        extras = [call.extra for call in self._calls]
        own = {"fields": self.echoed, "calls": extras} if self.echoed or any(extras) else None
        refused = bool(re.search(_FILTERED, reason))
        cut = not (refused or re.search(_FINISHED, reason))
        return Reply("".join(self._text), calls, self._usage, cut, self._target.native(own), refused)


async def _complete(
    connection: Connection, target: Target, _: Request, body: Json, listen: Listener
) -> Reply:
    assembler = Assembler(target, listen)
    try:
        await connection.stream("/chat/completions", body, assembler.add)
    except Problem as problem:
        # OpenRouter sets aside the price of the longest answer that the model could give.
        affordable = re.search(r"can only afford (\d+)", problem.notice.detail)
        if not affordable or int(affordable[1]) < LEAST_USEFUL_TOKENS:
            raise
        await connection.stream("/chat/completions", body | {"max_tokens": int(affordable[1])}, assembler.add)
    return assembler.reply(connection)


CHAT_COMPLETIONS = Wire(_body, _complete, list_models, describe)
