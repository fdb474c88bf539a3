import json
from dataclasses import replace

import pytest

from support.agent import rules_of
from support.computer import link
from ustav.core.changes.apply import apply_changes
from ustav.core.changes.change import invert
from ustav.core.notices.notice import Problem
from ustav.core.notices.rules import (
    OffByMark,
    RuleBadName,
    RuleChanged,
    RuleEmpty,
    RuleLinkRenamed,
    RuleNameTaken,
)
from ustav.core.rules.edit import operations
from ustav.core.rules.edit.drafts import Draft
from ustav.core.rules.edit.templates import templates
from ustav.core.rules.rule import Trigger
from ustav.core.rules.sources.switches import with_id
from ustav.core.workspace.folders import Workspace

CONFIG = "~/.ustav/config.yaml"
BY_HAND = """\
language: ru   # комментарий

rules:
    # Про язык
    - Отвечай на русском.   # важно
    -   name: Тесты
        rule: "Пиши тесты."  # в кавычках

    # Длинное
    - |
      Первая строка.
      Вторая строка.
    - {name: Краткое, rule: Кратко.}
theme: dark
"""


def switch(computer, rule, on):
    apply_changes(operations.switch(rule, on, Workspace((computer.folder,))))


def update(computer, rule, overwrite=False, **changes):
    apply_changes(
        operations.update(rule, replace(Draft.of(rule), **changes), Workspace((computer.folder,)), overwrite)
    )


def nth(computer, index=0):
    return list(rules_of(computer).values())[index]


def refused(action):
    with pytest.raises(Problem) as raised:
        action()
    return type(raised.value.notice)


def test_a_switch_adds_one_line_to_a_configuration_with_comments(computer):
    computer.save({CONFIG: BY_HAND})
    switch(computer, nth(computer, 1), on=False)
    assert computer.read(CONFIG) == BY_HAND.replace("кавычках\n", "кавычках\n        enabled: false\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1251"])
def test_switching_back_restores_the_bytes_in_any_order(computer, encoding):
    original = BY_HAND.replace("\n", "\r\n").encode(encoding)
    computer.save({CONFIG: original})
    ids = list(rules_of(computer))
    for on in (False, True):
        for index in range(4):
            switch(computer, nth(computer, index), on)
        assert {name: rule.active for name, rule in rules_of(computer).items()} == dict.fromkeys(ids, on)
    assert computer.config.read_bytes() == original


def test_adding_editing_moving_and_deleting_keep_the_rest(computer):
    computer.save({CONFIG: BY_HAND})
    apply_changes(operations.create(Draft(text="Новое: да # нет")))
    update(computer, nth(computer, 1), text="Другое.")
    apply_changes(operations.move(nth(computer, 2), -1))
    apply_changes(operations.delete(nth(computer, 3), Workspace((computer.folder,))))
    assert computer.read(CONFIG) == (
        "language: ru   # комментарий\n\nrules:\n"
        "    # Про язык\n    - Отвечай на русском.   # важно\n"
        "\n    # Длинное\n    - |\n      Первая строка.\n      Вторая строка.\n"
        "    -   name: Тесты\n        rule: Другое.  # в кавычках\n"
        "    - 'Новое: да # нет'\ntheme: dark\n"
    )


def test_deleting_the_last_rule_keeps_the_comments(computer):
    computer.save({CONFIG: "rules:  # mine\n  # about it\n  - one\ntheme: dark\n"})
    apply_changes(operations.delete(nth(computer), Workspace((computer.folder,))))
    assert computer.settings == {"rules": [], "theme": "dark"}
    assert "# mine" in computer.read(CONFIG) and "# about it" in computer.read(CONFIG)


@pytest.mark.parametrize("in_project", [False, True])
@pytest.mark.parametrize(
    "draft",
    [
        Draft("Имя", "---\nno: header\n---\ntext"),
        Draft("no", "1", trigger=Trigger.EACH_MESSAGE),
        Draft("a & b", "two\n\nparagraphs", trigger=Trigger.EACH_TOOL_CALL),
        Draft("p", "text", trigger=Trigger.PATTERN, patterns=("**/*.{a,b}", "docs/**")),
    ],
)
def test_what_the_form_saves_is_what_is_read(computer, draft, in_project):
    draft = replace(draft, folder=computer.folder if in_project else None)
    apply_changes(operations.create(draft))
    assert (Draft.of(nth(computer)), nth(computer).problems) == (draft, ())


