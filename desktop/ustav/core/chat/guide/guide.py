"""A small model fails at a job and manages its parts. The guide finds the kind of job, and leads it through.

It is for a model that is marked small. What it does not know or cannot finish is left to the model's tools.
"""

import asyncio
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from ustav.core.chat.guide.context import EDITS, in_context
from ustav.core.chat.guide.creating import create
from ustav.core.chat.guide.editing import edit
from ustav.core.chat.guide.finding import chosen_file
from ustav.core.chat.guide.first_look import likely_reads, passages, read_call
from ustav.core.chat.guide.interview import Interview, NotEditableError, OffTrackError, RehearsalEndedError
from ustav.core.chat.guide.mending import mend
from ustav.core.chat.guide.ranking import Ranking
from ustav.core.chat.guide.report import as_answer, report_on
from ustav.core.chat.guide.sources import sources_of_new_text
from ustav.core.chat.guide.tidying import move, remove
from ustav.core.chat.guide.wishes import Kind, Wish, wishes_in
from ustav.core.chat.reminders import reminder_of
from ustav.core.history.entries import (
    Reminder,
    UserMessage,
    active_skills,
    files_read,
)
from ustav.core.mcp.tools import PREFIX
from ustav.core.models.messages import Form, ToolCall
from ustav.core.notices.calls import RulesNotSeen
from ustav.core.notices.chat import LeftToItself
from ustav.core.request.modes import Mode
from ustav.core.request.question import Question
from ustav.core.request.toolbox import TOOLS
from ustav.core.skills.library import usable
from ustav.core.tools.common_results import DECLINED
from ustav.core.tools.results import Refusal
from ustav.core.workspace.folders import real
from ustav.core.workspace.words import speaks_of, telling_stems

MAX_MESSAGE_LETTERS = 2000
# It takes up what the model has offered to do.
_AGREEING = re.compile(
    r"(?i)(?:\W*+(?:да|давай(?:те)?|ага|ок|окей|хорошо|делай(?:те)?|пожалуйста"
    r"|yes|ok|okay|sure|do it|go ahead|please)\b)+\W*"
)
_JOBS = {
    Kind.CHANGE: edit,
    Kind.ADD: edit,
    Kind.SET: edit,
    Kind.REMOVE: remove,
    Kind.CREATE: create,
    Kind.MOVE: move,
    Kind.MEND: mend,
}


