import asyncio
import json
import shutil
import socket
import threading

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QDesktopServices, QInputMethodEvent, QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QProgressBar, QScrollArea, QTextBrowser

from support.computer import not_under_wine
from support.model import Step, answer, plans, reads, replaces, writes
from ustav.core.settings.window_state import load_state
from ustav.ui.chat.transcript import Transcript
from ustav.ui.kit.markdown import MarkdownView


async def test_an_approved_edit_changes_the_file(user, computer, model):
    computer.save({"menu.md": "bread 10\npie 20\n"})
    model.will(replaces("menu.md", "20", "25"), answer("All **done**."))
    await user.launch(computer.folder)
    await user.say("raise the price")
    await user.sees("Change the file menu.md?")
    await user.sees("pie 2025")  # The old figure is struck out.
    assert computer.read("menu.md") == "bread 10\npie 20\n"
    await user.click("Allow")
    await user.sees("All done.")
    assert computer.read("menu.md") == "bread 10\npie 25\n"
    assert user.badge(computer / "menu.md") == "changed"
    await user.click("Changed menu.md")
    await user.sees("pie 2025")


async def test_a_declined_edit_takes_the_comment_to_the_model(user, computer, model):
    model.will(writes("a.txt"), answer())
    await user.launch(computer.folder)
    await user.say("write")
    await user.click("Decline…")
    await user.type("Comment", "назови иначе")
    await user.click("Decline")
    await user.turn_ends()
    assert "denied" in model.received[-1].last and "назови иначе" in model.received[-1].last
    assert not (computer / "a.txt").exists()


async def test_allowing_edits_lasts_for_this_chat_only(user, computer, model):
    model.will(writes("a") & writes("b"), answer(), writes("c"))
    await user.launch(computer.folder)
    await user.say("write")
    await user.click("Allow edits in this chat")
    await user.turn_ends()
    await user.click("New chat")
    await user.say("write again")
    await user.sees("Create the file c?")
    assert sorted(path.name for path in computer.folder.iterdir()) == ["a", "b"]
    assert len(model.received[-1].messages) == 2


async def test_the_plan_moves(user, computer, model):
    pause = threading.Event()
    model.will(plans(("Read", "in_progress"), ("Fix <b>it</b>", "pending")))
    model.will(Step(calls=plans(("Read", "completed"), ("Fix <b>it</b>", "in_progress")).calls, pause=pause))
    model.will(answer())
    await user.launch(computer.folder)
    dock = user.panel("Plan").parentWidget()
    await user.say("go")
    await user.sees("0 of 2", dock)
    pause.set()
    await user.sees("1 of 2", dock)
    await user.sees("Fix <b>it</b>", dock)
    assert dock.findChild(QProgressBar).value() == 1
    await user.turn_ends()
    await user.click("New chat")
    await user.no_longer_sees("Read", dock)


async def test_stop_in_mid_stream_and_send_again(user, computer, model):
    pause = threading.Event()
    model.will(Step("The first half", pause=pause, rest=" and the rest"), answer("A fresh answer"))
    await user.launch(computer.folder)
    await user.say("one")
    await user.sees("The first half")
    await user.click("Stop")
    await user.sees("Stopped.")
    pause.set()
    await user.type("Message", "two")
    await user.click("Send")
    await user.sees("A fresh answer")
    assert model.received[-1].texts[1:] == [
        "one",
        "The first half",
        "two",
    ]
    assert "and the rest" not in user.screen_text()


async def test_a_message_sent_during_a_turn_waits_and_comes_back_on_stop(user, computer, model):
    first, second = threading.Event(), threading.Event()
    model.will(Step("A", pause=first), Step("Second answer", pause=second))
    await user.launch(computer.folder)
    await user.say("one")
    await user.say("two")
    await user.sees("Will be sent next: two")
    first.set()
    await user.sees("Second answer")
    await user.say("three")
    await user.click("Stop")
    await user.turn_ends()
    second.set()
    assert (await user.field("Message")).toPlainText() == "three"
    assert [request.last for request in model.received] == ["one", "two"]


async def test_a_waiting_message_is_on_disk_until_it_is_sent(user, computer, model):
    model.will(Step("A", pause=(first := threading.Event())), answer("Second answer"))
    await user.launch(computer.folder)
    await user.say("one")
    await user.say("two")
    await user.sees("Will be sent next: two")
    await user.type("Message", "three")
    await user.until(lambda: load_state().draft == "two\n\nthree")
    first.set()
    await user.sees("Second answer")
    await user.until(lambda: load_state().draft == "three")


