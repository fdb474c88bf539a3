"""Compaction replaces older history with a summary that the model writes.

The history is cut only between whole steps.
"""

import asyncio
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace

from msgspec import Struct

from ustav.core.history.entries import (
    Answer,
    Asked,
    CallRecord,
    Entry,
    Report,
    Restored,
    Summary,
    UserMessage,
    is_answered,
    latest_summary,
    turn_start,
    without_refused,
)
from ustav.core.history.events import Compacting, Emit
from ustav.core.history.requests import Part, SentRequest
from ustav.core.models.messages import ModelClient
from ustav.core.models.wire import Target
from ustav.core.notices.chat import (
    AnswerCut,
    AnswerEmpty,
    AnswerRefused,
    MessageFillsContext,
    NothingToCompress,
    RulesFillContext,
)
from ustav.core.notices.models import ContextFull
from ustav.core.notices.notice import Problem
from ustav.core.privacy.mask import Mask
from ustav.core.request.build import build_request
from ustav.core.request.inputs import Inputs
from ustav.core.request.masking import hidden_call, hidden_parts, study, widened
from ustav.core.request.modes import prompt
from ustav.core.request.send import Save, Sender, calibration, estimate, new_asked
from ustav.core.rules.rule import estimate_tokens
from ustav.core.tools.results import SkillLoaded

# Shares of the context. Past FULL a summary is made, if it frees at least WORTHWHILE.
FULL, WORTHWHILE = 0.8, 0.15
# For the latest steps, which stay word for word; for the summary; for one piece of what is summarised.
KEPT, SUMMARY, PIECE = 0.25, 0.1, 0.5
MIN_SUMMARY_TOKENS, MAX_SUMMARY_TOKENS, MIN_PIECE_BYTES = 60, 2000, 1000
CLIPPED_LETTERS = 4000


