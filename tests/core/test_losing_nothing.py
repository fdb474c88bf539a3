"""A kill, a second chat or a moved folder loses nothing."""

import asyncio
import os
import shutil
import threading

import pytest

from support.agent import Agent
from support.computer import needs_bash
from support.model import FakeModel, answer, moves, refusal, replaces, runs, tool, writes
from ustav.core.calls import execution
from ustav.core.calls.approvals import Level
from ustav.core.changes import snapshots
from ustav.core.changes.write_lock import sweep_after_kill, write_lock
from ustav.core.history.entries import CallRecord
from ustav.core.notices.notice import Problem
from ustav.core.store.chats import list_chats
from ustav.core.tools.results import Refusal
from ustav.core.workspace.files import SPARE_NAME
from ustav.core.workspace.places import data_directory
from ustav.wording.notices import word


async def reopened(computer, model, folder):
    agent = Agent(computer, model, [folder])
    await agent.chat.load((await list_chats(agent.database, folder))[0].id)
    return agent


@pytest.mark.parametrize("step", [replaces("a", "old", "new"), runs("echo new > a")], ids=["edit", "command"])
async def test_undo_gives_back_the_date(agent, computer, step):
    computer.save({"a": "old"})
    os.utime(computer / "a", (1e9, 1e9))
    await agent.turn(step)
    assert (computer / "a").stat().st_mtime > 1e9
    await agent.undo()
    assert (computer / "a").stat().st_mtime == 1e9


@pytest.mark.parametrize("left", ["old text here", "new text here", "NEW TEXT here", "NEW TEXT HERE"])
async def test_the_stored_chat_can_undo_an_edit_at_any_point_of_writing_a_hard_link(
    agent, computer, model, monkeypatch, left
):
    computer.save({"a": "old text here"})
    os.link(computer / "a", computer / "twin")
    reached, go = threading.Event(), threading.Event()

    def hang(*_):
        (computer / "a").write_text(left)
        reached.set()
        go.wait(20)
        return ()

    monkeypatch.setattr(execution, "apply_changes", hang)
    ended = agent.start(writes("a", "NEW TEXT HERE"), answer())
    await asyncio.to_thread(reached.wait, 20)
    other = await reopened(computer, model, computer.folder)
    if left == "new text here":  # No part of the edit gives this, so somebody else saved it.
        with pytest.raises(Problem, match="undo_conflict"):
            await other.undo()
    elif left != "old text here":
        await other.undo()
    assert (
        computer.read("twin")
        == computer.read("a")
        == ("new text here" if left == "new text here" else "old text here")
    )
    go.set()
    await ended
    await other.close()


def test_a_temporary_file_that_a_kill_left_is_swept(computer):
    computer.save({"a": "mine"})
    with write_lock([computer.folder]):
        note = next(data_directory().glob("writing.json"))
        written = note.read_bytes()
    note.write_bytes(written)
    computer.save({SPARE_NAME.format("0123456789ab"): "half"})
    sweep_after_kill()
    assert list(computer.contents()) == ["a"]


@pytest.mark.parametrize("kind", ["edits", "facts"])
async def test_two_chats_at_once_lose_nothing_that_they_confirmed(agent, computer, model, kind):
    def step(mark):
        return (
            replaces("a", f"<{mark}>", f"[{mark}]")
            if kind == "edits"
            else tool("save_memory", fact=f"[{mark}]")
        )

    async def work(chat, letter):
        chat.answers(*[True] * 15)
        await chat.turn(*(step(f"{letter}{n}") for n in range(15)))
        records = [entry for entry in chat.chat.history if isinstance(entry, CallRecord)]
        return [
            f"[{letter}{n}]"
            for n, record in enumerate(records)
            if not isinstance(record.result.shown, Refusal)
        ]

    computer.configure(model, {"contextLength": 100_000})
    computer.save({"a": "\n".join(f"<{letter}{n}>" for letter in "xy" for n in range(15))})
    with FakeModel() as second:
        other = Agent(computer, second, settings_file=computer.base / "second.yaml")
        (computer.base / "second.yaml").write_text(
            computer.config.read_text().replace(model.address, second.address)
        )
        confirmed = await asyncio.gather(work(agent, "x"), work(other, "y"))
        await other.close()
    text = "".join(path.read_text() for path in (computer / "a", *computer.home.rglob("*.md")))
    assert all(confirmed) and all(mark in text for marks in confirmed for mark in marks)


