"""A query over tables is answered here, in a process of its own."""

import sqlite3
from contextlib import closing, suppress
from itertools import islice

from msgspec import Struct

from ustav.core.documents.excel.book import Book, Sheet
from ustav.core.documents.excel.calculator import with_missing_results
from ustav.core.documents.excel.number_formats import plain_number
from ustav.core.documents.excel.text import open_book
from ustav.core.documents.formats import DELIMITED, MAX_DOCUMENT_BYTES, has_ending
from ustav.core.documents.model import JOINT, one_line
from ustav.core.documents.tables.columns import Column, columns_of
from ustav.core.documents.tables.layout import Layout, layout_of
from ustav.core.documents.tables.question import Answer, Query, Source, Spelling
from ustav.core.documents.tables.sql import as_meant, connect, identifier, make_read_only
from ustav.core.notices.documents import BadQuery, UnknownSheet
from ustav.core.notices.notice import Problem
from ustav.core.workspace.files import read_bytes

MAX_ROWS, MAX_NAMED, MAX_CELL_LETTERS = 1000, 8, 2000


class _Table(Struct):
    name: str
    about: str
    layout: Layout
    columns: list[Column]

    @property
    def listing(self) -> str:
        return f"{self.name} has " + ", ".join(f'"{one.name}" ({one.kind})' for one in self.columns) + "."


def _numbers(rows: list[int]) -> str:
    return ", ".join(map(str, rows[:MAX_NAMED])) + f" and {len(rows) - MAX_NAMED} more" * (
        len(rows) > MAX_NAMED
    )


def _sheet(book: Book, source: Source) -> Sheet:
    if not source.sheet:
        with suppress(StopIteration):
            return next(sheet for sheet in book.sheets if sheet.rows and not sheet.is_hidden)
    if not book.sheets:
        raise Problem(UnknownSheet(path=source.path, detail="it has none"))
    return book.sheet(source.sheet, source.path)


def _table(name: str, source: Source, book: Book, spelling: Spelling) -> _Table:
    layout = layout_of(sheet := _sheet(book, source))
    if not layout.names:
        raise Problem(BadQuery(detail=f"{source.name} has no table."))
    if has_ending(source.path.name, DELIMITED) and layout.heading:
        last = max(sheet.rows[layout.heading[-1]])
        if 0 < len(long := [row for row in layout.rows if max(sheet.rows[row]) > last]) < len(layout.rows):
            raise Problem(
                BadQuery(
                    detail=f"Row {long[0]} of {source.name} has more cells than its heading, so its "
                    "values may be in the wrong columns. A separator inside a value needs quotation marks. "
                    "Tell the user."
                )
            )
    about = f"{name} is {source.name}" + f"#{sheet.name}" * bool(sheet.name) + f": {len(layout.rows)} rows."
    about += f" Totals are left out: row {_numbers(layout.totals)}." * bool(layout.totals)
    about += f" Left out as no data: row {_numbers(layout.others)}." * bool(layout.others)
    hidden = [row for row in layout.rows if row in sheet.hidden_rows]
    about += f" Hidden, and counted: row {_numbers(hidden)}." * bool(hidden)
    about += " In this format, a cell with an error counts as empty." * book.is_bare
    others = [
        f"{source.name}#{one.name}"
        for one in book.sheets
        if one.rows and one is not sheet and not source.sheet
    ]
    about += f" Not included: {', '.join(others[:MAX_NAMED])}." * bool(others)
    return _Table(name, about, layout, columns_of(sheet, layout, book.is_1904, spelling))


def _load(connection: sqlite3.Connection, table: _Table) -> None:
    kinds = (
        f"{identifier(c.name)} {'REAL' if c.kind == 'number' else 'TEXT COLLATE of_' + c.kind}"
        for c in table.columns
    )
    connection.execute(f"CREATE TABLE {table.name} ({', '.join(kinds)})")
    # A row's `rowid` is its number in the sheet.
    names = ", ".join(("_rowid_", *(identifier(column.name) for column in table.columns)))
    rows = zip(table.layout.rows, *(column.values for column in table.columns), strict=True)
    connection.executemany(f"INSERT INTO {table.name} ({names}) VALUES (?{', ?' * len(table.columns)})", rows)


def _line(values: tuple[object, ...]) -> str:
    texts = (
        "" if v is None else plain_number(v) if isinstance(v, float) else one_line(str(v)) for v in values
    )
    return JOINT.join(text[:MAX_CELL_LETTERS] for text in texts)


def answered(query: Query) -> Answer:
    paths = dict.fromkeys(source.path for source in query.sources)
    books = {
        path: with_missing_results(open_book(read_bytes(path, MAX_DOCUMENT_BYTES), path)) for path in paths
    }
    tables = [_table(f"t{n}", one, books[one.path], query.spelling) for n, one in enumerate(query.sources, 1)]
    faults, used = list[str](), set[tuple[str, str]]()
    with closing(connect(faults)) as connection:
        for table in tables:
            _load(connection, table)
        # A model may call a table by its file's name.
        for stem in {source.path.stem for source in query.sources}:
            if len(same := [n for n, one in enumerate(query.sources, 1) if one.path.stem == stem]) == 1:
                with suppress(sqlite3.Error):
                    connection.execute(f"CREATE VIEW {identifier(stem)} AS SELECT * FROM t{same[0]}")
        make_read_only(connection, used)
        try:
            cursor = connection.execute(
                as_meant(query.sql, [c.name for table in tables for c in table.columns])
            )
            rows = list(islice(cursor, MAX_ROWS + 1))
        except (sqlite3.Error, sqlite3.Warning, ValueError) as error:
            why = "Only SELECT is allowed." if "authoriz" in str(error) else f"{str(error).rstrip('.')}."
            listings = " ".join(table.listing for table in tables)
            raise Problem(BadQuery(detail=f"{faults[0] if faults else why} {listings}")) from error
        heading = tuple(one[0].replace("`", "").replace("*1.0/", "/") for one in cursor.description or ())
    columns = [column for table in tables for column in table.columns if (table.name, column.name) in used]
    if doubtful := next((column for column in columns if column.is_ambiguous), None):
        raise Problem(BadQuery(detail=doubtful.remark))
    notes = [table.about for table in tables] + [column.remark for column in columns if column.remark]
    if not any(value is not None for row in rows for value in row):
        notes += ["No row matches.", *(_examples(column) for column in columns if column.kind != "number")]
    return Answer(list(map(_line, (heading, *rows[:MAX_ROWS]))), len(rows) > MAX_ROWS, notes)


def _examples(column: Column) -> str:
    values = islice(filter(None, dict.fromkeys(column.values)), MAX_NAMED)
    return (
        f'"{column.name}" has values such as ' + ", ".join(f"'{str(value)[:40]}'" for value in values) + "."
    )
