import errno
import os
import shutil
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.agent import Agent
from support.computer import needs_bash
from support.model import answer, reads, replaces, runs, writes
from ustav.core.calls.approvals import Decision, Level
from ustav.core.changes import copies, snapshots
from ustav.core.changes.copies import Copies
from ustav.core.history.events import ApprovalAsked, CallFinished
from ustav.core.history.undo import Restoration
from ustav.core.notices.notice import Problem
from ustav.core.notices.undo import UndoCopyGone
from ustav.core.workspace.places import data_directory

pytestmark = needs_bash
NAMES = st.sampled_from(["a", "б", "d", "d/a", "d/e/f"])
COMMANDS = "rm -rf {0}|mv {0} {1}|echo x >> {0}|mkdir -p {0}|ln -sfn {1} {0}|cp -r {0} {1}"
COMMANDS += "|[ -f {0} ] && chmod 500 {0}|ln -f {0} {1}|chmod 750 {0}"
STEPS = st.one_of(
    st.builds(writes, NAMES, st.text("aя\n", max_size=4)),
    st.builds(replaces, NAMES, st.just("1"), st.text("1я\n", max_size=3)),
    st.builds(lambda line, a, b: runs(line.format(a, b)), st.sampled_from(COMMANDS.split("|")), NAMES, NAMES),
)


@settings(max_examples=40)
@given(turns=st.lists(st.lists(STEPS, min_size=1, max_size=4), min_size=1, max_size=3))
def test_any_changes_undone_give_the_first_bytes_back_and_redone_the_last(computer, model, runner, turns):
    async def play():
        agent, states = Agent(computer, model), []
        agent.answers(*[True] * 20)
        for steps in turns:
            states.append((len(agent.chat.history), computer.contents()))
            await agent.turn(*steps)
        last = computer.contents()
        for turn, before in reversed(states):
            await agent.chat.restore(Restoration(turn))
            assert computer.contents() == before
        for turn, _ in states:
            await agent.chat.restore(Restoration(turn, undo=False))
        assert computer.contents() == last
        await agent.close()

    shutil.rmtree(computer.folder)
    computer.save({"a": "Привет, это письмо 1\r\nвторая\n".encode("cp1251"), "б": b"\0\1", "d/a": "1"})
    runner.run(play())


async def test_a_file_changed_since_is_overwritten_only_when_told_and_comes_back_with_redo(agent, computer):
    computer.save({"a": "first"})
    await agent.turn(writes("a"), writes("b"))
    computer.save({"a": "my own work"})
    with pytest.raises(Problem, match="undo_conflict"):
        await agent.undo()
    assert (computer / "b").exists()
    await agent.undo(overwrite=True)
    assert computer.read("a") == "first" and not (computer / "b").exists()
    await agent.chat.restore(Restoration(0, undo=False))
    assert computer.read("a") == "my own work"


async def test_the_users_edit_between_two_of_the_agents_is_not_undone_unasked(agent, computer):
    def after_the_user_saves(_):
        computer.save({"a": "one\nmine"})
        return replaces("a", "one", "two")

    await agent.turn(writes("a", "one"), after_the_user_saves)
    with pytest.raises(Problem, match="undo_conflict"):
        await agent.undo()


async def test_one_file_is_undone_with_its_directory_and_the_model_is_told(agent, computer):
    await agent.turn(writes("new/a"), writes("new/b"))
    await agent.undo(paths=[computer / "new/a"])
    assert sorted(computer.contents()) == ["new", "new/b"]
    await agent.undo(paths=[computer / "new/b"])
    assert computer.contents() == {}
    assert "undid your changes to: new/a" in (await agent.turn())[0].last


async def test_a_change_that_keeps_size_and_time_is_still_seen(agent, computer, monkeypatch):
    monkeypatch.setattr(snapshots, "SETTLED_NANOSECONDS", 0)
    computer.save({"a": "old"})
    await agent.turn(runs("true"), runs("sleep 0.02; cp -p a ../was; printf new > a; touch -r ../was a"))
    await agent.undo(overwrite=True)
    assert computer.read("a") == "old"


