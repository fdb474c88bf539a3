"""XLS, XLSB and ODS files give their values through calamine. Some programs save a web page as `.xls`."""

import io
from datetime import date, datetime, time, timedelta
from pathlib import Path

from msgspec import Struct

from ustav.core.documents.excel.book import Area, Book, Cell, Sheet
from ustav.core.documents.excel.dates import days_of
from ustav.core.documents.excel.number_formats import BUILT_IN, SHORT_DATE
from ustav.core.documents.formats import damage_explained
from ustav.core.documents.package import Element, local_name, parse_xml
from ustav.core.documents.plain import page_text
from ustav.core.notices.documents import DocumentLocked
from ustav.core.notices.notice import Problem

MAX_SPAN = 1000


class Source(Struct):
    data: bytes
    path: Path


def _cell(value: object) -> Cell:
    if isinstance(value, datetime):
        return Cell(days_of(value, False), format=BUILT_IN[22])
    if isinstance(value, date):
        return Cell(days_of(datetime.combine(value, time()), False), format=SHORT_DATE)
    if isinstance(value, time):
        return Cell(days_of(datetime.combine(date(1899, 12, 30), value), False), format=BUILT_IN[21])
    if isinstance(value, timedelta):
        return Cell(value / timedelta(days=1), format=BUILT_IN[46])
    return Cell(
        value if isinstance(value, bool) else float(value) if isinstance(value, int | float) else str(value)
    )


def read_values(data: bytes, path: Path) -> Book:
    import python_calamine as calamine

    try:
        workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    except calamine.CalamineError as error:
        if isinstance(error, calamine.PasswordError) or "EncryptedPackage".encode("utf-16-le") in data:
            raise Problem(DocumentLocked(path=path)) from error
        raise
    book = Book([], is_bare=True)
    for about in workbook.sheets_metadata:
        book.sheets.append(
            sheet := Sheet(about.name, is_hidden=about.visible != calamine.SheetVisibleEnum.Visible)
        )
        source = workbook.get_sheet_by_name(about.name)
        top, left = source.start or (0, 0)
        for number, values in enumerate(source.to_python(), top + 1):
            if cells := {
                column: _cell(value) for column, value in enumerate(values, left + 1) if value != ""
            }:
                sheet.rows[number] = cells
        sheet.merged = [
            Area(a + 1, b + 1, c + 1, d + 1) for (a, b), (c, d) in source.merged_cell_ranges or ()
        ]
    return book


def read_apart(source: Source) -> list[Sheet]:
    """This runs in a process of its own: for one cell in a far corner, calamine would take all the memory."""
    with damage_explained(source.path):
        return read_values(source.data, source.path).sheets


def read_markup(data: bytes) -> Book:
    """Read the tables of a web page, or a workbook in the XML of Excel 2003."""
    from lxml import html

    if b"<Workbook" in data[:2000] or b":Workbook" in data[:2000]:
        tables, rows, cells = parse_xml(data.lstrip()).iter("{*}Worksheet"), "{*}Table/{*}Row", ("{*}Cell",)
    else:
        page = html.document_fromstring(page_text(data).encode(), html.HTMLParser(encoding="utf-8"))
        tables, rows, cells = page.xpath("//table[not(.//table)]"), ".//tr", ("td", "th")  # type: ignore[assignment]
    book = Book([], is_bare=True)
    for count, table in enumerate(tables, 1):
        book.sheets.append(sheet := Sheet(_attribute(table, "Name") or str(count)))
        number = 0
        for row in table.iterfind(rows):
            number, column = int(_attribute(row, "Index") or number + 1), 0
            for cell in row.iterchildren(*cells):
                column = int(_attribute(cell, "Index") or column + 1)
                while above := next((a for a in sheet.merged[-MAX_SPAN:] if (number, column) in a), None):
                    column = above.right + 1
                if text := " ".join(" ".join(cell.itertext()).split()):
                    is_number = any(
                        local_name(one) == "Data" and _attribute(one, "Type") == "Number" for one in cell
                    )
                    sheet.place(number, column).value = float(text) if is_number else text
                down = int(_attribute(cell, "MergeDown") or int(cell.get("rowspan") or 1) - 1)
                across = int(_attribute(cell, "MergeAcross") or int(cell.get("colspan") or 1) - 1)
                sheet.merged += [Area(number, column, number + down, column + across)] * bool(down or across)
                column += across
    if not book.sheets:
        raise ValueError("no table")
    return book


def _attribute(element: Element, name: str) -> str:
    return str(element.get(f"{{urn:schemas-microsoft-com:office:spreadsheet}}{name}", ""))
