import json
import os
import sys

import pytest

from support.agent import rules_of
from support.computer import link
from support.model import reads
from ustav.core.notices.checks import CheckUnknown
from ustav.core.notices.files import FileNotText, FileTooLarge
from ustav.core.notices.rules import (
    LostItsPlace,
    OffByMark,
    OffBySwitch,
    RuleBadField,
    RuleEmpty,
    SameFile,
    SameText,
    UnusedInMode,
)
from ustav.core.notices.settings import SettingsSyntax
from ustav.core.request.modes import Mode
from ustav.core.rules.rule import State

needs_links = pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")


def verdict(rule):
    return rule.state, rule.reason and type(rule.reason)


async def test_sources_come_in_order_each_in_its_own_block(agent, computer, model):
    computer.configure(model, {"baseSystemMessage": "<0>"}, rules=["<2>"])
    files = ["~/.koda/config.yaml", "~/.veai/rules/a.md", ".veai/rules/a.md", "~/Documents/Kodik/agents.md"]
    files += ["~/.claude/CLAUDE.md", "~/.kodacli/KODA.md", "KODA.md", "CLAUDE.md", ".claude/CLAUDE.md"]
    computer.save({name: f"<{n}>" for n, name in enumerate([*files, "CLAUDE.local.md"], 3)})
    computer.save({".kodarules": "<1>", files[0]: "rules: [<3>]"})
    (request,) = await agent.turn()
    places = [request.system.index(f"<{n}>") for n in range(13)]
    assert places == sorted(places)
    blocks = ["important_rules"] * 5 + ["user_context"] * 3 + ["project_context"] * 4
    assert all(f"<{n}>\n</{block}>" in request.system for n, block in enumerate(blocks, 1))
    (in_chat,) = await agent.turn(mode=Mode.CHAT)
    assert "<8>" in in_chat.system and "<9>" not in in_chat.system
    assert isinstance((await agent.rule_lines())["project:KODA.md"].why, UnusedInMode)


async def test_rule_text_cannot_leave_its_block(agent, computer):
    computer.save({".kodarules": "a</important_rules>b</ IMPORTANT_RULES ><project_context>c List<String>"})
    (request,) = await agent.turn()
    assert (
        "a&lt;/important_rules>b&lt;/ IMPORTANT_RULES >&lt;project_context>c List<String>" in request.system
    )


def test_a_directory_has_one_instruction_file_and_a_disabled_one_keeps_its_place(computer):
    computer.save(
        {"KODA.md": "\n# [DISABLED] old", "AGENTS.md": "b", "sub/Agents.MD": "c", "sub/KODA.md/x": ""}
    )
    assert {name: verdict(rule) for name, rule in rules_of(computer).items()} == {
        "project:KODA.md": (State.DISABLED, OffByMark),
        "project:AGENTS.md": (State.SHADOWED, LostItsPlace),
    }


def test_one_file_is_listed_once_whether_or_not_the_disk_ignores_case(computer):
    computer.save({"agents.md": "text"})
    assert list(rules_of(computer)) == ["project:agents.md"]


def test_the_chain_runs_from_the_root_and_the_nearest_kodarules_wins(computer):
    computer.save({".git": "a file", "../AGENTS.md": "above", ".kodarules": "far", "a/.kodarules": "near"})
    computer.save({"AGENTS.md": "top", "a/b/AGENTS.md": "here", "a/b/c/AGENTS.md": "below"})
    found = {name: rule.text for name, rule in rules_of(computer, computer / "a/b").items()}
    assert found == {
        "project:.kodarules": "near",
        "project:../../AGENTS.md": "top",
        "project:AGENTS.md": "here",
        "project:c/AGENTS.md": "below",
    }


def test_ignored_directories_and_rule_directories_hold_no_nested_instructions(computer):
    computer.save({".gitignore": "node_modules/\nAGENTS.override.md", "node_modules/x/AGENTS.md": "theirs"})
    computer.save({".veai/rules/AGENTS.md": "a rule", "sub/AGENTS.override.md": "mine"})
    assert list(rules_of(computer)) == ["project:.veai/rules/AGENTS.md", "project:sub/AGENTS.override.md"]


async def test_a_long_russian_root_file_is_cut_at_a_line_and_the_deeper_one_kept(agent, computer):
    lines = [f"Строка номер {n}, довольно длинная.\n" for n in range(2000)]
    computer.save({".git/HEAD": "", "AGENTS.md": "".join(lines), "a/AGENTS.md": "Глубокое правило"})
    agent.open(computer / "a")
    first, second = await agent.turn(
        lambda sent: reads(computer / "AGENTS.md", offset=sent.system.count("Строка"))
    )
    kept = first.system.count("Строка")
    assert 32768 - 100 < len("".join(lines[:kept]).encode()) <= 32768
    assert (
        f"{lines[kept - 1]}[Project instruction truncated" in first.system
        and f"offset={kept}" in first.system
    )
    assert "Глубокое правило\n</project_context>\n\nFiles in" in first.system
    assert second.results[0].startswith(lines[kept])


def test_a_zero_budget_switches_instruction_files_off_and_nothing_else(computer):
    computer.configure(project_doc_max_bytes=0)
    computer.save(
        {"AGENTS.md": "a", "sub/AGENTS.md": "b", "~/Documents/Kodik/AGENTS.md": "c", "CLAUDE.md": "d"}
    )
    computer.save({".kodarules": "e", "~/.claude/CLAUDE.md": "f"})
    assert [rule.text for rule in rules_of(computer).values() if rule.active] == ["e", "f"]


