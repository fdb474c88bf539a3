"""Finds the files of each source and reads them into rules."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from ustav.core.notice import Code, Notice, Problem, notice
from ustav.core.rules.disk import Disk
from ustav.core.rules.fields import rules_of_entries, with_trigger
from ustav.core.rules.header import split_header
from ustav.core.rules.rule import DISABLED_MARK, Block, Kind, Rule, State, Trigger
from ustav.core.rules.sources import INSTRUCTIONS, SWITCHES_FILE, Source
from ustav.core.rules.switches import disabled_ids
from ustav.core.settings.loading import parse_yaml
from ustav.core.settings.places import config_path
from ustav.core.settings.schema import Settings
from ustav.core.workspace.files import digest
from ustav.core.workspace.folders import Workspace, real, way_down
from ustav.core.workspace.text import decode


def instruction_names(settings: Settings) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*INSTRUCTIONS.names, *settings.project_doc_fallback_filenames)))


@lru_cache(maxsize=1024)
def _decoded(data: bytes, path: Path) -> str:
    return decode(data, path).content


class Reader:
    def __init__(self, workspace: Workspace, settings: Settings, disk: Disk) -> None:
        self._settings = settings
        self._disk = disk
        self._home = Path.home()
        self._roots = {f: disk.root(f, settings.project_root_markers) for f in workspace.folders}
        self._ignore = settings.ignore_filter(workspace)

    def rules_of(self, source: Source) -> Iterator[Rule]:
        if source.kind is Kind.CONFIG:
            blank = Rule(source.prefix, "", source.kind, source.block, config_path())
            yield from rules_of_entries(blank, self._settings.rules)
            return
        for folder in self._roots if source.prefix == "project" else (None,):
            directory = (folder or self._home) / source.directory
            way = way_down(self._roots[folder], folder) if folder else []
            if source.kind is Kind.KODARULES:
                found = (path for step in way[::-1] for path in self._disk.files_named(step, source.names))
                if path := next(found, None):
                    yield replace(self._read(source, folder, path), id=f"{source.prefix}:{path.name}")
            elif source.kind is Kind.INSTRUCTIONS:
                for step in way:
                    yield from self._first_of(source, folder, step, instruction_names(self._settings))
            elif source.kind is Kind.FOREIGN_CONFIG:
                for path in self._disk.files_named(directory, source.names):
                    yield from self._foreign_config(source, path)
            elif source.kind is Kind.RULE_FILE:
                yield from self._rule_files(source, folder, directory, visited=set())
            else:
                yield from self._first_of(source, folder, directory, source.names)

    def nested(self, folder: Path, directory: Path) -> list[Rule]:
        rules = self._first_of(INSTRUCTIONS, folder, directory, instruction_names(self._settings))
        return [replace(rule, trigger=Trigger.FOLDER) for rule in rules]

    def switches(self, folder: Path | None) -> tuple[Path, list[str], Rule | None]:
        """A settings file, the IDs that it switches off, and its own row if it is broken."""
        path = (folder or self._home) / SWITCHES_FILE
        if not self._disk.files_named(path.parent, [path.name]):
            return path, [], None
        try:
            return path, disabled_ids(self._text(self._disk.content(path)[1], path), path), None
        except Problem as problem:
            rule_id = f"{'project' if folder else 'global'}:{SWITCHES_FILE}"
            row = Rule(rule_id, SWITCHES_FILE, Kind.BROKEN_SETTINGS, Block.IMPORTANT, path, folder, folder)
            return path, [], row.invalid(problem.notice)

    def _first_of(
        self, source: Source, folder: Path | None, directory: Path, names: tuple[str, ...]
    ) -> list[Rule]:
        rules = [self._read(source, folder, path) for path in self._disk.files_named(directory, names)]
        lost = [
            r.put_aside(State.SHADOWED, notice(Code.LOST_ITS_PLACE, other=rules[0].title)) for r in rules[1:]
        ]
        return rules[:1] + lost

    def _rule_files(
        self, source: Source, folder: Path | None, directory: Path, visited: set[Path]
    ) -> Iterator[Rule]:
        children, target = self._disk.children(directory), real(directory)
        if not children or target in visited:
            return
        visited.add(target)
        if folder and not target.is_relative_to(self._roots[folder]):
            yield self._blank(source, folder, directory).invalid(notice(Code.RULE_LINK_OUTSIDE))
            return
        for path, is_directory in children:
            if is_directory:
                yield from self._rule_files(source, folder, path, visited)
            # macOS leaves `._name.md` beside each file that it copies to another kind of disk.
            elif path.suffix.lower() == ".md" and not path.name.startswith("._"):
                yield self._read(source, folder, path)

    def _foreign_config(self, source: Source, path: Path) -> list[Rule]:
        blank = Rule(source.prefix, "", source.kind, source.block, path)
        try:
            entries = parse_yaml(self._text(self._disk.content(path)[1], path), path).get("rules") or []
        except Problem as problem:
            row = replace(self._blank(source, None, path), kind=Kind.BROKEN_SETTINGS)
            return [row.invalid(problem.notice)]
        return rules_of_entries(blank, entries if isinstance(entries, list) else [entries])

    def _blank(self, source: Source, folder: Path | None, path: Path) -> Rule:
        relative = Path(os.path.relpath(path, folder or self._home)).as_posix()
        title = path.stem if source.kind is Kind.RULE_FILE else relative if folder else f"~/{relative}"
        governed = path.parent if source.kind in (Kind.KODARULES, Kind.INSTRUCTIONS) else folder
        return Rule(f"{source.prefix}:{relative}", title, source.kind, source.block, path, folder, governed)

    def _read(self, source: Source, folder: Path | None, path: Path) -> Rule:
        target, data = self._disk.content(path)
        rule = replace(self._blank(source, folder, path), real_path=target)
        try:
            if folder and target != path:
                self._require_harmless_link(target, self._roots[folder])
            rule = replace(rule, text=self._text(data, path))
            rule = replace(rule, digest=digest(data) if isinstance(data, bytes) else "")
            if source.kind is Kind.RULE_FILE:
                parts = split_header(rule.text)
                mended = [notice(Code.RULE_MENDED_HEADER, line=parts.mended_line)] * bool(parts.mended_line)
                rule = replace(rule, text=parts.body, problems=tuple(mended))
                rule = with_trigger(rule, parts.fields)
            if not rule.text.strip():
                raise Problem(Code.RULE_EMPTY)
        except Problem as problem:
            return rule.invalid(problem.notice)
        if source.kind in (Kind.INSTRUCTIONS, Kind.PLAIN_FILE) and rule.text.lstrip().startswith(
            DISABLED_MARK
        ):
            return rule.put_aside(State.DISABLED, notice(Code.OFF_BY_MARK))
        if source.off_with_zero_budget and not self._settings.project_doc_max_bytes:
            return rule.put_aside(State.DISABLED, notice(Code.OFF_BY_BUDGET))
        return rule

    def _require_harmless_link(self, target: Path, root: Path) -> None:
        """A downloaded project must not be able to send the user's private files to a model."""
        if not target.is_relative_to(root):
            raise Problem(Code.RULE_LINK_OUTSIDE)
        if self._ignore.is_private(target.relative_to(root).parts):
            raise Problem(Code.RULE_LINK_PRIVATE)

    @staticmethod
    def _text(data: bytes | Notice, path: Path) -> str:
        if isinstance(data, Notice):
            raise Problem.of(data)
        return _decoded(data, path)
