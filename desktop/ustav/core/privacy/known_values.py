"""A number that only the words beside it gave away is remembered, and stays hidden in other chats.

The file holds keyed digests, and no value. If it cannot be read or written, nothing is sent.
"""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from ustav.core.privacy.stand_ins import digits_for
from ustav.core.workspace.files import explained, read_if_present
from ustav.core.workspace.places import data_directory

DIGITS, MAX_KEPT = 16, 200_000


def _path() -> Path:
    return data_directory() / "stand-ins.known"


def _digest(kind: str, key: str) -> str:
    return digits_for(f"{kind} {key}", data_directory())[:DIGITS]


class KnownValues:
    def __init__(self) -> None:
        self._answers: dict[tuple[str, str], bool] = {}

    @cached_property
    def _stored(self) -> set[str]:
        return set((read_if_present(_path()) or b"").decode("ascii", "replace").split())

    def __contains__(self, value: tuple[str, str]) -> bool:
        if value not in self._answers:
            self._answers[value] = bool(self._stored) and _digest(*value) in self._stored
        return self._answers[value]

    def is_in_this_chat(self, kind: str, key: str) -> bool:
        return self._answers.get((kind, key), False)

    def add(self, values: Iterable[tuple[str, str, bool]]) -> None:
        """The last of each three tells whether it has to be stored."""
        new = set()
        for kind, key, needs_context in values:
            if needs_context and not self._answers.get((kind, key)):
                new.add(_digest(kind, key))
            self._answers[kind, key] = True
        if new and (new := new - self._stored) and len(self._stored) < MAX_KEPT:
            with explained(_path()), _path().open("a", encoding="ascii") as file:
                file.write("".join(f"{one}\n" for one in new))
            self._stored.update(new)
