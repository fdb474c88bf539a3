"""Personal numbers and mail addresses are found here.

A checksum alone is weak: a tenth of all numbers pass for a card or an INN. So a number counts if it has its
usual grouping, or its name stands before it, or it fills a table's cell.
"""

import csv
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache

from msgspec import Struct

from ustav.core.late_patterns import late_pattern

NEAR_LETTERS, MAX_LINE_LETTERS, MAX_HEADINGS = 40, 5000, 4
# Every letter keeps its place.
_PLAIN = str.maketrans("\u00a0\u202f\u2009\u2007‐‑‒–—−", "    ------")
_START, _END = r"(?<!\d)", r"(?!\d)"
_MONEY_AFTER = late_pattern(
    r"(?i)\.\d\d?(?!\d)| ?(?:руб|р\.|р\b|коп|тыс|млн|₽|\$|€|usd|eur|rub|долл|евро|тенге|сум\b)"
)
_MONEY_BEFORE = late_pattern(r"(?i)(?:[$€£₽] ?|\b(?:сумм\w+|итого|всего|долг|total|amount|balance)[: ]+)\Z")
_CELL_START = late_pattern(r"(?:\A|[\n|;,\t\"]|\b[A-Z]{1,3}\d+:|:\d+:)[ \"']*\Z")
_CELL_END = late_pattern(r"[ \"]*(?:\Z|[\r\n|;,\t])")
_EMAIL = late_pattern(
    r"(?<![\w.+%-])[^\W_][\w.+%-]{0,63}(?:@|%40)(?:[^\W_][\w-]{0,62}\.){1,6}[^\W\d_]{2,24}(?![^\W_])"
)


class Candidate(Struct, frozen=True):
    """One that is not `is_sure` is hidden only if the same `key` was sure somewhere else."""

    start: int
    end: int
    kind: str
    key: str
    is_sure: bool
    # Only the words around it have told what it is.
    needs_context: bool = False


