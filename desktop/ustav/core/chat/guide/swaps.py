"""A small model stops after the first file. The guide learns the change there, and takes it further."""

import re
from collections.abc import Sequence

from msgspec import Struct

from ustav.core.chat.guide.ranking import EMAIL, PHONE, UserFile, words_of
from ustav.core.chat.guide.scope import Scope
from ustav.core.chat.guide.sifting import TOKEN, difference
from ustav.core.workspace.words import folded

# «Замени А на Б» is about А wherever it is. «У Петрова замени А на Б» is not.
_OF_A_WORD = re.compile(
    r"(?:^|[.!] )(?:замени|переименуй|replace|rename)\w* (?:\S+ ){1,4}(?:на|в|with|to) (?:\S+ ?){1,4}$"
    r"|\b(?:переименова[лн]|теперь называ|renamed|now called)"
)


_LABEL = re.compile(
    r"\b(?:тел|номер|почт|адрес|звон|пиш|контакт|phone|tel|e?-?mail|address|contact|call|write)\w*"
)


class Swaps(Struct, frozen=True):
    # These old words mean one thing wherever they stand, and each has its new ones.
    certain: dict[str, str]
    # These may mean something else in another place, as a time or a price may, so the model decides.
    doubtful: list[str]

    @property
    def old_words(self) -> list[str]:
        return [*self.certain, *self.doubtful]

    def applied(self, line: str) -> str:
        """Put the new words where the old ones stand whole, unless the new ones are there already."""
        if not any(old in line for old in self.certain):
            return line
        known = sorted({*self.certain, *filter(None, self.certain.values())}, key=len, reverse=True)
        either = rf"(?<![\w@])(?<!\w[.-])(?:{'|'.join(map(re.escape, known))})(?![\w@])"
        return re.sub(either, lambda found: self.certain.get(found[0], found[0]), line)

    def may_concern(self, file: UserFile) -> bool:
        return any(map(self._is_in, file.lines))

    def kept_of(self, old: Sequence[str], new: Sequence[str]) -> list[str]:
        """In a further file the model may change only a line that has the old words."""
        if len(old) != len(new):
            return list(old)
        return [now if self._is_in(was) else was for was, now in zip(old, new, strict=True)]

    def _is_in(self, line: str) -> bool:
        """A name may stand in another grammatical form."""
        names = (old for old in self.certain if re.search("[а-я]{3}", old))
        return (
            self.applied(line) != line
            or any(re.search(rf"(?<!\w){re.escape(old)}(?!\w)", line) for old in self.doubtful)
            or any(
                all(word.search(folded(line)) for word in words_of(name)) for name in names if words_of(name)
            )
        )


def swaps_between(old: Sequence[str], new: Sequence[str], scope: Scope) -> Swaps:
    """Return those changes of the first file that the request wants in other places too."""
    swaps, request = Swaps({}, []), folded(scope.request)
    for was, now in ((was, now) for was, now in zip(old, new, strict=True) if was != now):
        before, gone, come, _ = difference(was, now)
        if not gone.strip():
            continue
        if whole := _address_around(was, len(before), len(before) + len(gone)):
            start, end = whole
            if scope.is_wide or not (scope.is_named or _is_singled_out(was[:start] + was[end:], request)):
                swaps.certain[was[start:end]] = (
                    was[start : len(before)] + come + was[len(before) + len(gone) : end]
                )
            continue
        gone, come = _with_neighbours(before, gone, come)
        is_name = bool(re.search(r"[^\W\d]{4}|^(?:19|20)\d\d$", gone))
        is_quoted = all(word.search(request) for word in words_of(gone))
        if is_name and is_quoted and (scope.is_wide or (not scope.is_named and _OF_A_WORD.search(request))):
            swaps.certain[gone] = come
        elif scope.is_wide:
            swaps.doubtful.extend(_signs(gone, come, request))
    return swaps


def _signs(gone: str, come: str, request: str) -> list[str]:
    """Return what a further line must have. Of «Олег Сизов» that is the word that the request gives."""
    tokens = [one for one in TOKEN.findall(gone) if len(one) > 1 and one not in TOKEN.findall(come)]
    words, numbers = ([one for one in tokens if one.isalpha() is kind] for kind in (True, False))
    given = [one for one in words if any(word.search(request) for word in words_of(one))]
    return [*numbers, *given] or [gone]


def _is_singled_out(line: str, request: str) -> bool:
    """The request says whose phone or address it is, and another may have the same."""
    return any(word.search(_LABEL.sub(" ", folded(line))) for word in words_of(re.sub(r"\d+", " ", request)))


def _address_around(line: str, start: int, end: int) -> tuple[int, int] | None:
    """Return the place of the phone number or mail address that the change is within."""
    spans = (found.span() for found in re.finditer(f"{EMAIL}|{PHONE}", line))
    return next(((left, right) for left, right in spans if left <= start and end <= right), None)


def _with_neighbours(before: str, gone: str, come: str) -> tuple[str, str]:
    """A short number, such as that of a house, is known by the word before it."""
    is_bare = re.fullmatch(r"\d{1,3}\w?", gone)
    left = found[0] if is_bare and (found := re.search(r"[^\W\d]{4,}\W{1,3}(?:\w\. ?)?$", before)) else ""
    return left + gone, left + come
