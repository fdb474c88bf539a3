"""The doctor finds what is wrong with rules, with no model. A finding becomes one of the rule's problems."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from ustav.core.notices.doctor import (
    DeadPattern,
    DoubledHeader,
    DuplicateRule,
    MissingPath,
    NearDuplicateRule,
    NotUtf8,
    ShadowedFile,
    StrayHeader,
    TooCostly,
    UnknownId,
)
from ustav.core.notices.notice import Notice, Problem
from ustav.core.notices.rules import ImportSuspect, LostItsPlace, SameText
from ustav.core.rules.catalogue import RuleSet
from ustav.core.rules.doctor import prose
from ustav.core.rules.doctor.duplicates import near_duplicates
from ustav.core.rules.doctor.fields import misspelt_fields
from ustav.core.rules.doctor.inventory import Inventory
from ustav.core.rules.rule import Kind, Rule, RuleKey, State, Trigger
from ustav.core.rules.sources.header import split_header
from ustav.core.rules.sources.imports import imported_files
from ustav.core.rules.sources.reader import decoded, settings_row
from ustav.core.settings.schema import Settings
from ustav.core.workspace.folders import as_on_disk, find_root
from ustav.core.workspace.ignore import IgnoreFilter
from ustav.core.workspace.pattern_files import plain_start
from ustav.core.workspace.patterns import including

MAX_OF_A_KIND, MAX_PERCENT = 5, 25
_WITH_HEADERS = (Kind.RULE_FILE, Kind.FOREIGN_FILE)
_ACTING_FIELD = re.compile(r"(?im)^(checks|filePattern|strictness|globs|paths|applyTo):")
_PATTERN_FIELD = re.compile(r"(?im)^(checks|filePattern|globs|paths|applyTo|fileMatchPattern):")
_DOCUMENTS = (".md", ".mdc", ".txt", ".docx", ".xlsx", ".csv", ".pdf")
_ABOUT_THE_TREE = (DeadPattern, MissingPath)


def depends_on_files(rules: Sequence[Rule]) -> bool:
    return any(isinstance(problem, _ABOUT_THE_TREE) for rule in rules for problem in rule.problems)


@dataclass(frozen=True)
class Doctor:
    """Its methods belong on a worker thread. A folder with no inventory is not judged by its files."""

    rules: RuleSet
    settings: Settings
    inventories: Mapping[Path, Inventory]
    context_length: int = 0

    def examined(self, only: Path | None = None, rest: Callable[[], None] = lambda: None) -> list[Rule]:
        """Return every rule, or those of one file, with its findings. `rest` is called between rules."""
        rules = self.rules.all
        found: defaultdict[RuleKey, list[Notice]] = defaultdict(list)
        for rule, finding in (*self._repeats(rules, rest), *self._cost(rules)):
            found[rule.key].append(finding)
        examined = []
        for rule in (rule for rule in rules if only in (None, rule.path)):
            rest()
            findings = (*(self._of_text(rule) if rule.active else ()), *found[rule.key])
            examined.append(replace(rule, problems=(*rule.problems, *findings)) if findings else rule)
        return examined + [row for row in self._unknown_ids(rules) if only in (None, row.path)]

    def _of_text(self, rule: Rule) -> Iterator[Notice]:
        if not rule.real_path:  # An item of a configuration, whose lines are not the file's.
            findings = (*prose.invisible(rule.text), *prose.keys(rule.text), *prose.vague(rule.text))
            yield from (finding.but(line=0) for finding in findings)
            return
        try:
            text = decoded(self.rules.content(rule.path), rule.path)
        except Problem:
            return
        content = text.content
        yield from (*prose.invisible(content), *prose.keys(content), *prose.conflicts(content))
        yield from misspelt_fields(rule, content) if rule.kind in _WITH_HEADERS else ()
        for name, imported in imported_files(rule.text):
            if any((*prose.invisible(imported), *prose.keys(imported))):
                yield ImportSuspect(name=name)
        if text.codec != "utf-8":
            yield NotUtf8(encoding=text.codec.upper().replace("CP125", "Windows-125"))
        body = split_header(content).body if rule.kind in _WITH_HEADERS else content
        if (
            rule.kind not in _WITH_HEADERS
            and (stray := prose.second_header(body))
            and _ACTING_FIELD.search(stray[1])
        ):
            yield StrayHeader(line=1)
        elif body is not content and (second := prose.second_header(body)):
            line = prose.line_at(content, len(content) - len(body) + second.start(1)) - 1
            yield DoubledHeader(line=line)
        # The header gives way to blank lines, so that the rest keeps its numbers.
        body = "\n" * (content.count("\n") - body.count("\n")) + body
        yield from list(prose.vague(body))[:MAX_OF_A_KIND]
        if (folder := rule.folder) and folder in self.inventories:
            yield from self._dead_patterns(rule, folder, content)
            missing = (
                pair for pair in prose.mentioned_paths(body) if not self._exists(pair[0], rule, folder)
            )
            for name, line in list(dict(missing).items())[:MAX_OF_A_KIND]:
                yield self._missing(name, line, rule, folder, body)

    def _dead_patterns(self, rule: Rule, folder: Path, content: str) -> Iterator[Notice]:
        """A list may well name more kinds of files than there are, but hardly a folder that is not there."""
        inventory = self.inventories[folder]
        if rule.is_rebased:  # It may be meant for the rest of its own folder.
            return
        patterns = including(rule.patterns)
        if any(map(inventory.has_match, patterns)):
            dead = [p for p in patterns if not os.path.lexists(as_on_disk(folder.joinpath(*plain_start(p))))]
        else:
            dead = [", ".join(rule.patterns)] * bool(rule.patterns)
        guards = (check.guard for check in rule.checks)
        for pattern in (
            one for guard in guards if guard and not guard.asks for one in including(guard.patterns)
        ):
            # A file may be protected so that it is never made.
            directory = folder.joinpath(*plain_start(pattern.rpartition("/")[0] + "/"))
            if not as_on_disk(directory).exists():
                dead.append(pattern)
        for pattern in dead[:MAX_OF_A_KIND]:
            field = _PATTERN_FIELD.search(content)
            found = prose.as_whole(pattern.split(", ")[0]).search(content, field.end() if field else 0)
            line = prose.line_at(content, found.start() if found else 0)
            deeper = f"**/{pattern.removeprefix('./').lstrip('/')}"
            helps = found and ", " not in pattern and inventory.has_match(deeper)
            yield DeadPattern(pattern=pattern[:200], line=line, instead=deeper if helps else "")

    @cached_property
    def _ignore(self) -> IgnoreFilter:
        return self.settings.ignore_filter(self.rules.workspace)

    def _exists(self, name: str, rule: Rule, folder: Path) -> bool:
        """People also name a file from a directory that the text around it implies."""
        bases = {rule.path.parent, folder, find_root(folder, self.settings.project_root_markers)}
        if any(os.path.lexists(base / name) for base in (*bases, rule.directory or folder)):
            return True
        parts = [part for part in unicodedata.normalize("NFC", name).split("/") if part not in (".", "..")]
        tail, inventory = "/".join(parts), self.inventories[folder]
        namesakes = inventory.named(parts[-1]) if parts[-1] else list(inventory.holding(f"/{tail}"))[:1]
        if any(not parts[-1] or f"/{path}".endswith(f"/{tail}") for path in namesakes):
            return True
        # `lodash/fp.js` and `sys/types.h` look the same as a path.
        if (
            len(parts) < 3
            and not name.endswith(_DOCUMENTS)
            and not any((b / parts[0]).is_dir() for b in bases)
        ):
            return not namesakes or name.endswith((".h", ".hpp"))
        # What is ignored, such as a build's output, comes and goes.
        return bool(self._ignore.why_hidden(folder / tail, name.endswith("/")))

    def _missing(self, name: str, line: int, rule: Rule, folder: Path, body: str) -> Notice:
        same = self.inventories[folder].named(name.rpartition("/")[2])
        if f"]({name}" in body:  # A link leads from its own file.
            same = [Path(os.path.relpath(folder / path, rule.path.parent)).as_posix() for path in same]
        return MissingPath(name=name, line=line, instead=same[0] if len(same) == 1 else "")

    def _repeats(self, rules: Sequence[Rule], rest: Callable[[], None]) -> Iterator[tuple[Rule, Notice]]:
        for rule, earlier in near_duplicates([rule for rule in rules if rule.active], rest):
            yield rule, NearDuplicateRule(other=earlier.title)
        by_id = {rule.id: rule for rule in rules}
        winners: dict[object, Rule] = {}
        for rule in rules:
            winner = winners.setdefault((rule.kind, rule.path.parent), rule)
            if rule.state is not State.SHADOWED or not rule.reason:
                continue
            # A copy for each of several agents is meant, and so is an override.
            if isinstance(rule.reason, SameText):
                earlier = by_id[rule.reason.detail]
                if (earlier.family, earlier.kind) == (
                    rule.family,
                    rule.kind,
                ) and rule.kind is not Kind.PLAIN_FILE:
                    yield rule, DuplicateRule(other=earlier.title)
            elif isinstance(rule.reason, LostItsPlace) and not rule.family:
                meant = "override" in winner.path.name or rule.path.name in winner.text
                if winner.active and not meant and rule.text.strip() not in winner.text:
                    yield rule, ShadowedFile(other=winner.title)

    def _cost(self, rules: Sequence[Rule]) -> Iterator[tuple[Rule, Notice]]:
        constant = [r for r in rules if r.active and r.trigger in (Trigger.ALWAYS, Trigger.EACH_MESSAGE)]
        tokens = sum(rule.tokens for rule in constant)
        if self.context_length and 100 * tokens > MAX_PERCENT * self.context_length:
            percent = -(-100 * tokens // self.context_length)
            yield max(constant, key=lambda rule: rule.tokens), TooCostly(percent=percent)

    def _unknown_ids(self, rules: Sequence[Rule]) -> Iterator[Rule]:
        for owner, (path, ids) in self.rules.switches.files.items():
            known = {rule.id for rule in rules if rule.folder in (None, owner)}
            # Nested instructions are known only once the folder has been searched.
            searched = owner is None or owner in self.inventories
            unknown = [UnknownId(name=name) for name in dict.fromkeys(ids) if name not in known]
            if unknown and searched:
                yield replace(
                    settings_row(owner, path).invalid(unknown[0]), problems=tuple(unknown[:MAX_OF_A_KIND])
                )
