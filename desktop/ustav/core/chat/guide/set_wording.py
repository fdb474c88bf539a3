"""A rule often sets words that a text must have, such as a signature. A small model forgets them."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from ustav.core.request.inputs import Inputs
from ustav.core.workspace.words import folded, stem_pattern, telling_stems

# They stand in quotation marks, or after a colon and perhaps on the lines below it.
_WORDS = re.compile(
    r"«((?:[^«»]|«[^«»]*»){4,200})»|“([^”]{4,200})”|\"([^\"]{4,200})\"|`([^`\n]{4,200})`"
    r"|(?<=[^\W\d]):\s+(?![«“\"`\s])((?:[^\n]{4,200}))$",
    re.MULTILINE,
)
_SENTENCE_END = re.compile(r"[.!;]\s+|\n")
_FIRST = re.compile(r"\b(?:начин|начал|перв|шапк|сверху|вверху|start|begin|first|top\b|header)")
_LAST = re.compile(
    r"\b(?:заканч|заверш|оканч|конц|подпис|последн|внизу|ends?\b|last|sign|bottom|clos|finish|footer)"
)
_NOT_AN_ORDER = re.compile(
    r"\b(?:не|нельзя|никогда|без|вместо|например|если|когда|или|never|not|don't|avoid|instead|e\.g|example|if|when|or)\b"
)
_FILLED_IN = re.compile(
    r"[<\[{…*_]|\.\.\.|\b(?:дд|гггг|мм|dd|yyyy|mm|xx+|имя|отчество|фио|номер|дата|name|date)\b|:$"
)
_ANY_FILE = re.compile(r"\b(?:файл|документ|текст|files?|documents?|texts?)")


class SetWords(Struct, frozen=True):
    sentence: str
    words: str
    is_first: bool
    is_last: bool

    @property
    def can_be_put_in(self) -> bool:
        """Their place is known, and nothing in them is for the writer to fill in."""
        return self.is_first != self.is_last and not _FILLED_IN.search(folded(self.words))

    def are_in(self, text: str) -> bool:
        wanted, whole = _bare(_FILLED_IN.split(folded(self.words))[0]), _bare(text)
        if self.can_be_put_in:
            return whole.startswith(wanted) if self.is_first else whole.endswith(wanted)
        return wanted in whole

    def are_at_both_ends(self, text: str) -> bool:
        wanted, whole = _bare(self.words), _bare(text)
        return self.can_be_put_in and whole.startswith(wanted) and whole.endswith(wanted)

    def put_into(self, text: str) -> str:
        lines = [line for line in text.split("\n") if not _bare(line) or _bare(line) not in _bare(self.words)]
        rest = "\n".join(lines).strip("\n")
        return f"{self.words}\n\n{rest}" if self.is_first else f"{rest}\n\n{self.words}"


def _bare(text: str) -> str:
    return " ".join(re.findall(r"\w+", folded(text)))


def set_words(inputs: Inputs, path: Path, request: str) -> Iterator[SetWords]:
    """A rule for all of the project counts only if it speaks of any file, or of what is being written."""
    rules = inputs.rules
    general = rules.general
    subject = folded(f"{request} {rules.workspace.short(path)}")
    for rule in filter(
        inputs.meets_condition, (*general, *rules.on_the_way(path.parent), *rules.by_pattern(path))
    ):
        start = 0
        for found in _WORDS.finditer(rule.text):
            before = _SENTENCE_END.split(rule.text[start : found.start()].rstrip())[-1]
            order, start = folded(before), found.end()
            stems = (stem for stem in telling_stems(before) if len(stem) > 3)
            applies = (
                rule not in general
                or _ANY_FILE.search(order)
                or any(re.search(stem_pattern(s), subject) for s in stems)
            )
            if (
                applies
                and not _NOT_AN_ORDER.search(order)
                and not re.search("ответ|answer|repl|назыв|имя|name", order)
            ):
                words = next(filter(None, found.groups())).strip()
                yield SetWords(
                    f"{before} {found[0]}", words, bool(_FIRST.search(order)), bool(_LAST.search(order))
                )
