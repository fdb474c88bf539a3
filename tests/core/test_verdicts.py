"""Only a check that looked says that it held."""

import io
import os
import unicodedata
from pathlib import Path

import pytest

from support.checks import verdict
from support.computer import needs_bash
from support.documents import pdf
from support.model import answer, deletes, moves, reads, refusal, replaces, runs, writes
from ustav.core.calls import changed_files
from ustav.core.changes import snapshots
from ustav.core.changes.change import Version
from ustav.core.changes.copies import Copies
from ustav.core.changes.diff import changed_lines
from ustav.core.checks.kinds.forbid_command import ProgramUnknown
from ustav.core.checks.kinds.forbid_text import ForbidText
from ustav.core.history.events import CallFinished
from ustav.core.history.undo import turn_changes
from ustav.core.notices.chat import InternalError
from ustav.core.notices.checks import (
    ChangesNotWatched,
    FolderNotListed,
    HiddenFilesChanged,
    TextAdded,
    ToolFolderChanged,
    TooManyToCheck,
    TurnNotJudged,
    WentToBackground,
)
from ustav.core.notices.documents import DocumentDamaged, PageWithoutText
from ustav.core.notices.files import FileNotText
from ustav.core.request.modes import Mode

pytestmark = needs_bash


def word_file(text):
    import docx

    document = docx.Document()
    document.add_paragraph(text)
    document.save(data := io.BytesIO())
    return data.getvalue()


@pytest.mark.parametrize(
    ("check", "step"),
    [
        ({"protect": ["db"]}, writes("a")),
        ({"askBefore": ["db"]}, runs("true")),
        ({"forbidCommand": ["git push"]}, runs("true")),
        ({"forbidText": ["x"]}, writes("a")),
        ({"forbidRegex": ["x"]}, runs("echo y > a")),
        ({"changeTogether": ["a"]}, writes("a")),
        ({"runAfterEdit": "true"}, writes("a")),
    ],
    ids=lambda value: next(iter(value)) if isinstance(value, dict) else "",
)
async def test_a_check_is_idle_until_there_is_something_to_examine(agent, computer, enforce, check, step):
    enforce(**check)
    computer.save({"b": ""})
    await agent.turn(reads("b"))
    assert verdict(agent)[0] == "idle"
    await agent.turn(step)
    assert verdict(agent)[0] == "held"


async def test_text_in_a_word_file_is_examined(agent, computer, enforce):
    enforce(forbidText=["клиент"])
    (computer.base / "made.docx").write_bytes(word_file("Уважаемый клиент"))
    await agent.turn(runs("cp ../made.docx a.docx"), answer(), answer())
    assert verdict(agent) == ("broken", TextAdded, [])
    (change,) = turn_changes(agent.chat.history, 0)
    assert [line.text for line in changed_lines(change.made)] == ["Уважаемый клиент"]


@pytest.mark.parametrize(
    ("name", "data", "why"),
    [
        ("a.docx", b"no document", DocumentDamaged),
        ("a.bin", b"\0", FileNotText),
        ("a.pdf", pdf("x", ""), PageWithoutText),
    ],
    ids=["damaged", "binary", "scan"],
)
async def test_a_file_that_cannot_be_read_in_full_is_named_as_unchecked(
    agent, computer, enforce, name, data, why
):
    enforce(forbidText=["TODO"])
    (computer.base / name).write_bytes(data)
    await agent.turn(runs(f"cp ../{name} .; echo fine > b.txt"))
    assert verdict(agent) == ("unchecked", why, [name])


async def test_a_documents_page_numbers_are_not_its_text(agent, computer, enforce):
    enforce(forbidRegex=[r"\d"])
    (computer.base / "a.pdf").write_bytes(pdf("words"))
    await agent.turn(runs("cp ../a.pdf ."))
    assert verdict(agent)[0] == "held"


async def test_an_unreadable_file_does_not_hide_a_broken_one(agent, enforce):
    enforce(forbidText=["TODO"])
    await agent.turn(runs("echo no > a.docx; echo TODO > b.txt"), answer(), answer())
    assert verdict(agent) == ("broken", TextAdded, ["a.docx"])