@pytest.mark.parametrize("language", ["ru", "en"])
def test_every_template_makes_a_working_rule(computer, language):
    drafts = templates(language, computer.folder)
    for draft in drafts:
        apply_changes(operations.create(draft))
    assert {rule.title for rule in rules_of(computer).values() if rule.active} == {
        draft.name for draft in drafts
    }


def test_editing_a_rule_file_keeps_the_rest_of_its_header(computer):
    content = "---\r\n# Пояснение для коллег\r\nowner:   я\r\nfilePattern: {}\r\n---\r\n\r\n{}\r\n"
    computer.save({".veai/rules/r.md": content.format("a/**", "Старый текст правила").encode("cp1251")})
    update(computer, nth(computer), text="Новый", patterns=("b/**",))
    assert (computer / ".veai/rules/r.md").read_bytes() == content.format("b/**", "Новый").encode("cp1251")


def test_a_renamed_rule_stays_switched_off(computer):
    computer.save({".veai/rules/old.md": "text"})
    switch(computer, nth(computer), on=False)
    update(computer, nth(computer), name="new")
    assert {name: rule.active for name, rule in rules_of(computer).items()} == {
        "project:.veai/rules/new.md": False
    }


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("../up", RuleBadName),
        ("a:b", RuleBadName),
        ("CON", RuleBadName),
        ("TAKEN", RuleNameTaken),
    ],
)
def test_a_name_must_suit_every_system(computer, name, code):
    computer.save({".veai/rules/taken.md": "text"})
    assert refused(lambda: operations.create(Draft(name, "text", computer.folder))) is code


@pytest.mark.parametrize(
    ("name", "form"), [(".veai/rules/r.md", "{}"), (CONFIG, "rules: [{{name: r, rule: {}}}]")]
)
def test_an_outside_change_is_noticed_and_recoverable(computer, name, form):
    computer.save({name: form.format("first")})
    stale = nth(computer)
    computer.save({name: form.format("theirs")})
    assert refused(lambda: update(computer, stale, text="mine")) is RuleChanged
    assert refused(lambda: update(computer, stale, overwrite=True, text=" ")) is RuleEmpty
    assert refused(lambda: operations.delete(stale, Workspace((computer.folder,)))) is RuleChanged
    change = operations.update(stale, replace(Draft.of(stale), text="mine"), Workspace(), overwrite=True)
    apply_changes(change)
    assert [rule.text for rule in rules_of(computer).values()] == ["mine"]
    apply_changes(invert(change))
    assert computer.read(name) == form.format("theirs")


@pytest.mark.parametrize("content", [b"# Title\r\ntext", "\ufeffПравило\n".encode("utf-16-le")])
def test_an_instruction_file_is_switched_by_its_first_line(computer, content):
    computer.save({"sub/AGENTS.md": content})
    switch(computer, nth(computer), on=False)
    assert isinstance(nth(computer).reason, OffByMark)
    switch(computer, nth(computer), on=True)
    assert (computer / "sub/AGENTS.md").read_bytes() == content


def test_a_mark_typed_into_a_heading_leaves_the_heading(computer):
    computer.save({"KODA.md": "# [DISABLED] Title\ntext"})
    switch(computer, nth(computer), on=True)
    assert computer.read("KODA.md") == "# Title\ntext"


def test_another_programs_configuration_is_never_written(computer):
    computer.save({"~/.koda/config.yaml": "rules: [{name: k, rule: text}]"})
    switch(computer, nth(computer), on=False)
    assert json.loads(computer.read("~/.veai/settings.json")) == {"rules": {"disabledRules": ["koda:k"]}}
    assert computer.read("~/.koda/config.yaml") == "rules: [{name: k, rule: text}]"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("{}", '{"rules": {"disabledRules": ["id"]}}'),
        ('{\n\t"a": "]}"\n}', '{\n\t"a": "]}",\n\t"rules": {"disabledRules": ["id"]}\n}'),
        ('{"rules":{"x":1}}', '{"rules":{"x":1, "disabledRules": ["id"]}}'),
        ('{"rules": {"disabledRules": [\n  "a"\n]}}', '{"rules": {"disabledRules": [\n  "a",\n  "id"\n]}}'),
    ],
)
def test_an_id_is_added_without_reformatting(before, after):
    assert with_id(before, "id", disabled=True) == after


