"""OpenAI's newer models need its Responses wire format for tools. Nothing is stored at OpenAI."""

from collections.abc import Iterator

import msgspec

from ustav.core.models.connection import Connection, Json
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
from ustav.core.models.wire import Target, Wire, numbered


def _body(target: Target, request: Request) -> Json:
    messages = target.messages(request)
    body = {
        "model": target.model.model,
        "instructions": "\n\n".join(message.text for message in messages if message.role == "system"),
        "input": [item for message in messages for item in _items(message, target)],
        "stream": True,
        "store": False,
    }
    if request.tools:
        body["tools"] = [
            {"type": "function", **msgspec.to_builtins(tool), "strict": False} for tool in request.tools
        ]
    return body


def _items(message: Message, target: Target) -> Iterator[Json]:
    if message.role == "tool":
        yield {"type": "function_call_output", "call_id": message.call_id, "output": message.text}
    elif message.role == "user":
        pictures = ({"type": "input_image", "image_url": p.url, "detail": "auto"} for p in message.pictures)
        yield {"role": "user", "content": [{"type": "input_text", "text": message.text}, *pictures]}
    elif message.role == "assistant":
        # A reasoning item has to stand before the very item that it led to.
        plain = [{"role": "assistant", "content": message.text}] * bool(message.text)
        calls = iter(message.calls)
        for item in target.own(message) or [*plain, *[{"type": "function_call"}] * len(message.calls)]:
            if item.get("type") == "function_call":
                call = next(calls)
                item = item | {"call_id": call.id, "name": call.name, "arguments": call.arguments}
            yield item


def _with_phases(items: list[Json]) -> list[Json]:
    """A message has to go back with its phase, and without its ID if the reasoning before it does not."""

    def bare(item: Json) -> Json:
        if item["type"] == "function_call":
            return {"type": "function_call"}
        text = "".join(part.get("text") or part.get("refusal") or "" for part in item["content"])
        return {"role": "assistant", "content": text, "phase": item.get("phase")}

    has_phase = any(item.get("phase") for item in items)
    return [bare(item) for item in items if has_phase and item["type"] in ("message", "function_call")]


async def _complete(
    connection: Connection, target: Target, _: Request, body: Json, listen: Listener
) -> Reply:
    texts: list[str] = []
    items: list[Json] = []
    ending: Json = {}

    def take(event: Json) -> None:
        match event.get("type", "").removeprefix("response."):
            case "output_text.delta" | "refusal.delta":
                texts.append(event["delta"])
                listen(TextDelta(event["delta"]))
            case "reasoning_summary_text.delta" | "reasoning_text.delta":
                listen(ReasoningDelta(event["delta"]))
            case "output_item.added" if event["item"]["type"] == "function_call":
                listen(Progress("calling"))
            case "output_item.done":
                items.append(event["item"])
            case "completed" | "incomplete":
                ending.update(event["response"], ended=True)

    await connection.stream("/responses", body, take)
    if not ending:
        raise connection.dropped()
    with connection.expecting_the_contract():
        calls = (
            ToolCall(i["call_id"], i["name"], i["arguments"]) for i in items if i["type"] == "function_call"
        )
        counts, reason = ending.get("usage"), (ending.get("incomplete_details") or {}).get("reason")
        usage = Usage(counts["input_tokens"], counts["output_tokens"]) if counts else None
        # With nothing stored, an item without its content cannot be sent back; nor can one that led nowhere.
        reasoning = [item for item in items if item["type"] == "reasoning"]
        usable = (
            reasoning
            and all(item.get("encrypted_content") for item in reasoning)
            and items[-1] is not reasoning[-1]
        )
        native, refused = target.native(items if usable else _with_phases(items)), reason == "content_filter"
        return Reply("".join(texts), numbered(calls), usage, bool(reason) and not refused, native, refused)


RESPONSES = Wire(_body, _complete, list_models, describe)
