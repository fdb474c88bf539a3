"""Whatever a server refuses or sends, the chat goes on."""

import itertools
import time

import pytest
from PIL import Image

from support.model import Raw, answer, event, reads, refusal, writes
from ustav.core.history.events import Warned
from ustav.core.models import connection, stream_limits
from ustav.core.notices.chat import AnswerEmpty
from ustav.core.notices.models import StreamStalled, StreamTooLong


async def test_a_picture_that_the_server_refuses_is_left_out_from_then_on(agent, computer, model):
    computer.configure(model, {"vision": True})
    Image.new("RGB", (4, 4)).save(computer / "a.png")

    def unless_picture(sent):
        return refusal(400, "Images are not supported") if sent.pictures else answer()

    await agent.start(reads("a.png"), *[unless_picture] * 2)
    await model.settled()
    assert (await agent.start(*[unless_picture] * 2)).problem is None
    await model.settled()
    (request,) = await agent.turn()
    assert not request.pictures


async def test_a_message_that_the_server_refuses_does_not_lock_the_chat(agent, model):
    def unless_poison(sent):
        return refusal(400, "Content filter") if "poison" in sent.everything else answer()

    assert (await agent.start(unless_poison, text="poison")).problem
    assert (await agent.start(unless_poison, unless_poison)).problem is None
    assert "poison" not in (await agent.turn())[0].everything


@pytest.mark.parametrize("steps", [(), (reads("a"),)], ids=["at once", "after a call"])
async def test_roles_alternate_after_a_turn_that_broke_off(agent, computer, steps):
    computer.save({"a": "1"})
    await agent.start(*steps, refusal(401, "No."), text="first")
    (request,) = await agent.turn(text="second")
    pairs = set(itertools.pairwise(message["role"] for message in request.messages))
    assert not pairs & {("user", "user"), ("tool", "user")} and "first" in request.everything


async def test_an_empty_reply_after_a_call_is_asked_for_again_and_then_explained(agent, computer):
    computer.save({"a": "1"})
    assert len(await agent.turn(reads("a"), answer(""))) == 3
    await agent.start(reads("a"), answer(""), answer(""))
    assert isinstance((await agent.event(Warned)).problem, AnswerEmpty)


@pytest.mark.parametrize(
    ("on_disk", "typed"), [("a\u00a0b.txt", "a b.txt"), ("и\u0306.txt", "й.txt")], ids=ascii
)
async def test_a_name_is_found_as_it_is_typed(agent, computer, on_disk, typed):
    computer.save({on_disk: "old"})
    assert (await agent.results(reads(typed), writes(typed, "new")))[0] == "old"
    assert list(computer.contents()) == [on_disk] and computer.read(on_disk) == "new"


@pytest.mark.parametrize(
    "piece",
    [b"x" * 9999, event({"choices": [{"delta": {"reasoning_content": "x" * 999}}]})],
    ids=["one line", "chunks"],
)
async def test_a_stream_without_end_is_cut_at_a_limit(agent, monkeypatch, piece):
    monkeypatch.setattr(stream_limits, "MAX_REPLY_BYTES", 200_000)
    assert isinstance((await agent.start(Raw(itertools.repeat(piece)))).problem, StreamTooLong)
    await agent.turn()


@pytest.mark.parametrize(
    "ping", [b": ping\n\n", event({"choices": [{"delta": {}}]})], ids=["comments", "empty chunks"]
)
async def test_a_stream_of_pings_ends(agent, monkeypatch, ping):
    def pings():
        while True:
            time.sleep(0.01)
            yield ping

    monkeypatch.setattr(connection, "PING_PATIENCE", 0.001)
    assert isinstance((await agent.start(Raw(pings()))).problem, StreamStalled)
    await agent.turn()


@pytest.mark.parametrize(
    "steps", [[answer("poison")], [writes("a", "poison"), answer()]], ids=["text", "call"]
)
async def test_what_the_model_itself_said_does_not_lock_the_chat(agent, model, steps):
    def unless_poison(sent):
        return refusal(400, "Content filter") if "poison" in str(sent.body) else answer()

    await agent.turn(text="earliest")
    await agent.start(*steps)
    assert (await agent.start(unless_poison)).problem
    assert (await agent.start(*[unless_poison] * 5)).problem is None
    assert "earliest" in model.received[-1].everything
