import errno

import pytest
from PySide6.QtWidgets import QListWidget
from watchdog.observers.api import BaseObserver

from support.model import answer, reads, writes
from ustav.ui.kit.controls import RowButton
from ustav.ui.rules.row import RuleRow

CONFIG = "~/.ustav/config.yaml"


async def ask(user, model, *steps):
    """The requests of one more turn."""
    before = len(model.received)
    model.will(*steps, answer())
    await user.say("go")
    await user.turn_ends()
    return model.received[before:]


def titles(user):
    rows = sorted(
        user.visible(RuleRow, user.window), key=lambda row: row.mapToGlobal(row.rect().topLeft()).y()
    )
    return [row.findChild(RowButton).accessibleName() for row in rows]


async def add_rule(user, text, *options, name=""):
    await user.click("Add")
    await user.type("Name", name)
    await user.type("What the agent must do", text)
    for option in options:
        await user.click(option)


async def save(user):
    await user.click("Save")
    await user.until(lambda: user.front is user.window, "the form to close")


async def test_a_rule_is_added_switched_off_and_on_again(user, computer, model):
    await user.launch(computer.folder)
    await add_rule(user, "Отвечай стихами.", name="Стихи")
    await save(user)
    assert "<important_rules>\nОтвечай стихами.\n</important_rules>" in (await ask(user, model))[0].system
    saved = computer.read(CONFIG)
    await user.click("Use “Стихи”")
    await user.sees("“Стихи” is off.")
    assert "стихами" not in (await ask(user, model))[0].everything
    assert "“Стихи” is off." not in user.screen_text()
    await user.click("Use “Стихи”")
    await user.sees("“Стихи” is on.")
    assert computer.read(CONFIG) == saved


async def test_a_rule_is_expanded_edited_moved_deleted_and_all_of_it_undone(user, computer, model):
    computer.configure(model, rules=["First", {"name": "Second", "rule": "its text"}])
    original = computer.read(CONFIG)
    await user.launch(computer.folder)
    await user.click("Second")
    await user.sees("its text")
    await user.click("Edit")
    await user.type("What the agent must do", "new text")
    await save(user)
    await user.sees("new text")
    await user.click("Move up")
    await user.until(lambda: titles(user) == ["Second", "First"])
    assert computer.settings["rules"] == [{"name": "Second", "rule": "new text"}, "First"]
    await user.click("Delete")
    await user.until(lambda: titles(user) == ["First"])
    for undone in ("“Second” was deleted", "“Second” was moved", "The rule was saved"):
        await user.click("Undo")
        await user.sees(f"Undone: {undone}")
    assert computer.read(CONFIG) == original


async def test_kodarules_comes_first_has_no_switch_or_delete_and_opens_in_a_tab(user, computer, model):
    computer.configure(model, language="ru", rules=["Личное"])
    computer.save({".kodarules": "Старое правило\r\n".encode("cp1251"), ".veai/rules/a.md": "text"})
    await user.launch(computer.folder)
    await user.until(lambda: titles(user) == ["Правила проекта", "a", "Личное"])
    await user.click("Правила проекта")
    await user.sees("Старое правило")
    assert not user.named("Применять «Правила проекта»") and not user.named("Удалить")
    await user.click("Изменить")
    await user.type(".kodarules", "Новое правило\n")
    await user.click("Сохранить")
    await user.sees("Новое правило", user.panel("Правила"))
    assert (computer / ".kodarules").read_bytes() == "Новое правило\r\n".encode("cp1251")


async def test_files_saved_from_outside_show_at_once(user, computer, model):
    await user.launch(computer.folder)
    await user.sees("Write project rules")
    computer.save({".kodarules": "a"})
    await user.until(lambda: titles(user) == ["Project rules"])
    computer.save({".veai/rules/deep/Team.md": "b", "~/.veai/rules/Mine.md": "c", "new/dir/AGENTS.md": "d"})
    await user.until(lambda: titles(user) == ["Project rules", "Team", "Mine", "new/dir/AGENTS.md"])
    computer.configure(model, rules=["By hand"])
    (computer / ".kodarules").unlink()
    await user.until(lambda: titles(user) == ["Team", "By hand", "Mine", "new/dir/AGENTS.md"])


async def test_with_no_watches_left_the_folder_opens_and_rules_are_fresh_each_turn(
    user, computer, model, monkeypatch
):
    def exhausted(*_, **__):
        raise OSError(errno.ENOSPC, "inotify watch limit reached")

    monkeypatch.setattr(BaseObserver, "schedule", exhausted)
    computer.save({".kodarules": "OLD"})
    await user.launch(computer.folder)
    await user.sees("Project rules")
    computer.save({".kodarules": "NEW"})
    assert "NEW" in (await ask(user, model))[0].system


async def test_a_broken_configuration_is_named_kept_and_opened_at_its_line(user, computer, model):
    computer.configure(model, rules=["KEPT"])
    await user.launch(computer.folder)
    broken = "language: en\nrules:\n  - one\n - two\n"
    computer.save({CONFIG: broken})
    await user.sees("config.yaml, line 4")
    assert "KEPT" in (await ask(user, model))[0].system
    await add_rule(user, "typed with care")
    await user.click("Save")
    await user.sees("config.yaml, line 4")
    assert (await user.field("What the agent must do")).toPlainText() == "typed with care"
    await user.click("Cancel")
    await user.click("Don't save")
    assert computer.read(CONFIG) == broken
    await user.click("Open the file")
    assert (await user.field("config.yaml")).textCursor().block().text() == " - two"
    await user.type("config.yaml", "language: en\n")
    await user.click("Save")
    await user.no_longer_sees("line 4")


