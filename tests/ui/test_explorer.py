from support.model import answer, reads


def explanation(user, path):
    return user.tree.itemDelegate().explanation(user.row(path))


async def test_each_state_has_its_badge_and_its_reason(user, computer, model):
    computer.save(
        {
            "KODA.md": "a",
            "AGENTS.md": "b",
            "off/AGENTS.md": "# [DISABLED]\nc",
            "sub/KODA.md": "d",
            "sub/x": "",
        }
    )
    computer.save({".veai/rules/bad.md": "---\nstrictness: loud\n---\ne", ".gitignore": "*.log", "a.log": ""})
    await user.launch(computer.folder)
    await user.until(lambda: user.row(computer / "sub"))
    assert not user.row(computer / ".veai")
    await user.sees("The doctor found 2 problems")
    await user.click("Show service files")
    expected = {
        "KODA.md": "active",
        "AGENTS.md": "shadowed",
        "off": "off",
        "sub": "waiting",
        ".veai": "1",
        "a.log": None,
    }
    await user.until(lambda: {name: user.badge(computer / name) for name in expected} == expected)
    assert "KODA.md comes first" in explanation(user, computer / "AGENTS.md")
    assert "rules/bad.md: “loud” is not" in explanation(user, computer / ".veai")
    assert "“*.log” (.gitignore, line 1)" in explanation(user, computer / "a.log")

    model.will(reads("sub/x"), answer())
    await user.say("go")
    await user.until(lambda: user.badge(computer / "sub") == "in this chat")
    computer.save({"sub/KODA.md": "edited"})
    await user.until(lambda: user.badge(computer / "sub") == "waiting")


async def test_a_file_shows_its_rules_and_a_rule_marks_its_files(user, computer, model):
    computer.save(
        {
            ".veai/rules/Tables.md": "---\nglobs: '*.log'\n---\nTEXT",
            "sub/KODA.md": "b",
            "a.log": "",
            "b.txt": "",
        }
    )
    await user.launch(computer.folder)
    explorer = user.panel("Files")
    await user.click_file(computer / "b.txt")
    await user.sees("No rule applies here.", explorer)
    await user.click_file(computer / "a.log")
    await user.click("Tables", inside=explorer)
    assert "sub/KODA.md" not in user.screen_text(explorer)
    await user.sees("TEXT", user.panel("Rules"))
    covered = user.tree.itemDelegate().is_covered
    assert [covered(user.row(computer / name)) for name in ("a.log", "b.txt")] == [True, False]


async def test_the_menu_switches_instructions_and_hides_files(user, computer, model):
    computer.save({"AGENTS.md": "ROOT", "salary.txt": "SECRET"})
    await user.launch(computer.folder)
    await user.until(lambda: user.badge(computer / "AGENTS.md"))
    await user.click_file(computer / "AGENTS.md", "right")
    await user.choose("Switch off")
    await user.until(lambda: user.badge(computer / "AGENTS.md") == "off")
    await user.click_file(computer / "salary.txt", "right")
    await user.choose("Hide from the agent")
    await user.until(lambda: user.row(computer / "salary.txt").hidden)
    model.will(reads("salary.txt"), answer())
    await user.say("go")
    await user.turn_ends()
    assert "ROOT" not in model.received[-1].everything and "SECRET" not in model.received[-1].everything


async def test_the_tree_is_lazy_paged_and_live(user, computer, model):
    computer.save({f"big/{n:03}": "" for n in range(520)})
    await user.launch(computer.folder)
    big = (await user.until(lambda: user.row(computer / "big"))).item
    assert big.childCount() == 0
    await user.click_file(computer / "big")
    await user.until(lambda: big.childCount() == 501)
    assert big.child(500).text(0) == "20 more"
    computer.save({"big/!new": ""})
    (computer / "big/001").unlink()
    await user.until(lambda: [big.child(n).text(0) for n in range(3)] == ["!new", "000", "002"])


async def test_a_second_folder_joins_the_chat_with_its_own_rules(user, computer, model):
    computer.save({"../second/.kodarules": "SECOND"})
    model.will(answer(), answer())
    await user.launch(computer.folder)
    await user.say("one")
    await user.turn_ends()
    await user.click("Show service files")
    await user.click("Folders")
    await user.choose("Add another folder…")
    await user.pick(computer.base / "second")
    await user.until(lambda: user.badge(computer.base / "second/.kodarules") == "active")
    await user.say("two")
    await user.turn_ends()
    assert "SECOND" in model.received[1].system and len(model.received[1].messages) == 4


async def test_a_file_is_renamed_in_the_tree_and_never_over_another(user, computer):
    computer.save({"draft.txt": "Dear Anna", "offer.txt": "Prices"})
    await user.launch(computer.folder)
    await user.click_file(computer.folder / "draft.txt", "right")
    await user.choose("Rename…")
    await user.type("New name", "offer")
    await user.click("Rename")
    await user.sees("offer.txt", user.front)
    await user.type("New name", "Letter to Anna")
    await user.click("Rename")
    await user.until(lambda: user.row(computer.folder / "Letter to Anna.txt"))
    assert (computer.folder / "offer.txt").read_text() == "Prices"
    assert (computer.folder / "Letter to Anna.txt").read_text() == "Dear Anna"