async def test_the_pickers_decide_the_mode_the_model_and_whether_to_ask(user, computer, model):
    other = {"name": "R&D", "provider": "openai-compatible", "model": "fake-2", "apiBase": model.address}
    computer.configure(model, models=[other])
    model.will(writes("a"), answer(), answer())
    await user.launch(computer.folder)
    await user.click("Approvals")
    await user.choose("Edit files freely, ask before all else")
    await user.say("one")
    await user.turn_ends()
    await user.click("Mode")
    await user.choose("Chat: only talks")
    await user.click("Model")
    await user.choose("R&&D")
    await user.sees("R&&D")
    await user.say("two")
    await user.turn_ends()
    assert (computer / "a").exists()
    assert [(r.body["model"], "tools" in r.body) for r in model.received[1:]] == [
        ("fake-1", True),
        ("fake-2", False),
    ]


async def test_a_server_that_is_down_loses_no_message(user, computer, model):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        computer.configure(model, {"apiBase": address})
        await user.launch(computer.folder)
        await user.say("my long question")
        await user.sees(f"The server at {address} does not answer")
    computer.configure(model)
    model.will(answer("Here I am"))
    await user.click("Try again")
    await user.sees("Here I am")
    assert model.received[0].last == "my long question"
    assert "does not answer" not in user.screen_text()


@not_under_wine("Wine keeps a deleted folder for as long as it is watched")
async def test_a_folder_that_vanished_loses_no_message(user, computer, model):
    await user.launch(computer.folder)
    shutil.rmtree(computer.folder)
    await user.say("my long question")
    await user.sees("is not there", user.window.findChild(Transcript))
    await user.click("Open a folder…")
    await user.pick(computer.home)
    await user.until(lambda: user.window.windowTitle() == "дом — Ustav")
    await user.no_longer_sees("is not there")
    assert (await user.field("Message")).toPlainText() == "my long question"


async def test_a_read_only_file_is_explained_and_not_asked_about(user, computer, model):
    computer.save({"a.txt": "old"})
    (computer / "a.txt").chmod(0o444)
    model.will(writes("a.txt"), answer())
    await user.launch(computer.folder)
    await user.say("write")
    await user.turn_ends()
    assert "a.txt is read-only" in user.screen_text()


async def test_the_draft_and_the_folder_survive_a_restart(user, computer, model):
    await user.launch(computer.folder)
    await user.type("Message", "недописанное")
    await user.quit()
    await user.launch()
    box = await user.field("Message")
    assert (box.toPlainText(), user.window.windowTitle()) == ("недописанное", "мой проект — Ustav")
    assert user.window.focusWidget() is box


async def test_enter_does_not_send_with_shift_or_during_input_method_text(user, computer, model):
    await user.launch(computer.folder)
    box = await user.type("Message", "a")
    QTest.keyClick(box, Qt.Key.Key_Return, Qt.KeyboardModifier.ShiftModifier)
    QApplication.sendEvent(box, QInputMethodEvent("に", []))
    QTest.keyClick(box, Qt.Key.Key_Return)
    assert box.document().toRawText() == "a\u2029"


async def test_markdown_is_drawn_and_html_stays_text(user, computer, model, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toString()))
    text = "[site](https://example.com/a) List<String> <img src='x'> [f](file:///etc/passwd) ![p](https://example.com/p)"
    model.will(
        Step(f"{text}\n\n| a | b |\n|-|-|\n| 1 | 2 |\n\n```python\nprint(1)\n```\n", reasoning="THOUGHT")
    )
    await user.launch(computer.folder)
    await user.say("<h1>mine</h1>")
    await user.turn_ends()
    prose, table, code = user.window.findChild(MarkdownView).findChildren(QTextBrowser)
    assert "List<String> <img src='x'> [f](file:///etc/passwd) p" in prose.toPlainText()
    assert "<table" in table.toHtml() and "<img" not in prose.toHtml()
    assert "<h1>mine</h1>" in user.screen_text() and "THOUGHT" not in user.screen_text()
    await user.until(lambda: code.document().firstBlock().layout().formats(), "colours")
    await user.click("Copy code")
    assert QApplication.clipboard().text() == "print(1)"
    await user.click("Reasoning")
    await user.sees("THOUGHT")
    place = QTextCursor(prose.document())
    place.setPosition(2)
    QTest.mouseClick(prose.viewport(), Qt.MouseButton.LeftButton, pos=prose.cursorRect(place).center())
    assert opened == ["https://example.com/a"]


