"""A turn asks the model and carries out its calls, again and again, until it answers without any."""

import asyncio
import math
from dataclasses import dataclass
from functools import cached_property, partial
from importlib import import_module
from typing import TYPE_CHECKING

from msgspec.structs import replace as amended

from ustav.core.calls.pipeline import handle_call
from ustav.core.calls.step import CallServices, Step
from ustav.core.calls.turn_judge import TurnJudge
from ustav.core.chat.asker import Asker, Exchange
from ustav.core.chat.attachments import attachment_calls
from ustav.core.chat.reminders import reminder_for, reminder_of, was_reminded
from ustav.core.chat.subagents import Subagents
from ustav.core.history.entries import (
    Answer,
    CallRecord,
    Entry,
    Judged,
    Reminder,
    UserMessage,
    is_answered,
    turn_start,
)
from ustav.core.history.events import CallFinished, Reminded, TurnJudged, Warned
from ustav.core.history.requests import SentRequest
from ustav.core.models.messages import ModelClient, Request, ToolCall
from ustav.core.notices.chat import (
    AgentLooping,
    AnswerCut,
    AnswerEmpty,
    ModelRepeats,
    TooManySteps,
)
from ustav.core.notices.notice import Problem
from ustav.core.notices.rules import SwitchesBroken
from ustav.core.privacy.mask import Mask
from ustav.core.request.build import BuiltRequest
from ustav.core.request.inputs import Inputs
from ustav.core.request.modes import Mode
from ustav.core.request.question import Question
from ustav.core.request.send import Save, estimate
from ustav.core.request.toolbox import Toolbox
from ustav.core.rules.catalogue import RuleSet
from ustav.core.rules.rule import Kind, Rule
from ustav.core.rules.sources.table import SWITCHES_FILE
from ustav.core.settings.schema import Settings
from ustav.core.tools.files.read_file import READ_FILE
from ustav.core.tools.files.read_many_files import READ_MANY
from ustav.core.tools.needs import Delegator
from ustav.core.tools.run_shell_command import RUN_COMMAND
from ustav.core.tools.run_subagent import RUN_SUBAGENT
from ustav.core.tools.size_limit import SizeLimit
from ustav.core.tools.tool import Tool

if TYPE_CHECKING:
    from ustav.core.chat.guide.guide import Guide

MAX_STEPS = 200
MAX_REPEATS, MAX_SMALL_REPEATS = 5, 3
# Small models also go round two or three calls in turn.
MAX_CYCLE = 3


