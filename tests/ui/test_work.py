from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QListWidget

from support.computer import has_ended, needs_bash
from support.model import answer, plans, replaces, runs, writes
from ustav.ui.chat.panel import ChatPanel


async def stop_asking(user):
    await user.click("Approvals")
    await user.choose("Do everything without asking")


@needs_bash
async def test_a_command_is_explained_approved_undone_and_redone(user, computer, model):
    computer.save({"old.txt": b"\xff\xfe\0", "kept.txt": "one\n"})
    before = computer.contents()
    model.will(runs("rm old.txt; echo two >> kept.txt", "Tidy the folder"), answer())
    await user.launch(computer.folder)
    await user.say("Tidy up")
    for text in ("Tidy the folder", "rm old.txt", "deletes files", "can be undone", "outside the folder"):
        await user.sees(text)
    assert computer.contents() == before
    await user.click("Allow")
    await user.sees("2 files changed")
    after = computer.contents()
    await user.click("kept.txt: edited")
    await user.sees("two")
    await user.click("Undo: old.txt")
    await user.find("Redo: old.txt")
    assert (computer / "old.txt").exists() and computer.read("kept.txt") == "one\ntwo\n"
    await user.click("Undo all")
    await user.find("Redo all")
    assert computer.contents() == before
    await user.click("Redo all")
    await user.find("Undo all")
    assert computer.contents() == after != before


async def test_a_declined_command_takes_the_comment_to_the_model(user, computer, model):
    model.will(runs("mkdir a\u202e"), answer())
    await user.launch(computer.folder)
    await user.say("Go")
    await user.sees("mkdir a‹202E›")
    await user.click("Decline…")
    await user.type("Comment", "Не надо папок")
    await user.click("Decline")
    await user.turn_ends()
    assert "Не надо папок" in model.received[-1].last and computer.contents() == {}


async def test_an_edit_whose_file_changed_under_its_card_is_refused(user, computer, model):
    computer.save({"a.txt": "one"})
    model.will(replaces("a.txt", "one", "two"), answer())
    await user.launch(computer.folder)
    await user.say("Go")
    await user.find("Allow")
    computer.save({"a.txt": "one, and mine"})
    await user.click("Allow")
    await user.sees("was changed in the meantime")
    assert computer.read("a.txt") == "one, and mine"


async def test_slash_undo_asks_before_overwriting(user, computer, model):
    model.will(writes("a.txt"), answer())
    await user.launch(computer.folder)
    await stop_asking(user)
    await user.say("Go")
    await user.sees("1 file created")
    computer.save({"a.txt": "mine"})
    await user.say("/undo")
    await user.click("Cancel")
    assert computer.read("a.txt") == "mine"
    await user.say("/undo")
    await user.click("Overwrite")
    await user.find("Redo all")
    assert computer.contents() == {} and len(model.received) == 2
    await user.say("/undo")
    await user.sees("no changes to undo")


@needs_bash
async def test_output_is_live_and_stop_ends_the_command(user, computer, model):
    model.will(runs("echo $$ > ../pid; echo step $((20+1)); sleep 600"))
    await user.launch(computer.folder)
    await stop_asking(user)
    await user.say("Go")
    await user.sees("step 21")
    await user.click("Stop")
    await user.turn_ends()
    assert has_ended(computer.read("../pid"))


@needs_bash
async def test_closing_the_window_ends_background_children(user, computer, model):
    model.will(runs("sleep 600 & echo $! > ../pid"), answer())
    await user.launch(computer.folder)
    await stop_asking(user)
    await user.say("Go")
    await user.turn_ends()
    await user.quit()
    assert has_ended(computer.read("../pid"))


@needs_bash
async def test_a_setting_saved_in_the_window_during_a_command_is_not_taken_back(user, computer, model):
    model.will(runs("echo wait$((0+1)); until [ -e ../go ]; do sleep 0.02; done"), answer())
    await user.launch(computer.folder)
    await stop_asking(user)
    await user.say("Go")
    await user.sees("wait1")
    await user.click("Templates")
    await user.choose(user.menu_items()[1])
    await user.until(lambda: "rules" in computer.settings)
    computer.save({"../go": ""})
    await user.turn_ends()
    assert "rules" in computer.settings


async def test_plan_mode_hands_over_with_the_docks_button(user, computer, model):
    model.will(plans(("Write the letter", "pending")), answer(), answer())
    await user.launch(computer.folder)
    await user.click("Mode")
    await user.choose("Plan: reads and plans, changes nothing")
    await user.say("Plan it")
    (await user.find("Start the work")).setFocus()
    await user.click("Start the work")
    await user.turn_ends()
    assert user.window.focusWidget() is await user.field("Message")
    assert ["write_file" in str(sent.body["tools"]) for sent in model.received] == [False, False, True]
    assert "Write the letter" in model.received[-1].last


