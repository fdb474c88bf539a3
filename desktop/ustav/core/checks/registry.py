"""Every kind of check is listed here, and the `checks` field of a rule is read and written."""

import pkgutil
from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec.structs import replace as amended

from ustav.core.checks.check import Check, Checks
from ustav.core.checks.parameters import MAX_ITEMS, Parameter, parameters_of
from ustav.core.checks.text_check import ANSWERS, BOTH, FILES, TextCheck
from ustav.core.notices.checks import (
    CheckBadNumber,
    CheckBadSwitch,
    CheckBadValue,
    CheckMisplaced,
    CheckTooMany,
    CheckUnknown,
)
from ustav.core.notices.notice import Problem
from ustav.core.notices.rules import RuleBadField
from ustav.core.workspace.patterns import split_patterns, with_backslashes

# The form and the reference list them in this order.
_REGISTERED = (
    "forbid_words:ForbidWords",
    "require_text:RequireText",
    "max_words:MaxWords",
    "file_names:FileNames",
    "track_changes:TrackChanges",
    "hide_personal:HidePersonal",
    "protect:Protect",
    "ask_before:AskBefore",
    "answer_language:AnswerLanguage",
    "forbid_text:ForbidText",
    "forbid_regex:ForbidRegex",
    "forbid_command:ForbidCommand",
    "change_together:ChangeTogether",
    "run_after_edit:RunAfterEdit",
)
KINDS: dict[str, type[Check]] = {
    kind.key: kind for kind in (pkgutil.resolve_name(f"{__package__}.kinds.{name}") for name in _REGISTERED)
}
_BY_LOWER_KEY = {key.lower(): key for key in KINDS}
# It stands beside the checks, and holds for each check on text that has none of its own.
WHERE = "where"


def checks_among(fields: Mapping[str, Any]) -> Checks:
    """`fields` has names in lower case. A slip must not leave its author believing in a check."""
    if stray := next((name for name in fields if name in _BY_LOWER_KEY or name == "check"), None):
        raise Problem(CheckMisplaced(name=_BY_LOWER_KEY.get(stray, stray)))
    checks = read_checks(fields.get("checks"))
    if fields.get(WHERE) in (ANSWERS, BOTH) and any(isinstance(check, TextCheck) for check in checks):
        raise Problem(CheckMisplaced(name=WHERE))
    return checks


def read_checks(written: object) -> Checks:
    given: dict[str, list[Any]] = {}
    shared = {}
    # People also write each check as an item of a list.
    for group in written if isinstance(written, list) else [{} if written is None else written]:
        if not isinstance(group, dict):
            raise Problem(RuleBadField(name="checks"))
        for typed, value in group.items():
            if str(typed).lower() == WHERE:
                shared[WHERE] = [value]
            elif key := _BY_LOWER_KEY.get(str(typed).lower()):
                given.setdefault(key, []).append(value)
            else:
                raise Problem(CheckUnknown(name=str(typed)[:40], known=", ".join(KINDS)))
    checks = (_read_check(kind, given[key], shared) for key, kind in KINDS.items() if key in given)
    return tuple(check for check in checks if check is not None)


def _items(value: object, parameter: Parameter) -> list[Any]:
    if isinstance(value, str) and parameter.shape == "patterns":
        return split_patterns(with_backslashes(value))
    items = value if isinstance(value, list) else [value]
    return [one for item in items for one in read(item)] if (read := parameter.input.read) else items


def _is_on(kind: type[Check], value: object) -> bool:
    try:
        return value == {} or msgspec.convert(value, bool, strict=False)
    except msgspec.ValidationError as error:
        raise Problem(CheckBadSwitch(name=kind.key)) from error


def _read_check(kind: type[Check], written: list[Any], shared: dict[str, Any]) -> Check | None:
    """The value is that of the first parameter, or a mapping that names the parameters."""
    if not (parameters := parameters_of(kind)):
        return kind() if _is_on(kind, written[-1]) else None
    first = parameters[0]
    is_mapping = (
        len(written) == 1
        and isinstance(written[0], dict)
        and (not first.input.read or first.key in written[0])
    )
    named = {key: [value] for key, value in written[0].items()} if is_mapping else {first.key: written}
    named = shared | named if issubclass(kind, TextCheck) else named
    for one in (one for one in parameters if one.key in named):
        values = [item for value in named[one.key] for item in _items(value, one)]
        limit = MAX_ITEMS if one.is_list else 1
        if len(values) > limit:
            raise Problem(CheckTooMany(name=kind.key, limit=limit))
        named[one.key] = values if one.is_list or not values else values[0]
    try:
        check = msgspec.convert(named, kind, strict=False)
    except msgspec.ValidationError as error:
        fault = CheckBadNumber if "`int`" in str(error) else CheckBadValue
        raise Problem(fault(name=kind.key)) from error
    return amended(check, **{one.name: one.cleaned(getattr(check, one.name)) for one in parameters})


def checks_field(checks: Checks) -> dict[str, object]:
    """Return what `read_checks` reads back as these checks."""
    places = {check.where for check in checks if isinstance(check, TextCheck)}
    shared = {WHERE: min(places)} if len(places) == 1 and FILES not in places else {}
    fields: dict[str, object] = {}
    for check in checks:
        named = {
            one.key: list(map(one.input.written, value)) if one.is_list else value
            for one in parameters_of(type(check))
            if (value := getattr(check, one.name)) != one.default and one.key not in shared
        }
        fields[check.key] = next(iter(named.values())) if len(named) == 1 else named or True
    return fields | shared