async def test_files_past_the_limit_are_unchecked(agent, enforce, monkeypatch):
    monkeypatch.setattr(changed_files, "MAX_FILES_READ", 2)
    enforce(forbidText=["TODO"])
    await agent.turn(runs("echo 1 > a; echo 2 > b; echo TODO > c"))
    assert verdict(agent) == ("unchecked", TooManyToCheck, ["c"])


async def test_a_command_in_a_folder_too_large_to_compare_is_unchecked(agent, computer, enforce, monkeypatch):
    monkeypatch.setattr(snapshots, "MAX_FILES", 2)
    enforce(forbidText=["TODO"])
    computer.save({f"many/{n}": "" for n in range(9)})
    await agent.turn(runs("echo TODO > a"))
    assert verdict(agent)[:2] == ("unchecked", ChangesNotWatched)


async def test_a_fault_in_a_check_refuses_an_edit_and_is_unchecked_after_a_command(
    agent, computer, enforce, monkeypatch
):
    monkeypatch.setattr(ForbidText, "check_file", lambda *_: 1 / 0)
    enforce(forbidText=["TODO"])
    await agent.turn(writes("a"), runs("echo 1 > b"))
    assert set(computer.contents()) == {"b"} and verdict(agent) == ("unchecked", InternalError, ["b"])


async def test_a_command_whose_program_is_hidden_asks_and_is_unchecked(agent, enforce):
    enforce(forbidCommand=["git push"])
    asked = agent.answers(True)
    await agent.turn(runs("$(echo true)"))
    assert len(asked) == 1 and verdict(agent)[:2] == ("unchecked", ProgramUnknown)


async def test_a_turn_that_breaks_off_is_unchecked(agent, enforce):
    enforce(forbidText=["TODO"])
    await agent.start(runs("echo TODO > a"), refusal(400, "bad"))
    assert verdict(agent)[:2] == ("unchecked", TurnNotJudged)


async def test_two_rules_of_one_title_keep_their_own_verdicts(agent, computer):
    for directory, pattern in ((".veai", "a"), ("~/.veai", "b")):
        computer.save(
            {f"{directory}/rules/Same.md": f"---\nchecks:\n  protect: [{pattern}]\n---\nNot {pattern}."}
        )
    await agent.turn(writes("a"))
    assert {one.rule.id.partition(":")[0]: one.stopped for one in agent.receipt.checks} == {
        "project": 1,
        "global": 0,
    }


async def test_the_receipt_tells_edits_that_landed_from_those_that_never_did(agent, computer, enforce):
    enforce(protect=["db"])
    computer.save({"a": "one", "b": "one", "db": "old"})
    await agent.turn(
        replaces("a", "no", "x"), replaces("b", "no", "x"), replaces("b", "one", "two"), runs("rm db")
    )
    assert agent.receipt.changed == (computer / "b",)
    assert agent.receipt.not_changed == (computer / "a", computer / "db")


def rule_file(name, checks):
    return {f".veai/rules/{name}.md": f"---\nchecks: {checks}\n---\nAs I said.\n"}


def outcomes(agent):
    return {result.rule.title: result.verdict.outcome for result in agent.receipt.checks}


async def test_a_large_file_costs_only_its_own_verdict(agent, computer, enforce, monkeypatch):
    monkeypatch.setattr(snapshots, "MAX_BYTES", 1000)
    enforce(forbidText=["TODO"])
    computer.save({"film.mp4": "x" * 5000})
    await agent.turn(runs("echo fine > a"))
    assert verdict(agent)[0] == "held"
    await agent.turn(runs("echo TODO > b; echo y >> film.mp4"), answer(), answer())
    assert verdict(agent) == ("broken", TextAdded, ["film.mp4"])


async def test_an_ignored_file_that_a_command_changed_is_named_as_unchecked(agent, computer, enforce):
    enforce("*.txt", forbidText=["TODO"])
    computer.save({".gitignore": "drafts/", "drafts/a.txt": ""})
    await agent.turn(runs("echo TODO > drafts/other.log; echo fine > b.txt"))
    assert verdict(agent)[0] == "held"
    await agent.turn(runs("echo TODO > drafts/a.txt"))
    assert verdict(agent) == ("unchecked", HiddenFilesChanged, ["a.txt"])


