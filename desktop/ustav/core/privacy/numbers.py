"""Personal numbers and mail addresses are found here.

A checksum alone is weak: a tenth of all numbers pass for a card or an INN. So a number counts if it has its
usual grouping, or its name stands before it, or it fills a table's cell.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from msgspec import Struct

NEAR_LETTERS = 40
# Every letter keeps its place.
_PLAIN = str.maketrans("\u00a0\u202f\u2009\u2007‐‑‒–—−", "    ------")
_START, _END = r"(?<!\d)(?<!\d[.])", r"(?!\d)"
_MONEY_AFTER = re.compile(
    r"(?i)\.\d\d?(?!\d)| ?(?:руб|р\.|р\b|коп|тыс|млн|₽|\$|€|usd|eur|rub|долл|евро|тенге|сум\b)"
)
_MONEY_BEFORE = re.compile(r"(?i)(?:[$€£₽] ?|\b(?:сумм\w+|итого|всего|долг|total|amount|balance)[: ]+)\Z")
_CELL_START = re.compile(r"(?:\A|[\n|;,\t\"]|\b[A-Z]{1,3}\d+:|:\d+:)[ \"']*\Z")
_CELL_END = re.compile(r"[ \"]*(?:\Z|[\r\n|;,\t])")
_EMAIL = re.compile(
    r"(?<![\w.+%-])[^\W_][\w.+%-]{0,63}(?:@|%40)(?:[^\W_][\w-]{0,62}\.){1,6}[^\W\d_]{2,24}(?![^\W_])"
)


class Candidate(Struct, frozen=True):
    """One that is not `is_sure` is hidden only if the same `key` was sure somewhere else."""

    start: int
    end: int
    kind: str
    key: str
    is_sure: bool


def _is_card(digits: str) -> bool:
    doubled = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return digits[0] in "23456" and sum(n % 10 + n // 10 for n in doubled) % 10 == 0


def _is_inn(digits: str) -> bool:
    weights = (3, 7, 2, 4, 10, 3, 5, 9, 4, 6, 8)
    return not digits.endswith("00000") and all(
        sum(int(digit) * weight for digit, weight in zip(digits, weights[-size:], strict=False)) % 11 % 10
        == int(digits[size])
        for size in ((9,) if len(digits) == 10 else (10, 11))
    )


def _is_snils(digits: str) -> bool:
    return sum(int(digit) * (9 - place) for place, digit in enumerate(digits[:9])) % 101 % 100 == int(
        digits[9:]
    )


def _is_phone(digits: str) -> bool:
    return bool(re.fullmatch(r"[78][3489]\d{9}|9\d{9}", digits))


class _Shape(Struct, frozen=True):
    kind: str
    # A match of `plain` is one. A match of `possible` is one after its `name`, or in a cell if `is_valid`.
    plain: str
    possible: str
    name: str
    is_valid: Callable[[str], bool]
    # This many digits that are valid need nothing else.
    enough: tuple[int, ...] = ()


_SHAPES = (
    _Shape(
        "card",
        r"[2-6]\d{3}([ -])\d{4}\1\d{4}\1\d{4}(?![ -]\d{4}\b)",
        r"\d{4}(?:[ -]?\d{4}){3}(?:[ -]?\d{2,3}(?![/.]))??|3\d{3}[ -]?\d{6}[ -]?\d{5}",
        r"карт[аыеуо]|card|visa|master|\bмир\b|amex",
        _is_card,
        (15, 16, 18, 19),
    ),
    _Shape(
        "snils",
        r"\d{3}-\d{3}-\d{3}[ -]\d\d",
        r"\d{3}[ -]?\d{3}[ -]?\d{3}[ -]?\d\d",
        r"снилс|snils|страхов\w+ (?:номер|свид)",
        _is_snils,
    ),
    _Shape(
        "phone",
        r"\+(?:7|380|375|998)(?:[ ().-]{0,3}\d){9,10}|\+[1-9](?:[ ().-]{0,3}\d){9,13}"
        r"|[78] ?[(-] ?\d{3,5} ?[)-] ?\d(?:[ -]?\d){4,6}|[78] [3489]\d\d(?: "
        r"\d{3}[ -]\d\d[ -]?\d\d| \d{3}-\d{4}| \d{7}| \d\d-\d\d-\d{3})"
        r"|[78][3489]\d\d[ -]\d{3}[ -]?\d\d[ -]?\d\d|\(\d{3,5}\) ?\d{1,3}[ -]?\d\d[ -]?\d\d"
        r"|9\d\d[ -]\d{3}-\d\d-\d\d|9\d\d \d{3} \d\d \d\d"
        r"|[2-9]\d\d([.-])\d{3}\1\d{4}|0\d{2,4} \d{3,4} \d{3,4}",
        r"\+?\d(?:[ ()-]{0,2}\d){4,11}",
        r"\bтел|\bт\.|\bмоб|\bсот\.|сотов|факс|звон|whats ?app"
        r"|viber|phone|\btel\b|mobile|\bcell\b|\bcall|\bfax",
        _is_phone,
        (11,),
    ),
    _Shape(
        "inn",
        "(?!)",
        r"\d{12}|\d{10}",
        r"\bинн(?:\W{1,3}кпп)?|\binn\b|\btin\b|tax ?(?:id|payer)",
        _is_inn,
        (12,),
    ),
    _Shape(
        "passport",
        r"\d\d ?\d\d,? ?(?:№|N|номер) ?\d{6}|\d\d ?\d\d \d{6}",
        r"\d\d ?\d\d(?:,? ?(?:№|No?\.?|номер|number):? ?|[ -]"
        r"| ?\| ?(?:[A-Z]+\d+: )?|;)?\d{3} ?\d{3}|\d\d ?(?:№ ?)?\d{7}",
        r"паспорт|серия|passport",
        lambda digits: len(digits) == 10 and not digits.endswith("000"),
    ),
)
_ANY_NAME = "|".join(
    (
        *(f"(?P<{shape.kind}>{shape.name})" for shape in _SHAPES),
        r"(?P<other>огрн|кпп|бик|сч[её]т|\b[рк]/с|договор|заказ|артикул|invoice|order|account)",
    )
)


def _named_before(before: str) -> str | None:
    """Return the kind whose name stands nearest, with no other long number in between."""
    found = list(re.finditer(_ANY_NAME, before.lower()))
    return (
        found[-1].lastgroup if found and not re.search(r"\d{4}|\n.*\n", before[found[-1].end() :]) else None
    )


def _is_money(text: str, start: int, end: int, before: str) -> bool:
    # In a line of CSV a comma ends the cell, and elsewhere it starts the kopecks.
    has_kopecks = re.match(r",\d\d(?![\d,])", text[end : end + 4]) and not before.endswith(",")
    return bool(_MONEY_AFTER.match(text, end) or has_kopecks or _MONEY_BEFORE.search(before))


def _of_shape(shape: _Shape, text: str) -> Iterator[Candidate]:
    for is_plain, pattern in ((True, shape.plain), (False, shape.possible)):
        for found in re.finditer(f"{_START}(?:{pattern}){_END}", text):
            start, end = found.span()
            before, digits = (
                text[max(0, start - NEAR_LETTERS) : start],
                re.sub(r"\b[A-Z]+\d+:|\D", "", found[0]),
            )
            is_marked = is_plain and not found[0].replace(" ", "").removeprefix("+").isdigit()
            if _is_money(text, start, end, before) and not is_marked:
                continue
            if is_plain and re.search(r"(?<!\d)\d{4}[ -]\Z", before) and shape.kind == "card":
                continue  # It is the end of an account's number.
            name, is_bare = _named_before(before), found[0].removeprefix("+").isdigit()
            is_valid = is_bare and name != "other" and shape.is_valid(digits)
            is_cell = bool(_CELL_START.search(before) and _CELL_END.match(text, end))
            is_named = name == shape.kind and not re.fullmatch(
                r"\d{4}-\d\d-\d\d.*|\d\d?(?::|-\d\d-\d{4})", found[0]
            )
            is_sure = is_plain or is_named or (is_valid and (is_cell or len(digits) in shape.enough))
            yield Candidate(
                start, end, shape.kind, digits[-10:] if shape.kind == "phone" else digits, is_sure
            )


@lru_cache(maxsize=4096)
def candidates(text: str, kinds: frozenset[str]) -> tuple[Candidate, ...]:
    """A chat's texts are the same from step to step, so each is searched once."""
    found = []
    if "email" in kinds and ("@" in text or "%40" in text):
        found += [Candidate(*one.span(), "email", one[0], True) for one in _EMAIL.finditer(text)]
    plain = text.translate(_PLAIN)
    for shape in (shape for shape in _SHAPES if shape.kind in kinds):
        found += _of_shape(shape, plain)
    return tuple(found)
