"""These functions are what the rules panel does to files. Each returns a change that is yet to be applied."""

import re
from collections.abc import Callable, Sequence
from functools import partial, reduce
from pathlib import Path
from typing import Any

from ustav.core.changes.change import Change, ChangeSet, file_change
from ustav.core.notices.files import OutsideFolder
from ustav.core.notices.notice import Problem
from ustav.core.notices.rules import (
    OffByHeader,
    OffById,
    OffByMark,
    OffBySwitch,
    RuleBadName,
    RuleChanged,
    RuleLinkRenamed,
    RuleNameTaken,
)
from ustav.core.rules.edit.drafts import (
    Draft,
    as_entry,
    file_content,
    foreign_content,
    simplest,
    with_header_fields,
)
from ustav.core.rules.rule import DISABLED_MARK, Kind, Rule
from ustav.core.rules.sources.fields import entry_fields, entry_name, first_words
from ustav.core.rules.sources.header import RuleFile, split_header
from ustav.core.rules.sources.switches import disabled_ids, with_id
from ustav.core.rules.sources.table import RULES_DIRECTORY, SWITCHES_FILE, style_of
from ustav.core.settings.writer import Data, config_change
from ustav.core.workspace.files import digest, read_if_present, read_text, require_writable
from ustav.core.workspace.folders import RESERVED_ON_WINDOWS, Workspace, real
from ustav.core.workspace.places import config_path

_NOT_IN_FILE_NAMES = re.compile(r'[<>:"/\\|?*\x00-\x1f]')
MAX_NAME_LENGTH = 100


def create(draft: Draft) -> ChangeSet:
    draft.require_valid()
    if draft.folder is None:
        return create_in_configuration([draft])
    path = _rule_file_path(draft.folder / RULES_DIRECTORY, draft)
    content = file_content(RuleFile(""), draft, None)
    return (file_change(path, None, content.encode()),)


def create_in_configuration(drafts: Sequence[Draft]) -> ChangeSet:
    def alter(entries: list[Any]) -> None:
        for draft in drafts:
            entries.append(as_entry(draft, None, entries))

    return _entries_change(alter) if drafts else ()


def update(rule: Rule, draft: Draft, workspace: Workspace, overwrite: bool = False) -> ChangeSet:
    """The update is refused if the rule was changed outside since it was read, unless `overwrite` is set."""
    draft.require_valid()
    if draft.folder != rule.folder:
        return (*create(draft), *delete(rule, workspace))
    if rule.kind is not Kind.CONFIG:
        return _update_file(rule, draft, workspace, overwrite)

    def alter(entries: list[Any]) -> None:
        if overwrite and rule.entry not in entries:
            name = entry_name(rule.entry)
            index = next((n for n, e in enumerate(entries) if name and entry_name(e) == name), len(entries))
        else:
            index = _place_of(rule, entries)
        entries[index : index + 1] = [as_entry(draft, rule, entries[:index] + entries[index + 1 :])]

    return _entries_change(alter)


def keeps_id(rule: Rule, draft: Draft) -> bool:
    """A rule in the configuration that has no name is known by its text."""
    was = Draft.of(rule)
    return (draft.folder, draft.name or draft.text) == (was.folder, was.name or was.text)


def can_change_place(rule: Rule) -> bool:
    """A rule that moves is made anew, and would lose its switch, its condition or its agent's format."""
    return (
        rule.kind in (Kind.CONFIG, Kind.RULE_FILE) and rule.active and not (rule.condition or rule.is_rebased)
    )


def delete(rule: Rule, workspace: Workspace) -> ChangeSet:
    if rule.kind is Kind.CONFIG:
        return _entries_change(lambda entries: entries.pop(_place_of(rule, entries)))
    before = read_if_present(rule.path)
    if rule.digest and digest(before) != rule.digest:
        raise Problem(RuleChanged())
    # Its ID would switch off the next rule to get this name.
    freed = (
        _ids_edit(owner, lambda text: with_id(text, rule.id, disabled=False))
        for owner in _owners_that_list(rule, workspace)
    )
    return (file_change(rule.path, before, None), *freed)


def move(rule: Rule, places: int) -> ChangeSet:
    def alter(entries: list[Any]) -> None:
        index = _place_of(rule, entries)
        entries.insert(max(0, index + places), entries.pop(index))

    return _entries_change(alter)


def switch(rule: Rule, on: bool, workspace: Workspace) -> ChangeSet:
    edits: list[Change] = []
    if rule.kind is Kind.CONFIG:
        edits += _entries_change(lambda entries: _switch_entry(rule, on, entries))
    elif rule.kind is Kind.INSTRUCTIONS or (on and rule.kind is Kind.PLAIN_FILE):
        edits.append(text_edit(rule.path, _unmarked if on else _marked))
    elif on and rule.reason and isinstance(rule.reason, OffByHeader) and (style := style_of(rule)):
        edits.append(
            text_edit(rule.path, lambda text: with_header_fields(split_header(text), {style.switch: None}))
        )
    elif not on:
        edits.append(_ids_edit(rule.folder, lambda text: with_id(text, rule.id, disabled=True)))
    if on:
        for owner in _owners_that_list(rule, workspace):
            edits.append(_ids_edit(owner, lambda text: with_id(text, rule.id, disabled=False)))
    return tuple(edit for edit in edits if edit.is_real)