@dataclass
class Guide:
    interview: Interview
    message: UserMessage
    remind: Callable[[Reminder], None]

    def __post_init__(self) -> None:
        text = self.message.text
        names = [*(file.name for file in self.interview.files), *(f"{n}/" for n in self.interview.folders)]
        wishes = wishes_in(text[:MAX_MESSAGE_LETTERS], names)
        if wishes[0].kind is Kind.MEND:
            wishes = [Wish(Kind.MEND, text)]
        elif len(text) > MAX_MESSAGE_LETTERS or _AGREEING.fullmatch(text) or self._needs_more(wishes):
            wishes = [Wish(Kind.OTHER, text)]
        if self.message.files and wishes[0].kind in EDITS:  # It is about what was dropped into it.
            self.interview.only = only = frozenset(map(real, self.message.files))
            self.interview.files = [file for file in self.interview.files if file.path in only]
        self._wishes = [in_context(one, self.interview.files, self.interview.asker.history) for one in wishes]
        self._reckoning = None
        if self._is_leading and [wish.kind for wish in self._wishes] == [Kind.ANSWER]:
            from ustav.core.chat.guide.reckoning import reckoning_for

            self._reckoning = reckoning_for(text, self.interview.files)

    def first_look(self) -> list[ToolCall]:
        """Return the reads that go with the message. A passage to be rewritten is read later."""
        if self._is_leading and all(wish.kind in _JOBS.keys() - {Kind.CREATE} for wish in self._wishes):
            return []
        if self._reckoning:
            return []
        text, files, history = self.message.text, self.interview.files, self.interview.asker.history
        if self._is_leading and self._wishes[0].kind is Kind.CREATE:
            return likely_reads(Ranking(text, sources_of_new_text(text, files)), history)
        return likely_reads(Ranking(text, files), history, files)

    async def lead(self) -> str | Question | None:
        """Return the answer, or the question that gets it, or None if the model is to use its tools."""
        if not self._is_leading:
            return None
        with suppress(OffTrackError):
            if self._reckoning:
                from ustav.core.chat.guide.reckoning import reckon

                if report := await reckon(self.interview, self._reckoning):
                    return as_answer(report, self.interview.asker.inputs(), self.message.text)
            for count, wish in enumerate(self._wishes):
                if count:
                    await self.interview.look_again(wish.text)
                if wish.kind is Kind.ANSWER:
                    await self._find_the_answer()
                    return Question(form=Form() if files_read(self.interview.asker.history) else None)
                if not (is_whole := await self._do(wish)):
                    break
            return report_on(self.interview, is_whole, self.message.text)
        if all(wish.kind in _JOBS for wish in self._wishes):
            self.remind(reminder_of(LeftToItself()))
        return None

    async def first_question(self) -> Question | None:
        """Go as far as can be gone without the model, which changes no file."""
        self.interview.is_rehearsal = True
        try:
            return led if isinstance(led := await self.lead(), Question) else None
        except RehearsalEndedError as ended:
            return ended.question

    @property
    def _is_leading(self) -> bool:
        inputs = self.interview.asker.fixed
        return inputs.mode is Mode.AGENT and all(wish.kind is not Kind.OTHER for wish in self._wishes)

    def _needs_more(self, wishes: list[Wish]) -> bool:
        """The message calls for a skill, a server's tool or the web, or names a tool."""
        asker, text = self.interview.asker, self.message.text
        tools = (toolbox := asker.fixed.toolbox).tools
        skills = (f"{name} {skill.description}" for name, skill in usable(toolbox.library.skills).items())
        served = (tool.name.removeprefix(PREFIX) for tool in tools if tool not in TOOLS)
        # An address in an order to edit is text for the file.
        is_online = wishes[0].kind not in EDITS and any(
            t.online and t.cue and t.cue.search(text) for t in tools
        )
        return (
            is_online
            or any(tool.name in text for tool in tools if "_" in tool.name)
            or bool(active_skills(asker.history))
            or any(speaks_of(text, one) for one in (*skills, *served))
        )

    async def _find_the_answer(self) -> None:
        """No word of the question is in any file, so the model picks one by how it begins."""
        if not files_read(self.interview.asker.history) and len(telling_stems(self.message.text)) > 1:
            with suppress(OffTrackError):
                file = await chosen_file(self.interview, self.message.text, self.interview.files)
                ranking = await asyncio.to_thread(Ranking, self.message.text, [file])
                await self.interview.read(read_call(file, *span) for span in passages(file, ranking))

    async def _do(self, wish: Wish) -> bool:
        """Tell whether it landed. A rule's refusal or the user's comment earns a second try."""
        for is_last in (False, True):
            start = len(self.interview.records)
            try:
                await _JOBS[wish.kind](self.interview, wish)
            except NotEditableError as error:
                self.interview.documents.append(str(error))
                break
            if wish.kind is Kind.MEND:
                return True
            if not (records := self.interview.records[start:]):
                raise OffTrackError
            record = next((one for one in records if not one.changes), records[0])
            if not isinstance(refusal := record.result.shown, Refusal):
                return True
            if isinstance(refusal.why, RulesNotSeen):
                raise OffTrackError
            if is_last or not (
                record.stopped_by or (isinstance(refusal.why, DECLINED) and refusal.why.detail)
            ):
                break
            await self.interview.look_again(wish.text)
            self.interview.objection = record.result.text
        return False
