"""A request to the model is recorded first, then sent, and sent again after a passing fault."""

import json
import secrets
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import msgspec
from msgspec.structs import replace as amended

from ustav.core.history.entries import Answer, Asked, Entry
from ustav.core.history.events import AnswerDropped, Emit
from ustav.core.history.requests import SentRequest
from ustav.core.models.messages import (
    Delta,
    ModelClient,
    Progress,
    ReasoningDelta,
    Reply,
    Request,
    TextDelta,
    ToolSpec,
)
from ustav.core.models.retries import with_retries
from ustav.core.notices.models import AnswerTooLong
from ustav.core.notices.notice import Problem
from ustav.core.privacy.mask import Mask
from ustav.core.request.masking import Unmasker
from ustav.core.request.thinking import ThinkingSplitter
from ustav.core.rules.rule import RuleKey, estimate_tokens

PICTURE_TOKENS, MESSAGE_TOKENS = 1600, 12
MAX_ANSWER_LETTERS = 1_000_000
Save = Callable[[tuple[str, SentRequest] | None], Awaitable[None]]


@lru_cache(maxsize=8)
def _tokens_of(tools: tuple[ToolSpec, ...]) -> int:
    return estimate_tokens(json.dumps([msgspec.to_builtins(tool) for tool in tools]))


def estimate(request: Request) -> int:
    tokens = _tokens_of(request.tools)
    for message in request.messages:
        tokens += MESSAGE_TOKENS + estimate_tokens(message.text) + message.text.count("\n") // 4
        tokens += sum(2 * MESSAGE_TOKENS + estimate_tokens(call.arguments) for call in message.calls)
        tokens += PICTURE_TOKENS * len(message.pictures)
    return tokens


def calibration(history: Sequence[Entry]) -> float:
    """Return how the server's last count compared with the estimate."""
    counted = 0
    for entry in reversed(history):
        if isinstance(entry, Answer) and entry.usage:
            counted = entry.usage.prompt_tokens
        elif isinstance(entry, Asked) and counted:
            # A server may leave out what it had cached.
            return min(3.0, max(0.75, counted / entry.estimate))
    return 1.0


def new_asked(sent: SentRequest, tokens: int, sent_earlier: Collection[RuleKey] = ()) -> Asked:
    count = sum(line.sent or line.rule.key in sent_earlier for line in sent.rule_lines)
    return Asked(secrets.token_hex(6), tokens, count, len(sent.rule_lines) - count)


@dataclass
class Sender:
    """`text` and `reasoning` are what has streamed in the present try.

    Unless `shown` is set, only progress is shown. The stream is shown with the values that `mask` has hidden,
    and the reply is returned without them.
    """

    client: ModelClient
    emit: Emit
    mask: Mask
    shown: bool = True
    text: list[str] = field(default_factory=list)
    reasoning: list[str] = field(default_factory=list)
    _letters: int = 0
    _thinking: ThinkingSplitter = field(default_factory=ThinkingSplitter)
    _unmaskers: dict[type[TextDelta | ReasoningDelta], Unmasker] = field(default_factory=dict)

    async def ask(self, request: Request) -> Reply:
        texts = (
            text for one in request.messages for text in (one.text, *(call.arguments for call in one.calls))
        )
        self.mask.count(texts, any(message.pictures for message in request.messages))

        async def attempt() -> Reply:
            try:
                self._thinking = ThinkingSplitter()
                self._unmaskers = {kind: Unmasker(self.mask) for kind in (ReasoningDelta, TextDelta)}
                reply = await self.client.complete(request, self._listen)
                for delta in self._thinking.finish():
                    self._pass_on(delta)
                for kind, unmasker in self._unmaskers.items():
                    if rest := unmasker.finish():
                        self.emit(kind(rest))
                return amended(reply, text="".join(self.text).lstrip()) if self._thinking.found else reply
            except Exception:
                self.text, self.reasoning, self._letters = [], [], 0
                self.emit(AnswerDropped())
                raise

        return await with_retries(attempt, self.emit)

    def _listen(self, delta: Delta) -> None:
        for piece in self._thinking.take(delta.text) if isinstance(delta, TextDelta) else (delta,):
            self._pass_on(piece)

    def _pass_on(self, delta: Delta) -> None:
        if isinstance(delta, TextDelta | ReasoningDelta):
            (self.text if isinstance(delta, TextDelta) else self.reasoning).append(delta.text)
            self._letters += len(delta.text)
            if self._letters > MAX_ANSWER_LETTERS:
                raise Problem(AnswerTooLong(limit=MAX_ANSWER_LETTERS))
        if isinstance(delta, Progress):
            self.emit(delta)
        elif self.shown and (text := self._unmaskers[type(delta)].take(delta.text)):
            self.emit(type(delta)(text))
