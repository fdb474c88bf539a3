"""What a model asks of a sheet is taken as it was meant: its ranges, its values and its formulas."""

import re
from datetime import datetime

from ustav.core.documents.excel.book import GENERAL, Area, Cell, Sheet, area_of
from ustav.core.documents.excel.dates import days_of
from ustav.core.documents.excel.number_formats import BUILT_IN, SHORT_DATE, is_date_format, is_percent_format
from ustav.core.documents.excel.references import TOKEN
from ustav.core.documents.excel.typed_values import typed_dates, typed_number

MAX_CELL_LETTERS, MAX_FORMULA_LETTERS = 32_767, 8192
# Excel would show a longer whole number as 7.7E+11, and it is most likely a code.
MAX_PLAIN_DIGITS = 10
_LOOKALIKES = str.maketrans("АВСЕНКМОРТХавсенкмортх", "ABCEHKMOPTXABCEHKMOPTX")
_SIGNS = str.maketrans("×÷−–", "*/--")
_RUSSIAN = """СУММ=SUM СУММЕСЛИ=SUMIF СУММЕСЛИМН=SUMIFS СУММПРОИЗВ=SUMPRODUCT ОКРУГЛ=ROUND ОКРУГЛВВЕРХ=ROUNDUP
ОКРУГЛВНИЗ=ROUNDDOWN ЕСЛИ=IF ЕСЛИОШИБКА=IFERROR И=AND ИЛИ=OR НЕ=NOT СРЗНАЧ=AVERAGE МИН=MIN МАКС=MAX СЧЁТ=COUNT
СЧЁТЗ=COUNTA СЧЁТЕСЛИ=COUNTIF ВПР=VLOOKUP ИНДЕКС=INDEX ПОИСКПОЗ=MATCH СЦЕПИТЬ=CONCATENATE СЕГОДНЯ=TODAY
ДАТА=DATE ГОД=YEAR МЕСЯЦ=MONTH ДЕНЬ=DAY ЦЕЛОЕ=INT
ПРОИЗВЕД=PRODUCT СЖПРОБЕЛЫ=TRIM ПРОПИСН=UPPER СТРОЧН=LOWER"""
_FUNCTIONS = dict(pair.split("=") for pair in (_RUSSIAN + " " + _RUSSIAN.replace("Ё", "Е")).split())
# These fill a block of cells or name their own values, which takes more than a formula in the file.
_SPILLING = {
    "FILTER",
    "SORT",
    "SORTBY",
    "UNIQUE",
    "SEQUENCE",
    "RANDARRAY",
    "TEXTSPLIT",
    "TRANSPOSE",
    "LET",
    "LAMBDA",
}
_SPILLING |= {"VSTACK", "HSTACK", "TOCOL", "TOROW", "TAKE", "DROP", "CHOOSECOLS", "CHOOSEROWS"}


class BadOrderError(Exception):
    """Its text tells the model what to do."""


def sheet_and_range(typed: str) -> tuple[str, str]:
    sheet, _, cells = typed.rpartition("!")
    return sheet.strip("'").replace("''", "'"), "".join(cells.split())


def is_new_row(typed: str) -> bool:
    return sheet_and_range(typed)[1].lower() in ("new", "newrow", "new_row", "append", "end")


def area_meant(typed: str, sheet: Sheet) -> Area:
    """A whole column ends with the sheet's last row, and a whole row with its last column."""
    cells = re.sub(r"[-–]|\.\.", ":", sheet_and_range(typed)[1].translate(_LOOKALIKES))
    if not (area := area_of(cells)):
        raise BadOrderError(
            f'"{typed[:60]}" is no range. Give one such as B2 or B2:B9, or "new" for a new row.'
        )
    bottom = area.bottom if cells[-1].isdigit() else max(area.top, sheet.last_row)
    right = area.right if re.search("[A-Za-z]", cells) else max(1, sheet.last_column)
    return Area(area.top, area.left, bottom, right)


