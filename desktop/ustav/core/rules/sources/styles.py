"""A style is how another agent says, in a header, when a rule applies."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ustav.core.checks.registry import checks_among
from ustav.core.notices.notice import Problem
from ustav.core.notices.rules import OffByAgentChoice, OffByHeader, RuleBadField
from ustav.core.rules.rule import Rule, State, Trigger
from ustav.core.workspace.patterns import joined_patterns, read_patterns
from ustav.core.workspace.regexes import compiled

MAX_DESCRIPTION_LENGTH = 500
ALWAYS, PATTERN, ON_REQUEST = Trigger.ALWAYS, Trigger.PATTERN, Trigger.ON_REQUEST


def _expressions(value: object) -> tuple[str, ...]:
    texts = tuple(str(one) for one in (value if isinstance(value, list) else [value]) if one)
    try:
        for text in texts:
            compiled(text)
    except ValueError as error:
        raise Problem(RuleBadField(name="regex", detail=str(error))) from error
    return texts


@dataclass(frozen=True)
class Style:
    """`selector` is the field whose value picks among `choices`. With no value, `implied` holds.

    A rule for files that names none is on request or, if nothing was picked, `otherwise`.
    """

    patterns: str = ""
    selector: str = ""
    choices: Mapping[str | bool, Trigger] = field(default_factory=dict, hash=False)
    implied: Trigger = PATTERN
    otherwise: Trigger = ALWAYS
    # Its agent takes several patterns as a list, and not as one text with commas.
    listed: bool = True
    # Its agent writes patterns that are not valid YAML, and reads them so.
    unquoted: bool = False
    # The field that switches a rule off when it says OFF.
    switch: str = ""
    # An empty list of patterns means no file at all.
    empty_is_never: bool = False
    # The field with expressions that a file's text has to match, and the one that names agents to leave out.
    expressions: str = ""
    excluded: str = ""

    @property
    def triggers(self) -> set[Trigger]:
        picked = {self.otherwise, *self.choices.values(), *[PATTERN] * bool(self.patterns)}
        return picked | ({ON_REQUEST} if PATTERN in self.choices.values() else set())

    def read(self, rule: Rule, fields: Mapping[Any, Any]) -> Rule:
        fields = {str(name).lower(): value for name, value in fields.items()}
        about = " ".join(str(fields.get("description") or "").split())[:MAX_DESCRIPTION_LENGTH]
        rule = replace(rule, description=about, checks=checks_among(fields))
        picked = "" if (value := fields.get(self.selector.lower())) is None else str(value).strip().lower()
        choices = {str(name).lower(): trigger for name, trigger in self.choices.items()} | {"": self.implied}
        if picked not in choices:
            raise Problem(RuleBadField(name=self.selector))
        rule = replace(rule, trigger=choices[picked])
        expressions = _expressions(fields.get(self.expressions)) if self.expressions else ()
        if rule.trigger is PATTERN:
            given = fields.get(self.patterns.lower())
            items = [
                item
                for item in (given if isinstance(given, list) else [given])
                if str(item or "").strip(" ,")
            ]
            fallback = ON_REQUEST if picked else self.otherwise
            rule = (
                replace(rule, patterns=read_patterns(items if isinstance(given, list) else given))
                if items
                else replace(rule, patterns=("**",))
                if expressions
                else replace(rule, trigger=fallback)
            )
            rule = replace(rule, expressions=expressions)
        is_excluded = self.excluded and re.search(
            "(?:coding|cloud)-agent", str(fields.get(self.excluded.lower()))
        )
        if is_excluded or (self.empty_is_never and fields.get(self.patterns) == []):
            return rule.put_aside(State.SHADOWED, OffByAgentChoice())
        # YAML reads OFF as false.
        if self.switch and str(fields.get(self.switch)).lower() in ("off", "false"):
            return rule.put_aside(State.DISABLED, OffByHeader())
        return rule

    def written(self, trigger: Trigger, patterns: tuple[str, ...]) -> dict[str, object]:
        """None stands for a field that is to go."""
        picks = (
            value for kind in (trigger, PATTERN) for value, known in self.choices.items() if known is kind
        )
        several = list(patterns) if self.listed else joined_patterns(patterns, ",")
        fields: dict[str, object] = {self.patterns: several or None, self.selector: next(picks, None)}
        return {name: value for name, value in fields.items() if name}
