"""The asker gets the model's reply to the history, past a full context and a server's refusal."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field, replace

from msgspec import Struct
from msgspec.structs import replace as amended

from ustav.core.history.entries import Answer, Aside, Entry, LeftOut, Summary
from ustav.core.history.events import AnswerDropped, Compacted, Emit, StepAnswered, StepStarted, Warned
from ustav.core.history.requests import SentRequest
from ustav.core.models.failures import Passing
from ustav.core.models.messages import ModelClient, Reply, TextDelta
from ustav.core.models.wire import Target
from ustav.core.notices.chat import AnswerRefused, PicturesLeftOut, RefusedPartLeftOut
from ustav.core.notices.models import ContextFull, ServerError
from ustav.core.notices.notice import Problem
from ustav.core.request.build import BuiltRequest, build_request
from ustav.core.request.compaction import Compaction
from ustav.core.request.inputs import Inputs
from ustav.core.request.masking import shown_reply
from ustav.core.request.plain import build_question
from ustav.core.request.printed_calls import with_printed_calls
from ustav.core.request.question import Question
from ustav.core.request.refused_parts import ways_round
from ustav.core.request.send import Save, Sender, estimate, new_asked
from ustav.core.rules.rule import RuleKey


class Exchange(Struct, frozen=True):
    inputs: Inputs
    built: BuiltRequest
    reply: Reply


def _built(inputs: Inputs) -> BuiltRequest:
    return build_question(inputs, inputs.question) if inputs.question else build_request(inputs)


def _built_and_measured(inputs: Inputs) -> tuple[BuiltRequest, int]:
    return (built := _built(inputs)), estimate(built.request)


@dataclass(frozen=True)
class Asker:
    """`fixed` has all the inputs but the history, which grows."""

    history: list[Entry]
    fixed: Inputs
    client: ModelClient
    emit: Emit
    save: Save
    # These went with the turn's questions, each of which has only the rules for its own files.
    _rules_sent: set[RuleKey] = field(default_factory=set)

    def inputs(self, was_silent: bool = False, question: Question | None = None) -> Inputs:
        return replace(self.fixed, history=tuple(self.history), was_silent=was_silent, question=question)

    async def build(self, question: Question | None = None) -> tuple[Inputs, BuiltRequest]:
        return (inputs := self.inputs(question=question)), await asyncio.to_thread(_built, inputs)

    def as_sent(self, built: BuiltRequest) -> SentRequest:
        target, request = Target(self.fixed.model, self.client.facts), built.request
        return SentRequest(target, built.parts, request.tools, tuple(built.rule_lines.values()), request.form)

    async def compress(self) -> None:
        self._add_summary(await self._compaction(self.inputs()).everything())

    async def ask(self, was_silent: bool = False, question: Question | None = None) -> Exchange:
        try:
            return await self._ask_within_the_context(was_silent, question)
        except Problem as problem:
            if isinstance(problem, Passing) or not isinstance(problem.notice, ServerError | AnswerRefused):
                raise
            for left_out in list(ways_round(self.history)):
                inputs = replace(self.inputs(was_silent, question), history=(*self.history, left_out))
                built, tokens = await asyncio.to_thread(_built_and_measured, inputs)
                with suppress(Problem):
                    return await self._send(inputs, built, tokens, left_out)
            raise

    def say(self, text: str) -> None:
        """Give the user an answer that did not need the model."""
        self.history.append(Answer(text))
        self.emit(TextDelta(text))
        self.emit(StepAnswered())

    def _compaction(self, inputs: Inputs) -> Compaction:
        return Compaction(inputs, self.client, self.emit, self.save)

    def _add_summary(self, summary: Summary) -> None:
        self.history.append(summary)
        self.emit(Compacted(summary))

    async def _ask_within_the_context(self, was_silent: bool, question: Question | None) -> Exchange:
        overflows = 0
        while True:
            inputs = self.inputs(was_silent, question)
            built, tokens = await asyncio.to_thread(_built_and_measured, inputs)
            if summary := await self._compaction(inputs).when_needed(tokens, overflows):
                self._add_summary(summary)
                inputs = self.inputs(was_silent, question)
                built, tokens = await asyncio.to_thread(_built_and_measured, inputs)
            try:
                return await self._send(inputs, built, tokens)
            except Problem as problem:
                if not isinstance(problem.notice, ContextFull):
                    raise
                overflows += 1

    async def _send(
        self, inputs: Inputs, built: BuiltRequest, tokens: int, left_out: LeftOut | None = None
    ) -> Exchange:
        is_aside = bool(inputs.question and inputs.question.is_aside)
        sent, sender = (
            self.as_sent(built),
            Sender(self.client, self.emit, mask := inputs.mask, shown=not is_aside),
        )
        self._rules_sent.update(line.rule.key for line in sent.rule_lines if line.sent and inputs.question)
        self.history.append(asked := new_asked(sent, tokens, self._rules_sent))
        self.emit(StepStarted(asked))
        await self.save((asked.id, sent))
        try:
            reply = await sender.ask(built.request)
        except asyncio.CancelledError:
            # The user has read this much, and their next message may be about it.
            if sender.shown and "".join(sender.text).strip():
                text, reasoning = (mask.show("".join(one)) for one in (sender.text, sender.reasoning))
                self.history.append(Answer(text, reasoning=reasoning))
            raise
        if left_out and not reply.refused:
            self.history.append(left_out)
            self.emit(Warned(PicturesLeftOut() if left_out.only_pictures else RefusedPartLeftOut()))
        if is_aside:
            reply = shown_reply(mask, reply)
            self.history.append(Aside(reply.text, reply.usage))
        else:
            reply = self._record(reply, mask.show("".join(sender.reasoning)))
        if reply.refused:
            raise Problem(AnswerRefused())
        return Exchange(inputs, built, reply)

    def _record(self, streamed: Reply, reasoning: str) -> Reply:
        # A call that is printed as text is told apart first, since it may be one that gets no hidden value.
        parsed = with_printed_calls(streamed, [tool.name for tool in self.fixed.toolbox.tools])
        reply = shown_reply(self.fixed.mask, parsed)
        if parsed is not streamed:
            self.emit(AnswerDropped())
            self.emit(TextDelta(reply.text))
        if self.fixed.model.is_small:  # It may make one call many times over.
            once = {(call.name, call.arguments): call for call in reply.calls}
            reply = amended(reply, calls=tuple(once.values()))
        if reply.calls or reply.text.strip():
            self.history.append(Answer(reply.text, reply.calls, reasoning, reply.native, reply.usage))
        self.emit(StepAnswered())
        return reply
