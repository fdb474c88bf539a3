"""Rules get a share of the model's context. What does not fit is cut or left out, by an order of priority."""

from collections.abc import Iterable
from dataclasses import replace

from ustav.core.rules.precedence import lines_that_fit
from ustav.core.rules.rule import Block, Kind, Rule, RuleKey
from ustav.core.tools.tool import Tool

# These are for the prompt and the tools, of an ordinary model and of a small one.
FIXED_TOKENS, SMALL_FIXED_TOKENS = 5000, 1000
# These are shares of the rest: for the rules of every request, for all rules, and for each list of rules.
# With more, the rules for one file would fill the chat so far that it was summarised at once.
AT_THE_START, IN_ALL, LISTED = 0.4, 0.5, 0.05
LABEL_TOKENS, LEAST_CUT_TOKENS, BYTES_IN_A_TOKEN = 25, 250, 4


def by_priority(rules: Iterable[Rule]) -> list[Rule]:
    """Enforced rules come first, then the user's own, instruction files and other agents' rules."""

    def rank(rule: Rule) -> tuple[bool, int, int]:
        is_own = rule.block is Block.IMPORTANT and not rule.family
        return (
            not rule.checks,
            0 if is_own else 1 if rule.block is not Block.IMPORTANT or rule.kind is Kind.INSTRUCTIONS else 2,
            rule.tokens,
        )

    return sorted(rules, key=rank)


class RuleRoom:
    def __init__(self, context_length: int, is_small: bool, added_tools: Iterable[Tool] = ()) -> None:
        fixed = SMALL_FIXED_TOKENS if is_small else FIXED_TOKENS
        added = sum(len(f"{tool.description}{tool.parameters}") for tool in added_tools) // BYTES_IN_A_TOKEN
        room = max(context_length - fixed, context_length // 2) - added
        self._room = max(room, 1) if context_length else 0
        self._spent = 0
        self._decided: dict[RuleKey, Rule | None] = {}

    @property
    def letters_of_a_list(self) -> int | None:
        return int(BYTES_IN_A_TOKEN * LISTED * self._room) if self._room else None

    def holds_at_the_start(self, tokens: int) -> bool:
        return not self._room or tokens <= AT_THE_START * self._room

    def share_out(self, rules: Iterable[Rule], share: float = IN_ALL) -> None:
        """A rule that is decided on keeps its decision, so a request starts as the one before it did."""
        for rule in (rule for rule in by_priority(rules) if rule.key not in self._decided):
            left = int(share * self._room) - self._spent - LABEL_TOKENS
            fitted: Rule | None = rule
            if self._room and rule.tokens > left:
                kept = (
                    rule.real_path
                    and left >= LEAST_CUT_TOKENS
                    and lines_that_fit(rule.text, BYTES_IN_A_TOKEN * left)
                )
                fitted = replace(rule, kept_lines=kept) if kept else None
            self._decided[rule.key] = fitted
            self._spent += fitted.tokens + LABEL_TOKENS if fitted else 0

    def fitted(self, rule: Rule) -> Rule | None:
        self.share_out([rule])
        return self._decided[rule.key]
