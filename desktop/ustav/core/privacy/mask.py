"""A mask puts stand-ins for personal data in a text, and the values back. The history keeps the real ones."""

import re
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from ustav.core.privacy.names import LETTERS, NameWord, plain_name, words_of_name
from ustav.core.privacy.numbers import candidates
from ustav.core.privacy.stand_ins import DIGITS, NAME, STAND_IN, as_made, digits_for
from ustav.core.workspace.places import data_directory

_ADDRESS = re.compile(r"(?i)(?:\b[a-z][a-z\d+]{1,9}://|\bwww\.|(?<=[(\"'=])//)[^\s\"'<>«»|]*")
_AFTER_ADDRESS = ").,;:!?*`"


@dataclass
class Sent:
    """The requests had these stand-ins, by their kind."""

    values: dict[str, set[str]] = field(default_factory=dict)
    has_pictures: bool = False


@lru_cache(maxsize=4096)
def _places_of_names(text: str, forms: frozenset[str]) -> tuple[tuple[int, int], ...]:
    # «Ли» is a name, and «ли» is not.
    named = {
        word
        for word in set(LETTERS.findall(text))
        if plain_name(word) in forms and (len(word) > 2 or not word.islower())
    }
    return tuple(found.span() for found in LETTERS.finditer(text) if found[0] in named) if named else ()


class Mask:
    """One serves a turn and its subagents. It starts with nothing to hide, and that only grows."""

    def __init__(self) -> None:
        self.sent: Sent | None = None
        self._kinds, self._names, self._forms = frozenset[str](), frozenset[str](), frozenset[str]()
        # A number that was told by a word beside it has to stay hidden where the model repeats it alone.
        self._known: set[tuple[str, str]] = set()
        self._stand_ins: dict[str, str] = {}
        self._values: dict[str, str] = {}
        # The user's own texts had these: web addresses, here masked, and look-alikes of stand-ins.
        self._addresses: set[str] = set()
        self._look_alikes: set[str] = set()
        self._lock = threading.RLock()

    @property
    def is_on(self) -> bool:
        return bool(self._kinds or self._names)

    def widen(self, kinds: frozenset[str], names: frozenset[str]) -> None:
        with self._lock:
            for word in (word for name in sorted(names - self._names) for word in words_of_name(name)):
                self._add_name(word)
            self._kinds, self._names = self._kinds | kinds, self._names | names

    def learn(self, texts: Iterable[str]) -> None:
        for text in texts:
            self._known.update((one.kind, one.key) for one in candidates(text, self._kinds) if one.is_sure)

    def trust(self, texts: Iterable[str]) -> None:
        """These come from the user and their files, and not from the model."""
        for text in texts:
            self._look_alikes.update(map(as_made, STAND_IN.finditer(text)))
            if _ADDRESS.search(text):
                self._addresses.update(
                    one.rstrip(_AFTER_ADDRESS) for one in _ADDRESS.findall(self.hide(text))
                )

    def hide(self, text: str) -> str:
        if not self.is_on:
            return text
        self.learn([text])
        pieces, done = list[str](), 0
        for start, end, kind in sorted(self._places(text), key=lambda place: (place[0], -place[1])):
            if end > done:  # Of two that overlap, the rest of the second is hidden too.
                pieces += (text[done:start], self._stand_in(kind, text[max(start, done) : end]))
                done = end
        return "".join((*pieces, text[done:]))

    def show(self, text: str, escape: Callable[[str], str] = str) -> str:
        """A web address keeps its stand-ins unless the user's texts had it: a click would send them out."""
        if not (self.is_on and STAND_IN.search(text)):
            return text
        addresses = [
            one for one in _ADDRESS.finditer(text) if one[0].rstrip(_AFTER_ADDRESS) not in self._addresses
        ]
        closed = {place for one in addresses for place in range(*one.span())}

        def value(found: re.Match[str]) -> str:
            known = self._values.get(as_made(found))
            return found[0] if known is None or found.start() in closed else escape(known)

        return STAND_IN.sub(value, text)

    def holds_stand_in(self, text: str) -> bool:
        return self.is_on and not self._look_alikes.issuperset(map(as_made, STAND_IN.finditer(text)))

    def count(self, texts: Iterable[str], has_pictures: bool) -> None:
        """Note what a request has, as it leaves."""
        if self.is_on:
            self.sent = sent = self.sent or Sent()
            sent.has_pictures |= has_pictures
            for stand_in in {
                as_made(found) for text in texts for found in STAND_IN.finditer(text)
            } & self._values.keys():
                kind, digits = stand_in[1:-1].split("-")[:2]
                sent.values.setdefault(kind.lower(), set()).add(digits)

    def _places(self, text: str) -> Iterator[tuple[int, int, str]]:
        yield from (
            (one.start, one.end, one.kind)
            for one in candidates(text, self._kinds)
            if (one.kind, one.key) in self._known
        )
        if self._forms:
            yield from ((*place, NAME) for place in _places_of_names(text, self._forms))

    def _add_name(self, word: NameWord) -> None:
        self._forms |= word.forms
        self._stand_ins.pop(
            word.cases[""], None
        )  # «Иванова» may be listed after «Иванов», whose form it is too.
        base = self._stand_in(NAME, word.cases[""])
        for case, spelling in word.cases.items():
            stand_in = f"{base[:-1]}-{case}]" if case else base
            self._values.setdefault(stand_in, spelling)
            if self._values[stand_in] == spelling:
                self._stand_ins.setdefault(spelling, stand_in)

    def _stand_in(self, kind: str, value: str) -> str:
        with self._lock:
            if value not in self._stand_ins:
                digits = digits_for(value, data_directory())
                made = (f"[{kind.upper()}-{digits[:size]}]" for size in range(DIGITS, len(digits)))
                self._stand_ins[value] = next(
                    one for one in made if self._values.setdefault(one, value) == value
                )
            return self._stand_ins[value]
