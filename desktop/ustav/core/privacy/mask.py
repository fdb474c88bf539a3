"""A mask puts stand-ins for personal data in a text, and the values back. The history keeps the real ones."""

import re
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from ustav.core.privacy.addresses import addresses_in
from ustav.core.privacy.escapes import unescaped
from ustav.core.privacy.known_values import KnownValues
from ustav.core.privacy.names import NameWord, places_of_names, plain_name, words_of_name
from ustav.core.privacy.numbers import candidates
from ustav.core.privacy.stand_ins import DIGITS, NAME, STAND_IN, as_made, digits_for
from ustav.core.workspace.places import data_directory

_RUN_OF_DIGITS, _LENGTHS = re.compile(r"\d{11,60}"), (16, 12, 11, 10)
# It has a start, an end, a kind, and what all spellings of the value share.
Place = tuple[int, int, str, str]


@dataclass
class Sent:
    """The requests had these values, by their kind."""

    values: dict[str, set[str]] = field(default_factory=dict)
    has_pictures: bool = False


class Mask:
    """One serves a turn and its subagents. It starts with nothing to hide, and that only grows."""

    def __init__(self) -> None:
        self.sent: Sent | None = None
        self._kinds, self._names, self._forms = frozenset[str](), frozenset[str](), frozenset[str]()
        self._known = KnownValues()
        # The first is by value. The others are by stand-in, and `_keys` tells which mean the same.
        self._stand_ins: dict[str, str] = {}
        self._values: dict[str, str] = {}
        self._keys: dict[str, str] = {}
        # A form of a name has each word that it may be of, after the listed name.
        self._words: dict[str, list[tuple[str, NameWord]]] = {}
        # The user's own texts had these: starts of web addresses, here masked, and look-alikes of stand-ins.
        self._addresses: set[str] = set()
        self._look_alikes: set[str] = set()
        self._lock = threading.RLock()

    @property
    def is_on(self) -> bool:
        return bool(self._kinds or self._names)

    def widen(self, kinds: frozenset[str], names: frozenset[str]) -> None:
        with self._lock:
            words = [(name, word) for name in sorted(names - self._names) for word in words_of_name(name)]
            for name, word in words:
                self._forms |= word.forms
                self._decline(self._stand_in(NAME, word.cases[""], word.cases[""]), word)
                for form in word.forms:
                    self._words.setdefault(form, []).append((name, word))
            self._kinds, self._names = self._kinds | kinds, self._names | names

    def learn(self, texts: Iterable[str]) -> None:
        found = (one for text in texts for one in candidates(unescaped(text).text, self._kinds))
        with self._lock:
            self._known.add((one.kind, one.key, one.needs_context) for one in found if one.is_sure)

    def trust(self, texts: Iterable[str]) -> None:
        """These come from the user and their files, and not from the model."""
        for text in texts:
            self._look_alikes.update(map(as_made, STAND_IN.finditer(text)))
            if any(addresses_in(text)):
                self._addresses.update(start for _, start in _in_addresses(self.hide(text)))

    def hide(self, text: str) -> str:
        if not self.is_on:
            return text
        self.learn([text])
        view, pieces, done = unescaped(text), list[str](), 0
        for left, right, kind, key in sorted(
            self._places(view.text), key=lambda place: (place[0], -place[1])
        ):
            start, end = view.in_original(left), view.in_original(right)
            if end > done:  # Of two that overlap, the rest of the second is hidden too.
                value = text[max(start, done) : end]
                made = (
                    self._of_name(value, view.text, left, right)
                    if kind == NAME
                    else self._stand_in(kind, value, key)
                )
                pieces += (text[done:start], made)
                done = end
        return "".join((*pieces, text[done:]))

    def show(self, text: str, escape: Callable[[str], str] = str) -> str:
        """A web address keeps its stand-ins unless the user's texts had it."""
        if not (self.is_on and STAND_IN.search(text)):
            return text
        closed = {place for place, start in _in_addresses(text) if start not in self._addresses}

        def value(found: re.Match[str]) -> str:
            known = self._values.get(as_made(found))
            return found[0] if known is None or found.start() in closed else escape(known)

        return STAND_IN.sub(value, text)

    def holds_stand_in(self, text: str) -> bool:
        return self.is_on and not self._look_alikes.issuperset(map(as_made, STAND_IN.finditer(text)))

    def gains_address(self, old: str, new: str) -> bool:
        """Tell whether a text has gained a web address with a value in it, as it may over several edits."""
        if not (self.is_on and any(addresses_in(new))):
            return False
        before, after = ({start for _, start in _in_addresses(self.hide(text))} for text in (old, new))
        return bool(after - before - self._addresses)

    def count(self, texts: Iterable[str], has_pictures: bool) -> None:
        """Note what a request has, as it leaves."""
        if self.is_on:
            self.sent = sent = self.sent or Sent()
            sent.has_pictures |= has_pictures
            for one in {
                as_made(found) for text in texts for found in STAND_IN.finditer(text)
            } & self._keys.keys():
                sent.values.setdefault(one[1:].partition("-")[0].lower(), set()).add(self._keys[one])

    def _places(self, text: str) -> Iterator[Place]:
        for one in candidates(text, self._kinds):
            if (one.kind, one.key) in self._known:
                yield one.start, one.end, one.kind, one.key
        for run in _RUN_OF_DIGITS.finditer(
            text
        ):  # The model may have written two values with nothing between.
            parts = ((n, run[0][n : n + size]) for size in _LENGTHS for n in range(len(run[0]) - size + 1))
            for start, key in parts:
                for kind in (kind for kind in self._kinds if self._known.is_in_this_chat(kind, key)):
                    yield run.start() + start, run.start() + start + len(key), kind, key
        if self._forms:
            yield from ((*place, NAME, "") for place in places_of_names(text, self._forms))

    def _of_name(self, value: str, text: str, start: int, end: int) -> str:
        """«Петрова» is his in «Ивана Петрова» and hers in «Анна Петрова», so its neighbours decide."""
        form, near = (
            plain_name(text[start:end]),
            re.findall(r"\w+", f"{text[max(0, start - 25) : start]} | {text[end : end + 25]}"),
        )
        neighbours = {
            name
            for word in near
            for name, _ in self._words.get(plain_name(word), ())
            if plain_name(word) != form
        }
        options = [
            (name not in neighbours, plain_name(spelling) != form, place, case, word)
            for name, word in self._words.get(form, ())
            for place, (case, spelling) in enumerate(word.cases.items())
        ]
        if not options:
            return self._stand_in(NAME, value, form)
        *_, case, word = min(options, key=lambda option: option[:3])
        if word.cases[case] == value:
            return _in_case(self._stand_ins[word.cases[""]], case)
        self._decline(own := self._stand_in(NAME, f"\0{value}", word.cases[""], value), word)
        return own

    def _decline(self, stand_in: str, word: NameWord) -> None:
        for case, spelling in word.cases.items():
            self._values.setdefault(_in_case(stand_in, case), spelling)
            self._keys.setdefault(_in_case(stand_in, case), word.cases[""])

    def _stand_in(self, kind: str, value: str, key: str, shown: str = "") -> str:
        with self._lock:
            if value not in self._stand_ins:
                digits = digits_for(value, data_directory())
                made = (f"[{kind.upper()}-{digits[:size]}]" for size in range(DIGITS, len(digits)))
                self._stand_ins[value] = new = next(one for one in made if one not in self._values)
                self._values[new], self._keys[new] = shown or value, key
            return self._stand_ins[value]


def _in_case(stand_in: str, case: str) -> str:
    return f"{stand_in[:-1]}-{case}]" if case else stand_in


def _in_addresses(text: str) -> Iterator[tuple[int, str]]:
    """Give the place of each stand-in that is in a web address, and the address up to its end."""
    for address in addresses_in(text):
        for found in STAND_IN.finditer(text, *address.span()):
            yield found.start(), text[address.start() : found.end()]
