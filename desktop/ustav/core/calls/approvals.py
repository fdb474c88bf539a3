"""This module is the one owner of the questions that wait for the user."""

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
from ustav.core.notices.notice import Notice, Problem
from ustav.core.tools.effects import Command, Effect, ExternalCall
from ustav.core.tools.results import Edited


class Level(StrEnum):
    NONE = "none"
    EDITS = "edits"
    ALL = "all"


class Decision(Struct, frozen=True):
    allowed: bool
    for_this_chat: bool = False
    comment: str = ""
    # The edit is allowed with this text in the place of the model's.
    corrected: str | None = None


def _refusals(subject: Subject) -> tuple[Notice, Notice]:
    """Return what is said if there is nobody to ask, and if the user declines."""
    if isinstance(subject, Edited):
        return EditNobodyToAsk(path=subject.diffs[0].path), EditDenied(path=subject.diffs[0].path)
    if isinstance(subject, ExternalCallQuestion):
        return CallNobodyToAsk(), CallDenied()
    return CommandNobodyToAsk(), CommandDenied()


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

    def must_ask(self, need: Need, effect: Effect) -> bool:
        if need is Need.EDITS:
            return self.level is Level.NONE and not self.edits_allowed_in_chat
        if isinstance(effect, Command) and (effect.line, effect.directory) in self._commands_allowed:
            return False
        if isinstance(effect, ExternalCall) and effect.allowance in self._external_allowed:
            return False
        return need is Need.ALWAYS_ASKS or (need is Need.ALL and self.level is not Level.ALL)

    async def require(
        self, subject: Subject, always: bool, rule: str = "", is_blind: bool = False, new_text: str = ""
    ) -> Decision:
        nobody, denied = _refusals(subject)
        if is_blind:
            nobody = nobody.but(detail="You have not read this file. Read it first, or use replace.")
        if not self._attended:
            raise Problem(nobody)
        question = next(self._ids)
        self._waiting[question] = subject, asyncio.get_running_loop().create_future()
        try:
            self._emit(ApprovalAsked(question, subject, always, rule, is_blind, new_text))
            decision = await self._waiting[question][1]
        finally:
            del self._waiting[question]
            self._emit(ApprovalClosed(question))
        if not decision.allowed:
            raise Problem(denied.but(detail=decision.comment))
        return decision

    def decline_all(self, comment: str) -> None:
        for question in list(self._waiting):
            self.answer(question, Decision(False, comment=comment))

    def answer(self, question: int, decision: Decision) -> None:
        """A late or second answer does nothing."""
        if question not in self._waiting or self._waiting[question][1].done():
            return
        subject, waiting = self._waiting[question]
        if decision.allowed and decision.for_this_chat:
            if isinstance(subject, CommandQuestion):
                self._commands_allowed.add((subject.command.line, subject.command.directory))
            elif isinstance(subject, ExternalCallQuestion):
                self._external_allowed.add(subject.external.allowance)
            self.edits_allowed_in_chat |= isinstance(subject, Edited)
        waiting.set_result(decision)
