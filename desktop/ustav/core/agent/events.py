"""What a chat reports as it works. The window and the command line are both views of these."""

from collections.abc import Callable
from dataclasses import dataclass

from ustav.core.agent.history import CallRecord
from ustav.core.agent.request import Inputs, Receipt
from ustav.core.models.messages import Delta, ModelClient, Usage
from ustav.core.notice import Notice
from ustav.core.tools.results import FileChange


@dataclass(frozen=True)
class TurnStarted:
    """`text` is None when a failed or paused turn is taken up again."""

    text: str | None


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
class ApprovalAsked:
    id: int
    change: FileChange
    always_asks: bool


@dataclass(frozen=True)
class ApprovalClosed:
    id: int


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
    | CallFinished
    | TurnEnded
)
Emit = Callable[[Event], None]
