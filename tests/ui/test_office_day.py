"""A day of office work, by mouse, in a small window."""

import asyncio

import yaml
from PySide6.QtCore import Qt
from PySide6.QtPrintSupport import QPrintDialog
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QTableView, QTextEdit, QTreeWidget

from support.documents import pdf
from support.model import answer, plans, replaces, writes
from support.office import p, text_of, word
from ustav.core.documents.formats import read_document
from ustav.ui.chat.receipt import ReceiptView
from ustav.ui.chat.transcript import Transcript
from ustav.ui.explorer.applicable_rules import ApplyingRules

SMALL, CONTROL = (1024, 640), Qt.KeyboardModifier.ControlModifier


async def chat(user, model, text, *replies):
    model.will(*replies)
    await user.say(text)
    await user.turn_ends()


async def saved_rule(user, computer):
    (path,) = await user.until(lambda: list(computer.folder.glob(".veai/rules/*.md")))
    return path.read_text(encoding="utf-8")


async def press(user, key):
    user.window.activateWindow()
    await user.until(user.window.isActiveWindow)
    QTest.keyClick(QApplication.focusWidget() or user.window, key, CONTROL)
    await asyncio.sleep(0.05)


async def test_a_rule_for_a_folder_is_made_by_right_click(user, computer, model):
    computer.save({"Письма [2026]/a.md": "x"})
    await user.launch(computer.folder, size=SMALL)
    await user.click_file(computer / "Письма [2026]", "right")
    await user.choose("Add a rule for this folder…")
    await user.type("What the agent must do", "Пиши вежливо.")
    await user.click("Save")
    await user.sees("Письма [2026]: Пиши вежливо.", user.panel("Rules"))
    await user.click_file(computer / "Письма [2026]")
    await user.sees("Пиши вежливо.", user.window.findChild(ApplyingRules))
    await user.until(lambda: user.badge(computer / "Письма [2026]"))
    await chat(user, model, "Write", writes("Письма [2026]/b.md"), answer())
    assert (
        "Пиши вежливо" not in model.received[0].everything and "Пиши вежливо" in model.received[1].everything
    )


async def test_a_folder_is_picked_from_a_tree_in_the_form(user, computer):
    computer.save({"a/b/c.md": "x"})
    await user.launch(computer.folder)
    await user.click("Add")
    await user.type("What the agent must do", "Mine")
    await user.click("In one folder")
    await user.click("Save")
    await user.sees("Pick the folder that the rule is for.")
    tree = await user.find("Folder", QTreeWidget)
    inner = (await user.until(lambda: tree.topLevelItem(0))).child(0)
    QTest.mouseClick(tree.viewport(), Qt.MouseButton.LeftButton, pos=tree.visualItemRect(inner).center())
    await user.click("Save")
    assert "filePattern: a/b/**" in await saved_rule(user, computer)


async def test_a_rule_that_matches_nothing_says_so_with_the_fix(user, computer):
    computer.save({"Письма/a.md": "x"})
    await user.launch(computer.folder)
    await user.click("Add")
    await user.type("What the agent must do", "Mine")
    await user.click("For some files")
    await user.type("File patterns", "Письма")
    await user.sees("1 file matches")
    await user.type("File patterns", "писма")
    await user.click("Save")
    await user.click("Use the folder “Письма”")
    await user.click("Save")
    assert "filePattern: Письма/**" in await saved_rule(user, computer)


async def test_a_rule_moves_to_all_projects_and_back_by_undo(user, computer, model):
    computer.save({".veai/rules/Mine.md": (text := "---\nchecks: {maxWords: 5}\n---\nBe brief.\n")})
    await user.launch(computer.folder)
    await user.click("Mine")
    await user.click("Edit")
    await user.click("All projects")
    await user.click("Save")
    await user.until(lambda: not (computer / ".veai/rules/Mine.md").exists())
    await user.until(lambda: "rules" in computer.settings)
    assert yaml.safe_load(computer.config.read_text())["rules"] == [
        {"name": "Mine", "rule": "Be brief.", "checks": {"maxWords": 5}}
    ]
    await user.click("Undo")
    await user.until((computer / ".veai/rules/Mine.md").exists)
    assert computer.read(".veai/rules/Mine.md") == text and "Be brief" not in computer.config.read_text()


async def test_a_long_title_does_not_squeeze_the_lines_of_a_receipt(user, computer, model):
    rules = [{"name": f"{n} " + "Writing to suppliers " * 8, "rule": f"Be brief, {n}."} for n in range(6)]
    computer.configure(model, rules=rules)
    await user.launch(computer.folder, size=SMALL)
    model.will(answer("A line of the answer. " * 40))
    await user.say("Hello")
    await user.click("6 rules sent")
    await user.sees("1 request to the model")
    receipt = user.window.findChild(ReceiptView)
    labels = [one for one in user.visible(QLabel, receipt) if one.wordWrap()]
    assert len(labels) > 6 and receipt.minimumSizeHint().width() <= receipt.width()
    await user.until(lambda: all(one.height() >= one.heightForWidth(one.width()) for one in labels))


