"""A small model can fall into repeating itself, and would go on to the end of its context."""

from ustav.core.notices.chat import ModelRepeats
from ustav.core.notices.notice import Problem

# A table or a form may repeat a line a few times, and a rule of dashes is short.
LEAST_REPEATS, LEAST_LETTERS, LONGEST_PERIOD = 6, 600, 1000
LETTERS_BETWEEN_LOOKS = 200


class RepetitionWatch:
    def __init__(self) -> None:
        self._tail, self._unseen = "", 0

    def note(self, text: str) -> None:
        """Raise once the reply has ended in the same piece too many times."""
        for start in range(0, len(text), LETTERS_BETWEEN_LOOKS):
            self._add(text[start : start + LETTERS_BETWEEN_LOOKS])

    def _add(self, text: str) -> None:
        self._tail = (self._tail + text)[-LEAST_REPEATS * LONGEST_PERIOD :]
        self._unseen += len(text)
        if self._unseen < LETTERS_BETWEEN_LOOKS:
            return
        self._unseen, tail = 0, self._tail
        for period in range(1, LONGEST_PERIOD + 1):
            span = max(LEAST_LETTERS, LEAST_REPEATS * period)
            if span <= len(tail) and tail[-span:-period] == tail[period - span :]:
                raise Problem(ModelRepeats())
