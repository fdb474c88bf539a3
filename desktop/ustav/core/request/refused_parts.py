"""A server may refuse something in a chat's history, which would then lock the chat for good."""

from collections.abc import Iterator, Sequence

from ustav.core.history.entries import Answer, CallRecord, Ended, Entry, LeftOut, in_view, turn_start
from ustav.core.notices.chat import AnswerRefused
from ustav.core.notices.models import ServerError


def ways_round(history: Sequence[Entry]) -> Iterator[LeftOut]:
    """Give the parts that a refused request may be tried without: its pictures, then the end of a failed turn."""
    if any(isinstance(entry, CallRecord) and entry.result.pictures for entry in in_view(history)):
        yield LeftOut(0, len(history), only_pictures=True)
    # No server has taken what stands after the last answer. The present turn's own part of it has to go as it is.
    turn = turn_start(history)
    answered = next((n for n in range(len(history) - 1, -1, -1) if isinstance(history[n], Answer)), -1)
    endings = (entry.problem for entry in history[answered + 1 : turn] if isinstance(entry, Ended))
    if any(isinstance(problem, ServerError | AnswerRefused) for problem in endings):
        yield LeftOut(answered + 1, turn, only_pictures=False)