@dataclass(frozen=True)
class Turn:
    history: list[Entry]
    settings: Settings
    rules: RuleSet
    mode: Mode
    client: ModelClient
    services: CallServices
    save: Save
    toolbox: Toolbox
    mask: Mask
    # A subagent's turn has none.
    subagents: Subagents | None = None

    @cached_property
    def asker(self) -> Asker:
        fixed = Inputs(
            (),
            self.rules,
            self.mode,
            self.settings,
            self.toolbox,
            context_length=self.client.facts.context_length,
            mask=self.mask,
        )
        return Asker(self.history, fixed, self.client, self.services.emit, self.save)

    async def take(self, message: UserMessage) -> "Guide | None":
        """Read what goes with the message. An attachment takes the path of a read, in any mode."""
        calls, guide = await asyncio.to_thread(attachment_calls, message, self.rules.workspace), None
        is_helped = self.settings.require_model().is_small and READ_FILE in self.toolbox.tools
        if is_helped and self.rules.workspace.folders and not message.task:
            await _load("guide")
            from ustav.core.chat.guide.guide import Guide
            from ustav.core.chat.guide.interview import Interview

            await (interview := Interview(self.asker, self._call_for_the_model)).look_again(message.text)
            guide = await asyncio.to_thread(Guide, interview, message, self._remind)
            calls = calls or await asyncio.to_thread(guide.first_look)
        if calls:
            step = self._step_for((READ_MANY, READ_FILE), len(calls), *await self.asker.build())
            for call in calls:
                await handle_call(
                    amended(step, record=lambda r: self._record(amended(r, attached=True))), call
                )
        return guide

    async def next_request(self, guide: "Guide | None" = None) -> SentRequest:
        question = await guide.first_question() if guide else None
        return self.asker.as_sent((await self.asker.build(question))[1])

    async def run(self, guide: "Guide | None" = None) -> None:
        start = len(self.history)
        for rule in self.rules.all if self.subagents else ():
            if rule.kind is Kind.BROKEN_SETTINGS and rule.title == SWITCHES_FILE:
                self.services.emit(Warned(SwitchesBroken(path=rule.path)))
        judge = TurnJudge(self.history, self.asker.inputs(), self.services.runner, self._run_check)
        try:
            led = await guide.lead() if guide else None
            for _ in range(MAX_STEPS):
                goes_on, led = await self._step(led), None
                if self.subagents:
                    if not goes_on:
                        await self.subagents.wait()
                    goes_on |= await self.subagents.record_ended()
                if not goes_on:
                    if not (judged := await self._judged(judge)) or not judged.text:
                        return
                    await _load("rewording")
                    from ustav.core.chat.guide.rewording import rewording

                    led = rewording(judged, self.asker.inputs())
                self._refuse_loop(start)
            raise Problem(TooManySteps(limit=MAX_STEPS))
        except BaseException:
            if judged := judge.cut_short():
                self._add_verdicts(judged)
            raise
        finally:
            if self.subagents:
                await self.subagents.close()

    async def _judged(self, judge: TurnJudge) -> Judged | None:
        if judged := await judge.judge():
            self._add_verdicts(judged)
        return judged

    def _add_verdicts(self, judged: Judged) -> None:
        self.history.append(judged)
        self.services.emit(TurnJudged(judged))

    def _remind(self, reminder: Reminder) -> None:
        self.history.append(reminder)
        self.services.emit(Reminded(reminder))

    async def _run_check(self, call: ToolCall, rule: Rule) -> None:
        await self.save(None)
        # Several may fail at once, and the model is then told of them all.
        await handle_call(self._step_for((RUN_COMMAND,), 4, *await self.asker.build()), call, rule)

    async def _call_for_the_model(
        self, calls: tuple[ToolCall, ...], inputs: Inputs, built: BuiltRequest
    ) -> None:
        self.history.append(Answer("", calls))
        await self._carry_out(calls, inputs, built)

    async def _step(self, led: str | Question | None) -> bool:
        """Tell whether the model has more to do."""
        if isinstance(led, str):
            self.asker.say(led)
            return False
        try:
            exchange = await self._answer(led)
        except Problem as problem:
            if not isinstance(problem.notice, ModelRepeats) or was_reminded(self.history, problem.notice):
                raise
            self._remind(reminder_of(problem.notice))
            return True
        if calls := exchange.reply.calls:
            await self._carry_out(calls, exchange.inputs, exchange.built)
        elif reminder := reminder_for(exchange.reply.text, self.asker.inputs()):
            self._remind(reminder)
            return True
        return bool(calls)

    async def _answer(self, question: Question | None) -> Exchange:
        reply = (exchange := await self.asker.ask(question=question)).reply
        if reply.cut_short and not reply.calls:
            raise Problem(AnswerCut())
        if not is_answered(self.history, turn_start(self.history)):
            raise Problem(AnswerEmpty())
        if not (reply.calls or reply.text.strip()):
            reply = (exchange := await self.asker.ask(was_silent=True)).reply
            if not (reply.calls or reply.text.strip()):  # What it did still has to be judged.
                self.services.emit(Warned(AnswerEmpty()))
        return exchange

    async def _carry_out(self, calls: tuple[ToolCall, ...], inputs: Inputs, built: BuiltRequest) -> None:
        step = self._step_for(self.toolbox.tools, len(calls), inputs, built)
        for call in (call for call in calls if call.name != RUN_SUBAGENT.name):
            await self.save(None)  # After a kill, the chat has to show that this call was made.
            await handle_call(step, call)
        # They come last, so that no subagent reads a file that this step is still changing.
        async with asyncio.TaskGroup() as side_by_side:
            for call in (call for call in calls if call.name == RUN_SUBAGENT.name):
                side_by_side.create_task(handle_call(step, call))

    def _step_for(self, tools: tuple[Tool, ...], calls: int, inputs: Inputs, built: BuiltRequest) -> Step:
        # The results of one step have to fit together, or they would be summarised unseen.
        context, fixed = (
            self.client.facts.context_length,
            Request(built.request.messages[:1], built.request.tools),
        )
        free = context and max(1, context - estimate(fixed))
        limit = SizeLimit.for_context(math.ceil(free * 3 / max(3, 2 * calls)))
        delegator = Delegator(self.subagents.delegate if self.subagents else None)
        return Step(
            tools,
            inputs,
            built.rule_lines,
            self.services,
            limit,
            self.history,
            self._record,
            partial(self.save, None),
            delegator,
        )

    def _record(self, record: CallRecord) -> None:
        self.history.append(record)
        self.services.emit(CallFinished(record))

    def _refuse_loop(self, start: int) -> None:
        records = [
            entry for entry in self.history[start:] if isinstance(entry, CallRecord) and not entry.for_rule
        ]
        outcomes = [
            (r.call.name, r.call.arguments, r.result.text) for r in records[-MAX_REPEATS * MAX_CYCLE :]
        ]
        limit = MAX_SMALL_REPEATS if self.settings.require_model().is_small else MAX_REPEATS
        for length in range(1, MAX_CYCLE + 1):
            if outcomes[-length * limit :] == outcomes[-length:] * limit and outcomes:
                raise Problem(AgentLooping(limit=limit))


async def _load(part: str) -> None:
    """The guide's patterns take long to compile, which must delay neither the launch nor the window."""
    await asyncio.to_thread(import_module, f"ustav.core.chat.guide.{part}")
