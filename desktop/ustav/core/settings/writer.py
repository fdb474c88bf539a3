"""Each change to config.yaml starts from the file as it is now, and none touches a broken file."""

import copy
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import msgspec

from ustav.core.changes.change import ChangeSet, file_change
from ustav.core.notices.files import FileTooLarge
from ustav.core.notices.notice import Problem
from ustav.core.notices.settings import SettingsNotEditable
from ustav.core.settings.reader import MAX_SETTINGS_BYTES, parse_settings, parse_yaml
from ustav.core.settings.schema import FORMAT_VERSION, ModelSettings
from ustav.core.settings.yaml_text import rewrite
from ustav.core.workspace.files import MIB, read_text

Data = dict[str, Any]


def config_change(path: Path, alter: Callable[[Data], None]) -> ChangeSet:
    """`alter` changes the file's parsed data in place."""
    before, text = read_text(path, MAX_SETTINGS_BYTES)
    parse_settings(text.content, path)
    data = copy.deepcopy(parse_yaml(text.content, path)) if before else {"version": FORMAT_VERSION}
    alter(data)
    try:
        content = rewrite(text.content, data)
    except ValueError as error:
        raise Problem(SettingsNotEditable(path=path, detail=str(error))) from error
    parse_settings(content, path)
    after = text.rewritten(content)
    if len(after) > MAX_SETTINGS_BYTES:
        raise Problem(FileTooLarge(path=path, mebibytes=MAX_SETTINGS_BYTES // MIB))
    return (file_change(path, before, after),)


def set_values(path: Path, values: Mapping[str, object]) -> ChangeSet:
    """A name with a dot is a setting inside a section."""

    def alter(data: Data) -> None:
        for dotted, value in values.items():
            section, _, name = dotted.rpartition(".")
            if section:
                data[section] = {**(data.get(section) or {}), name: value}
            else:
                data[name] = value

    return config_change(path, alter)


def change_list(path: Path, entry: str, wanted: Mapping[str, bool]) -> ChangeSet:
    """Put the entry into each of the named lists, or take it out."""

    def alter(data: Data) -> None:
        for name, listed in wanted.items():
            entries = data.get(name) or []
            if listed != (entry in entries):
                data[name] = [*entries, entry] if listed else [other for other in entries if other != entry]

    return config_change(path, alter)


def save_model(path: Path, model: ModelSettings, replacing: str = "") -> ChangeSet:
    """Add the model and choose it, or put it in the place of the one named `replacing`."""

    def alter(data: Data) -> None:
        models = data["models"] = data.get("models") or []
        fields = msgspec.to_builtins(model)
        old = next((entry for entry in models if str(entry["name"]) == replacing), None)
        others = [entry for entry in models if entry is not old]
        if old is None and fields in others:
            data["defaultModel"] = model.name
            return
        taken = {str(entry["name"]) for entry in others}
        names = (model.name if n == 1 else f"{model.name} ({n})" for n in range(1, len(taken) + 2))
        fields["name"] = next(name for name in names if name not in taken)
        if old is None:
            models.append(fields)
            data["defaultModel"] = fields["name"]
        else:
            for field in msgspec.structs.fields(ModelSettings):
                if field.encode_name not in fields:
                    old.pop(field.encode_name, None)
            old.update(fields)
            _follow_name(data, replacing, fields["name"])

    return config_change(path, alter)


def remove_model(path: Path, name: str) -> ChangeSet:
    def alter(data: Data) -> None:
        data["models"] = [entry for entry in data.get("models") or [] if str(entry["name"]) != name]
        _follow_name(data, name, None)

    return config_change(path, alter)


def _follow_name(data: Data, old: str, new: str | None) -> None:
    """Follow the change of name in the settings that name a model."""
    for section, key in ((data, "defaultModel"), (data.get("subagents") or {}, "model")):
        named = str(section.get(key))
        if named.casefold() == old.casefold() and all(str(m["name"]) != named for m in data["models"]):
            if new is None:
                del section[key]
            else:
                section[key] = new
