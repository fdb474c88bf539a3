"""The user guide is shown a chapter at a time."""

import re
from importlib.resources import files
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QListWidget, QTextBrowser, QWidget

from ustav.ui.kit.controls import button
from ustav.ui.kit.dialogs import Dialog
from ustav.ui.kit.layout import STRETCH, column, framed, row
from ustav.ui.kit.markdown import PROSE_SCALE, parser
from ustav.ui.kit.theme import font, markdown_sheet
from ustav.wording.language import language, tr

PICTURE_WIDTH = 600
_PICTURE = re.compile(r"^!\[.*\]\((.+)\)$", re.MULTILINE)


def chapters(code: str) -> dict[str, str]:
    text = (files("ustav_guide") / f"{code}.md").read_text(encoding="utf-8")
    return {part.partition("\n")[0]: f"# {part}" for part in text.split("\n## ")[1:]}


class _Page(QTextBrowser):
    def show_chapter(self, text: str) -> None:
        # The chat's parser shows no picture, so those of the guide are put in between its pieces.
        pieces = (
            f'<p><img src="{piece}" width="{PICTURE_WIDTH}"></p>' if number % 2 else parser().render(piece)
            for number, piece in enumerate(_PICTURE.split(text))
        )
        self.document().setDefaultStyleSheet(markdown_sheet())
        self.setHtml("".join(pieces))

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        picture = QImage(str(files("ustav_guide") / QUrl(name).fileName()))
        width = round(PICTURE_WIDTH * self.devicePixelRatioF())
        return picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)


class GuideDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, tr("User guide"))
        texts, contents, page = chapters(language()), QListWidget(), _Page(openExternalLinks=True)
        page.setAccessibleName(tr("User guide"))
        page.setStyleSheet("QTextBrowser { background: transparent; }")
        page.setFont(font(PROSE_SCALE))
        page.document().setDocumentMargin(18)
        contents.setProperty("look", "bare")
        contents.setAccessibleName(tr("Pages"))
        contents.addItems(list(texts))
        contents.setFixedWidth(contents.sizeHintForColumn(0) + 30)
        contents.currentTextChanged.connect(lambda title: page.show_chapter(texts[title]))
        contents.setCurrentRow(0)
        body = row(framed(column(contents, margins=10), "sidebar"), page, spacing=0, grow=page)
        footer = framed(row(STRETCH, button(tr("Close"), self.accept), margins=12), "divided")
        self.setLayout(column(body, footer, spacing=0, grow=body))
        self.resize(contents.width() + PICTURE_WIDTH + 80, 560)