async def test_ignored_files_are_neither_copied_nor_removed(agent, computer):
    computer.save({".gitignore": "*.log", ".env": "hunter2"})
    await agent.turn(runs("mkdir out; touch out/a out/b.log"))
    await agent.undo()
    assert sorted(computer.contents()) == [".env", ".gitignore", "out", "out/b.log"]
    assert not any(b"hunter2" in path.read_bytes() for path in data_directory().glob("undo/*/*/*"))


@pytest.mark.parametrize("allowed", [False, True])
@pytest.mark.parametrize("limit", [1, 100])
@pytest.mark.parametrize(
    "line",
    [
        "rm .gitignore",
        "echo '*' > sub/.kodaignore",
        "mkdir .veai; echo {} > .veai/settings.json",
        "echo '#' >> ~/.ustav/config.yaml",
    ],
)
async def test_a_commands_change_to_settings_is_taken_back_unless_approved(
    agent, computer, monkeypatch, line, limit, allowed
):
    def guarded():
        return {
            k: v for k, v in computer.contents().items() if v[0] is not False
        }, computer.config.read_bytes()

    monkeypatch.setattr(snapshots, "MAX_FILES", limit)
    computer.save({".gitignore": "*.log", "a.log": "", "sub/a": ""})
    before, ended = guarded(), agent.start(runs(line), answer())
    question = await agent.event(ApprovalAsked)
    assert guarded() == before
    agent.chat.approvals.answer(question.id, Decision(allowed))
    await ended
    assert (guarded() != before) == allowed == ("taken back" not in agent.model.received[-1].last)
    if allowed:
        await agent.undo()
        assert guarded() == before


async def test_an_ignore_file_that_comes_or_goes_with_its_directory_does_not_ask(agent, computer):
    computer.save({"old/.gitignore": "x"})
    await agent.turn(runs("rm -r old; mkdir new; echo '*' > new/.gitignore; git init -q"))
    assert (computer / "new/.gitignore").exists() and not (computer / "old").exists()


async def test_past_the_limit_the_question_says_that_there_is_no_undo(agent, computer, monkeypatch):
    monkeypatch.setattr(snapshots, "MAX_FILES", 2)
    computer.save({"a": "", "b": ""})
    agent.chat.approvals.set_level(Level.NONE)
    ended = agent.start(runs("rm a"), answer())
    question = await agent.event(ApprovalAsked)
    agent.chat.approvals.answer(question.id, Decision(True))
    await ended
    assert question.subject.no_undo and (await agent.event(CallFinished)).record.unwatched


async def test_a_command_that_makes_too_many_files_can_still_give_back_the_old_ones(
    agent, computer, monkeypatch
):
    monkeypatch.setattr(snapshots, "MAX_FILES", 2)
    computer.save({"a": "old"})
    await agent.turn(runs("touch 1 2 3 4 5; echo new > a"))
    await agent.undo()
    assert computer.read("a") == "old"


