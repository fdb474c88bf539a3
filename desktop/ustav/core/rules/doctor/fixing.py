"""The change that mends a finding. It is shown before it is made."""

import re
from collections.abc import Callable
from dataclasses import replace

from ustav.core.notice import Code, Notice, Problem
from ustav.core.rules import editing
from ustav.core.rules.doctor.prose import INVISIBLE, second_header
from ustav.core.rules.header import split_header, with_fields
from ustav.core.rules.rule import Kind, Rule
from ustav.core.rules.sources import style_of
from ustav.core.rules.switches import with_id
from ustav.core.workspace.change import Change, FileEdit
from ustav.core.workspace.files import digest, read_text
from ustav.core.workspace.folders import Workspace

_BY_SWITCHING_OFF = (Code.DUPLICATE, Code.NEAR_DUPLICATE)
_ALWAYS = (
    Code.RULE_MENDED_HEADER,
    Code.DOUBLED_HEADER,
    Code.INVISIBLE,
    Code.NOT_UTF8,
    Code.UNKNOWN_ID,
    Code.VAGUE,
)


def can_fix(rule: Rule, finding: Notice) -> bool:
    if finding.code in _BY_SWITCHING_OFF:
        return editing.can_switch(rule)
    if rule.kind is Kind.FOREIGN_CONFIG:
        return False
    if finding.code is Code.VAGUE and "\n" not in rule.text.strip():
        return rule.kind in (Kind.CONFIG, Kind.RULE_FILE, Kind.FOREIGN_FILE)
    return finding.code in _ALWAYS or "instead" in finding.values


def fix(rule: Rule, finding: Notice, workspace: Workspace) -> Change:
    if not can_fix(rule, finding):
        raise Problem(Code.NO_FIX)
    if finding.code in _BY_SWITCHING_OFF:
        return editing.switch(rule, False, workspace)
    if finding.code is Code.VAGUE and "\n" not in rule.text.strip():
        return editing.delete(rule, workspace)
    style = style_of(rule)
    alter = _alteration(finding, quoted=not (style and style.unquoted))
    if rule.kind is Kind.CONFIG:
        return editing.update(rule, replace(editing.Draft.of(rule), text=alter(rule.text).strip()), workspace)
    before, text = read_text(rule.path)
    if rule.digest and digest(before) != rule.digest:
        raise Problem(Code.RULE_CHANGED)
    after = text.exact.encode() if finding.code is Code.NOT_UTF8 else text.rewritten(alter(text.content))
    if after == before:
        raise Problem(Code.NO_FIX)
    return Change((FileEdit(rule.path, before, after),))


def _alteration(finding: Notice, quoted: bool) -> Callable[[str], str]:
    values = {name: str(value) for name, value in finding.values.items()}

    def corrected(text: str) -> str:
        lines, place = text.split("\n"), int(values["line"]) - 1
        wrong, right = values.get("name") or values["pattern"], values["instead"]
        lines[place] = lines[place].replace(wrong, right)
        # In YAML, a pattern that starts with a star needs quotes.
        return _mended("\n".join(lines)) if finding.code is Code.DEAD_PATTERN and quoted else "\n".join(lines)

    match finding.code:
        case Code.RULE_MENDED_HEADER:
            return _mended
        case Code.DOUBLED_HEADER:
            return _with_one_header
        case Code.INVISIBLE:
            return lambda text: INVISIBLE.sub("", text)
        case Code.UNKNOWN_ID:
            return lambda text: with_id(text, values["name"], disabled=False)
        case Code.VAGUE:
            return lambda text: re.sub(
                rf"(?m)^[ \t*+\d.)-]*{re.escape(values['text'])}[ \t.!*]*(\n|\Z)", "", text
            )
    return corrected


def _mended(text: str) -> str:
    parts = split_header(text)
    return parts.opening + parts.header + parts.closing + parts.body


def _with_one_header(text: str) -> str:
    """The first is the one in force, so it keeps its values and gains only what it lacks."""
    first = split_header(text)
    if not second_header(first.body):
        return text
    second = split_header(first.body)
    lacking = {str(name): value for name, value in second.fields.items() if name not in first.fields}
    return first.opening + with_fields(first.typed_header, lacking) + first.closing + second.body
