"""A workbook keeps a date as a number of days, and its format says how that is shown."""

import re
from datetime import datetime, timedelta

from msgspec import Struct

_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_RUSSIAN_MONTHS = "январь февраль март апрель май июнь июль август сентябрь октябрь ноябрь декабрь"
_RUSSIAN_DAYS = "понедельник вторник среда четверг пятница суббота воскресенье"
_SHORT_RUSSIAN_DAYS = "пн вт ср чт пт сб вс"
_UNITS = {"h": 3600, "m": 60, "s": 1}
DATE_TOKEN = re.compile(r"(?i)\[(?:h+|m+|s+)\]|am/pm|a/p|y+|m+|d+|h+|s+")


class Conventions(Struct, frozen=True):
    """Excel takes these from the system and not from the file."""

    decimal: str
    thousands: str
    short_date: str
    is_russian: bool = False


# A model gets these, which nobody can misread: «1,234» is two different numbers in two countries.
NEUTRAL = Conventions(".", " ", "yyyy-mm-dd")
RUSSIAN = Conventions(",", " ", "dd.mm.yyyy", True)


def _epoch(is_1904: bool) -> datetime:
    return datetime(1904, 1, 1) if is_1904 else datetime(1899, 12, 30)


def days_of(moment: datetime, is_1904: bool) -> float:
    return (moment.replace(tzinfo=None) - _epoch(is_1904)) / timedelta(days=1)


def moment_of(days: float, is_1904: bool) -> datetime:
    # Excel counts a 29 February 1900 that never was.
    return _epoch(is_1904) + timedelta(seconds=round(days * 86400), days=0 < days < 60 and not is_1904)


def shown_date(days: float, tokens: list[tuple[bool, str]], is_1904: bool, in_russian: bool) -> str:
    """Each token of the format comes after whether it is a literal."""
    moment, seconds = moment_of(days, is_1904), round(days * 86400)
    codes = [
        (n, text.lower())
        for n, (is_literal, text) in enumerate(tokens)
        if not is_literal and DATE_TOKEN.match(text)
    ]
    letters = [code.strip("[")[0] for _, code in codes]
    texts = ["" if text == "0" and not is_literal else text for is_literal, text in tokens]
    for count, (place, code) in enumerate(codes):
        is_minute = letters[count - 1 : count] == ["h"] or letters[count + 1 : count + 2] == ["s"]
        if code[0] == "[":
            texts[place] = str(seconds // _UNITS[code[1]]).zfill(len(code) - 2)
        elif code[0] == "a":
            texts[place] = "AM" if moment.hour < 12 else "PM"
        elif code[0] == "y":
            texts[place] = str(moment.year)[-2 if len(code) < 3 else 0 :]
        elif len(code) > 2 and code[0] in "md":
            texts[place] = _name(moment, code, in_russian, any(one in ("d", "dd") for _, one in codes))
        else:
            hour = (moment.hour + 11) % 12 + 1 if "a" in letters else moment.hour
            parts = {
                "d": moment.day,
                "h": hour,
                "s": moment.second,
                "m": moment.minute if is_minute else moment.month,
            }
            texts[place] = str(parts[code[0]]).zfill(min(2, len(code)))
    has_fraction = (False, "0") in tokens
    return "".join(texts).rstrip(".,") if has_fraction else "".join(texts)


def _name(moment: datetime, code: str, in_russian: bool, has_day: bool) -> str:
    if code[0] == "d":
        days = _DAYS if not in_russian else _RUSSIAN_DAYS if len(code) > 3 else _SHORT_RUSSIAN_DAYS
        name = days.split()[moment.weekday()]
    else:
        name = (_RUSSIAN_MONTHS if in_russian else _MONTHS).split()[moment.month - 1]
        name = re.sub("[ьй]$", "я", re.sub("т$", "та", name)) if in_russian and has_day else name
    return name[:3] if len(code) == 3 else name
