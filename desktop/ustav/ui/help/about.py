"""The About dialog shows the version, and whose work Ustav is built on."""

import platform
import sys
from pathlib import Path

from PySide6.QtCore import Qt, qVersion
from PySide6.QtWidgets import QLabel, QWidget

from ustav import __version__
from ustav.ui.kit.code import copy_text
from ustav.ui.kit.controls import button
from ustav.ui.kit.dialogs import Dialog, show_text
from ustav.ui.kit.icons import application_icon
from ustav.ui.kit.labels import hint, label
from ustav.ui.kit.layout import STRETCH, column, row
from ustav.wording.language import tr


def licence_notices() -> str:
    """A build gathers them. Run from source, Ustav carries no other library with it."""
    bundle = getattr(sys, "_MEIPASS", None)
    return Path(bundle, "THIRD-PARTY.txt").read_text(encoding="utf-8") if bundle else ""


class AboutDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, tr("About Ustav"))
        name = f"Ustav {__version__}"
        parts = (
            f"Qt {qVersion()} · Python {platform.python_version()} · {platform.system()} {platform.machine()}"
        )
        emblem = QLabel(pixmap=application_icon().pixmap(64))
        words = column(
            label(name, scale=1.4, bold=True),
            label(tr("An AI agent that follows your rules and shows that it did."), wrap=True),
            hint(parts),
            hint(tr("It uses Qt under the GNU LGPL 3, llama.cpp, Lucide icons and other free software.")),
        )
        head = row(emblem, words, spacing=16, grow=words)
        head.setAlignment(emblem, Qt.AlignmentFlag.AlignTop)
        links = row(
            button(tr("Copy the version"), lambda: copy_text(f"{name} · {parts}"), "link"), spacing=12
        )
        if hasattr(sys, "frozen"):
            title = tr("Licences")
            links.addWidget(
                button(title, lambda: show_text(self, title, licence_notices(), mono=True), "link")
            )
        footer = row(links, STRETCH, close := button(tr("Close"), self.accept))
        self.setLayout(column(head, footer, spacing=18, margins=20))
        close.setFocus()
        self.resize(520, 230)
