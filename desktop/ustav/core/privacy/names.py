"""Each word of a listed name is known in all its grammatical cases, so that a model can ask for any."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from ustav.core.late_patterns import late_pattern
from ustav.core.workspace.word_forms import readings
from ustav.core.workspace.words import folded

CASES = {"nomn": "", "gent": "gen", "datv": "dat", "accs": "acc", "ablt": "ins", "loct": "prep"}
LETTERS = late_pattern(r"[^\W\d_](?:[^\W\d_]|[\u0300-\u036f\u00ad])*")
# Names of files run words together, as in «ПетровИИ».
_WORD = late_pattern(
    rf"[A-ZА-ЯЁ][a-zа-яё]+(?=[A-ZА-ЯЁ])|[A-ZА-ЯЁ]+(?=[A-ZА-ЯЁ][a-zа-яё]{{2}})|{LETTERS.pattern}"
)
_TITLES = late_pattern("(?i)ооо|[пзо]?ао|ип|нко|ано|mrs?|ms|dr|ltd|llc|inc|the|of|and|v[ao]n|de")
_ENGLISH_WORDS = late_pattern(
    "will|may|mark|bill|rose|grant|brown|white|black|green|young|king|hill|wood|page|price|long"
)
# The dictionary lacks many surnames, and they all follow a few patterns.
_ENDINGS = (
    ("([оеё]в|[иы]н)$", "", ("а", "у", "а", "ым", "е")),
    ("([оеё]в|[иы]н)а$", "а", ("ой", "ой", "у", "ой", "ой")),
    ("[сц]кий$", "ий", ("ого", "ому", "ого", "им", "ом")),
    ("[сц]кая$", "ая", ("ой", "ой", "ую", "ой", "ой")),
)
_ANY_ENDING = ("", "а", "я", "у", "ю", "е", "и", "ы", "ом", "ем", "ой", "ей", "ым", "ых", "ыми")


class NameWord(Struct, frozen=True):
    """`cases` has its spelling by a case's short name. `forms` has all that is hidden, folded."""

    cases: dict[str, str]
    forms: frozenset[str]


def plain_name(word: str) -> str:
    return re.sub(r"[\u0300-\u036f\u00ad]", "", folded(word))


def _in_latin(word: str) -> str:
    """The usual ways to spell a Russian name in Latin letters all come to this."""
    from anyascii import anyascii

    letters = re.sub("[yj]", "i", anyascii(word).lower()).replace("x", "ks").replace("kh", "h")
    return re.sub(r"(.)\1", r"\1", re.sub("i?'?i[oe]|'", lambda found: "e" * (found[0] != "'"), letters))


def _is_ordinary(word: str) -> bool:
    common = (one.is_known and not {"Name", "Surn", "Patr"} & one.tag.grammemes for one in readings(word)[:1])
    return bool(_ENGLISH_WORDS.fullmatch(word)) or len(word) <= 2 or any(common)


@lru_cache(maxsize=4096)
def places_of_names(text: str, forms: frozenset[str]) -> tuple[tuple[int, int], ...]:
    """In small letters, a word such as «вера» counts only beside another of a name."""

    def is_listed(word: str) -> bool:
        # A login may start with an initial.
        spellings = (word, *[word[1:]] * (len(word) > 5)) if word.isascii() and len(word) > 3 else ()
        return plain_name(word) in forms or any(f"={_in_latin(one)}" in forms for one in spellings)

    listed = set(filter(is_listed, set(_WORD.findall(text))))
    found = [one for one in _WORD.finditer(text) if one[0] in listed] if listed else []
    starts, ends = {one.start() for one in found}, {one.end() for one in found}

    def is_name(one: re.Match[str]) -> bool:
        is_paired = one.start() - 1 in ends or one.end() + 1 in starts
        in_file_name = "_" in text[max(0, one.start() - 1) : one.end() + 1] or re.match(
            r"\.[a-z]", text[one.end() : one.end() + 2]
        )
        return not one[0].islower() or is_paired or bool(in_file_name) or not _is_ordinary(plain_name(one[0]))

    return tuple(one.span() for one in found if is_name(one))


def _declined(word: str, gender: str) -> dict[str, str]:
    proper = [
        one
        for one in readings(plain_name(word))
        if one.is_known and one.tag.case == "nomn" and {"Name", "Patr"} & one.tag.grammemes
    ]
    by_ending = next((one for one in _ENDINGS if re.search(one[0], word.lower())), None)
    if one := next((one for one in proper if gender in ("", one.tag.gender)), None):
        made = {short: one.inflect({case}) for case, short in CASES.items()}
        return {short: form.word.capitalize() if form else word for short, form in made.items()} | {"": word}
    if by_ending:
        return dict(
            zip(
                CASES.values(),
                (word, *(word.removesuffix(by_ending[1]) + one for one in by_ending[2])),
                strict=True,
            )
        )
    if gender == "masc" and re.search("[бвгдзклмнпрстф]$", word) and not re.search("[еоё]к$", word):
        return dict(zip(CASES.values(), (word + one for one in ("", "а", "у", "а", "ом", "е")), strict=True))
    return dict.fromkeys(CASES.values(), word)


def _forms(word: str) -> Iterator[str]:
    yield (plain := plain_name(word))
    yield from [f"={_in_latin(plain)}"] * (not plain.isascii())
    own = [one for one in readings(plain) if one.tag.POS in ("NOUN", "ADJF")]
    proper = [one for one in own if {"Name", "Surn", "Patr"} & one.tag.grammemes]
    # «Петров» is a surname, and no form of «Пётр».
    proper = [one for one in proper if one.tag.case == "nomn"] or proper
    yield from (
        folded(form.word)
        for one in proper or own[:1]
        for form in one.lexeme
        if form.word[:2] == one.word[:2] or proper
    )
    if readings(plain) and len(plain) > 3 and not any(one.is_known for one in proper):
        stem = re.sub("[аяйь]$", "", plain)
        yield from (stem + ending for ending in _ANY_ENDING)


@lru_cache(maxsize=1000)
def words_of_name(name: str) -> tuple[NameWord, ...]:
    words = [word for word in LETTERS.findall(name) if len(word) > 1 and not _TITLES.fullmatch(word)]
    first_names = (
        one
        for word in words
        for one in readings(plain_name(word))[:1]
        if {"Name", "Patr"} & one.tag.grammemes
    )
    gender = next((str(one.tag.gender) for one in first_names if one.tag.gender), "")
    declined = ((word, _declined(word, gender)) for word in words)
    return tuple(
        NameWord(cases, frozenset((*_forms(word), *map(plain_name, cases.values()))))
        for word, cases in declined
    )