@pytest.mark.parametrize("where", ["All projects", "The project “мой проект”"])
@pytest.mark.parametrize(
    ("when", "places"),
    [
        ("Always", [0, 0, 0]),
        ("At each of my messages", [1, 1, 1]),
        ("After each of its actions", [None, 4, 6]),
        ("For some files", [None, None, 6]),
    ],
)
async def test_each_trigger_made_by_clicks_lands_in_its_place(user, computer, model, where, when, places):
    computer.save({"a.txt": "a", "docs/b.csv": "b"})
    await user.launch(computer.folder)
    await add_rule(user, "MADE_BY_CLICKS", where)
    await (user.select("Remind the agent", when) if "each" in when else user.click(when))
    if when == "For some files":
        await user.click("Pick")
        await user.choose("Tables")
        await user.sees("1 file matches")
        assert (await user.find("Matching files", QListWidget)).item(0).text() == "docs/b.csv"
    await save(user)
    requests = await ask(user, model, reads("a.txt"), reads("docs/b.csv"))
    found = [
        next((n for n, m in enumerate(r.messages) if "MADE_BY_CLICKS" in m["content"]), None)
        for r in requests
    ]
    assert found == places
    assert (computer / ".veai/rules/MADE_BY_CLICKS.md").exists() == (where != "All projects")


async def test_folder_instructions_made_by_clicks_arrive_with_a_read(user, computer, model):
    computer.save({"sub/a.txt": "a"})
    await user.launch(computer.folder)
    await user.click("Show service files")
    await user.click_file(computer / "sub", "right")
    await user.choose("Create instructions here")
    await user.type("AGENTS.md", "MADE_BY_CLICKS")
    await user.click("Save")
    await user.until(lambda: user.badge(computer / "sub") == "waiting")
    await user.click("Close the tab")
    first, second = await ask(user, model, reads("sub/a.txt"))
    assert "MADE_BY_CLICKS" not in first.everything and "MADE_BY_CLICKS" in second.results[0]


async def test_a_condition_is_built_from_pickers(user, computer, model):
    computer.save({"server/a.py": "a"})
    await user.launch(computer.folder)
    await add_rule(user, "CONDITIONAL", "Add a condition")
    await user.click("Save")
    await user.sees("A condition is not filled in")
    await user.type("Value", "server/**")
    await user.click("Add a condition")
    await user.select("Kind of condition", "The model's name lacks")
    await user.type("Value", "mini")
    await save(user)
    assert (
        computer.settings["rules"][0]["if"]
        == '${{ glob("server/**") and not contains(current.model.model, "mini") }}'
    )
    assert "CONDITIONAL" not in (await ask(user, model, reads("server/a.py")))[-1].system
    assert "CONDITIONAL" in (await ask(user, model))[0].system


async def test_a_form_saved_over_an_outside_edit_asks_and_can_be_undone(user, computer, model):
    computer.save({".veai/rules/r.md": "first"})
    await user.launch(computer.folder)
    await user.click("r")
    await user.click("Edit")
    computer.save({".veai/rules/r.md": "theirs"})
    await user.type("What the agent must do", "")
    await user.click("Save")
    await user.sees("The rule has no text.")
    await user.type("What the agent must do", "mine")
    await user.click("Save")
    await user.sees("changed outside")
    assert computer.read(".veai/rules/r.md") == "theirs"
    await user.click("Save mine over it")
    await user.click("Undo", inside=user.window)
    await user.sees("Undone", user.window)
    assert computer.read(".veai/rules/r.md") == "theirs"


async def test_switching_a_rule_file_back_leaves_no_settings_file(user, computer, model):
    computer.save({".veai/rules/r.md": "text"})
    await user.launch(computer.folder)
    await user.click("Use “r”")
    await user.sees("is off")
    assert "project:.veai/rules/r.md" in computer.read(".veai/settings.json")
    await user.click("Use “r”")
    await user.sees("is on")
    assert not (computer / ".veai/settings.json").exists()


async def test_a_switch_that_cannot_be_saved_springs_back(user, computer, model):
    computer.save({"AGENTS.md": "text"})
    (computer / "AGENTS.md").chmod(0o444)
    await user.launch(computer.folder)
    await user.click("Use “AGENTS.md”")
    await user.sees("AGENTS.md is read-only")
    assert (await user.find("Use “AGENTS.md”")).isChecked()


async def test_a_template_a_message_and_the_agent_each_make_a_rule(user, computer, model):
    await user.launch(computer.folder)
    await user.click("Templates")
    await user.choose("Keep it short")
    model.will(writes(".veai/rules/Agent's.md", "by the agent"), answer("Never use slang"))
    await user.say("create a rule")
    await user.click("Allow")
    await user.find("Answer again")
    await user.click("Make it a rule")
    await save(user)
    await user.until(lambda: titles(user) == ["Agent's", "Keep it short", "Never use slang"])
    system = (await ask(user, model))[0].system
    assert all(text in system for text in ("by the agent", "five sentences", "Never use slang"))


async def test_search_paging_and_the_total_cost(user, computer, model):
    computer.configure(
        model, {"contextLength": 1000}, rules=[f"Правило {n:02} " + "x" * 22 for n in range(30)]
    )
    await user.launch(computer.folder)
    await user.sees("Rules would take 30% of the model's memory, so some are left out")
    await user.click("20 more")
    await user.until(lambda: len(titles(user)) == 30)
    await user.click("Search")
    await user.type("Search the rules", "правило 17")
    await user.until(lambda: len(titles(user)) == 1)


async def test_rules_can_be_managed_before_any_folder_or_model(user, computer):
    computer.configure()
    await user.launch()
    await add_rule(user, "early")
    await save(user)
    assert computer.settings["rules"] == ["early"]