async def test_with_no_room_for_a_copy_nothing_is_changed(agent, computer, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    computer.save({"a": "old"})
    monkeypatch.setattr("pathlib.Path.replace", full)
    results = await agent.results(reads("a"), writes("a"), runs("rm a"))
    assert all("no copy for undo" in result for result in results[1:]) and computer.read("a") == "old"


async def test_a_damaged_or_pruned_copy_restores_nothing(agent, computer):
    computer.save({"a": "old", "b": "older"})
    await agent.turn(writes("a"), writes("b"))
    (copy,) = [path for path in data_directory().glob("undo/*/*/*") if path.read_bytes() == b"old"]
    Copies().prune(limit=0)
    copy.write_bytes(b"bad")
    for _ in range(2):
        with pytest.raises(Problem) as raised:
            await agent.undo()
        assert isinstance(raised.value.notice, UndoCopyGone) and computer.read("b") == "written\n"
        if copy.exists():
            os.utime(copy, (0, time.time() - 2 * 24 * 3600))
            Copies().prune(limit=0)
    assert len(list(data_directory().glob("undo/*/*/*"))) == 2


async def test_a_hidden_or_outside_file_that_was_moved_in_is_not_removed_unasked(
    agent, computer, monkeypatch
):
    computer.save({".env": "key", "../film": "x" * 100, "a": "a"})
    for name in (".env", "../film", "a"):
        os.utime(computer / name, (0, 0))
    monkeypatch.setattr(copies, "MAX_COPY_BYTES", 50)
    await agent.turn(runs("mv .env env.txt; mv ../film .; mv a b"))
    with pytest.raises(Problem) as raised:
        await agent.undo()
    assert raised.value.notice.detail.split("\n") == [str(computer / "env.txt"), str(computer / "film")]
    with pytest.raises(Problem, match="undo_would_lose"):
        await agent.undo(overwrite=True)
    assert sorted(computer.contents()) == ["a", "film"]


@pytest.mark.parametrize("line", ["ln -f a b", "echo new > a; mkfifo p", "rm -r d; chmod 777 e"])
async def test_links_pipes_and_modes_do_not_get_in_the_way(agent, computer, line):
    computer.save({"a": "AAA", "b": "BBB", "d/a": "", "e/a": ""})
    (computer / "d").chmod(0o700)
    before = computer.contents()
    await agent.turn(runs(line))
    await agent.undo()
    (computer / "p").unlink(missing_ok=True)
    assert computer.contents() == before


async def test_a_rename_of_letter_case_alone_is_undone_where_the_disk_ignores_case(
    agent, computer, monkeypatch
):
    def ignoring_case(method):
        def call(path, *arguments, **options):
            if path.parent == computer.folder:
                path = next((p for p in path.parent.iterdir() if p.name.lower() == path.name.lower()), path)
            return method(path, *arguments, **options)

        return call

    computer.save({"report.txt": "text"})
    before = computer.contents()
    for name in ("lstat", "open", "unlink"):
        monkeypatch.setattr(Path, name, ignoring_case(getattr(Path, name)))
    await agent.turn(runs("mv report.txt Report.txt"))
    await agent.undo()
    assert computer.contents() == before


async def test_what_could_not_be_listed_before_does_not_count_as_created(agent, computer, monkeypatch):
    def scandir(path, original=os.scandir):
        if Path(path) == computer / "d" and not (computer / "opened").exists():
            raise PermissionError
        return original(path)

    computer.save({"d/a": "mine"})
    monkeypatch.setattr(os, "scandir", scandir)
    await agent.turn(runs("touch opened"))
    await agent.undo()
    assert computer.read("d/a") == "mine"


async def test_neither_a_command_nor_its_undo_reveals_hidden_files(agent, computer):
    computer.save(
        {"hr/.kodaignore": "*.csv", "hr/pay.csv": "SALARY", ".gitignore": "out/", "out/a": "SALARY"}
    )
    computer.save({".git/info/exclude": "b", "b": "SALARY"})
    ended = agent.start(runs("mv hr staff; echo '!*' > out/.kodaignore; rm .git/info/exclude"), answer())
    agent.chat.approvals.answer((await agent.event(ApprovalAsked)).id, Decision(False))
    await ended
    await agent.undo()
    assert not any(
        "SALARY" in r for r in await agent.results(reads("staff/pay.csv"), reads("out/a"), reads("b"))
    )


async def test_a_file_shown_again_inside_a_hidden_directory_is_covered(agent, computer):
    computer.save({".gitignore": "build/", ".kodaignore": "!build/keep", "build/keep": "kept", "build/x": ""})
    await agent.turn(runs("rm build/*"))
    await agent.undo()
    assert [path.name for path in (computer / "build").iterdir()] == ["keep"]
