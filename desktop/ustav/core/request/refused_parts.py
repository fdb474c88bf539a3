"""A server may refuse something in a chat's history, which would then lock the chat for good."""

from collections.abc import Iterator, Sequence

from ustav.core.history.entries import Answer, CallRecord, Ended, Entry, LeftOut, in_view, turn_start
from ustav.core.notices.chat import AnswerRefused
from ustav.core.notices.models import ServerError


def ways_round(history: Sequence[Entry]) -> Iterator[LeftOut]:
    """Give the parts that a refused request may be tried without, the least loss first."""
    if any(isinstance(entry, CallRecord) and entry.result.pictures for entry in in_view(history)):
        yield LeftOut(0, len(history), only_pictures=True)
    turn = turn_start(history)
    answered = next((n for n in range(len(history) - 1, -1, -1) if isinstance(history[n], Answer)), -1)
    endings = (entry.problem for entry in history[answered + 1 : turn] if isinstance(entry, Ended))
    if any(isinstance(problem, ServerError | AnswerRefused) for problem in endings):
        # No server has taken the last answer or what follows it. Another model may refuse what is older too.
        # The present turn has to go as it is.
        starts = answered + 1, max(answered, 0), turn_start(history[: answered + 1]), 0
        yield from (LeftOut(start, turn, only_pictures=False) for start in dict.fromkeys(starts))