async def test_a_turn_that_broke_off_is_judged_with_the_next_and_only_once(agent, enforce):
    enforce(forbidText=["TODO"])
    await agent.start(runs("echo TODO > a"), refusal(401, "No."))
    await agent.turn(answer(), answer())
    assert verdict(agent)[:2] == ("broken", TextAdded)
    await agent.turn()
    assert verdict(agent)[0] == "idle"


async def test_a_turn_that_broke_off_and_was_undone_breaks_nothing(agent, enforce):
    enforce(forbidText=["TODO"])
    await agent.start(runs("echo TODO > a"), refusal(401, "No."))
    await agent.undo()
    await agent.turn()
    assert verdict(agent)[0] == "idle"


@pytest.mark.parametrize(("added", "outcome"), [("three", "held"), ("TODO", "broken")])
async def test_the_agent_is_not_blamed_for_what_the_user_wrote_between_its_edits(
    agent, computer, enforce, added, outcome
):
    enforce(forbidText=["TODO"])
    await agent.start(writes("a", "one\n"), refusal(401, "No."))
    computer.save({"a": "one\nTODO mine\n"})
    await agent.turn(runs(f"echo {added} >> a"), *[answer()] * 2 * (outcome == "broken"))
    assert verdict(agent)[0] == outcome


@pytest.mark.parametrize("check", [{"protect": ["db"]}, {"forbidText": ["TODO"]}], ids=str)
async def test_a_command_that_goes_on_in_the_background_is_unchecked(agent, enforce, check):
    enforce(**check)
    await agent.turn(runs("sleep 5 > /dev/null 2>&1 &"))
    assert verdict(agent)[:2] == ("unchecked", WentToBackground)


@pytest.mark.parametrize(("named", "text"), [("other", "2\n"), ("fake", "old")])
async def test_a_rule_enforces_only_while_its_condition_is_true(agent, computer, model, named, text):
    condition = f'${{{{ contains(current.model.model, "{named}") }}}}'
    computer.configure(model, rules=[{"rule": "No.", "if": condition, "checks": {"protect": ["a"]}}])
    computer.save({"a": "old"})
    await agent.turn(writes("a"), runs("echo 2 > a"))
    assert computer.read("a") == text and len(agent.receipt.checks) == (text == "old")


async def test_a_rule_that_cannot_be_read_is_named_as_unchecked(agent, computer):
    computer.save(rule_file("Mine", "{protect: [a"))
    await agent.turn(writes("a"))
    assert outcomes(agent) == {"Mine": "unchecked"}


async def test_every_rule_that_guards_a_file_is_broken_when_it_stays_changed(agent, computer):
    computer.save(rule_file("One", "{protect: [data]}") | rule_file("Two", "{protect: ['*.csv']}"))
    computer.save({"data/a": "", ".gitignore": "tmp", "tmp/x": "the only copy"})
    os.utime(computer / "tmp/x", (1e9, 1e9))
    await agent.turn(runs("mv tmp/x data/x.csv"))
    assert outcomes(agent) == {"One": "broken", "Two": "broken"}


async def test_deleting_a_protected_file_that_could_not_be_read_is_broken(
    agent, computer, enforce, monkeypatch
):
    enforce(protect=["data"])
    computer.save({"data/a": "secret"})
    keep = Copies.keep

    def keep_unless_locked(self, path, *more, **named):
        return Version("file") if path.name == "a" and path.exists() else keep(self, path, *more, **named)

    # A test that runs as root can read any file.
    monkeypatch.setattr(Copies, "keep", keep_unless_locked)
    await agent.turn(runs("rm data/a"))
    assert verdict(agent)[0] == "broken"


async def test_a_hidden_program_asks_in_another_folder_too(agent, computer):
    computer.save(rule_file("Mine", "{forbidCommand: [touch]}"))
    (other := computer.base / "other").mkdir()
    agent.open(computer.folder, other)
    asked = agent.answers(False)
    await agent.turn(runs("$(echo tou)ch made", directory=other))
    assert len(asked) == 1 and not (other / "made").exists()


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ('["Иванов, договор.txt"]', "Иванов, договор.txt"),
        ("'«a, b.txt», c'", "a, b.txt"),
        ("['db/**, a.csv']", "a.csv"),
        ("['a.csv, b.csv']", "a.csv"),
        ("['Счета, акты*.txt']", "Счета, акты 2.txt"),
        ("['*.txt']", "vendor/a.txt"),
        ("['*.txt']", "build/a.txt"),
        ("[Мой.txt]", unicodedata.normalize("NFD", "Мой.txt")),
        (unicodedata.normalize("NFD", "[Мой/**]"), "Мой/a.txt"),
        ("[a b.txt]", "a\u00a0b.txt"),
    ],
    ids=ascii,
)
async def test_a_pattern_means_what_was_typed(agent, computer, typed, name):
    computer.save(rule_file("Mine", f"{{protect: {typed}}}") | {name: "old"})
    await agent.turn(writes(name), runs(f"echo new > '{name}'"), moves((name, "elsewhere")))
    assert computer.read(name) == "old" and agent.receipt.checks[0].stopped == 3


