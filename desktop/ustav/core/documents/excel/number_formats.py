"""A cell's value is shown as its number format says."""

import math
import operator
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

from msgspec import Struct

from ustav.core.documents.excel.book import GENERAL, Cell
from ustav.core.documents.excel.dates import DATE_TOKEN, NEUTRAL, Conventions, shown_date

SHORT_DATE, LAST_DAY = "[$-short]yyyy-mm-dd", 2_958_465
_THOUSANDS, _KOPECKS = "#,##0", "#,##0.00"
BUILT_IN = {1: "0", 2: "0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?", 13: "# ??/??", 49: "@"}
BUILT_IN |= dict.fromkeys((3, 5, 6, 37, 38, 41, 42), _THOUSANDS) | dict.fromkeys(
    (4, 7, 8, 39, 40, 43, 44), _KOPECKS
)
BUILT_IN |= dict.fromkeys((14, *range(27, 32), 34, 35, 36, *range(50, 59)), SHORT_DATE)
BUILT_IN |= {15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm"}
BUILT_IN |= {21: "h:mm:ss", 22: f"{SHORT_DATE} h:mm", 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss", 48: "0.0E+0"}
_TOKEN = re.compile(
    rf'"(?P<quoted>[^"]*)"?|\\(?P<escaped>.)|(?P<space>_.)|(?P<fill>\*.)|(?P<code>general|e[+-]|{DATE_TOKEN.pattern[4:]})'
    r"|\[(?P<bracket>[^\]]*)\]|(?P<other>.)",
    re.IGNORECASE | re.DOTALL,
)
_CONDITION = re.compile(r"(<=|>=|<>|<|>|=)(-?\d+(?:\.\d+)?)")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_DIGITS = ("0", "#", "?")
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)


class _Section(Struct):
    # Each comes after whether it is a literal.
    tokens: list[tuple[bool, str]] = []
    condition: tuple[str, float] | None = None
    locale: str = ""
    is_date: bool = False
    codes: str = ""


@lru_cache(maxsize=1000)
def _sections(code: str) -> list[_Section]:
    sections = [_Section()]
    for token in _TOKEN.finditer(code):
        section, text = sections[-1], token[token.lastgroup or 0]
        if token.lastgroup == "bracket":
            if found := _CONDITION.fullmatch(text):
                section.condition = found[1], float(found[2])
            elif text.startswith("$"):
                currency, _, section.locale = text[1:].partition("-")
                section.tokens.append((True, currency))
        elif token.lastgroup == "other" and text == ";":
            sections.append(_Section())
        elif token.lastgroup != "fill":
            is_code = token.lastgroup == "code" or (token.lastgroup == "other" and text in "0#?.,%/@")
            section.tokens.append((not is_code, " " if token.lastgroup == "space" else text))
            section.is_date |= token.lastgroup == "code" and bool(DATE_TOKEN.fullmatch(text))
            section.codes += text * is_code
    return sections


def is_date_format(code: str) -> bool:
    return _sections(code)[0].is_date


def is_percent_format(code: str) -> bool:
    return "%" in _sections(code)[0].codes


def exact(number: float) -> Decimal:
    """Excel keeps 15 digits, so 12625.300000000001 is 12625.3 to it."""
    return Decimal(f"{number:.15g}")


def plain_number(number: float) -> str:
    text = f"{number:.15g}"
    return f"{Decimal(text):f}" if "e" in text and 1e-10 < abs(number) < 1e21 else text


def shown(cell: Cell, is_1904: bool, conventions: Conventions = NEUTRAL) -> str:
    if isinstance(value := cell.value, str) or value is None:
        return value or ""
    if isinstance(value, bool):
        return (("FALSE", "TRUE"), ("ЛОЖЬ", "ИСТИНА"))[conventions.is_russian][value]
    text = (
        cell.format != GENERAL
        and math.isfinite(value)
        and _formatted(value, cell.format, is_1904, conventions)
    )
    # A format may hide a value, and whoever reads the sheet here has to know of it.
    return (text and " ".join(text.split())) or plain_number(value).replace(".", conventions.decimal)


def _formatted(value: float, code: str, is_1904: bool, conventions: Conventions) -> str:
    sections = _sections(code.replace(SHORT_DATE, conventions.short_date))[:3]
    if any(one.condition for one in sections):
        fits = (
            one
            for one in sections
            if not one.condition or _COMPARISONS[one.condition[0]](value, one.condition[1])
        )
        section, is_signed = next(fits, sections[-1]), True
    else:
        place = 1 if value < 0 else 2 if value == 0 else 0
        has_own = place < len(sections) and "@" not in sections[place].codes
        section = sections[place * has_own]
        # A number that only its colour shows to be negative would be misread.
        is_signed = not has_own or not re.search(
            r"[-−–(]|[^\W\d]{5}", "".join(t for lit, t in section.tokens if lit)
        )
    if section.is_date:
        in_russian = section.locale.upper().endswith(("419", "C19")) or conventions.is_russian
        return shown_date(value, section.tokens, is_1904, in_russian) if 0 <= value <= LAST_DAY else ""
    text = _number(abs(exact(value)), section, conventions)
    return "-" * bool(is_signed and value < 0 and re.search("[1-9]", text)) + text


def _number(number: Decimal, section: _Section, conventions: Conventions) -> str:
    texts, codes = [text for _, text in section.tokens], section.codes.lower()
    places = [n for n, (is_literal, text) in enumerate(section.tokens) if not is_literal and text != "%"]
    if not places:
        return "".join(texts)
    number *= 100 ** codes.count("%")
    if "general" in codes or "@" in codes or "/" in codes or "e" in codes:
        body = _fraction(number, "".join(texts[places[0] :])) if "/" in codes else plain_number(float(number))
        if "e+" in codes or "e-" in codes:
            body = f"{float(number):.{len(codes.partition('e')[0].partition('.')[2])}E}"
        after = "" if "/" in codes else "".join(texts[places[-1] + 1 :])
        return "".join(texts[: places[0]]) + body.replace(".", conventions.decimal) + after
    point = next((n for n in places if texts[n] == "."), len(texts))
    before, behind = (
        [n for n in places if texts[n] in _DIGITS and (n > point) is side] for side in (False, True)
    )
    # A comma after the last digit stands for a thousand.
    number /= 1000 ** sum(map(len, re.findall(r"(?<=[0#?]),+(?=\.|%|$)", codes)))
    whole, _, part = f"{_EXACT.quantize(number, Decimal(10) ** -len(behind)):f}".partition(".")
    whole = whole.lstrip("0").zfill(len("".join(texts[n] for n in before).lstrip("#?")))
    part = part.rstrip("0").ljust(len("".join(texts[n] for n in behind).rstrip("#?")), "0")
    for place in places:
        texts[place] = ""
    if re.search(r"[0#?],[0#?]", codes.partition(".")[0]):
        texts[before[0]] = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", conventions.thousands, whole)
    else:
        for place in reversed(before):
            texts[place], whole = (whole, "") if place == before[0] else (whole[-1:], whole[:-1])
    if point < len(texts):
        texts[point] = whole * (not before) + (conventions.decimal + part) * bool(part)
    return "".join(texts)


def _fraction(number: Decimal, code: str) -> str:
    above, _, below = code.partition("/")
    whole = int(number) if re.search(r"[0#?]\s+[0#?]", above) else 0
    if fixed := re.match(r"[1-9]\d*", below):
        top, bottom = round((number - whole) * int(fixed[0])), int(fixed[0])
    else:
        digits = max(1, min(6, len(re.findall("[0#?]", below))))
        top, bottom = Fraction(number - whole).limit_denominator(10**digits - 1).as_integer_ratio()
    return f"{whole or ''} {top}/{bottom}" if top % bottom else str(whole + top // bottom)
