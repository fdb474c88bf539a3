"""A CSV file is read as a sheet of texts, with the separator that most of its lines agree on."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from pathlib import Path

from ustav.core.documents.excel.book import Book, Cell, Sheet
from ustav.core.documents.plain import plain_text
from ustav.core.notices.documents import BrokenQuotes
from ustav.core.notices.files import FileNotText
from ustav.core.notices.notice import Problem

SAMPLE_LETTERS, SAMPLE_ROWS = 100_000, 200
# Where two do equally well, the first is meant: a comma may be that of a number.
_SEPARATORS = ("\t", ";", ",", "|")


def separator_of(text: str) -> str:
    def agreement(separator: str) -> int:
        rows = islice(csv.reader(io.StringIO(text[:SAMPLE_LETTERS]), delimiter=separator), SAMPLE_ROWS)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        # A program may leave out the empty cells at a line's end.
        return widths.total() + max(widths.values(), default=0) * (separator == "\t")

    best = max(_SEPARATORS, key=agreement)
    lines = [line for line in text[:SAMPLE_LETTERS].split("\n")[:SAMPLE_ROWS] if "," in line]
    is_one_column = best == "," and all(re.fullmatch(r"\s*-?[\d\s]+,\d+\s*", line) for line in lines)
    return ";" if is_one_column else best


def read_delimited(data: bytes, path: Path) -> Book:
    if (text := plain_text(data)) is None:
        raise Problem(FileNotText(path=path))
    stated = re.match(r'"?sep=(.)"?\n', text)
    text = "\n" + text[stated.end() :] if stated else text.removesuffix("\x1a")
    rows = csv.reader(
        io.StringIO(text), delimiter=stated[1] if stated else separator_of(text), skipinitialspace=True
    )
    sheet, start = Sheet(""), 1
    try:
        for number, texts in enumerate(rows, 1):
            # A quotation mark that is never closed takes the rest of the file into one cell.
            if rows.line_num > start and texts[-1].endswith("\n") and text.endswith(texts[-1][-200:]):
                raise csv.Error
            # Excel is told to keep a code as text by `="007"`.
            bare = (one[2:-1] if one.startswith('="') and one.endswith('"') else one for one in texts)
            if cells := {column: Cell(one) for column, one in enumerate(bare, 1) if one.strip()}:
                sheet.rows[number] = cells
            start = rows.line_num + 1
    except csv.Error as error:
        raise Problem(BrokenQuotes(path=path, line=start)) from error
    return Book([sheet])
