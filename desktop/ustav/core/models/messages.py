"""What goes to a model and what comes back, in no service's format."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from ustav.core.workspace.pictures import Picture


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    text: str
    calls: tuple[ToolCall, ...] = ()
    call_id: str = ""
    pictures: tuple[Picture, ...] = ()


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: dict[str, Any]


@dataclass(frozen=True)
class Request:
    messages: tuple[Message, ...]
    tools: tuple[ToolSpec, ...] = ()


@dataclass(frozen=True)
class Usage:
    prompt_tokens: int
    completion_tokens: int


@dataclass(frozen=True)
class Reply:
    text: str
    calls: tuple[ToolCall, ...] = ()
    usage: Usage | None = None
    cut_short: bool = False


@dataclass(frozen=True)
class TextDelta:
    text: str


@dataclass(frozen=True)
class ReasoningDelta:
    text: str


@dataclass(frozen=True)
class Progress:
    """What the model is busy with while there is no text to show."""

    stage: Literal["loading", "reading", "calling"]
    done: int = 0
    total: int = 0


Delta = TextDelta | ReasoningDelta | Progress
Listener = Callable[[Delta], None]


class ModelClient(Protocol):
    @property
    def context_length(self) -> int:
        """In tokens; 0 while it is unknown."""

    def body(self, request: Request) -> dict[str, Any]:
        """The request as it goes over the wire. It holds no key."""

    async def complete(self, request: Request, listen: Listener) -> Reply: ...
