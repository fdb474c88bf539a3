"""Every kind of check is listed here, and the `checks` field of a rule is read and written."""

import json
import pkgutil
from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec.structs import replace as amended

from ustav.core.checks.check import Check, Checks
from ustav.core.checks.parameters import MAX_ITEMS, Parameter, parameters_of
from ustav.core.notices.checks import (
    CheckBadNumber,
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
    "protect:Protect",
    "ask_before:AskBefore",
    "forbid_command:ForbidCommand",
    "answer_language:AnswerLanguage",
    "forbid_text:ForbidText",
    "forbid_regex:ForbidRegex",
    "change_together:ChangeTogether",
    "run_after_edit:RunAfterEdit",
)
KINDS: dict[str, type[Check]] = {
    kind.key: kind for kind in (pkgutil.resolve_name(f"{__package__}.kinds.{name}") for name in _REGISTERED)
}
_BY_LOWER_KEY = {key.lower(): key for key in KINDS}


def checks_among(fields: Mapping[str, Any]) -> Checks:
    """`fields` has names in lower case. A slip must not leave its author believing in a check."""
    if stray := next((name for name in fields if name in _BY_LOWER_KEY or name == "check"), None):
        raise Problem(CheckMisplaced(name=_BY_LOWER_KEY.get(stray, stray)))
    return read_checks(fields.get("checks"))


def read_checks(written: object) -> Checks:
    given: dict[str, list[Any]] = {}
    # People also write each check as an item of a list.
    for group in written if isinstance(written, list) else [{} if written is None else written]:
        if not isinstance(group, dict):
            raise Problem(RuleBadField(name="checks"))
        for typed, value in group.items():
            if not (key := _BY_LOWER_KEY.get(str(typed).lower())):
                raise Problem(CheckUnknown(name=str(typed)[:40], known=", ".join(KINDS)))
            given.setdefault(key, []).append(value)
    return tuple(_read_check(kind, given[key]) for key, kind in KINDS.items() if key in given)


def _items(value: object, parameter: Parameter) -> list[Any]:
    if isinstance(value, str) and parameter.shape == "patterns":
        return split_patterns(with_backslashes(value))
    return value if isinstance(value, list) else [value]


def _read_check(kind: type[Check], written: list[Any]) -> Check:
    """The value is that of the first parameter, or a mapping that names the parameters."""
    parameters = parameters_of(kind)
    is_mapping = len(written) == 1 and isinstance(written[0], dict)
    named = (
        {key: [value] for key, value in written[0].items()} if is_mapping else {parameters[0].key: written}
    )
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
    fields = {check.key: json.loads(msgspec.json.encode(check)) for check in checks}
    return {key: next(iter(named.values())) if len(named) == 1 else named for key, named in fields.items()}
