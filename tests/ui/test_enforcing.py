"""Checks, the doctor, other agents' rules and Try a rule, by mouse."""

from PySide6.QtWidgets import QWidget

from support.computer import needs_bash
from support.model import answer, reads, runs, writes
from ustav.core.workspace.places import data_directory

RULE = ".veai/rules/Mine.md"


async def stop_asking(user):
    await user.click("Approvals")
    await user.choose("Do everything without asking")


async def test_a_template_refuses_an_edit_and_the_receipt_says_so(user, computer, model):
    computer.save({"архив [2024]/a.txt": "old"})
    await user.launch(computer.folder)
    await user.click("Templates")
    await user.choose("Hands off a folder…")
    await user.pick(computer / "архив [2024]")
    await user.until(lambda: user.badge(computer / "архив [2024]") == "protected")
    await user.find("Enforced", QWidget)
    model.will(writes("архив [2024]/a.txt"), answer())
    await user.say("Change it")
    await user.sees(
        "The rule “Hands off архив [2024]” protects архив [2024]/a.txt. The file was not changed."
    )
    await user.click("1 edit never landed · 1 rule sent · checks held")
    await user.sees("Held: 1 attempt was stopped.")
    assert computer.read("архив [2024]/a.txt") == "old"


@needs_bash
async def test_a_protected_files_changed_version_is_one_click_away(user, computer, model):
    computer.save({"a.txt": "old\n"})
    await user.launch(computer.folder)
    await user.click_file(computer / "a.txt", "right")
    await user.choose("Protect from changes")
    await user.find("Enforced", QWidget)
    await stop_asking(user)
    model.will(runs("echo new > a.txt"), answer())
    await user.say("Run it")
    await user.click("Show the change")
    await user.sees("oldnew")
    assert computer.read("a.txt") == "old\n"
    await user.click("Take the changed version")
    await user.sees("The changed version is in place.")
    assert computer.read("a.txt") == "new\n"
    await user.click("Put it back again")
    await user.until(lambda: computer.read("a.txt") == "old\n")


async def test_checks_are_ticked_or_taken_from_the_model(user, computer, model):
    computer.save({"prices.csv": ""})
    await user.launch(computer.folder)
    await user.click("Add")
    await user.type("Name", "Mine")
    await user.type("What the agent must do", "Never push, and ask about prices")
    await user.click("The project “мой проект”")
    await user.click("What to enforce")
    await user.click("Ask before changing these files")
    await user.click("Save")
    await user.sees("is ticked and not filled in")
    await user.type("Ask before changing these files", "*.csv")
    await user.sees("1 file matches")
    model.will(
        answer("No idea"), answer('Here:\n```json\n{"forbidCommand": ["git push"], "protect": []}\n```')
    )
    await user.click("Suggest from the text")
    await user.sees("could not be understood")
    await user.click("Suggest from the text")
    await user.sees("Never run these commands: git push")
    await user.click("Accept")
    await user.click("Save")
    await user.until(lambda: user.badge(computer / "prices.csv") == "asks")
    header = "checks:\n  askBefore:\n    - '*.csv'\n  forbidCommand:\n    - git push\n"
    assert header in computer.read(RULE) and "prices.csv" in model.received[0].last

    await stop_asking(user)
    model.will(writes("prices.csv"), answer())
    await user.say("Change the prices")
    await user.sees("The rule “Mine” has Ustav ask")
    await user.click("Allow")
    await user.turn_ends()
    await user.click("Mine", user.panel("Rules"))
    await user.click("Edit")
    await user.click("What to enforce")
    for title in ("Ask before changing these files", "Never run these commands"):
        await user.click(title)
    await user.click("Save")
    await user.sees("nothing is enforced")
    assert computer.read(RULE) == "Never push, and ask about prices\n"


async def test_a_rule_that_stays_broken_is_shown_also_after_a_restart(user, computer, model):
    await user.launch(computer.folder)
    await user.click("Templates")
    await user.choose("Answer in Russian")
    await user.find("Enforced", QWidget)
    model.will(*[answer("Hello there")] * 3)
    await user.say("Hello")
    await user.sees("The agent was sent back by the rule “Answer in Russian”.")
    await user.turn_ends()
    await user.quit()
    await user.launch()
    await user.sees("The rule “Answer in Russian” is broken. The answer is in another language.")
    await user.find("1 check failed · 1 rule sent")


