"""Numbers and dates are recognised as people type them."""

import re
from contextlib import suppress
from datetime import datetime

from msgspec import Struct

MAX_DIGITS = 15
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x3A)}
_CURRENCY = r"[$€£₽¥₸₴]|руб(?:\.|лей|ля|ль)?|р\.?|rub|usd|eur"
_NUMBER = re.compile(
    rf"(?P<open>\()?(?P<minus>[-−–])?\s*(?:(?:{_CURRENCY})\s*)?(?P<inner>[-−–+])?(?P<body>\d[\d\s'’.,]*?|[.,]\d+)"
    rf"(?P<power>e[-+]\d{{1,2}}|e0\d)?\s*(?:(?P<percent>%)|{_CURRENCY})?(?P<after>-)?(?(open)\))",
    re.IGNORECASE,
)
_GROUPED = {
    decimal: re.compile(
        rf"(?:[1-9]\d{{0,2}}(?:(?:[\s'’]\d{{3}})+|(?:[{group}]\d{{3}})+)|[1-9]\d*|0|)(?:[{decimal}]\d+)?"
    )
    for decimal, group in (".,", ",.")
}
_TIME = r"(?:,?[ T]+(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?\s*([ap]m)?(?:Z|[+-]\d\d:?\d\d)?)?"
_DATE = re.compile(rf"(\d{{4}}|\d\d?)([-./])(\d\d?)\2(\d{{4}}|\d\d?)(?: ?г\.?)?{_TIME}", re.IGNORECASE)
_NAMED_DATE = re.compile(
    r"(?:(\d\d?)[ -]([^\W\d]{3,})\.?|([^\W\d]{3,})\.? (\d\d?)),?[ -](\d{4}|\d\d)(?: ?г\.?| года)?"
)
_MONTHS = ("jan|янв", "feb|фев", "mar|мар", "apr|апр", "may|ма[йя]", "jun|июн", "jul|июл", "aug|авг")
MONTHS = (*_MONTHS, "sep|сен", "oct|окт", "nov|ноя", "dec|дек")


class TypedNumber(Struct, frozen=True):
    # It has a value for each decimal sign by which it can be read: «1,234» has two.
    readings: dict[str, float]
    is_percent: bool

    @property
    def is_ambiguous(self) -> bool:
        return len(set(self.readings.values())) > 1


def typed_number(text: str) -> TypedNumber | None:
    """A code such as `007`, a phone number and an account's twenty digits are no numbers."""
    text = text if text.isascii() else text.translate(_FULL_WIDTH)
    if not (found := _NUMBER.fullmatch(text.strip())) or sum(
        map(str.isdigit, found["body"])
    ) > MAX_DIGITS + 2 * bool(re.search(r"[.,]", found["body"])):
        return None
    body, is_negative = (
        found["body"],
        any(found[name] not in (None, "+") for name in ("open", "minus", "inner", "after")),
    )
    if found["inner"] == "+" and re.fullmatch(r"[\d\s]{10,}", body):
        return None
    readings = {}
    for decimal, pattern in _GROUPED.items():
        if pattern.fullmatch(body):
            digits = re.sub(rf"[^\d{decimal}]", "", body).replace(decimal, ".")
            power = int((found["power"] or "e0")[1:]) - 2 * bool(found["percent"])
            readings[decimal] = float(f"{'-' * is_negative}{digits}e{power}")
    return TypedNumber(readings, bool(found["percent"])) if readings else None


def typed_dates(text: str) -> dict[str, datetime]:
    """Return the date as read with its "day" first and with its "month" first, as far as each is possible."""
    text, dates = text.strip(), {}
    if found := _DATE.fullmatch(text):
        first, sign, second, third, hour, minute, seconds, half = found.groups()
        hours = int(hour or 0) % 12 + 12 * (half.lower() == "pm") if half else int(hour or 0)
        time = hours, int(minute or 0), int(seconds or 0)
        orders = {"day": (third, second, first), "month": (third, first, second)}
        if len(first) == 4:
            orders = dict.fromkeys(orders, (first, second, third))
        elif len(third) < 2 or (len(third) == 2 and sign != "/" and len(first + second) < 4):
            return {}  # «1.2.10» is a clause.
        elif sign == ".":
            orders["month"] = orders["day"]
    elif found := _NAMED_DATE.fullmatch(text):
        name, time = (found[2] or found[3]).lower(), (0, 0, 0)
        month = next((n for n, start in enumerate(MONTHS, 1) if re.match(start, name)), 0)
        orders = dict.fromkeys(("day", "month"), (found[5], str(month), found[1] or found[4]))
    else:
        return {}
    for order, (year, month_number, day) in orders.items():
        with suppress(ValueError):
            century = (2000 if int(year) < 50 else 1900) * (len(year) == 2)
            dates[order] = datetime(int(year) + century, int(month_number), int(day), *time)
    return dates
