"""Qt lays a text out as a PDF file. This runs in a process of its own, which opens no window."""

import os
import sys

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF
from PySide6.QtGui import QFont, QGuiApplication, QPageLayout, QPageSize, QPdfWriter, QTextDocument

from ustav.core.documents.markdown import as_html

MARGINS_MM = QMarginsF(5, 0, 0, 0)
_SHEET = """
p, li { margin-top: 0; margin-bottom: 8px; }
h1 { font-size: x-large; } h2 { font-size: large; } h3, h4 { font-size: medium; }
pre { white-space: pre-wrap; }
table { border-collapse: collapse; margin-bottom: 10px; }
th, td { border: 1px solid #555555; }
"""


def pdf_of(markdown: str) -> bytes:
    # Elsewhere Qt finds the system's fonts only through its usual platform.
    if sys.platform == "linux":
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    else:
        os.environ.pop("QT_QPA_PLATFORM", None)
    os.environ["QT_MAC_DISABLE_FOREGROUND_APPLICATION_TRANSFORM"] = "1"
    _application = QGuiApplication([])
    document, font = QTextDocument(), QFont(["Times New Roman", "Liberation Serif", "DejaVu Serif"], 12)
    document.setDefaultFont(font)
    document.setDefaultStyleSheet(_SHEET)
    document.setHtml(as_html(markdown))
    result = QBuffer()
    result.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(result)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(MARGINS_MM, QPageLayout.Unit.Millimeter)  # Qt adds two centimetres on each side.
    document.print_(writer)
    return bytes(result.data().data())
