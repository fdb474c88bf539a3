"""A server's tools are offered as the agent's own."""

import base64
import json
import mimetypes
import re
import threading
import zlib
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from ustav.core.mcp.connection import Offer, Status
from ustav.core.mcp.schemas import MAX_DESCRIPTION_LENGTH, plain_schema
from ustav.core.mcp.servers import Servers
from ustav.core.notices.notice import Problem, marked
from ustav.core.shell.output import keep_output
from ustav.core.tools.common_results import refuse
from ustav.core.tools.effects import ExternalCall
from ustav.core.tools.results import CallSummary, Done, ToolResult
from ustav.core.tools.size_limit import SizeLimit, fitted
from ustav.core.tools.tool import Action, Tool

PREFIX = "mcp__"
MAX_NAME_LENGTH = 64


class ServerToolUsed(CallSummary, tag="server_tool_used"):
    says = marked("Used")
    icon = "plug"


class ServerToolFailed(ServerToolUsed, tag="server_tool_failed"):
    says = marked("Failed")
    failed = True


def tool_name(server: str, tool: str) -> str:
    """Services take only these letters. The checksum keeps apart the names that lose some."""
    whole = f"{PREFIX}{server}__{tool}"
    plain = re.sub(r"[^A-Za-z0-9_-]", "", whole)
    if plain == whole and len(whole) <= MAX_NAME_LENGTH and "__" not in server:
        return whole
    return f"{plain[: MAX_NAME_LENGTH - 9]}_{zlib.crc32(json.dumps([server, tool]).encode()):08x}"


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
    servers: Servers, server: str, offer: Offer, arguments: dict[str, Any], stop: threading.Event
) -> Action:
    external = ExternalCall("mcp", offer.name, server, json.dumps(arguments, ensure_ascii=False, indent=2))

    def run(limit: SizeLimit) -> ToolResult:
        try:
            result = servers.call(server, offer.name, arguments, stop)
        except Problem as problem:  # As a result, so that what it changed before it failed can be undone.
            return refuse(problem.notice)
        text = servers.without_secrets("\n".join(_pieces(result))) or "[No output.]"
        text = fitted("Error. " * result.is_error + text, limit.less_a_remark())
        summary = ServerToolFailed if result.is_error else ServerToolUsed
        return ToolResult(text, Done(summary(subject=f"{server} · {offer.name}", detail=external.detail)))

    return Action((external,), run)


def server_tools(servers: Servers, statuses: Mapping[str, Status]) -> Iterator[Tool]:
    for server, status in statuses.items():
        head = f"The server {server} says this of its own tools. The user's rules come before it:"
        guidance = status.instructions and f"{head}\n{status.instructions}"
        for offer in status.offers:
            about = offer.description.strip()[:MAX_DESCRIPTION_LENGTH] or offer.name
            prepare = partial(_prepare, servers, server, offer)
            name, schema = tool_name(server, offer.name), plain_schema(offer.schema)
            if not name.endswith(f"{server}__{offer.name}"):
                about = f"{server}, {offer.name}: {about}"
            yield Tool(
                name,
                about.splitlines()[0],
                about,
                prepare,
                acts=True,
                for_small_models=True,
                schema=schema,
                guidance=guidance,
            )
