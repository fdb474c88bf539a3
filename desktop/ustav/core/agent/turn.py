"""One turn: ask the model, carry out its calls, and again, until it answers without any."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace

from ustav.core.agent.attachments import attachment_calls
from ustav.core.agent.calls import Means, Pipeline
from ustav.core.agent.events import AnswerDropped, CallFinished, Event, StepAnswered, StepStarted
from ustav.core.agent.history import Answer, CallRecord, Entry, UserMessage, turn_start
from ustav.core.agent.modes import Mode
from ustav.core.agent.request import Inputs, Receipt, build_request
from ustav.core.models.messages import Delta, ModelClient, Reply, Request, TextDelta
from ustav.core.notice import Code, Problem
from ustav.core.rules.catalogue import RuleSet
from ustav.core.settings.schema import Settings
from ustav.core.tools.reading import READ_FILE
from ustav.core.tools.reading_many import READ_MANY
from ustav.core.tools.tool import Room, Tool

MAX_STEPS = 200
MAX_REPEATS = 5


@dataclass(frozen=True)
class Turn:
    history: list[Entry]
    settings: Settings
    rules: RuleSet
    mode: Mode
    client: ModelClient
    means: Means

    def emit(self, event: Event) -> None:
        self.means.emit(event)

    async def attach(self, message: UserMessage) -> None:
        """Read what the message mentions. An attachment takes the path of a read, in any mode."""
        if calls := await asyncio.to_thread(attachment_calls, message, self.rules.workspace):
            inputs = self.inputs()
            receipt = (await asyncio.to_thread(build_request, inputs)).receipt
            tools = (READ_MANY, READ_FILE)
            pipeline = self._pipeline(
                tools, inputs, receipt, lambda r: self._record(replace(r, attached=True))
            )
            for call in calls:
                await pipeline.handle(call)

    def inputs(self) -> Inputs:
        return Inputs(tuple(self.history), self.rules, self.mode, self.settings)

    async def run(self) -> None:
        start = len(self.history)
        for _ in range(MAX_STEPS):
            if not await self._step():
                return
            self._refuse_loop(start)
        raise Problem(Code.TOO_MANY_STEPS, limit=MAX_STEPS)

    async def _step(self) -> bool:
        """Whether the model has more to do."""
        inputs = self.inputs()
        built = await asyncio.to_thread(build_request, inputs)
        self.emit(StepStarted(inputs, built.receipt, self.client))
        reply = await self._ask(built.request)
        self.emit(StepAnswered(reply.usage, self.client.context_length))
        if reply.calls or reply.text.strip():
            self.history.append(Answer(reply.text, reply.calls))
        if reply.cut_short and not reply.calls:
            raise Problem(Code.ANSWER_CUT)
        # After its calls a model may have nothing to add, but a message needs some answer.
        if not any(isinstance(entry, Answer) for entry in self.history[turn_start(self.history) :]):
            raise Problem(Code.ANSWER_EMPTY)
        pipeline = self._pipeline(self.mode.tools(self.settings), inputs, built.receipt, self._record)
        for call in reply.calls:
            await pipeline.handle(call)
        return bool(reply.calls)

    def _pipeline(
        self, tools: tuple[Tool, ...], inputs: Inputs, receipt: Receipt, record: Callable[[CallRecord], None]
    ) -> Pipeline:
        room = Room.for_context(self.client.context_length)
        return Pipeline(tools, inputs, receipt, self.settings, self.means, room, self.history, record)

    async def _ask(self, request: Request) -> Reply:
        streamed: list[str] = []

        def listen(delta: Delta) -> None:
            if isinstance(delta, TextDelta):
                streamed.append(delta.text)
            self.emit(delta)

        try:
            return await self.client.complete(request, listen)
        except asyncio.CancelledError:
            # The user has read this much, and their next message may be about it.
            if "".join(streamed).strip():
                self.history.append(Answer("".join(streamed)))
            raise
        except Exception:
            self.emit(AnswerDropped())
            raise

    def _record(self, record: CallRecord) -> None:
        self.history.append(record)
        self.emit(CallFinished(record))

    def _refuse_loop(self, start: int) -> None:
        records = [entry for entry in self.history[start:] if isinstance(entry, CallRecord)][-MAX_REPEATS:]
        outcomes = {(record.call.name, record.call.arguments, record.result.text) for record in records}
        if len(records) == MAX_REPEATS and len(outcomes) == 1:
            raise Problem(Code.LOOPING, limit=MAX_REPEATS)
