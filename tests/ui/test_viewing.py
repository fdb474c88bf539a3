import io

import openpyxl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices, QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractScrollArea, QTableView, QTabWidget, QTextBrowser

from support.documents import pdf, pdf_with_password
from support.model import answer, replaces, tool
from support.office import clause, p, r, table, text_of, word, workbook

CONTRACT = word(
    clause(0, "Оплата"),
    clause(1, "За ", r("10", "<w:b/>"), " дней &lt;img src=a&gt;"),
    table(("Стол", "100")),
    p(),
    header=p("Шапка"),
)
PRICES = workbook(("Товар", "Цена"), ("Стол", 100.5), ("Итого", "=SUM(B2:B2)"))
FILES = {
    "договор аренды.docx": CONTRACT,
    "прайс.xlsx": PRICES,
    "акт.pdf": pdf(*"ABCDE"),
    "тайна.pdf": pdf_with_password(),
}


@pytest.fixture(autouse=True)
def documents(computer, model):
    computer.configure(model)
    computer.save(FILES)


def tabs(user):
    bar = user.window.findChild(QTabWidget)
    return [bar.tabText(n) for n in range(1, bar.count())]


async def click_link(user, text):
    def linked():
        found = ((view, view.document().find(text)) for view in user.visible(QTextBrowser))
        return next(((view, cursor) for view, cursor in found if cursor.charFormat().isAnchor()), None)

    view, cursor = await user.until(linked, f"a link on {text}")
    cursor.movePosition(QTextCursor.MoveOperation.Left)
    cursor.movePosition(QTextCursor.MoveOperation.Right)
    QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=view.cursorRect(cursor).center())


async def test_a_click_shows_a_document_and_the_next_takes_its_tab(user, computer, monkeypatch):
    await user.launch(computer.folder)
    await user.click_file(computer / "договор аренды.docx")
    await user.sees("Header: Шапка\n1. Оплата\n1.1. За 10 дней <img src=a>\nСтол\n100")
    handed = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: handed.append(url.fileName()) or True)
    await user.click("Open in Word")
    assert handed == ["договор аренды.docx"]
    await user.click_file(computer / "прайс.xlsx", "twice")
    cells = (await user.find("Cells", QTableView)).model()
    assert [cells.index(1, n).data() for n in (0, 1)] == ["Стол", "100.5"]
    await user.click_file(computer / "тайна.pdf")
    await user.sees("has a password")
    assert tabs(user)[-1] == "тайна.pdf" and "договор аренды.docx" not in tabs(user)


async def test_a_pdf_is_drawn_and_a_changed_file_is_shown_anew(user, computer):
    await user.launch(computer.folder)
    await user.click_file(computer / "акт.pdf")
    await user.sees("Page 1 of 5")
    pages = await user.find("Pages", QAbstractScrollArea)

    def has_ink():
        image = pages.viewport().grab().toImage()
        return any(image.pixelColor(x, y).lightness() < 150 for x in range(20, 120) for y in range(20, 150))

    await user.until(has_ink)
    computer.save({"акт.pdf": pdf("A", "B")})
    await user.sees("Page 1 of 2")


async def test_the_card_shows_the_changed_words_in_their_clause(user, computer, model):
    await user.launch(computer.folder)
    model.will(replaces("договор аренды.docx", "10 дней", "15 дней", tracked=True), answer())
    await user.say("go")
    await user.sees("1.1. За 1015 дней")
    view = await user.find("Changes", QTextBrowser)
    assert [view.document().find(text).charFormat().fontStrikeOut() for text in ("10", "15")] == [True, False]
    await user.sees("These are tracked changes")
    await user.click("Allow")
    await user.turn_ends()
    assert "За 15 дней" in text_of((computer / "договор аренды.docx").read_bytes())


async def test_the_card_shows_cells_with_their_headings(user, computer, model):
    await user.launch(computer.folder)
    model.will(tool("edit_cells", file_path="прайс.xlsx", cells=[{"range": "B2", "value": 120}]), answer())
    await user.say("go")
    await user.sees("B2\nСтол · Цена\n100.5\n120\nB3\nИтого · Цена · recalculated")
    await user.click("Allow")
    await user.turn_ends()
    assert (
        openpyxl.load_workbook(io.BytesIO((computer / "прайс.xlsx").read_bytes())).active["B2"].value == 120
    )


async def test_a_file_in_an_answer_opens_at_its_place(user, computer, model):
    await user.launch(computer.folder)
    model.will(
        answer("🙂 См. **договор аренды.docx**, п. 1.1, `прайс.xlsx`, ячейка B3 и [скан](акт.pdf#page=4).")
    )
    await user.say("go")
    await user.turn_ends()
    await click_link(user, "договор аренды.docx")
    await user.sees("Шапка")
    text = await user.find("Text", QTextBrowser)
    (marked,) = await user.until(text.extraSelections)
    assert marked.cursor.selectedText().startswith("1.1. За 10")
    await user.click("Close the tab")
    await click_link(user, "прайс.xlsx")
    await user.sees("B3 · =SUM(B2:B2)")
    await user.click("Close the tab")
    await click_link(user, "скан")
    await user.sees("Page 4 of 5")
