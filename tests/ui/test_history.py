import re
import sqlite3
import threading
from contextlib import closing

from PySide6.QtWidgets import QScrollArea
from shiboken6 import isValid

from support.model import Step, answer, plans, reads, refusal, writes
from ustav.core.history.events import TurnEnded
from ustav.core.models import retries
from ustav.core.workspace.places import data_directory
from ustav.ui.chat.transcript import Transcript


async def chat(user, model, text, *replies):
    model.will(*replies)
    await user.say(text)
    await user.turn_ends()


async def test_a_chat_comes_back_after_a_restart_with_cards_receipt_plan_and_undo(user, computer, model):
    computer.save({".kodarules": "OLD RULE", "sub/AGENTS.md": "Nested", "sub/a": "a"})
    model.will(reads("sub/a") & plans(("Write it", "in_progress")), writes("b"), answer("All **done**"))
    await user.launch(computer.folder)
    await user.say("Do it")
    await user.click("Allow")
    await user.sees("2 rules sent")
    shown = user.screen_text(user.window.findChild(Transcript))
    await user.quit()
    computer.save({".kodarules": "NEW RULE"})
    await user.launch()
    await user.sees("Write it", user.panel("Plan"))
    assert sorted(user.screen_text(user.window.findChild(Transcript)).split()) == sorted(shown.split())
    await user.until(lambda: user.badge(computer / "sub") == "in this chat")
    await user.click("2 rules sent")
    await user.sees("When the agent looked into sub")
    await user.click("What the model saw")
    text = await user.field("Text")
    await user.until(lambda: "OLD RULE" in text.toPlainText())
    await user.click("Close")
    await user.click("Undo all")
    await user.find("Redo all")
    assert not (computer / "b").exists()
    await chat(user, model, "More", answer())
    assert "NEW RULE" in model.received[-1].system and "Do it" in model.received[-1].everything


async def test_a_chat_is_renamed_though_the_list_changed_under_its_menu(user, computer, model):
    await user.launch(computer.folder)
    await chat(user, model, "Rent", answer("Soon"))
    await user.click("Chats")
    search, first = await user.field("Search the chats"), await user.find("Actions: Rent")
    await user.click("Actions: Rent")
    search.setText("Rent")
    await user.until(lambda: not isValid(first))
    await user.choose("Rename")
    await user.type("Title", "Rent in May")
    await user.click("Save")
    await user.find("Actions: Rent in May")


async def test_chats_are_searched_renamed_exported_opened_and_deleted(user, computer, model):
    await user.launch(computer.folder)
    await chat(user, model, "Про аренду", answer("Смотрите **ДОГОВОР**"))
    await user.click("New chat")
    await chat(user, model, "Other", answer("Nothing"))
    await user.click("Chats")
    await user.find("Other")
    await user.type("Search the chats", "договоры")
    await user.no_longer_sees("Other", user.panel("Chats"))
    await user.sees("Смотрите ДОГОВОР")
    await user.click("Actions: Про аренду")
    await user.choose("Rename")
    await user.type("Title", "Офис <b>")
    await user.click("Save")
    await user.click("Actions: Офис <b>")
    await user.choose("Save as plain text…")
    await user.pick(computer / "~/chat.md")
    await user.sees("Saved as")
    assert (
        computer.read("~/chat.md")
        == "# Офис \\<b\\>\n\n## You\n\nПро аренду\n\n## Ustav\n\nСмотрите **ДОГОВОР**\n"
    )
    await user.click("Офис <b>")
    await user.sees("Смотрите ДОГОВОР", user.window.findChild(Transcript))
    await user.sees("open now")
    await user.click("Actions: Офис <b>")
    await user.choose("Delete")
    await user.click("Delete")
    await user.no_longer_sees("Офис")
    await user.sees("What shall we do?")
    await user.quit()
    assert "аренду".encode() not in b"".join(path.read_bytes() for path in data_directory().glob("chats*"))


