"""This dialog has a list of rules to tick on the left, and what becomes of the chosen one on the right."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from ustav.ui.kit.controls import Action, button, text_edit
from ustav.ui.kit.dialogs import Dialog
from ustav.ui.kit.labels import hint
from ustav.ui.kit.layout import STRETCH, column, row
from ustav.ui.kit.note import Note
from ustav.ui.kit.tasks import Tasks
from ustav.wording.language import clipped, tr

SHOWN_LETTERS = 100_000
_STATES = Qt.CheckState.Unchecked, Qt.CheckState.Checked


class TickedList(Dialog):
    def __init__(
        self, parent: QWidget, title: str, about: str, verb: str, action: Action, *above: QWidget
    ) -> None:
        super().__init__(parent, title)
        self._tasks, self._note, self._remarks = Tasks(self), Note(), Note()
        self._list, self._preview = QListWidget(), text_edit(tr("Preview"))
        self._texts: Sequence[str] = ()
        self._list.setAccessibleName(tr("Rules"))
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list.setFixedWidth(280)
        self._list.setUniformItemSizes(True)
        self._preview.setReadOnly(True)
        self._list.currentRowChanged.connect(self._show_preview)
        self._do = button(verb, action, "primary")
        ticks = (
            button(name, partial(self._tick_all, on), "link")
            for name, on in ((tr("Tick all"), True), (tr("Tick none"), False))
        )
        body = row(self._list, self._preview, grow=self._preview)
        footer = row(*ticks, STRETCH, button(tr("Cancel"), self.reject, "flat"), self._do, spacing=12)
        self.setLayout(
            column(
                hint(about),
                *above,
                body,
                self._remarks,
                self._note,
                footer,
                spacing=10,
                margins=16,
                grow=body,
            )
        )
        self.resize(780, min(540, parent.window().height() - 50))

    def _fill(self, names: Sequence[str], ticked: Sequence[bool]) -> None:
        for name, is_ticked in zip(names, ticked, strict=True):
            QListWidgetItem(name[:200], self._list).setCheckState(_STATES[is_ticked])
        self._list.setCurrentRow(0)

    def _describe(self, texts: Sequence[str]) -> None:
        self._texts = texts
        self._show_preview()

    @property
    def _ticked(self) -> list[int]:
        return [
            n for n in range(self._list.count()) if self._list.item(n).checkState() == Qt.CheckState.Checked
        ]

    def _tick_all(self, on: bool) -> None:
        for place in range(self._list.count()):
            self._list.item(place).setCheckState(_STATES[on])

    def _show_preview(self) -> None:
        place = self._list.currentRow()
        self._preview.setPlainText(
            clipped(self._texts[place], SHOWN_LETTERS) if 0 <= place < len(self._texts) else ""
        )

    def _require_a_tick(self) -> bool:
        if not self._ticked:
            self._note.say(tr("Tick at least one rule."), "warning")
        return bool(self._ticked)
