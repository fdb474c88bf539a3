"""The rules that projects keep for other agents."""

from dataclasses import replace

import pytest

from support.agent import rules_of
from support.model import reads
from ustav.core.changes.apply import apply_changes
from ustav.core.checks.kinds.protect import Protect
from ustav.core.notices.rules import ImportCut, OffByFamily, OnlyListed
from ustav.core.request.modes import Mode
from ustav.core.rules.edit import operations
from ustav.core.rules.edit.drafts import Draft
from ustav.core.rules.rule import Trigger
from ustav.core.rules.sources.table import SOURCES
from ustav.core.workspace.folders import Workspace


def only_rule(computer):
    (rule,) = rules_of(computer).values()
    return rule


@pytest.mark.parametrize(
    ("name", "header", "wanted"),
    [
        (".cursor/rules/x/a.mdc", "globs: *.py\nalwaysApply: true", "always"),
        (".cursor/rules/a.mdc", "description: A: b\nglobs: **/*.{ts,tsx}, *.py", "**/*.{ts,tsx} *.py"),
        (".cursor/rules/a.mdc", "globs: ['']\nalwaysApply: false", "on-request"),
        (".cursor/rules/a.mdc", "", "on-request"),
        (".cursor/rules/a.mdc", "alwaysApply: maybe", "invalid"),
        (".github/instructions/a.instructions.md", "applyTo: '*.js,*.ts'", "*.js *.ts"),
        (".github/instructions/a.instructions.md", "description: a", "on-request"),
        ("~/.claude/rules/a.md", "paths: [src/**]", "src/**"),
        (".claude/rules/a.md", "paths: []", "always"),
        (".clinerules", "paths: [a]", "a"),
        (".clinerules/a.txt", "", "always"),
        (".devin/rules/a.md", "trigger: model_decision\nglobs: a", "on-request"),
        (".windsurf/rules/a.md", "trigger: glob\nglobs: *.ts", "*.ts"),
        (".continue/rules/a.md", "globs: a\nalwaysApply: false", "a"),
        (".continue/rules/a.md", "alwaysApply: false", "on-request"),
        (".continue/rules/a.md", "globs:", "always"),
        (".kiro/steering/a.md", "fileMatchPattern: a", "always"),
        (".kiro/steering/a.md", "inclusion: fileMatch\nfileMatchPattern: [a, b]", "a b"),
        ("~/.gigacode/rules/a.md", "apply: OFF", "disabled"),
        *(
            (name, "", "always")
            for name in (".roo/rules/x/a.md", ".codeassistant/rules/a.md", ".junie/guidelines.md")
        ),
        *(
            (name, "", "always")
            for name in (".windsurfrules", ".github/copilot-instructions.md", "GEMINI.md")
        ),
        ("src/CLAUDE.md", "", "folder"),
    ],
)
def test_each_agents_header_gives_its_trigger(computer, name, header, wanted):
    content = f"---\n{header}\n---\nТекст" if header else "Текст"
    computer.save({name: content.replace("\n", "\r\n").encode("utf-8-sig")})
    rule = only_rule(computer)
    assert (" ".join(rule.patterns) or rule.trigger if rule.active else rule.state) == wanted
    assert rule.text == "Текст" and rule.family and rule.id.startswith("user:" if "~" in name else "project:")


def test_what_is_no_rule_is_left_alone(computer):
    computer.save(
        dict.fromkeys((".clinerules/workflows/a.md", ".cursor/rules/a.md", ".kiro/steering/x/a.md"), "a")
    )
    assert rules_of(computer) == {}


async def test_one_text_for_several_agents_is_sent_once_and_a_family_can_be_off(agent, computer, model):
    computer.save(dict.fromkeys((".cursorrules", ".windsurfrules", "AGENTS.md", "CLAUDE.md"), "SHARED"))
    computer.save({"a/GEMINI.md": "GEMINI", "a/CLAUDE.md": "CLAUDE"})
    computer.configure(model, ruleSources={"cursor": False, "gemini": False})
    last = (await agent.turn(reads("a/CLAUDE.md")))[-1]
    assert last.everything.count("SHARED") == 1 and (await agent.rule_lines())["project:a/CLAUDE.md"].sent
    assert isinstance((await agent.rule_lines())["project:.cursorrules"].why, OffByFamily)


