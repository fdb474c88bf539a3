"""The entries of `mcpServers`: reading them, taking them from pasted JSON, and keeping their keys."""

import json
import os
import re
import secrets
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, field

from ustav.core.notice import Code, Problem
from ustav.core.settings.keychain import Keychain
from ustav.core.settings.saving import Data, config_change
from ustav.core.workspace.change import Change

MAX_PASTED_LENGTH = 100_000
_SECRET_NAME = re.compile("key|token|secret|passw|auth|credential|cookie|_pat$", re.IGNORECASE)
_REFERENCE = re.compile(r"\$\{(keychain:|env:|input:)?([\w-]+)(?::-([^}]*))?\}")
_JSON_EXTRAS = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/|,(?=\s*[}\]])', re.DOTALL)


class Entry(Struct, frozen=True, rename="camel", omit_defaults=True):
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


def parse_entry(name: str, value: object) -> Entry:
    def text(item: object) -> object:
        return json.dumps(item) if isinstance(item, int | float) else item

    fields = {key: item for key, item in value.items() if item is not None} if isinstance(value, dict) else {}
    fields.setdefault("url", fields.get("serverUrl") or fields.get("httpUrl") or "")
    if isinstance(fields.get("args"), list):
        fields["args"] = list(map(text, fields["args"]))
    for key in (key for key in ("env", "headers") if isinstance(fields.get(key), dict)):
        fields[key] = {variable: text(item) for variable, item in fields[key].items()}
    try:
        entry = msgspec.convert(fields, Entry, strict=False)
    except msgspec.ValidationError as error:
        raise Problem(Code.MCP_BAD_ENTRY, str(error), name=name) from error
    if bool(entry.command.strip()) == bool(entry.url) or not re.match(r"$|https?://\S+$|\$\{", entry.url):
        raise Problem(Code.MCP_BAD_ENTRY, name=name)
    return entry


def command_line(entry: Entry) -> str:
    words = (entry.command, *entry.args) if entry.command else ()
    return " ".join(word if re.fullmatch(r"[^\s\"']+", word) else shlex.quote(word) for word in words)


def split_command(line: str) -> list[str]:
    """Quotes group words. A backslash is an ordinary letter, as in a Windows path."""
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.escape, words.commenters = True, "", ""
    return list(words)


def pasted_entries(text: str) -> dict[str, Entry]:
    """As instructions print it: a whole file or its inner part, with comments or a spare comma."""
    if len(text) > MAX_PASTED_LENGTH:
        raise Problem(Code.MCP_BAD_JSON, f"over {MAX_PASTED_LENGTH} characters", line=1)
    text = re.sub(r"(?m)^[ \t]*```.*$", "", text.replace("\u00a0", " ").replace("\ufeff", ""))
    if not text.lstrip().startswith("{"):
        text = f"{{{text}\n}}"
    for _ in range(2):  # A comma is spare only once the comment after it has gone.
        text = _JSON_EXTRAS.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Problem(Code.MCP_BAD_JSON, str(error), line=getattr(error, "lineno", 1)) from error
    for wrapper in ("mcp", "mcpServers", "servers"):
        data = data[wrapper] if isinstance(data.get(wrapper), dict) else data
    if isinstance(data.get("command") or data.get("url"), str):
        data = {"server": data}
    if not data:
        raise Problem(Code.MCP_BAD_JSON, "no server is named", line=1)
    return {name: parse_entry(name, value) for name, value in data.items()}


def without_secrets(entry: Entry, keychain: Keychain) -> tuple[Entry, bool]:
    """Keys go to the keychain and leave a reference. Also tells whether it kept them all for good."""
    lasting = []

    def hidden(values: Mapping[str, str]) -> dict[str, str]:
        kept = dict(values)
        for name, value in values.items():
            if value and _SECRET_NAME.search(name) and not _REFERENCE.search(value):
                lasting.append(keychain.store(f"mcp:{(account := secrets.token_hex(4))}", value))
                kept[name] = f"${{keychain:{account}}}"
        return kept

    return msgspec.structs.replace(entry, env=hidden(entry.env), headers=hidden(entry.headers)), all(lasting)


def forget_secrets(value: object, keychain: Keychain, kept_in: object = "") -> None:
    """Of an entry that is gone, but for those that are still referred to in `kept_in`."""
    for kind, account, _ in _REFERENCE.findall(str(value)):
        if kind == "keychain:" and account not in str(kept_in):
            keychain.forget(f"mcp:{account}")


def with_secrets(
    name: str, entry: Entry, keychain: Keychain, environment: Mapping[str, str]
) -> tuple[Entry, set[str]]:
    """With its references filled in. Also returns what must not be shown."""
    private = set()

    def value_of(found: re.Match[str]) -> str:
        if found[1] == "keychain:":
            value = keychain.key_for(f"mcp:{found[2]}")
        else:
            value = environment.get(found[2]) or os.environ.get(found[2], "")
        if not value and found[3] is None:
            raise Problem(Code.MCP_NO_SECRET, name=name, reference=found[0])
        if found[1] == "keychain:" or _SECRET_NAME.search(found[2]):
            private.add(value)
        return value or found[3]

    def filled(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: filled(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return list(map(filled, value))
        return _REFERENCE.sub(value_of, value) if isinstance(value, str) else value

    entry = msgspec.convert(filled(msgspec.to_builtins(entry)), Entry)
    private.update(value for key, value in (entry.env | entry.headers).items() if _SECRET_NAME.search(key))
    # A header's value may be `Bearer` and the key. A short value would blank out ordinary words.
    return entry, {word for value in private for word in value.split() if len(word) >= 8}


def save_entries(path: Path, entries: Mapping[str, Entry], replacing: str = "") -> Change:
    """Add the entries, or put one in the place of `replacing`, whose unknown keys stay."""
    known = {known.encode_name for known in msgspec.structs.fields(Entry)} | {"serverUrl", "httpUrl"}

    def alter(data: Data) -> None:
        servers = data["mcpServers"] = data.get("mcpServers") or {}
        old = next((key for key in servers if str(key) == replacing), None)
        earlier = servers[old] if isinstance(servers.get(old), dict) else {}
        if old is not None and old not in entries:
            del servers[old]
        for name, entry in entries.items():
            if name != replacing and name in map(str, servers):
                raise Problem(Code.SKILL_NAME_TAKEN, name=name)
            fields = json.loads(msgspec.json.encode(entry))
            servers[name] = {k: v for k, v in earlier.items() if k not in known or k in fields} | fields

    return config_change(path, alter)


def change_entry(path: Path, name: str, disabled: bool | None) -> Change:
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

    return config_change(path, alter)
