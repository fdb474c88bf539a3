"""Skills, memory, the web, subagents, MCP and slash commands, by mouse."""

import json
import zipfile

import pytest
from PySide6.QtCore import QObject, QUrl, Slot
from PySide6.QtGui import QDesktopServices

from support import mcp_server
from support.model import answer, delegates, fetches, reads, replaces, tool, writes
from support.web import data, page
from ustav.core.settings.memory import HEADING

MEMORY = "~/.kodacli/KODA.md"


class _Browser(QObject):
    opened = ""

    @Slot(QUrl)
    def open(self, address):
        self.opened = address.toString()


@pytest.fixture
def browser(qapp):
    QDesktopServices.setUrlHandler("https", made := _Browser(), "open")
    yield made
    QDesktopServices.unsetUrlHandler("https")


async def open_page(user, name):
    await user.click("Settings")
    await user.select_row("Pages", name)


async def test_a_skill_is_written_imported_switched_and_approved(user, computer, model):
    computer.save({".claude/skills/bare/SKILL.md": "Only text"})
    for name, member in (("good", "pack/SKILL.md"), ("bad", "../SKILL.md")):
        with zipfile.ZipFile(computer.base / f"{name}.zip", "w") as archive:
            archive.writestr(member, "---\nname: letters\ndescription: For letters\n---\nBe polite.")
    await user.launch(computer.folder)
    await open_page(user, "Skills")
    await user.sees("It has no description")
    await user.click("New skill…")
    await user.type("Name", "Отчёт")
    await user.type("When to use it", "For reports")
    await user.click("Save")
    await user.sees("It has no instructions.")
    await user.type("Instructions", "Use a table.")
    await user.select("Where", "Only in “мой проект”")
    await user.click("Save")
    await user.find("Use “отчёт”")
    assert "Use a table." in computer.read(".agents/skills/отчёт/SKILL.md")

    for name, outcome in (("bad", "would write outside its own folder"), ("good", "Imported: letters.")):
        await user.click("Import")
        await user.choose("From a zip archive…")
        await user.pick(computer.base / f"{name}.zip")
        await user.sees(outcome)
    assert (computer / "~/.agents/skills/letters/SKILL.md").exists()
    await user.click("Use “letters”")
    await user.until(lambda: computer.settings.get("disabledSkills") == ["letters"])
    await user.click("Close")

    model.will(tool("activate_skill", name="отчёт"), answer())
    await user.say("A report, please")
    await user.sees("Take up the skill “отчёт”?")
    await user.click("Allow")
    await user.sees("Took up the skill")
    await user.turn_ends()
    assert "Use a table." in model.received[-1].last and "For letters" not in model.received[-1].system


async def test_a_fact_is_approved_listed_edited_and_forgotten(user, computer, model):
    await user.launch(computer.folder)
    model.will(tool("save_memory", fact="Likes <b>tea</b>"), answer())
    await user.say("Remember it")
    await user.sees("Remember this?")
    await user.click("Allow")
    await user.click("Edit “Likes <b>tea</b>”")
    await user.type("Fact", "Likes coffee")
    await user.click("Save")
    await user.sees("Likes coffee", user.panel("Rules"))
    await user.click("Add a fact")
    await user.type("Fact", "Has a cat")
    await user.click("Save")
    await user.click("Forget “Likes coffee”")
    await user.until(lambda: computer.read(MEMORY) == f"{HEADING}\n- Has a cat\n")
    await user.sees("The fact was removed.")
    await user.click("Undo", user.panel("Rules"))
    await user.find("Forget “Likes coffee”")
    await user.say("/memory add Lives in Tver")
    await user.find("Forget “Lives in Tver”")
    await user.say("/memory show")
    assert "- Lives in Tver" in (await user.field("Memory and instructions")).toPlainText()
    assert len(model.received) == 2


async def test_a_project_without_instructions_offers_to_describe_itself(user, computer, model):
    offer = "Describe this project for the agent"
    await user.launch(computer.folder)
    model.will(writes("KODA.md", "# A shop\n"), answer())
    await user.click("Mode")
    await user.choose("Chat: only talks")
    assert not user.named(offer, inside=user.panel("Rules"))
    await user.click("Show service files")
    await user.click(offer, user.panel("Rules"))
    await user.click("Allow")
    await user.turn_ends()
    assert "Write it to KODA.md" in model.received[0].last and "in English" in model.received[0].last
    await user.until(lambda: not user.named(offer))

    (computer / "KODA.md").rename(computer / "AGENTS.md")
    model.will(replaces("AGENTS.md", "shop", "bookshop"), answer())
    await user.click("Mode")
    await user.choose("Plan: reads and plans, changes nothing")
    await user.say("/init")
    await user.click("Go on in Agent mode")
    await user.click("Allow")
    await user.turn_ends()
    assert "Read AGENTS.md and update it" in model.received[2].last
    assert computer.read("AGENTS.md") == "# A bookshop\n"


async def test_a_search_service_is_chosen_and_its_results_are_links(
    user, computer, model, site, keys, browser
):
    found = [{"title": "<i>Firs</i>", "url": "https://example.org/firs"}]
    site.pages |= {"/res/v1/web/search": data({"web": {"results": found}}), "/": page("About firs")}
    await user.launch(computer.folder)
    await open_page(user, "Web search")
    await user.select("Search service", "Brave")
    await user.type("Address", site.origin)
    await user.click("Test web search")
    await user.sees("needs a valid key")
    await user.type("Key", "brave-key")
    await user.click("Test web search")
    await user.sees("It works: 1 result.")
    await user.click("Close")
    assert computer.settings["webSearch"] == {"provider": "brave", "apiBase": site.origin}
    assert keys == {site.origin: "brave-key"}

    searches = (tool("google_web_search", query=query) for query in ("firs", "pines"))
    model.will(*searches, fetches(site.origin), answer())
    await user.say("Look it up")
    await user.click("Allow searching in this chat")
    await user.sees("on your computer or your local network")
    assert [visit.query["q"] for visit in site.visits[1:]] == ["firs", "pines"]
    await user.click("Allow")
    await user.turn_ends()
    assert "About firs" in model.received[-1].last
    await user.click("<i>Firs</i>")
    assert browser.opened == "https://example.org/firs"


