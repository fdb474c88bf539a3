"""A workbook is shown as a grid, with a tab for each sheet and a line for the chosen cell's formula."""

from itertools import islice
from pathlib import Path
from typing import Any

from msgspec import Struct
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QAbstractItemView, QTabBar, QTableView, QWidget

from ustav.core.documents.excel.book import Book, Cell, Sheet, address, area_of, column_name
from ustav.core.documents.excel.dates import NEUTRAL, RUSSIAN
from ustav.core.documents.excel.number_formats import shown
from ustav.core.documents.excel.text import open_book
from ustav.core.documents.mentions import Place
from ustav.core.documents.model import one_line
from ustav.ui.kit.controls import literal
from ustav.ui.kit.find_bar import MAX_FOUND, plain
from ustav.ui.kit.labels import SMALL, TextBlock, hint, tip
from ustav.ui.kit.layout import column
from ustav.ui.kit.theme import colour
from ustav.wording.documents import describe_part
from ustav.wording.language import language, tr

MAX_SPANS, MAX_SIZED_COLUMNS, MAX_CELL_LETTERS = 2000, 100, 300
MIN_WIDTH, MAX_WIDTH = 60, 200
Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_NO_PARENT = QModelIndex()


class Grid(Struct, frozen=True):
    sheet: Sheet
    rows: int
    columns: int
    is_1904: bool


def read_grids(path: Path, data: bytes) -> tuple[Book, list[Grid]]:
    book = open_book(data, path)
    sheets = book.sheets or [Sheet("")]
    return book, [Grid(sheet, sheet.last_row, sheet.last_column, book.is_1904) for sheet in sheets]


class _Cells(QAbstractTableModel):
    def __init__(self, grid: Grid, parent: QWidget) -> None:
        super().__init__(parent)
        self._grid, self._conventions = grid, RUSSIAN if language() == "ru" else NEUTRAL

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        return self._grid.rows

    def columnCount(self, parent: Index = _NO_PARENT) -> int:
        return self._grid.columns

    def text_of(self, cell: Cell) -> str:
        return (
            f"={cell.formula}"
            if cell.formula and cell.value is None
            else shown(cell, self._grid.is_1904, self._conventions)
        )

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        sheet, row, place = self._grid.sheet, index.row() + 1, index.column() + 1
        if not (cell := sheet.cell(row, place)):
            return None
        if role == Role.DisplayRole:
            return one_line(self.text_of(cell)[:MAX_CELL_LETTERS])
        if role == Role.TextAlignmentRole and isinstance(cell.value, float):
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if role == Role.ForegroundRole and (row in sheet.hidden_rows or place in sheet.hidden_columns):
            return colour("faint")
        if role == Role.BackgroundRole and cell.note:
            return colour("warning_soft")
        return tip(cell.note) or None if role == Role.ToolTipRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        is_column = orientation == Qt.Orientation.Horizontal
        return (column_name if is_column else str)(section + 1) if role == Role.DisplayRole else None


class GridView(QWidget):
    def __init__(self, grids: list[Grid]) -> None:
        super().__init__()
        self._grids, self._table, self._tabs = grids, QTableView(), QTabBar()
        self._about, self._objects = TextBlock(tone="muted", scale=SMALL), hint()
        self._about.limit_height(60)
        self._table.setAccessibleName(tr("Cells"))
        self._table.setWordWrap(False)
        self._table.setTabKeyNavigation(False)
        self._table.setCornerButtonEnabled(False)
        self._table.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self._table.horizontalHeader().setResizeContentsPrecision(30)
        self._table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self._tabs.setAccessibleName(tr("Sheets"))
        self._tabs.setExpanding(False)
        for name, is_hidden in ((grid.sheet.name, grid.sheet.is_hidden) for grid in grids):
            self._tabs.addTab(literal(tr("{name} (hidden)", name=name) if is_hidden else name))
        self._tabs.setCurrentIndex(next((n for n, grid in enumerate(grids) if not grid.sheet.is_hidden), 0))
        self._tabs.currentChanged.connect(self._show_sheet)
        self.setLayout(
            column(self._about, self._table, self._objects, self._tabs, spacing=4, grow=self._table)
        )
        self._tabs.setVisible(any(grid.sheet.name for grid in grids))
        self._show_sheet()

    @property
    def _grid(self) -> Grid:
        return self._grids[self._tabs.currentIndex()]

    @property
    def position(self) -> Place:
        top = address(max(0, self._table.rowAt(0)) + 1, max(0, self._table.columnAt(0)) + 1)
        return Place(sheet=self._grid.sheet.name, cell=top)

    def go_to(self, place: Place, is_marked: bool) -> None:
        names = [grid.sheet.name.casefold() for grid in self._grids]
        if place.sheet.casefold() in names:
            self._tabs.setCurrentIndex(names.index(place.sheet.casefold()))
        if area := area_of(place.cell or f"A{place.line}"):
            index, hints = self._cells.index(area.top - 1, area.left - 1), QAbstractItemView.ScrollHint
            if is_marked:
                self._table.setCurrentIndex(index)
            self._table.scrollTo(index, hints.PositionAtCenter if is_marked else hints.PositionAtTop)

    def places_of(self, wanted: str) -> list[Place]:
        """It reads no widget, and belongs on a worker thread."""
        conventions, text = RUSSIAN if language() == "ru" else NEUTRAL, plain(wanted)
        found = (
            Place(sheet=grid.sheet.name, cell=address(row, place))
            for grid in self._grids
            for row, cells in sorted(grid.sheet.rows.items())
            for place, cell in sorted(cells.items())
            if text in plain(f"{shown(cell, grid.is_1904, conventions)}\n{cell.value or ''}")
        )
        return list(islice(found, MAX_FOUND))

    def _show_sheet(self) -> None:
        table, grid = self._table, self._grid
        self._cells = _Cells(grid, self)
        table.setModel(self._cells)
        table.selectionModel().currentChanged.connect(self._show_cell)
        table.clearSpans()
        for area in (area for area in grid.sheet.merged[:MAX_SPANS] if area.size > 1):
            table.setSpan(area.top - 1, area.left - 1, area.bottom - area.top + 1, area.right - area.left + 1)
        for place in range(min(grid.columns, MAX_SIZED_COLUMNS)):
            # A title in the first column would make it as wide as the table.
            stated = grid.sheet.widths.get(place + 1, 0) * self.fontMetrics().horizontalAdvance("0")
            needed = max(MIN_WIDTH, table.sizeHintForColumn(place) + 8)
            table.setColumnWidth(place, min(needed, max(MAX_WIDTH, round(stated))))
        objects = (describe_part(kind) + f": {words}" * bool(words) for kind, words in grid.sheet.objects)
        self._objects.setText(
            tr("Not drawn here: {objects}", objects="; ".join(dict.fromkeys(objects))[:200])
        )
        self._objects.setHidden(not grid.sheet.objects)
        self._about.setPlainText("")

    def _show_cell(self, index: QModelIndex) -> None:
        sheet, row, place = self._grid.sheet, index.row() + 1, index.column() + 1
        cell, name = sheet.cell(row, place) or Cell(), address(row, place)
        name = (
            tr("{name} (hidden)", name=name)
            if row in sheet.hidden_rows or place in sheet.hidden_columns
            else name
        )
        parts = (
            name,
            f"={cell.formula}" if cell.formula else self._cells.text_of(cell),
            cell.note,
            cell.link,
        )
        self._about.setPlainText(" · ".join(filter(None, parts)))
