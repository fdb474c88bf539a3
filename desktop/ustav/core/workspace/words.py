"""Words are compared here as a reader would: in any letter case and grammatical form, with «е» for «ё»."""

import os
import re
import unicodedata
from functools import lru_cache

MIN_STEM_LETTERS = 3
_WORD = re.compile(r"[^\W_]+")
_GLUE = frozenset(
    """а без бы в во вот все всех вы где да для до его ее если есть еще же за и из или им их к как какая какие
    какое каком какой ко когда кто ли мне мой мы на над нам нас наш не нет ни но о об он она они от по под
    пожалуйста при про с сколько со так там теперь то тут ты у уже чем что чтобы это этот я
    a all an and any are as at be by can could did do does for from how i if in is it its me much my now of on
    or our please s that the this to up was we what when where which who will with you your""".split()  # noqa: SIM905
)


def with_plain_letters(text: str) -> str:
    """Put «е» for «ё» and a space for a no-break one. Every letter keeps its place."""
    return text.replace("ё", "е").replace("Ё", "Е").replace("\u00a0", " ").replace("\u202f", " ")


def folded(text: str) -> str:
    return with_plain_letters(unicodedata.normalize("NFC", text)).lower()


@lru_cache(maxsize=20_000)
def stem_of(word: str) -> str:
    """Return the start that the forms of a folded word share."""
    import snowballstemmer

    stemmed = snowballstemmer.stemmer("english" if word.isascii() else "russian").stemWord(word)
    stem = os.path.commonprefix([word, stemmed])  # noqa: RUF071
    return stem if len(stem) >= MIN_STEM_LETTERS else word


def telling_stems(text: str) -> list[str]:
    """Return the stems of the words that carry a meaning of their own, each once."""
    words = (word for word in _WORD.findall(folded(text)) if len(word) > 1 and word not in _GLUE)
    return list(dict.fromkeys(map(stem_of, words)))


def stem_pattern(stem: str) -> str:
    """Match a word of this stem in folded text. A number or a very short word has to be whole."""
    is_whole = stem.isdigit() or len(stem) < MIN_STEM_LETTERS
    # «Подарок» and «подарка» differ in a vowel that no stemmer removes.
    body = re.sub(r"(?<=\w{3})[ео]?([кц])$", r"[еоь]?\1", stem)
    if re.fullmatch("[а-я]{2}[йяю]", stem):  # «Чай» and «чая» share too little to have a stem.
        body = rf"(?:{stem}|{stem[:2]}(?:[йяюе]|ем)(?!\w))"
    return rf"(?<![^\W_]){body}" + r"(?![^\W_])" * is_whole


def speaks_of(message: str, description: str) -> bool:
    """Tell whether they share two telling words, or one if the description has few."""
    stems, text = telling_stems(description), folded(message)
    return sum(bool(re.search(stem_pattern(stem), text)) for stem in stems) >= (1 if len(stems) <= 4 else 2)
