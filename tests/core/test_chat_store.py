import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from support.agent import Agent
from support.documents import picture
from support.model import (
    Step,
    answer,
    lists,
    plans,
    reads,
    reads_many,
    refusal,
    replaces,
    runs,
    searches,
    writes,
)
from ustav.core.history.entries import Asked
from ustav.core.history.replay import page_start, replay
from ustav.core.notices.chat import StoreDamaged, StoreFailed, StoreNewer
from ustav.core.notices.notice import Problem
from ustav.core.request.modes import Mode
from ustav.core.store import database
from ustav.core.store.chats import delete_chat, list_chats, rename_chat


@pytest.fixture
def window(computer, model, runner):
    """Another copy of the program, on the same store."""
    opened = []

    async def open_one(latest=True):
        opened.append(agent := Agent(computer, model))
        if latest:
            await agent.chat.load((await list_chats(agent.database, computer.folder))[0].id)
        return agent

    yield open_one
    for agent in opened:
        runner.run(agent.close())


async def titles(agent, query=""):
    return [
        chat.title
        for chat in await list_chats(agent.database, agent.chat.catalogue.workspace.folders[0], query)
    ]


async def do_everything(agent, computer, model):
    computer.configure(model, {"vision": True}, rules=[{"rule": "Be brief", "note": {1: b"odd"}}])
    computer.save({"sub/KODA.md": "Nested", "sub/a": "one\n", "p.png": picture((2, 2))})
    looks = lists() & reads("sub/a") & reads_many("sub") & searches("one") & reads("missing") & reads("p.png")
    changes = replaces("sub/a", "one", "два") & runs("mkdir made") & plans(("Step", "pending"))
    await agent.turn(Step("Looking", looks.calls, "Thinking"), changes, text="Первый вопрос @sub/a")
    await agent.undo()
    model.will(answer("Summary"))
    await agent.chat.compress(Mode.AGENT)
    await agent.start(refusal(401, "no"), text="Second")


async def test_a_reopened_chat_is_the_same_chat(agent, computer, model, window):
    await do_everything(agent, computer, model)
    assert (await window()).chat.history == agent.chat.history


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
async def test_a_file_name_that_is_not_unicode_is_stored(agent, computer, window):
    computer.save({os.fsdecode(b"\xef\xf0.txt"): "text"})
    await agent.turn(lists(), reads_many("*"))
    assert agent.told == [] and (await window()).chat.history == agent.chat.history


@pytest.mark.parametrize("size", [1, 4, 100])
async def test_pages_replay_each_message_card_and_ending_once(agent, computer, model, size):
    await do_everything(agent, computer, model)
    history, events, end = agent.chat.history, [], len(agent.chat.history)
    while end:
        start = page_start(history, end, size)
        events[:0], end = replay(history, start, end, running=False), start

    def lasting(events):
        names = ("CallFinished", "Compacted", "TurnEnded", "ReasoningDelta")
        kept = (e for e in events if type(e).__name__ in names or getattr(e, "message", None))
        # The date and the folder's map join the message after it has been shown.
        return [
            (event.message.text, event.turn) if hasattr(event, "message") else event
            for event in kept
            if not getattr(event, "aside", False)
        ]

    assert lasting(events) == lasting(agent.events)


async def test_search_knows_russian_case_and_endings(agent, window):
    await agent.start(answer("Срок — в ДОГОВОРЕ поставки"), text="Где ещё срок?")
    await (await window(latest=False)).turn(text="100% invoices")
    for query in ("договоры", "ЕЩЕ поставка"):
        assert await titles(agent, query) == ["Где ещё срок?"]
    assert await titles(agent, "invoice") == await titles(agent, "%") == ["100% invoices"]
    assert await titles(agent, "договор invoice") == await titles(agent, "' OR 1 --") == []
    await rename_chat(agent.database, agent.chat.recorder.chat, " Аренда\n")
    await agent.turn()
    assert await titles(agent, "аренды") == ["Аренда"]


async def test_deleting_takes_the_requests_too(agent):
    await agent.turn(text="A private matter")
    await delete_chat(agent.database, agent.chat.recorder.chat)
    assert await titles(agent) == []
    assert await agent.database.run(lambda c: c.execute("SELECT count(*) FROM requests").fetchone()) == (0,)


async def test_two_windows_on_one_chat_both_keep_their_turns(agent, window):
    await agent.turn(text="Shared")
    other = await window()
    await agent.turn(text="Mine")
    await other.turn(text="Theirs")
    assert (await window()).chat.history == other.chat.history
    assert await titles(agent, "Mine") == await titles(agent, "Theirs") == ["Shared"]
    first = next(entry for entry in other.chat.history if isinstance(entry, Asked))
    assert (await other.chat.recorder.request(first.id)).parts[-1].text == "Shared"


