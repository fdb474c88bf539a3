"""A draft is what the rule form holds. It is written as a file or as an item of the configuration."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ustav.core.checks.check import Checks
from ustav.core.checks.registry import checks_field, read_checks
from ustav.core.notices.notice import Problem
from ustav.core.notices.rules import RuleBadHeader, RuleEmpty, RuleNameTaken
from ustav.core.rules.condition import parse_condition
from ustav.core.rules.rule import Kind, Rule, State, Trigger
from ustav.core.rules.sources.fields import PATTERN_FIELDS, STRICTNESS, entry_fields, entry_name
from ustav.core.rules.sources.header import RuleFile, with_fields
from ustav.core.rules.sources.styles import Style
from ustav.core.settings.yaml_text import rewrite
from ustav.core.workspace.patterns import read_patterns, split_patterns


@dataclass(frozen=True)
class Draft:
    """A draft is what the rule form holds.

    `folder` is the project to keep the rule in; None is the configuration.
    """

    name: str = ""
    text: str = ""
    folder: Path | None = None
    trigger: Trigger = Trigger.ALWAYS
    patterns: tuple[str, ...] = ()
    condition: str = ""
    checks: Checks = ()
    description: str = ""
    # It is a template with values that only its user knows.
    needs_adjusting: bool = False

    @classmethod
    def of(cls, rule: Rule) -> "Draft":
        name = entry_name(rule.entry) if rule.kind is Kind.CONFIG else rule.title
        return cls(
            name,
            rule.text.strip(),
            rule.folder,
            rule.trigger,
            rule.patterns,
            rule.condition,
            rule.checks,
            rule.description,
        )

    def require_valid(self) -> None:
        if not self.text.strip():
            raise Problem(RuleEmpty())
        if self.trigger is Trigger.PATTERN:
            read_patterns(list(self.patterns))
        read_checks(checks_field(self.checks))
        if self.condition:
            parse_condition(self.condition)


def simplest(fields: dict[Any, Any]) -> object:
    return fields["rule"] if fields.keys() == {"rule"} else fields


def as_entry(draft: Draft, old: Rule | None, others: list[Any]) -> object:
    was = Draft.of(old) if old else Draft()
    if draft.name != was.name and draft.name and draft.name in map(entry_name, others):
        raise Problem(RuleNameTaken(name=draft.name))
    fields = entry_fields(old.entry) if old else {}
    for name, before, value in (
        ("name", was.name, draft.name),
        ("rule", was.text, draft.text),
        ("if", was.condition, draft.condition),
    ):
        if not value:
            fields.pop(name, None)
        elif value != before:
            fields[name] = value
    return simplest(_with_checks(_with_trigger(fields, draft, old), draft, old))


def _with_checks(fields: dict[Any, Any], draft: Draft, old: Rule | None) -> dict[Any, Any]:
    if old and draft.checks == old.checks:
        return fields
    others = {name: value for name, value in fields.items() if str(name).lower() != "checks"}
    return others | ({"checks": checks_field(draft.checks)} if draft.checks else {})


def _with_trigger(fields: dict[Any, Any], draft: Draft, old: Rule | None) -> dict[Any, Any]:
    patterns = draft.patterns if draft.trigger is Trigger.PATTERN else ()
    if old and old.state is not State.INVALID and (old.trigger, old.patterns) == (draft.trigger, patterns):
        return fields
    wanted: dict[str, object] = {}
    if patterns:
        wanted["filePattern"] = (
            patterns[0] if split_patterns(patterns[0]) == list(patterns) else list(patterns)
        )
    elif draft.trigger is not Trigger.ALWAYS:
        wanted["strictness"] = next(name for name, known in STRICTNESS.items() if known is draft.trigger)
    replaced = ("strictness", *PATTERN_FIELDS)
    return {k: v for k, v in fields.items() if k in wanted or str(k).lower() not in replaced} | wanted


def _with_text(parts: RuleFile, draft: Draft) -> RuleFile:
    kept = parts.body.strip()
    return replace(parts, body=parts.body.replace(kept, draft.text, 1) if kept else draft.text + "\n")


def file_content(parts: RuleFile, draft: Draft, old: Rule | None) -> str:
    try:
        header = rewrite(
            parts.header, _with_checks(_with_trigger(dict(parts.fields), draft, old), draft, old)
        )
    except ValueError as error:
        raise Problem(RuleBadHeader(line=1, detail=str(error))) from error
    return _joined(_with_text(parts, draft), header)


def foreign_content(parts: RuleFile, draft: Draft, old: Rule, style: Style) -> str:
    fields: dict[str, object] = {}
    if (draft.trigger, draft.patterns) != (old.trigger, old.patterns) or old.state is State.INVALID:
        fields |= style.written(draft.trigger, draft.patterns)
    if draft.description != old.description:
        fields["description"] = draft.description or None
    if draft.checks != old.checks:
        fields["checks"] = checks_field(draft.checks) or None
    return with_header_fields(_with_text(parts, draft), fields, style.patterns * style.unquoted)


def with_header_fields(parts: RuleFile, fields: dict[str, object], unquoted: str = "") -> str:
    return _joined(parts, with_fields(parts.typed_header, fields, unquoted))


def _joined(parts: RuleFile, header: str) -> str:
    body = parts.body
    # With no header, a text that starts with a horizontal line would be taken for one.
    if not header.strip() and not body.lstrip().startswith("---"):
        return body
    return (parts.opening or "---\n") + header + (parts.closing.rstrip("\n") or "---") + "\n" + body
