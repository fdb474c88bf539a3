"""Moving and deleting files, by mouse."""

from PySide6.QtWidgets import QTreeWidget

from support.model import answer, deletes, moves


async def test_a_thousand_moves_are_one_table_and_one_undo(user, computer, model):
    pairs = [(f"IMG_{n:04}.jpg", f"{2020 + n % 5}/IMG_{n:04}.jpg") for n in range(1000)]
    computer.configure(model, {"contextLength": 200_000})
    computer.save({source: source for source, _ in pairs})
    before = computer.contents()
    await user.launch(computer.folder, size=(1024, 640))
    model.will(moves(*pairs), answer())
    await user.say("Sort these photos by year")
    table = await user.find("Files", QTreeWidget)
    rows = map(table.topLevelItem, range(table.topLevelItemCount()))
    assert [(row.text(0), row.text(1)) for row in rows] == pairs and table.height() < 300
    await user.click("Allow")
    await user.turn_ends()
    assert all(computer.read(target) == source for source, target in pairs)
    await user.click("Undo all")
    await user.find("Redo all")
    assert computer.contents() == before


async def test_a_deletion_lists_all_that_goes_and_can_be_declined(user, computer, model):
    computer.save({"old/a.txt": "1", "old/b.txt": "2"})
    await user.launch(computer.folder)
    model.will(deletes("old"), answer(), deletes("old"), answer())
    await user.say("Delete it")
    await user.sees("Delete 2 files?")
    await user.click("Decline…")
    await user.click("Decline")
    await user.turn_ends()
    assert computer.read("old/a.txt") == "1"
    await user.say("Do delete it")
    await user.click("Allow")
    await user.turn_ends()
    assert not computer.contents()
    await user.click("Undo all")
    await user.until(lambda: (computer / "old/b.txt").exists())