def formula_meant(typed: str) -> str:
    """A file has English names, commas and points, whatever Excel shows in Russian."""
    from openpyxl.utils import FORMULAE

    if not 0 < len(formula := typed.strip().removeprefix("=").strip()) <= MAX_FORMULA_LETTERS:
        raise BadOrderError(f"A formula has to have 1 to {MAX_FORMULA_LETTERS} characters.")
    parts = re.split(r"""("(?:[^"]|"")*"|'(?:[^']|'')*'|\{[^}]*\}|\[[^\]]*\])""", formula)
    bare = "".join(parts[::2])
    is_russian, depth = ";" in bare, 0
    for place in range(0, len(parts), 2):
        part = ""
        for piece in re.split("([()])", parts[place].translate(_SIGNS)):
            depth += (piece == "(") - (piece == ")")
            # Outside brackets a comma can only be that of a number.
            part += (
                re.sub(r"(?<=\d),(?=\d)", ".", piece).replace(";", ",") if is_russian or not depth else piece
            )
        parts[place] = re.sub(
            r"(?<![\w.])\$?\w\$?\d+(?![\w!(])", lambda found: found[0].translate(_LOOKALIKES), part
        )

    def spelled(token: re.Match[str]) -> str:
        if token["reference"]:
            return token[0].removesuffix(token["area"]) + token["area"].upper()
        if not token["function"]:
            return token[0]
        name = token[0].upper().removeprefix("_XLFN.")
        if (name := _FUNCTIONS.get(name, name)) in _SPILLING:
            raise BadOrderError(f"{name} cannot be used. Write a formula that gives one value.")
        return name if name in FORMULAE else f"_xlfn.{name}"

    return TOKEN.sub(spelled, "".join(parts))


def cell_meant(value: object, code: str, is_1904: bool, like: Cell | None = None) -> Cell:
    """Return the cell that a person would get by typing this. It may have another format than `code`.

    `like` is what the cell or its column has held so far.
    """
    if isinstance(value, bool) or value is None or value == "":
        return Cell(None if value == "" else value, format=code)
    if isinstance(value, int | float):
        if isinstance(value, int) and abs(value) >= 10**15:
            return Cell(str(value), format=code)
        return Cell(_as_percent(float(value), code), format=code)
    if not isinstance(value, str) or len(value) > MAX_CELL_LETTERS:
        raise BadOrderError(f"A value is a number, or a text of at most {MAX_CELL_LETTERS} characters.")
    was = like.value if like and not like.formula else None
    if code == "@" or (
        isinstance(was, str) and re.fullmatch(r"\d+(?:\.\d+)*", was)
    ):  # It is a column of codes.
        return Cell(value, format=code)
    is_bare = re.fullmatch(r"[-−]?[\d.,][\d\s.,]*(?<![.,])%?", value.strip())
    number = typed_number(value) if is_bare or code != GENERAL or isinstance(was, float) else None
    if number and not (code == GENERAL and len(value.strip()) > MAX_PLAIN_DIGITS and value.strip().isdigit()):
        if number.is_ambiguous and "," in value:
            raise BadOrderError(
                f'"{value}" may be thousands or a fraction. Give it as a number with a point.'
            )
        figure = number.readings.get(".", min(number.readings.values()))
        if not number.is_percent:
            return Cell(_as_percent(figure, code), format=code)
        return Cell(
            figure,
            format=code if is_percent_format(code) else BUILT_IN[10 if re.search("[.,]", value) else 9],
        )
    dates = (
        set(typed_dates(value).values())
        if is_date_format(code) or re.fullmatch(r"[-\d.]{10}", value)
        else set()
    )
    if len(dates) == 1 and (moment := dates.pop()) >= datetime(1904, 1, 1):
        return Cell(days_of(moment, is_1904), format=code if is_date_format(code) else SHORT_DATE)
    return Cell(value, format=code)


def _as_percent(number: float, code: str) -> float:
    """In a cell for a percentage, Excel takes both 15 and 0.15 for 15%."""
    return number / 100 if is_percent_format(code) and abs(number) > 1 else number
