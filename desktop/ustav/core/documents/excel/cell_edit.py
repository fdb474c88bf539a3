"""These pass between the tool that changes cells and the process that does the work."""

from pathlib import Path
from typing import Annotated, Any

from msgspec import UNSET, Meta, Struct


class CellEdit(Struct, omit_defaults=True):
    range: Annotated[str, Meta(description='Such as B2 or B2:B9, or "new" to add a row to the table')]
    value: Annotated[Any, Meta(description='A number, a text, or a list for a row: ["Tea", 120]')] = UNSET
    formula: Annotated[str, Meta(description="Stays a formula. Written for the range's first cell")] = ""
    compute: Annotated[
        str, Meta(description="Like `formula`, but only its result is stored: ROUND(B2*1.07,2)")
    ] = ""


class CellsOrder(Struct):
    data: bytes
    path: Path
    sheet: str
    edits: list[CellEdit]


class CellsDone(Struct):
    # It is None if every cell already has what it was to get.
    data: bytes | None
    has_pivots: bool = False
    # These name cells: results left to Excel, what `compute` did not suit, totals that have not followed.
    unknown: str = ""
    passed_over: str = ""
    totals: str = ""
    errors: str = ""
