import sys

import pytest

from support.computer import link
from support.model import lists, reads, replaces, writes
from ustav.core.calls.approvals import Level
from ustav.core.history.entries import CallRecord
from ustav.core.history.events import ApprovalAsked
from ustav.core.notices.rules import ConditionFalse

NOT_CHANGED = "File was not changed"


def counts(requests, marker="RULE"):
    return [request.everything.count(marker) for request in requests]


def rule_file(header):
    return {".veai/rules/r.md": f"---\n{header}\n---\nRULE"}


@pytest.mark.parametrize(
    ("header", "first_turn", "second_turn"),
    [
        ("strictness: user-message", [1, 1, 1, 1], [1]),
        ("strictness: tool-call", [0, 1, 1, 1], [0]),
        ("filePattern: '*.kt'", [0, 0, 1, 1], [1]),
    ],
)
async def test_a_reminder_lasts_for_its_turn_and_a_files_rule_stays(
    agent, computer, header, first_turn, second_turn
):
    computer.save(rule_file(header) | {"a.kt": "a"})
    requests = await agent.turn(reads("missing.kt"), reads("a.kt"), reads("a.kt"))
    assert (counts(requests), counts(await agent.turn())) == (first_turn, second_turn)
    assert {m["role"] for request in requests for m in request.messages if "RULE" in m["content"]} == {"user"}


async def test_a_rule_for_markdown_comes_before_the_first_markdown_file(agent, computer):
    computer.save(rule_file("filePattern: '**/*.md'"))
    requests = await agent.turn(writes("new/a.md", "blind"), writes("new/a.md", "informed"))
    assert requests[1].results[0].startswith(NOT_CHANGED) and "RULE" in requests[1].last
    assert computer.read("new/a.md") == "informed"


async def test_the_guard_comes_before_the_approval_and_a_read_in_the_same_step_is_too_late(agent, computer):
    agent.chat.approvals.level = Level.NONE
    computer.save({"sub/KODA.md": "RULE", "sub/a": "old"})
    _, result = await agent.results(reads("sub/a") & replaces("sub/a", "old", "new"))
    assert result.startswith(NOT_CHANGED) and "First read sub/KODA.md" in result
    assert not any(isinstance(event, ApprovalAsked) for event in agent.events)


async def test_a_rule_whose_condition_is_false_guards_nothing(agent, computer, model):
    computer.configure(model, rules=[{"name": "r", "rule": "RULE", "globs": "*", "if": "glob('never')"}])
    assert counts(await agent.turn(writes("a"))) == [0, 0]
    assert (computer / "a").exists() and isinstance(
        (await agent.rule_lines())["config:r"].why, ConditionFalse
    )


async def test_a_condition_is_judged_at_the_start_of_the_turn(agent, computer, model):
    computer.configure(model, rules=[{"rule": "RULE", "if": "glob('*.py')"}])
    computer.save({"a.py": "a"})
    assert (counts(await agent.turn(reads("a.py"))), counts(await agent.turn())) == ([0, 0], [1])


async def test_instructions_come_once_root_first_and_only_along_the_path(agent, computer):
    computer.save(
        {"a/KODA.md": "OUTER", "a/b/AGENTS.md": "INNER", "a/b/c/KODA.md": "CHILD", "a/z/KODA.md": "SIBLING"}
    )
    first, second = await agent.results(lists("a/b") & lists("a/b"))
    assert first.index('directory="a">\nOUTER') < first.index('directory="a/b">\nINNER')
    assert "CHILD" not in first and "SIBLING" not in first and "project_context" not in second


async def test_an_edited_instruction_has_to_be_delivered_again_and_the_old_text_goes(agent, computer):
    computer.save({"sub/KODA.md": "OLD_RULE", "sub/a": "a"})
    await agent.turn(reads("sub/a"))
    computer.save({"sub/KODA.md": "NEW_RULE"})
    requests = await agent.turn(writes("sub/b"), reads("sub/a"), writes("sub/b"))
    assert (counts(requests, "OLD_RULE"), counts(requests, "NEW_RULE")) == ([0, 0, 0, 0], [0, 0, 1, 1])
    assert requests[1].results[-1].startswith(NOT_CHANGED) and (computer / "sub/b").exists()


async def test_instructions_return_when_the_history_that_held_them_is_gone(agent, computer):
    computer.save({"sub/KODA.md": "RULE", "sub/a": "a"})
    await agent.turn(reads("sub/a"))
    history = agent.chat.history
    history[:] = [
        entry for entry in history if not isinstance(entry, CallRecord) and not getattr(entry, "calls", ())
    ]
    assert counts(await agent.turn(reads("sub/a"))) == [0, 1]


async def test_rules_stay_fixed_during_a_turn(agent, computer):
    computer.save({".kodarules": "OLD", "sub/KODA.md": "OLD_NESTED", "sub/a": "a"})

    def edit_both(_):
        computer.save({".kodarules": "NEW", "sub/KODA.md": "NEW_NESTED"})
        return writes("sub/b")

    requests = await agent.turn(reads("sub/a"), edit_both)
    assert counts(requests, "NEW") == [0, 0, 0] and (computer / "sub/b").exists()


async def test_huge_instructions_are_cut_to_the_limit_and_still_open_the_guard(agent, computer):
    computer.save(
        {f"{d}/KODA.md": f"{d} правило\n" * 9000 for d in ("a", "a/b", "a/b/c")}
        | {"a/b/c/x": "text\n" * 3000}
    )
    result, _ = await agent.results(reads("a/b/c/x"), writes("a/b/c/y"))
    assert result.count("Project instruction truncated") == 3 and "text\n" in result
    assert len(result.encode()) <= 50 * 1024 and result.count("\n") < 2000
    assert (computer / "a/b/c/y").exists()


async def test_an_ignored_instruction_file_can_be_read_to_open_the_guard(agent, computer):
    computer.save({".gitignore": "KODA.md", "sub/KODA.md": "RULE"})
    assert counts(await agent.turn(writes("sub/a"), reads("sub/KODA.md"), writes("sub/a"))) == [0, 0, 1, 1]
    assert (computer / "sub/a").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
async def test_a_linked_instruction_file_governs_both_places_and_is_sent_once(agent, computer):
    computer.save({"a/AGENTS.md": "RULE", "b/x": ""})
    link(computer / "b/AGENTS.md", "../a/AGENTS.md")
    requests = await agent.turn(writes("b/y"), reads("b/AGENTS.md"), writes("b/y") & writes("a/y"))
    assert counts(requests) == [0, 0, 1, 1]
    assert (computer / "a/y").exists() and (computer / "b/y").exists()
