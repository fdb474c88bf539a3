"""This module reads config.yaml, and names the line of whatever is wrong with it."""

import re
from pathlib import Path
from typing import Any

import msgspec
import yaml

from ustav.core.notices.notice import Problem
from ustav.core.notices.settings import SettingsDoubledKey, SettingsNewer, SettingsSyntax, SettingsValue
from ustav.core.settings.schema import FORMAT_VERSION, Settings
from ustav.core.settings.yaml_loaders import FastLoader
from ustav.core.workspace.files import MIB, read_text

MAX_SETTINGS_BYTES = MIB


def load_settings(path: Path) -> Settings:
    return parse_settings(read_text(path, MAX_SETTINGS_BYTES)[1].content, path)


def parse_yaml(text: str, path: Path) -> dict[Any, Any]:
    """Parse a YAML file of named values."""
    loader = None
    try:
        loader = FastLoader(text)
        node = loader.get_single_node()
        if node is not None:
            _refuse_doubled_keys(node, path)
        data = node and loader.construct_document(node)
    except yaml.MarkedYAMLError as error:
        # A quote or bracket left open is noticed only at the end, far from the line to mend.
        unclosed = error.problem_mark is None or error.problem_mark.index >= len(text.rstrip())
        opened = unclosed or "simple key" in (error.context or "")
        mark = (error.context_mark if opened else None) or error.problem_mark
        line = min(mark.line if mark else 0, text.rstrip().count("\n")) + 1
        raise Problem(SettingsSyntax(path=path, line=line, detail=error.problem or "")) from error
    except yaml.reader.ReaderError as error:
        line = text.encode()[: error.position].count(b"\n") + 1
        raise Problem(SettingsSyntax(path=path, line=line, detail=error.reason)) from error
    finally:
        if loader:
            loader.dispose()
    if not isinstance(data, dict | None):
        raise Problem(SettingsSyntax(path=path, line=1, detail="expected `name: value` lines"))
    return data or {}


def parse_settings(text: str, path: Path) -> Settings:
    data = _as_meant(parse_yaml(text, path), depth=3)
    if isinstance(data.get("version"), int) and data["version"] > FORMAT_VERSION:
        raise Problem(SettingsNewer(path=path))
    try:
        settings = msgspec.convert(data, Settings, strict=False)
    except msgspec.ValidationError as error:
        reason, _, place = str(error).partition(" - at `$")
        steps = re.findall(r"\w+", place)
        name = next((step for step in reversed(steps) if not step.isdigit()), "")
        raise Problem(
            SettingsValue(path=path, line=_line_of(text, steps), name=name, detail=reason)
        ) from error
    # Falling back on the first model could send to a service what was meant to stay on this computer.
    if settings.models and not settings.model:
        names = ", ".join(model.name for model in settings.models)
        line = _line_of(text, ["defaultModel"])
        raise Problem(SettingsValue(path=path, line=line, name="defaultModel", detail=f"one of: {names}"))
    return settings


def _as_meant(value: Any, depth: int) -> Any:
    """`name:` with nothing after it means the default, a model may be called `4`, and `RU` is `ru`."""
    if depth and isinstance(value, list):
        return [_as_meant(item, depth - 1) for item in value]
    if not depth or not isinstance(value, dict):
        return value
    cleaned = {}
    for key, item in value.items():
        if key in ("name", "model", "defaultModel", "folderId") and isinstance(item, int | float):
            item = str(item)
        if key in ("language", "theme", "provider", "preset") and isinstance(item, str):
            item = item.lower()
        if item is not None:
            cleaned[str(key)] = item if key == "rules" else _as_meant(item, depth - 1)
    return cleaned


def _refuse_doubled_keys(node: yaml.Node, path: Path, depth: int = 3) -> None:
    """YAML readers keep only the last of two `rules:` sections, or of two rules under one dash."""
    seen = set()
    for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
        if str(key.value) in seen:
            raise Problem(SettingsDoubledKey(path=path, line=key.start_mark.line + 1, name=key.value))
        seen.add(str(key.value))
    for child in node.value if depth > 1 and isinstance(node, yaml.CollectionNode) else ():
        _refuse_doubled_keys(child[1] if isinstance(child, tuple) else child, path, depth - 1)


def _line_of(text: str, steps: list[str]) -> int:
    node = yaml.compose(text, FastLoader)
    for step in steps:
        if isinstance(node, yaml.SequenceNode):
            node = node.value[int(step)]
        elif isinstance(node, yaml.MappingNode):
            node = next((value for key, value in node.value if key.value == step), node)
    return int(node.start_mark.line) + 1 if node else 1
