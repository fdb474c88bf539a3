"""These are what a chat records. All else, such as the plan or the receipt, is derived from them."""

from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace as amended

from ustav.core.changes.change import Change, ChangeSet
from ustav.core.checks.verdict import Outcome, Verdict
from ustav.core.mcp.tools import ServerToolUsed
from ustav.core.models.messages import Native, ToolCall, Usage
from ustav.core.notices.notice import Notice
from ustav.core.rules.rule import RuleRef
from ustav.core.tools.results import (
    CommandRun,
    Done,
    Edited,
    Plan,
    SkillLoaded,
    Stored,
    TaskState,
    ToolResult,
)
from ustav.core.workspace.folders import real

_LEFT_OUT = "[This is left out: the server refused it.]"


class UserMessage(Stored, frozen=True, tag="user"):
    text: str = field(name="text")
    # Dropped or pasted, and so possibly from outside the folders.
    files: tuple[Path, ...] = field(default=(), name="files")
    # What the model gets in the place of a slash command.
    task: str = field(default="", name="task")
    # The model is told the names of the files as they were at the chat's first message.
    file_list: str = field(default="", name="file_list")
    date: str = field(default="", name="date")


class Asked(Stored, frozen=True, tag="request"):
    """A request was sent. The request itself and its receipt are stored apart, under `id`."""

    id: str = field(name="id")
    estimate: int = field(name="estimate")
    rules_sent: int = field(default=0, name="rules_sent")
    rules_unsent: int = field(default=0, name="rules_unsent")


class Answer(Stored, frozen=True, tag="answer"):
    text: str = field(name="text")
    calls: tuple[ToolCall, ...] = field(default=(), name="calls")
    reasoning: str = field(default="", name="reasoning")
    native: Native | None = field(default=None, name="native")
    usage: Usage | None = field(default=None, name="usage")


class Aside(Stored, frozen=True, tag="aside"):
    """The model gave this reply to one small question of Ustav's. Later steps do not get it."""

    text: str = field(name="text")
    usage: Usage | None = field(default=None, name="usage")


class Reminder(Stored, frozen=True, tag="reminder"):
    """Ustav told the model this in the middle of a turn. `why` is for the user, if they need to know."""

    text: str = field(name="text")
    why: Notice | None = field(default=None, name="why")


class Protected(Struct, frozen=True):
    """A command changed a file that this check of this rule guards. `change` is what it did."""

    rule: RuleRef = field(name="rule")
    check: str = field(name="check")
    change: Change = field(name="change")
    put_back: bool = field(name="put_back")


class Instruction(Struct, frozen=True):
    """A nested instruction file had this text, of which `kept_lines` were sent if not all were."""

    rule: RuleRef = field(name="rule")
    path: Path = field(name="path")
    text: str = field(name="text")
    kept_lines: int | None = field(default=None, name="kept_lines")


class CallRecord(Stored, frozen=True, tag="call"):
    call: ToolCall = field(name="call")
    result: ToolResult = field(name="result")
    instructions: tuple[Instruction, ...] = field(default=(), name="instructions")
    # The user asked for this read with `@`, and its call's id is the path as typed.
    attached: bool = field(default=False, name="attached")
    changes: ChangeSet = field(default=(), name="changes")
    # It changed these hidden files, of which nothing else is known.
    unseen: tuple[Path, ...] = field(default=(), name="unseen")
    # It may have changed more files, for this reason.
    unwatched: Notice | None = field(default=None, name="unwatched")
    # A command changed these files, which always ask, without approval.
    taken_back: tuple[Path, ...] = field(default=(), name="taken_back")
    protected: tuple[Protected, ...] = field(default=(), name="protected")
    # What it had put in the place of guarded files is kept in this directory.
    kept_in: Path | None = field(default=None, name="kept_in")
    # This rule's check refused the call.
    stopped_by: tuple[RuleRef, str] | None = field(default=None, name="stopped_by")
    # The model did not make this call: a check of the rule with this title did.
    for_rule: str = field(default="", name="for_rule")

    @property
    def acted(self) -> bool:
        """It changed files, or ran something that could have."""
        shown = self.result.shown
        by_server = isinstance(shown, Done) and isinstance(shown.summary, ServerToolUsed)
        return bool(
            self.changes
            or self.unseen
            or self.unwatched
            or self.protected
            or by_server
            or isinstance(shown, CommandRun)
        )


