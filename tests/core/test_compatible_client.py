import socket
import threading

import pytest

from support.model import Raw, Step, answer, event, refusal
from ustav.core.models import failures
from ustav.core.models.http import base_address
from ustav.core.models.messages import ReasoningDelta, TextDelta
from ustav.core.models.retries import Retrying
from ustav.core.notices.models import (
    AddressWithPassword,
    BadAddress,
    BadKey,
    NoFunds,
    NoToolSupport,
    RegionRefused,
    ServerBusy,
    ServerDown,
    ServerNotCompatible,
    ServerSilent,
    UnknownModel,
)
from ustav.core.notices.notice import Problem

END = event({"choices": [{"delta": {}, "finish_reason": "stop"}]})


def delta(**fields):
    return event({"choices": [{"delta": fields}]})


async def test_a_stream_split_at_every_byte_gives_the_same_text(agent):
    stream = b": ping\r\n\r\n" + delta(reasoning="думаю") + delta(content="При\u2028вет 😀") + END
    await agent.start(Raw([bytes([byte]) for byte in stream]))
    shown = [e for e in agent.events if isinstance(e, TextDelta | ReasoningDelta)]
    assert shown == [ReasoningDelta("думаю"), TextDelta("При\u2028вет 😀")]


async def test_calls_with_no_index_no_id_or_object_arguments_each_get_a_result(agent, computer):
    computer.save({"a": "A", "b": "B", "c": "C"})
    pieces = [
        delta(tool_calls=[{"id": "x", "function": {"name": "read_file", "arguments": '{"absolute_path"'}}]),
        delta(tool_calls=[{"function": {"arguments": ': "a"}'}}]),
        delta(
            tool_calls=[{"id": "y", "function": {"name": "read_file", "arguments": {"absolute_path": "b"}}}]
        ),
        delta(
            tool_calls=[
                {"index": 2, "function": {"name": "read_file", "arguments": '{"absolute_path": "c"}'}}
            ]
        ),
    ]
    assert await agent.results(Raw([*pieces, END])) == ["A", "B", "C"]


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (refusal(401, "bad key"), BadKey),
        (refusal(402, "pay"), NoFunds),
        (refusal(429, "insufficient_quota"), NoFunds),
        (refusal(403, "Country, region, or territory not supported"), RegionRefused),
        (refusal(404, "model 'x' not found"), UnknownModel),
        (refusal(400, "x does not support tools"), NoToolSupport),
        (Raw([b"<html>Sign in</html>"], kind="text/html"), ServerNotCompatible),
        (Raw([b"data: [1]\n\n"]), ServerNotCompatible),
        (Raw([b"data: {oops\n\n"]), ServerNotCompatible),
    ],
)
async def test_each_failure_is_told_apart(agent, model, reply, code):
    problem = (await agent.start(reply)).problem
    assert (type(problem), problem.values["address"]) == (code, model.address)


async def test_a_server_that_is_down_is_named(agent, computer, model):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        computer.configure(model, {"apiBase": address})
        problem = (await agent.start()).problem
    assert (type(problem), problem.values["address"]) == (ServerDown, address)


async def test_the_key_is_sent_and_never_shown(agent, computer, model, monkeypatch):
    computer.configure(model, {"apiKeyEnv": "THE_KEY"})
    model.key = "right-key"
    monkeypatch.setenv("THE_KEY", "wrong-key")
    problem = (await agent.start()).problem
    assert isinstance(problem, BadKey) and "Incorrect" in problem.detail and "wrong-key" not in problem.detail
    monkeypatch.setenv("THE_KEY", " right-key\n")
    assert (await agent.start(answer())).problem is None


async def test_loopback_does_not_go_through_the_proxy(agent, monkeypatch):
    monkeypatch.setenv("http_proxy", "http://127.0.0.1:9")
    monkeypatch.setenv("no_proxy", "")
    assert len(await agent.turn()) == 1


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (" http://localhost:1234/v1/ ", "http://localhost:1234/v1"),
        ("localhost:1234/v1", "http://localhost:1234/v1"),
        ("192.168.1.5:11434", "http://192.168.1.5:11434"),
        ("example.com/api/v1/chat/completions", "https://example.com/api/v1"),
    ],
)
def test_an_address_as_people_paste_it(typed, meant):
    assert base_address(typed) == meant


@pytest.mark.parametrize(
    "typed", ["", "ftp://example.com", "my server", "http://[", "http://localhost:99999"]
)
def test_what_is_no_address_is_refused(typed):
    with pytest.raises(Problem) as raised:
        base_address(typed)
    assert isinstance(raised.value.notice, BadAddress)


@pytest.mark.parametrize("index", [None, 0])
async def test_calls_that_share_an_index_are_told_apart_by_their_ids(agent, computer, index):
    computer.save({"a": "A", "b": "B"})
    calls = [
        {"index": index, "id": n, "function": {"name": "read_file", "arguments": {"absolute_path": n}}}
        for n in "ab"
    ]
    assert await agent.results(Raw([*(delta(tool_calls=[call]) for call in calls), END])) == ["A", "B"]


async def test_another_host_is_reached_through_the_systems_proxy(agent, computer, model, monkeypatch):
    for name, value in {"http_proxy": model.origin, "no_proxy": "", "NO_PROXY": ""}.items():
        monkeypatch.setenv(name, value)
    computer.configure(model, {"apiBase": "http://models.invalid/v1"})
    assert (await agent.turn())[0].headers["Host"] == "models.invalid"


async def test_a_silent_stream_is_given_up_and_tried_again(agent, computer, model):
    computer.configure(model, {"silenceSeconds": 1})
    await agent.turn(Step("HALF", pause=(never := threading.Event())))
    never.set()
    assert isinstance((await agent.event(Retrying)).why, ServerSilent)


@pytest.mark.parametrize(
    ("header", "seconds"), [("7", 7), ("Wed, 21 Oct 2015 07:28:00 GMT", 0), ("soon", None)]
)
def test_the_servers_wait_is_read(header, seconds):
    assert failures.refusal(429, "", {"retry-after": header}, "", "").wait == seconds


async def test_stop_ends_a_wait_and_a_very_long_one_is_not_begun(agent):
    def busy(seconds):
        return Raw([b"{}"], 429, "application/json", {"Retry-After": seconds})

    ended = agent.start(busy(100))
    assert (await agent.event(Retrying)).seconds == 100
    agent.chat.stop()
    assert (await ended).stopped
    assert isinstance((await agent.start(busy(3600))).problem, ServerBusy)


def test_a_password_in_an_address_is_refused_and_not_repeated():
    with pytest.raises(Problem) as raised:
        base_address("http://me:hunter2@127.0.0.1/v1")
    assert isinstance(raised.value.notice, AddressWithPassword) and "hunter2" not in str(raised.value)
