"""An interview puts small questions to the model, and makes the calls that its replies add up to."""

import asyncio
import json
import re
import secrets
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace as amended

from ustav.core.chat.asker import Asker
from ustav.core.chat.guide.ranking import Ranking, UserFile, user_files
from ustav.core.history.entries import CallRecord
from ustav.core.models.messages import Form, ToolCall
from ustav.core.notices.chat import ModelRepeats
from ustav.core.notices.notice import Problem
from ustav.core.request.build import BuiltRequest
from ustav.core.request.inputs import Inputs
from ustav.core.request.question import Question
from ustav.core.rules.blocks import defused
from ustav.core.tools.tool import Tool

REWRITE = "Write the new text of {name} with this done. Keep everything else exactly as it is."
_FENCED = re.compile(r"^```\w*\n(.*)\n```", re.DOTALL | re.MULTILINE)


class OffTrackError(Exception):
    """The guide can get no further, and the model goes on by itself with its tools."""


class NotEditableError(Exception):
    """The job is about a document of this name, which no tool can change or convert."""


class RehearsalEndedError(Exception):
    def __init__(self, question: Question | None) -> None:
        super().__init__()
        self.question = question


@dataclass
class Interview:
    asker: Asker
    # It is given the calls, and the request that led to them.
    carry_out: Callable[[tuple[ToolCall, ...], Inputs, BuiltRequest], Awaitable[None]]
    files: list[UserFile] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    # These are the results of the edits so far.
    records: list[CallRecord] = field(default_factory=list)
    # These files were meant too, or may have been, and did not get all of the change.
    left: list[str] = field(default_factory=list)
    # It was about these, which cannot be written.
    documents: list[str] = field(default_factory=list)
    # If there are any, the user has dropped these into the message, and it is about no others.
    only: frozenset[Path] = frozenset()
    # A rule or the user has refused the last edit with these words.
    objection: str = ""
    is_rehearsal: bool = False
    _last: tuple[Inputs, BuiltRequest] | None = None

    def path(self, name: str) -> Path:
        return self.asker.fixed.rules.workspace.folders[0] / name

    async def look_again(self, request: str) -> None:
        self.files, self.folders = await asyncio.to_thread(user_files, self.asker.inputs(), request)
        self.files = [file for file in self.files if file.path in self.only or not self.only]

    async def rank(self, text: str, files: Iterable[UserFile] | None = None) -> Ranking:
        return await asyncio.to_thread(Ranking, text, self.files if files is None else list(files))

    async def ask(self, question: Question) -> str:
        """Return the reply, without its fence. It is empty if the model made a mess of it."""
        if self.is_rehearsal:
            raise RehearsalEndedError(question)
        if self.objection and question.about:
            question = amended(
                question, text=f"The last try was refused: {defused(self.objection)}\n{question.text}"
            )
        try:
            exchange = await self.asker.ask(question=question)
        except Problem as problem:
            if not isinstance(problem.notice, ModelRepeats):
                raise
            return ""
        self._last, text = (exchange.inputs, exchange.built), exchange.reply.text
        if question.form and question.form.fenced:
            text = found[1] if (found := _FENCED.search(text)) else ""
        return "" if exchange.reply.cut_short else text.strip("\n")

    async def choose(
        self,
        text: str,
        choices: Sequence[str],
        request: str,
        material: str = "",
        about: tuple[Path, ...] = (),
    ) -> str:
        reply = await self.ask(Question(text, Form(tuple(choices)), about, request, material))
        # A server that cannot hold a reply to its form may add a full stop or quotation marks.
        bare = reply.strip(" \t`'\"«».*").casefold()
        if not (found := [choice for choice in choices if choice == reply or choice.casefold() == bare]):
            raise OffTrackError
        return found[0]

    async def read(self, calls: Iterable[ToolCall]) -> None:
        if own := tuple(ToolCall(_new_id(), call.name, call.arguments) for call in calls):
            await self.carry_out(own, *await self.asker.build())

    async def look_up(self, tool: Tool, arguments: dict[str, object]) -> CallRecord:
        if self.is_rehearsal:
            raise RehearsalEndedError(None)
        await self.read([ToolCall("", tool.name, json.dumps(arguments, ensure_ascii=False))])
        return next(entry for entry in reversed(self.asker.history) if isinstance(entry, CallRecord))

    async def edit(self, tool: Tool, *arguments: dict[str, object]) -> bool:
        """Tell whether all of it landed. It is one step, and meets every check and approval."""
        assert self._last
        calls = tuple(
            ToolCall(_new_id(), tool.name, json.dumps(one, ensure_ascii=False)) for one in arguments
        )
        await self.carry_out(calls, *self._last)
        made = [entry for entry in self.asker.history[-len(calls) :] if isinstance(entry, CallRecord)]
        self.records += made
        return all(record.changes for record in made)


def fenced(name: str, text: str) -> str:
    """A model that is to rewrite a text gets it in the shape that its reply has to have."""
    return defused(f"File {name}:\n```\n{text}\n```")


def _new_id() -> str:
    return secrets.token_hex(5)[:9]
