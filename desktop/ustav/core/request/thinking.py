"""Some servers leave a model's thinking in its text, between `<think>` tags."""

from collections.abc import Iterator

from ustav.core.models.messages import ReasoningDelta, TextDelta

OPENING, CLOSING = "<think>", "</think>"


class ThinkingSplitter:
    """Only tags at the very start count: an answer may also speak of them."""

    def __init__(self) -> None:
        self.found = False
        self._is_answering = False
        self._held = ""

    def take(self, text: str) -> Iterator[TextDelta | ReasoningDelta]:
        """A tag may be cut between two pieces, so what could be its start is held back."""
        self._held += text
        if not (self.found or self._is_answering):
            if (start := self._held.lstrip()).startswith(OPENING):
                self.found, self._held = True, start.removeprefix(OPENING)
            elif OPENING.startswith(start):
                return
            else:
                self._is_answering = True
        if not self._is_answering:
            thought, closing, rest = self._held.partition(CLOSING)
            end = len(thought) if closing else max(0, len(thought) - len(CLOSING))
            self._is_answering, self._held = bool(closing), rest + thought[end:]
            yield from [ReasoningDelta(thought[:end])] * bool(end)
        if self._is_answering:
            yield from self.finish()

    def finish(self) -> Iterator[TextDelta | ReasoningDelta]:
        text, self._held = self._held, ""
        if text:
            yield ReasoningDelta(text) if self.found and not self._is_answering else TextDelta(text)
