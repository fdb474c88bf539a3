"""A turn asks the model and carries out its calls, again and again, until it answers without any."""

import asyncio
import math
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from msgspec.structs import replace as amended

from ustav.core.calls.pipeline import handle_call
from ustav.core.calls.step import CallServices, Step
from ustav.core.calls.turn_judge import TurnJudge
from ustav.core.chat.attachments import attachment_calls
from ustav.core.chat.subagents import Subagents
from ustav.core.history.entries import (
    Answer,
    CallRecord,
    Entry,
    Judged,
    LeftOut,
    Summary,
    UserMessage,
    is_answered,
    turn_start,
)
from ustav.core.history.events import CallFinished, Compacted, StepAnswered, StepStarted, TurnJudged, Warned
from ustav.core.history.requests import SentRequest
from ustav.core.models.failures import Passing
from ustav.core.models.messages import ModelClient, Reply, Request, ToolCall
from ustav.core.models.wire import Target
from ustav.core.notices.chat import (
    AgentLooping,
    AnswerCut,
    AnswerEmpty,
    AnswerRefused,
    PicturesLeftOut,
    RefusedPartLeftOut,
    TooManySteps,
)
from ustav.core.notices.models import ContextFull, ServerError
from ustav.core.notices.notice import Problem
from ustav.core.request.build import BuiltRequest, build_request
from ustav.core.request.compaction import Compaction
from ustav.core.request.inputs import Inputs
from ustav.core.request.modes import Mode
from ustav.core.request.refused_parts import ways_round
from ustav.core.request.send import Save, Sender, estimate, new_asked
from ustav.core.request.toolbox import Toolbox
from ustav.core.rules.catalogue import RuleSet
from ustav.core.rules.rule import Rule
from ustav.core.settings.schema import Settings
from ustav.core.tools.files.read_file import READ_FILE
from ustav.core.tools.files.read_many_files import READ_MANY
from ustav.core.tools.needs import Delegator
from ustav.core.tools.run_shell_command import RUN_COMMAND
from ustav.core.tools.run_subagent import RUN_SUBAGENT
from ustav.core.tools.size_limit import SizeLimit
from ustav.core.tools.tool import Tool

MAX_STEPS = 200
MAX_REPEATS = 5
# Small models also go round two or three calls in turn.
MAX_CYCLE = 3


