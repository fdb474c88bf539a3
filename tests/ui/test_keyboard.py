"""The first-time user's walk, in Russian, with no mouse."""

import asyncio

from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget

from support.model import answer, plans, replaces, writes
from ustav.ui.chat import approval

Key, CONTROL, SHIFT = Qt.Key, Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier


def focused():
    widget = QApplication.focusWidget()
    return widget and (widget.accessibleName() or (isinstance(widget, QAbstractButton) and widget.text()))


async def press(user, key, modifier=Qt.KeyboardModifier.NoModifier):
    if not (target := QApplication.activePopupWidget()):
        user.front.activateWindow()
        target = await user.until(
            lambda: user.front.isActiveWindow() and (QApplication.focusWidget() or user.front)
        )
    QTest.keyClick(target, key, modifier)
    await asyncio.sleep(0.01)


async def tab_to(user, name, back=False):
    """Returns how many presses it took."""
    await user.until(lambda: user.named(name) or user.named(name, QWidget), name)
    for count in range(80):
        if focused() == name:
            return count
        await (press(user, Key.Key_Backtab, SHIFT) if back else press(user, Key.Key_Tab))
    raise AssertionError(f"Tab never came to {name}")


async def use(user, name, key=Key.Key_Return, back=False):
    count = await tab_to(user, name, back)
    await press(user, key)
    return count


async def card_listens(user):
    """Even a pause of 0 ms lasts until Qt's next pass, and a test can press a key before that."""
    (card,) = await user.until(lambda: user.visible(approval.ApprovalCard), "an approval card")
    timer = card.findChild(QTimer, options=Qt.FindChildOption.FindDirectChildrenOnly)
    await user.until(lambda: not timer.isActive(), "the end of the card's pause")


async def test_from_the_first_run_to_an_undone_change(user, computer, model, monkeypatch):
    monkeypatch.setattr(approval, "DEAF_MILLISECONDS", 0)
    computer.configure(model, language="ru")
    await user.launch()
    await use(user, "Попробовать на примере")
    await user.until(lambda: focused() == "Сообщение")
    (folder,) = user.shell.state.folders.workspace.folders
    await press(user, Key.Key_F6)
    await use(user, "Добавить")
    await use(user, "Где и когда", Key.Key_Right)
    await use(user, "Отвечать на этом языке", Key.Key_Space)
    await use(user, "Сохранить")
    await user.until(lambda: user.front is user.window)
    assert computer.settings["rules"][0]["checks"] == {"answerLanguage": "ru"}

    steps = plans(("Исправить цену", "in_progress")), replaces("меню.md", "120", "130"), writes("лишний.md")
    model.will(*steps, answer("Цена исправлена"))
    await press(user, Key.Key_L, CONTROL)
    await user.say("Исправь цену", focused())
    await card_listens(user)
    await press(user, Key.Key_Return, CONTROL)
    await user.sees("Создать файл лишний.md?")
    await card_listens(user)
    assert await use(user, "Отклонить…", back=True) == 1
    await press(user, Key.Key_Return)
    await user.turn_ends()
    assert focused() == "Сообщение" and "130" in (folder / "меню.md").read_text(encoding="utf-8")

    await user.sees("проверки пройдены")
    (receipt,) = (b for b in user.visible(QAbstractButton) if "проверки пройдены" in b.accessibleName())
    await use(user, receipt.accessibleName(), back=True)
    await user.sees("Отвечать на этом языке: Русский. Соблюдено.")
    await use(user, "Отменить всё", back=True)
    await user.until(lambda: "120" in (folder / "меню.md").read_text(encoding="utf-8"))
    await user.until(lambda: focused() == "Вернуть всё")
    await user.quit()
    await user.launch()
    await user.sees("Цена исправлена")


async def test_an_approval_card_ignores_keys_at_first(user, computer, model, monkeypatch):
    monkeypatch.setattr(approval, "DEAF_MILLISECONDS", 60_000)
    model.will(writes("a"))
    await user.launch(computer.folder)
    await user.say("Write")
    QTest.keyClick(await user.find("Allow"), Key.Key_Space)
    await press(user, Key.Key_Return, CONTROL)
    await asyncio.sleep(0.1)
    assert user.named("Allow") and not (computer / "a").exists()


async def test_escape_stops_from_anywhere_and_leaves_the_editor(user, computer, model):
    computer.save({"a.txt": "text"})
    model.will(writes("b.txt"))
    await user.launch(computer.folder)
    await user.say("Write")
    await user.find("Allow")
    await press(user, Key.Key_F6, SHIFT)
    assert focused() == "Project files"
    await press(user, Key.Key_Escape)
    await user.sees("Stopped.")
    await press(user, Key.Key_End)
    await press(user, Key.Key_Return)
    await user.until(lambda: focused() == "a.txt")
    await press(user, Key.Key_Escape)
    assert focused() != "a.txt"


async def test_tab_follows_what_a_dialog_shows_and_stays_where_a_button_was(user, computer, model):
    computer.configure(model, allowTools=[f"run_shell_command({name})" for name in ("ls", "make")])
    await user.launch(computer.folder)
    await press(user, Key.Key_Comma, CONTROL)
    await use(user, "Pages", Key.Key_Down)
    visited = []
    while focused() != "Close":
        await press(user, Key.Key_Tab)
        visited.append(focused())
    assert visited.index("Remove ls") + 1 == visited.index("Remove make")
    await use(user, "Remove ls", back=True)
    await user.until(lambda: not user.named("Remove ls") and focused() == "Remove make")
    assert computer.settings["allowTools"] == ["run_shell_command(make)"]


async def test_the_focus_stays_in_the_panel_whose_notice_is_closed(user, computer, model):
    computer.configure(model, rules=["Be brief"])
    await user.launch(computer.folder)
    await use(user, "Use “Be brief”", Key.Key_Space)
    await user.sees("“Be brief” is off.")
    assert focused() == "Use “Be brief”"
    await use(user, "Dismiss")
    assert user.panel("Rules").isAncestorOf(QApplication.focusWidget())