async def test_a_message_is_edited_and_an_answer_asked_for_again(user, computer, model):
    await user.launch(computer.folder)
    await chat(user, model, "Frist", answer("One"))
    model.will(answer("Two"), answer("Three"))
    await user.click("Answer again")
    await user.sees("Two")
    await user.turn_ends()
    await user.click("Edit and send again")
    assert user.window.focusWidget() is await user.field("Edited message")
    await user.say("First", "Edited message")
    await user.sees("Three")
    assert [len(sent.messages) for sent in model.received] == [2, 2, 2] and model.received[-1].last == "First"
    assert not any(text in user.screen_text() for text in ("Frist", "One", "Two"))


async def test_a_retry_is_visible_and_its_half_answer_goes(user, computer, model, monkeypatch):
    monkeypatch.setattr(retries, "PAUSES", (0.5,))
    model.will(Step("HALF", finish=None), answer("Whole"))
    await user.launch(computer.folder)
    await user.say("hello")
    await user.sees("The connection broke. Try 2 of 2 in 1 s")
    await user.sees("Whole")
    assert "HALF" not in user.screen_text()


async def test_the_meter_compresses_and_the_whole_chat_stays_in_sight(user, computer, model):
    computer.configure(model, {"contextLength": 10_000})
    await user.launch(computer.folder)
    await chat(
        user,
        model,
        "First question",
        answer("Long. " * 500),
    )
    await chat(user, model, "Second question", answer())
    meter = await user.find("The model's memory")
    before = meter.accessibleDescription()
    model.will(answer("The gist"))
    await user.click("The model's memory")
    await user.choose("Compress the chat into a summary")
    await user.click("Earlier messages were compressed into a summary")
    await user.sees("The gist")
    await user.turn_ends()
    was, now = (int(re.search(r"\d+", text)[0]) for text in (before, meter.accessibleDescription()))
    assert now < was and "First question" in user.screen_text()
    await chat(user, model, "Third", answer())
    assert "The gist" in model.received[-1].last and "Long." not in model.received[-1].everything


async def test_a_long_chat_opens_at_its_end_and_earlier_pages_keep_the_view(user, computer, model):
    await user.launch(computer.folder)
    for number in range(9):
        await chat(user, model, f"Question {number}.", answer("Line\n\n" * 3))
    await user.quit()
    await user.launch()
    await user.sees("Question 8.")
    assert "Question 0." not in user.screen_text()
    bar = user.window.findChild(Transcript).findChild(QScrollArea).verticalScrollBar()
    await user.until(lambda: 0 < bar.maximum() == bar.value())
    bar.setValue(0)
    await user.click("Show earlier messages")
    await user.sees("Question 0.")
    await user.until(lambda: 0 < bar.value() < bar.maximum())


async def test_closing_in_mid_answer_loses_no_message(user, computer, model):
    model.will(Step("Half an ", pause=(never := threading.Event())))
    await user.launch(computer.folder)
    await user.say("My long question")
    await user.sees("Half an")
    await user.quit()
    never.set()
    await user.launch()
    await user.sees("My long question")
    await user.sees("Half an")


async def test_a_failed_turn_is_taken_up_after_a_restart_with_another_model(user, computer, model):
    await user.launch(computer.folder)
    await chat(user, model, "Question", refusal(402, "pay"))
    await user.quit()
    computer.configure(model, {"model": "other"})
    model.will(answer("Answer"))
    await user.launch()
    await user.click("Try again")
    await user.sees("Answer")
    assert model.received[-1].body["model"] == "other" and "out of funds" not in user.screen_text()


async def test_a_newer_store_is_explained(user, computer, model):
    data_directory().mkdir(parents=True)
    with closing(sqlite3.connect(data_directory() / "chats.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 99")
    await user.launch(computer.folder)
    await chat(user, model, "hello", answer("Still works"))
    await user.sees("saved by a newer Ustav")
    await user.sees("Still works")


async def test_what_the_window_was_doing_ends_before_the_chat_and_its_connections(user, computer, model):
    model.will(Step("Half an ", pause=(never := threading.Event())))
    await user.launch(computer.folder)
    await user.say("First")
    await user.sees("Half an")
    await user.say("Waiting")
    ended, conversation = [], user.shell.state.conversation
    user.window.destroyed.connect(lambda: ended.append("window"))
    conversation.happened.connect(lambda event: isinstance(event, TurnEnded) and ended.append("turn"))
    await user.quit()
    never.set()
    assert ended == ["window", "turn"]
    await user.launch()
    assert (await user.field("Message")).toPlainText() == "Waiting"
