"""All the rules of the opened folders are read afresh for each turn, and stay fixed during it."""

import re
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from pathlib import Path

from msgspec import Struct

from ustav.core.checks.check import Check
from ustav.core.documents.formats import read_document
from ustav.core.notices.checks import UnreadableCheck
from ustav.core.notices.notice import Problem
from ustav.core.notices.rules import RuleLinkOutside, RuleLinkPrivate
from ustav.core.rules.doctor.inventory import Inventory
from ustav.core.rules.precedence import Duplicates, Switches, spend_budget, without_own_exports
from ustav.core.rules.rule import Kind, Rule, RuleKey, State, Trigger
from ustav.core.rules.sources.disk import Disk
from ustav.core.rules.sources.fields import entry_fields
from ustav.core.rules.sources.reader import Reader, decoded, instruction_names
from ustav.core.rules.sources.table import NESTED_SOURCES, SOURCES
from ustav.core.settings.schema import Settings
from ustav.core.workspace.directories import walk
from ustav.core.workspace.folders import Workspace, way_down
from ustav.core.workspace.patterns import from_the_folder, matches
from ustav.core.workspace.regexes import compiled

REGEX_SECONDS, MAX_EXPRESSIONS = 0.1, 10
_NESTED_DIRECTORIES = {tuple(source.directory.split("/")) for source in NESTED_SOURCES}


class _Loaded:
    """This is one reading of the disk. It serves turn after turn for as long as the disk agrees with it."""

    def __init__(
        self, workspace: Workspace, settings: Settings, directories: Iterable[Path], disk: Disk
    ) -> None:
        self.disk = disk
        self._workspace = workspace
        self._duplicates = Duplicates()
        reader = Reader(workspace, settings, self.disk)
        files = {owner: reader.switches(owner) for owner in (*workspace.folders, None)}
        above = {folder: reader.switches_above(folder) for folder in workspace.folders}
        self.switches = Switches(
            {owner: (path, ids) for owner, (path, ids, _) in files.items()},
            {folder: listed for folder, (listed, _) in above.items()},
        )
        found = (self.switches.apply(rule) for source in SOURCES for rule in reader.rules_of(source))
        broken = [row for _, _, row in files.values() if row]
        broken += (row for _, rows in above.values() for row in rows)
        rules = list(map(self._duplicates.add, without_own_exports(list(found))))
        # An import neither repeats a rule that is sent anyway nor brings back one that is switched off.
        constant = (
            r for r in rules if r.state is State.DISABLED or (r.active and r.trigger is Trigger.ALWAYS)
        )
        self._present = {rule.real_path for rule in constant if rule.real_path}
        rules = [reader.with_imports(rule, self._present) for rule in rules]
        self.start = (*spend_budget(rules, settings.project_doc_max_bytes), *broken)
        self._with_own_row = {rule.path for rule in self.start}
        self.nested = {directory: self.read_nested(reader, directory) for directory in directories}

    def read_nested(self, reader: Reader, directory: Path) -> tuple[Rule, ...]:
        folder = self._workspace.folder_of(directory)
        rules = reader.nested(folder, directory) if folder else []
        own = (rule for rule in rules if rule.path not in self._with_own_row)
        settled = (self._duplicates.shadow(self.switches.apply(rule)) for rule in own)
        return tuple(
            reader.with_imports(rule, {*self._present, rule.real_path or rule.path}) for rule in settled
        )


