import ssl

import pytest
import trustme
from msgspec.structs import replace

from support import services
from support.computer import needs_certificates
from support.model import answer
from support.services import ServiceServer
from ustav.core.models.presets import presets


@pytest.fixture
def moved(monkeypatch, computer):
    """Moves a service to a stand-in. No other local one is left, so no real server is looked for."""
    computer.configure()
    for name, preset in list(presets().items()):
        if preset.local:
            monkeypatch.setitem(presets(), name, replace(preset, local=False))

    def move(name, server, **fields):
        places = {"address": server.settings["apiBase"], "token_url": server.settings["tokenUrl"]}
        monkeypatch.setitem(presets(), name, replace(presets()[name], **places, **fields))

    return move


async def answers(user, server):
    server.will(answer("It works"))
    await user.say("hello")
    await user.sees("It works")
    assert not server.complaints


async def test_a_service_needs_only_its_key(user, computer, moved):
    with ServiceServer(services.Anthropic) as server:
        moved("anthropic", server)
        await user.launch(computer.folder)
        await user.click("Service")
        await user.select("Service", "Claude (Anthropic)")
        await user.type("Key", services.KEY)
        server.will(server.service.errors["funds"][0], answer("OK"), answer("OK"))
        await user.click("Connect")
        await user.sees("out of funds")
        await user.click("Test")
        await user.sees("The model works. Its context is 50,000 tokens.")
        await user.click("Connect")
        await answers(user, server)
    assert computer.settings["models"] == [
        {
            "name": "m",
            "provider": "anthropic",
            "model": "m",
            "apiBase": server.settings["apiBase"],
            "vision": True,
        }
    ]


async def test_yandex_asks_for_its_folder(user, computer, moved):
    with ServiceServer(services.Yandex) as server:
        moved("yandex", server)
        await user.launch(computer.folder)
        await user.click("Service")
        await user.select("Service", "YandexGPT")
        await user.type("Key", services.KEY)
        await user.type("Model name", "m")
        await user.click("Connect")
        await user.sees("needs the ID of your cloud folder")
        await user.type("Cloud folder ID", "b1g")
        server.will(answer("OK"))
        await user.click("Connect")
        await answers(user, server)


@needs_certificates
async def test_gigachats_certificate_is_added_by_mouse_and_outlives_the_download(user, computer, moved):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    computer.save({"~/root.crt": authority.cert_pem.bytes(), "~/page.crt": "<html>"})
    with ServiceServer(services.GigaChat, tls) as server:
        moved("gigachat", server)
        await user.launch(computer.folder)
        await user.click("Service")
        await user.select("Service", "GigaChat")
        await user.type("Key", services.KEY)
        await user.click("Connect")
        await user.sees("does not trust the certificate")
        for name, outcome in (("page.crt", "is not a certificate"), ("root.crt", "root.crt")):
            await user.click("Add a certificate…")
            await user.pick(computer / f"~/{name}")
            await user.sees(outcome)
        (computer / "~/root.crt").unlink()
        server.will(answer("OK"))
        await user.click("Connect")
        await answers(user, server)


async def test_a_running_server_is_found(user, computer, moved):
    await user.launch(computer.folder)
    await user.click("Running here")
    await user.sees("None of these is running")
    with ServiceServer(services.Ollama) as server:
        server.service.is_authorised = lambda _: True
        moved("ollama", server, local=True)
        await user.click("Look again")
        await user.click("Use: Ollama")
        await answers(user, server)
    assert computer.settings["models"][0]["vision"]
