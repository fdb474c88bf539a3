from PySide6.QtWidgets import QApplication

from support.model import answer, writes


async def open_page(user, page):
    await user.click("Settings")
    await user.select_row("Pages", page)


async def test_the_language_changes_in_mid_turn_and_nothing_is_lost(user, computer, model):
    computer.save({"a.md": "old"})
    model.will(answer("EARLIER"), writes("b"), answer("LATER"))
    await user.launch(computer.folder)
    await user.say("one")
    await user.say("two")
    await user.sees("Create the file b?")
    await user.type("Message", "a draft")
    await user.click_file(computer / "a.md", "twice")
    await user.type("a.md", "unsaved")
    await open_page(user, "Language and theme")
    await user.select("Language", "Русский")
    await user.click("Закрыть")
    assert (await user.field("a.md")).toPlainText() == "unsaved"
    await user.click("Закрыть вкладку")
    await user.click("Не сохранять")
    assert (await user.field("Сообщение")).toPlainText() == "a draft"
    await user.sees("EARLIER")
    await user.click("Разрешить")
    await user.sees("LATER")
    assert computer.settings["language"] == "ru"
    assert QApplication.translate("QPlatformTheme", "Cancel") == "Отмена"


async def test_the_theme_changes_at_once(user, computer, model):
    def lightness():
        picture = user.window.grab().toImage()
        return picture.pixelColor(picture.width() // 2, 80).lightness()

    await user.launch(computer.folder)
    assert lightness() > 240
    await open_page(user, "Language and theme")
    await user.select("Theme", "Dark")
    await user.until(lambda: lightness() < 50)


async def test_limits_and_markers_reach_the_request(user, computer, model):
    computer.save({"top.txt": "", "TEAM.md": "FROM_ABOVE\n" + "filler\n" * 50, "sub/a": ""})
    await user.launch(computer / "sub")
    await open_page(user, "Instruction files")
    await user.type("Size limit, in bytes", "40")
    await user.type("More file names", "OTHER.md, TEAM.md")
    await user.type("Marks of a project's top folder", "top.txt")
    await user.click("Close")
    await user.sees("It is cut before line 6")
    model.will(answer())
    await user.say("go")
    await user.turn_ends()
    assert "FROM_ABOVE" in model.received[0].system and model.received[0].system.count("filler") == 4


async def test_what_git_ignores_can_be_shown_to_the_agent(user, computer, model):
    computer.save({".gitignore": "*.log", "a.log": ""})
    await user.launch(computer.folder)
    assert (await user.until(lambda: user.row(computer / "a.log"))).hidden
    await open_page(user, "Hidden files")
    await user.click("Hide what .gitignore lists")
    await user.until(lambda: not user.row(computer / "a.log").hidden)
    assert computer.settings["fileFiltering"] == {"respectGitIgnore": False}


async def test_removing_the_last_model_brings_the_first_run_page_back(user, computer, model):
    await user.launch(computer.folder)
    await open_page(user, "Models")
    await user.click("Remove")
    await user.sees("Remove “Fake” from the list?")
    await user.click("Remove")
    await user.sees("2. Choose a model", user.window)
    assert computer.settings["models"] == []


async def test_a_start_with_broken_settings_uses_the_last_working_ones(user, computer, model):
    await user.launch(computer.folder)
    await user.quit()
    computer.config.write_bytes(computer.config.read_bytes() + b"rules: [unclosed\n")
    await user.launch(computer.folder)
    await user.sees("last working settings")
    model.will(answer("Still here."))
    await user.say("hello")
    await user.sees("Still here.")


async def test_a_model_is_marked_as_small_by_mouse(user, computer, model):
    await user.launch(computer.folder)
    await user.click("Settings")
    await user.select_row("Pages", "Models")
    await user.click("Edit")
    await user.click("Small model: lead it through a job in small steps")
    await user.click("Save")
    await user.until(lambda: computer.settings["models"][0].get("small") is True)
