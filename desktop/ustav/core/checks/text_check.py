"""A check on text is about files, answers or both, as its `where` says."""

from typing import Annotated

from ustav.core.checks.check import Check
from ustav.core.checks.parameters import Input, OneText
from ustav.core.checks.subjects import ChangedFile, FinishedTurn
from ustav.core.checks.verdict import IDLE, Verdict
from ustav.core.notices.checks import CheckBadWhere
from ustav.core.notices.notice import Problem, marked

FILES, ANSWERS, BOTH = "files", "answers", "both"
_CHOICES = (
    (FILES, marked("in files")),
    (ANSWERS, marked("in answers")),
    (BOTH, marked("in files and answers")),
)


def _known(typed: str) -> str:
    if (where := typed.strip().lower()) not in (FILES, ANSWERS, BOTH):
        raise Problem(CheckBadWhere(value=typed[:40]))
    return where


class TextCheck(Check, frozen=True, kw_only=True):
    """A kind overrides `check_change` and `check_answer`, and this class calls those that are due."""

    where: Annotated[
        OneText, Input('"files", "answers" or "both"', clean=_known, choices=_CHOICES, label=marked("Where"))
    ] = FILES

    @property
    def is_about_files(self) -> bool:
        return self.where != ANSWERS

    def check_change(self, file: ChangedFile) -> Verdict:
        raise NotImplementedError

    def check_answer(self, answer: str) -> Verdict:
        raise NotImplementedError

    def check_file(self, file: ChangedFile) -> Verdict:
        return self.check_change(file) if self.is_about_files else IDLE

    def check_turn(self, turn: FinishedTurn) -> Verdict:
        return (
            self.check_answer(turn.answer)
            if self.where != FILES and turn.answer and turn.is_for_user
            else IDLE
        )
