"""This is Ollama's own wire format. Its compatible one cannot set the context and silently drops messages."""

import json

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
from ustav.core.models.wire import Target, Wire, arguments_text, call_names, function_tools, numbered

# Ollama's own default of 4,096 holds little more than the tools; a model's maximum may not fit the memory.
USUAL_CONTEXT = 32_768


def _body(target: Target, request: Request) -> Json:
    messages = target.messages(request)
    names = call_names(messages)
    body = {
        "model": target.model.model,
        "messages": [_message(message, names, target) for message in messages],
        "stream": True,
        "truncate": False,
        "shift": False,
        "options": {"num_ctx": target.facts.context_length or USUAL_CONTEXT},
    }
    if request.tools:
        body["tools"] = function_tools(request.tools)
    return body


def _message(message: Message, names: dict[str, str], target: Target) -> Json:
    calls = [
        {"id": c.id, "function": {"name": c.name, "arguments": json.loads(c.arguments)}}
        for c in message.calls
    ]
    optional = {
        "thinking": target.own(message),
        "images": [picture.as_base64 for picture in message.pictures],
        "tool_calls": calls,
        "tool_name": names.get(message.call_id),
        "tool_call_id": message.call_id,
    }
    return {"role": message.role, "content": message.text} | {name: v for name, v in optional.items() if v}


async def _complete(
    connection: Connection, target: Target, _: Request, body: Json, listen: Listener
) -> Reply:
    texts: list[str] = []
    thoughts: list[str] = []
    calls: list[ToolCall] = []
    last: Json = {}

    def take(chunk: Json) -> None:
        message = chunk.get("message") or {}
        if thought := message.get("thinking"):
            thoughts.append(thought)
            listen(ReasoningDelta(thought))
        if text := message.get("content"):
            texts.append(text)
            listen(TextDelta(text))
        for call in message.get("tool_calls") or ():
            function = call["function"]
            calls.append(
                ToolCall(call.get("id") or "", function["name"], arguments_text(function.get("arguments")))
            )
            listen(Progress("calling"))
        last.update(chunk)

    await connection.stream("/api/chat", body, take, lines=True)
    if not last.get("done"):
        raise connection.dropped()
    usage = Usage(last.get("prompt_eval_count") or 0, last.get("eval_count") or 0)
    cut = last.get("done_reason") == "length"
    return Reply("".join(texts), numbered(calls), usage, cut, target.native("".join(thoughts)))


async def _models(connection: Connection) -> dict[str, Facts]:
    with connection.expecting_the_contract():
        return {model["name"]: Facts() for model in (await connection.fetch("/api/tags"))["models"] or ()}


async def _describe(connection: Connection) -> Facts:
    told = await connection.fetch("/api/show", {"model": connection.model.model})
    with connection.expecting_the_contract():
        info = told.get("model_info") or {}
        most = info.get(f"{info.get('general.architecture')}.context_length") or USUAL_CONTEXT
        length = min(most, connection.model.context_length or USUAL_CONTEXT)
        return Facts(length, vision="vision" in (told.get("capabilities") or ()))


OLLAMA = Wire(_body, _complete, _models, _describe)
