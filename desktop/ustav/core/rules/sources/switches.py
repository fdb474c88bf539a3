"""This module reads `rules.disabledRules` in .veai/settings.json and changes it without touching the rest."""

import json
import re
from pathlib import Path

from msgspec import Struct

from ustav.core.notices.notice import Problem
from ustav.core.notices.settings import SettingsSyntax, SettingsValue

_PLACE = ("rules", "disabledRules")
_BETWEEN = re.compile(r"[\s,:]*")


def disabled_ids(text: str, path: Path) -> list[str]:
    try:
        value = json.loads(text) if text.strip() else {}
    except (json.JSONDecodeError, RecursionError) as error:
        line = getattr(error, "lineno", 1)
        raise Problem(SettingsSyntax(path=path, line=line, detail=getattr(error, "msg", ""))) from error
    for name in _PLACE:
        value = value.get(name, {} if name == _PLACE[0] else []) if isinstance(value, dict) else None
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        line = text[: max(0, text.find('"disabledRules"'))].count("\n") + 1
        raise Problem(SettingsValue(path=path, line=line, name=_PLACE[1], detail="expected a list of IDs"))
    return value


def ids_left_in(text: str) -> list[str]:
    """A slip in the file must not switch on the rules that it plainly lists."""
    quoted = re.findall(r'"(?:project|global|user|config|koda):(?:[^"\\\n]|\\u[0-9a-fA-F]{4}|\\/)+"', text)
    return [json.loads(one, strict=False) for one in quoted]


class _Value(Struct, frozen=True):
    value: object
    start: int
    end: int


def _inside(text: str, start: int) -> list[_Value]:
    """Return the items of the array that opens at `start` or, for an object, its keys and values in turn."""
    values, index = [], start + 1
    while text[index := _skip(text, index)] not in "]}":
        value, end = json.JSONDecoder().raw_decode(text, index)
        values.append(_Value(value, index, end))
        index = end
    return values


def _skip(text: str, index: int) -> int:
    between = _BETWEEN.match(text, index)
    return between.end() if between else index


def _append(text: str, start: int, values: list[_Value], written: str) -> str:
    if not values:
        return text[: start + 1] + written + text[start + 1 :]
    spacing = text[start + 1 : values[0].start] or " "
    return f"{text[: values[-1].end]},{spacing}{written}{text[values[-1].end :]}"


def with_id(text: str, rule_id: str, disabled: bool) -> str:
    """`text` must have passed `disabled_ids`."""
    if not text.strip():
        fresh = {"rules": {"disabledRules": [rule_id]}}
        return json.dumps(fresh, indent=2, ensure_ascii=False) + "\n" if disabled else text
    start = _skip(text, 0)
    for depth, name in enumerate(_PLACE):
        values = _inside(text, start)
        named = [value for key, value in zip(values[::2], values[1::2], strict=True) if key.value == name]
        if not named:
            missing = json.dumps([rule_id] if depth else {_PLACE[1]: [rule_id]}, ensure_ascii=False)
            return _append(text, start, values, f'"{name}": {missing}') if disabled else text
        start = named[-1].start
    items = _inside(text, start)
    index = next((n for n, item in enumerate(items) if item.value == rule_id), None)
    if disabled == (index is not None):
        return text
    if index is None:
        return _append(text, start, items, json.dumps(rule_id, ensure_ascii=False))
    cut_from = items[index - 1].end if index else items[0].start
    cut_to = items[1].start if not index and len(items) > 1 else items[index].end
    return with_id(text[:cut_from] + text[cut_to:], rule_id, disabled)
