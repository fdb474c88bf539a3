"""Files are moved and deleted without a shell."""

import errno
import os
import shutil
from pathlib import Path

import pytest
import send2trash

from support.computer import link
from support.model import deletes, moves, reads
from ustav.core.calls.approvals import Level
from ustav.core.history.events import CallFinished
from ustav.core.history.undo import Restoration
from ustav.core.notices.notice import Problem
from ustav.core.tools.files import delete_files
from ustav.wording.notices import word

FILES = {"a.jpg": "1", "b.jpg": "2", "old/c.jpg": "3", "old/deep/d.jpg": "4"}


async def test_moves_make_folders_ask_once_and_are_undone_and_redone(agent, computer):
    computer.save(FILES)
    before = computer.contents()
    agent.chat.approvals.set_level(Level.NONE)
    asked = agent.answers(True)
    await agent.turn(moves(("a.jpg", "2023/май/a.jpg"), ("b.jpg", "2024/"), ("old", "2023/old")))
    assert [len(subject.diffs) for subject in asked] == [3]
    assert [computer.read(name) for name in ("2023/май/a.jpg", "2024/b.jpg", "2023/old/deep/d.jpg")] == list(
        "124"
    )
    after = computer.contents()
    await agent.undo()
    assert computer.contents() == before
    await agent.chat.restore(Restoration(0, undo=False))
    assert computer.contents() == after


async def test_two_files_swap_names_through_a_third(agent, computer):
    computer.save(FILES)
    await agent.turn(moves(("a.jpg", "x"), ("b.jpg", "a.jpg")), moves(("x", "b.jpg")))
    assert (computer.read("a.jpg"), computer.read("b.jpg")) == ("2", "1")
    await agent.undo()
    assert (computer.read("a.jpg"), computer.read("b.jpg")) == ("1", "2")


@pytest.mark.parametrize(
    ("second", "told"),
    [
        (("b.jpg", "old/c.jpg"), "already"),
        (("b.jpg", "new/A.jpg"), "already"),
        (("missing", "x"), "not exist"),
        (("a.jpg", "y"), "not exist"),
        (("old", "old/deep/inner"), "into itself"),
        (("b.jpg", "../out.jpg"), "outside"),
        (("b.jpg", "old/c.jpg/x"), "old/c.jpg"),
        ((".env", "plain.txt"), "secret"),
        ((".", "x"), "open"),
    ],
)
async def test_one_bad_move_keeps_all_from_happening(agent, computer, second, told):
    computer.save(FILES | {".env": "KEY=1"})
    before = computer.contents()
    (result,) = await agent.results(moves(("a.jpg", "new/a.jpg"), second))
    assert told in result and computer.contents() == before


async def test_a_move_does_not_reveal_hidden_files(agent, computer):
    computer.save({".kodaignore": "work/pay.txt", "work/pay.txt": "1", "work/a": "2"})
    (result,) = await agent.results(moves(("work", "job")))
    assert "hidden" in result and (computer / "work/pay.txt").exists()


@pytest.mark.parametrize("pair", [("a.jpg", "old/deep/a.jpg"), ("old/deep/d.jpg", "d.jpg"), ("old", "new")])
async def test_a_move_meets_the_checks_of_both_places(agent, computer, enforce, pair):
    enforce(protect=["old/deep"])
    computer.save(FILES)
    before = computer.contents()
    await agent.turn(moves(pair))
    assert computer.contents() == before and agent.receipt.checks[0].stopped == 1


async def test_text_that_moves_into_a_checks_scope_is_examined(agent, computer, enforce):
    enforce("sent/**", forbidText=["draft"])
    computer.save({"a.txt": "a draft", "sent/b.txt": "an old draft"})
    await agent.turn(reads("sent/b.txt"), moves(("a.txt", "sent/")), moves(("sent/b.txt", "sent/c.txt")))
    assert agent.receipt.checks[0].stopped == 1
    assert sorted(computer.contents()) == ["a.txt", "sent", "sent/c.txt"]


async def test_undoing_a_move_does_not_overwrite_a_newer_file(agent, computer):
    computer.save(FILES)
    await agent.turn(moves(("a.jpg", "z.jpg")))
    computer.save({"a.jpg": "mine"})
    with pytest.raises(Problem, match="path_taken"):
        await agent.undo(overwrite=True)
    assert (computer.read("a.jpg"), computer.read("z.jpg")) == ("mine", "1")


