"""A chat reports these events as it works. The window and the command line are both views of them."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from ustav.core.changes.diff import FileDiff
from ustav.core.history.entries import (
    Asked,
    CallRecord,
    Judged,
    Reminder,
    Report,
    Restored,
    Summary,
    UserMessage,
)
from ustav.core.models.messages import Delta
from ustav.core.models.retries import Retrying
from ustav.core.notices.notice import Notice
from ustav.core.tools.effects import Command, ExternalCall
from ustav.core.tools.results import Edited


class TurnStarted(Struct, frozen=True):
    """`message` is None when a failed or paused turn is taken up again."""

    message: UserMessage | None
    # The place of its message in the history.
    turn: int


class StepStarted(Struct, frozen=True):
    asked: Asked


class StepAnswered(Struct, frozen=True):
    pass


class Compacting(Struct, frozen=True):
    pass


class Compacted(Struct, frozen=True):
    summary: Summary


class AnswerDropped(Struct, frozen=True):
    """The text streamed in this step is not in the history."""


class CommandQuestion(Struct, frozen=True):
    command: Command
    # This says what undo will not cover.
    no_undo: Notice | None


class GuardedChanges(Struct, frozen=True):
    """A command made these changes to files that always ask. They are taken back until the user agrees."""

    diffs: tuple[FileDiff, ...]


class ExternalCallQuestion(Struct, frozen=True):
    external: ExternalCall
    no_undo: Notice | None = None


Subject = Edited | CommandQuestion | GuardedChanges | ExternalCallQuestion


class ApprovalAsked(Struct, frozen=True):
    id: int
    subject: Subject
    always_asks: bool
    # The title of the rule that makes it ask.
    rule: str = ""
    # It would overwrite a file that the model has not read.
    is_blind: bool = False
    # The user may correct this text, which the edit would write.
    new_text: str = ""


class ApprovalClosed(Struct, frozen=True):
    id: int


class CommandProgress(Struct, frozen=True):
    """`output` is the latest of it, and None while copies for undo are being made."""

    command: Command
    output: str | None


class Waiting(Struct, frozen=True):
    on: ExternalCall | Literal["subagents", "servers"]


class Warned(Struct, frozen=True):
    """The turn goes on without something, such as the tools of an MCP server."""

    problem: Notice
    of_server: bool = False


class TaskChanged(Struct, frozen=True):
    """A subagent has moved on. It may come between any two other events."""

    task_id: str


class Reported(Struct, frozen=True):
    report: Report


class Reminded(Struct, frozen=True):
    entry: Reminder


class TurnJudged(Struct, frozen=True):
    entry: Judged


class FilesRestored(Struct, frozen=True):
    entry: Restored


class CallFinished(Struct, frozen=True):
    record: CallRecord


class TurnEnded(Struct, frozen=True):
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
    | Reminded
    | TurnJudged
    | FilesRestored
    | TurnEnded
)
Emit = Callable[[Event], None]