async def test_a_rule_on_request_is_listed_and_counts_as_sent_once_read(agent, computer):
    name = ".cursor/rules/a.mdc"
    computer.save({name: "---\ndescription: For reports\n---\nBODY", ".gitignore": ".cursor"})
    (first,) = await agent.turn()
    assert f"- {name}: For reports" in first.system and "BODY" not in first.everything
    assert isinstance((await agent.rule_lines())[f"project:{name}"].why, OnlyListed)
    assert (
        "BODY" in (await agent.turn(text=f"@{name}", mode=Mode.CHAT))[0].last
        and (await agent.rule_lines())[f"project:{name}"].sent
    )


async def test_imports_stay_inside_what_the_agent_may_see_and_come_once(agent, computer):
    computer.save({f"d/{n}.md": f"HOP{n} @{n + 1}.md" for n in range(1, 6)} | {"AGENTS.md": "AGENTS_TEXT"})
    computer.save(dict.fromkeys((".env", "private/a", "../outside", "~/own", "code.md"), "HIDDEN"))
    computer.save({".gitignore": "private", "~/.claude/CLAUDE.md": "@~/mine.md", "~/mine.md": "MINE"})
    mentions = "@AGENTS.md, (@d/1.md). @.env @private/a @../outside @~/own `@code.md` me@code.md @d @d/1.md"
    computer.save(
        {
            "CLAUDE.md": mentions + "\n```\n@code.md\n```",
            "a/CLAUDE.md": "@../d/1.md @b.md",
            "a/b.md": "B_TEXT",
        }
    )
    everything = (await agent.turn(reads("a/CLAUDE.md")))[-1].everything
    counts = [
        everything.count(word) for word in ("AGENTS_TEXT", "HOP1", "HOP4", "MINE", "B_TEXT", "HOP5", "HIDDEN")
    ]
    assert counts == [1, 1, 1, 1, 1, 0, 0]


@pytest.mark.parametrize("source", [s for s in SOURCES if s.style and not s.names], ids=lambda s: s.directory)
def test_an_edit_writes_what_the_rules_own_agent_reads(computer, source):
    name = f"{'~/' * (source.prefix == 'user')}{source.directory}/a{source.endings[0]}"
    computer.save({name: "---\n# mine\nauthor: A: b\n---\nText\n"})
    workspace = Workspace((computer.folder,))
    for trigger in sorted(source.style.triggers) * 2:
        patterns = ("**/*.ts", "a") * (trigger is Trigger.PATTERN)
        draft = replace(
            Draft.of(only_rule(computer)), trigger=trigger, patterns=patterns, checks=(Protect(("x",)),)
        )
        apply_changes(operations.update(only_rule(computer), draft, workspace))
        assert Draft.of(only_rule(computer)) == draft and "# mine\nauthor: A: b\n" in computer.read(name)
        assert ("globs: **/*.ts,a\n" in computer.read(name)) == bool(patterns and source.style.unquoted)
    apply_changes(operations.update(only_rule(computer), replace(draft, name="b"), workspace))
    assert only_rule(computer).path.name == f"b{source.endings[0]}"


def test_a_rule_that_is_off_in_its_header_can_be_switched_on(computer):
    computer.save({".gigacode/rules/a.md": "---\napply: OFF\n---\nText"})
    apply_changes(operations.switch(only_rule(computer), True, Workspace((computer.folder,))))
    assert only_rule(computer).active


async def test_a_cut_inside_an_import_names_no_line_that_the_file_lacks(agent, computer):
    computer.save({"CLAUDE.md": "@big.md\n", "big.md": "A line of the imported file.\n" * 2000})
    (request,) = await agent.turn()
    assert "read the files that CLAUDE.md names with @" in request.system and "offset" not in request.system
    assert [type(problem) for problem in only_rule(computer).problems] == [ImportCut]