async def test_a_deletion_is_undone_with_dates_and_leaves_a_links_target(agent, computer):
    computer.save(FILES)
    link(computer / "short", computer / "b.jpg")
    os.utime(computer / "old/c.jpg", (1e9, 1e9))
    before = computer.contents()
    await agent.turn(deletes("a.jpg", "old", "old/c.jpg", "short"))
    assert list(computer.contents()) == ["b.jpg"]
    await agent.undo()
    assert computer.contents() == before and (computer / "old/c.jpg").stat().st_mtime == 1e9


@pytest.mark.parametrize("name", ["old", "missing", ".", "../x"])
async def test_nothing_is_deleted_if_one_path_is_hidden_missing_or_outside(agent, computer, name):
    computer.save(FILES | {"old/.env": "KEY=1"})
    before = computer.contents()
    await agent.turn(deletes("a.jpg", name))
    assert computer.contents() == before


async def test_what_is_too_large_to_copy_goes_to_the_trash_and_the_question_says_so(
    agent, computer, monkeypatch
):
    monkeypatch.setattr(delete_files, "MAX_COPIED_BYTES", 100)
    monkeypatch.setattr(send2trash, "send2trash", lambda path: path.rename(computer.base / "trashed"))
    computer.save({"a": "small", "film": "x" * 200})
    asked = agent.answers(True)
    await agent.turn(deletes("a", "film"))
    assert [diff.trashed for diff in asked[0].diffs] == [False, True]
    assert (computer.base / "trashed").stat().st_size == 200
    with pytest.raises(Problem, match="no_copy_made"):
        await agent.undo()
    assert computer.read("a") == "small"


async def test_a_call_over_a_limit_tells_the_user_which(agent, computer):
    await agent.turn(deletes(*map(str, range(delete_files.MAX_PATHS + 1))))
    assert str(delete_files.MAX_PATHS) in word(
        (await agent.event(CallFinished)).record.result.shown.why
    ).replace(",", "")


async def test_a_file_cannot_ride_past_a_check_in_a_folder_that_moves_next(agent, computer, enforce):
    enforce(protect=["db/*.jpg"])
    computer.save({"a.jpg": "1", "stage/note": ""})
    await agent.turn(moves(("a.jpg", "stage/a.jpg"), ("stage", "db")))
    assert sorted(computer.contents()) == ["a.jpg", "stage", "stage/note"]


async def test_a_folder_takes_the_name_that_another_has_just_left(agent, computer):
    computer.save({"current/a": "1", "draft/a": "2"})
    await agent.turn(moves(("current", "archive"), ("draft", "current")))
    assert (computer.read("archive/a"), computer.read("current/a")) == ("1", "2")


@pytest.mark.parametrize("step", [deletes("db/inbox"), moves(("db", "other"))], ids=["delete", "move"])
async def test_an_empty_folder_is_protected_too(agent, computer, enforce, step):
    enforce(protect=["db/inbox"])
    computer.save({"db/a": ""})
    (computer / "db/inbox").mkdir()
    await agent.turn(step)
    assert (computer / "db/inbox").is_dir()


async def test_a_file_that_is_in_the_trash_is_reported_when_the_rest_fails(agent, computer, monkeypatch):
    def trash(path):
        if path.name == "a":
            raise PermissionError(errno.EACCES, "No")
        path.unlink()

    monkeypatch.setattr(delete_files, "MAX_COPIED_BYTES", 0)
    monkeypatch.setattr(send2trash, "send2trash", trash)
    computer.save({"a": "1", "b": "2"})
    agent.answers(True)
    (result,) = await agent.results(deletes("a", "b"))
    assert agent.receipt.changed == (computer / "b",) and "not changed" not in result


@pytest.mark.parametrize("in_use", [False, True])
async def test_a_move_to_another_disk_is_whole_or_not_at_all(agent, computer, monkeypatch, in_use):
    def rename(*_):
        raise OSError(errno.EXDEV, "Another disk")

    def rmtree(path, rmtree=shutil.rmtree):
        if in_use and path.name == "old":
            (path / "c.jpg").unlink()
            raise PermissionError(errno.EACCES, "In use")
        rmtree(path)

    computer.save(FILES)
    monkeypatch.setattr(Path, "rename", rename)
    monkeypatch.setattr(shutil, "rmtree", rmtree)
    await agent.turn(moves(("old", "new")))
    there, gone = ("old", "new") if in_use else ("new", "old")
    assert computer.read(f"{there}/c.jpg") + computer.read(f"{there}/deep/d.jpg") == "34"
    assert not (computer / gone).exists()
