"""A tool's arguments are declared once; this gives the model their schema and checks what it sends."""

import re
from contextlib import suppress
from functools import cache
from typing import Any

import msgspec

from ustav.core.notices.calls import BadArguments, OverLimit
from ustav.core.notices.notice import Problem

# Bounds and titles cost tokens, and some services refuse them, as they do `$ref`.
_SENT_KEYWORDS = ("type", "description", "enum", "items", "properties", "required")

PATH_NAMES = frozenset(("path", "absolute_path", "file_path"))


@cache
def schema_of(arguments: type) -> dict[str, Any]:
    whole = msgspec.json.schema(arguments)

    def plain(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            node = whole["$defs"][node["$ref"].rpartition("/")[2]]
        kept = {keyword: node[keyword] for keyword in _SENT_KEYWORDS if keyword in node}
        if not kept.keys() & {"type", "enum"}:  # It takes anything, and some services insist on a type.
            kept["type"] = "string"
        if "enum" in kept:
            kept["type"] = "string"
        if "items" in kept:
            kept["items"] = plain(kept["items"])
        if "properties" in kept:
            kept["properties"] = {name: plain(value) for name, value in kept["properties"].items()}
        return kept

    return plain(whole)


def as_object(raw: str) -> dict[str, Any]:
    try:
        return msgspec.json.decode(raw.strip() or "{}", type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Problem(BadArguments(detail=str(error))) from error


def _without_nulls(item: object) -> object:
    if not isinstance(item, dict):
        return item
    return {name: value for name, value in item.items() if value is not None or name == "value"}


def _as_list(value: object) -> object:
    """Models send a list as its JSON in a string, and a list of one as that one."""
    if isinstance(value, str):
        with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
            value = msgspec.json.decode(value, type=list[Any] | dict[str, Any])
    return value if isinstance(value, list) else [value] * bool(value)


def parse_arguments(raw: str, arguments: Any) -> Any:
    if arguments == dict[str, Any]:
        return as_object(raw)
    # Models send null for what they mean to leave out, and numbers in quotes.
    given = {name: value for name, value in as_object(raw).items() if value is not None}
    given = getattr(arguments, "as_meant", dict)(given)
    # The tools have three names for a path, and small models mix them up.
    wanted = PATH_NAMES.intersection(schema_of(arguments)["properties"])
    if len(wanted) == len(typed := PATH_NAMES.intersection(given)) == 1:
        given[min(wanted)] = given.pop(min(typed))
    for name, schema in schema_of(arguments)["properties"].items():
        if schema.get("type") == "array" and isinstance(given.get(name), str | dict):
            given[name] = _as_list(given[name])
        if schema.get("type") == "array" and isinstance(given.get(name), list):
            given[name] = list(map(_without_nulls, given[name]))
    try:
        return msgspec.convert(given, arguments, strict=False)
    except msgspec.ValidationError as error:
        if over := re.search(r"of length <= (\d+) - at `\$\.(\w+)", str(error)):
            raise Problem(OverLimit(name=over[2], limit=int(over[1]))) from error
        raise Problem(BadArguments(detail=str(error))) from error