async def test_emptying_a_file_asks_at_every_level(agent, computer):
    computer.save({"a": "text"})
    asked = agent.answers()
    await agent.turn(writes("a", ""), replaces("a", "text", ""), writes("new", ""))
    assert len(asked) == 2 and computer.read("a") == "text" and computer.read("new") == ""


@pytest.mark.parametrize(("old", "new"), [(b"a\r\n", b"x\r\ny\r\n"), (b"a\n", b"x\ny\n"), (b"a", b"x\ny")])
async def test_a_rewrite_keeps_the_last_lines_ending(agent, computer, old, new):
    computer.save({"a": old})
    await agent.turn(writes("a", "x\ny"))
    assert (computer / "a").read_bytes() == new


@pytest.mark.parametrize("how", ["renamed", "on another disk"])
async def test_a_chat_and_its_undo_follow_the_folder(agent, computer, model, how):
    computer.save({"a": "old", "b": "moved"})
    await agent.turn(writes("a", "new"), moves(("b", "c")))
    if how == "renamed":
        folder = computer.folder.rename(computer.base / "Новая")
    else:
        folder = shutil.copytree(computer.folder, computer.base / "disk" / computer.folder.name)
        shutil.rmtree(computer.folder)
    other = await reopened(computer, model, folder)
    await other.undo()
    await other.close()
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"a": "old", "b": "moved"}


async def test_a_chat_follows_an_empty_folder(agent, computer):
    await agent.turn()
    assert await list_chats(agent.database, computer.folder.rename(computer.base / "Новая"))


async def test_a_copy_of_a_folder_and_a_stranger_do_not_take_its_chats(agent, computer):
    await agent.turn(writes("a"))
    copy = shutil.copytree(computer.folder, computer.base / "disk" / computer.folder.name)
    assert not await list_chats(agent.database, copy)
    shutil.rmtree(computer.folder)
    (stranger := computer.base / "stranger").mkdir()
    assert not await list_chats(agent.database, stranger)


@needs_bash
async def test_a_large_file_costs_only_its_own_undo_and_the_user_is_told_first(agent, computer, monkeypatch):
    monkeypatch.setattr(snapshots, "MAX_BYTES", 1000)
    computer.save({"a": "old", "film.mp4": "x" * 5000})
    agent.chat.approvals.set_level(Level.NONE)
    asked = agent.answers(True)
    await agent.turn(runs("echo new > a; mv film.mp4 clip.mp4"))
    assert "film.mp4" in word(asked[0].no_undo)
    await agent.undo()
    assert computer.read("a") == "old" and len(computer.read("film.mp4")) == 5000


async def test_the_users_edit_is_still_asked_about_after_a_partial_undo_and_a_retry(agent, computer):
    def after_the_user_saves(_):
        computer.save({"a": "one\nmine"})
        return replaces("a", "one", "two")

    await agent.start(writes("a", "one"), after_the_user_saves, writes("b"), refusal(401, "No."))
    await agent.undo(paths=[computer / "b"])
    await agent.turn(replaces("a", "two", "three"), text=None)
    with pytest.raises(Problem, match="undo_conflict"):
        await agent.undo()


async def test_moves_that_reuse_a_name_are_undone_after_a_kill(agent, computer, model, monkeypatch):
    computer.save({"report": "1", "draft": "2"})
    reached, go = threading.Event(), threading.Event()

    def apply_and_hang(*given, apply=execution.apply_changes):
        made = apply(*given)
        reached.set()
        go.wait(20)
        return made

    monkeypatch.setattr(execution, "apply_changes", apply_and_hang)
    ended = agent.start(moves(("report", "report.bak"), ("draft", "report")), answer())
    await asyncio.to_thread(reached.wait, 20)
    other = await reopened(computer, model, computer.folder)
    await other.undo()
    assert (computer.read("report"), computer.read("draft")) == ("1", "2")
    go.set()
    await ended
    await other.close()


async def test_a_backup_does_not_take_the_chats_of_an_unplugged_disk(agent, computer):
    (folder := computer.base / "disk/work").mkdir(parents=True)
    agent.open(folder)
    await agent.turn(writes("a"))
    backup = shutil.copytree(folder, computer.base / "backup/work")
    folder.parent.rename(computer.base / "unplugged")
    assert not await list_chats(agent.database, backup)


async def test_removing_the_last_line_after_blank_ones_does_not_ask(agent, computer):
    computer.save({"a": "keep\n\n\n\n\ndrop\n"})
    asked = agent.answers()
    await agent.turn(replaces("a", "drop", ""))
    assert not asked and "drop" not in computer.read("a")
