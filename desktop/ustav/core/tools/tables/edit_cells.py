"""`edit_cells` changes cells of a workbook."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from ustav.core.changes.change import file_change
from ustav.core.documents.excel.cell_edit import CellEdit, CellsDone, CellsOrder
from ustav.core.documents.formats import EXCEL, has_ending, is_document
from ustav.core.notices.calls import NothingToChange
from ustav.core.notices.documents import (
    CellsPassedOver,
    DocumentNotEditable,
    NewErrors,
    NotAWorkbook,
    PivotsNotRefreshed,
    ResultsLeftToExcel,
    TotalsLeftBehind,
)
from ustav.core.notices.notice import Problem, marked
from ustav.core.tools import topics
from ustav.core.tools.effects import Edit
from ustav.core.tools.files.access import FileAccess, PathArgument
from ustav.core.tools.tool import Tool
from ustav.core.workspace.own_process import run_job


class CellsArguments(Struct):
    file_path: PathArgument
    cells: Annotated[list[CellEdit], Meta(min_length=1, max_length=2000)]
    sheet: str = ""

    @staticmethod
    def as_meant(given: dict[str, Any]) -> dict[str, Any]:
        """Models give one change with no list around it, a table of addresses, or `cell` for `range`."""
        cells = given.get("cells", given if given.keys() & {"range", "cell"} else [])
        if isinstance(cells, dict) and not cells.keys() & {"range", "cell"}:
            cells = [{"range": place, "value": value} for place, value in cells.items()]
        if isinstance(cells, dict | list):
            listed = [cells] if isinstance(cells, dict) else cells
            cells = [{"range": one.get("cell")} | one if isinstance(one, dict) else one for one in listed]
        return given | {"cells": cells, "sheet": str(given.get("sheet", given.get("sheet_name", "")))}


def prepare(arguments: CellsArguments, files: FileAccess) -> Edit:
    path, before = files.editable_document(arguments.file_path)
    if not has_ending(path.name, EXCEL):
        is_other_format = is_document(path.name) and not has_ending(path.name, (".docx",))
        raise Problem((DocumentNotEditable if is_other_format else NotAWorkbook)(path=path))
    done = run_job("cells", CellsOrder(before, path, arguments.sheet, arguments.cells), CellsDone, files.stop)
    if done.data is None:
        raise Problem(NothingToChange(path=path))
    remarks = (
        *[ResultsLeftToExcel(cells=done.unknown)] * bool(done.unknown),
        *[CellsPassedOver(cells=done.passed_over)] * bool(done.passed_over),
        *[TotalsLeftBehind(cells=done.totals)] * bool(done.totals),
        *[NewErrors(cells=done.errors)] * bool(done.errors),
        *[PivotsNotRefreshed()] * done.has_pivots,
    )
    return Edit((file_change(path, before, done.data),), remarks=remarks)


EDIT_CELLS = Tool(
    "edit_cells",
    marked("Change a workbook's cells"),
    "Change cells of an .xlsx. Give each range one of `value`, `formula` and `compute`. "
    "Totals are recalculated.",
    prepare,
    edits=True,
    for_small_models=True,
    topic=topics.WORKBOOKS,
)