class RuleSet:
    """A rule set holds the rules of one turn.

    A turn cannot wait for a search of the whole tree, so a directory that no search has reported is read
    when the turn first comes to it, and stays as it was then. Such methods belong on a worker thread.
    """

    def __init__(self, workspace: Workspace, settings: Settings, loaded: _Loaded) -> None:
        self.workspace = workspace
        self.reach = workspace.including(settings.include_directories)
        self._loaded = loaded
        self._start, self._nested = loaded.start, dict(loaded.nested)
        self._late = Disk()
        self._suited: dict[tuple[RuleKey, Path], bool] = {}
        self._reader = Reader(workspace, settings, self._late)
        self._ignore = settings.ignore_filter(workspace)

    @property
    def all(self) -> list[Rule]:
        """Return the rules in the order of the system message, then the nested ones known so far."""
        return [*self._start, *(rule for rules in list(self._nested.values()) for rule in rules)]

    @property
    def directories(self) -> list[Path]:
        """Return the directories where a change can alter the rules."""
        return list(self._loaded.disk.directories)

    @property
    def enforced(self) -> list[tuple[Rule, Check]]:
        return [(rule, check) for rule in self._start if rule.checks and rule.active for check in rule.checks]

    @property
    def unreadable(self) -> list[Rule]:
        """These rules are invalid and may have checks, which nothing then enforces."""

        def may_have_checks(rule: Rule) -> bool:
            if rule.kind in (Kind.CONFIG, Kind.FOREIGN_CONFIG):
                is_on = str(entry_fields(rule.entry).get("enabled")).lower() != "false"
                return is_on and (
                    isinstance(rule.reason, UnreadableCheck) or "checks" in str(rule.entry).lower()
                )
            if rule.kind not in (Kind.RULE_FILE, Kind.FOREIGN_FILE):
                return False
            if not rule.digest:  # A link that Ustav refuses to follow is left unread on purpose.
                return not isinstance(rule.reason, RuleLinkOutside | RuleLinkPrivate)
            text = decoded(self.content(rule.path), rule.path).content
            return isinstance(rule.reason, UnreadableCheck) or bool(re.search(r"(?im)^\s*checks:", text))

        switched_off = {name for _, ids in self.switches.files.values() for name in ids}
        invalid = (rule for rule in self._start if rule.state is State.INVALID)
        return [r for r in invalid if not (r.folder and r.id in switched_off) and may_have_checks(r)]

    @property
    def switches(self) -> Switches:
        return self._loaded.switches

    def content(self, path: Path) -> bytes:
        """Return the content of a rule's file, as it was read."""
        data = self._loaded.disk.contents.get(path) or self._late.contents.get(path)
        return data if isinstance(data, bytes) else b""

    def varied(self, rule: Rule, instead: Sequence[Rule]) -> "RuleSet":
        """Return this set with other rules, or none, in the place of one rule and its copies."""

        def differs(other: Rule) -> bool:
            return other.key != rule.key and other.text.strip() != rule.text.strip()

        varied = copy(self)
        varied._start = (*(other for other in self._start if differs(other)), *instead)
        varied._nested = {d: tuple(r for r in rules if differs(r)) for d, rules in self._nested.items()}
        return varied

    @property
    def general(self) -> list[Rule]:
        """These are in force for every file and every message."""
        return [r for r in self.all if r.active and r.trigger in (Trigger.ALWAYS, Trigger.EACH_MESSAGE)]

    def _nested_down_to(self, directory: Path) -> Iterator[Rule]:
        folder = self.workspace.folder_of(directory)
        for step in way_down(folder, directory)[1:] if folder else ():
            if self._ignore.level(step).hidden:
                continue
            if step not in self._nested:
                self._nested[step] = self._loaded.read_nested(self._reader, step)
            yield from (rule for rule in self._nested[step] if rule.active)

    def on_the_way(self, directory: Path) -> list[Rule]:
        """Return the active nested instructions from the opened folder down to `directory`."""
        return [rule for rule in self._nested_down_to(directory) if rule.trigger is Trigger.FOLDER]

    def by_pattern(self, path: Path) -> list[Rule]:
        """Return the active pattern rules that match a file."""
        rules = (*self._start, *self._nested_down_to(path.parent))
        patterned = (rule for rule in rules if rule.trigger is Trigger.PATTERN and rule.active)
        return [rule for rule in patterned if covers(rule, path, self.reach) and self._suits_text(rule, path)]

    def _suits_text(self, rule: Rule, path: Path) -> bool:
        """A file is read once in a turn. If an expression runs away, the rule is sent rather than lost."""
        if not rule.expressions:
            return True
        if (key := (rule.key, path)) not in self._suited:
            self._suited[key] = False
            with suppress(Problem, TimeoutError, MemoryError):
                text = read_document(path).whole()
                self._suited[key] = True
                self._suited[key] = any(
                    compiled(one).search(text, timeout=REGEX_SECONDS)
                    for one in rule.expressions[:MAX_EXPRESSIONS]
                )
        return self._suited[key]

    def holds_file(self, path: Path) -> bool:
        """Tell whether an active rule's own file is at this path, with links resolved."""
        rules = (*self._nested_down_to(path.parent), *self.all)
        return any(rule.active and rule.real_path == path for rule in rules)


