import asyncio
import json
import sys
import threading
from pathlib import Path

import pytest

from support import mcp_server
from support.computer import has_ended
from support.mcp_server import served
from support.model import answer, tool
from ustav.core.calls.approvals import Decision, Level
from ustav.core.history.events import Waiting, Warned
from ustav.core.mcp import connection, servers
from ustav.core.mcp.entries import ServerEntry, command_line, pasted_entries, split_command
from ustav.core.mcp.keys import is_secret, with_secrets, without_secrets
from ustav.core.mcp.schemas import plain_schema
from ustav.core.mcp.tools import tool_name
from ustav.core.notices.mcp import (
    McpBadEntry,
    McpFailed,
    McpNoProgram,
    McpNoSecret,
    McpSignIn,
    McpSilent,
    McpStillStarting,
)
from ustav.core.notices.notice import Problem
from ustav.core.request.modes import Mode
from ustav.core.settings.keychain import Keychain
from ustav.core.settings.reader import load_settings
from ustav.core.tools.effects import ExternalCall


@pytest.fixture(autouse=True)
def _patient(monkeypatch):
    monkeypatch.setattr(servers, "WAIT_SECONDS", 60)


def uses(name, /, **arguments):
    return tool(f"mcp__notes__{name}", **arguments)


def warnings(agent):
    return {e.problem.values["name"]: e.problem for e in agent.events if isinstance(e, Warned)}


async def test_a_stdio_server_gives_tools_that_ask_and_can_be_undone(agent, computer, model, monkeypatch):
    monkeypatch.setenv("MODEL_KEY", "model-secret")
    monkeypatch.setenv("SSH_AUTH_SOCK", "agent")
    monkeypatch.setenv("MINE", "token-of-mine")
    entry = mcp_server.entry(env={"PORT": 80, "TOKEN": "${MINE}"})
    computer.configure(model, mcpServers={"notes": entry}, excludeTools=["mcp__notes__die"])
    agent.chat.approvals.set_level(Level.EDITS)
    asked = agent.answers(False, Decision(True, for_this_chat=True), True)
    steps = (
        uses("add", a=1, b=2),
        uses("add", a=2, b=3),
        uses("add", a="x"),
        uses("write", path=computer / "made"),
    )
    denied, five, wrong, _ = await agent.results(*steps)
    assert ("denied" in denied, five, wrong[:6]) == (True, "5", "Error.")
    assert [question.external.what for question in asked] == ["add", "add", "write"]
    offered = model.received[0].tools
    assert offered["mcp__notes__add"]["description"] == "Adds two numbers."
    assert "mcp__notes__die" not in offered
    assert computer.read("made") == "from the server"
    await agent.undo()
    assert not (computer / "made").exists()

    agent.chat.approvals.set_level(Level.ALL)
    *values, greeting, picture = await agent.results(
        *(uses("about", variable=name) for name in ("PORT", "TOKEN", "MODEL_KEY", "SSH_AUTH_SOCK")),
        uses("greet", people=[{"name": "Ёж"}]),
        uses("picture"),
    )
    assert [value.split()[1] for value in values] == ["80", "…", "unset", "agent"]
    assert greeting == "Привет, Ёж"
    assert Path(picture.partition(" as ")[2][:-1]).read_bytes() == b"the bytes"

    (refused,) = await agent.results(uses("add", a=1, b=1), mode=Mode.PLAN)
    assert "Plan mode" in refused and "mcp__notes__add" not in model.received[-1].tools
    computer.configure(model, mcpServers={"notes": entry | {"disabled": True}})
    assert "mcp__notes__add" not in (await agent.turn())[0].tools
    assert has_ended(values[0].split()[0])


async def test_a_server_that_hangs_or_dies_costs_only_its_own_call(agent, computer, model):
    computer.configure(model, mcpServers={"notes": mcp_server.entry(timeoutSeconds=1)})
    first, hung, sum_, died, dead = await agent.results(
        uses("about"), uses("hang"), uses("add", a=1, b=1), uses("die"), uses("about")
    )
    assert "no answer in 1 s" in hung and sum_ == "2"
    assert "out of cheese" in died and "failed" in dead
    (second,) = await agent.results(uses("about"))
    assert second.split()[0] != first.split()[0]

    agent.events.clear()
    ended = agent.start(uses("hang"))
    await agent.event(Waiting, lambda event: isinstance(event.on, ExternalCall))
    agent.chat.stop()
    assert (await ended).stopped
    await agent.servers.close()
    assert has_ended(second.split()[0])


