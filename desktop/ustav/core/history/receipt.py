"""A turn's receipt is built here. The window and the command line only show it."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

from msgspec import Struct

from ustav.core.checks.verdict import Outcome
from ustav.core.history.entries import (
    Answer,
    Aside,
    Asked,
    CallRecord,
    CheckResult,
    Entry,
    Judged,
    Reminder,
    Report,
    turn_entries,
)
from ustav.core.history.recorder import Recorder
from ustav.core.history.requests import RuleLine
from ustav.core.history.undo import turn_changes, worth_listing
from ustav.core.notices.calls import NothingToChange
from ustav.core.rules.rule import RuleKey
from ustav.core.tools.effects import Edit
from ustav.core.tools.results import Refusal


class Receipt(Struct, frozen=True):
    """`changed` is what the turn did to files. `not_changed` has the files of edits that never landed."""

    changed: tuple[Path, ...]
    not_changed: tuple[Path, ...]
    # The worst comes first.
    checks: tuple[CheckResult, ...]
    # These are the turn's own requests. The counts include those of its subagents.
    requests: tuple[Asked, ...]
    asides: tuple[Asked, ...]
    request_count: int
    tokens: int
    # The model had to be reminded to act, and still changed nothing.
    only_talked: bool

    def count(self, outcome: Outcome) -> int:
        return sum(result.verdict.outcome is outcome for result in self.checks)

    async def rule_lines(self, recorder: Recorder) -> tuple[RuleLine, ...]:
        """Rules only gather from step to step, so the last tells which were sent. An aside has its own."""
        lines: dict[RuleKey, RuleLine] = {}
        for asked in dict.fromkeys((*self.asides, *self.requests[-1:])):
            for line in (await recorder.request(asked.id)).rule_lines:
                if line.sent or not (line.rule.key in lines and lines[line.rule.key].sent):
                    lines[line.rule.key] = line
        return tuple(lines.values())


def receipt_of(history: Sequence[Entry], turn: int) -> Receipt:
    entries = turn_entries(history, turn)
    everything = [
        *entries,
        *(inner for entry in entries if isinstance(entry, Report) for inner in entry.entries),
    ]
    usages = [entry.usage for entry in everything if isinstance(entry, Answer | Aside) and entry.usage]
    made = [change.made for change in worth_listing(turn_changes(history, turn))]
    # A verdict that sent the agent back is not the turn's.
    judged = next((entry for entry in reversed(entries) if isinstance(entry, Judged)), Judged(()))
    order = list(Outcome)
    return Receipt(
        changed=tuple(dict.fromkeys(Edit(tuple(made)).paths)),
        not_changed=_never_landed(entry for entry in entries if isinstance(entry, CallRecord)),
        checks=()
        if judged.text
        else tuple(sorted(judged.checks, key=lambda one: order.index(one.verdict.outcome))),
        requests=tuple(entry for entry in entries if isinstance(entry, Asked)),
        asides=tuple(
            one for one, reply in pairwise(entries) if isinstance(one, Asked) and isinstance(reply, Aside)
        ),
        request_count=sum(isinstance(entry, Asked) for entry in everything),
        tokens=sum(usage.prompt_tokens + usage.completion_tokens for usage in usages),
        only_talked=not made and any(isinstance(e, Reminder) and bool(e.why) for e in entries),
    )


def _never_landed(records: Iterable[CallRecord]) -> tuple[Path, ...]:
    """An edit that was refused or taken back has landed after all if its file is changed later."""
    failed: dict[Path, None] = {}
    for record in records:
        shown = record.result.shown
        refused = (
            shown.paths if isinstance(shown, Refusal) and not isinstance(shown.why, NothingToChange) else ()
        )
        put_back = (one.change.path for one in record.protected if one.put_back)
        failed |= dict.fromkeys((*refused, *record.taken_back, *put_back))
        for path in Edit(record.changes).paths:
            failed.pop(path, None)
    return tuple(failed)
