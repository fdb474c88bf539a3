"""A workbook is opened whatever its format, and read a row at a time with the address of each cell."""

from collections.abc import Iterator
from pathlib import Path

from ustav.core.documents.excel.book import GENERAL, Book, Cell, Sheet, column_name
from ustav.core.documents.excel.delimited import read_delimited
from ustav.core.documents.excel.number_formats import is_date_format, plain_number, shown
from ustav.core.documents.excel.old_formats import Source, read_markup, read_values
from ustav.core.documents.excel.xlsx import read_xlsx
from ustav.core.documents.formats import DELIMITED, WORKBOOKS, damage_explained, has_ending
from ustav.core.documents.model import BAR, JOINT, OBJECT, Block, Parts, one_line, remark
from ustav.core.documents.package import MAX_EXCEL_XML, OLD_CONTAINER, ZIP, Package
from ustav.core.notices.documents import DocumentLocked, OnlyValuesRead, PartNotRead
from ustav.core.notices.notice import Problem
from ustav.core.workspace.own_process import run_job

SHEET = "sheet "


def open_book(data: bytes, path: Path) -> Book:
    """Programs that export a table often give it the ending of another format."""
    with damage_explained(path):
        if has_ending(path.name, DELIMITED) or not has_ending(path.name, WORKBOOKS):
            return read_delimited(data, path)
        if not data:
            return Book([])
        is_xls = has_ending(path.name, (".xls",))
        if data.startswith(OLD_CONTAINER):
            if not is_xls and "Workbook\0".encode("utf-16-le") not in data:
                raise Problem(DocumentLocked(path=path))
            return read_values(data, path)
        if is_xls and not data.startswith(ZIP):
            is_markup = data[:200].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")
            return read_markup(data) if is_markup else read_delimited(data, path)
        package = Package(data, path, MAX_EXCEL_XML)
        if package.has("content.xml") or package.main.endswith(".bin"):
            return Book(run_job("sheets", Source(data, path), list[Sheet]), is_bare=True)
        return read_xlsx(package)


def cell_text(cell: Cell, is_1904: bool) -> str:
    text = shown(cell, is_1904)
    return one_line(text).replace("|", BAR) if isinstance(cell.value, str) else text


def _row(number: int, sheet: Sheet, is_1904: bool) -> Block:
    words, marks, beside = [], [], ""
    for column, cell in sorted(sheet.rows[number].items()):
        words.append(text := cell_text(cell, is_1904))
        more = ""
        if cell.formula:
            more = f" (={one_line(cell.formula)}{', no saved result' * (cell.value is None)})"
        more += f" <{one_line(cell.link)}>" if cell.link and text not in cell.link else ""
        more += f" [note: {one_line(cell.note)}]" if cell.note else ""
        name = f"{column_name(column)}{number}" + " [hidden]" * (column in sheet.hidden_columns)
        marks.append(f"{name}: {(text + more).strip()}")
        # A search for 1200.5 has to find «1 200.50 ₽».
        if cell.format != GENERAL and isinstance(cell.value, float) and not is_date_format(cell.format):
            more += f" {plain}" if (plain := plain_number(cell.value)) not in text else ""
        beside += more
    return Block(
        JOINT.join(words) + beside, "[hidden row] " * (number in sheet.hidden_rows) + JOINT.join(marks)
    )


def _sheet(sheet: Sheet, is_1904: bool) -> Iterator[Block]:
    name = one_line(sheet.name)
    yield Block(name, f'[Sheet "{name}"{", hidden" * sheet.is_hidden}]', section=SHEET + name)
    yield from (_row(number, sheet, is_1904) for number in sorted(sheet.rows))
    for kind, words in sheet.objects:
        yield Block(one_line(words), f"[{kind}] {one_line(words)}".strip(), part=kind)


def read_workbook(data: bytes, path: Path) -> Parts:
    book = open_book(data, path)
    if book.is_bare:
        yield remark(
            "Only values are read from this format: no formulas, formats, notes or marks of hidden rows."
        )
        yield OnlyValuesRead(path=path)
    for sheet in book.sheets:
        yield from _sheet(sheet, book.is_1904)
    for checksum in book.unread:
        yield from (remark(f"{OBJECT}, not read"), PartNotRead(path=path, detail=checksum))
