"""A small model fills a letter in with an address and a year of its own. These are taken out."""

import re

from ustav.core.workspace.words import folded

ADDRESS_WORDS = 14
_ADDRESS = re.compile(
    r"^\W*(?:адрес|address|тел(?:ефон)?|phone)\W*:|^\W*\w+, \d{5,6}\W*$|\b(?:ул\.|улица|street)(?!\w)"
)
_MONTH = (
    r"(?:январ|феврал|апрел|ма|июн|июл|сентябр|октябр|ноябр|декабр)я|марта|августа"
    r"|january|february|march|april|may|june|july|august|september|october|november|december"
)
_DATE = re.compile(
    rf"(?i)\b(?P<day>\d\d? (?:{_MONTH})|(?:{_MONTH}) \d\d?),? (?P<year>20\d\d)"
    r"(?: года| г\.(?=,| (?-i:[а-я]))| г(?=\.))?"
)


def without_made_up(text: str, request: str, shown: str) -> str:
    """`shown` is all else that the model could have taken a fact from."""
    numbers = set(re.findall(r"\d+", f"{request} {shown}"))

    def is_made_up(line: str) -> bool:
        is_address = len(line.split()) <= ADDRESS_WORDS and _ADDRESS.search(folded(line))
        return bool(is_address) and not numbers.issuperset(re.findall(r"\d+", line))

    def as_asked(found: re.Match[str]) -> str:
        is_bare = folded(found["day"]) in folded(request) and found["year"] not in numbers
        return found["day"] if is_bare else found[0]

    kept = "\n".join(line for line in _DATE.sub(as_asked, text).split("\n") if not is_made_up(line))
    return kept.strip("\n") or text