async def test_a_correction_can_be_dropped(user, computer, model):
    await user.launch(computer.folder, size=SMALL)
    model.will(writes("letter.md", "Dear Olga"), answer())
    await user.say("Write")
    await user.click("Correct the text")
    await user.type("The text to be written", "Dear Ann")
    await user.click("Drop my correction")
    await user.click("Allow")
    await user.turn_ends()
    assert computer.read("letter.md") == "Dear Olga"


async def test_a_word_is_corrected_before_approving_and_the_letter_goes_to_word(user, computer, model):
    await user.launch(computer.folder, size=SMALL)
    model.will(writes("letter.md", "Dear **Anne**"), answer())
    await user.say("Write")
    await user.click("Correct the text")
    await user.type("The text to be written", "Dear **Ann**")
    await user.click("Save my version")
    await user.sees("It was saved with your correction.")
    await user.click("Save for Word…")
    await user.pick(computer / "letter.docx")
    await user.sees("Saved as letter.docx")
    assert computer.read("letter.md") == "Dear **Ann**" and "corrected" in model.received[-1].last
    assert text_of((computer / "letter.docx").read_bytes()).strip() == "Dear Ann"


async def test_a_correction_meets_the_checks_and_a_file_that_changed_meanwhile(user, computer, model):
    computer.configure(model, rules=[{"rule": "x", "checks": {"forbidWords": ["cheap"]}}])
    computer.save({"a.txt": "old"})
    await user.launch(computer.folder)
    model.will(replaces("a.txt", "old", "new"), replaces("a.txt", "old", "fresh"), answer())
    await user.say("Change")
    for text in ("cheap", "fine"):
        await user.click("Correct the text")
        await user.type("The text to be written", text)
        computer.save({"a.txt": "old, and mine"} if text == "fine" else {})
        await user.click("Save my version")
    await user.turn_ends()
    assert computer.read("a.txt") == "old, and mine" and "cheap" in model.received[1].last


async def test_a_message_declines_what_waits(user, computer, model):
    await user.launch(computer.folder)
    model.will(writes("a.md"), answer())
    await user.say("Write")
    await user.find("Allow")
    await user.say("Make it shorter")
    await user.turn_ends()
    assert "Make it shorter" in model.received[-1].results[-1] and not (computer / "a.md").exists()
    assert len(model.received) == 2


async def test_copy_gives_formatted_text(user, computer, model):
    await user.launch(computer.folder)
    await chat(user, model, "Hi", answer("**Bold** <img src=x>\n\n| a |\n|-|\n| 1 |"))
    await user.click("Copy")
    html = QApplication.clipboard().mimeData().html()
    QApplication.clipboard().clear()
    assert "<strong>Bold</strong>" in html and "<table" in html and "<img" not in html


async def test_a_pdf_is_printed(user, computer):
    computer.save({"a.pdf": pdf("One", "Two")})
    await user.launch(computer.folder)
    await user.click_file(computer / "a.pdf")
    await user.click("Print")
    (dialog,) = await user.until(lambda: user.window.findChildren(QPrintDialog))
    dialog.printer().setOutputFileName(str(computer / "out.pdf"))
    dialog.done(QPrintDialog.DialogCode.Accepted)
    await user.until(lambda: not user.window.findChildren(QPrintDialog))
    assert "Page 2 of 2" in read_document(computer / "out.pdf").whole(for_model=True)


async def test_a_file_opens_beside_the_chat_and_closes_with_its_folder(user, computer, model):
    computer.save({"a.docx": word(p("Contract")), "../other/b": ""})
    await user.launch(computer.folder, size=SMALL)
    await user.click_file(computer / "a.docx")
    await user.sees("Contract")
    assert (await user.field("Message")).isVisible() and not user.named("Add") and user.window.width() == 1024
    await user.click("Folders")
    await user.choose("Open a folder…")
    await user.pick(computer.base / "other")
    await user.find("Add")
    assert "Contract" not in user.screen_text()


