"""`fileNames` wants new and renamed files to be named after a pattern."""

from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Annotated

from ustav.core.checks.check import Check
from ustav.core.checks.name_examples import (
    DATE,
    NUMBER,
    WORDS,
    fits,
    has_wildcards,
    named_like,
    pieces_of,
    with_figures,
)
from ustav.core.checks.parameters import Input, Texts
from ustav.core.checks.subjects import ChangedFile, Finding, StoredFile
from ustav.core.checks.verdict import HELD, IDLE, Verdict, broken
from ustav.core.notices.checks import Breach, UnreadableCheck
from ustav.core.notices.notice import Notice, Problem, marked

MAX_EXAMPLE_LETTERS, MAX_FREE_PIECES = 100, 4


class NotAName(UnreadableCheck, tag="check_not_a_name"):
    text: str
    says = marked("“{text}” is no example of a name. Give a short one, without its folder.")


class NameRefused(Breach, tag="name_refused"):
    path: Path
    examples: str
    says = marked("The rule “{rule}” wants names like {examples}, and {path} is not.")
    advice = (
        'The user\'s rule "{rule}" wants file names like {examples}, and {path} is not. Give it such a name.'
    )


class NameUnlike(Notice, tag="name_unlike"):
    examples: str
    says = marked("The name is not like {examples}")


class ExampleRead(Notice, tag="example_read"):
    example: str
    other: str
    says = marked(
        "“{example}” also allows “{other}”. The dates, numbers and words may be any, in that order."
    )


class OnlyThatName(Notice, tag="only_that_name"):
    example: str
    says = marked("“{example}” has no date or number, so it allows only that very name.")


def _patterns(typed: tuple[str, ...]) -> tuple[str, ...]:
    patterns = tuple(with_figures(one.strip(' \n«»“”"')) for one in typed)
    for one in patterns:
        free = sum(piece.kind == WORDS for piece in pieces_of(one))
        if not 0 < len(one) <= MAX_EXAMPLE_LETTERS or "/" in one or "\\" in one or free > MAX_FREE_PIECES:
            raise Problem(NotAName(text=one[:40]))
        fits("", one)
    return patterns


def _explained(patterns: Sequence[str]) -> list[Notice]:
    notices: list[Notice] = []
    for pattern in (one for one in patterns if not has_wildcards(one)):
        others = {NUMBER: "27", WORDS: "…"}
        other = "".join(
            date.today().strftime(one.form) if one.kind == DATE else others.get(one.kind, one.text)
            for one in pieces_of(pattern)
        )
        notices.append(ExampleRead(example=pattern, other=other) if other else OnlyThatName(example=pattern))
    return notices


class FileNames(Check, frozen=True):
    key = "fileNames"
    title = marked("Name files like this")
    hint = marked("One example to a line. A new or renamed file with another name is refused.")
    does = "Refuses a new or renamed file whose name is like none of the examples or patterns"
    does_not = "Judge the names of folders, or of files that only move"

    patterns: Annotated[
        Texts,
        Input(
            'examples of the names that new files must have, such as "2026-05-01_act"',
            marked("2026-05-01_invoice"),
            _patterns,
            explain=_explained,
            offers=(marked("2026-05-01_invoice"), marked("01.05.2026 invoice"), marked("invoice 15")),
        ),
    ]

    def allows(self, name: str) -> bool:
        return any(fits(name, pattern) for pattern in self.patterns)

    def fitted(self, name: str, day: date) -> str:
        """Return the name as the rule wants it, or else as it is."""
        made = (named_like(pattern, name, day) for pattern in self.patterns)
        return next((one for one in (name, *made) if one and self.allows(one)), name)

    @property
    def _examples(self) -> str:
        return ", ".join(f"«{one}»" for one in self.patterns[:5])

    def check_file(self, file: ChangedFile) -> Verdict:
        if not file.created or file.keeps_name or file.is_service():
            return IDLE
        return (
            HELD
            if self.allows(file.path.name)
            else broken(NameRefused(path=file.path, examples=self._examples))
        )

    def check_stored(self, file: StoredFile) -> Iterator[Finding]:
        if not (file.is_service or self.allows(file.path.name)):
            yield Finding(NameUnlike(examples=self._examples), file.path.name)
