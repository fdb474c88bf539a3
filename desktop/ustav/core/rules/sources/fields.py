"""This module gives meaning to the fields of a rule file's header and of an item of `rules`."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ustav.core.checks.registry import checks_among
from ustav.core.notices.notice import Problem
from ustav.core.notices.rules import OffBySwitch, RuleBadField, RuleBadStrictness, RuleEmpty
from ustav.core.rules.condition import parse_condition
from ustav.core.rules.rule import Rule, State, Trigger
from ustav.core.workspace.patterns import read_patterns

STRICTNESS = {
    "system": Trigger.ALWAYS,
    "user-message": Trigger.EACH_MESSAGE,
    "tool-call": Trigger.EACH_TOOL_CALL,
}
PATTERN_FIELDS = ("filepattern", "globs")
MAX_TITLE_LENGTH = 60
_OWN_FIELDS = ("name", "rule", "enabled", "if")
_ENTRY_FIELDS = {*_OWN_FIELDS, "strictness", "checks", "uses", "filePattern", "globs"}


def _lowered(fields: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(name).lower(): value for name, value in fields.items()}


def _scalar(value: object, name: str) -> str:
    if isinstance(value, dict | list):
        raise Problem(RuleBadField(name=name))
    return "" if value is None else str(value)


def with_trigger(rule: Rule, fields: Mapping[Any, Any]) -> Rule:
    fields = _lowered(fields)
    rule = replace(rule, checks=checks_among(fields))
    for name in PATTERN_FIELDS:
        if name in fields:
            return replace(rule, trigger=Trigger.PATTERN, patterns=read_patterns(fields[name]))
    strictness = _scalar(fields.get("strictness"), "strictness").strip() or "system"
    if strictness.lower() not in STRICTNESS:
        raise Problem(RuleBadStrictness(value=strictness[:40]))
    return replace(rule, trigger=STRICTNESS[strictness.lower()])


def entry_fields(entry: object) -> dict[Any, Any]:
    """Return an item of `rules` as named fields.

    YAML reads `- Note: be brief` as a mapping, but it is a text.
    """
    if not isinstance(entry, dict):
        return {"rule": entry}
    if len(entry) == 1 and not _ENTRY_FIELDS & entry.keys():
        ((head, rest),) = entry.items()
        if not isinstance(rest, dict | list):
            return {"rule": f"{head}: {_scalar(rest, 'rule')}".strip()}
    return {str(k).lower() if str(k).lower() in _OWN_FIELDS else k: value for k, value in entry.items()}


def entry_name(entry: object) -> str:
    name = entry_fields(entry).get("name")
    return "" if isinstance(name, dict | list) else _scalar(name, "name").strip()


def first_words(text: str) -> str:
    line = next(iter(text.strip().splitlines()), "").lstrip("#*- ")
    if len(line) <= MAX_TITLE_LENGTH:
        return line
    return (line[:MAX_TITLE_LENGTH].rpartition(" ")[0] or line[:MAX_TITLE_LENGTH]) + "…"


def rules_of_entries(blank: Rule, entries: Sequence[object]) -> list[Rule]:
    """`blank` has the source's prefix for its ID."""
    rules: dict[str, Rule] = {}
    for entry in entries:
        rule = _rule_of_entry(blank, entry)
        ids = (rule.id if n == 1 else f"{rule.id}#{n}" for n in range(1, len(rules) + 2))
        unique = next(candidate for candidate in ids if candidate not in rules)
        rules[unique] = replace(rule, id=unique)
    return list(rules.values())


def _rule_of_entry(blank: Rule, entry: object) -> Rule:
    fields, name = entry_fields(entry), entry_name(entry)
    text = "" if isinstance(fields.get("rule"), dict | list) else _scalar(fields.get("rule"), "rule")
    label = name or hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]
    rule = replace(blank, id=f"{blank.id}:{label}", title=name or first_words(text) or label)
    rule = replace(rule, text=text, entry=entry)
    try:
        rule = replace(rule, condition=_scalar(fields.get("if"), "if").strip())
        rule = with_trigger(rule, fields)
        if rule.condition:
            parse_condition(rule.condition)
        if not _scalar(fields.get("rule"), "rule").strip():
            raise Problem(RuleEmpty())
        enabled = _scalar(fields.get("enabled"), "enabled").lower()
        if enabled not in ("", "true", "false"):
            raise Problem(RuleBadField(name="enabled"))
    except Problem as problem:
        return rule.invalid(problem.notice)
    return rule.put_aside(State.DISABLED, OffBySwitch()) if enabled == "false" else rule
