"""Precedence decides what rules do to each other: switches by ID, duplicates and the shared byte budget."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from msgspec import Struct

from ustav.core.notices.notice import Notice
from ustav.core.notices.rules import ImportCut, OffById, OwnExport, RuleCut, SameFile, SameText
from ustav.core.rules.rule import Block, Kind, Rule, State, Trigger
from ustav.core.rules.sources.imports import imported_files


class Switches(Struct, frozen=True):
    """These are the IDs that each settings file lists.

    The key is the file's folder, or None for the user's own.
    """

    files: Mapping[Path | None, tuple[Path, Sequence[str]]]
    # For each opened folder: the IDs that the folders above it list, each with its settings file.
    above: Mapping[Path | None, Mapping[str, Path]]

    def apply(self, rule: Rule) -> Rule:
        if not rule.active or rule.kind is Kind.KODARULES:
            return rule
        listing = {owner: paths[rule.id] for owner, paths in self.above.items() if rule.id in paths}
        listing |= {owner: path for owner, (path, ids) in self.files.items() if rule.id in ids}
        # One project cannot take the user's own rule away from another that is open beside it.
        # And no project can do so with one that has checks.
        deciding = (
            [rule.folder] if rule.folder or rule.checks or None in listing else [f for f in self.files if f]
        )
        if deciding and all(owner in listing for owner in deciding):
            return rule.put_aside(State.DISABLED, OffById(path=listing[deciding[0]]))
        return rule


class Duplicates:
    """This remembers the rules so far, to shadow a later one that says the same to the same files."""

    def __init__(self) -> None:
        self._earlier: defaultdict[object, list[Rule]] = defaultdict(list)

    def shadow(self, rule: Rule) -> Rule:
        if not rule.active:
            return rule
        for kind, sameness in ((SameFile, rule.real_path), (SameText, _meaning(rule))):
            for earlier in self._earlier.get(sameness, ()):
                covers = earlier.directory is None or (rule.directory and earlier.governs(rule.directory))
                if covers and rule.checks in ((), earlier.checks):
                    why = kind(other=earlier.title, detail=earlier.id)
                    return rule.put_aside(State.SHADOWED, why)
        return rule

    def add(self, rule: Rule) -> Rule:
        rule = self.shadow(rule)
        # A link to a file that is switched off must not switch it on again.
        if rule.real_path and rule.state in (State.ACTIVE, State.DISABLED):
            self._earlier[rule.real_path].append(rule)
        if rule.active:
            self._earlier[_meaning(rule)].append(rule)
        return rule


def without_own_exports(rules: Sequence[Rule]) -> list[Rule]:
    """A copy that Ustav made for another agent is used only where its original is not."""
    originals = {rule.id: rule for rule in rules if not rule.exported_from}
    return [
        rule.put_aside(State.SHADOWED, OwnExport(other=originals[rule.exported_from].title))
        if rule.active and rule.exported_from in originals
        else rule
        for rule in rules
    ]


def _meaning(rule: Rule) -> object:
    return (
        rule.text.strip(),
        rule.trigger,
        frozenset(rule.patterns),
        rule.condition,
        rule.checks,
        rule.expressions,
    )


def lines_that_fit(text: str, max_bytes: int, max_lines: int | None = None) -> int | None:
    """Return how many whole lines fit, or None if all do."""
    lines = text.removesuffix("\n").split("\n")
    spent = -1
    for count, line in enumerate(lines):
        spent += len(line.encode(errors="replace")) + 1
        if spent > max_bytes or count == max_lines:
            return count
    return None


def spend_budget(rules: Iterable[Rule], budget: int) -> list[Rule]:
    """The project files of each folder share `budget` bytes, and the deepest is served first."""
    settled = list(rules)
    left: defaultdict[Path | None, int] = defaultdict(lambda: budget)
    sharing = [
        (index, rule)
        for index, rule in enumerate(settled)
        if rule.active and rule.block is Block.PROJECT and rule.trigger is Trigger.ALWAYS
    ]
    for index, rule in sorted(sharing, key=lambda pair: -len((pair[1].directory or Path()).parts)):
        kept = lines_that_fit(rule.text, left[rule.folder])
        if kept is not None:
            cut = replace(rule, kept_lines=kept)
            problem: Notice = RuleCut(line=kept + 1, limit_bytes=budget)
            if any(imported_files(cut.sent_text)):
                problem = ImportCut(limit_bytes=budget)
            settled[index] = replace(cut, problems=(*rule.problems, problem))
        left[rule.folder] -= len(settled[index].sent_text.encode(errors="replace"))
    return settled
