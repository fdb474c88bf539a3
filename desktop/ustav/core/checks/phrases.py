"""A word or phrase is found here in any grammatical form and letter case, and never inside another word."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from ustav.core.late_patterns import late_pattern
from ustav.core.workspace.word_forms import agree, forms_of, is_other_noun, readings
from ustav.core.workspace.words import folded

# Soft hyphens, marks of stress and joiners stand inside words, where no reader sees them.
_UNSEEN = "\u00ad\u200b\u200c\u200d\u2060\u0301"
WORD = late_pattern(rf"[^\W\d_]+(?:[{_UNSEEN}]+[^\W\d_]*|_+[^\W_]+)*|\d+")
_WITHOUT_UNSEEN = str.maketrans("", "", _UNSEEN)
# One of these is typed with the wrong layout, and looks the same.
_AS_RUSSIAN = str.maketrans("aceopxykmhtb", "асеорхукмнтв")
_SPACING = late_pattern(r"[\s*_\-‑]+")
# The word starts a compound, as in «клиент-банк», or is a part of an address or a file's name.
_GOES_ON = late_pattern(
    r"(?i)[-‑][^\W\d_]|[\w.+-]{0,64}@\w|[\w-]{0,64}\.(?:docx?|xlsx?|pdf|md|txt|csv|rtf|odt|ru|com|org|net)\b"
)
_IN_ADDRESS = late_pattern(r"(?:https?://|www\.|\w@|\w\.[a-z]{2,6}/|:\\)\S*\Z")
ADDRESS_LETTERS = 200
_LONGER = {"с": ("со",), "в": ("во",), "к": ("ко",), "о": ("об", "обо")}


@lru_cache(maxsize=100_000)
def plain_word(word: str) -> str:
    plain = folded(word.translate(_WITHOUT_UNSEEN))
    return plain.translate(_AS_RUSSIAN) if re.search("[а-я]", plain) else plain


def _signs(gap: str) -> str:
    return _SPACING.sub("", gap).replace("’", "'")


class Phrase:
    def __init__(self, typed: str) -> None:
        found = list(WORD.finditer(typed))
        # "IT" is not "it".
        self._exact = typed if re.fullmatch("[A-Z]{2,3}", typed) else ""
        self.words = [plain_word(one[0]) for one in found]
        self._gaps = [_signs(gap) for gap in WORD.split(typed)]
        # A preposition fixes the case of what follows: «в рамках» is not «в рамку».
        self._is_fixed = len(found) > 1 and any(one.tag.POS == "PREP" for one in readings(self.words[0])[:1])
        self.forms = [
            frozenset((word, *_LONGER.get(word, ())) if self._is_fixed else forms_of(word))
            for word in self.words
        ]

    def usual_forms(self) -> list[tuple[str, ...]]:
        return [(word,) if self._is_fixed else forms_of(word, with_rare=False) for word in self.words]

    def starts_at(self, place: int, words: Sequence[re.Match[str]]) -> bool:
        own, text = words[place : place + len(self.forms)], words[place].string
        if len(own) < len(self.forms) or any(
            plain_word(a[0]) not in b for a, b in zip(own, self.forms, strict=True)
        ):
            return False
        gaps = [text[a.end() : b.start()] for a, b in pairwise(own)]
        start, end = own[0].start(), own[-1].end()
        return (
            list(map(_signs, gaps)) == self._gaps[1:-1]
            # A line may wrap inside a phrase, and a new paragraph starts with a capital.
            and not any(
                "\n" in gap and (gap.count("\n") > 1 or word[0].istitle())
                for gap, word in zip(gaps, own[1:], strict=True)
            )
            and (not self._exact or text[start:end] == self._exact)
            and text.endswith(self._gaps[0], 0, start)
            and text[end : end + 9].lstrip(" \u00a0").startswith(self._gaps[-1].rstrip("."))
            and not _GOES_ON.match(text, end)
            and not _IN_ADDRESS.search(text[max(0, start - ADDRESS_LETTERS) : start])
            and not (len(own) == 1 and self._is_homonym(place, words))
        )

    def _is_homonym(self, place: int, words: Sequence[re.Match[str]]) -> bool:
        """«Данные документы» has the adjective, and «данные клиента» and «личные данные» have the noun."""
        found = words[place]
        if not is_other_noun(form := plain_word(found[0]), self.words[0]):
            return False
        before = words[place - 1] if place else found
        after = words[place + 1] if place + 1 < len(words) else found
        is_described = (
            found.string[before.end() : found.start()].isspace()
            and agree(plain_word(before[0]), form)
            and not any("Apro" in one.tag for one in readings(plain_word(before[0])))
        )
        is_followed = found.string[found.end() : after.start()].isspace()
        following = plain_word(after[0])
        # «Данные организации» may be either, and an edit is not refused on a guess.
        may_own = any(
            one.tag.POS == "NOUN" and (one.tag.case, one.tag.number) == ("gent", "sing")
            for one in readings(following)
        )
        return is_described or may_own or not (is_followed and agree(form, following, self.words[0]))


@lru_cache(maxsize=1000)
def phrase_of(typed: str) -> Phrase:
    return Phrase(typed)


def places_of(phrases: Sequence[str], text: str) -> Iterator[tuple[str, int, int]]:
    """Give each phrase that is found, with its start and its end, in the order of the text."""
    present = set(map(plain_word, set(WORD.findall(text))))
    starts: dict[str, list[str]] = {}
    for typed in dict.fromkeys(phrases):
        if not any(map(present.isdisjoint, forms := phrase_of(typed).forms)):
            for form in forms[0] & present:
                starts.setdefault(form, []).append(typed)
    words = list(WORD.finditer(text)) if starts else []
    for place, word in enumerate(words):
        for typed in starts.get(plain_word(word[0]), ()):
            if (phrase := phrase_of(typed)).starts_at(place, words):
                yield typed, word.start(), words[place + len(phrase.forms) - 1].end()
