"""Large sets of rules, and those that lie above or below the opened folder."""

import json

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


@pytest.mark.parametrize("pattern", ["*-архив", "2024-архив", "2024-*/**"])
async def test_what_the_root_protects_stays_protected_in_an_opened_subfolder(agent, computer, pattern):
    rule = f"---\nchecks:\n  protect: ['{pattern}']\n---\nKeep."
    computer.save({".git/HEAD": "", ".veai/rules/a.md": rule, "2024-архив/a.txt": "kept"})
    agent.open(computer / "2024-архив")
    await agent.turn(reads("a.txt"), writes("a.txt"))
    assert computer.read("2024-архив/a.txt") == "kept"


@pytest.mark.parametrize("cut", [None, -1])
def test_the_switches_of_the_root_hold_in_a_subfolder_even_if_their_file_is_broken(computer, cut):
    ids = ["project:.veai/rules/Письма.md", "project:app/.cursor/rules/a.mdc", "global:.veai/rules/g.md"]
    computer.save({".git/HEAD": "", ".veai/rules/Письма.md": "A", "~/.veai/rules/g.md": "G"})
    computer.save({"app/.cursor/rules/a.mdc": "---\nalwaysApply: true\n---\nB"})
    computer.save({".veai/settings.json": json.dumps({"rules": {"disabledRules": ids}})[:cut]})
    states = sorted(rule.state for rule in rules_of(computer, computer / "app").values())
    assert states == ["disabled"] * 3 + ["invalid"] * bool(cut)


@pytest.mark.parametrize(
    ("place", "header"),
    [("web/.cursor/rules/{}.mdc", "alwaysApply: true"), (".veai/rules/{}.md", "strictness: user-message")],
)
async def test_each_rule_is_sent_or_named_and_the_receipt_says_which(agent, computer, model, place, header):
    computer.configure(model, {"contextLength": 16384})
    computer.save({place.format(f"r{n:02}"): f"---\n{header}\n---\nRule {n}. {FILLER}" for n in range(30)})
    computer.save({"web/a.txt": "The body."})
    last = (await agent.turn(reads("web/a.txt")))[-1].everything
    lines = await agent.rule_lines()
    sent = [lines[f"project:{place.format(f'r{n:02}')}"].sent for n in range(30)]
    assert sent == [f"Rule {n}." in last for n in range(30)] and 0 < sum(sent) < 30
    assert "The body." in last and all(place.format(f"r{n:02}") in last for n in range(30))


async def test_a_link_does_not_make_a_rule_of_a_hidden_file(agent, computer):
    computer.save({".cursorignore": "pay.txt\n", "pay.txt": "1000000"})
    (computer / "AGENTS.md").symlink_to("pay.txt")
    assert "1000000" not in (await agent.turn(reads("pay.txt")))[-1].everything


@pytest.mark.parametrize(
    ("line", "hidden", "shown"),
    [
        (
            "*?" * 14 + "*[#]",
            "Договор поставки оборудования 2024.txt#",
            "Договор поставки оборудования 2024.txt",
        ),
        ("a*b*c/d*e*", "abxbc/dee", "abxbcx/dee"),
        ("pay[[:digit:]].txt", "pay1.txt", "payd.txt"),
        ("[![:alpha:][:space:]]*.txt", "1.txt", "a.txt"),
        ("x[[:punct:]]y", "x_y", "xay"),
    ],
)
async def test_an_ignore_line_means_what_it_means_to_git(agent, computer, line, hidden, shown):
    computer.save({".gitignore": line, hidden: "1000000", shown: "2000000"})
    results = await agent.results(reads(hidden), reads(shown))
    assert "1000000" not in results[0] and "2000000" in results[1]
