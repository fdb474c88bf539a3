"""A message may lean on the one before it, or bring its own text. Its words alone would then mislead."""

import re
from collections.abc import Sequence

from ustav.core.chat.guide.ranking import Ranking, UserFile
from ustav.core.chat.guide.wishes import Kind, Wish
from ustav.core.history.entries import CallRecord, Entry, UserMessage, turn_entries, turn_start

EDITS = (Kind.CHANGE, Kind.SET, Kind.ADD, Kind.REMOVE)
PASTED_LETTERS, EARLIER_LETTERS = 80, 300
_BEFORE_PASTED = re.compile(r":\s|\n")
_POINTING_BACK = re.compile(
    r"(?i)^\W*(?:и|а|ещ[её]|and|also|now)\b|\b(?:тоже|туда|там же|too|there|as well)\b"
    r"|^\W*\w+ (?:его|е[её]|их|это|it|that|them)\b"
)


def in_context(wish: Wish, files: Sequence[UserFile], history: Sequence[Entry]) -> Wish:
    if wish.kind not in EDITS:
        return wish
    order, *pasted = _BEFORE_PASTED.split(wish.text, maxsplit=1)
    is_pasted = wish.kind is Kind.CHANGE and pasted and len(pasted[0]) > PASTED_LETTERS
    if is_pasted and re.search(r"(?i)ошибк|текст|перепи|фраз|text|grammar|this|rewrite", order):
        return wish if Ranking(order, files).best_named() else Wish(Kind.ANSWER, wish.text)
    before = history[: turn_start(history)]
    if not before or not isinstance(earlier := before[start := turn_start(before)], UserMessage):
        return wish
    ranking = Ranking(re.sub(r"\d+", " ", wish.text), files)
    if ranking.best_named() or (ranking.files and not _POINTING_BACK.search(wish.text)):
        return wish
    records = [entry for entry in turn_entries(before, start) if isinstance(entry, CallRecord)]
    changed = [change.path for record in records for change in record.changes if change.after]
    if names := [file.name for file in files if file.path in changed]:
        # With no word of its own for the place, it is about what was just done.
        context = f"(Before this: {earlier.text[:EARLIER_LETTERS]}) " * (
            not ranking.files and wish.kind is not Kind.ADD
        )
        return Wish(wish.kind, f"{context}{names[-1]}: {wish.text}")
    # «Перепиши короче» is about the answer, and «поменяй на 150» is about what the question was.
    if wish.kind is Kind.CHANGE and not re.search(r"\d", wish.text):
        return wish if ranking.files else Wish(Kind.ANSWER, wish.text)
    return Wish(wish.kind, f"{earlier.text[:EARLIER_LETTERS]} {wish.text}")