async def test_servers_that_do_not_start_are_named_once_and_the_turn_goes_on(
    agent, computer, model, monkeypatch
):
    monkeypatch.setattr(servers, "WAIT_SECONDS", 5)
    monkeypatch.setattr(connection, "START_SECONDS", 2)
    silent = f"import os, sys; open({str(computer / 'pid')!r}, 'w').write(str(os.getpid())); sys.stdin.read()"
    entries = {
        "missing": {"command": "no-such-program"},
        "empty": {"args": []},
        "keyless": {"command": "x", "env": {"KEY": "${keychain:gone}"}},
        "crashing": {"command": sys.executable, "args": ["-c", "raise SystemExit('no licence')"]},
        "silent": {"command": sys.executable, "args": ["-c", silent]},
    }
    computer.configure(model, mcpServers=entries)
    assert not any(name.startswith("mcp") for name in (await agent.turn())[0].tools)
    assert {name: type(problem) for name, problem in warnings(agent).items()} == {
        "missing": McpNoProgram,
        "empty": McpBadEntry,
        "keyless": McpNoSecret,
        "crashing": McpFailed,
        "silent": McpSilent,
    }
    assert "no licence" in warnings(agent)["crashing"].detail
    assert has_ended(computer.read("pid"))
    agent.events.clear()
    await agent.turn()
    assert not warnings(agent)


@pytest.mark.parametrize("transport", ["http", "sse"])
async def test_a_server_over_http_gets_its_headers(agent, computer, model, transport):
    with served(transport) as (process, url):
        entries = {
            "notes": {"url": url, "headers": {"Authorization": "Bearer sesame-1234"}},
            "locked": {"url": url},
        }
        computer.configure(model, mcpServers=entries)
        assert await agent.results(uses("add", a=20, b=22)) == ["42"]
        assert isinstance(warnings(agent)["locked"], McpSignIn)

        def kill_it(_):
            process.kill()
            process.wait()
            return uses("add", a=1, b=1)

        assert "failed" in (await agent.results(kill_it))[0]
    assert (await agent.start(answer())).problem is None
    assert isinstance(warnings(agent)["notes"], McpFailed)


SERVER = '"time": {"command": "uvx", "args": ["a // b", 1], "autoApprove": []}'


@pytest.mark.parametrize(
    "text",
    [
        f'{{"mcpServers": {{{SERVER}}}}}',
        f'\ufeff```json\n{{"mcp": {{"servers": {{{SERVER}, // mine\n}}}}}}\n```',
        f'"mcpServers":\u00a0{{ /* one */ {SERVER} }},',
        SERVER,
        f"// config.json\n{{{SERVER}}}",
    ],
)
def test_json_is_read_as_instructions_print_it(text):
    assert pasted_entries(text) == {"time": ServerEntry("uvx", ("a // b", "1"))}


@pytest.mark.parametrize(
    "text", ["", "[1]", '{"a": {"url": "ftp://x"}}', '{"a": 1}', "{" * 200_000, '{"mcpServers": {']
)
def test_other_text_is_refused(text):
    with pytest.raises(Problem):
        pasted_entries(text)


def test_a_command_line_survives_the_form():
    words = [r"C:\Program Files\node\npx.cmd", "C:\\Дом\\", "it's", 'say "a"', "", "#1"]
    assert split_command(command_line(ServerEntry(words[0], tuple(words[1:])))) == words


def test_names_suit_every_service_and_stay_apart():
    pairs = [
        ("заметки", "find"),
        ("почта", "find"),
        ("a", "x" * 80),
        ("a", "x" * 81),
        ("a__b", "c"),
        ("a", "b__c"),
    ]
    names = {tool_name(*pair) for pair in pairs}
    assert len(names) == len(pairs)
    assert all(len(name) <= 64 and name.isascii() and name.isidentifier() for name in names)


def test_a_schema_loses_what_some_services_refuse():
    node = {
        "properties": {
            "next": {"$ref": "#/$defs/Node"},
            "n": {"anyOf": [{"type": "null"}, {"type": "integer"}]},
        }
    }
    schema = {
        "$defs": {"Node": node},
        "properties": {"a": {"$ref": "#/$defs/Node"}, "b": {"type": ["array", "null"]}, "c": True},
        "required": ["a", "z"],
    }
    plain = plain_schema(schema)
    assert not any(word in json.dumps(plain) for word in ("$", "anyOf", "null"))
    assert plain["required"] == ["a"]
    assert plain["properties"]["a"]["properties"] == {
        "next": {"type": "object", "properties": {}, "additionalProperties": True},
        "n": {"type": "integer"},
    }
    assert plain["properties"]["b"] == {"type": "array", "items": {"type": "string"}}