@pytest.mark.parametrize(
    ("ids", "left"), [('"id", "a"', '"a"'), ('"a", "id", "b", "id"', '"a", "b"'), ('"id"', "")]
)
def test_an_id_is_removed_wherever_it_stands(ids, left):
    form = '{{"rules": {{"disabledRules": [{}]}}}}'
    assert with_id(form.format(ids), "id", disabled=False) == form.format(left)


@pytest.mark.parametrize(
    "config",
    [
        "rules:\n  - name: a\n    rule: one\n       # kept\n",
        "rules:\n  - name: a\n    rule: |  # kept\n      one\n",
        'rules: [\n  "one", # kept\n  "x # y"\n]\n',
    ],
)
def test_a_rule_of_several_lines_is_saved_beside_any_comment(computer, config):
    computer.save({CONFIG: config})
    update(computer, nth(computer), text="first\nsecond")
    apply_changes(operations.create(Draft(text="third\nfourth")))
    assert (nth(computer).text, nth(computer, -1).text) == ("first\nsecond", "third\nfourth")
    assert computer.read(CONFIG).count("# kept") == 1


def test_saving_over_an_outside_change_saves_the_trigger_too(computer):
    computer.save({".veai/rules/a.md": "---\nfilePattern: '*.sql'\n---\nold"})
    stale = nth(computer)
    (computer / ".veai/rules/a.md").unlink()
    update(computer, stale, overwrite=True, text="mine")
    assert (nth(computer).text.strip(), nth(computer).patterns) == ("mine", ("*.sql",))


def test_a_new_rule_does_not_inherit_the_switch_of_a_deleted_one(computer):
    computer.save({".veai/rules/a.md": "old"})
    switch(computer, nth(computer), on=False)
    apply_changes(operations.delete(nth(computer), Workspace((computer.folder,))))
    apply_changes(operations.create(Draft("a", "new", computer.folder)))
    assert nth(computer).active


def test_a_linked_rule_is_not_turned_into_a_copy_by_renaming(computer):
    computer.save({"shared.md": "shared", ".veai/rules/z.md": "other"})
    link(computer / ".veai/rules/a.md", computer / "shared.md")
    assert refused(lambda: update(computer, nth(computer), name="b")) is RuleLinkRenamed


@pytest.mark.parametrize(
    "text", ["Python: 3.10", "Default answer: no", "Time: 10:30", "If: it fails, stop", "no"]
)
def test_an_unquoted_rule_keeps_its_words_through_a_switch(computer, text):
    computer.save({CONFIG: f"rules:\n  - {text}\n"})
    assert (nth(computer).text, nth(computer).active) == (text, True)
    switch(computer, nth(computer), on=False)
    assert (nth(computer).text, nth(computer).active) == (text, False)


def test_fields_of_a_rule_may_be_capitalised(computer):
    computer.save({CONFIG: "rules:\n  - Rule: one\n    Enabled: false\n"})
    assert (nth(computer).text, nth(computer).active) == ("one", False)


def test_two_rules_under_one_dash_are_named_by_their_line(computer):
    computer.save({CONFIG: "rules:\n  - rule: one\n    rule: two\n"})
    with pytest.raises(Problem, match=r"doubled_key.*'line': 3"):
        rules_of(computer)


def test_a_project_switches_the_users_rule_off_only_when_it_is_open_alone(computer):
    off = json.dumps({"rules": {"disabledRules": ["global:.veai/rules/g.md"]}})
    computer.save({"~/.veai/rules/g.md": "G", "a/.veai/settings.json": off, "b/x": ""})
    (alone,), (both,) = (rules_of(computer, *(computer / n for n in names)).values() for names in ("a", "ab"))
    assert (alone.active, both.active) == (False, True)
