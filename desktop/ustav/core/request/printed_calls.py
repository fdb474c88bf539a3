"""A weak model often prints a call as text, and its server then does not see one."""

import json
import re
import secrets
from collections.abc import Collection

from msgspec.structs import replace as amended

from ustav.core.models.messages import Reply, ToolCall
from ustav.core.models.wire import arguments_text

_START = re.compile(
    r"(?:<tool_call>|^[ \t]{0,20}```(?:json|tool_call)?|^)\s{0,20}(?=\{\s{0,20}\"name\")", re.MULTILINE
)
_END = re.compile(r"\s*(?:</tool_call>|```)?\s*")
MAX_TRIES = 20


def with_printed_calls(reply: Reply, tools: Collection[str]) -> Reply:
    """Make calls of those that end the text. One with prose after it may be only an example."""
    if reply.calls or reply.cut_short:
        return reply
    for _, start in zip(range(MAX_TRIES), _START.finditer(reply.text), strict=False):
        if calls := _calls_to_the_end(reply.text[start.start() :], tools):
            return amended(reply, text=reply.text[: start.start()].rstrip(), calls=calls)
    return reply


def looks_like_a_call(text: str, tools: Collection[str]) -> bool:
    names = "|".join(map(re.escape, tools))
    as_object = rf"""["'](?:name|tool|function)["']:\s*["'](?:{names})["']"""
    printed = rf"<tool_call>|{as_object}|^\W{{0,4}}(?:{names})\((?:path|file_path|\{{)"
    return bool(tools and re.search(printed, text, re.MULTILINE))


def _calls_to_the_end(text: str, tools: Collection[str]) -> tuple[ToolCall, ...]:
    calls = []
    while text:
        if not (start := _START.match(text)):
            return ()
        try:
            call, end = json.JSONDecoder(strict=False).raw_decode(text, start.end())
        except (ValueError, RecursionError):
            return ()
        arguments = call.get("arguments", call.get("parameters"))
        if (
            not isinstance(call["name"], str)
            or call["name"] not in tools
            or not isinstance(arguments, dict | str)
        ):
            return ()
        calls.append(ToolCall(secrets.token_hex(5)[:9], call["name"], arguments_text(arguments)))
        text = _END.sub("", text[end:], count=1)
    return tuple(calls)