async def test_a_resent_message_replaces_one_answer_and_branches_off_more(agent, computer):
    await agent.turn(text="Frist")
    assert not agent.chat.rewind(0)
    await agent.turn(writes("a"), text="First")
    assert await titles(agent) == ["First"]
    assert agent.chat.rewind(0)
    (sent,) = await agent.turn(text="Other")
    assert await titles(agent) == ["Other", "First"] and "First" not in sent.everything


async def test_a_file_that_is_no_store_is_set_aside(agent):
    agent.database.path.parent.mkdir(parents=True)
    agent.database.path.write_bytes(b"rubbish" * 1000)
    await agent.turn(text="New")
    (told,) = agent.told
    assert isinstance(told, StoreDamaged) and Path(told.values["path"]).read_bytes() == b"rubbish" * 1000
    assert await titles(agent) == ["New"]


async def test_whole_chats_are_rescued_from_a_damaged_store(computer, model, window):
    for text in ("Whole", "Hit " + "x" * 50_000):
        writer = Agent(computer, model)
        await writer.turn(text=text)
        await writer.close()
    data = bytearray(writer.database.path.read_bytes())
    page = data.index(b"x" * 4092) // 4096 * 4096
    data[page : page + 4096] = b"\xff" * 4096
    writer.database.path.write_bytes(data)
    reader = await window(latest=False)
    assert await titles(reader, "whole") == ["Whole"]
    assert [(type(told), told.values["count"]) for told in reader.told] == [(StoreDamaged, 1)]


async def test_a_newer_store_is_not_written_to(agent):
    agent.database.path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(agent.database.path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = agent.database.path.read_bytes()
    await agent.turn(text="For now")
    assert [type(told) for told in agent.told] == [StoreNewer] and await titles(agent) == ["For now"]
    assert agent.database.path.read_bytes() == before


async def test_an_upgrade_keeps_a_backup_and_is_all_or_nothing(agent, window, monkeypatch):
    await agent.turn(text="Old")
    first, add = database.MIGRATIONS, "ALTER TABLE chats ADD COLUMN pinned"
    monkeypatch.setattr(database, "MIGRATIONS", (*first, (add, "NOT SQL")))
    with pytest.raises(Problem, match="store_failed"):
        await window()
    monkeypatch.setattr(database, "MIGRATIONS", (*first, (add,)))
    assert (await window()).chat.history == agent.chat.history
    assert agent.database.path.with_name(f"chats-format-{len(first)}.sqlite").exists()


async def test_a_full_disk_is_told_once_and_the_chat_is_saved_when_there_is_room(agent, window):
    await agent.turn()
    await agent.database.run(lambda connection: connection.execute("PRAGMA max_page_count = 1").fetchall())
    await agent.turn(text="word " * 9000)
    assert [type(told) for told in agent.told] == [StoreFailed]
    await agent.database.run(
        lambda connection: connection.execute("PRAGMA max_page_count = 99999").fetchall()
    )
    await agent.turn()
    assert (await window()).chat.history == agent.chat.history


async def test_stop_at_every_event_leaves_a_chat_that_opens_and_goes_on(computer, model, window):
    computer.save({"a": "a"})
    for stop_at in range(1, 100):
        agent = await window(latest=False)
        agent.on_event = lambda agent=agent, stop_at=stop_at: (
            len(agent.events) == stop_at and agent.chat.stop()
        )
        first = Step("Reading", (reads("a") & writes("b", str(stop_at))).calls, "Thinking")
        ended = await agent.start(
            refusal(503, "busy"), first, runs("echo 1"), answer(), text=f"Task {stop_at}"
        )
        assert [type(event).__name__ for event in agent.events].count("TurnEnded") == 1
        await model.settled()
        reopened = await window()
        assert (
            reopened.chat.history == agent.chat.history and reopened.chat.history[0].text == f"Task {stop_at}"
        )
        await reopened.turn(text=None if stop_at % 2 else "Next")
        if not ended.stopped:
            break
    assert 15 < stop_at < 99


async def test_an_answer_is_kept_if_none_comes_in_its_place(agent):
    await agent.start(answer("Precious"))
    agent.chat.rewind(0)
    await agent.start(refusal(402, "pay"))
    assert await titles(agent, "precious") == ["hello"]


async def test_a_branch_that_could_not_be_saved_at_first_leaves_the_original_whole(agent):
    await agent.turn(text="First")
    await agent.turn(text="Second")
    agent.chat.rewind(0)
    await agent.database.run(lambda connection: connection.execute("PRAGMA max_page_count = 1").fetchall())
    await agent.turn(text="word " * 9000)
    await agent.database.run(
        lambda connection: connection.execute("PRAGMA max_page_count = 99999").fetchall()
    )
    await agent.turn()
    assert await titles(agent, "second") == ["First"] and len(await titles(agent)) == 2


async def test_a_damaged_title_costs_one_letter(agent):
    await agent.turn()
    await agent.database.run(
        lambda c: c.execute("UPDATE chats SET title = CAST(x'41ff' AS TEXT)").rowcount, True
    )
    assert await titles(agent) == ["A\ufffd"]
