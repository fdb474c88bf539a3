"""What a chat reports as it works. The window and the command line are both views of these."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ustav.core.agent.history import Asked, CallRecord, Restored, Summary, UserMessage
from ustav.core.agent.request import Receipt
from ustav.core.models.messages import Delta
from ustav.core.models.retrying import Retrying
from ustav.core.notice import Notice
from ustav.core.tools.results import Command, FileChange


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
    """What a command did to settings or ignore files. It has been taken back until the user allows it."""

    changes: tuple[FileChange, ...]


Subject = FileChange | CommandQuestion | GuardedChanges


@dataclass(frozen=True)
class ApprovalAsked:
    id: int
    subject: Subject
    always_asks: bool


@dataclass(frozen=True)
class ApprovalClosed:
    id: int


@dataclass(frozen=True)
class CommandProgress:
    """`output` is the latest of it, and None while copies for undo are being made."""

    command: Command
    output: str | None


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
    | CallFinished
    | FilesRestored
    | TurnEnded
)
Emit = Callable[[Event], None]