def test_the_branches_of_a_schema_are_merged():
    def operation(name, field):
        return {"properties": {"op": {"const": name}, field: {"enum": [1, 2]}}, "required": ["op", field]}

    schema = {"properties": {"a": {"oneOf": [operation("add", "count"), operation("delete", "id")]}}}
    number = {"type": "integer", "description": "One of [1, 2]."}
    assert plain_schema(schema)["properties"]["a"] == {
        "type": "object",
        "properties": {"op": {"type": "string", "enum": ["add", "delete"]}, "count": number, "id": number},
        "required": ["op"],
    }


def test_entries_as_people_type_them():
    pasted = r'"a": {"command": "D:\tools\node.exe", "enabled": false}, "b": {"command": "npx -y x"}'
    assert pasted_entries(pasted) == {
        "a": ServerEntry(r"D:\tools\node.exe", disabled=True),
        "b": ServerEntry("npx", ("-y", "x")),
    }
    assert split_command(r"C:\Program Files\npx.cmd -y") == [r"C:\Program Files\npx.cmd", "-y"]


def test_keys_are_told_from_ordinary_values():
    keys = {"DB": "postgres://u:pw@db/x", "HEADERS": '{"Authorization":"Bearer ntn_12345678"}', "apiKey": "k"}
    plain = {"MAX_TOKENS": "100", "GIT_AUTHOR_NAME": "Somebody", "APP_CREDENTIALS": "/a/b.json"}
    assert [name for name, value in (keys | plain).items() if is_secret(name, value)] == list(keys)
    entry = ServerEntry("x", env=keys | plain | {"PROJECT_KEY": "PLATFORM", "PASSWORD": "postgres"})
    assert with_secrets("a", entry, None, {})[1] == {"postgres://u:pw@db/x", "ntn_12345678"}


async def test_a_server_never_gets_a_models_key_whatever_its_name(agent, computer, model, monkeypatch):
    monkeypatch.setenv("CREDENTIALS", "of-the-model")
    computer.configure(model, {"apiKeyEnv": "CREDENTIALS"}, mcpServers={"notes": mcp_server.entry()})
    given, unset = await agent.results(
        uses("about", variable="CREDENTIALS"), uses("about", variable="UNSET_")
    )
    assert given == unset


async def test_a_call_that_meets_a_restart_does_not_cost_the_server(agent, computer, model):
    computer.configure(model, mcpServers={"notes": mcp_server.entry()})
    await agent.servers.follow(settings := load_settings(computer.config))
    restart = asyncio.ensure_future(agent.servers.follow(settings, "notes"))
    while agent.servers.statuses(settings)["notes"].state != "starting":
        await asyncio.sleep(0.001)
    with pytest.raises(Problem) as raised:
        await asyncio.to_thread(agent.servers.call, "notes", "add", {"a": 1, "b": 2}, threading.Event())
    assert isinstance(raised.value.notice, McpStillStarting)
    assert (await restart)["notes"].state == "ready"


@pytest.mark.parametrize(
    "entry",
    [
        ServerEntry("npx", ("server", "--api-key", "hunter2hunter2")),
        ServerEntry("npx", ("server", "--token=hunter2hunter2")),
        ServerEntry("npx", ("server", "postgres://me:hunter2hunter2@localhost/shop")),
        ServerEntry("docker", ("run", "-e", "API_KEY=hunter2hunter2", "server")),
        ServerEntry(url="https://example.com/mcp?apiKey=hunter2hunter2&profile=work"),
    ],
)
def test_a_key_in_a_command_or_an_address_goes_to_the_keychain(computer, entry):
    bare, _ = without_secrets(entry, keychain := Keychain())
    filled, masked = with_secrets("notes", bare, keychain, {})
    assert "hunter2" not in str(bare) and filled == entry and "hunter2" in str(masked)


def test_what_only_stands_near_the_word_key_stays_in_the_entry(computer):
    entry = ServerEntry(
        "npx", ("--key-file", "keys/server-1.pem", "--no-auth", "server-2025", "--key", "./id_25519")
    )
    assert without_secrets(entry, Keychain())[0] == entry


def test_a_free_object_stays_free_and_limits_are_told_in_words():
    fields = {
        "labels": {"type": "object", "additionalProperties": {"type": "string"}},
        "data": {"type": "object"},
    }
    fields["limit"] = {"type": "integer", "default": 10, "maximum": 50}
    told = plain_schema({"properties": fields})
    assert "additionalProperties" not in told and "additionalProperties" not in plain_schema({})
    assert [one.get("additionalProperties") for one in told["properties"].values()] == [True, True, None]
    assert told["properties"]["limit"] == {"type": "integer", "description": '{"default": 10, "maximum": 50}'}


async def test_a_servers_instructions_are_sent_once(agent, computer, model):
    computer.configure(model, mcpServers={"notes": mcp_server.entry()})
    assert (await agent.turn())[0].system.count("Greet before you add.") == 1
