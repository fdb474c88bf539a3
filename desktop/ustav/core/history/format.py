"""A chat's entries and requests as bytes."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from ustav.core.models.messages import Request, ToolSpec
from ustav.core.models.wire import Target
from ustav.core.notices.notice import Notice, notice_from
from ustav.core.request.build import Part, ReceiptLine, messages_of
from ustav.core.rules.rule import Rule

# What a damaged row can raise.
UNREADABLE = (ValueError, TypeError, LookupError, zlib.error, msgspec.MsgspecError)


def encode(value: object) -> bytes:
    # Through `json`, because msgspec refuses a file name that is not valid Unicode.
    plain = msgspec.to_builtins(value, enc_hook=_plain, str_keys=True)
    return json.dumps(plain, ensure_ascii=False, separators=(",", ":")).encode(errors="surrogatepass")


def _plain(value: object) -> object:
    return (
        {"code": value.tag, "values": value.values, "detail": value.detail}
        if isinstance(value, Notice)
        else str(value)
    )


def _typed(wanted: type, v: Any) -> object:
    return (
        Path(v)
        if wanted is Path
        else notice_from(v["code"], v["values"], v["detail"])
        if wanted is Notice
        else v
    )


def decode(data: bytes, kind: Any) -> Any:
    return msgspec.convert(json.loads(data), kind, dec_hook=_typed)


class Piece(msgspec.Struct, frozen=True, omit_defaults=True):
    """One of these, or a `run` of the pieces of the request before."""

    part: Part | None = None
    line: ReceiptLine | None = None
    tool: ToolSpec | None = None
    target: Target | None = None
    run: tuple[int, int] | None = None


class SentRequest(msgspec.Struct, frozen=True):
    target: Target
    parts: tuple[Part, ...]
    tools: tuple[ToolSpec, ...] = ()
    receipt: tuple[ReceiptLine, ...] = ()

    @classmethod
    def of(cls, pieces: Sequence[Piece]) -> "SentRequest":
        (target,) = (piece.target for piece in pieces if piece.target)
        parts, tools = (p.part for p in pieces if p.part), (p.tool for p in pieces if p.tool)
        return cls(target, tuple(parts), tuple(tools), tuple(p.line for p in pieces if p.line))

    @property
    def request(self) -> Request:
        return Request(messages_of(self.parts), self.tools)

    def pieces(self) -> list[Piece]:
        return [
            Piece(target=self.target),
            *(Piece(tool=tool) for tool in self.tools),
            *(Piece(line=replace(line, rule=_bare(line.rule))) for line in self.receipt),
            *(Piece(replace(part, rule=_bare(part.rule)) if part.rule else part) for part in self.parts),
        ]


def _bare(rule: Rule) -> Rule:
    """What was sent of its text is in the part."""
    return replace(rule, text="", entry=None)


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
    for step in decode(zlib.decompress(data), list[Piece]):
        pieces += before[slice(*step.run)] if step.run else [step]
    return pieces
