"""A number that only the words beside it gave away is remembered, and stays hidden in other chats.

The file holds keyed digests, and no value.
"""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from ustav.core.privacy.stand_ins import digits_for
from ustav.core.workspace.places import data_directory

DIGITS, MAX_KEPT = 16, 200_000


def _digest(kind: str, key: str) -> str:
    return digits_for(f"{kind} {key}", data_directory())[:DIGITS]


class KnownValues:
    def __init__(self) -> None:
        self._answers: dict[tuple[str, str], bool] = {}

    @cached_property
    def _stored(self) -> set[str]:
        with suppress(OSError):
            return set((data_directory() / "stand-ins.known").read_text("ascii", "replace").split())
        return set()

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
            self._stored.update(new)
            with (
                suppress(OSError),
                (data_directory() / "stand-ins.known").open("a", encoding="ascii") as file,
            ):
                file.write("".join(f"{one}\n" for one in new))
