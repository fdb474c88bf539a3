"""A small model fills a letter in with an address and a year of its own. These are taken out.

Whatever may have come from the user stays, however the model has respelt it.
"""

import re

from ustav.core.chat.guide.ranking import words_of
from ustav.core.workspace.words import folded

ADDRESS_WORDS, PHONE_END = 14, 6
_ADDRESS = re.compile(
    r"^\W*(?:адрес|address|тел(?:ефон)?|phone)\W*:|^\W*\w+, \d{5,6}\W*$|\b(?:ул\.|улица|street)(?!\w)"
)
_LABELS = re.compile(r"\b(?:адрес|address|тел(?:ефон)?|phone|ул|улица|street)\b|\d")
_MONTH = (
    r"(?:январ|феврал|апрел|ма|июн|июл|сентябр|октябр|ноябр|декабр)я|марта|августа"
    r"|january|february|march|april|may|june|july|august|september|october|november|december"
)
# Before a capital letter, the dot of «г.» may or may not end the sentence, so such a year stays.
_DATE = re.compile(
    rf"(?im)\b(?P<day>\d\d? (?:{_MONTH})|(?:{_MONTH}) \d\d?),? (?P<year>20\d\d)"
    r"(?: года\b| ?г\.(?=,| (?-i:[а-я]))| ?г(?=\. *$)|\b(?! ?г))"
)
_OF_A_YEAR = re.compile(r"\b(?:год[ауе]?|years?)\b")


def without_made_up(text: str, request: str, shown: str) -> str:
    """`shown` is all else that the model could have taken a fact from."""
    asked, known = folded(request), folded(f"{request} {shown}")
    numbers, digits = set(re.findall(r"\d+", known)), re.sub(r"\D", "", known)

    def is_made_up(line: str) -> bool:
        if len(line.split()) > ADDRESS_WORDS or not _ADDRESS.search(plain := folded(line)):
            return False
        own = re.findall(r"\d+", line)
        end = "".join(own)[-PHONE_END:]
        return not (
            numbers.issuperset(own)
            or (len(end) == PHONE_END and end in digits)
            or any(word.search(known) for word in words_of(_LABELS.sub(" ", plain)))
        )

    def as_asked(found: re.Match[str]) -> str:
        is_theirs = all(re.search(rf"\b{part}\b", asked) for part in folded(found["day"]).split())
        has_year = found["year"] in numbers or _OF_A_YEAR.search(asked)
        return found["day"] if is_theirs and not has_year else found[0]

    kept = "\n".join(line for line in _DATE.sub(as_asked, text).split("\n") if not is_made_up(line))
    return kept.strip("\n") or text
