"""Files that a check guards, or that decide what the agent may do, cannot change unnoticed."""

import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import product
from pathlib import Path, PurePosixPath

from ustav.core.changes.snapshots import Scope
from ustav.core.checks.check import Check
from ustav.core.rules.catalogue import RuleSet
from ustav.core.rules.rule import Rule
from ustav.core.rules.sources.reader import instruction_names
from ustav.core.rules.sources.table import SOURCES, SWITCHES_FILE
from ustav.core.settings.schema import Settings
from ustav.core.workspace.folders import as_on_disk, find_root, real, way_down
from ustav.core.workspace.ignore import IGNORE_FILES
from ustav.core.workspace.pattern_files import held_files, passed_over, plain_start
from ustav.core.workspace.patterns import holds, including
from ustav.core.workspace.places import config_path, data_directory

_SETTINGS_FILES = (SWITCHES_FILE, ".koda/config.yaml", ".ustav/config.yaml", ".git/info/exclude")
Enforced = Sequence[tuple[Rule, Check]]


def is_settings_file(path: Path) -> bool:
    endings = tuple(f"/{ending}" for ending in (*IGNORE_FILES, *_SETTINGS_FILES))
    own = path == real(config_path()) or path.is_relative_to(real(data_directory()))
    return own or path.as_posix().casefold().endswith(endings)


class GuardedFiles:
    """It is made for one call, and notes where links lead before the call can change that."""

    def __init__(self, rules: RuleSet, enforced: Enforced, settings: Settings) -> None:
        self.rules, self.enforced, self._settings = rules, enforced, settings
        self._guards = [(rule, check, guard) for rule, check in enforced if (guard := check.guard)]
        starts = {
            as_on_disk(folder.joinpath(*plain_start(pattern)))
            for rule, _, guard in self._guards
            for pattern in including(guard.patterns)
            for folder in self._folders(rule)
        }
        self._links = [(start, target) for start in starts if (target := real(start)) != start]

    def names_of(self, path: Path, entry: Path) -> set[Path]:
        """An edit reaches the file under each of its hard links."""
        with suppress(OSError):
            if stat.S_ISREG((status := path.stat()).st_mode) and status.st_nlink > 1:
                others = map(Path, self._watched_files())
                return {path, entry, *(other for other in others if os.path.samestat(other.lstat(), status))}
        return {path, entry}

    def guarding(self, path: Path, asks: bool, by_command: bool = False) -> Enforced:
        """Find the checks that guard the file, among those that ask or those that do not."""
        return [
            (rule, check)
            for rule, check, guard in self._guards
            if guard.asks == asks and self.matches(rule, guard.patterns, path, by_command)
        ]

    def rule_that_asks(self, path: Path, by_command: bool = False) -> Rule | None:
        """Find the rule that wants the user's word on a change of this file. Its own file is one."""
        guarding = self.guarding(path, True, by_command)
        return guarding[0][0] if guarding else self._files_with_checks.get(path)

    def always_asks(self, path: Path) -> bool:
        """Changing this file asks at every level. A new rule file only makes the level “edits” ask."""
        if is_settings_file(path) or path in self._settings_paths or self.rule_that_asks(path):
            return True
        return self.is_rule_file(path) and os.path.lexists(path)

    def is_rule_file(self, path: Path) -> bool:
        """Tell whether Ustav reads a file at this path as a rule, or would if there were one."""
        if path in self._rule_files or path.name.casefold() in self._instruction_names:
            return True
        spelled = path.as_posix().casefold()
        return any(
            any(
                spelled.endswith("/" + PurePosixPath(source.directory, name).as_posix().casefold())
                for name in source.names
            )
            if source.names
            else bool(source.directory) and f"/{source.directory.casefold()}/" in spelled
            for source in SOURCES
        )

    def is_service_file(self, path: Path) -> bool:
        folder = self.rules.reach.folder_of(path) or path.parent
        is_dotted = any(part.startswith(".") for part in path.relative_to(folder).parts)
        return is_dotted or self.is_rule_file(path)

    @cached_property
    def _instruction_names(self) -> set[str]:
        return {name.casefold() for name in instruction_names(self._settings)}

    def matches(self, rule: Rule, patterns: Sequence[str], path: Path, by_command: bool = False) -> bool:
        through_links = (link / path.relative_to(to) for link, to in self._links if path.is_relative_to(to))
        for name, folder in product((path, *through_links), self._folders(rule)):
            if name.is_relative_to(folder):
                parts = name.relative_to(folder).parts
                watching = (
                    p
                    for p in including(patterns)
                    if not by_command or passed_over(p).isdisjoint(parts[len(plain_start(p)) :])
                )
                if holds(patterns, "/".join(parts)) and holds(watching, "/".join(parts)):
                    return True
        return False

    def scope(self) -> Scope:
        """Return what is compared before and after a command."""
        names = frozenset(
            Path(name).name for name in (*IGNORE_FILES, *_SETTINGS_FILES, *instruction_names(self._settings))
        )

        def is_guarded(path: Path) -> bool:
            return is_settings_file(path) or path.name.casefold() in self._instruction_names

        ignore, paths = (
            self._settings.ignore_filter(self.rules.reach),
            (*self._settings_paths, *self._rule_files),
        )
        return Scope(
            self.rules.workspace.folders,
            ignore,
            paths,
            names,
            is_guarded,
            self._watched_files,
            self._checked_files,
        )

    @cached_property
    def _rule_files(self) -> set[Path]:
        return {path for rule in self.rules.all if rule.real_path for path in (rule.path, rule.real_path)}

    @cached_property
    def _files_with_checks(self) -> dict[Path, Rule]:
        rules = (rule for rule in reversed(self.rules.all) if rule.checks)
        return {path: rule for rule in rules if rule.real_path for path in (rule.path, rule.real_path)}

    @cached_property
    def _settings_paths(self) -> set[Path]:
        """One of those files may be a link, which makes its target one of them."""
        paths = [Path.home() / name for name in _SETTINGS_FILES]
        for folder in self.rules.workspace.folders:
            for directory in way_down(find_root(folder, self._settings.project_root_markers), folder):
                paths += (directory / name for name in (*IGNORE_FILES, SWITCHES_FILE, ".git/info/exclude"))
        return {spelling for path in paths for spelling in (real(path), real(path.parent) / path.name)}

    def _watched_files(self) -> Iterator[str]:
        patterns: dict[Path, list[str]] = {}
        for rule, _, guard in self._guards:
            for folder in self._folders(rule):
                patterns.setdefault(folder, []).extend(including(guard.patterns))
        for folder, named in patterns.items():
            yield from held_files(folder, named)

    def _checked_files(self) -> Iterator[str]:
        scopes = {
            (folder, rule.patterns)
            for rule, check in self.enforced
            if check.is_about_files
            for folder in self._folders(rule)
        }
        for folder in {folder for folder, _ in scopes}:
            yield from held_files(
                folder, list({p for f, named in scopes if f == folder for p in including(named) or ["**"]})
            )

    def _folders(self, rule: Rule) -> Iterable[Path]:
        return (rule.folder,) if rule.folder else self.rules.reach.folders