def switch_all(rules: Sequence[Rule], on: bool, workspace: Workspace) -> ChangeSet:
    """Many of them are listed in one file, which has to change once."""
    entries, edits = [rule for rule in rules if rule.kind is Kind.CONFIG], dict[Path, Change]()
    listed = [rule for rule in rules if on or rule.kind not in (Kind.CONFIG, Kind.INSTRUCTIONS)]
    for rule in (
        rule
        for rule in rules
        if rule.kind is Kind.INSTRUCTIONS or isinstance(rule.reason, OffByMark | OffByHeader)
    ):
        edits |= {edit.path: edit for edit in switch(rule, on, workspace)}
    for owner in (*workspace.folders, None):
        ids = [rule.id for rule in listed if rule.folder == owner or (on and not rule.folder)]
        if (
            ids
            and (
                edit := _ids_edit(
                    owner, partial(reduce, lambda text, one: with_id(text, one, disabled=not on), ids)
                )
            ).is_real
        ):
            edits[edit.path] = edit

    def alter(items: list[Any]) -> None:
        for rule in entries:
            _switch_entry(rule, on, items)

    return (*edits.values(), *(edit for edit in (_entries_change(alter) if entries else ()) if edit.is_real))


def can_switch(rule: Rule) -> bool:
    """Ustav never rewrites another program's configuration, so it cannot lift `enabled: false` there."""
    off_there = rule.kind is Kind.FOREIGN_CONFIG and rule.reason and isinstance(rule.reason, OffBySwitch)
    off_above = isinstance(why := rule.reason, OffById) and rule.folder and why.path.parents[1] != rule.folder
    return rule.kind not in (Kind.KODARULES, Kind.BROKEN_SETTINGS) and not (off_there or off_above)


def _entries_change(alter: Callable[[list[Any]], object]) -> ChangeSet:
    def alter_config(data: Data) -> None:
        data["rules"] = data.get("rules") or []
        alter(data["rules"])

    return config_change(config_path(), alter_config)


def _place_of(rule: Rule, entries: list[Any]) -> int:
    places = [index for index, entry in enumerate(entries) if entry == rule.entry]
    if not places:
        raise Problem(RuleChanged())
    # Of identical items, all but the first have a number in their ID.
    return places[-1] if re.search(r"#\d+$", rule.id) else places[0]


def _switch_entry(rule: Rule, on: bool, entries: list[Any]) -> None:
    index = _place_of(rule, entries)
    fields = entry_fields(entries[index])
    if not on:
        entries[index] = fields | {"enabled": False}
    elif fields.pop("enabled", None) is not None:
        entries[index] = simplest(fields)


def usable_name(words: str) -> str:
    return _NOT_IN_FILE_NAMES.sub("", words)[:MAX_NAME_LENGTH].strip(" .…") or "rule"


def _rule_file_path(directory: Path, draft: Draft, present: Path | None = None, ending: str = ".md") -> Path:
    name = draft.name or usable_name(first_words(draft.text))
    unusable = _NOT_IN_FILE_NAMES.search(name) or RESERVED_ON_WINDOWS.fullmatch(name)
    if unusable or len(name) > MAX_NAME_LENGTH or name.startswith("._"):
        raise Problem(RuleBadName(limit=MAX_NAME_LENGTH))
    path = directory / f"{name}{ending}"
    # A teammate's disk may ignore letter case even if this one does not.
    if any(
        other.name.casefold() == path.name.casefold() for other in directory.glob("*") if other != present
    ):
        raise Problem(RuleNameTaken(name=name))
    return path


def _update_file(rule: Rule, draft: Draft, workspace: Workspace, overwrite: bool) -> ChangeSet:
    before, text = read_text(rule.path)
    if digest(before) != rule.digest and not overwrite:
        raise Problem(RuleChanged())
    as_read = rule if digest(before) == rule.digest else None
    parts, style = split_header(text.content), style_of(rule)
    after = text.rewritten(
        foreign_content(parts, draft, rule, style) if style else file_content(parts, draft, as_read)
    )
    if draft.name == rule.title:
        return (file_change(rule.path, before, after),)
    if rule.path.is_symlink():
        raise Problem(RuleLinkRenamed())
    require_writable(rule.path)
    path = _rule_file_path(rule.path.parent, draft, rule.path, rule.path.name.removeprefix(rule.title))
    edits = [file_change(rule.path, before, None), file_change(path, None, after)]
    # A new name is a new ID, and the rule must stay switched off under it.
    new_id = rule.id.removesuffix(rule.path.name) + path.name
    for owner in _owners_that_list(rule, workspace):
        edits.append(_ids_edit(owner, lambda ids: with_id(with_id(ids, rule.id, False), new_id, True)))
    return tuple(edits)


def text_edit(path: Path, alter: Callable[[str], str]) -> Change:
    before, text = read_text(path)
    content = alter(text.content)
    return file_change(path, before, before if content == text.content else text.rewritten(content))


def _marked(content: str) -> str:
    return f"{DISABLED_MARK}\n{content}"


def _unmarked(content: str) -> str:
    mark = re.escape(DISABLED_MARK)
    return re.sub(
        rf"\A(\s*){mark}(?:[ \t]*(?:\n|\Z)|( ?))", lambda m: m[1] + "# " * (m[2] is not None), content
    )


def _ids_edit(owner: Path | None, alter: Callable[[str], str]) -> Change:
    path = (owner or Path.home()) / SWITCHES_FILE

    def checked(text: str) -> str:
        disabled_ids(text, path)
        return alter(text)

    if owner and not real(path).is_relative_to(owner):
        raise Problem(OutsideFolder(path=path))
    return text_edit(path, checked)


def _owners_that_list(rule: Rule, workspace: Workspace) -> list[Path | None]:
    listing: dict[Path, Path | None] = {}
    for owner in (rule.folder,) if rule.folder else (*workspace.folders, None):
        path = (owner or Path.home()) / SWITCHES_FILE
        try:
            if rule.id in disabled_ids(read_text(path)[1].content, path):
                listing[real(path)] = owner
        except Problem:
            continue  # A broken file cannot be changed.
    return list(listing.values())
