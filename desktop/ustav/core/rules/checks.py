"""The `checks` of a rule: what Ustav enforces itself, and how that field is read and written."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ustav.core.notices.checks import (
    CheckBadLanguage,
    CheckBadRegex,
    CheckBadValue,
    CheckMisplaced,
    CheckNotRelative,
    CheckTooMany,
    CheckUnknown,
)
from ustav.core.notices.notice import Problem
from ustav.core.notices.rules import RuleBadField
from ustav.core.workspace.patterns import read_patterns, with_backslashes
from ustav.core.workspace.regexes import compiled

MAX_ITEMS = 100
_LANGUAGES = {"ru": "ru", "russian": "ru", "русский": "ru", "en": "en", "english": "en", "английский": "en"}
# Each check as files name it, with its attribute.
NAMES = {
    "protect": "protect",
    "askBefore": "ask_before",
    "forbidCommand": "forbid_command",
    "answerLanguage": "answer_language",
    "forbidText": "forbid_text",
    "forbidRegex": "forbid_regex",
    "changeTogether": "change_together",
    "runAfterEdit": "run_after_edit",
}
_NOT_RELATIVE = re.compile(r"([A-Za-z]:|~|\.\.|/home|/Users)[/\\]")
_KNOWN = {name.lower(): name for name in NAMES}
OF_FILES, SINGLE = ("protect", "askBefore", "changeTogether"), ("answerLanguage", "runAfterEdit")

Values = tuple[str, ...]


@dataclass(frozen=True)
class Checks:
    protect: Values = ()
    ask_before: Values = ()
    forbid_command: Values = ()
    answer_language: Values = ()
    forbid_text: Values = ()
    forbid_regex: Values = ()
    change_together: Values = ()
    run_after_edit: Values = ()

    @property
    def named(self) -> dict[str, Values]:
        return {name: values for name, attribute in NAMES.items() if (values := getattr(self, attribute))}

    @property
    def as_field(self) -> dict[str, object]:
        return {name: values[0] if name in SINGLE else list(values) for name, values in self.named.items()}


def checks_among(fields: Mapping[str, Any]) -> Checks | None:
    """`fields` has names in lower case. A slip must not leave its author believing in a check."""
    if stray := next((name for name in fields if name in _KNOWN or name == "check"), None):
        raise Problem(CheckMisplaced(name=_KNOWN.get(stray, stray)))
    return read_checks(fields.get("checks"))


def read_checks(field: object) -> Checks | None:
    if field in (None, {}, []):
        return None
    # People also write each check as an item of a list.
    groups = field if isinstance(field, list) else [field]
    found: dict[str, Values] = {}
    for group in groups:
        if not isinstance(group, dict):
            raise Problem(RuleBadField(name="checks"))
        for typed, value in group.items():
            if not (name := _KNOWN.get(str(typed).lower())):
                raise Problem(CheckUnknown(name=str(typed)[:40], known=", ".join(NAMES)))
            found[name] = _values(name, value, found.get(name, ()))
    return Checks(**{NAMES[name]: values for name, values in found.items()}) if found else None


def _values(name: str, value: object, earlier: Values) -> Values:
    items = [*earlier, *(value if isinstance(value, list) else [value])]
    # YAML has already lost the spelling of a number or of `yes`.
    if not all(isinstance(item, str) and item.strip() and "\0" not in item for item in items) or not items:
        raise Problem(CheckBadValue(name=name))
    if len(items) > (1 if name in SINGLE else MAX_ITEMS):
        raise Problem(CheckTooMany(name=name, limit=1 if name in SINGLE else MAX_ITEMS))
    if name in OF_FILES:
        patterns = read_patterns(items)
        if outside := next(filter(_NOT_RELATIVE.match, patterns), None):
            raise Problem(CheckNotRelative(pattern=outside[:80]))
        return patterns
    if name == "forbidCommand":
        # As other agents' settings write them: `git push:*`, or several with commas.
        commands = tuple(part.strip().rstrip(":* ") for item in items for part in item.split(", "))
        if not all(commands):
            raise Problem(CheckBadValue(name=name))
        return commands
    if name == "answerLanguage":
        if not (code := _LANGUAGES.get(items[0].strip().lower().replace("_", "-").partition("-")[0])):
            raise Problem(CheckBadLanguage(value=items[0][:40]))
        return (code,)
    if name == "forbidRegex":
        return tuple(map(_expression, items))
    return tuple(item.rstrip("\n") if name == "forbidText" else item.strip() for item in items)


def _expression(typed: str) -> str:
    try:
        compiled(pattern := with_backslashes(typed.rstrip("\n")))
    except ValueError as error:
        raise Problem(CheckBadRegex(pattern=typed[:80], detail=str(error))) from error
    return pattern
