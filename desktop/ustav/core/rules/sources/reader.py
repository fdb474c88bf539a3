"""The reader finds the files of each source and reads them into rules."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

from ustav.core.notices.notice import Notice, Problem
from ustav.core.notices.rules import (
    LostItsPlace,
    OffByBudget,
    OffByFamily,
    OffByMark,
    OwnExport,
    RuleEmpty,
    RuleLinkOutside,
    RuleLinkPrivate,
    RuleMendedHeader,
)
from ustav.core.rules.rule import DISABLED_MARK, Block, Kind, Rule, State, Trigger
from ustav.core.rules.sources import rebasing
from ustav.core.rules.sources.disk import Disk
from ustav.core.rules.sources.export_mark import split_mark
from ustav.core.rules.sources.fields import rules_of_entries, with_trigger
from ustav.core.rules.sources.header import split_header
from ustav.core.rules.sources.imports import with_imports
from ustav.core.rules.sources.switches import disabled_ids, ids_left_in
from ustav.core.rules.sources.table import (
    FAMILIES,
    FOREIGN_INSTRUCTIONS,
    INSTRUCTIONS,
    NESTED_SOURCES,
    SWITCHES_FILE,
    Source,
)
from ustav.core.settings.reader import parse_yaml
from ustav.core.settings.schema import Settings
from ustav.core.workspace.files import digest
from ustav.core.workspace.folders import Workspace, real, way_down
from ustav.core.workspace.places import config_path
from ustav.core.workspace.text import Text, decode


def instruction_names(settings: Settings, nested: bool = True) -> tuple[str, ...]:
    """The folder's own CLAUDE.md has a row of its own. One of a family that is off takes no other's place."""
    foreign = [name for name in FOREIGN_INSTRUCTIONS if nested or name != "CLAUDE.md"]
    foreign.sort(key=lambda name: not settings.rule_sources.get(FOREIGN_INSTRUCTIONS[name], True))
    return tuple(dict.fromkeys((*INSTRUCTIONS.names, *settings.project_doc_fallback_filenames, *foreign)))


@lru_cache(maxsize=1024)
def decoded(data: bytes, path: Path) -> Text:
    return decode(data, path)


def settings_row(folder: Path | None, path: Path) -> Rule:
    rule_id = f"{'project' if folder else 'global'}:{SWITCHES_FILE}"
    return Rule(rule_id, SWITCHES_FILE, Kind.BROKEN_SETTINGS, Block.IMPORTANT, path, folder, folder)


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
                    yield from self._first_of(source, folder, step, instruction_names(self._settings, False))
            elif source.kind is Kind.FOREIGN_CONFIG:
                for path in self._disk.files_named(directory, source.names):
                    yield from self._foreign_config(source, path)
            else:
                for step in (step for step in way[:-1] if folder and step != self._home):
                    yield from self._inherited(source, step, way[-1])
                yield from self._in(source, folder, directory)

    def _in(self, source: Source, folder: Path | None, directory: Path) -> Iterable[Rule]:
        if source.names:
            return self._first_of(source, folder, directory, source.names)
        return self._rule_files(source, folder, directory, visited=set())

    def _inherited(self, source: Source, owner: Path, folder: Path) -> Iterator[Rule]:
        # Above the folder, as below it, a directory has one instruction file.
        is_fallback = not source.directory and source.names == ("CLAUDE.md",)
        if is_fallback and any(self._disk.files_named(owner, instruction_names(self._settings, False))):
            return
        for rule in self._in(source, folder, owner / source.directory):
            if found := rebasing.inherited(rule, owner, folder):
                yield found

    def nested(self, folder: Path, directory: Path) -> list[Rule]:
        rules = self._first_of(INSTRUCTIONS, folder, directory, instruction_names(self._settings))
        present = self._disk.directories_named(
            directory, [one.directory.partition("/")[0] for one in NESTED_SOURCES]
        )
        sources = (source for source in NESTED_SOURCES if source.directory.partition("/")[0] in present)
        others = (
            rule for source in sources for rule in self._in(source, folder, directory / source.directory)
        )
        return [
            *(replace(rule, trigger=Trigger.FOLDER) for rule in rules),
            *(rebasing.nested(rule, directory, folder) for rule in others),
        ]

    def with_imports(self, rule: Rule, seen: set[Path]) -> Rule:
        if (
            not rule.active
            or rule.path.name not in (*FOREIGN_INSTRUCTIONS, "CLAUDE.local.md")
            or rule.block is Block.IMPORTANT
        ):
            return rule
        return with_imports(rule, partial(self._importable, rule), seen)

    def _importable(self, rule: Rule, path: Path) -> tuple[Path, str] | None:
        with suppress(Problem, OSError, ValueError):
            # A path to another computer would be connected to just by looking at it.
            if path.drive.startswith("\\\\") and path.drive != rule.path.drive:
                return None
            target = real(path)
            if rule.folder:
                self._ignore.require_harmless_link(target, root := self._roots[rule.folder])
                if self._settings.ignore_filter(Workspace((root,))).why_hidden(target):
                    return None
            # The instructions of a directory on the way have come already.
            above = (
                rule.folder
                and target.parent in rule.path.parents[1:]
                and target.parent.is_relative_to(rule.folder)
            )
            names = instruction_names(self._settings)
            if above and self._disk.files_named(target.parent, names)[:1] == [target]:
                return None
            if self._disk.files_named(target.parent, [target.name]):
                return target, self._text(self._disk.content(target)[1], target)
        return None

    def switches(self, folder: Path | None) -> tuple[Path, list[str], Rule | None]:
        """Return a settings file, the IDs that it switches off, and its own row if it is broken."""
        path = (folder or self._home) / SWITCHES_FILE
        if not self._disk.files_named(path.parent, [path.name]):
            return path, [], None
        text = ""
        try:
            return path, disabled_ids(text := self._text(self._disk.content(path)[1], path), path), None
        except Problem as problem:
            return path, ids_left_in(text), settings_row(folder, path).invalid(problem.notice)

    def switches_above(self, folder: Path) -> tuple[dict[str, Path], list[Rule]]:
        """Return the IDs that the folders above switch off, each with its file, and rows for broken files."""
        listed, broken = dict[str, Path](), []
        for owner in (step for step in way_down(self._roots[folder], folder)[:-1] if step != self._home):
            path, ids, row = self.switches(owner)
            listed |= {rebasing.id_from(folder, one, owner): path for one in ids}
            if row:
                broken.append(replace(row, id=rebasing.id_from(folder, row.id, owner), folder=folder))
        return listed, broken

    def _first_of(
        self, source: Source, folder: Path | None, directory: Path, names: tuple[str, ...]
    ) -> list[Rule]:
        rules = [self._read(source, folder, path) for path in self._disk.files_named(directory, names)]
        lost = [r.put_aside(State.SHADOWED, LostItsPlace(other=rules[0].title)) for r in rules[1:]]
        return rules[:1] + lost

    def _rule_files(
        self, source: Source, folder: Path | None, directory: Path, visited: set[Path]
    ) -> Iterator[Rule]:
        children, target = self._disk.children(directory), real(directory)
        if not children or target in visited:
            return
        visited.add(target)
        if folder and not target.is_relative_to(self._roots[folder]):
            yield self._blank(source, folder, directory).invalid(RuleLinkOutside())
            return
        for path, is_directory in children:
            if is_directory:
                if source.deep and path.name not in source.skipped:
                    yield from self._rule_files(source, folder, path, visited)
            # macOS leaves `._name.md` beside each file that it copies to another kind of disk.
            elif path.name.lower().endswith(source.endings) and not path.name.startswith("._"):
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
        title = relative if folder else f"~/{relative}"
        if source.kind in (Kind.RULE_FILE, Kind.FOREIGN_FILE) and not source.names:
            title = path.stem.removesuffix(".instructions")
        governed = path.parent if source.kind in (Kind.KODARULES, Kind.INSTRUCTIONS) else folder
        family = FOREIGN_INSTRUCTIONS.get(path.name, "") if source is INSTRUCTIONS else source.family
        rule_id = f"{source.prefix}:{relative}"
        return Rule(rule_id, title, source.kind, source.block, path, folder, governed, family=family)

    def _read(self, source: Source, folder: Path | None, path: Path) -> Rule:
        target, data = self._disk.content(path)
        rule = replace(self._blank(source, folder, path), real_path=target)
        try:
            if folder and target != path:
                self._require_harmless_link(target, self._roots[folder])
            rule = replace(rule, text=self._text(data, path))
            rule = replace(rule, digest=digest(data) if isinstance(data, bytes) else "")
            if source.kind in (Kind.RULE_FILE, Kind.FOREIGN_FILE):
                content, origin = split_mark(rule.text)
                owner = path.parents[len(Path(source.directory).parts)]
                origin = rebasing.id_from(folder, origin, owner) if folder and origin else origin
                parts, style = split_header(content), source.style
                # Such an agent reads its headers as Ustav does, and would misread one that is mended.
                noted = parts.mended_line and not (style and style.unquoted)
                mended = [RuleMendedHeader(line=parts.mended_line)] * bool(noted)
                rule = replace(rule, text=parts.body, problems=tuple(mended), exported_from=origin)
                rule = style.read(rule, parts.fields) if style else with_trigger(rule, parts.fields)
            if rule.exported_from and rule.patterns == ("**",) and rule.family == "copilot":
                rule = replace(
                    rule, trigger=Trigger.ALWAYS, patterns=()
                )  # Its format has no other way to say so.
            if not rule.text.strip():
                if not rule.description:
                    raise Problem(RuleEmpty())
                rule = replace(rule, problems=(*rule.problems, RuleEmpty()))
        except Problem as problem:
            rule = rule.invalid(problem.notice)
        if not self._settings.rule_sources.get(rule.family, True) and rule.family:
            off = OffByFamily(name=FAMILIES[rule.family])
            return replace(rule, problems=()).put_aside(State.DISABLED, off)
        if not rule.active:
            return rule
        if source.kind in (Kind.INSTRUCTIONS, Kind.PLAIN_FILE) and rule.text.lstrip().startswith(
            DISABLED_MARK
        ):
            return rule.put_aside(State.DISABLED, OffByMark())
        if folder and (original := self._original_of(rule, folder)):
            return rule.put_aside(State.SHADOWED, OwnExport(other=original.name))
        if source.off_with_zero_budget and not self._settings.project_doc_max_bytes:
            return rule.put_aside(State.DISABLED, OffByBudget())
        return rule

    def _require_harmless_link(self, target: Path, root: Path) -> None:
        """What git alone ignores may be linked to, as a personal instruction file often is."""
        self._ignore.require_harmless_link(target, root)
        ignore = self._settings.ignore_filter(Workspace((root,)))
        if ignore.judge(ignore.level(target.parent), target.name, is_directory=False)[1]:
            raise Problem(RuleLinkPrivate())

    def _original_of(self, export: Rule, folder: Path) -> Path | None:
        """It may lie in a subfolder whose rules are yet to be read."""
        prefix, _, name = export.exported_from.partition(":")
        path = Path(os.path.normpath(folder / name))
        if prefix != "project" or path == export.path or not path.is_relative_to(self._roots[folder]):
            return None
        return next(iter(self._disk.files_named(path.parent, [path.name])), None)

    @staticmethod
    def _text(data: bytes | Notice, path: Path) -> str:
        if isinstance(data, Notice):
            raise Problem(data)
        return decoded(data, path).content
