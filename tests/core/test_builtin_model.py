"""These run the real llama.cpp in its child process."""

import signal

import gguf
import httpx
import psutil
import pytest

from support.agent import Agent
from support.tiny_model import builtin, write_tiny_model
from ustav.core.history.entries import UserMessage
from ustav.core.models.builtin.families import family_of
from ustav.core.models.builtin.runtime import Runtime, explain_exit
from ustav.core.models.messages import Form, Message, Progress, Request
from ustav.core.notices.chat import MessageFillsContext
from ustav.core.notices.models import (
    ModelCrashed,
    ModelDamaged,
    ModelFileMissing,
    ModelNoMemory,
    ModelOldProcessor,
    NoToolSupport,
)
from ustav.core.request.modes import Mode
from ustav.core.settings.schema import ModelSettings


@pytest.fixture
def tiny(computer):
    path = write_tiny_model(computer / "~/малая модель.gguf")
    computer.configure(models=builtin(path))
    return path


@pytest.fixture
def agent(computer, runner):
    made = Agent(computer, None)
    yield made
    runner.run(made.close())
    assert not psutil.Process().children()


async def test_it_starts_at_first_use_shows_progress_and_stays_loaded(agent, tiny):
    assert not psutil.Process().children()
    for _ in range(2):
        assert (await agent.start(mode=Mode.CHAT)).problem is None
        assert agent.chat.history[-2].text == "OK"
    progress = [event for event in agent.events if isinstance(event, Progress)]
    loading = [event.done for event in progress if event.stage == "loading"]
    assert loading.count(0) == 1 and loading == sorted(loading)
    assert any(0 < event.done < event.total for event in progress if event.stage == "reading")


async def test_it_listens_on_loopback_behind_a_key_that_is_not_on_show(agent, tiny):
    await agent.start(mode=Mode.CHAT)
    (child,) = psutil.Process().children()
    (socket,) = [c.laddr for c in child.net_connections() if c.status == psutil.CONN_LISTEN]
    assert socket.ip == "127.0.0.1"
    assert child.cmdline()[-1] == "--serve-builtin-model"
    async with httpx.AsyncClient(trust_env=False) as client:
        response = await client.post(f"http://127.0.0.1:{socket.port}/v1/chat/completions", json={})
    assert response.status_code == 401


async def test_it_starts_again_after_it_was_killed(agent, tiny):
    await agent.start(mode=Mode.CHAT)
    (child,) = psutil.Process().children()
    child.terminate()
    first = (await agent.start(mode=Mode.CHAT)).problem
    assert first is None or isinstance(first, ModelCrashed)
    assert (await agent.start(mode=Mode.CHAT)).problem is None


async def test_a_template_without_tools_is_reported(agent, tiny):
    assert isinstance((await agent.start(text="Run the tests")).problem, NoToolSupport)


async def test_a_request_too_long_for_the_model_is_reported(agent, tiny):
    ended = await agent.start(text="x" * 5000, mode=Mode.CHAT)
    assert isinstance(ended.problem, MessageFillsContext)


@pytest.mark.parametrize(
    "damage", [lambda data: data[: len(data) // 2], lambda data: data[:40], lambda _: b"<html>"]
)
async def test_a_damaged_file_is_reported(agent, tiny, damage):
    tiny.write_bytes(damage(tiny.read_bytes()))
    assert isinstance((await agent.start()).problem, ModelDamaged)


async def test_a_missing_file_is_reported(agent, tiny):
    tiny.unlink()
    assert isinstance((await agent.start()).problem, ModelFileMissing)


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_AS"), reason="needs a limit on a process's memory")
async def test_too_little_memory_is_reported(agent, computer):
    path = write_tiny_model(computer / "~/m.gguf", context=2**30)
    computer.configure(models=[builtin(path)[0] | {"contextLength": 2**30}])
    me = psutil.Process()
    limits = me.rlimit(psutil.RLIMIT_AS)
    me.rlimit(psutil.RLIMIT_AS, (me.memory_info().vms + (8 << 30), limits[1]))  # The child inherits it.
    try:
        assert isinstance((await agent.start()).problem, ModelNoMemory)
    finally:
        me.rlimit(psutil.RLIMIT_AS, limits)


@pytest.mark.parametrize(
    ("status", "code"),
    [
        (-signal.SIGILL, ModelOldProcessor),
        (0xC000001D, ModelOldProcessor),
        (-9, ModelNoMemory),
    ],
)
def test_how_the_process_died_tells_why(computer, status, code):
    assert type(explain_exit(status, "", computer.home).notice) is code


async def test_the_compatible_provider_works_with_a_real_llama_cpp(agent, computer, tiny, monkeypatch):
    runtime = Runtime()
    server = (await runtime.load(tiny, 2048)).server
    monkeypatch.setenv("THE_KEY", (await server.headers())["Authorization"].removeprefix("Bearer "))
    model = {"name": "a", "provider": "openai-compatible", "model": "a", "apiKeyEnv": "THE_KEY"}
    computer.configure(models=[model | {"apiBase": server.address}])
    ended = await agent.start(mode=Mode.CHAT)
    await runtime.stop()
    assert ended.problem is None and agent.chat.history[-2].text == "OK"
    assert agent.chat.client.facts.context_length == 2048


def tokens_to_read(agent):
    return next(e.total for e in reversed(agent.events) if isinstance(e, Progress) and e.stage == "reading")


async def test_what_is_read_ahead_is_not_read_again_even_after_a_restart(agent, computer, tiny):
    computer.save({".kodarules": "A long rule. " * 100})
    await agent.start(mode=Mode.CHAT)
    unprepared = tokens_to_read(agent)
    for reads_ahead in (True, False):
        await agent.providers.release_builtin()
        agent.chat.history.clear()
        if reads_ahead:
            await agent.chat.read_ahead(UserMessage("hel"), Mode.CHAT, lambda _: None)
            assert not agent.chat.history
        await agent.start(mode=Mode.CHAT)
        assert 0 < tokens_to_read(agent) < unprepared / 10


async def test_a_second_message_reads_only_itself_under_a_rule_for_each_message(agent, computer, tiny):
    computer.configure(models=builtin(tiny), rules=[{"rule": "Be kind.", "strictness": "user-message"}])
    await agent.start(text="long " * 200, mode=Mode.CHAT)
    await agent.start(text="short", mode=Mode.CHAT)
    assert tokens_to_read(agent) < 120


@pytest.mark.parametrize("choice", ['«да» "so"\\', "a\tb", "😀"])
async def test_a_reply_is_held_to_its_form(agent, tiny, choice):
    client = await agent.providers.client(ModelSettings("Tiny", "builtin", str(tiny)))
    reply = await client.complete(Request((Message("user", "?"),), (), Form((choice,))), lambda _: None)
    assert reply.text == choice


@pytest.mark.parametrize(
    ("architecture", "template", "temperature"),
    [("llama", "", 0.3), ("qwen35", "{% if true %}", 0.7), ("smollm3", "<tool_call>", 0.6)],
)
def test_a_family_is_known_by_its_file(computer, architecture, template, temperature):
    writer = gguf.GGUFWriter(path := computer.home / "any name.gguf", architecture)
    writer.add_chat_template("{% if loop.index0 > ns.last_query_index %}")
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()
    family = family_of(path)
    assert template in family.template and bool(template) == bool(family.template)
    assert family.sampling["temp"] == temperature
