"""Changes to several files are shown as a table of what happens to each, with the lines of the chosen one."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from ustav.core.changes.diff import FileDiff
from ustav.core.workspace.folders import Workspace
from ustav.ui.kit.document_diff import difference_view
from ustav.ui.kit.labels import tip
from ustav.ui.kit.layout import clear, column
from ustav.wording.language import tr

VISIBLE_ROWS = 8


class DiffList(QWidget):
    def __init__(self, diffs: Sequence[FileDiff], workspace: Workspace) -> None:
        super().__init__()
        self._diffs, self._lines = diffs, column()
        self._table = table = QTreeWidget()
        table.setProperty("look", "table")
        table.setRootIsDecorated(False)
        table.setUniformRowHeights(True)
        table.setAccessibleName(tr("Files"))
        table.setHeaderLabels([tr("What"), tr("Where to")])
        table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        table.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        for diff in diffs:
            texts = workspace.short(diff.source or diff.path), _fate(diff, workspace)
            table.addTopLevelItem(item := QTreeWidgetItem(list(texts)))
            for place, text in enumerate(texts):
                item.setToolTip(place, tip(text))
        table.setHeaderHidden(not any(diff.source for diff in diffs))
        table.ensurePolished()
        head = 0 if table.isHeaderHidden() else table.header().sizeHint().height()
        table.setFixedHeight(head + table.sizeHintForRow(0) * min(len(diffs), VISIBLE_ROWS) + 8)
        table.currentItemChanged.connect(self._show_lines)
        self.setLayout(column(table, self._lines, spacing=4))

    def _show_lines(self) -> None:
        clear(self._lines)
        if (diff := self._diffs[self._table.currentIndex().row()]).lines or diff.cells:
            self._lines.addWidget(difference_view(diff))


def _fate(diff: FileDiff, workspace: Workspace) -> str:
    if diff.source:
        return workspace.short(diff.path)
    if diff.deleted:
        return tr("to the trash") if diff.trashed else tr("deleted")
    return tr("created") if diff.created else tr("edited")
