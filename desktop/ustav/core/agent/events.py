"""What a chat reports as it works. The window and the command line are both views of these."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from ustav.core.agent.history import Asked, CallRecord, Judged, Report, Restored, Summary, UserMessage
from ustav.core.agent.request import Receipt
from ustav.core.models.messages import Delta
from ustav.core.models.retrying import Retrying
from ustav.core.notice import Notice
from ustav.core.tools.results import Command, Errand, FileChange


@dataclass(frozen=True)
class TurnStarted:
    """`message` is None when a failed or paused turn is taken up again."""

    message: UserMessage | None
    # The place of its message in the history.
    turn: int


@dataclass(frozen=True)
class StepStarted:
    """In a replay the receipt is empty: it is fetched from the store when it is wanted."""

    asked: Asked
    receipt: Receipt = field(default_factory=dict)


@dataclass(frozen=True)
class StepAnswered:
    pass


@dataclass(frozen=True)
class Compacting:
    pass


@dataclass(frozen=True)
class Compacted:
    summary: Summary


@dataclass(frozen=True)
class AnswerDropped:
    """The text streamed in this step is not in the history."""


@dataclass(frozen=True)
class CommandQuestion:
    command: Command
    undoable: bool


@dataclass(frozen=True)
class GuardedChanges:
    """What a command did to files that always ask. It has been taken back until the user allows it."""

    changes: tuple[FileChange, ...]


@dataclass(frozen=True)
class ErrandQuestion:
    errand: Errand
    # For a server's tool: whether what it does to the folders can be undone.
    undoable: bool = True


Subject = FileChange | CommandQuestion | GuardedChanges | ErrandQuestion


@dataclass(frozen=True)
class ApprovalAsked:
    id: int
    subject: Subject
    always_asks: bool
    # The title of the rule that makes it ask.
    rule: str = ""


@dataclass(frozen=True)
class ApprovalClosed:
    id: int


@dataclass(frozen=True)
class CommandProgress:
    """`output` is the latest of it, and None while copies for undo are being made."""

    command: Command
    output: str | None


@dataclass(frozen=True)
class Waiting:
    on: Errand | Literal["subagents", "servers"]


@dataclass(frozen=True)
class Warned:
    """The turn goes on without something."""

    problem: Notice


@dataclass(frozen=True)
class TaskChanged:
    """A subagent has moved on. It may come between any two other events."""

    task_id: str


@dataclass(frozen=True)
class Reported:
    report: Report


@dataclass(frozen=True)
class TurnJudged:
    entry: Judged


@dataclass(frozen=True)
class FilesRestored:
    entry: Restored


@dataclass(frozen=True)
class CallFinished:
    record: CallRecord


@dataclass(frozen=True)
class TurnEnded:
    problem: Notice | None = None
    stopped: bool = False
    # It was `/compress` and not a turn.
    aside: bool = False


Event = (
    TurnStarted
    | StepStarted
    | Delta
    | StepAnswered
    | AnswerDropped
    | Retrying
    | Compacting
    | Compacted
    | ApprovalAsked
    | ApprovalClosed
    | CommandProgress
    | Waiting
    | Warned
    | TaskChanged
    | Reported
    | CallFinished
    | TurnJudged
    | FilesRestored
    | TurnEnded
)
Emit = Callable[[Event], None]
