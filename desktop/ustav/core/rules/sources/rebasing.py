"""A rule of a folder above or below the opened one has its patterns rewritten to start at the opened one."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from msgspec.structs import replace as amended

from ustav.core.checks.check import Check, Checks
from ustav.core.checks.parameters import parameters_of
from ustav.core.notices.rules import NestedChecks
from ustav.core.rules.rule import Rule, Trigger
from ustav.core.rules.sources.table import KODARULES
from ustav.core.workspace.patterns import pattern_for, seen_from_above, seen_from_below


def _checks_below(checks: Checks, way: Sequence[str]) -> Iterator[Check]:
    """One that is only about files elsewhere has nothing to do here."""
    for check in checks:
        names = (one.name for one in parameters_of(type(check)) if one.shape == "patterns")
        if all(
            (
                rewritten := {name: seen_from_below(getattr(check, name), way, held=True) for name in names}
            ).values()
        ):
            yield amended(check, **rewritten)


def inherited(rule: Rule, owner: Path, folder: Path) -> Rule | None:
    """Return None if the rule is about nothing in the opened folder."""
    way = folder.relative_to(owner).parts
    checks, patterns = tuple(_checks_below(rule.checks, way)), seen_from_below(rule.patterns, way)
    if rule.patterns and not patterns:
        # A guard holds whatever its rule's own files are.
        if not (checks := tuple(check for check in checks if not check.scoped)):
            return None
        return replace(rule, checks=checks, patterns=(), trigger=Trigger.ON_REQUEST, is_rebased=True)
    return replace(rule, checks=checks, patterns=patterns, is_rebased=True)


def id_from(folder: Path, rule_id: str, owner: Path) -> str:
    """Return the ID that a rule of `owner` has while `folder` is open."""
    prefix, _, name = rule_id.partition(":")
    if prefix != "project" or name == KODARULES:
        return rule_id
    return f"{prefix}:" + posixpath.relpath(posixpath.join(owner.as_posix(), name), folder.as_posix())


def nested(rule: Rule, owner: Path, folder: Path) -> Rule:
    """A subfolder may be found in the middle of a turn, when it is too late to enforce anything."""
    # There may be hundreds, so they come as pattern rules do, which share the room that there is.
    is_constant, way = rule.trigger is Trigger.ALWAYS, owner.relative_to(folder).parts
    return replace(
        rule,
        directory=owner,
        trigger=Trigger.PATTERN if is_constant else rule.trigger,
        patterns=(pattern_for(way, directory=True),) if is_constant else seen_from_above(rule.patterns, way),
        checks=(),
        problems=(*rule.problems, *[NestedChecks()] * bool(rule.checks)),
        is_rebased=True,
    )