async def test_a_chat_is_found_by_its_file_from_another_folder_with_its_draft(user, computer, model):
    computer.save({"../other/b": ""})
    await user.launch(computer.folder)
    model.will(writes("приглашение.md"), answer("Made"))
    await user.say("First")
    await user.click("Allow")
    await user.turn_ends()
    await user.type("Message", "half a thought")
    await user.click("New chat")
    assert (await user.field("Message")).toPlainText() == ""
    await user.quit()
    await user.launch(computer.base / "other")
    await user.click("Chats")
    await user.type("Search the chats", "приглашения")
    await user.click("Actions: First")
    await user.choose("Save for Word…")
    await user.pick(computer / "chat.docx")
    await user.sees("Saved as")
    await user.click("First")
    await user.sees("Made", user.window.findChild(Transcript))
    await user.until(lambda: user.row(computer / "приглашение.md"))
    assert (await user.field("Message")).toPlainText() == "half a thought"
    assert "Made" in text_of((computer / "chat.docx").read_bytes())


async def test_an_old_chat_is_read_while_a_task_waits(user, computer, model):
    await user.launch(computer.folder)
    await chat(user, model, "First", answer("Old answer"))
    await user.click("New chat")
    model.will(writes("a"), answer())
    await user.say("Second")
    await user.find("Allow")
    await user.click("Chats")
    await user.click("First")
    await user.sees("Old answer")
    await user.click("Close")
    await user.click("Allow")
    await user.until((computer / "a").exists)
    await user.turn_ends()


async def test_a_chat_needs_no_folder(user, computer, model):
    computer.save({"~/note.txt": "DROPPED"})
    await user.launch()
    await user.click("Only talk, with no folder")
    await user.click("Attach a file")
    await user.pick(computer / "~/note.txt")
    await chat(user, model, "Hello @a.txt", answer("Hi"))
    assert "DROPPED" in model.received[-1].everything and not model.received[-1].body.get("tools")
    await user.quit()
    await user.launch()
    await user.sees("Hello @a.txt")


async def test_the_steps_are_changed_before_they_run_and_go_on_after_a_stop(user, computer, model):
    await user.launch(computer.folder)
    await chat(user, model, "Plan it", plans(("Read", "pending"), ("Burn", "pending")), answer())
    transcript = user.window.findChild(Transcript)
    await user.sees("Burn", transcript)
    await user.click("Change the steps", transcript)
    await user.type("Steps", "Read\nFile away")
    await user.click("Save")
    await user.sees("File away", user.panel("Plan"))
    model.will(writes("a"), answer("Finished"))
    await user.click("Start the work")
    await user.find("Allow")
    await user.click("Stop")
    await user.click("Continue", transcript)
    await user.sees("Finished")
    assert "File away" in model.received[-1].last and "Burn" not in model.received[-1].last


async def test_a_text_is_found_in_the_chat_and_in_a_grid(user, computer, model):
    computer.save({"цены.csv": "Товар;Цена\nЁлка;5\n".encode("cp1251"), "other.txt": ""})
    await user.launch(computer.folder)
    await chat(user, model, "Hi", answer("😀 Ёлка и ёлка"))
    await press(user, Qt.Key.Key_F)
    await user.type("Find", "елка")
    await user.sees("1 of 2")
    marked = [
        mark.cursor.selectedText() for view in user.visible(QTextEdit) for mark in view.extraSelections()
    ]
    assert marked == ["ёлка"]
    await user.click("Close the search")
    await user.type("Find a file", "цен")
    await user.select_row("Matching files", "цены.csv")
    (grid := await user.find("Cells", QTableView)).setFocus()
    await press(user, Qt.Key.Key_F)
    await user.type("Find", "елка")
    await user.until(lambda: grid.currentIndex().data() == "Ёлка")


async def test_panels_hide_and_text_grows_and_both_are_remembered(user, computer, model):
    await user.launch(computer.folder)
    usual = (await user.field("Message")).font().pointSizeF()
    await user.click("Show the rules and the plan")
    await press(user, Qt.Key.Key_Plus)
    await user.quit()
    await user.launch()
    assert (await user.field("Message")).font().pointSizeF() > usual and not user.named("Add")
    await press(user, Qt.Key.Key_0)
    assert (await user.field("Message")).font().pointSizeF() == usual


async def test_the_first_run_switches_its_language(user, computer):
    await user.launch()
    await user.click("Русский")
    await user.sees("Выберите папку")
    assert "language: ru" in computer.config.read_text()


async def test_a_models_service_is_changed_in_place(user, computer, model):
    computer.configure(model, {"name": "Mine", "baseSystemMessage": "Keep me"})
    await user.launch(computer.folder)
    await user.click("Settings")
    await user.click("Edit")
    await user.select("Service", "Ollama")
    await user.type("Model name", "qwen")
    await user.click("Save")
    await user.until(lambda: "qwen" in computer.config.read_text())
    (saved,) = yaml.safe_load(computer.config.read_text())["models"]
    assert (saved["name"], saved["provider"], saved["baseSystemMessage"]) == ("Mine", "ollama", "Keep me")
    assert model.origin not in str(saved)