def covers(rule: Rule, path: Path, workspace: Workspace) -> bool:
    """Tell whether the rule, active or not, is about this file."""
    holder = workspace.folder_of(path) if rule.patterns and workspace.included else None
    if holder and holder in workspace.included:
        anywhere = [
            pattern for pattern in rule.patterns if from_the_folder(pattern.lstrip("!")).startswith("**/")
        ]
        return matches(anywhere, path.relative_to(holder).as_posix())
    folder = rule.folder or workspace.folder_of(path)
    if folder is None or rule.kind is Kind.BROKEN_SETTINGS or not rule.governs(path):
        return False
    return not rule.patterns or matches(rule.patterns, path.relative_to(folder).as_posix())


class _Kept(Struct, frozen=True):
    settings: Settings
    directories: frozenset[Path]
    loaded: _Loaded


class Catalogue:
    """Its methods read the disk, and may be called from several worker threads at once."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._directories: frozenset[Path] = frozenset()
        self._kept: _Kept | None = None
        # What each folder held at the last search.
        self.inventories: dict[Path, Inventory] = {}
        self._lock = threading.Lock()

    def snapshot(self, settings: Settings, rest: Callable[[], None] = lambda: None) -> RuleSet:
        with self._lock:
            kept, directories = self._kept, self._directories
            same = kept and kept.settings == settings and kept.directories == directories
            if not (kept and same and kept.loaded.disk.unchanged(rest)):
                loaded = _Loaded(self.workspace, settings, sorted(directories), Disk(rest=rest))
                kept = self._kept = _Kept(settings, directories, loaded)
        return RuleSet(self.workspace, settings, kept.loaded)

    def with_unsaved(self, settings: Settings, path: Path, data: bytes) -> RuleSet:
        """Return the rules as they would be if the file were saved with this data."""
        nested = {*self._directories, path.parent}.difference(self.workspace.folders)
        loaded = _Loaded(self.workspace, settings, sorted(nested), Disk((path, data)))
        return RuleSet(self.workspace, settings, loaded)

    def search(
        self, settings: Settings, stop: threading.Event, rest: Callable[[], None] = lambda: None
    ) -> None:
        """Find the directories that hold nested instruction files, so that snapshots list them."""
        names, ignore = set(instruction_names(settings)), settings.ignore_filter(self.workspace)
        found, inventories = set(), {}
        for folder in self.workspace.folders:
            lines, depth = [], len(ignore.level(folder).parts)
            for level, files in walk(folder, ignore, stop):
                rest()
                if not names.isdisjoint(files):
                    found.add(level.path)
                if level.parts[depth:][-2:] in _NESTED_DIRECTORIES:
                    found.add(level.path.parents[1])
                start = "\n" + "".join(f"{part}/" for part in level.parts[depth:])
                lines.append(start.join(["", *files]) if files else start)
            inventories[folder] = Inventory("".join(lines))
        if not stop.is_set():
            self._directories = frozenset(found.difference(self.workspace.folders))
            self.inventories = inventories
