"""A tool only prepares a call: it says what the call would do, and the pipeline decides."""

import dataclasses
import inspect
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from msgspec import Struct

from ustav.core.changes.change import ChangeSet
from ustav.core.tools.arguments import schema_of
from ustav.core.tools.effects import Edit, Effect, ExternalCall
from ustav.core.tools.results import ToolResult
from ustav.core.tools.size_limit import SizeLimit


class Action(Struct, frozen=True):
    """`run` is called on a worker thread, once the effects are allowed."""

    effects: tuple[Effect, ...]
    run: Callable[[SizeLimit], ToolResult]


Approve = Callable[[ExternalCall], Awaitable[None]]


class AsyncAction(Struct, frozen=True):
    """This suits a call that mostly waits. `run` is awaited on the event loop, and Stop cancels it.

    It is given the way to ask for one more effect, as after a redirect.
    """

    effects: tuple[ExternalCall, ...]
    run: Callable[[SizeLimit, Approve], Awaitable[ToolResult]]


class Extra(Struct, frozen=True):
    """The model is told this sentence and these arguments only once the chat has to do with the `topic`."""

    topic: re.Pattern[str]
    sentence: str = ""
    arguments: tuple[str, ...] = ()


@dataclass(frozen=True)
class Tool:
    """`prepare` runs on a worker thread. A file tool returns a change set, and any other an action.

    Its first parameter is a msgspec struct of the call's arguments. Each further one gets what its annotation
    names, out of the table in `calls/tool_needs.py`.
    """

    name: str
    # The user reads `title`, and the model reads `description`.
    title: str
    description: str
    prepare: Callable[..., ChangeSet | Edit | Action | AsyncAction]
    # One that `edits` returns a change set, and one that `acts` changes things in another way.
    acts: bool = False
    edits: bool = False
    # One that is `online` uses the network. One that `asks` changes nothing and still needs approval.
    online: bool = False
    asks: bool = False
    for_small_models: bool = False
    # A small model is also told of the tool once a message of the user's matches this.
    cue: re.Pattern[str] | None = None
    # No model is told of the tool until the name of a file in view, or a message, matches this.
    topic: re.Pattern[str] | None = None
    extras: tuple[Extra, ...] = ()
    # The system message has this once for all the tools that share it.
    guidance: str = ""
    # The model is told this in the place of the schema of the arguments.
    schema: dict[str, Any] | None = dataclasses.field(default=None, hash=False)

    @cached_property
    def annotations(self) -> list[Any]:
        return [one.annotation for one in inspect.signature(self.prepare, eval_str=True).parameters.values()]

    @property
    def is_read_only(self) -> bool:
        return not (self.acts or self.edits)

    @property
    def parameters(self) -> dict[str, Any]:
        return self.schema or schema_of(self.annotations[0])

    def as_told(self, is_in_view: Callable[[re.Pattern[str]], bool]) -> "Tool":
        if not self.extras:
            return self
        due = [extra for extra in self.extras if is_in_view(extra.topic)]
        untold = {name for extra in self.extras if extra not in due for name in extra.arguments}
        told = {name: one for name, one in self.parameters["properties"].items() if name not in untold}
        description = " ".join(filter(None, (self.description, *(extra.sentence for extra in due))))
        return dataclasses.replace(
            self, description=description, schema=self.parameters | {"properties": told}
        )
