"""An inventory holds the names of a folder's files, for the doctor to look things up in."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property

from ustav.core.workspace.patterns import from_the_folder, matches


class Inventory:
    """A folder's files are kept as one text, a line each, so a word is found without a look at each name."""

    def __init__(self, lines: str) -> None:
        self._lines = unicodedata.normalize("NFC", lines) + "\n"

    def holding(self, word: str) -> Iterator[str]:
        """The word may start or end with a line's end."""
        place = 0
        while 0 <= (place := self._lines.find(word, place)) < len(self._lines) - 1:
            end = self._lines.index("\n", place + 1)
            yield self._lines[self._lines.rindex("\n", 0, place + 1) + 1 : end]
            place = end

    def named(self, name: str) -> list[str]:
        """Return the files of that name."""
        return self._by_name.get(name, [])

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for path in self._lines.split("\n"):
            paths.setdefault(path.rpartition("/")[2], []).append(path)
        return paths | {"": []}

    def has_match(self, pattern: str) -> bool:
        import bracex

        for single in bracex.iexpand(from_the_folder(pattern), keep_escapes=True):
            clue = max(re.split(r"\*\*/?|/\*\*|[*?\\]|\[.*\]", single), key=len)
            if any(matches([pattern], path) for path in self.holding(clue)):
                return True
        return False