class Restored(Stored, frozen=True, tag="restored"):
    """The user undid or redid changes of the turn that starts at this place in the history."""

    turn: int = field(name="turn")
    undone: bool = field(name="undone")
    changes: tuple[Change, ...] = field(name="changes")


class Summary(Stored, frozen=True, tag="summary"):
    """From here on, the model gets `text` in the place of all that stands before the place `start`."""

    text: str = field(name="text")
    start: int = field(name="start")
    requests: tuple[Asked, ...] = field(default=(), name="requests")
    tokens_left: int = field(default=0, name="tokens_left")


class CheckResult(Struct, frozen=True, omit_defaults=True):
    rule: RuleRef = field(name="rule")
    check: str = field(name="check")
    # These are the check's parameters, as they were then.
    values: dict[str, tuple[str, ...]] = field(name="values")
    verdict: Verdict = field(name="verdict")
    # It refused or took back this many calls.
    stopped: int = field(default=0, name="stopped")


class Judged(Stored, frozen=True, tag="judged"):
    """The model wanted to end its turn. With a `text` it was sent back; with none the turn ended so."""

    checks: tuple[CheckResult, ...] = field(name="checks")
    text: str = field(default="", name="text")
    # It also covers the earlier turns that had broken off.
    settles: bool = field(default=False, name="settles")

    def with_outcome(self, outcome: Outcome) -> list[CheckResult]:
        return [result for result in self.checks if result.verdict.outcome is outcome]


class LeftOut(Stored, frozen=True, tag="left_out"):
    """A server refused something in these places, and took the request without it."""

    start: int = field(name="start")
    end: int = field(name="end")
    only_pictures: bool = field(name="only_pictures")


class Ended(Stored, frozen=True, tag="ended"):
    problem: Notice | None = field(default=None, name="problem")
    stopped: bool = field(default=False, name="stopped")


class Report(Stored, frozen=True, tag="report"):
    """A subagent's run has ended. `entries` are what it added to its own history."""

    task_id: str = field(name="task_id")
    description: str = field(name="description")
    role: str = field(name="role")
    state: TaskState = field(name="state")
    entries: tuple["Entry", ...] = field(name="entries")
    problem: Notice | None = field(default=None, name="problem")
    # What the parent is told, unless a call's result has told it.
    text: str = field(default="", name="text")


Entry = (
    UserMessage
    | Asked
    | Answer
    | Aside
    | Reminder
    | CallRecord
    | Restored
    | Summary
    | Ended
    | Report
    | Judged
    | LeftOut
)


def latest_summary(history: Sequence[Entry]) -> Summary | None:
    return next((entry for entry in reversed(history) if isinstance(entry, Summary)), None)


def without_refused(history: Sequence[Entry]) -> list[Entry]:
    """Put a note in the place of what a server has refused. Every entry keeps its place."""
    entries = list(history)
    for left_out in (entry for entry in history if isinstance(entry, LeftOut)):
        for place in range(left_out.start, left_out.end):
            entry = entries[place]
            if isinstance(entry, CallRecord) and (entry.result.pictures or not left_out.only_pictures):
                entries[place] = amended(entry, result=amended(entry.result, text=_LEFT_OUT, pictures=()))
            elif isinstance(entry, UserMessage) and not left_out.only_pictures:
                entries[place] = UserMessage(_LEFT_OUT, date=entry.date)
            elif isinstance(entry, Answer) and not left_out.only_pictures:
                calls = tuple(amended(call, arguments="{}") for call in entry.calls)
                entries[place] = Answer(text=_LEFT_OUT, calls=calls)
            elif isinstance(entry, Summary) and not left_out.only_pictures:
                entries[place] = amended(entry, text=_LEFT_OUT)
    return entries


