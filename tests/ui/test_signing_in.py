"""An MCP server is signed in to through the browser."""

import asyncio

import httpx
from PySide6.QtGui import QDesktopServices

from support.mcp_server import served
from support.model import answer, tool
from ustav.core.workspace.places import data_directory


async def test_a_sign_in_is_asked_for_kept_renewed_and_given_up(user, computer, model, monkeypatch, keys):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toString()))

    async def open_the_servers():
        await user.launch(computer.folder)
        await user.click("Settings")
        await user.select_row("Pages", "MCP servers")

    with served("http") as (_, url):
        computer.configure(model, mcpServers={"notes": {"url": url}}, allowTools=["mcp__notes__greet"])
        await open_the_servers()
        await user.sees("wants you to sign in", seconds=30)
        assert not opened
        await user.click("Sign in through the browser")
        (address,) = await user.until(lambda: opened)
        await asyncio.to_thread(httpx.get, address, follow_redirects=True, trust_env=False)
        await user.sees("7 tools")
        await user.quit()
        stored = b"".join(path.read_bytes() for path in data_directory().rglob("*") if path.is_file())
        assert b"sesame" not in stored and b"renew-5678" not in stored

        await user.launch(computer.folder)
        model.will(tool("mcp__notes__greet", people=[{"name": "sesame-1234"}]), answer())
        await user.say("Greet")
        await user.turn_ends()
        assert model.received[-1].results == ["Привет, …"] and len(opened) == 1
        await user.quit()

        await open_the_servers()
        await user.click("Sign out")
        await user.sees("wants you to sign in")
        assert not keys and not list(data_directory().glob("sign-ins/*"))
