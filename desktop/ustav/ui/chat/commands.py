"""This module shows a command while it runs."""

import time
import unicodedata

from PySide6.QtCore import QTimer
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QFrame, QWidget

from ustav.core.tools.effects import Command
from ustav.ui.kit.diff_view import DIFF_HEIGHT
from ustav.ui.kit.labels import SMALL, Line, Spinner, TextBlock, label
from ustav.ui.kit.layout import STRETCH, column, framed, row
from ustav.wording.language import tr

LIVE_LINES, LIVE_HEIGHT = 40, 170


def command_text(line: str) -> QWidget:
    """Invisible characters are spelled out, since they can make a command look like another."""
    hidden = ("Cc", "Cf", "Zl", "Zp")
    shown = (f"‹{ord(c):04X}›" if unicodedata.category(c) in hidden and c not in "\n\t" else c for c in line)
    block = TextBlock("".join(shown), mono=True)
    block.limit_height(DIFF_HEIGHT)
    return framed(column(block, margins=(10, 8, 10, 8)), "code")


class RunningCard(QFrame):
    def __init__(self, command: Command) -> None:
        super().__init__()
        self.setProperty("look", "code")
        self._status, self._clock = label(tone="muted"), label(tone="muted", scale=SMALL)
        self._output = TextBlock(scale=SMALL, mono=True)
        self._output.setAccessibleName(tr("Output"))
        self._output.limit_height(LIVE_HEIGHT)
        bar = self._output.verticalScrollBar()
        bar.rangeChanged.connect(lambda _, end: bar.setValue(end))
        head = row(Spinner(), self._status, Line(command.line, mono=True), STRETCH, self._clock)
        self.setLayout(column(head, self._output, spacing=6, margins=(10, 8, 10, 8)))
        self._started = time.monotonic()
        timer = QTimer(self, interval=1000)
        timer.timeout.connect(self._tick)
        timer.start()

    def show_output(self, output: str | None) -> None:
        self._status.setText(tr("Saving copies for undo…") if output is None else tr("Running"))
        self._output.setHidden(not output)
        self._output.setPlainText("\n".join((output or "").rstrip().split("\n")[-LIVE_LINES:]))
        self._output.moveCursor(QTextCursor.MoveOperation.End)

    def _tick(self) -> None:
        minutes, seconds = divmod(round(time.monotonic() - self._started), 60)
        self._clock.setText(f"{minutes}:{seconds:02}")