def in_view(history: Sequence[Entry]) -> list[Entry]:
    """Return what the model still gets. A turn that was cut midway keeps its message, word for word."""
    history = without_refused(history)
    summary = latest_summary(history)
    start = summary.start if summary else 0
    head: list[Entry] = [summary] if summary else []
    rest = [
        entry for entry in history[start:] if not isinstance(entry, Asked | Aside | Ended | Summary | LeftOut)
    ]
    goes_on = next((entry for entry in history[start:] if isinstance(entry, UserMessage | Answer)), None)
    if summary and not isinstance(goes_on, UserMessage):
        turn = turn_start(history[:start])
        # No summary can stand for a picture.
        head += [
            history[turn],
            *(record for record in records_after(history, turn) if record.result.pictures),
        ]
    return head + rest


def turn_entries(history: Sequence[Entry], turn: int) -> list[Entry]:
    following = (history[place] for place in range(turn + 1, len(history)))
    return list(takewhile(lambda entry: not isinstance(entry, UserMessage), following))


def is_answered(history: Sequence[Entry], turn: int) -> bool:
    return any(isinstance(entry, Answer) for entry in turn_entries(history, turn))


def tokens_in_use(history: Sequence[Entry]) -> int:
    """Return the tokens as the server last counted them or, if it does not count, as estimated."""
    for entry in reversed(history):
        if isinstance(entry, Summary | Asked):
            return entry.tokens_left if isinstance(entry, Summary) else entry.estimate
        if isinstance(entry, Answer) and entry.usage and entry.usage.prompt_tokens:
            return entry.usage.prompt_tokens + entry.usage.completion_tokens
    return 0


def turn_start(history: Sequence[Entry]) -> int:
    """Return the place of the user's latest message."""
    places = (n for n in range(len(history) - 1, -1, -1) if isinstance(history[n], UserMessage))
    return next(places, 0)


def records_after(history: Sequence[Entry], index: int) -> list[CallRecord]:
    """Return the results of an answer's calls, or the attachments of a user's message."""
    records = []
    for place in range(index + 1, len(history)):
        if not isinstance(entry := history[place], CallRecord):
            break
        records.append(entry)
    return records


def current_plan(history: Sequence[Entry]) -> Plan:
    shown = (entry.result.shown for entry in reversed(history) if isinstance(entry, CallRecord))
    return next((plan for plan in shown if isinstance(plan, Plan)), Plan())


def active_skills(history: Sequence[Entry]) -> dict[str, tuple[SkillLoaded, CallRecord]]:
    """Return the latest activation of each skill."""
    records = ((entry.result.shown, entry) for entry in history if isinstance(entry, CallRecord))
    return {
        shown.name: (shown, record)
        for shown, record in records
        if isinstance(shown, SkillLoaded) and not shown.again
    }


def files_seen(history: Sequence[Entry]) -> dict[Path, str]:
    """Return the digest of each file as the model last read or wrote it."""
    seen = {}
    for record in (entry for entry in history if isinstance(entry, CallRecord)):
        seen.update({file.path: file.digest for file in record.result.reads if file.digest})
        if isinstance(record.result.shown, Edited):
            seen.update({c.path: c.after.content for c in record.changes if c.after and c.after.content})
    return seen


def files_read(history: Sequence[Entry]) -> set[Path]:
    return {file.path for entry in history if isinstance(entry, CallRecord) for file in entry.result.reads}


def files_met(history: Sequence[Entry]) -> set[Path]:
    """Return the files that the model has read or changed."""
    records = (entry for entry in history if isinstance(entry, CallRecord))
    return files_read(history) | {change.path for record in records for change in record.changes}


def files_attached(history: Sequence[Entry]) -> set[Path]:
    return {real(path) for entry in history if isinstance(entry, UserMessage) for path in entry.files}


def file_list(history: Sequence[Entry]) -> str:
    """It stays as it first was, so that the server need not read the chat again when a file is made."""
    return next(
        (entry.file_list for entry in history if isinstance(entry, UserMessage) and entry.file_list), ""
    )


def first_unjudged_turn(history: Sequence[Entry]) -> int:
    """Return the place of the earliest turn that broke off and is not judged yet, or else of the latest."""
    start = end = turn_start(history)
    while end:
        turn = next((n for n in range(end - 1, -1, -1) if isinstance(history[n], UserMessage)), 0)
        entries, end = history[turn:end], turn
        acted = any(isinstance(entry, CallRecord) and entry.acted for entry in entries)
        if any(isinstance(entry, Judged) and entry.settles for entry in entries) or (
            acted and Ended() in entries
        ):
            break
        start = turn if acted else start
    return start
