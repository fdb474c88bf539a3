"""The checks that act on a call: before it runs and, for a command, on what it changed."""

import os
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any

from ustav.core.history.entries import CallRecord
from ustav.core.notices.checks import CheckCommand, CheckProtected, CheckRanAway, CheckRegex, CheckText
from ustav.core.notices.notice import Notice, Problem
from ustav.core.rules.catalogue import RuleSet, covers
from ustav.core.rules.checks import Checks
from ustav.core.rules.rule import Rule
from ustav.core.shell.command_lists import forbidding
from ustav.core.shell.parser import Dialect
from ustav.core.tools.results import Refusal
from ustav.core.tools.tool import Effect, Run, Write
from ustav.core.workspace.folders import real
from ustav.core.workspace.pattern_files import held_files, passed_over, plain_start
from ustav.core.workspace.patterns import holds
from ustav.core.workspace.regexes import compiled

REGEX_SECONDS = 1
REFUSALS = {
    CheckProtected: "protect",
    CheckCommand: "forbidCommand",
    CheckText: "forbidText",
    CheckRegex: "forbidRegex",
    CheckRanAway: "forbidRegex",
}


def _refusal(code: type[Notice], rule: Rule, **values: Any) -> Problem:
    return Problem(code(rule=rule.title, **values, detail=" ".join(rule.text.split())[:300]))


class Enforcer:
    """Made for one call, on a worker thread: it notes where links lead before the call can change that."""

    def __init__(self, rules: RuleSet) -> None:
        self._rules, self._enforced = rules, rules.enforced
        self._links = self._find_links()

    @property
    def forbids_commands(self) -> bool:
        return any(checks.forbid_command for _, checks in self._enforced)

    def require_allowed(self, effect: Effect, dialect: Dialect) -> None:
        if isinstance(effect, Write):
            if rule := next(filter(None, map(self.protecting, self.names_of(effect))), None):
                raise _refusal(CheckProtected, rule, path=effect.entry)
            for rule, checks in self._enforced:
                if (checks.forbid_text or checks.forbid_regex) and any(
                    covers(rule, path, self._rules.reach) for path in {effect.path, effect.entry}
                ):
                    require_nothing_added(rule, checks, effect)
        elif isinstance(effect, Run):
            for rule, checks in self._enforced:
                # A command that starts in another folder may still go into this one.
                there = not rule.folder or rule.governs(effect.directory) or rule.folder.name in effect.line
                if there and (prefix := forbidding(effect.line, checks.forbid_command, dialect)):
                    raise _refusal(CheckCommand, rule, prefix=prefix)

    def names_of(self, edit: Write) -> Iterator[Path]:
        """An edit reaches the file under each of its hard links."""
        yield from {edit.path, edit.entry}
        with suppress(OSError):
            if (status := edit.path.stat()).st_nlink > 1:
                others = map(Path, self.watched_files())
                yield from (other for other in others if os.path.samestat(other.lstat(), status))

    def protecting(self, path: Path, by_command: bool = False) -> Rule | None:
        return next(
            (rule for rule, checks in self._enforced if self.names(rule, checks.protect, path, by_command)),
            None,
        )

    def asking(self, path: Path, by_command: bool = False) -> Rule | None:
        """The rule that wants the user's word on a change of this file. Its own file is one."""
        named = (
            rule for rule, checks in self._enforced if self.names(rule, checks.ask_before, path, by_command)
        )
        own = (rule for rule in self._rules.all if rule.checks and path in _files_of(rule))
        return next(named, None) or next(own, None)

    def names(self, rule: Rule, patterns: Sequence[str], path: Path, by_command: bool = False) -> bool:
        if not patterns:
            return False
        spellings = [
            path,
            *(link / path.relative_to(to) for link, to in self._links if path.is_relative_to(to)),
        ]
        for name, folder in product(spellings, self._folders(rule)):
            if name.is_relative_to(folder):
                parts = name.relative_to(folder).parts
                watching = (
                    p
                    for p in patterns
                    if not by_command or passed_over(p).isdisjoint(parts[len(plain_start(p)) :])
                )
                if holds(patterns, "/".join(parts)) and holds(watching, "/".join(parts)):
                    return True
        return False

    def _find_links(self) -> list[tuple[Path, Path]]:
        """The places that patterns spell out and that lead elsewhere, each with where it leads."""
        starts = {
            folder.joinpath(*plain_start(pattern))
            for rule, checks in self._enforced
            for pattern in (*checks.protect, *checks.ask_before)
            for folder in self._folders(rule)
        }
        return [(start, target) for start in starts if (target := real(start)) != start]

    def watched_files(self) -> Iterator[str]:
        """Those that exist now, of the files that a command must not change unnoticed."""
        patterns: dict[Path, list[str]] = {}
        for rule, checks in self._enforced:
            for folder in self._folders(rule):
                patterns.setdefault(folder, []).extend((*checks.protect, *checks.ask_before))
        for folder, named in patterns.items():
            yield from held_files(folder, named)

    def own_files(self) -> set[Path]:
        return {path for rule in self._rules.all if rule.checks for path in _files_of(rule)}

    def _folders(self, rule: Rule) -> Iterable[Path]:
        return (rule.folder,) if rule.folder else self._rules.reach.folders


def _files_of(rule: Rule) -> tuple[Path, ...]:
    return (rule.path, rule.real_path) if rule.real_path else ()


def require_nothing_added(rule: Rule, checks: Checks, edit: Write) -> None:
    old, new = (unicodedata.normalize("NFC", text) for text in (edit.old, edit.new))
    for text in (unicodedata.normalize("NFC", text) for text in checks.forbid_text):
        if new.count(text) > old.count(text):
            raise _refusal(CheckText, rule, path=edit.path, text=text[:100])
    for pattern in checks.forbid_regex:
        try:
            added = (found := _found(pattern, new)) and found - _found(pattern, old)
        except (TimeoutError, MemoryError) as error:
            raise _refusal(CheckRanAway, rule, pattern=pattern[:80], seconds=REGEX_SECONDS) from error
        if added:
            raise _refusal(CheckRegex, rule, path=edit.path, text=next(iter(added))[:100])


def _found(pattern: str, text: str) -> Counter[str]:
    return Counter(match[0] for match in compiled(pattern).finditer(text, timeout=REGEX_SECONDS))


def times_stopped(records: Iterable[CallRecord]) -> Counter[tuple[str, str]]:
    """For each rule's title and check."""
    counts: Counter[tuple[str, str]] = Counter()
    for record in records:
        counts.update({(protected.rule, "protect") for protected in record.protected})
        if isinstance(shown := record.result.shown, Refusal) and type(shown.why) in REFUSALS:
            counts[str(shown.why.values["rule"]), REFUSALS[type(shown.why)]] += 1
    return counts
