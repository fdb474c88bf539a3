"""The one owner of the questions that wait for the user."""

import asyncio
import itertools
from enum import StrEnum
from pathlib import Path

from msgspec import Struct

from ustav.core.calls.policy import Need
from ustav.core.history.events import (
    ApprovalAsked,
    ApprovalClosed,
    CommandQuestion,
    Emit,
    ExternalCallQuestion,
    Subject,
)
from ustav.core.notices.calls import (
    CallDenied,
    CallNobodyToAsk,
    CommandDenied,
    CommandNobodyToAsk,
    EditDenied,
    EditNobodyToAsk,
)
from ustav.core.notices.notice import Problem
from ustav.core.tools.results import Command, ExternalCall, FileChange
from ustav.core.tools.tool import Preview


class Level(StrEnum):
    NONE = "none"
    EDITS = "edits"
    ALL = "all"


class Decision(Struct, frozen=True):
    allowed: bool
    for_this_chat: bool = False
    comment: str = ""


class Approvals:
    def __init__(self, emit: Emit, level: Level, attended: bool) -> None:
        self._emit = emit
        self._attended = attended
        self._ids = itertools.count(1)
        self._waiting: dict[int, tuple[Subject, asyncio.Future[Decision]]] = {}
        self.set_level(level)

    def set_level(self, level: Level) -> None:
        """It takes back what was allowed for this chat."""
        self.level = level
        self.edits_allowed_in_chat = False
        self._commands_allowed: set[tuple[str, Path]] = set()
        self._external_allowed: set[object] = set()

    @property
    def waiting(self) -> bool:
        return bool(self._waiting)

    def must_ask(self, need: Need, preview: Preview) -> bool:
        if need is Need.EDITS:
            return self.level is Level.NONE and not self.edits_allowed_in_chat
        if isinstance(preview, Command) and (preview.line, preview.directory) in self._commands_allowed:
            return False
        if isinstance(preview, ExternalCall) and preview.allowance in self._external_allowed:
            return False
        return need is Need.ALWAYS_ASKS or (need is Need.ALL and self.level is not Level.ALL)

    async def require(self, subject: Subject, always: bool, rule: str = "") -> None:
        edit = {"path": subject.path} if isinstance(subject, FileChange) else {}
        nobody, denied = {
            FileChange: (EditNobodyToAsk, EditDenied),
            ExternalCallQuestion: (CallNobodyToAsk, CallDenied),
        }.get(type(subject), (CommandNobodyToAsk, CommandDenied))
        if not self._attended:
            raise Problem(nobody(**edit))
        question = next(self._ids)
        self._waiting[question] = subject, asyncio.get_running_loop().create_future()
        try:
            self._emit(ApprovalAsked(question, subject, always, rule))
            verdict = await self._waiting[question][1]
        finally:
            del self._waiting[question]
            self._emit(ApprovalClosed(question))
        if not verdict.allowed:
            raise Problem(denied(**edit, detail=verdict.comment))

    def answer(self, question: int, verdict: Decision) -> None:
        """A late or second answer does nothing."""
        if question not in self._waiting or self._waiting[question][1].done():
            return
        subject, waiting = self._waiting[question]
        if verdict.allowed and verdict.for_this_chat:
            if isinstance(subject, CommandQuestion):
                self._commands_allowed.add((subject.command.line, subject.command.directory))
            elif isinstance(subject, ExternalCallQuestion):
                self._external_allowed.add(subject.external.allowance)
            self.edits_allowed_in_chat |= isinstance(subject, FileChange)
        waiting.set_result(verdict)
