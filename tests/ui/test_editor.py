import pytest
from PySide6.QtWidgets import QPlainTextEdit

from ustav.ui.viewer.viewer import Viewer


@pytest.fixture
def opened(user, computer, model):
    async def open_file(content, name="a.md"):
        computer.save({name: content})
        await user.launch(computer.folder)
        await user.click_file(computer / name, "twice")
        return await user.field(name)

    return open_file


async def test_saving_keeps_every_other_byte(user, computer, opened):
    content = "\ufeff# Цена\u00a010\r\nb\nc\r\n"
    await opened(content)
    await user.type("a.md", "#", replace=False)
    await user.click("Preview")
    await user.sees("Цена 10\nb")
    await user.click("Save")
    await user.until(lambda: computer.read("a.md") == content.replace("#", "##"))


async def test_an_outside_change_is_taken_over_unless_something_was_typed(user, computer, opened):
    text = await opened("first")
    computer.save({"a.md": "second"})
    await user.until(lambda: text.toPlainText() == "second")
    await user.type("a.md", "mine")
    computer.save({"a.md": "third"})
    await user.sees("Another program changed this file")
    await user.click("Save")
    assert (text.toPlainText(), computer.read("a.md")) == ("mine", "third")
    await user.click("Save mine over it")
    await user.until(lambda: computer.read("a.md") == "mine")


async def test_closing_the_window_asks_about_unsaved_work(user, computer, opened):
    await opened("old")
    await user.type("a.md", "new")
    user.window.close()
    await user.click("Cancel")
    assert user.window.isVisible() and not user.shell.closed.is_set()
    user.window.close()
    await user.sees("Save the changes to a.md?")
    await user.click("Save")
    await user.until(user.shell.closed.is_set)
    assert computer.read("a.md") == "new"


async def test_a_read_only_file_keeps_the_typed_text(user, computer, opened):
    text = await opened("old")
    (computer / "a.md").chmod(0o444)
    await user.type("a.md", "new")
    await user.click("Close the tab")
    await user.sees("Save the changes")
    await user.click("Save")
    await user.sees("a.md is read-only")
    assert (text.isVisible(), text.toPlainText(), computer.read("a.md")) == (True, "new", "old")


async def test_a_picture_is_not_opened_as_text(user, computer, model):
    computer.save({"a.png": b"\x89PNG\r\n\x1a\n" + bytes(40)})
    await user.launch(computer.folder)
    await user.click_file(computer / "a.png", "twice")
    await user.until(
        lambda: "a.png" in user.screen_text(user.window.findChild(Viewer)) and user.window.findChild(Viewer)
    )
    assert not user.named("a.png", QPlainTextEdit)
