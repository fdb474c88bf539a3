"""Rules are exported and shared, and requests are saved as tasks."""

import pytest

from support.agent import rules_of
from ustav.core.changes.apply import apply_changes
from ustav.core.notices.notice import Problem
from ustav.core.rules.catalogue import covers
from ustav.core.rules.rule import Trigger
from ustav.core.rules.travel.export import TARGETS, CannotSayWhen, ChecksLost, PlaceTaken, exports
from ustav.core.rules.travel.saved_tasks import saved_tasks
from ustav.core.rules.travel.sharing import added, packed, placed, unpacked
from ustav.core.settings.reader import load_settings
from ustav.core.workspace.folders import Workspace

RULES = {
    "always": "---\nchecks:\n  forbidWords: [клиент]\n---\nSay «заказчик».",
    "by name": "---\nfilePattern: '*.{md,txt}'\n---\nBe brief.",
    "folder": "---\nfilePattern: Письма\n---\nSign it.",
    "but": "---\nfilePattern: [src/**, '!src/old/**']\n---\nUse types.",
}
FILES = "a.md", "x/a.txt", "a.py", "Письма/a.docx", "Письма/x/a.py", "src/a.py", "src/old/a.py"


@pytest.fixture
def own(computer):
    computer.save({f".veai/rules/{name}.md": text for name, text in RULES.items()})
    return list(rules_of(computer).values())


def export(rules, family, computer):
    made = exports(rules, family, computer.folder)
    apply_changes(tuple(one.change for one in made if one.change))
    return made


def reach(rules, computer):
    workspace = Workspace((computer.folder,))
    return {
        r.text.strip(): [covers(r, computer / name, workspace) for name in FILES] for r in rules if r.active
    }


@pytest.mark.parametrize("family", TARGETS)
def test_an_export_is_no_second_copy_and_alone_applies_as_its_rule_did(computer, own, family):
    made = export(own, family, computer)
    assert [rule.id for rule in rules_of(computer).values() if rule.active] == [rule.id for rule in own]
    assert made[0].remarks == (ChecksLost(),)
    assert all(one.change or one.remarks == (CannotSayWhen(),) for one in made)
    for rule in own:
        rule.path.unlink()
    back = rules_of(computer).values()
    assert reach(back, computer) == reach([one.rule for one in made if one.change], computer)
    assert not any(rule.problems or rule.trigger is Trigger.ON_REQUEST for rule in back)


def test_an_export_replaces_only_what_ustav_wrote(computer, own):
    edited, untouched, *_ = (one.change.path for one in export(own, "claude", computer))
    edited.write_bytes(mine := b"Mine. " + edited.read_bytes())
    computer.save({".veai/rules/but.md": "Use no types."})
    again = export([rule for rule in rules_of(computer).values() if not rule.family], "claude", computer)
    assert again[0].remarks == (PlaceTaken(path=edited),) and edited.read_bytes() == mine
    assert b"Use no types." in untouched.read_bytes()


def test_a_shared_set_arrives_whole(computer, own):
    computer.save({"~/a.ustav-rules": packed(own)})
    for rule in own:
        rule.path.unlink()
    apply_changes(added(list(placed(unpacked(computer / "~/a.ustav-rules"), computer.folder, []))))
    back = list(rules_of(computer).values())
    assert reach(back, computer) == reach(own, computer)
    assert [(rule.title, rule.checks) for rule in back] == [(rule.title, rule.checks) for rule in own]


def test_a_shared_command_never_becomes_one_of_the_users_own(computer):
    shared = '{"version": 1, "rules": [{"name": "../a", "text": "A", "checks": {"runAfterEdit": "make"}}]}'
    computer.save({"a.ustav-rules": shared})
    drafts = unpacked(computer / "a.ustav-rules")
    (for_all,), (here,) = placed(drafts, None, []), placed(drafts, computer.folder, [])
    assert not for_all.checks and here.checks and "/" not in here.name


@pytest.mark.parametrize("content", ["", "[" * 9999, '{"version": 2, "rules": [{"name": "a", "text": "b"}]}'])
def test_another_file_is_no_set_of_rules(computer, content):
    computer.save({"a.ustav-rules": content})
    with pytest.raises(Problem):
        unpacked(computer / "a.ustav-rules")


@pytest.mark.parametrize(
    ("path", "text", "message", "request_made"),
    [
        (
            ".ustav/tasks/Мой отчёт.md",
            "За [[месяц]], для [[кого]]",
            "/мой-отчет май; Анны",
            "За май, для Анны",
        ),
        (
            ".claude/commands/fix.md",
            "---\na: b\n---\nFix $ARGUMENTS for $5.50",
            "/fix a b",
            "Fix a b for $5.50",
        ),
        (".cursor/commands/tidy.md", "Tidy up.", "/tidy docs", "Tidy up.\n\ndocs"),
        (".github/prompts/ask.prompt.md", "About ${input:topic:Which?}", "/ask tax", "About tax"),
    ],
)
async def test_a_saved_task_is_started_by_its_name(agent, computer, path, text, message, request_made):
    computer.save({path: text})
    (sent,) = await agent.turn(text=message)
    assert sent.last == request_made


def test_a_bare_name_is_exported_for_a_file_and_for_a_folder(computer):
    names = "Dockerfile", "src/Makefile", "01.Договоры/a.txt"
    computer.save({".veai/rules/a.md": "---\nfilePattern: [Dockerfile, src/Makefile, 01.Договоры]\n---\nX"})
    export(list(rules_of(computer).values()), "cursor", computer)
    back = rules_of(computer)["project:.cursor/rules/a.mdc"]
    assert all(covers(back, computer / name, Workspace((computer.folder,))) for name in names)


@pytest.mark.parametrize("opened", [".", "docs"])
def test_an_export_is_no_second_copy_wherever_its_original_lies(computer, opened):
    computer.save({".git/HEAD": "", ".veai/rules/a.md": "Old", "docs/AGENTS.md": "Docs"})
    export(list(rules_of(computer).values()), "claude", computer)
    computer.save({".veai/rules/a.md": "New"})
    rules = rules_of(computer, (computer / opened).resolve()).values()
    assert sorted(rule.text.strip() for rule in rules if rule.active) == ["Docs", "New"]


def test_a_received_command_stays_out_of_the_rules_of_the_home_folder(computer):
    rule = '{"name": "a", "text": "A", "patterns": ["*.md"], "checks": {"runAfterEdit": "make"}}'
    computer.save({"a.ustav-rules": '{"version": 1, "rules": [' + rule + "]}"})
    (draft,) = placed(unpacked(computer / "a.ustav-rules"), computer.home, [])
    assert (draft.folder, draft.checks, draft.trigger) == (None, (), Trigger.PATTERN)


def test_a_task_loses_no_word_and_no_task_is_lost(computer):
    texts = {"front/test": "Front", "back/test": "Back $1", "price": "Tips are $5.", "bad": b"\0\5\0\2"}
    computer.save({f".claude/commands/{name}.md": text for name, text in texts.items()})
    tasks = {t.command: t for t in saved_tasks(Workspace((computer.folder,)), load_settings(computer.config))}
    assert tasks["/price"].request("a b c d e") == "Tips are $5.\n\na b c d e"
    assert tasks["/back:test"].request("one two") == "Back one\n\ntwo"
    assert tasks["/front:test"].text == "Front"
    with pytest.raises(Problem, match="bad"):
        tasks["/bad"].request("")
