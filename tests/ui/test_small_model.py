"""A small model's work and its slips, as the window shows them."""

import psutil

from support.model import answer, replaces, writes
from support.tiny_model import builtin, write_tiny_model
from ustav.core.settings.window_state import WindowState, save_state
from ustav.core.workspace.places import data_directory


async def test_a_guided_edit_is_approved_and_undone_like_any_other(user, computer, model):
    computer.configure(model, {"small": True})
    computer.save({"menu.csv": "tea,120\ncoffee,190\n"})
    await user.launch(computer.folder)
    model.will(answer("```\ntea,140\n```"))
    await user.say("Change the price of tea to 140")
    await user.click("Allow")
    await user.turn_ends()
    assert computer.read("menu.csv") == "tea,140\ncoffee,190\n" and "```" not in user.screen_text()
    await user.click("Undo all")
    await user.find("Redo all")
    assert computer.read("menu.csv") == "tea,120\ncoffee,190\n"


async def test_the_receipt_says_that_nothing_changed_whatever_the_answer_claims(user, computer, model):
    computer.configure(model)
    computer.save({"a.md": "one"})
    await user.launch(computer.folder)
    model.will(answer("I changed a.md."), answer("I changed a.md."))
    await user.say("Go")
    await user.find("No file was changed · No rules sent")
    await user.sees("spoke of a change without making it")
    model.will(replaces("a.md", "two", "three"), answer("I changed a.md."))
    await user.say("Again")
    await user.find("1 edit never landed · No rules sent")


async def test_the_card_says_that_the_file_to_be_overwritten_was_not_read(user, computer, model):
    computer.configure(model)
    computer.save({"a.md": "mine"})
    await user.launch(computer.folder)
    model.will(writes("a.md"), answer())
    await user.say("Go")
    await user.sees("The agent has not read this file")
    await user.click("Decline…")
    await user.click("Decline")
    await user.turn_ends()
    assert computer.read("a.md") == "mine"


async def test_a_built_in_model_gets_ready_before_anything_is_sent(user, computer):
    computer.configure(models=builtin(write_tiny_model(computer / "~/m.gguf")))
    save_state(WindowState(mode="chat"))
    await user.launch(computer.folder)
    await user.type("Message", "H")
    await user.sees("Loading the model")
    await user.until(lambda: list(data_directory().glob("prompt/*")), "the saved prompt")
    await user.no_longer_sees("The model is reading ahead")
    assert len(psutil.Process().children()) == 1
