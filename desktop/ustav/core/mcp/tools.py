"""A server's tools as the agent's own."""

import base64
import json
import mimetypes
import re
import zlib
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from ustav.core.mcp.connection import Offer, Status
from ustav.core.mcp.servers import Servers
from ustav.core.notice import Problem
from ustav.core.shell.output import keep_output
from ustav.core.tools.fitting import fitted
from ustav.core.tools.refusals import refuse
from ustav.core.tools.results import Errand, ServerRun, ToolResult
from ustav.core.tools.tool import Prepared, Room, Tool, ToolContext

PREFIX = "mcp__"
MAX_NAME_LENGTH, MAX_DESCRIPTION_LENGTH, MAX_SCHEMA_NODES = 64, 1024, 300
_TYPES = ("object", "array", "string", "integer", "number", "boolean")


def tool_name(server: str, tool: str) -> str:
    """Services take only these letters. The checksum keeps apart the names that lose some."""
    whole = f"{PREFIX}{server}__{tool}"
    plain = re.sub(r"[^A-Za-z0-9_-]", "", whole)
    if plain == whole and len(whole) <= MAX_NAME_LENGTH and "__" not in server:
        return whole
    return f"{plain[: MAX_NAME_LENGTH - 9]}_{zlib.crc32(json.dumps([server, tool]).encode()):08x}"


def plain_schema(schema: Mapping[str, Any]) -> dict[str, Any]:
    """In the keywords that every service takes: one schema that is refused fails the whole request.

    The server still checks the arguments against its own.
    """
    left = MAX_SCHEMA_NODES

    def followed(node: object, seen: tuple[str, ...]) -> tuple[dict[str, Any], tuple[str, ...]]:
        if not isinstance(node, dict):
            return {}, seen
        inner: Any = None
        if isinstance(reference := node.get("$ref"), str):
            inner = {"type": "object"} if reference in seen else schema
            for step in () if reference in seen else reference.split("/")[1:]:
                inner = inner.get(step) if isinstance(inner, Mapping) else None
            seen = (*seen, reference)
        elif isinstance(choices := node.get("anyOf") or node.get("oneOf") or node.get("allOf"), list):
            inner = next(
                (one for one in choices if isinstance(one, dict) and one.get("type") != "null"), None
            )
        if inner is None:
            return node, seen
        inner, seen = followed(inner, seen)
        return inner | node, seen

    def plain(given: object, seen: tuple[str, ...]) -> dict[str, Any]:
        nonlocal left
        left -= 1
        node, seen = followed(given, seen)
        stated = node["type"] if isinstance(node.get("type"), list) else [node.get("type")]
        kind = next((one for one in stated if one in _TYPES), "object" if "properties" in node else "string")
        kept: dict[str, Any] = {"type": kind}
        if isinstance(about := node.get("description"), str):
            kept["description"] = about[:MAX_DESCRIPTION_LENGTH]
        values = [node["const"]] if "const" in node else node.get("enum")
        if kind == "string" and isinstance(values, list) and values:
            kept["enum"] = [str(value) for value in values if value is not None]
        if kind == "array":
            kept["items"] = plain(node.get("items") if left > 0 else None, seen)
        if kind == "object":
            fields = node["properties"] if left > 0 and isinstance(node.get("properties"), dict) else {}
            kept["properties"] = {name: plain(value, seen) for name, value in fields.items()}
            if isinstance(required := node.get("required"), list):
                kept["required"] = [name for name in fields if name in required]
        return kept

    return plain({**schema, "type": "object"}, ())


def _pieces(result: Any) -> Iterator[str]:
    for part in result.content:
        content = getattr(part, "resource", part)
        if hasattr(content, "text"):
            yield content.text
        elif part.type == "resource_link":
            yield f"[{part.name}: {part.uri}]"
        else:
            kind = content.mime_type or ""
            data = base64.b64decode(getattr(content, "data", None) or getattr(content, "blob", ""))
            path = keep_output(data, mimetypes.guess_extension(kind) or ".bin")
            yield f"[It sent a file ({kind})" + (f", saved for read_file as {path}]" if path else "]")
    if not result.content and result.structured_content is not None:
        yield json.dumps(result.structured_content, ensure_ascii=False)


def _prepare(
    servers: Servers, server: str, offer: Offer, arguments: dict[str, Any], context: ToolContext
) -> Prepared:
    errand = Errand("mcp", offer.name, server, json.dumps(arguments, ensure_ascii=False, indent=2))

    def action(room: Room) -> ToolResult:
        try:
            result = servers.call(server, offer.name, arguments, context.stop)
        except Problem as problem:  # As a result, so that what it changed before it failed can be undone.
            return refuse(problem.notice)
        text = servers.without_secrets("\n".join(_pieces(result))) or "[No output.]"
        # The pipeline may add a line on what it put back.
        text = fitted("Error. " * result.is_error + text, room.less(" " * 500))
        return ToolResult(text, ServerRun(errand, result.is_error))

    return Prepared((errand,), action, errand)


def server_tools(servers: Servers, statuses: Mapping[str, Status]) -> Iterator[Tool]:
    for server, status in statuses.items():
        for offer in status.offers:
            about = offer.description.strip()[:MAX_DESCRIPTION_LENGTH] or offer.name
            prepare = partial(_prepare, servers, server, offer)
            schema = plain_schema(offer.schema)
            yield Tool(tool_name(server, offer.name), about, dict, prepare, acts=True, schema=schema)
