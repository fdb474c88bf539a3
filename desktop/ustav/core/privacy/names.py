"""Each word of a listed name is known in all its grammatical cases, so that a model can ask for any."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from ustav.core.workspace.word_forms import readings
from ustav.core.workspace.words import folded

CASES = {"nomn": "", "gent": "gen", "datv": "dat", "accs": "acc", "ablt": "ins", "loct": "prep"}
LETTERS = re.compile(r"[^\W\d_](?:[^\W\d_]|[\u0300-\u036f\u00ad])*")
_TITLES = frozenset("ооо ао пао зао оао ип нко ано mr mrs ms dr ltd llc inc the of and van von de".split())  # noqa: SIM905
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
    from anyascii import anyascii

    yield from (
        plain := plain_name(word),
        latin := anyascii(plain),
        latin.replace("iy", "y"),
        latin.replace("kh", "h"),
    )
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
    words = [word for word in LETTERS.findall(name) if len(word) > 1 and word.lower() not in _TITLES]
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
