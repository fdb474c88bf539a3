"""What goes to a model and what comes back, in no service's format."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from msgspec import Struct

from ustav.core.workspace.pictures import Picture


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str


class Native(Struct, frozen=True):
    """Reasoning data of an answer, as JSON. It goes back only to the `maker`: that model at that address."""

    maker: str
    data: str


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    text: str
    calls: tuple[ToolCall, ...] = ()
    call_id: str = ""
    pictures: tuple[Picture, ...] = ()
    native: Native | None = None


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: dict[str, Any] = field(hash=False)


class Request(Struct, frozen=True):
    messages: tuple[Message, ...]
    tools: tuple[ToolSpec, ...] = ()


class Usage(Struct, frozen=True):
    prompt_tokens: int
    completion_tokens: int


class Reply(Struct, frozen=True):
    text: str
    calls: tuple[ToolCall, ...] = ()
    usage: Usage | None = None
    cut_short: bool = False
    native: Native | None = None
    # The service's own filter ended it.
    refused: bool = False


@dataclass(frozen=True)
class Facts:
    """What a server tells of a model. 0 and None stand for what it does not tell."""

    context_length: int = 0
    max_output: int = 0
    vision: bool | None = None
    thinks: bool = False


class TextDelta(Struct, frozen=True):
    text: str


class ReasoningDelta(Struct, frozen=True):
    text: str


class Progress(Struct, frozen=True):
    """What the model is busy with while there is no text to show."""

    stage: Literal["loading", "reading", "calling"]
    done: int = 0
    total: int = 0


Delta = TextDelta | ReasoningDelta | Progress
Listener = Callable[[Delta], None]


class ModelClient(Protocol):
    @property
    def facts(self) -> Facts:
        """With the user's own `contextLength`, where one is set."""

    async def learn(self) -> None:
        """Ask the server for the facts. If it does not tell, they stay unknown."""

    async def complete(self, request: Request, listen: Listener) -> Reply: ...
