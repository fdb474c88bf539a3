"""A tool's schema is put in keywords that every service takes, as a refused one fails the whole request.

The server still checks the arguments against its own.
"""

import json
from collections.abc import Mapping
from typing import Any

MAX_DESCRIPTION_LENGTH, MAX_NODES = 1024, 300
_TYPES = {dict: "object", list: "array", str: "string", int: "integer", float: "number", bool: "boolean"}
_TOLD_IN_WORDS = (
    *("default", "format", "pattern", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"),
    *("minLength", "maxLength", "minItems", "maxItems"),
)

Node = dict[str, Any]
References = tuple[str, ...]


def plain_schema(schema: Mapping[str, Any]) -> Node:
    return _Simplifier(schema).plain({"additionalProperties": False, **schema, "type": "object"}, ())


def _values(node: Node) -> list[Any]:
    values = [node["const"]] if "const" in node else node.get("enum")
    return [value for value in values if value is not None] if isinstance(values, list) else []


def _kind(node: Node) -> str:
    stated = node["type"] if isinstance(node.get("type"), list) else [node.get("type")]
    implied = ("object" * ("properties" in node), "array" * ("items" in node))
    kinds = (*stated, *implied, *(_TYPES[type(value)] for value in _values(node)))
    return next((kind for kind in kinds if kind in _TYPES.values()), "string")


def _fields(node: Node) -> Node:
    return node["properties"] if isinstance(node.get("properties"), dict) else {}


def _required(node: Node) -> list[Any]:
    return node["required"] if isinstance(node.get("required"), list) else []


def _merged(branches: list[Node], all_hold: bool) -> Node:
    """Return a schema that allows what any of the branches of the first one's type allows."""
    branches = [branch for branch in branches if _kind(branch) == _kind(branches[0])]
    merged = {key: value for key, value in branches[0].items() if key not in ("const", "enum")}
    merged["type"] = _kind(branches[0])
    if all(map(_values, branches)):
        merged["enum"] = [value for branch in branches for value in _values(branch)]
    names = dict.fromkeys(name for branch in branches for name in _fields(branch))
    holds = any if all_hold else all
    merged["required"] = [name for name in names if holds(name in _required(b) for b in branches)]
    merged["properties"] = {
        name: {"anyOf": [_fields(b)[name] for b in branches if name in _fields(b)]} for name in names
    }
    return merged


class _Simplifier:
    def __init__(self, schema: Mapping[str, Any]) -> None:
        self._schema, self._left = schema, MAX_NODES

    def plain(self, given: object, seen: References) -> Node:
        self._left -= 1
        node, seen = self._followed(given, seen)
        kept: Node = {"type": (kind := _kind(node))}
        about = node["description"] if isinstance(node.get("description"), str) else ""
        if (values := _values(node)) and kind == "string":
            kept["enum"] = list(dict.fromkeys(map(str, values)))
        elif values:
            about += f" One of {json.dumps(values)}."
        # Some services refuse these keywords, and a model heeds them as well in words.
        if limits := {name: node[name] for name in _TOLD_IN_WORDS if node.get(name) is not None}:
            about = f"{about[: MAX_DESCRIPTION_LENGTH - 200]} {json.dumps(limits, ensure_ascii=False)}"
        if about:
            kept["description"] = about.strip()[:MAX_DESCRIPTION_LENGTH]
        if kind == "array":
            kept["items"] = self.plain(node.get("items"), seen)
        if kind == "object":
            fields = _fields(node) if self._left > 0 else {}
            kept["properties"] = {name: self.plain(value, seen) for name, value in fields.items()}
            # Without this, llama.cpp's grammar would allow only the keys that are named.
            if node.get("additionalProperties", not fields) is not False:
                kept["additionalProperties"] = True
            if required := [name for name in fields if name in _required(node)]:
                kept["required"] = required
        return kept

    def _followed(self, node: object, seen: References) -> tuple[Node, References]:
        if not isinstance(node, dict):
            return {}, seen
        if isinstance(reference := node.get("$ref"), str):
            self._left -= 1
            if reference in seen or self._left < -10 * MAX_NODES:
                return {"type": "object"}, seen
            target: Any = self._schema
            for step in reference.split("/")[1:]:
                target = target.get(step) if isinstance(target, Mapping) else None
            inner, seen = self._followed(target, (*seen, reference))
            return inner | node, seen
        choices = node.get("anyOf") or node.get("oneOf") or node.get("allOf")
        followed = [self._followed(one, seen) for one in choices] if isinstance(choices, list) else []
        if branches := [branch for branch, _ in followed if branch.get("type") != "null"]:
            seen = tuple({reference for _, references in followed for reference in references})
            return _merged(branches, "allOf" in node) | node, seen
        return node, seen
