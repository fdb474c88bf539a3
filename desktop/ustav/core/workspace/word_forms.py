"""A word's grammatical forms come from a dictionary for Russian, and from rules for English."""

import re
import threading
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from ustav.core.workspace.words import folded

_RUSSIAN = re.compile("[а-я]+")
_RARE = frozenset(("Infr", "Erro", "Dist", "Arch", "Cmp2", "Abbr", "V-oy", "V-ey", "V-ej", "V-be"))
_IRREGULAR = [
    frozenset(forms.split("/"))
    for forms in """be/am/is/are/was/were/been/being have/has/had do/does/did/done go/went/gone child/children
    person/people man/men woman/women buy/bought pay/paid sell/sold send/sent write/wrote/written make/made
    take/took/taken give/gave/given say/said tell/told get/got/gotten think/thought keep/kept build/built
    lose/lost bring/brought begin/began/begun choose/chose/chosen break/broke/broken spend/spent lend/lent
    seek/sought hold/held know/knew/known speak/spoke/spoken deal/dealt drive/drove/driven run/ran
    undertake/undertook/undertaken forbid/forbade/forbidden withdraw/withdrew/withdrawn criterion/criteria
    cheap/cheaper/cheapest good/better/best bad/worse/worst
    analysis/analyses appendix/appendices life/lives half/halves""".split()  # noqa: SIM905
]
_loading = threading.Lock()


@cache
def _loaded() -> Any:
    import pymorphy3

    return pymorphy3.MorphAnalyzer()


@lru_cache(maxsize=20_000)
def readings(word: str) -> tuple[Any, ...]:
    """Return what a folded Russian word can be, the likeliest first. The dictionary takes 0.2 s to load."""
    if not _RUSSIAN.fullmatch(word):
        return ()
    with _loading:
        return tuple(_loaded().parse(word))


def meant(word: str) -> list[Any]:
    """«Данный» is an adjective of its own, and stands for no other form of «дать»."""
    found = readings(word)
    own = [one for one in found if folded(one.normal_form) == word]
    return own or [one for one in found if one.normal_form == found[0].normal_form]


def _english(word: str) -> Iterator[str]:
    import snowballstemmer

    stem_of = snowballstemmer.stemmer("english").stemWord
    bare = re.sub("(?:ing|ed|es|s)$", "", word)
    bases = {word, word.removesuffix("s")} if word[-1] == "s" and word[-2:] != "es" else {word}
    if word.endswith(("ing", "ed", "es")):
        bases |= {bare, f"{bare}e", re.sub(r"(.)\1$", r"\1", bare)}
    for base in {re.sub("i$", "y", base) for base in bases - {""}} | {word}:
        hissing, soft = re.search("(?:[sxzo]|[cs]h)$", base), re.search("[^aeiou]y$", base)
        doubled = base + base[-1] * bool(re.search("(?<![aeiou])[aeiou][bdglmnprt]$", base))
        root = base.removesuffix("e")
        made = [
            base,
            f"{base[:-1]}ies" if soft else f"{base}{'e' * bool(hissing)}s",
            f"{base}s" * base.endswith("o"),
        ]
        made += [f"{base[:-1]}ied" if soft else f"{root}ed", f"{root}ing", f"{doubled}ed", f"{doubled}ing"]
        # The stemmer knows that "cared" is no form of "car", nor "news" of "new".
        yield from (form for form in made if form and stem_of(form) == stem_of(word))
        if stem_of(base) == stem_of(word):
            yield from (form for forms in _IRREGULAR if base in forms for form in sorted(forms))


@lru_cache(maxsize=2000)
def forms_of(word: str, with_rare: bool = True) -> tuple[str, ...]:
    """Both the word and its forms are folded. A word of another language has only itself."""
    if word.isascii() and word.isalpha():
        return tuple(dict.fromkeys((word, *sorted(_english(word), key=lambda form: (len(form), form)))))
    # «Лучший» stands for its own forms, and not for those of «хороший».
    is_superlative = bool(meant(word)) and all("Supr" in one.tag for one in meant(word))
    forms = (
        form for one in meant(word) for form in one.lexeme if not is_superlative or form.word[:3] == word[:3]
    )
    usual = (form.word for form in forms if with_rare or _RARE.isdisjoint(form.tag.grammemes))
    return tuple(dict.fromkeys((word, *map(folded, usual))))


def agree(first: str, second: str, as_adjective: str = "") -> bool:
    """Tell whether an adjective, a form of `as_adjective` if that is given, can go with the next word."""
    own = [
        one.tag
        for one in readings(first)
        if one.tag.POS in ("ADJF", "PRTF") and as_adjective in ("", folded(one.normal_form))
    ]
    following = (one.tag for one in readings(second) if one.tag.POS in ("NOUN", "ADJF", "PRTF"))
    return any((tag.case, tag.number) == (other.case, other.number) for other in following for tag in own)


def is_other_noun(form: str, word: str) -> bool:
    """«Данные» is a form of the adjective «данный», and also a noun of its own."""
    is_adjective = any(one.tag.POS == "ADJF" for one in meant(word))
    return is_adjective and any(
        one.tag.POS == "NOUN" and one.is_known and folded(one.normal_form) != word for one in readings(form)
    )


def in_form_of(found: str, word: str, other: str) -> str:
    """Put `other` in the form that `found` is of `word`. Return nothing if other words must change too."""
    if other.isascii() and word.isascii():
        endings = {word: "", f"{word}s": "s"}
        is_plain = found in endings and not re.search("(?:[sxzy]|[cs]h)$", other * (found != word))
        return other + endings[found] if is_plain else ""
    old, new = meant(word)[:1], meant(other)[:1]
    if not (old and new) or (old[0].tag.POS, old[0].tag.gender) != (new[0].tag.POS, new[0].tag.gender):
        return ""
    results = set()
    own = [one.tag for one in readings(found) if one.normal_form == old[0].normal_form]
    for tag in (tag for tag in own if tag.POS != "NOUN" or tag.animacy == old[0].tag.animacy):
        wanted = {tag.case, tag.number, tag.POS != "NOUN" and tag.gender, tag.tense, tag.person}
        made = new[0].inflect({str(one) for one in wanted if one}) if tag.POS == old[0].tag.POS else None
        if made and not (tag.case == "accs" and tag.POS == "ADJF"):  # That repeats another case.
            results.add(made.word)
    return results.pop() if len(results) == 1 else ""
