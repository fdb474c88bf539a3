"""Large sets of rules, and those that lie above or below the opened folder."""

import pytest

from support.agent import rules_of
from support.model import reads, writes
from support.office import p, word
from ustav.core.notices.rules import NoRoomForRule
from ustav.core.workspace.ignore import OTHER_AGENTS_IGNORES

FILLER = "Keep to the style of the house. " * 60


async def test_rules_past_the_context_leave_room_for_work_and_keep_their_checks(agent, computer, model):
    computer.configure(model, {"contextLength": 16384})
    computer.save({f".claude/rules/{n:03}.md": f"Theirs {n}. {FILLER}" for n in range(100)})
    huge = "---\nchecks:\n  protect: [b.txt]\n---\n" + FILLER * 50
    computer.save({".veai/rules/own.md": f"Mine. {FILLER}", ".veai/rules/huge.md": "Huge. " + FILLER * 50})
    computer.save({".veai/rules/guard.md": huge, "b.txt": "kept"})
    sent = await agent.turn(writes("a.txt"), reads("b.txt"), writes("b.txt"))
    assert (computer.read("a.txt"), computer.read("b.txt")) == ("written\n", "kept")
    assert "Mine." in sent[0].system and len(sent[0].system) < 4 * 16384 / 2
    lines = await agent.rule_lines()
    for n in range(100):
        is_left_out = isinstance(lines[f"project:.claude/rules/{n:03}.md"].why, NoRoomForRule)
        assert is_left_out == (f"Theirs {n}." not in sent[-1].everything)


async def test_a_rule_that_a_file_brought_stays_once_and_is_not_asked_for_again(agent, computer):
    computer.save({".veai/rules/a.md": "---\nfilePattern: '*.txt'\n---\nIn verse.", "a.txt": "a"})
    await agent.turn(reads("a.txt"))
    sent = await agent.turn(writes("b.txt"), reads("a.txt"))
    assert computer.read("b.txt") == "written\n"
    assert [one.everything.count("In verse.") for one in sent] == [1, 1, 1]


async def test_the_rules_of_the_root_hold_in_an_opened_subfolder(agent, computer):
    rule = "---\nfilePattern: [app/**/*.py, '!app/old/**']\nchecks:\n  protect: [app/b.txt]\n---\nTyped."
    computer.save({".git/HEAD": "", ".veai/rules/a.md": rule, "app/a.py": "a", "app/old/a.py": "a"})
    agent.open(computer / "app")
    sent = await agent.turn(reads("old/a.py"), reads("a.py"))
    assert ["Typed." in one.everything for one in sent] == [False, False, True]


async def test_another_agents_rules_in_a_subfolder_are_for_that_subfolder(agent, computer):
    computer.save(
        {"web/.cursor/rules/a.mdc": "---\nglobs: '**/*.ts'\n---\nStrict.", "a.ts": "a", "web/a.ts": "a"}
    )
    sent = await agent.turn(reads("a.ts"), reads("web/a.ts"))
    assert ["Strict." in one.everything for one in sent] == [False, False, True]


@pytest.mark.parametrize("name", OTHER_AGENTS_IGNORES)
async def test_a_file_that_is_hidden_from_another_agent_is_hidden(agent, computer, name):
    computer.save({name: "pay.txt\n", ".gitignore": "!pay.txt\n", "pay.txt": "1000000"})
    (result,) = await agent.results(reads("pay.txt"))
    assert "1000000" not in result and name in result


async def test_an_instruction_file_that_git_ignores_does_not_lock_the_agent_out(agent, computer):
    computer.save({".gitignore": "AGENTS.md\n", "docs/AGENTS.md": "Be brief."})
    await agent.turn(writes("docs/a.md"), reads("docs/AGENTS.md"), writes("docs/a.md"))
    assert computer.read("docs/a.md") == "written\n"


def test_broken_switches_are_reported_and_switch_nothing_on(computer):
    off = '{"rules": {"disabledRules": ["project:.veai/rules/a.md",]'
    computer.save({".veai/rules/a.md": "A", ".veai/settings.json": off})
    rules = rules_of(computer)
    assert not rules["project:.veai/rules/a.md"].active and any(rule.problems for rule in rules.values())


def test_a_header_of_aliases_costs_only_its_own_rule(computer):
    levels = "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12))
    computer.save(
        {".veai/rules/a.md": f"---\na0: &a0 x\n{levels}filePattern: *a12\n---\nA", ".veai/rules/b.md": "B"}
    )
    assert [bool(rule.problems) for rule in rules_of(computer).values()] == [True, False]


async def test_the_rules_for_one_file_do_not_fill_the_chat(agent, computer, model):
    computer.configure(model, {"contextLength": 16384})
    computer.save({f".claude/rules/{n}.md": f"---\npaths: ['**']\n---\n{n}. {FILLER}" for n in range(40)})
    computer.save({"AGENTS.md": f"{FILLER}\n" * 12, "a.txt": "a", "a.docx": word(p("a")), "a.csv": "a,b"})
    sent = await agent.turn(reads("a.txt"), writes("a.txt"))
    assert computer.read("a.txt") == "written\n" and all(one.tools for one in sent)


@pytest.mark.parametrize(("beside", "is_sent"), [("AGENTS.md", False), ("README.md", True)])
async def test_a_claude_file_above_gives_way_to_another_instruction_file(agent, computer, beside, is_sent):
    computer.save({".git/HEAD": "", "CLAUDE.md": "For Claude.", beside: "For all.", "app/a.py": "a"})
    agent.open(computer / "app")
    assert ("For Claude." in (await agent.turn())[0].system) == is_sent
