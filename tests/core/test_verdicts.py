"""Only a check that looked says that it held."""

import io

import pytest

from support.computer import needs_bash
from support.documents import pdf
from support.model import answer, reads, refusal, replaces, runs, writes
from ustav.core.calls import changed_files
from ustav.core.changes import snapshots
from ustav.core.changes.diff import changed_lines
from ustav.core.checks.kinds.forbid_command import ProgramUnknown
from ustav.core.checks.kinds.forbid_text import ForbidText
from ustav.core.history.undo import turn_changes
from ustav.core.notices.chat import InternalError
from ustav.core.notices.checks import ChangesNotWatched, TextAdded, TooManyToCheck, TurnNotJudged
from ustav.core.notices.files import DocumentDamaged, FileNotText, PageWithoutText

pytestmark = needs_bash


@pytest.fixture
def enforce(computer, model):
    def configure(scope=None, **checks):
        rule = {"name": "Mine", "rule": "As I said.", "checks": checks} | (
            {"filePattern": scope} if scope else {}
        )
        computer.configure(model, rules=[rule])

    return configure


def verdict(agent):
    (result,) = agent.receipt.checks
    return result.verdict.outcome, type(result.verdict.why), [path.name for path in result.verdict.files]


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