async def test_a_finding_is_fixed_after_its_diff_is_shown(user, computer, model):
    computer.save({RULE: "Prices\u202e in euros", ".kodarules": "Prices in roubles"})
    await user.launch(computer.folder)
    await user.click("The doctor found 1 problem")
    await user.click("Fix…")
    await user.sees("− Prices‹U+202E› in euros")
    assert "\u202e" in computer.read(RULE)
    await user.click("Apply")
    await user.sees("No problems found")
    assert computer.read(RULE) == "Prices in euros" and not model.received
    model.will(answer('[{"first": 1, "second": 2, "why": "Two <b>currencies</b>"}]'))
    await user.click("Look for contradictions")
    await user.sees("Two <b>currencies</b>")
    await user.click("Mine")
    await user.sees("Prices in euros", user.panel("Rules"))


async def test_the_editor_shows_findings_while_typing_and_a_new_file_clears_one(user, computer):
    computer.save({RULE: "---\nfilePattern: '*.kt'\n---\nText\n"})
    await user.launch(computer.folder)
    await user.click("More")
    await user.choose("Look for mistakes in the rules…")
    await user.click("Show the line")
    await user.sees("Line 2: No file in the project matches “*.kt”.")
    computer.save({"a.kt": ""})
    await user.no_longer_sees("No file in the project matches")
    await user.type("Mine.md", "Write good code")
    await user.sees("Line 1: “Write good code” is too vague")
    assert computer.read(RULE).endswith("Text\n")


async def test_another_agents_rule_is_edited_and_its_family_switched(user, computer):
    computer.save(
        {".cursor/rules/style.mdc": "---\nglobs: *.md\nalwaysApply: false\n---\nText\n", "a.md": ""}
    )
    await user.launch(computer.folder)
    await user.sees("OTHER AGENTS")
    await user.sees("Cursor · for *.md")
    await user.click("style")
    await user.click("Edit")
    await user.click("When the agent decides")
    await user.type("When it is needed", "For letters")
    await user.click("Save")
    await user.sees("Cursor · on request")
    assert (
        computer.read(".cursor/rules/style.mdc")
        == "---\nalwaysApply: false\ndescription: For letters\n---\nText\n"
    )
    await user.click("Settings")
    await user.select_row("Pages", "Other agents")
    await user.click("Cursor")
    await user.click("Close")
    await user.sees("The rules of Cursor are switched off")
    assert computer.settings["ruleSources"] == {"cursor": False}


async def test_a_rule_is_tried_side_by_side_with_no_edits(user, computer, model):
    computer.save({RULE: "---\nfilePattern: '*.txt'\n---\nSpeak like a pirate", "a.txt": "old"})
    await user.launch(computer.folder)
    await user.click("Mine")
    await user.click("Try it")
    model.will(answer("Arr"), reads("a.txt") & writes("a.txt"), answer("Hello"))
    await user.type("Question", "Greet me")
    await user.click("Compare")
    await user.sees("Arr", await user.find("With the rule", QWidget))
    await user.sees("Hello", await user.find("Without it", QWidget))
    assert ["pirate" in request.everything for request in model.received] == [True, False, False]
    assert computer.read("a.txt") == "old" and not user.shell.state.conversation.history


@needs_bash
async def test_the_four_verdicts_differ_in_words(user, computer, model):
    computer.configure(model, rules=[{"name": "Mine", "rule": "No.", "checks": {"forbidText": ["TODO"]}}])
    await user.launch(computer.folder)
    await stop_asking(user)
    for steps, headline, reason in (
        ([], "1 rule sent · nothing to check", "Mine"),
        ([writes("a.txt")], "1 rule sent · checks held", "Held"),
        ([runs("echo no > b.docx")], "1 check was not made · 1 rule sent", "Not checked. b.docx"),
        ([runs("echo TODO > c.txt"), answer(), answer()], "1 check failed · 1 rule sent", "Broken."),
    ):
        model.will(*steps, answer())
        await user.say("Go")
        await user.turn_ends()
        await user.click(headline)
        await user.sees(reason)


@needs_bash
async def test_the_user_is_told_where_a_replaced_file_is_kept(user, computer, model):
    computer.configure(model, rules=[{"rule": "No.", "checks": {"protect": ["a.txt"]}}])
    computer.save({"a.txt": "old"})
    await user.launch(computer.folder)
    await stop_asking(user)
    model.will(runs("echo new > a.txt"), answer())
    await user.say("Go")
    await user.turn_ends()
    (kept,) = data_directory().glob("kept/*")
    await user.sees(kept.name)
    assert next(kept.rglob("a.txt")).read_text() == "new\n"
