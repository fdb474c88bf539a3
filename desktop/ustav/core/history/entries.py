"""What a chat has recorded. All else about it, such as the plan or what is loaded, is derived from this."""

from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from ustav.core.changes.copies import Changed
from ustav.core.models.messages import Native, ToolCall, Usage
from ustav.core.notices.notice import Notice
from ustav.core.rules.rule import Rule
from ustav.core.tools.results import FileChange, FileRead, Plan, SkillLoaded, Stored, TaskState, ToolResult
from ustav.core.workspace.folders import real


class UserMessage(Stored, frozen=True):
    text: str
    # Dropped or pasted, and so possibly from outside the folders.
    files: tuple[Path, ...] = ()
    # What the model gets in the place of a slash command.
    task: str = ""


class Asked(Stored, frozen=True):
    """A request was sent. The request itself and its receipt are stored apart, under `id`."""

    id: str
    estimate: int
    rules_sent: int = 0
    rules_unsent: int = 0


class Answer(Stored, frozen=True):
    text: str
    calls: tuple[ToolCall, ...] = ()
    reasoning: str = ""
    native: Native | None = None
    usage: Usage | None = None


class Protected(Stored, frozen=True):
    """A command changed a file that the rule of this title protects. `change` is what it did."""

    rule: str
    change: Changed
    put_back: bool = True


class CallRecord(Stored, frozen=True):
    call: ToolCall
    result: ToolResult
    # The nested instructions that came with the result, as they were then.
    instructions: tuple[Rule, ...] = ()
    # The user asked for this read with `@`, and its call's id is the path as typed.
    attached: bool = False
    changes: tuple[Changed, ...] = ()
    # The files that always ask, and that a command changed without approval.
    taken_back: tuple[Path, ...] = ()
    protected: tuple[Protected, ...] = ()
    # The title of the rule whose check made this call, which the model did not.
    for_rule: str = ""


class Restored(Stored, frozen=True):
    """The user undid or redid changes of the turn that starts at this place in the history."""

    turn: int
    undone: bool
    changes: tuple[Changed, ...]


class Summary(Stored, frozen=True):
    """From here on, the model gets `text` in the place of all that stands before the place `start`."""

    text: str
    start: int
    requests: tuple[Asked, ...] = ()
    tokens_left: int = 0


class Checked(Stored, frozen=True):
    """One check of the rule of this title. It is `idle` if nothing in the turn came under it."""

    rule: str
    check: str
    broken: Notice | None = None
    idle: bool = False
    # How many calls it refused or took back.
    stopped: int = 0


class Judged(Stored, frozen=True):
    """The model wanted to end its turn. With a `text` it was sent back; with none the turn ended so."""

    checks: tuple[Checked, ...]
    text: str = ""

    @property
    def broken(self) -> list[Checked]:
        return [checked for checked in self.checks if checked.broken]


class Ended(Stored, frozen=True):
    problem: Notice | None = None
    stopped: bool = False


class Report(Stored, frozen=True):
    """A subagent's run has ended. `entries` are what it added to its own history."""

    task_id: str
    description: str
    role: str
    state: TaskState
    entries: tuple["Entry", ...]
    problem: Notice | None = None
    # What the parent is told, unless a call's result has told it.
    text: str = ""


Entry = UserMessage | Asked | Answer | CallRecord | Restored | Summary | Ended | Report | Judged


def latest_summary(history: Sequence[Entry]) -> Summary | None:
    return next((entry for entry in reversed(history) if isinstance(entry, Summary)), None)


def in_view(history: Sequence[Entry]) -> list[Entry]:
    """What the model still gets. A turn that was cut in the middle keeps its message, word for word."""
    summary = latest_summary(history)
    start = summary.start if summary else 0
    head: list[Entry] = [summary] if summary else []
    rest = [entry for entry in history[start:] if not isinstance(entry, Asked | Ended | Summary)]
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
    """As the server last counted them or, if it does not, as estimated."""
    for entry in reversed(history):
        if isinstance(entry, Summary | Asked):
            return entry.tokens_left if isinstance(entry, Summary) else entry.estimate
        if isinstance(entry, Answer) and entry.usage and entry.usage.prompt_tokens:
            return entry.usage.prompt_tokens + entry.usage.completion_tokens
    return 0


def turn_start(history: Sequence[Entry]) -> int:
    """The place of the latest message of the user."""
    places = (n for n in range(len(history) - 1, -1, -1) if isinstance(history[n], UserMessage))
    return next(places, 0)


def records_after(history: Sequence[Entry], index: int) -> list[CallRecord]:
    """The results of an answer's calls, or the attachments of a user's message."""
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
    """The latest activation of each."""
    records = ((entry.result.shown, entry) for entry in history if isinstance(entry, CallRecord))
    return {
        shown.name: (shown, record)
        for shown, record in records
        if isinstance(shown, SkillLoaded) and not shown.again
    }


def files_seen(history: Sequence[Entry]) -> dict[Path, str]:
    """The digest of each file as the model last read or wrote it."""
    results = (entry.result for entry in history if isinstance(entry, CallRecord))
    files = (file for result in results for file in result.reads or [result.shown])
    return {
        file.path: file.digest for file in files if isinstance(file, FileRead | FileChange) and file.digest
    }


def files_read(history: Sequence[Entry]) -> set[Path]:
    return {file.path for entry in history if isinstance(entry, CallRecord) for file in entry.result.reads}


def files_handed_over(history: Sequence[Entry]) -> set[Path]:
    return {real(path) for entry in history if isinstance(entry, UserMessage) for path in entry.files}
