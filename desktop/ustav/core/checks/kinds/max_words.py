"""`maxWords` limits the length of files and answers."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from ustav.core.checks.parameters import Input, Number
from ustav.core.checks.subjects import ChangedFile, Finding, StoredFile
from ustav.core.checks.text_check import TextCheck
from ustav.core.checks.verdict import HELD, IDLE, Outcome, Verdict, broken
from ustav.core.notices.checks import AnswerBreach, Breach, WasSoAlready
from ustav.core.notices.notice import Notice, marked

_WORD = re.compile(r"[^\W_][^\s|]*")


class FileTooWordy(Breach, tag="file_too_wordy"):
    path: Path
    count: int
    limit: int
    says = marked("The rule “{rule}” limits the words in {path} to {limit}, and it comes to {count}.")
    advice = (
        'The user\'s rule "{rule}" allows {limit} words in {path}, and it comes to {count}. Make it shorter.'
    )


class AnswerTooWordy(AnswerBreach, tag="answer_too_wordy"):
    count: int
    limit: int
    says = marked("Words in the answer: {count}, with {limit} allowed.")
    advice = "Your answer has {count} words, and may have {limit}. Write it again, much shorter."


class TooWordy(Notice, tag="too_wordy"):
    count: int
    limit: int
    says = marked("Words: {count}, with {limit} allowed")


def _count(text: str) -> int:
    """As in Word, a word is what stands between spaces. A dash or a bullet is none."""
    return _WORD.subn("", text)[1]


class MaxWords(TextCheck, frozen=True):
    key = "maxWords"
    title = marked("No more words than this")
    hint = marked("The agent has to shorten what is longer.")
    does = "Refuses an edit that leaves the file over the limit and longer than it was"
    does_not = "Refuse an edit that makes a long file no longer"

    limit: Annotated[Number, Input("the most words that a text may have", "100")]

    def check_change(self, file: ChangedFile) -> Verdict:
        if file.deleted or (file.same_content and file.was_moved) or file.is_service():
            return IDLE
        if (count := _count(file.new_text)) <= self.limit:
            return HELD
        has_grown = count > _count(file.old_text)
        return (
            broken(FileTooWordy(path=file.path, count=count, limit=self.limit))
            if has_grown
            else Verdict(Outcome.IDLE, WasSoAlready(path=file.path))
        )

    def check_answer(self, answer: str) -> Verdict:
        count = _count(answer)
        return broken(AnswerTooWordy(count=count, limit=self.limit)) if count > self.limit else HELD

    def check_stored(self, file: StoredFile) -> Iterator[Finding]:
        if not file.is_service and (count := _count(file.text())) > self.limit:
            yield Finding(TooWordy(count=count, limit=self.limit), str(count))