async def test_at_completes_visible_names_by_mouse_and_by_key(user, computer, model):
    computer.save(
        {"docs/Годовой отчёт.md": "Revenue", "b.txt": "Bee", "отчет.key": "", "docs/AGENTS.md": "Docs rule"}
    )
    model.will(answer())
    await user.launch(computer.folder)
    box = await user.type("Message", "😀 Read @отчет")
    await user.select_row("Suggestions", "docs/Годовой отчёт.md")
    await user.type("Message", "@b.", replace=False)
    await user.find("Suggestions", QListWidget)
    QTest.keyClick(box, Qt.Key.Key_Return)
    assert box.toPlainText() == '😀 Read @"docs/Годовой отчёт.md" @b.txt '
    await user.click("Send")
    await user.turn_ends()
    assert all(text in model.received[0].last for text in ("Revenue", "Bee", "Docs rule"))


async def test_dropped_files_and_pasted_pictures_are_attached(user, computer, model):
    computer.configure(model, {"vision": True})
    computer.save({"~/letter.txt": "Dear all", "~/wrong.txt": "Not this"})
    model.will(answer())
    await user.launch(computer.folder)
    data, panel = QMimeData(), user.window.findChild(ChatPanel)
    data.setUrls([QUrl.fromLocalFile(computer / name) for name in ("~/letter.txt", "~/wrong.txt")])
    how = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(panel, QDragEnterEvent(QPoint(50, 50), *how))
    QApplication.sendEvent(panel, QDropEvent(QPointF(50, 50), *how))
    await user.click("Remove wrong.txt")
    image = QImage(8, 8, QImage.Format.Format_RGB32)
    image.fill(0)
    QApplication.clipboard().setImage(image)
    QTest.keyClick(await user.field("Message"), Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    await user.sees("image-")
    QApplication.clipboard().clear()
    await user.click("Send")
    await user.turn_ends()
    (sent,) = model.received
    assert "Dear all" in sent.last and "Not this" not in sent.last and len(sent.pictures) == 1


async def test_the_lists_and_the_level_are_set_in_the_settings(user, computer, model):
    model.will(runs("git push"), runs("mkdir a"), answer())
    await user.launch(computer.folder)
    await user.click("Settings")
    await user.select_row("Pages", "Approvals")
    await user.click("Edit files freely, ask before all else")
    for name, words in (
        ("Allowed commands", "mkdir"),
        ("Allowed commands", "ls"),
        ("Forbidden commands", " git  push"),
    ):
        await user.type(name, words)
        await user.click(f"Add: {name}")
    await user.click("Remove ls")
    await user.select_row("Pages", "Tools")
    await user.select("Search in files", "Forbidden")
    await user.until(
        lambda: computer.settings["excludeTools"] == ["run_shell_command(git push)", "search_file_content"]
    )
    assert computer.settings["allowTools"] == ["run_shell_command(mkdir)"]
    await user.click("Close")
    await user.say("Go")
    await user.turn_ends()
    await user.sees("your settings forbid “git push”")
    assert list(computer.contents()) == ["a"]


async def test_a_program_forbidden_by_its_bare_name_is_listed_and_removed(user, computer, model):
    computer.configure(model, excludeTools=["rm", "write_file"])
    await user.launch(computer.folder)
    await user.click("Settings")
    await user.select_row("Pages", "Approvals")
    await user.click("Remove rm")
    await user.until(lambda: computer.settings["excludeTools"] == ["write_file"])


async def test_a_rule_change_is_undone_after_a_restart_and_other_settings_stay(user, computer, model):
    await user.launch(computer.folder)
    await user.click("Templates")
    await user.choose(user.menu_items()[1])
    await user.sees("The rule was added.")
    await user.until(lambda: list(computer.home.glob("**/rule-history/*/*.json")))
    await user.quit()
    rules = computer.settings["rules"]
    computer.configure(model, rules=rules, theme="dark")
    await user.launch(computer.folder)
    await user.click("More")
    await user.choose("History of rules")
    await user.click("Undo this change")
    await user.find("Redo this change")
    assert (computer.settings["rules"], computer.settings["theme"]) == ([], "dark")
    await user.click("Redo this change")
    await user.until(lambda: computer.settings["rules"] == rules)
