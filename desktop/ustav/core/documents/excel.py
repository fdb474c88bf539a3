"""An Excel file is read a row at a time."""

from contextlib import closing
from pathlib import Path
from typing import Any, BinaryIO

from ustav.core.documents.model import Block, Parts, table_row
from ustav.core.documents.office_archive import without_media
from ustav.core.workspace.files import MIB

# This is the unpacked size.
MAX_EXCEL_XML = 100 * MIB


def read_excel(file: BinaryIO, path: Path) -> Parts:
    from openpyxl import load_workbook

    archive = without_media(file, path, MAX_EXCEL_XML)
    # A file that a program wrote has formulas with no saved results.
    with (
        closing(load_workbook(archive, read_only=True, data_only=True)) as results,
        closing(load_workbook(archive, read_only=True)) as formulas,
    ):
        for sheets in zip(results.worksheets, formulas.worksheets, strict=True):
            yield Block("", f"[Sheet {sheets[0].title}. Each row starts with its number.]\n")
            for number, (values, written) in enumerate(zip(*map(_rows, sheets), strict=True), 1):
                cells = (formula if v is None else v for v, formula in zip(values, written, strict=True))
                if row := table_row(getattr(cell, "text", cell) for cell in cells):
                    yield Block(f"{row}\n", f"{number}: ")


def _rows(sheet: Any) -> Any:
    sheet.reset_dimensions()  # Programs often state a wrong size.
    return sheet.iter_rows(values_only=True)
