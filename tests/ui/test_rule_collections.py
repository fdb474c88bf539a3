"""Many rules are sifted, switched, shared and exported by mouse."""

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from support.agent import rules_of
from support.model import answer
from ustav.core.changes.apply import apply_changes
from ustav.core.rules.travel.export import exports


async def test_the_rules_that_a_search_finds_are_switched_off_together(user, computer):
    computer.save({f".veai/rules/{n:02}.md": f"{'Письма' if n % 2 else 'Счета'} {n}" for n in range(30)})
    await user.launch(computer.folder)
    await user.click("Search")
    await user.type("Search the rules", "письма")
    await user.click("Actions: This project")
    await user.choose("Switch all of these off")
    await user.sees("Rules switched off: 15.")
    assert [rule.active for rule in rules_of(computer).values()] == [True, False] * 15
    await user.type("Search the rules", "")
    await user.select("Which rules", "Those that are not")
    await user.no_longer_sees("Счета", user.panel("Rules"))


async def test_rules_are_saved_for_a_colleague_who_drops_them_on_the_window(user, computer):
    computer.save({".veai/rules/a.md": "Sign every letter."})
    await user.launch(computer.folder)
    await user.sees("Sign every letter.")
    await user.click("More")
    await user.choose("Save rules as a file for a colleague…")
    await user.click("Save the file…")
    await user.pick(shared := computer / "~/team.ustav-rules")
    await user.sees("Saved as")
    (computer / ".veai/rules/a.md").unlink()
    await user.no_longer_sees("Sign every letter.")
    (data := QMimeData()).setUrls([QUrl.fromLocalFile(shared)])
    how = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(user.window, QDragEnterEvent(QPoint(5, 5), *how))
    QApplication.sendEvent(user.window, QDropEvent(QPointF(5, 5), *how))
    preview = await user.field("Preview")
    await user.until(lambda: "Sign every letter." in preview.toPlainText())
    assert not rules_of(computer)
    await user.click("Add these rules")
    await user.sees("Rules added: 1.")
    assert computer.read(".veai/rules/a.md").strip() == "Sign every letter."


async def test_an_export_says_what_is_lost_before_it_is_made(user, computer):
    computer.save({".veai/rules/a.md": "---\nchecks:\n  maxWords: 50\n---\nKeep it short."})
    await user.launch(computer.folder)
    await user.sees("Keep it short.")
    await user.click("More")
    await user.choose("Export for another agent…")
    await user.select("Agent", "Cursor")
    await user.sees("enforces none of its checks")
    await user.click("Export these rules")
    await user.sees("Rules exported for Cursor: 1.")
    assert "alwaysApply: true" in computer.read(".cursor/rules/a.mdc")


async def test_a_request_is_saved_as_a_task_and_started_with_its_blank_filled(user, computer, model):
    model.will(answer(), answer())
    await user.launch(computer.folder)
    await user.say("Report on May")
    await user.turn_ends()
    await user.click("Save as a task")
    await user.type("Name", "Report")
    request = await user.field("Request")
    request.find("May")
    await user.click("Make it a blank")
    await user.click("Save")
    await user.sees("The task “Report” was saved.")
    await user.click("New chat")
    await user.click("Report")
    await user.type("May", "June")
    await user.click("Start")
    await user.until(lambda: len(model.received) == 2)
    assert model.received[-1].last == "Report on June"


async def test_a_deleted_rule_takes_its_exports_with_it(user, computer):
    computer.save({".veai/rules/a.md": "Sign every letter."})
    (made,) = exports(list(rules_of(computer).values()), "claude", computer.folder)
    apply_changes([made.change])
    await user.launch(computer.folder)
    await user.sees("Other agents".upper())
    user.named("a", inside=user.panel("Rules"))[0].click()
    await user.click("Delete")
    await user.sees("Its copies for other agents were removed.")
    assert not rules_of(computer)
