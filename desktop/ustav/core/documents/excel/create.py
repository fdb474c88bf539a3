"""A new workbook is made from Markdown: a sheet for each table, named by the heading above it."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from markdown_it.tree import SyntaxTreeNode
from openpyxl import Workbook
from openpyxl.styles import Alignment, Font

from ustav.core.documents.excel.book import GENERAL, Cell, column_name
from ustav.core.documents.excel.delimited import read_delimited
from ustav.core.documents.excel.number_formats import SHORT_DATE, shown
from ustav.core.documents.excel.orders import BadOrderError, cell_meant
from ustav.core.documents.markdown import parsed, plain_words
from ustav.core.documents.package import NOT_IN_XML

MAX_NAME_LETTERS, MIN_WIDTH, MAX_WIDTH = 31, 9, 60
# Excel shows this one as the system's short date.
_SYSTEM_DATE = "mm-dd-yy"


class _Page:
    def __init__(self) -> None:
        self.title, self.rows, self.table = "", list[list[str]](), range(0)

    def add_table(self, rows: list[list[str]]) -> None:
        self.rows += [[]] * bool(self.rows)
        self.table = range(len(self.rows) + 1, len(self.rows) + len(rows) + 1)
        self.rows += [*rows, []]


def _lines(node: SyntaxTreeNode) -> Iterator[str]:
    if node.type in ("paragraph", "heading", "fence"):
        yield from plain_words(node).strip().split("\n")
    else:
        yield from (line for inner in node.children for line in _lines(inner))


def _pages(text: str) -> list[_Page]:
    """Words outside the tables are kept, in the first column."""
    nodes, pages = parsed(text).children, [_Page()]
    if not any(node.type == "table" for node in nodes):  # A model may give CSV.
        (sheet,) = read_delimited(text.encode(), Path()).sheets
        rows = (sheet.rows.get(n, {}) for n in range(1, sheet.last_row + 1))
        pages[0].add_table(
            [
                [str(row[c].value) if c in row else "" for c in range(1, max(row, default=0) + 1)]
                for row in rows
            ]
        )
        return pages
    for place, node in enumerate(nodes):
        has_table_after = any(one.type == "table" for one in nodes[place:])
        if pages[-1].table and has_table_after and node.type in ("heading", "table"):
            pages.append(_Page())
        page = pages[-1]
        if node.type == "table":
            page.add_table(
                [list(map(plain_words, row.children)) for part in node.children for row in part.children]
            )
        elif node.type == "heading" and not (page.title or page.rows) and _is_a_name(plain_words(node)):
            page.title = plain_words(node)
        else:
            page.rows += ([line] for line in _lines(node))
    return pages


def _is_a_name(text: str) -> bool:
    return 0 < len(text) <= MAX_NAME_LETTERS and not re.search(r"[\[\]:*?/\\]|^'|'$", text)


def _cell(text: str, is_heading: bool) -> Cell:
    try:
        cell = Cell(text) if is_heading else cell_meant(text, GENERAL, False)
    except BadOrderError:  # «1,234» stays as it was typed.
        return Cell(text)
    if isinstance(cell.value, float) and cell.format == GENERAL and (found := re.search(r"[.,](\d+)$", text)):
        cell.format = ("#,##0." if " " in text else "0.") + "0" * len(found[1])
    return cell


def _fill(sheet: Any, page: _Page) -> None:
    widths: dict[int, int] = {}
    for number, texts in enumerate(page.rows, 1):
        is_heading = number == page.table.start
        for column, text in ((column, text) for column, text in enumerate(texts, 1) if text):
            cell = _cell(text, is_heading or number not in page.table)
            made = sheet.cell(number, column, cell.value)
            made.number_format = _SYSTEM_DATE if cell.format == SHORT_DATE else cell.format
            if isinstance(cell.value, str):
                made.data_type = "s"  # Whatever it starts with, it is no formula.
            if is_heading:
                made.font = Font(name=made.font.name, size=made.font.size, bold=True)
            if number in page.table:
                widths[column] = max(widths.get(column, MIN_WIDTH), width := len(shown(cell, False)) + 3)
                made.alignment = Alignment(wrap_text=width > MAX_WIDTH or "\n" in text, vertical="top")
    for column, width in widths.items():
        sheet.column_dimensions[column_name(column)].width = min(MAX_WIDTH, width)
    sheet.freeze_panes = "A2" if page.table.start == 1 else None


def workbook_file(markdown: str) -> bytes:
    book = Workbook()
    del book[book.sheetnames[0]]
    book.properties.creator = None
    usual = "Лист" if re.search("[а-яё]{3}", markdown) else "Sheet"
    for count, page in enumerate(_pages(NOT_IN_XML.sub("", markdown)), 1):
        _fill(book.create_sheet(page.title or f"{usual}{count}"), page)
    book.save(data := io.BytesIO())
    return data.getvalue()