async def test_what_took_a_protected_files_place_is_kept_under_its_name(agent, computer, enforce):
    enforce(protect=["db"])
    computer.save({"db/a.txt": "old"})
    await agent.turn(runs("echo mine > db/a.txt; echo new > db/b.txt"))
    kept_in = (await agent.event(CallFinished)).record.kept_in
    assert {path.name: path.read_text() for path in kept_in.rglob("*.txt")} == {
        "a.txt": "mine\n",
        "b.txt": "new\n",
    }
    assert sorted(computer.contents()) == ["db", "db/a.txt"]


@pytest.mark.parametrize("name", [".veai/rules/A.md", "AGENTS.md", ".cursor/rules/a.mdc", ".kodaignore"])
async def test_changing_a_rule_or_ignore_file_asks_at_every_level(agent, computer, name):
    computer.save({name: "old"})
    asked = agent.answers()
    await agent.turn(writes(name), moves((name, "x")), deletes(name), runs(f"echo new > {name}"))
    assert len(asked) == 4 and computer.read(name) == "old"


@pytest.mark.parametrize(
    ("steps", "outcome"),
    [
        ([runs("echo 'TODO one' > a"), moves(("a", "b")), replaces("b", "one", "two")], "broken"),
        ([runs("echo 'TODO one' > a"), moves(("a", "b")), replaces("b", "TODO", "two")], "held"),
        ([runs("cp -p ../old a"), replaces("a", "one", "two")], "broken"),
        ([moves(("d", "e")), replaces("e/had", "one", "two"), moves(("e", "f"))], "held"),
        ([moves(("d", "e")), runs("echo TODO >> e/had"), moves(("e", "f"))], "broken"),
        ([moves(("d/had", "b")), deletes("b")], "held"),
        ([moves(("d/had", "b")), moves(("b", "d/had"))], "idle"),
    ],
)
async def test_a_files_first_text_is_compared_with_its_last(agent, computer, enforce, steps, outcome):
    enforce(forbidText=["TODO"])
    computer.save({"d/had": "TODO one\n", "../old": "TODO one, elsewhere\n"})
    os.utime(computer.base / "old", (1e9, 1e9))
    await agent.turn(*steps, *[answer()] * 2 * (outcome == "broken"))
    assert verdict(agent)[0] == outcome


async def test_a_guard_does_not_vouch_for_a_folder_that_it_passes_over(agent, computer, enforce):
    enforce(protect=["*.txt"])
    computer.save({"venv/a.txt": "old"})
    await agent.turn(runs("echo new > venv/a.txt"))
    assert verdict(agent) == ("unchecked", ToolFolderChanged, ["a.txt"])


async def test_a_guard_does_not_vouch_for_a_folder_that_it_cannot_list(agent, computer, enforce, monkeypatch):
    def scandir_as_a_user(path, scandir=os.scandir):
        if not isinstance(path, int) and not Path(path).stat().st_mode & 0o400:
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", scandir_as_a_user)
    enforce(protect=["db"])
    computer.save({"db/a": "old"})
    await agent.turn(runs("echo new > db/a; chmod 300 db"))
    (computer / "db").chmod(0o700)
    assert verdict(agent) == ("unchecked", FolderNotListed, ["db"])


async def test_a_turn_that_broke_off_stays_unchecked_while_the_chat_only_plans(agent, enforce):
    enforce(forbidText=["TODO"])
    await agent.start(runs("echo TODO > a"), refusal(401, "No."))
    await agent.turn(mode=Mode.PLAN)
    assert verdict(agent)[:2] == ("unchecked", TurnNotJudged)
