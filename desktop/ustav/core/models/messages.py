"""These types hold what goes to a model and what comes back, in no service's format."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from msgspec import Struct, field

from ustav.core.workspace.pictures import Picture


class ToolCall(Struct, frozen=True):
    id: str = field(name="id")
    name: str = field(name="name")
    arguments: str = field(name="arguments")


class Native(Struct, frozen=True):
    """This is an answer's reasoning data, as JSON.

    It goes back only to the `maker`: that model at that address.
    """

    maker: str = field(name="maker")
    data: str = field(name="data")


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    text: str
    calls: tuple[ToolCall, ...] = ()
    call_id: str = ""
    pictures: tuple[Picture, ...] = ()
    native: Native | None = None


class ToolSpec(Struct, frozen=True):
    name: str = field(name="name")
    description: str = field(name="description")
    parameters: dict[str, Any] = field(name="parameters")

    def __hash__(self) -> int:
        return hash((self.name, self.description))


class Form(Struct, frozen=True):
    """A reply is held to this shape, where the server can do that.

    Each of its lines is one of `starts`, if there are any, followed by free text if it `goes_on`.
    One that is `fenced` is a block of Markdown code.
    """

    starts: tuple[str, ...] = field(default=(), name="starts")
    goes_on: bool = field(default=False, name="goes_on")
    most_lines: int = field(default=1, name="most_lines")
    fenced: bool = field(default=False, name="fenced")
    most_tokens: int = field(default=200, name="most_tokens")

    @property
    def binds(self) -> bool:
        """One that does not only asks for the likeliest words, as suits an answer from a text."""
        return bool(self.starts or self.goes_on or self.fenced)


class Request(Struct, frozen=True):
    messages: tuple[Message, ...]
    tools: tuple[ToolSpec, ...] = ()
    form: Form | None = None


class Usage(Struct, frozen=True):
    prompt_tokens: int = field(name="prompt_tokens")
    completion_tokens: int = field(name="completion_tokens")


class Reply(Struct, frozen=True):
    text: str
    calls: tuple[ToolCall, ...] = ()
    usage: Usage | None = None
    cut_short: bool = False
    native: Native | None = None
    # The service's own filter ended it.
    refused: bool = False


class Facts(Struct, frozen=True):
    """These are what a server tells of a model. 0 and None stand for what it does not tell."""

    context_length: int = field(default=0, name="context_length")
    max_output: int = field(default=0, name="max_output")
    vision: bool | None = field(default=None, name="vision")
    thinks: bool = field(default=False, name="thinks")


class TextDelta(Struct, frozen=True):
    text: str


class ReasoningDelta(Struct, frozen=True):
    text: str


class Progress(Struct, frozen=True):
    """This says what the model is busy with while there is no text to show."""

    stage: Literal["loading", "reading", "calling"]
    done: int = 0
    total: int = 0


Delta = TextDelta | ReasoningDelta | Progress
Listener = Callable[[Delta], None]


class ModelClient(Protocol):
    @property
    def facts(self) -> Facts:
        """Return the facts, with the user's own `contextLength` where one is set."""

    async def learn(self) -> None:
        """Ask the server for the facts. If it does not tell, they stay unknown."""

    async def read_ahead(self, fixed: Request, likely: Request, listen: Listener) -> None:
        """Have a model on this computer read what every chat starts with, and then what is likely next."""

    async def complete(self, request: Request, listen: Listener) -> Reply: ...
