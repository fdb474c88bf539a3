"""What a chat reports as it works. The window and the command line are both views of these."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ustav.core.agent.history import CallRecord, Restored
from ustav.core.agent.request import Inputs, Receipt
from ustav.core.models.messages import Delta, ModelClient, Usage
from ustav.core.notice import Notice
from ustav.core.tools.results import Command, FileChange


@dataclass(frozen=True)
class TurnStarted:
    """`text` is None when a failed or paused turn is taken up again."""

    text: str | None
    # The place of its message in the history.
    turn: int
    files: tuple[Path, ...] = ()


@dataclass(frozen=True)
class StepStarted:
    inputs: Inputs
    receipt: Receipt
    client: ModelClient


@dataclass(frozen=True)
class StepAnswered:
    usage: Usage | None
    context_length: int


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


Event = (
    TurnStarted
    | StepStarted
    | Delta
    | StepAnswered
    | AnswerDropped
    | ApprovalAsked
    | ApprovalClosed
    | CommandProgress
    | CallFinished
    | FilesRestored
    | TurnEnded
)
Emit = Callable[[Event], None]
