import keyring
import pytest
from keyring.backend import KeyringBackend

from support.hub import OFFER, FakeHub
from support.model import FakeModel, answer
from support.tiny_model import write_tiny_model


class MemoryKeychain(KeyringBackend):
    priority = 0

    def __init__(self):
        self.stored = {}

    def get_password(self, service, username):
        return self.stored.get((service, username))

    def set_password(self, service, username, password):
        self.stored[service, username] = password


@pytest.fixture
def server(computer):
    computer.configure()
    with FakeModel() as made:
        made.key = "sk-top-secret"
        yield made


async def connect(user, server, key):
    await user.click("Service")
    await user.select("Service", "Another compatible server")
    await user.type("Server address", server.origin)
    await user.type("Key", key)
    await user.click("Connect")


async def test_the_sample_and_a_downloaded_model_answer(user, computer, monkeypatch):
    computer.configure()
    with FakeHub(write_tiny_model(computer.base / "tiny.gguf").read_bytes()) as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.origin)
        await user.launch()
        await user.click("Try the sample project")
        await user.sees("Price list")
        await user.sees("a service does far better")
        hub.second_half.clear()
        await user.click("Download (2.7 GB)")
        await user.until(
            lambda: user.shell.state.downloader.progress and user.shell.state.downloader.progress.done
        )
        await user.click("Cancel")
        hub.second_half.set()
        await user.click("Resume the download (2.7 GB left)")
        await user.say("Run the tests")
        assert hub.starts[0] == 0 < hub.starts[1] and OFFER.path.read_bytes() == hub.content
    await user.sees("cannot use tools")
    await user.click("Ask in Chat mode")
    await user.sees("OK")


async def test_a_picked_file_must_be_a_model(user, computer):
    computer.configure()
    computer.save({"~/page.gguf": "<html>"})
    await user.launch(computer.folder)
    await user.click("My file")
    await user.click("Choose a file…")
    await user.pick(computer / "~/page.gguf")
    await user.sees("is damaged or is not a model")
    await user.click("Choose a file…")
    await user.pick(write_tiny_model(computer / "~/mine.gguf"))
    await user.field("Message")
    assert computer.settings["models"] == [
        {"name": "mine", "provider": "builtin", "model": str(computer / "~/mine.gguf")}
    ]


async def test_a_key_goes_to_the_keychain_and_into_no_file(user, computer, server):
    keyring.set_keyring(keychain := MemoryKeychain())
    await user.launch(computer.folder)
    await connect(user, server, "ключ")
    await user.sees("Check the keyboard layout")
    await connect(user, server, "wrong")
    await user.sees("did not accept the key")
    await connect(user, server, f" {server.key} ")
    await user.field("Message")
    assert "no keychain" not in user.screen_text()
    await user.quit()
    await user.launch()
    server.will(answer("Welcome back"))
    await user.say("hello")
    await user.sees("Welcome back")
    assert keychain.stored == {("Ustav", server.address): server.key}
    assert not any(
        server.key.encode() in path.read_bytes() for path in computer.base.rglob("*") if path.is_file()
    )


async def test_with_no_keychain_the_key_lasts_for_this_run_and_can_be_entered_again(user, computer, server):
    server.names = ["small", "large"]
    await user.launch(computer.folder)
    await connect(user, server, server.key)
    await user.sees("Choose a model from the list")
    await user.select("Model name", "small")
    await user.click("Connect")
    await user.sees("the key is kept only until you close Ustav")
    server.will(answer("First"), answer("Second"))
    await user.say("hello")
    await user.sees("First")
    await user.quit()

    await user.launch()
    await user.say("hello")
    await user.click("Model settings")
    await user.click("Edit")
    await user.type("Key", server.key)
    await user.type("Instructions for this model only", "BE_BRIEF")
    await user.click("Save")
    await user.click("Close")
    await user.click("Try again")
    await user.sees("Second")
    assert (server.received[-1].body["model"], "BE_BRIEF" in server.received[-1].system) == ("small", True)


async def test_the_sample_offers_tasks_on_its_documents(user, computer, model):
    computer.configure(model)
    await user.launch()
    await user.click("Try the sample project")
    await user.click("Raise the prices by 7%")
    assert (await user.field("Message")).toPlainText() == "Raise the wholesale prices by 7%"
    await user.click_file(user.shell.state.folders.workspace.folders[0] / "contract.docx")
    await user.sees("2.1. The Buyer pays")
