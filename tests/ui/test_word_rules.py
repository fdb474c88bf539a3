"""Rules about words and personal data, and “Check the folder”, by mouse."""

import yaml
from PySide6.QtWidgets import QTableView

from support.model import answer, reads, replaces, writes
from support.office import workbook

WORDS = {"name": "Words", "rule": "No discounts.", "checks": {"forbidWords": ["discount"]}}


async def header_of(user, computer):
    (path,) = await user.until(lambda: list(computer.folder.glob(".veai/rules/*.md")))
    return yaml.safe_load(path.read_text(encoding="utf-8").split("---")[1])


async def start_rule(user, computer, text="Mine"):
    await user.launch(computer.folder)
    await user.click("Add")
    await user.click("The project “мой проект”")
    await user.type("What the agent must do", text)


async def test_a_sentence_becomes_a_check_and_ends_in_a_receipt(user, computer, model):
    await start_rule(user, computer, "Пиши «заказчик», а не «клиент»")
    await user.click("Enforce it")
    await user.sees("Catches: клиент, клиента, клиенту")
    await user.click("Save")
    await user.sees("enforced · always")
    model.will(writes("a.md", "Клиентам"), writes("a.md", "Заказчикам"), answer())
    await user.say("Write it")
    await user.sees("«Клиентам» → «заказчик»")
    await user.click("Allow")
    await user.click("1 rule sent · checks held")
    await user.sees("Held: 1 attempt was stopped.")
    assert computer.read("a.md") == "Заказчикам" and len(model.received) == 3


async def test_a_rule_about_letters_is_offered_for_their_folder(user, computer):
    computer.save({"Letters/a.md": "Hello"})
    await start_rule(user, computer, "Sign every letter “Yours, Ann”")
    await user.click("Enforce it")
    await user.click("Save")
    assert await header_of(user, computer) == {
        "filePattern": "Letters/**",
        "checks": {"requireText": ["Yours, Ann"]},
    }


async def test_each_check_is_set_up_with_no_pattern_typed(user, computer):
    await start_rule(user, computer)
    await user.click("What to enforce")
    await user.click("Never use these words")
    await user.type("Use instead", "customer")
    await user.type("Word or phrase", "client")
    await user.sees("Catches: client, clients")
    await user.type("Word or phrase", "synergy")
    await user.click("No more words than this")
    await user.type("No more words than this", "80")
    await user.select("No more words than this: Where", "in answers")
    await user.click("Name files like this")
    await user.click("2026-05-01_invoice")
    await user.sees("also allows")
    for name in (
        "Track changes in Word files",
        "Hide personal data from the model",
        "INN numbers",
        "SNILS numbers",
    ):
        await user.click(name)
    await user.type("Names to hide, one to a line", "ann lee")
    await user.click("Save")
    assert (await header_of(user, computer))["checks"] == {
        "forbidWords": [{"word": "client", "use": "customer"}, "synergy"],
        "maxWords": {"limit": 80, "where": "answers"},
        "fileNames": ["2026-05-01_invoice"],
        "trackChanges": True,
        "hidePersonal": ["phone", "email", "passport", "card", "Ann Lee"],
    }


async def test_a_correction_becomes_a_rule_in_one_click(user, computer, model):
    await user.launch(computer.folder)
    model.will(answer())
    await user.say("No, never write «данный»")
    await user.click("Keep this as a rule")
    assert await header_of(user, computer) == {"checks": {"forbidWords": ["данный"], "where": "both"}}
    await user.no_longer_sees("Keep this as a rule")


async def test_the_receipt_counts_what_was_hidden(user, computer, model):
    computer.save({"a.txt": "ann@example.org, +7 900 555-01-23"})
    await user.launch(computer.folder)
    await user.click("Templates")
    await user.choose("Hide personal data")
    await user.sees("enforced · always")
    model.will(reads("a.txt"), answer())
    await user.say("Read it")
    await user.click("1 rule sent · checks held")
    await user.sees("2 values were hidden from the model.")
    assert "example.org" not in model.received[-1].last


async def check_the_folder(user, computer, model):
    computer.configure(model, rules=[WORDS])
    computer.save(
        {"a.md": "Hi\nDiscounts\n", "b.xlsx": workbook(("x", "y"), (1, "discount")), "c.docx": b"junk"}
    )
    await user.launch(computer.folder)
    await user.click("Check the folder")
    await user.sees("2 places break a rule. Not read, or not all through: 1.")


async def test_a_finding_opens_its_place(user, computer, model):
    await check_the_folder(user, computer, model)
    await user.click("b.xlsx, Прайс!B2")
    (grid,) = await user.until(
        lambda: [one for one in user.visible(QTableView, user.window) if one.currentIndex().isValid()]
    )
    assert grid.currentIndex().data() == "discount"


async def test_the_agent_is_asked_to_fix_the_findings(user, computer, model):
    await check_the_folder(user, computer, model)
    model.will(replaces("a.md", "Discounts", "Offers"), answer())
    await user.click("Ask the agent to fix these")
    await user.click("Allow")
    await user.turn_ends()
    assert "`a.md`: Has «Discounts»" in model.received[0].last and computer.read("a.md") == "Hi\nOffers\n"