def _built_and_measured(inputs: Inputs) -> tuple[BuiltRequest, int]:
    return (built := build_request(inputs)), estimate(built.request)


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
    # A subagent's turn has none.
    subagents: Subagents | None = None

    async def attach(self, message: UserMessage) -> None:
        """Read what the message mentions. An attachment takes the path of a read, in any mode."""
        if calls := await asyncio.to_thread(attachment_calls, message, self.rules.workspace):
            step = self._step_for((READ_MANY, READ_FILE), len(calls), *await self._build())
            for call in calls:
                await handle_call(
                    amended(step, record=lambda r: self._record(amended(r, attached=True))), call
                )

    async def next_request(self) -> SentRequest:
        return self._as_sent((await self._build())[1])

    async def run(self) -> None:
        start = len(self.history)
        judge = TurnJudge(self.history, self._inputs(), self.services.runner, self._run_check)
        try:
            for _ in range(MAX_STEPS):
                goes_on = await self._step()
                if self.subagents:
                    if not goes_on:
                        await self.subagents.wait()
                    goes_on |= await self.subagents.record_ended()
                if not goes_on and not await self._is_sent_back(judge):
                    return
                self._refuse_loop(start)
            raise Problem(TooManySteps(limit=MAX_STEPS))
        except BaseException:
            if judged := judge.cut_short():
                self._add_verdicts(judged)
            raise
        finally:
            if self.subagents:
                await self.subagents.close()

    async def compress(self) -> None:
        self._add_summary(await self._compaction(self._inputs()).everything())

    async def _is_sent_back(self, judge: TurnJudge) -> bool:
        if judged := await judge.judge():
            self._add_verdicts(judged)
        return bool(judged and judged.text)

    def _add_verdicts(self, judged: Judged) -> None:
        self.history.append(judged)
        self.services.emit(TurnJudged(judged))

    async def _run_check(self, call: ToolCall, rule: Rule) -> None:
        await self.save(None)
        # Several may fail at once, and the model is then told of them all.
        await handle_call(self._step_for((RUN_COMMAND,), 4, *await self._build()), call, rule)

    def _inputs(self, was_silent: bool = False) -> Inputs:
        return Inputs(tuple(self.history), self.rules, self.mode, self.settings, self.toolbox, was_silent)

    async def _build(self) -> tuple[Inputs, BuiltRequest]:
        inputs = self._inputs()
        return inputs, await asyncio.to_thread(build_request, inputs)

    def _as_sent(self, built: BuiltRequest) -> SentRequest:
        target = Target(self.settings.require_model(), self.client.facts)
        return SentRequest(target, built.parts, built.request.tools, tuple(built.rule_lines.values()))

    def _compaction(self, inputs: Inputs) -> Compaction:
        return Compaction(inputs, self.client, self.services.emit, self.save)

    def _add_summary(self, summary: Summary) -> None:
        self.history.append(summary)
        self.services.emit(Compacted(summary))

    async def _step(self) -> bool:
        """Tell whether the model has more to do."""
        inputs, built, reply = await self._ask_past_refusals()
        if reply.cut_short and not reply.calls:
            raise Problem(AnswerCut())
        if not is_answered(self.history, turn_start(self.history)):
            raise Problem(AnswerEmpty())
        if not (reply.calls or reply.text.strip()):
            inputs, built, reply = await self._ask_within_the_context(was_silent=True)
            if not (reply.calls or reply.text.strip()):  # What it did still has to be judged.
                self.services.emit(Warned(AnswerEmpty()))
        step = self._step_for(self.toolbox.tools, len(reply.calls), inputs, built)
        for call in (call for call in reply.calls if call.name != RUN_SUBAGENT.name):
            await self.save(None)  # After a kill, the chat has to show that this call was made.
            await handle_call(step, call)
        # They come last, so that no subagent reads a file that this step is still changing.
        async with asyncio.TaskGroup() as side_by_side:
            for call in (call for call in reply.calls if call.name == RUN_SUBAGENT.name):
                side_by_side.create_task(handle_call(step, call))
        return bool(reply.calls)

    async def _ask_past_refusals(self) -> tuple[Inputs, BuiltRequest, Reply]:
        try:
            return await self._ask_within_the_context()
        except Problem as problem:
            if isinstance(problem, Passing) or not isinstance(problem.notice, ServerError | AnswerRefused):
                raise
            for left_out in list(ways_round(self.history)):
                inputs = replace(self._inputs(), history=(*self.history, left_out))
                built, tokens = await asyncio.to_thread(_built_and_measured, inputs)
                with suppress(Problem):
                    return inputs, built, await self._ask(built, tokens, left_out)
            raise

    async def _ask_within_the_context(self, was_silent: bool = False) -> tuple[Inputs, BuiltRequest, Reply]:
        overflows = 0
        while True:
            built, tokens = await asyncio.to_thread(_built_and_measured, inputs := self._inputs(was_silent))
            if summary := await self._compaction(inputs).when_needed(tokens, overflows):
                self._add_summary(summary)
                built, tokens = await asyncio.to_thread(
                    _built_and_measured, inputs := self._inputs(was_silent)
                )
            try:
                return inputs, built, await self._ask(built, tokens)
            except Problem as problem:
                if not isinstance(problem.notice, ContextFull):
                    raise
                overflows += 1

    async def _ask(self, built: BuiltRequest, tokens: int, left_out: LeftOut | None = None) -> Reply:
        sent, sender = self._as_sent(built), Sender(self.client, self.services.emit)
        self.history.append(asked := new_asked(sent, tokens))
        self.services.emit(StepStarted(asked))
        await self.save((asked.id, sent))
        try:
            reply = await sender.ask(built.request)
        except asyncio.CancelledError:
            # The user has read this much, and their next message may be about it.
            if "".join(sender.text).strip():
                self.history.append(Answer("".join(sender.text), reasoning="".join(sender.reasoning)))
            raise
        if left_out and not reply.refused:
            self.history.append(left_out)
            self.services.emit(Warned(PicturesLeftOut() if left_out.only_pictures else RefusedPartLeftOut()))
        if reply.calls or reply.text.strip():
            self.history.append(
                Answer(reply.text, reply.calls, "".join(sender.reasoning), reply.native, reply.usage)
            )
        self.services.emit(StepAnswered())
        if reply.refused:
            raise Problem(AnswerRefused())
        return reply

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
        for length in range(1, MAX_CYCLE + 1):
            if outcomes[-length * MAX_REPEATS :] == outcomes[-length:] * MAX_REPEATS and outcomes:
                raise Problem(AgentLooping(limit=MAX_REPEATS))
