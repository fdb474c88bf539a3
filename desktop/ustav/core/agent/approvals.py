"""Which effects need the user's word, and the one owner of the questions that wait for it."""

import asyncio
import itertools
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from ustav.core.agent.events import ApprovalAsked, ApprovalClosed, Emit
from ustav.core.notice import Code, Problem
from ustav.core.rules.sources import SWITCHES_FILE
from ustav.core.settings.places import config_path
from ustav.core.tools.results import FileChange
from ustav.core.workspace.folders import real
from ustav.core.workspace.ignore import GIT_IGNORE, KODA_IGNORE


class Level(StrEnum):
    NONE = "none"
    EDITS = "edits"
    ALL = "all"


@dataclass(frozen=True)
class Verdict:
    allowed: bool
    for_this_chat: bool = False
    comment: str = ""


def always_asks(path: Path) -> bool:
    """These files decide what the agent may see and do, so it cannot change them unasked."""
    name = path.as_posix().casefold()
    endings = (GIT_IGNORE, KODA_IGNORE, SWITCHES_FILE, ".koda/config.yaml", real(config_path()).as_posix())
    return any(
        name.endswith("/" + ending.casefold().lstrip("/")) or name == ending.casefold() for ending in endings
    )


class Approvals:
    def __init__(self, emit: Emit, level: Level, attended: bool) -> None:
        self.level = level
        self.edits_allowed_in_chat = False
        self._emit = emit
        self._attended = attended
        self._ids = itertools.count(1)
        self._waiting: dict[int, asyncio.Future[Verdict]] = {}

    async def require(self, change: FileChange, always: bool) -> None:
        if not always and (self.level is not Level.NONE or self.edits_allowed_in_chat):
            return
        if not self._attended:
            raise Problem(Code.NOBODY_TO_ASK, path=change.path)
        question = next(self._ids)
        self._waiting[question] = asyncio.get_running_loop().create_future()
        try:
            self._emit(ApprovalAsked(question, change, always))
            verdict = await self._waiting[question]
        finally:
            del self._waiting[question]
            self._emit(ApprovalClosed(question))
        if not verdict.allowed:
            raise Problem(Code.DENIED, verdict.comment, path=change.path)

    def answer(self, question: int, verdict: Verdict) -> None:
        """A late or second answer does nothing."""
        waiting = self._waiting.get(question)
        if waiting and not waiting.done():
            self.edits_allowed_in_chat |= verdict.allowed and verdict.for_this_chat
            waiting.set_result(verdict)
