"""A request is kept as labelled pieces, so that the inspector and the receipt show just what was sent."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import Literal

from msgspec import Struct, field

from ustav.core.history.format import decode_stored, encode
from ustav.core.models.messages import Form, Message, Native, Request, ToolCall, ToolSpec
from ustav.core.models.wire import Target
from ustav.core.notices.notice import Notice
from ustav.core.rules.rule import RuleKey, RuleRef
from ustav.core.workspace.pictures import Picture


class Part(Struct, frozen=True, omit_defaults=True):
    """This is a piece of one message, labelled with where it came from."""

    role: Literal["system", "user", "assistant", "tool"] = field(name="role")
    origin: Literal[
        "base",
        "model",
        "rule",
        "plan",
        "history",
        "attachment",
        "remark",
        "summary",
        "offers",
        "skill",
        "role",
        "report",
        "listed",
        "check",
        "files",
    ] = field(name="origin")
    text: str = field(name="text")
    rule: RuleRef | None = field(default=None, name="rule")
    calls: tuple[ToolCall, ...] = field(default=(), name="calls")
    call_id: str = field(default="", name="call_id")
    pictures: tuple[Picture, ...] = field(default=(), name="pictures")
    native: Native | None = field(default=None, name="native")


class RuleLine(Struct, frozen=True, omit_defaults=True):
    """This says whether a request held a rule, and why."""

    rule: RuleRef = field(name="rule")
    sent: bool = field(name="sent")
    why: Notice = field(name="why")
    problems: tuple[Notice, ...] = field(default=(), name="problems")


RuleLines = Mapping[RuleKey, RuleLine]


class Piece(Struct, frozen=True, omit_defaults=True):
    """It holds one of these, or a `run` of the pieces of the request before."""

    part: Part | None = field(default=None, name="part")
    line: RuleLine | None = field(default=None, name="line")
    tool: ToolSpec | None = field(default=None, name="tool")
    target: Target | None = field(default=None, name="target")
    form: Form | None = field(default=None, name="form")
    run: tuple[int, int] | None = field(default=None, name="run")


class SentRequest(Struct, frozen=True):
    target: Target
    parts: tuple[Part, ...]
    tools: tuple[ToolSpec, ...] = ()
    rule_lines: tuple[RuleLine, ...] = ()
    form: Form | None = None

    @classmethod
    def of(cls, pieces: Sequence[Piece]) -> "SentRequest":
        (target,) = (piece.target for piece in pieces if piece.target)
        parts, tools = (p.part for p in pieces if p.part), (p.tool for p in pieces if p.tool)
        form = next((piece.form for piece in pieces if piece.form), None)
        return cls(target, tuple(parts), tuple(tools), tuple(p.line for p in pieces if p.line), form)

    @property
    def request(self) -> Request:
        return Request(messages_of(self.parts), self.tools, self.form)

    def pieces(self) -> list[Piece]:
        return [
            Piece(target=self.target),
            *(Piece(tool=tool) for tool in self.tools),
            *(Piece(line=line) for line in self.rule_lines),
            *map(Piece, self.parts),
            *[Piece(form=self.form)] * bool(self.form),
        ]


def messages_of(parts: Iterable[Part]) -> tuple[Message, ...]:
    """Neighbours of one role become one message: many chat templates refuse two user messages in a row."""
    messages = []
    for (role, call_id), grouped in groupby(parts, lambda part: (part.role, part.call_id)):
        group = list(grouped)
        text = "\n\n".join(part.text for part in group if part.text)
        pictures = tuple(picture for part in group for picture in part.pictures)
        messages.append(Message(role, text, group[-1].calls, call_id, pictures, group[-1].native))
    return tuple(messages)


def difference(before: Sequence[Piece], pieces: Sequence[Piece]) -> bytes:
    """Each request repeats most of the one before, so whole ones would grow with the square of the chat."""
    places = {piece: place for place, piece in reversed(list(enumerate(before)))}
    steps: list[Piece] = []
    for piece in pieces:
        run = steps[-1].run if steps else None
        if run and run[1] < len(before) and before[run[1]] == piece:
            steps[-1] = Piece(run=(run[0], run[1] + 1))
        else:
            place = places.get(piece)
            steps.append(piece if place is None else Piece(run=(place, place + 1)))
    return zlib.compress(encode(steps))


def applied(before: Sequence[Piece], data: bytes) -> list[Piece]:
    pieces: list[Piece] = []
    for step in decode_stored(zlib.decompress(data), list[Piece]):
        pieces += before[slice(*step.run)] if step.run else [step]
    return pieces
