"""A pattern for names is given by an example, such as «2026-05-01_акт», or with `*` and `?`."""

import re
from datetime import date, datetime
from functools import lru_cache

from msgspec import Struct

from ustav.core.late_patterns import late_pattern
from ustav.core.workspace.patterns import matches
from ustav.core.workspace.words import folded

_DATES = {
    r"(?:19|20)\d\d-\d\d-\d\d": "%Y-%m-%d",
    r"(?:19|20)\d\d\.\d\d\.\d\d": "%Y.%m.%d",
    r"(?:19|20)\d\d_\d\d_\d\d": "%Y_%m_%d",
    r"\d\d\.\d\d\.(?:19|20)\d\d": "%d.%m.%Y",
    r"\d\d-\d\d-(?:19|20)\d\d": "%d-%m-%Y",
    r"(?:19|20)\d\d[01]\d[0-3]\d": "%Y%m%d",
    r"(?:19|20)\d\d-[01]\d": "%Y-%m",
    r"(?:19|20)\d\d": "%Y",
}
_WHOLE_DATES = 6
_PIECE = late_pattern(
    "|".join(rf"({shape})(?!\d)" for shape in _DATES)
    + r"|(?P<number>\d+)|(?P<words>[^\W\d_]+(?:[ _-][^\W\d_]+)*)|."
)
_ENDING = late_pattern(r"\.[A-Za-z][A-Za-z\d]{1,4}\Z")
_SPELLED = {"гггг": "2026", "yyyy": "2026", "мм": "05", "mm": "05", "дд": "01", "dd": "01"}
_SPELLED_DATE = late_pattern(
    r"(?i)(?:гггг|yyyy)[-._]?(?:мм|mm)(?:[-._]?(?:дд|dd))?|(?:дд|dd)[-._](?:мм|mm)[-._](?:гггг|yyyy)"
)
DATE, NUMBER, WORDS, SIGN = "date", "number", "words", "sign"


class Piece(Struct, frozen=True):
    kind: str
    text: str
    # These are a date's expression and its format.
    shape: str = ""
    form: str = ""


def with_figures(typed: str) -> str:
    """People also spell a date out as ГГГГ-ММ-ДД, and put what is to be filled in between brackets."""
    typed = re.sub(
        r"[\[<]([^\W\d]{4,})[\]>]", r"\1", re.sub(r"(?i)[\[<](?:дата|date)[\]>]", "2026-05-01", typed)
    )
    return _SPELLED_DATE.sub(
        lambda found: re.sub("|".join(_SPELLED), lambda part: _SPELLED[part[0]], found[0].lower()), typed
    )


def has_wildcards(pattern: str) -> bool:
    return bool(re.search(r"[*?\[{]", pattern))


def _is_date(text: str, form: str) -> bool:
    try:
        return bool(datetime.strptime(text, form))
    except ValueError:
        return False


@lru_cache(maxsize=256)
def pieces_of(example: str) -> tuple[Piece, ...]:
    """A pattern with wildcards, or with no digit, is no example and has none."""
    if has_wildcards(example) or not re.search(r"\d", stem := _ENDING.sub("", example)):
        return ()
    dates = list(_DATES.items())
    pieces = []
    for found in _PIECE.finditer(stem):
        is_date = found.lastindex and not found.lastgroup
        kind = DATE if is_date else found.lastgroup or SIGN
        pieces.append(
            Piece(kind, found[0], *(dates[found.lastindex - 1] if found.lastindex and is_date else ()))
        )
    return (*pieces, *[Piece(SIGN, example[len(stem) :])] * (stem != example))


def fits(name: str, pattern: str) -> bool:
    """Letter case does not count, and nor does the name's ending unless the pattern has one."""
    name = folded(name)
    names = (name, _ENDING.sub("", name))
    if not (pieces := pieces_of(pattern)):
        return any(matches([folded(pattern)], one) for one in names)
    shapes = {NUMBER: r"\d+", WORDS: r"[^\s_-].*?"}
    expression = "".join(
        f"({one.shape})"
        if one.shape
        else shapes.get(one.kind) or re.escape(folded(one.text)).replace("№", "№ ?")
        for one in pieces
    )
    forms = [one.form for one in pieces if one.form]
    found = re.fullmatch(expression.replace(r"№ ?\ ", "№ ?"), name if _ENDING.search(pattern) else names[1])
    return bool(found) and all(map(_is_date, found.groups() if found else (), forms))


def named_like(pattern: str, name: str, day: date) -> str:
    """Give the name the date and the signs of the pattern. Return nothing if it takes more than that."""
    pieces = pieces_of(re.sub(r"\*(?=\.\w+$|$)", "x", pattern.replace("????-??-??", "2026-05-01")))
    kinds, stem = [one.kind for one in pieces], _ENDING.sub("", name)
    if not pieces or NUMBER in kinds or kinds.count(WORDS) > 1:
        return ""
    if (ending := _ENDING.search(pattern)) and ending[0].lower() != name[len(stem) :].lower():
        return ""
    for shape, form in list(_DATES.items())[
        :_WHOLE_DATES
    ]:  # A date that the name has is the one that is meant.
        if (
            (own := re.search(rf"(?:\bот )?(?<!\d)({shape})(?!\d)", stem))
            and _is_date(own[1], form)
            and DATE in kinds
        ):
            day, stem = datetime.strptime(own[1], form).date(), stem.replace(own[0], "", 1)
            break
    words = stem.strip(" _-.") or "1"
    made = "".join(
        day.strftime(one.form) if one.form else words if one.kind == WORDS else one.text for one in pieces
    )
    return made if _ENDING.search(pattern) else made + name[len(_ENDING.sub("", name)) :]
