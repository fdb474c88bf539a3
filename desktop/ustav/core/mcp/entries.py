"""The entries of `mcpServers` are read, taken from pasted JSON, and saved here."""

import json
import re
import shlex
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct, field

from ustav.core.changes.change import ChangeSet
from ustav.core.notices.mcp import McpBadEntry, McpBadJson
from ustav.core.notices.notice import Problem
from ustav.core.notices.skills import SkillNameTaken
from ustav.core.settings.writer import Data, config_change

MAX_PASTED_LENGTH = 100_000
_JSON_EXTRAS = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/|,(?=\s*[}\]])', re.DOTALL)


class ServerEntry(Struct, frozen=True, rename="camel", omit_defaults=True):
    command: str = ""
    args: tuple[str, ...] = ()
    env: dict[str, str] = field(default_factory=dict)
    cwd: str = ""
    url: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    # `sse` is the older kind of HTTP. Other programs write more kinds here, which the rest implies.
    type: str = ""
    disabled: bool = False
    timeout_seconds: Annotated[int, Meta(ge=1)] = 120


def parse_entry(name: str, value: object) -> ServerEntry:
    def text(item: object) -> object:
        return json.dumps(item) if isinstance(item, int | float) else item

    fields = {key: item for key, item in value.items() if item is not None} if isinstance(value, dict) else {}
    fields.setdefault("url", fields.get("serverUrl") or fields.get("httpUrl") or "")
    if fields.get("enabled") is False:
        fields["disabled"] = True
    line = fields.get("command")
    if isinstance(line, str) and not fields.get("args") and re.match(r"[\w.-]+ +\S", line):
        with suppress(ValueError):  # The whole line was typed in the place of the program's name.
            fields["command"], *fields["args"] = split_command(line)
    if isinstance(fields.get("args"), list):
        fields["args"] = list(map(text, fields["args"]))
    for key in (key for key in ("env", "headers") if isinstance(fields.get(key), dict)):
        fields[key] = {variable: text(item) for variable, item in fields[key].items()}
    try:
        entry = msgspec.convert(fields, ServerEntry, strict=False)
    except msgspec.ValidationError as error:
        raise Problem(McpBadEntry(name=name, detail=str(error))) from error
    if bool(entry.command.strip()) == bool(entry.url) or not re.match(r"$|https?://\S+$|\$\{", entry.url):
        raise Problem(McpBadEntry(name=name))
    return entry


def command_line(entry: ServerEntry) -> str:
    words = (entry.command, *entry.args) if entry.command else ()
    return " ".join(word if re.fullmatch(r"[^\s\"']+", word) else shlex.quote(word) for word in words)


def split_command(line: str) -> list[str]:
    """Quotes group words. A backslash is an ordinary letter, as in a Windows path."""
    line = re.sub(r"(?i)^\s*([a-z]:\\[^\"':]*?\.(?:exe|cmd|bat))(?=\s|$)", r'"\1"', line)
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.escape, words.commenters = True, "", ""
    return list(words)


def _without_extras(text: str) -> str:
    return _JSON_EXTRAS.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)


def pasted_entries(text: str) -> dict[str, ServerEntry]:
    """Read JSON as instructions print it: a whole file or its inner part, with comments or a spare comma."""
    if len(text) > MAX_PASTED_LENGTH:
        raise Problem(McpBadJson(line=1, detail=f"over {MAX_PASTED_LENGTH} characters"))
    text = re.sub(r"(?m)^[ \t]*```.*$", "", text.replace("\u00a0", " ").replace("\ufeff", ""))
    # A Windows path is pasted with single backslashes, and JSON would read `D:\notes` as two lines.
    text = re.sub(r'"[A-Za-z]:\\(?!\\)[^"\n]*"', lambda path: path[0].replace("\\", "\\\\"), text)
    text = _without_extras(text)
    # A comma is spare only once the comment after it has gone.
    text = _without_extras(text if text.lstrip().startswith("{") else f"{{{text}\n}}")
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Problem(McpBadJson(line=getattr(error, "lineno", 1), detail=str(error))) from error
    for wrapper in ("mcp", "mcpServers", "servers"):
        data = data[wrapper] if isinstance(data.get(wrapper), dict) else data
    if isinstance(data.get("command") or data.get("url"), str):
        data = {"server": data}
    if not data:
        raise Problem(McpBadJson(line=1, detail="no server is named"))
    return {name: parse_entry(name, value) for name, value in data.items()}


def save_entries(path: Path, entries: Mapping[str, ServerEntry], replacing: str = "") -> ChangeSet:
    """Add the entries, or put one in the place of `replacing`, whose unknown keys stay."""
    known = {known.encode_name for known in msgspec.structs.fields(ServerEntry)} | {
        "serverUrl",
        "httpUrl",
        "enabled",
    }

    def alter(data: Data) -> None:
        servers = data["mcpServers"] = data.get("mcpServers") or {}
        old = next((key for key in servers if str(key) == replacing), None)
        earlier = servers[old] if isinstance(servers.get(old), dict) else {}
        if old is not None and old not in entries:
            del servers[old]
        for name, entry in entries.items():
            if name != replacing and name in map(str, servers):
                raise Problem(SkillNameTaken(name=name))
            fields = json.loads(msgspec.json.encode(entry))
            servers[name] = {k: v for k, v in earlier.items() if k not in known or k in fields} | fields

    return config_change(path, alter)


def change_entry(path: Path, name: str, disabled: bool | None) -> ChangeSet:
    """Switch a server or, with None, remove it."""

    def alter(data: Data) -> None:
        servers = data.get("mcpServers") or {}
        for key in [key for key in servers if str(key) == name]:
            if disabled is None:
                del servers[key]
            elif disabled:
                servers[key]["disabled"] = True
            else:
                servers[key].pop("disabled", None)
                servers[key].pop("enabled", None)

    return config_change(path, alter)
