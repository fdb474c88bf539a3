"""A fix is the change that mends a finding. It is shown before it is made."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ustav.core.changes.change import ChangeSet, file_change
from ustav.core.notices.doctor import (
    DeadPattern,
    DoubledHeader,
    DuplicateRule,
    InvisibleCharacter,
    NearDuplicateRule,
    NoFix,
    NotUtf8,
    UnknownId,
    VagueLine,
)
from ustav.core.notices.notice import Notice, Problem
from ustav.core.notices.rules import RuleChanged, RuleMendedHeader
from ustav.core.rules.doctor.prose import INVISIBLE, as_whole, second_header, vague
from ustav.core.rules.edit import operations
from ustav.core.rules.edit.drafts import Draft
from ustav.core.rules.rule import Kind, Rule
from ustav.core.rules.sources.header import split_header, with_fields
from ustav.core.rules.sources.switches import with_id
from ustav.core.rules.sources.table import style_of
from ustav.core.workspace.files import digest, read_text
from ustav.core.workspace.folders import Workspace
from ustav.core.workspace.text import split_lines

_BY_SWITCHING_OFF = (DuplicateRule, NearDuplicateRule)
_ALWAYS = (
    RuleMendedHeader,
    DoubledHeader,
    InvisibleCharacter,
    NotUtf8,
    UnknownId,
    VagueLine,
)


def can_fix(rule: Rule, finding: Notice) -> bool:
    if isinstance(finding, _BY_SWITCHING_OFF):
        return operations.can_switch(rule)
    if rule.kind is Kind.FOREIGN_CONFIG:
        return False
    if isinstance(finding, VagueLine) and "\n" not in rule.text.strip():
        return not rule.checks and rule.kind in (Kind.CONFIG, Kind.RULE_FILE, Kind.FOREIGN_FILE)
    return isinstance(finding, _ALWAYS) or bool(finding.values.get("instead"))


def fix(rule: Rule, finding: Notice, workspace: Workspace) -> ChangeSet:
    if not can_fix(rule, finding):
        raise Problem(NoFix())
    if isinstance(finding, _BY_SWITCHING_OFF):
        return operations.switch(rule, False, workspace)
    if isinstance(finding, VagueLine) and "\n" not in rule.text.strip():
        return operations.delete(rule, workspace)
    style = style_of(rule)
    alter = _alteration(finding, style.patterns if style and style.unquoted else "")
    if rule.kind is Kind.CONFIG:
        return operations.update(rule, replace(Draft.of(rule), text=alter(rule.text).strip()), workspace)
    before, text = read_text(rule.path)
    if rule.digest and digest(before) != rule.digest:
        raise Problem(RuleChanged())
    after = text.exact.encode() if isinstance(finding, NotUtf8) else text.rewritten(alter(text.content))
    if after == before:
        raise Problem(NoFix())
    return (file_change(rule.path, before, after),)


def _alteration(finding: Notice, unquoted: str) -> Callable[[str], str]:
    """`unquoted` is the field that this file's agent wants without quotes."""
    values = {name: str(value) for name, value in finding.values.items()}

    def corrected(text: str) -> str:
        lines, place = text.split("\n"), int(values["line"]) - 1
        wrong, right = values.get("name") or values["pattern"], values["instead"]
        lines[place] = as_whole(wrong).sub(lambda _: right, lines[place])
        # In YAML, a pattern that starts with a star needs quotes.
        return (
            _mended("\n".join(lines))
            if isinstance(finding, DeadPattern) and not unquoted
            else "\n".join(lines)
        )

    def without_the_line(text: str) -> str:
        lines = split_lines(text)
        places = (found.values["line"] for found in vague(text) if found.values["text"] == values["text"])
        del lines[int(finding.values["line"] or next(places)) - 1]
        return "".join(lines)

    match finding:
        case RuleMendedHeader():
            return _mended
        case DoubledHeader():
            return partial(_with_one_header, unquoted)
        case InvisibleCharacter():
            return lambda text: INVISIBLE.sub("", text)
        case UnknownId():
            return lambda text: with_id(text, values["name"], disabled=False)
        case VagueLine():
            return without_the_line
    return corrected


def _mended(text: str) -> str:
    parts = split_header(text)
    return parts.opening + parts.header + parts.closing + parts.body


def _with_one_header(unquoted: str, text: str) -> str:
    """The first is the one in force, so it keeps its values and gains only what it lacks."""
    first = split_header(text)
    if not second_header(first.body):
        return text
    second = split_header(first.body)
    lacking = {
        str(name): value for name, value in second.fields.items() if first.fields.get(name) in (None, "", [])
    }
    return (
        first.opening
        + with_fields(first.typed_header, lacking, unquoted * isinstance(lacking.get(unquoted), str))
        + first.closing
        + second.body
    )
