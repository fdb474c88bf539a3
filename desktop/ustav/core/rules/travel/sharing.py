"""A set of rules is one JSON file, which a colleague adds to their own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from ustav.core.changes.change import ChangeSet
from ustav.core.checks.registry import checks_field, read_checks
from ustav.core.notices.notice import Problem
from ustav.core.notices.rules import NotASetOfRules
from ustav.core.rules.edit import operations
from ustav.core.rules.edit.drafts import Draft
from ustav.core.rules.rule import Rule, Trigger
from ustav.core.rules.travel.free_names import claim_name
from ustav.core.workspace.files import MAX_FILE_BYTES, read_text
from ustav.core.workspace.folders import real
from ustav.core.workspace.patterns import pattern_for

FORMAT_VERSION, MAX_RULES = 1, 1000


class _Shared(msgspec.Struct, omit_defaults=True):
    name: str
    text: str
    trigger: Trigger = Trigger.ALWAYS
    patterns: tuple[str, ...] = ()
    condition: str = ""
    checks: dict[str, Any] = {}


class _Set(msgspec.Struct):
    version: int
    rules: list[_Shared]


def portable_scope(rule: Rule) -> tuple[Trigger, tuple[str, ...]]:
    """Away from its place, a folder's instruction file needs a pattern to say what it is for."""
    if rule.trigger is Trigger.FOLDER and rule.directory and rule.folder:
        return Trigger.PATTERN, (pattern_for(rule.directory.relative_to(rule.folder).parts, directory=True),)
    return rule.trigger, rule.patterns


def is_the_teams(rule: Rule) -> bool:
    """The user's own rules, and their memory among them, travel only if they say so."""
    return bool(rule.folder) and ".local." not in rule.path.name


def packed(rules: Sequence[Rule]) -> bytes:
    def shared(rule: Rule) -> _Shared:
        trigger, patterns = portable_scope(rule)
        return _Shared(
            rule.title,
            rule.text.strip() or rule.description,
            trigger,
            patterns,
            rule.condition,
            checks_field(rule.checks),
        )

    return msgspec.json.format(msgspec.json.encode(_Set(FORMAT_VERSION, list(map(shared, rules))))) + b"\n"


def can_be_shared(rule: Rule) -> bool:
    """Ustav's own rules have no way to wait until the agent asks, or until a file has some text."""
    return rule.trigger is not Trigger.ON_REQUEST and not rule.expressions


def unpacked(path: Path) -> list[Draft]:
    try:
        found = msgspec.json.decode(read_text(path, MAX_FILE_BYTES)[1].content, type=_Set)
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise Problem(NotASetOfRules(path=path, detail=str(error)[:300])) from error
    is_odd = any(one.trigger in (Trigger.FOLDER, Trigger.ON_REQUEST) for one in found.rules)
    if found.version > FORMAT_VERSION or not 0 < len(found.rules) <= MAX_RULES or is_odd:
        raise Problem(NotASetOfRules(path=path))
    drafts = [
        Draft(
            one.name,
            one.text,
            None,
            Trigger.PATTERN if one.patterns else one.trigger,
            one.patterns,
            one.condition,
            read_checks(one.checks),
        )
        for one in found.rules
    ]
    for draft in drafts:
        draft.require_valid()
    return drafts


def placed(drafts: Sequence[Draft], folder: Path | None, present: Sequence[Rule]) -> Iterator[Draft]:
    """Give each its place and a free name.

    A command in one of the user's own rules would run unasked, so only a project's rule keeps its command.
    """
    taken = {rule.title.casefold() for rule in present}
    for draft in drafts:
        # The rules folder of the home folder is the one for all projects.
        place = None if draft.condition or folder == real(Path.home()) else folder
        stem = operations.usable_name(draft.name.replace("/", " ")[:90].lstrip("._"))
        name = claim_name(stem, taken)
        checks = tuple(check for check in draft.checks if place or not check.command_to_run)
        yield replace(draft, name=name, folder=place, checks=checks)


def added(drafts: Sequence[Draft]) -> ChangeSet:
    files = (change for draft in drafts if draft.folder for change in operations.create(draft))
    return (*files, *operations.create_in_configuration([draft for draft in drafts if not draft.folder]))