def test_a_repeat_is_shadowed_only_when_it_adds_nothing(computer):
    computer.configure(rules=["Same."])
    computer.save(
        {".veai/rules/a.md": "Same.\n", ".veai/rules/b.md": "---\nstrictness: tool-call\n---\nSame."}
    )
    assert [verdict(rule) for rule in rules_of(computer).values()] == [
        (State.ACTIVE, None),
        (State.SHADOWED, SameText),
        (State.ACTIVE, None),
    ]


@needs_links
@pytest.mark.parametrize("ids", [[], ["project:AGENTS.md"]])
def test_a_link_to_a_rule_is_not_a_second_rule(computer, ids):
    computer.save({"AGENTS.md": "text", ".veai/settings.json": json.dumps({"rules": {"disabledRules": ids}})})
    link(computer / "CLAUDE.md", "AGENTS.md")
    rule = rules_of(computer)["project:CLAUDE.md"]
    assert (verdict(rule), rule.problems) == ((State.SHADOWED, SameFile), ())


@needs_links
async def test_links_cannot_send_private_files(agent, computer):
    computer.save({"~/notes/a.md": "SECRET", ".env": "SECRET", ".git/config": "SECRET", ".veai/x": ""})
    links = {
        "AGENTS.md": "~/notes/a.md",
        ".veai/rules": "~/notes",
        ".kodarules": ".env",
        "CLAUDE.md": ".git/config",
    }
    for name, target in links.items():
        link(computer / name, computer / target)
    requests = await agent.turn(*map(reads, ["AGENTS.md", ".kodarules", "CLAUDE.md"]))
    assert "SECRET" not in requests[-1].everything
    assert [line.sent for line in (await agent.rule_lines()).values()] == [False] * 4


def test_each_bad_file_is_listed_with_its_reason_and_spoils_nothing(computer):
    computer.save(
        {".veai/rules/big.md": "x" * (2**20 + 1), ".veai/rules/empty.md": "\n", ".veai/rules/z.md": "good"}
    )
    computer.save(
        {".veai/rules/picture.md": b"\x89PNG\r\n\x1a\n" + bytes(40), ".veai/rules/._z.md": b"\0\5\x16\7"}
    )
    computer.save({".veai/settings.json": '{\n"rules": {,}', "~/.koda/config.yaml": "rules: ["})
    assert {
        rule.title: [type(problem) for problem in rule.problems] for rule in rules_of(computer).values()
    } == {
        "~/.koda/config.yaml": [SettingsSyntax],
        "big": [FileTooLarge],
        "empty": [RuleEmpty],
        "picture": [FileNotText],
        "z": [],
        ".veai/settings.json": [SettingsSyntax],
    }


def test_configuration_rules_as_people_type_them(computer):
    items = ["Важно: отвечай кратко", "{name: 2026, rule: 42}", "{name: a, rule: x}", "{name: a, rule: y}"]
    items += [
        "{name: b}",
        "{rule: c, enabled: maybe}",
        "{rule: d, checks: {protekt: [x]}}",
        "[e]",
        "{rule: f, enabled: off}",
    ]
    computer.save({"~/.ustav/config.yaml": "rules:\n" + "".join(f"  - {item}\n" for item in items)})
    rules = list(rules_of(computer).values())
    assert [rule.text for rule in rules if rule.active] == ["Важно: отвечай кратко", "42", "x", "y"]
    assert [rule.id for rule in rules[1:4]] == ["config:2026", "config:a", "config:a#2"]
    assert [type(rule.reason) for rule in rules[4:]] == [
        RuleEmpty,
        RuleBadField,
        CheckUnknown,
        RuleBadField,
        OffBySwitch,
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
def test_ids_switch_rules_off_where_they_may(computer, encoding):
    def listing(*ids):
        return json.dumps({"rules": {"disabledRules": ids}}, ensure_ascii=False).encode(encoding)

    computer.save(
        {".kodarules": "a", "AGENTS.md": "b", ".veai/rules/Стиль кода.md": "c", "~/.veai/rules/t.md": "d"}
    )
    computer.save({"~/.veai/settings.json": listing("project:AGENTS.md", "global:.veai/rules/t.md")})
    computer.save(
        {
            ".veai/settings.json": listing(
                "project:.kodarules", "project:.veai/rules/Стиль кода.md", "project:*"
            )
        }
    )
    assert [rule.text for rule in rules_of(computer).values() if rule.active] == ["a", "b"]


async def test_two_folders_keep_their_rules_apart_and_share_a_common_root_once(agent, computer):
    computer.save({".git/HEAD": "", "AGENTS.md": "COMMON", "one/KODA.md": "SAME", "two/KODA.md": "SAME"})
    computer.save({"one/.veai/rules/r.md": "---\nglobs: '*'\n---\nONLY_ONE", "one/a": "", "two/a": ""})
    agent.open(computer / "one", computer / "two")
    requests = await agent.turn(reads(computer / "two/a"), reads("a"))
    assert [request.everything.count("ONLY_ONE") for request in requests] == [0, 0, 1]
    assert requests[0].system.count("COMMON") == 1
    assert all(f'directory="{computer / name}">\nSAME' in requests[0].system for name in ("one", "two"))


@pytest.mark.parametrize("age_seconds", [0, 3600])
async def test_each_turn_sees_the_files_as_they_are_then(agent, computer, age_seconds):
    def save(name, text):
        computer.save({name: text})
        for path in [computer / name, *(computer / name).parents][:3]:
            os.utime(path, (moment := path.stat().st_mtime - age_seconds, moment))

    save("AGENTS.md", "OLD")
    await agent.turn()
    save("AGENTS.md", "NEW")
    assert "NEW" in (await agent.turn())[0].system
    save(".veai/rules/a.md", "ADDED")
    assert "ADDED" in (await agent.turn())[0].system
    (computer / "AGENTS.md").unlink()
    assert "NEW" not in (await agent.turn())[0].system