async def test_the_dock_shows_each_subagent_with_its_transcript_and_stop(user, computer, model, team):
    computer.save({"prices.txt": "7"})
    tasks = (delegates(name, title) for name, title in (("a", "Prices"), ("b", "Stock"), ("c", "Orders")))
    team.will(parent=[next(tasks) & next(tasks) & next(tasks), answer()], b=[team.held()], c=[team.held()])
    team.will(a=[reads("prices.txt"), team.held("It costs 7.")])
    await user.launch(computer.folder)
    await user.say("Study it")
    dock = user.panel("Plan")
    await user.sees("working · Read prices.txt", dock)
    await user.until(
        lambda: not user.named("Stop “Orders”")[0].visibleRegion().isEmpty(), "the dock's growth"
    )
    await user.click("Stop “Stock”")
    await user.sees("stopped", dock)
    await user.click("Prices", dock)
    await user.sees("prices.txt")
    team.go.set()
    await user.sees("It costs 7.")
    await user.click("What the model saw")
    await user.sees("Fake · About")
    await user.click("Close")
    await user.click("Close")
    await user.turn_ends()
    assert "was stopped" in team.requests["parent"][-1].results[1]

    await user.quit()
    await user.launch()
    await user.sees("Orders", user.panel("Plan"))
    await user.say("/subagents")
    await user.select("Subagent", "Prices")
    await user.sees("It costs 7.")


async def test_the_subagents_page_saves_its_values_and_makes_a_role(user, computer, model):
    await user.launch(computer.folder)
    await user.say("/subagents")
    await user.type("How many at once", "2")
    await user.select("Their model", "Fake")
    await user.click("Let the agent go on while they work")
    for name in ("Search in files", "Read a web page"):
        await user.click(name)
    await user.click("New role…")
    for name, text in (
        ("Name", "critic"),
        ("When to use it", "To find fault"),
        ("Instructions", "Be strict."),
    ):
        await user.type(name, text)
    await user.click("Save")
    await user.find("Edit “critic”")
    await user.click("Close")
    tools = ["list_directory", "read_file", "read_many_files", "glob", "web_fetch"]
    wanted = {"maxConcurrent": 2, "model": "Fake", "allowParentToContinue": True, "tools": tools}
    await user.until(lambda: computer.settings["subagents"] == wanted)
    model.will(answer())
    await user.say("Hello")
    await user.turn_ends()
    assert "- critic: To find fault" in model.received[0].system


async def test_servers_are_added_shown_switched_and_used(user, computer, model, keys):
    await user.launch(computer.folder)
    await open_page(user, "MCP servers")
    await user.click("Paste JSON…")
    box = "JSON from the server's instructions"
    await user.type(box, '{"mcpServers": {')
    await user.click("Save")
    await user.sees("This is not the JSON")
    await user.type(
        box, json.dumps({"mcpServers": {"notes": mcp_server.entry(env={"API_KEY": "key-of-notes"})}})
    )
    await user.click("Save")
    await user.click("7 tools")
    assert list(keys.values()) == ["key-of-notes"] and "key-of-notes" not in computer.config.read_text()
    await user.click("Use “die”")
    await user.click("Never asks: about")

    await user.click("Add a server…")
    await user.type("Name", "mail")
    await user.type("Command", r'"C:\No such\mail.exe" --fast')
    await user.type("Environment variables, one to a line", "PORT = 25")
    await user.click("Save")
    await user.sees("needs the program")
    entry = {"command": r"C:\No such\mail.exe", "args": ["--fast"], "env": {"PORT": "25"}}
    assert computer.settings["mcpServers"]["mail"] == entry
    await user.click("Use “mail”")
    await user.no_longer_sees("needs the program")
    await user.click("Close")

    model.will(tool("mcp__notes__about", variable="API_KEY"), tool("mcp__notes__add", a=2, b=3), answer())
    await user.say("Add them")
    await user.sees("Use the tool add of the server “notes”?")
    await user.click("Allow")
    await user.turn_ends()
    about, five = model.received[-1].results
    assert (about.split()[1], five) == ("…", "5") and "mcp__notes__die" not in model.received[-1].tools

    await open_page(user, "MCP servers")
    await user.click("Delete “notes”")
    await user.click("Remove")
    await user.until(lambda: not keys)
    assert computer.settings["mcpServers"] == {"mail": entry | {"disabled": True}}


async def test_listing_commands_open_their_places_and_ask_no_model(user, computer, model):
    await user.launch(computer.folder)
    for command, text in (("/tools", "Remember a fact"), ("/skills", "No skills yet.")):
        await user.say(command)
        await user.sees(text)
        await user.click("Close")
    await user.say("/help")
    assert "/kodamd, /init" in (await user.field("Commands of the chat")).toPlainText()
    await user.click("Close")
    await user.say("/rules")
    await user.field("Search the rules")
    await user.say("/memory forget it")
    await user.sees("Use /memory show")
    assert (await user.field("Message")).toPlainText() == "/memory forget it" and not model.received