def _is_card(digits: str) -> bool:
    doubled = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return digits[0] in "23456" and sum(n % 10 + n // 10 for n in doubled) % 10 == 0


def _is_inn(digits: str) -> bool:
    weights = (3, 7, 2, 4, 10, 3, 5, 9, 4, 6, 8)
    return (
        len(digits) in (10, 12)
        and not digits.endswith("00000")
        and all(
            sum(int(digit) * weight for digit, weight in zip(digits, weights[-size:], strict=False)) % 11 % 10
            == int(digits[size])
            for size in ((9,) if len(digits) == 10 else (10, 11))
        )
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
        r"[2-6]\d{3}(?:[ \n-]\d{4}){3}(?![ -]\d{4}\b)",
        r"\d{4}(?:[ -]?\d{4}){3}(?:[ -]?\d{2,3}(?![/.]))??|3\d{3}[ -]?\d{6}[ -]?\d{5}",
        r"карт[аыеуо]|card|visa|master|\bмир\b|amex",
        _is_card,
        (15, 16, 18, 19),
    ),
    _Shape(
        "snils",
        r"\d{3}-\d{3}-\d{3}[ -]\d\d",
        r"\d{3}[ -]?\d{3}[ -]?\d{3}[ -]?\d\d",
        r"снилс|snils|страхов\w+ (?:номер|свид)|индивидуального лицевого сч\w+",
        _is_snils,
    ),
    _Shape(
        "phone",
        r"\+(?:7|380|375|998)(?:[ ().-]{0,3}\d){9,10}|\+[1-9](?:[ ().-]{0,3}\d){9,13}"
        r"|[78] ?[(-] ?\d{3,5} ?[)-] ?\d(?:[ -]?\d){4,6}|[78] [3489]\d\d(?: "
        r"\d{3}[ -]\d\d[ -]?\d\d| \d{3}-\d{4}| \d{7}| \d\d-\d\d-\d{3})"
        r"|[78][3489]\d\d[ -]\d{3}[ -]?\d\d[ -]?\d\d|\(\d{3,5}\) ?\d{1,3}[ -]?\d\d[ -]?\d\d"
        r"|9\d\d[ -]\d{3}-\d\d-\d\d|9\d\d \d{3} \d\d \d\d"
        r"|[2-9]\d\d([.-])\d{3}\1\d{4}|(?<!\d )0\d{2,4} \d{3,4} \d{3,4}",
        r"\+?\d(?:[ ()-]{0,2}\d){4,11}",
        r"\bтел|\bт\.|\bмоб|\bсот\.|сотов|факс|звон|whats ?app"
        r"|viber|phone|\btel\b|mobile|\bcell\b|\bcall|\bfax",
        _is_phone,
        (11,),
    ),
    _Shape(
        "inn",
        "(?!)",
        r"\d{9,12}",
        r"\bинн(?:\W{1,3}кпп)?|\binn\b|\btin\b|tax ?(?:id|payer)",
        _is_inn,
        (12,),
    ),
    _Shape(
        "passport",
        r"\d\d ?\d\d,?\s{0,4}(?:№|N|номер)\s{0,4}\d{6}|\d\d ?\d\d \d{6}",
        r"\d\d ?\d\d(?:,? ?(?:№|No?\.?|номер|number):? ?|[ -]"
        r"| ?\| ?(?:[A-Z]+\d+: )?|;)?\d{3} ?\d{3}|\d\d ?(?:№ ?)?\d{7}",
        r"паспорт|серия|passport",
        lambda digits: len(digits) == 10 and not digits.endswith("000"),
    ),
)
_ANY_NAME = "|".join(
    (
        *(f"(?P<{shape.kind}>{shape.name})" for shape in _SHAPES),
        r"(?P<other>огрн|кпп|бик|сч[её]т|\b[рк]/с|договор|заказ\b|invoice|order|account)",
        r"(?P<goods>\bарт(?:икул|\b)|\bзав\.|заводск|серийн|штрих"
        r"|\bкод\b|\bsku\b|serial|barcode|\biban\b|\b[a-z]{2}\d\d $)",
        r"(?P<money>сумм|выручк|\bцен[аы]\b|стоимост|\bплан\b|\bфакт\b|оборот|остаток|доход|расход|бюджет|amount|revenue|price|total)",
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


def _cells(line: str, sign: str) -> list[str]:
    return next(csv.reader([line[:MAX_LINE_LETTERS]], delimiter=sign), [])


class _Headings:
    """A table's heading names the numbers below it."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _lines(self) -> list[tuple[int, str]]:
        """These have several cells and no long number, each after its place."""
        lines = re.finditer(r"(?m)^.*[|;,\t].*$", self._text)
        return [
            (one.start(), one[0].rstrip("\r"))
            for one in lines
            if not re.search(r"\d{3}[ -]?\d\d|\r.|\0", one[0])
        ]

    def above(self, start: int) -> str | None:
        """Return None if no heading is in view."""
        before = self._text[self._text.rfind("\n", max(0, start - MAX_LINE_LETTERS), start) + 1 : start][
            -MAX_LINE_LETTERS:
        ]
        count = bisect_left(self._lines, (start - len(before), ""))
        lines = [
            line
            for _, line in self._lines[: min(count, MAX_HEADINGS)]
            + self._lines[max(0, count - MAX_HEADINGS) : count]
        ]
        if column := re.search(r"\b([A-Z]{1,3})\d+: *\Z", before[-12:]):
            cells = [found[1] for line in lines if (found := re.search(rf"\b{column[1]}\d+: ([^|]*)", line))]
        else:
            signs = [sign for sign in "|\t;," if sign in before] or [
                sign for sign in "|\t;," if lines and sign in lines[0]
            ]
            place = max(0, len(_cells(before + "x", signs[0])) - 1) if signs and "\r" not in before else -1
            cells = [
                own[place]
                for line in lines
                if place >= 0 and len(own := _cells(line, signs[0])) > max(1, place)
            ]
        return next(
            (name for cell in reversed(cells) if (name := _named_before(cell))), "" if cells else None
        )


def _of_shape(shape: _Shape, text: str, headings: _Headings) -> Iterator[Candidate]:
    for is_plain, pattern in ((True, shape.plain), (False, shape.possible)):
        for found in re.finditer(f"{_START}(?:{pattern}){_END}", text):
            (start, end), digits = found.span(), re.sub(r"\b[A-Z]+\d+:|\D", "", found[0])
            before = text[max(0, start - NEAR_LETTERS) : start]
            is_cell = bool(_CELL_START.search(before) and _CELL_END.match(text, end))
            heading = headings.above(start) if is_cell else None
            name, is_bare = heading or _named_before(before), found[0].removeprefix("+").isdigit()
            is_marked = is_plain and not found[0].replace(" ", "").isdigit()
            is_valid = (
                is_bare and name not in ("other", "goods") and heading != "money" and shape.is_valid(digits)
            )
            # Any ten digits could be a passport, so under a heading they are one only if it says so.
            fills_cell = is_cell and (shape.kind != "passport" or heading is None)
            is_named = name == shape.kind and not re.fullmatch(
                r"\d{4}-\d\d-\d\d.*|\d\d?(?::|-\d\d-\d{4})", found[0]
            )
            is_other = (
                (_is_money(text, start, end, before) and not is_marked and heading != shape.kind)
                or (name == "goods" and found[0][0] != "+")
                or bool(re.search(r"\d{2}\.\Z", before) and is_bare)
                or (shape.kind == "card" and bool(re.search(r"(?<!\d)(?:\d{4}|[A-Z]{2}\d\d)[ -]\Z", before)))
            )
            speaks_for_itself = is_plain or (is_valid and len(digits) in shape.enough)
            is_sure = not is_other and (speaks_for_itself or is_named or (is_valid and fills_cell))
            key = digits[-10:] if shape.kind == "phone" else digits
            yield Candidate(start, end, shape.kind, key, is_sure, not speaks_for_itself)


@lru_cache(maxsize=4096)
def candidates(text: str, kinds: frozenset[str]) -> tuple[Candidate, ...]:
    """A chat's texts are the same from step to step, so each is searched once."""
    found = []
    if "email" in kinds and ("@" in text or "%40" in text):
        found += [Candidate(*one.span(), "email", one[0].lower(), True) for one in _EMAIL.finditer(text)]
    headings = _Headings(plain := text.translate(_PLAIN))
    for shape in (shape for shape in _SHAPES if shape.kind in kinds):
        found += _of_shape(shape, plain, headings)
    return tuple(found)