class Compaction(Struct, frozen=True):
    inputs: Inputs
    client: ModelClient
    emit: Emit
    save: Save

    async def when_needed(self, tokens: int, overflows: int) -> Summary | None:
        """`tokens` is the next request's estimate, which the server has refused `overflows` times."""
        context, needed = self.client.facts.context_length, tokens * calibration(self.inputs.history)
        if not overflows and (not context or needed <= FULL * context):
            return None
        # After a refusal the real limit is known only to be below this request.
        room = min(context or needed, needed) if overflows else context
        cut = await asyncio.to_thread(self._cut, room, needed, overflows)
        return None if cut is None else await self._summary(cut)

    async def everything(self) -> Summary:
        if not (cuts := self._cuts()):
            raise Problem(NothingToCompress())
        return await self._summary(cuts[-1])

    def _cuts(self) -> list[int]:
        """Return the places where the history may be cut, with something new before each."""
        history, earlier = self.inputs.history, latest_summary(self.inputs.history)
        # A message that has had no answer yet stays, with its attachments.
        end = len(history) if is_answered(history, turn := turn_start(history)) else turn
        starts = [
            n
            for n in range(earlier.start if earlier else 0, end)
            if isinstance(history[n], UserMessage | Answer)
        ]
        return [*starts[1:], end] if starts else []

    def _size(self, history: Iterable[Entry]) -> float:
        request = build_request(replace(self.inputs, history=tuple(history))).request
        return estimate(request) * calibration(self.inputs.history)

    def _size_after(self, cut: int, text: str = "") -> float:
        return self._size((*self.inputs.history, Summary(text, cut)))

    def _cut(self, room: float, needed: float, overflows: int) -> int | None:
        cuts = self._cuts()
        least = self._size_after(cuts[-1]) if cuts else needed
        # The calibration may come from another model, and only an answer can correct it.
        surely = least / max(1, calibration(self.inputs.history))
        if surely > room or (overflows and (not cuts or overflows > 2)):
            fixed = self._size([UserMessage("")])
            code = RulesFillContext if fixed >= least - fixed else MessageFillsContext
            raise Problem(code(tokens=round(fixed if code is RulesFillContext else least - fixed)))
        if not overflows and not least <= room < needed and needed - least < WORTHWHILE * room:
            return None
        allowed = least if overflows > 1 else min(least + KEPT * room, (FULL - SUMMARY - WORTHWHILE) * room)
        first = bisect_left(cuts, True, key=lambda cut: self._size_after(cut) <= allowed)
        # The model has not seen the latest results yet, so they get more room than that.
        if first >= len(cuts) - 1 > 0 and cuts[-1] == len(self.inputs.history) and overflows < 2:
            return cuts[-2] if self._size_after(cuts[-2]) <= (1 - SUMMARY) * room else cuts[-1]
        return cuts[min(first, len(cuts) - 1)]

    async def _summary(self, cut: int) -> Summary:
        self.emit(Compacting())
        history, earlier = self.inputs.history, latest_summary(self.inputs.history)
        context, text = self.client.facts.context_length, earlier.text if earlier else ""
        limit = min(MAX_SUMMARY_TOKENS, int(SUMMARY * context) or MAX_SUMMARY_TOKENS)
        if context:
            spare = (context - await asyncio.to_thread(self._size_after, cut)) / calibration(history)
            limit = max(MIN_SUMMARY_TOKENS, min(limit, int(spare / 2)))
        entries = without_refused(history)[earlier.start if earlier else 0 : cut]
        rest = (await asyncio.to_thread(self._hidden_transcript, entries)).encode(errors="replace")
        size, requests = int(4 * PIECE * context / calibration(history)) or len(rest), []
        while rest:
            end = rest.rfind(b"\n", size // 2, size) + 1 or size if len(rest) > size else len(rest)
            try:
                text, asked = await self._ask(text, rest[:end].decode(errors="ignore"), limit)
            except Problem as problem:
                if not isinstance(problem.notice, ContextFull) or end < MIN_PIECE_BYTES:
                    raise
                size = end // 2
            else:
                rest = rest[end:]
                requests.append(asked)
        return Summary(
            text, cut, tuple(requests), round(await asyncio.to_thread(self._size_after, cut, text))
        )

    def _hidden_transcript(self, entries: Sequence[Entry]) -> str:
        """It is masked before it is clipped or cut in pieces, since half of a value would not be known."""
        study(mask := widened(self.inputs.mask, self.inputs.enforced), self.inputs.history)
        return _transcript(entries, mask)

    async def _ask(self, so_far: str, piece: str, limit: int) -> tuple[str, Asked]:
        material = f"Summary of the chat so far:\n{so_far}\n\nIt went on:\n" * bool(so_far) + piece
        parts = (
            Part("system", "base", prompt("summary").replace("{words}", str(limit // 3))),
            Part("user", "history", f"{material}\n\n[End of the chat. Write the summary now.]"),
        )
        mask = self.inputs.mask
        sent = SentRequest(
            Target(self.inputs.model, self.client.facts), await asyncio.to_thread(hidden_parts, mask, parts)
        )
        asked = new_asked(sent, estimate(sent.request))
        await self.save((asked.id, sent))
        reply = await Sender(self.client, self.emit, mask, shown=False).ask(sent.request)
        if reply.refused or not reply.text.strip():
            raise Problem((AnswerRefused if reply.refused else AnswerEmpty)())
        if reply.cut_short and estimate_tokens(reply.text) < limit // 2:
            raise Problem(AnswerCut())
        # A model that ignores the length must not fill the room that was just made.
        return mask.show(
            reply.text.strip().encode(errors="replace")[: 6 * limit].decode(errors="ignore")
        ), asked


def _clipped(text: str) -> str:
    half = CLIPPED_LETTERS // 2
    return text if len(text) <= CLIPPED_LETTERS else f"{text[:half]}\n[…]\n{text[-half:]}"


def _transcript(entries: Sequence[Entry], mask: Mask) -> str:
    """Return the entries as plain text, which any service takes.

    It holds no rules: they return at their own triggers.
    """
    lines = []
    for place, entry in enumerate(entries):
        match entry:
            case UserMessage():  # One that got no answer may have been refused as too large.
                said = mask.hide(entry.task or entry.text)
                lines.append(f"User: {said if is_answered(entries, place) else _clipped(said)}")
            case Report(text=text) if text:
                lines.append(f"Subagent: {_clipped(mask.hide(text))}")
            case CallRecord() if isinstance(entry.result.shown, SkillLoaded):  # It stays word for word.
                lines.append(f"The agent activated the skill {entry.result.shown.name}.")
            case Answer(text=text) if text.strip():
                lines.append(f"Agent: {mask.hide(text)}")
            case CallRecord():
                call = f"{entry.call.name} {_clipped(hidden_call(mask, entry.call).arguments)}"
                lines.append(f"Tool call: {call}\nResult: {_clipped(mask.hide(entry.result.text))}")
            case Restored():
                names = _clipped(mask.hide(", ".join(change.path.name for change in entry.changes)))
                lines.append(
                    f"The user {'undid' if entry.undone else 'brought back'} the changes to: {names}"
                )
    return "\n\n".join(lines) or "[Nothing was said.]"