async def test_streamed_markdown_ends_up_as_if_it_came_whole(user, computer, model):
    await user.launch(computer.folder)
    source = "".join(
        f"## {n}\r\n\n1. {'word ' * 300}\n\n2. b\n\n```\ncode {n}\n\n```\ntail\n---\n\n" for n in range(5)
    )
    whole, streamed = MarkdownView(), MarkdownView()
    for view, size in ((whole, len(source)), (streamed, 53)):
        view.setParent(user.window)
        for start in range(0, len(source), size):
            view.append(source[start : start + size])
            view.flush()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    shown = [[piece.toHtml() for piece in view.findChildren(QTextBrowser)] for view in (whole, streamed)]
    assert shown[0] == shown[1] and len(shown[0]) == 11


async def test_the_view_follows_new_text_only_from_the_bottom(user, computer, model):
    pause = threading.Event()
    model.will(Step("line\n\n" * 80, pause=pause, rest="more\n\n" * 40))
    await user.launch(computer.folder)
    bar = user.window.findChild(Transcript).findChild(QScrollArea).verticalScrollBar()
    await user.say("go")
    await user.until(lambda: user.screen_text().count("line") >= 80 and bar.value() == bar.maximum() > 500)
    bar.setValue(100)
    pause.set()
    await user.turn_ends()
    await asyncio.sleep(0.05)
    assert bar.value() == 100


async def test_the_receipt_and_the_inspector_show_what_was_sent(user, computer, model):
    computer.configure(model, rules=[{"name": "Off", "rule": "x", "enabled": False}])
    computer.save({".kodarules": "RULE_TEXT", "sub/KODA.md": "nested", "sub/a": "a", "other/KODA.md": "far"})
    model.will(reads("sub/a"), answer())
    await user.launch(computer.folder)
    await user.sees("other: far")
    await user.say("go")
    await user.click("2 rules sent, 2 not sent")
    for reason in (
        "In the system message.",
        "When the agent looked into sub.",
        "Switched off.",
        "had not looked",
    ):
        await user.sees(reason, user.window.findChild(Transcript))
    await user.click("What the model saw")
    await user.select_row("Parts of the request", "Project rules")
    assert "RULE_TEXT" in (await user.field("Text")).toPlainText()
    for index, request in enumerate(model.received):
        await user.select("Request", f"Request {index + 1} of 2")
        await asyncio.sleep(0.1)
        await user.select_row("Parts of the request", "The whole request, as JSON")
        assert json.loads((await user.field("Text")).toPlainText()) == request.body


async def test_the_preview_is_the_request_that_is_then_sent(user, computer, model):
    computer.save({"sub/KODA.md": "nested", "sub/my notes.txt": "NOTES"})
    model.will(answer())
    await user.launch(computer.folder)
    await user.type("Message", "look at")
    await user.click_file(computer / "sub")
    await user.click_file(computer / "sub/my notes.txt", "right")
    await user.choose("Attach to the chat")
    await user.click("Preview the request")
    await user.select_row("Parts of the request", "The whole request, as JSON")
    previewed = json.loads((await user.field("Text")).toPlainText())
    assert not model.received
    await user.click("Close")
    await user.click("Send")
    await user.turn_ends()
    assert previewed == model.received[0].body and "NOTES" in model.received[0].last


async def test_shortcuts_work_on_the_russian_layout(user, computer, model):
    """The system reports such a key as its Latin one, with the Russian letter for its text."""
    model.will(answer())
    await user.launch(computer.folder)
    await user.until(user.window.isActiveWindow)
    await user.say("first")
    await user.turn_ends()
    box = await user.type("Message", "текст")
    for key, letter in ((Qt.Key.Key_A, "ф"), (Qt.Key.Key_C, "с"), (Qt.Key.Key_N, "т")):
        QTest.sendKeyEvent(QTest.KeyAction.Click, box, key, letter, Qt.KeyboardModifier.ControlModifier)
    await user.sees("What shall we do?")
    assert (QApplication.clipboard().text(), box.toPlainText()) == ("текст", "")
