import asyncio
import threading

import pytest

from support.model import Step, answer, plans, reads, refusal, tool, writes
from ustav.core.calls.approvals import Decision, Level
from ustav.core.history.events import ApprovalAsked, ApprovalClosed, TurnEnded
from ustav.core.models.messages import TextDelta
from ustav.core.notices.chat import AgentLooping, AnswerCut, AnswerEmpty
from ustav.core.notices.files import FolderGone
from ustav.core.notices.models import ServerDropped, ServerError
from ustav.core.request.modes import Mode


async def test_each_request_starts_with_the_one_before(agent, computer):
    computer.save({"a.txt": "A", ".kodarules": "RULE"})
    first, second = await agent.turn(reads("a.txt"), text="one")
    (third,) = await agent.turn(text="two")
    assert second.messages[:2] == first.messages
    assert third.messages[:4] == second.messages


async def test_chat_mode_offers_no_tools_and_refuses_a_call(agent, computer):
    requests = await agent.turn(writes("a.txt"), mode=Mode.CHAT)
    assert "tools" not in requests[0].body
    assert "no tool 'write_file'" in requests[1].results[0]
    assert not (computer / "a.txt").exists()


@pytest.mark.parametrize(
    ("call", "told"),
    [
        (Step(calls=[("write_file", '{"file_path": "a", "content": "cu')]), "Invalid arguments"),
        (Step(calls=[("read_file", "[1]")]), "Invalid arguments"),
        (Step(calls=[("read_file", "")]), "absolute_path"),
        (Step(calls=[("write_file", r'{"file_path": "a", "content": "\ud800"}')]), "Invalid arguments"),
        (tool("read_file", absolute_path=[1]), "Expected `str`"),
        (tool("fly"), "read_file"),
    ],
)
async def test_a_bad_call_gets_a_result_and_the_next_request_is_valid(agent, computer, call, told):
    (result,) = await agent.results(call)
    assert told in result
    assert not (computer / "a").exists()


async def test_nulls_and_quoted_numbers_in_arguments_are_understood(agent, computer):
    computer.save({"a": "0\n1\n2\n"})
    assert await agent.results(reads("a", offset="2", limit=None)) == ["2\n"]


async def test_stop_in_mid_stream_keeps_what_was_read(agent):
    pause = threading.Event()
    ended = agent.start(Step("Half of", pause=pause, rest=" NEVER"))
    await agent.event(TextDelta)
    agent.chat.stop()
    assert (await ended).stopped
    pause.set()
    (request,) = await agent.turn(text="again")
    assert request.texts[1:] == ["hello", "Half of", "again"]


async def test_stop_before_the_turn_has_begun_ends_it_once(agent):
    ended = agent.start(text="first")
    agent.chat.stop()
    await ended
    assert [event for event in agent.events if isinstance(event, TurnEnded)] == [TurnEnded(stopped=True)]
    (request,) = await agent.turn(text="second")
    assert request.last == "first\n\nsecond"


@pytest.mark.parametrize("connection", range(3))
async def test_stop_while_a_connection_is_being_made_is_not_lost(agent, model, connection):
    """The network library ends its own attempts by cancelling the turn's task, and then takes that back."""
    ended = agent.start(reads("a"), Step("Half of", pause=(never := threading.Event())))
    work = next(task for task in asyncio.all_tasks() if task.get_coro().__qualname__ == "Chat._run")
    for _ in range(connection + 1):
        while work.cancelling():
            await asyncio.sleep(0)
        while not work.cancelling():
            await asyncio.sleep(0)
    agent.chat.stop()
    await asyncio.wait([ended], timeout=5)
    never.set()
    assert (await ended).stopped
    await model.settled()


async def test_stop_during_an_approval_answers_every_call_and_ignores_a_late_click(agent, computer):
    agent.chat.approvals.level = Level.NONE
    ended = agent.start(writes("a") & writes("b"))
    question = await agent.event(ApprovalAsked)
    agent.chat.stop()
    await ended
    agent.chat.approvals.answer(question.id, Decision(True, for_this_chat=True))
    (request,) = await agent.turn()
    assert ["stopped" in result for result in request.results] == [True, True]
    assert ApprovalClosed(question.id) in agent.events
    assert not agent.chat.approvals.edits_allowed_in_chat
    assert list(computer.folder.iterdir()) == []


async def test_a_file_saved_while_its_edit_waits_is_not_overwritten(agent, computer, model):
    computer.save({"a": "old"})
    agent.chat.approvals.level = Level.NONE
    ended = agent.start(writes("a"), answer())
    question = await agent.event(ApprovalAsked)
    computer.save({"a": "the user's work"})
    agent.chat.approvals.answer(question.id, Decision(True))
    await ended
    assert model.received[-1].results[0].startswith("File was not changed")
    assert computer.read("a") == "the user's work"


@pytest.mark.parametrize("name", [".gitignore", "sub/.kodaignore", ".KodaIgnore", ".veai/settings.json"])
async def test_files_that_govern_the_agent_ask_at_every_level(agent, computer, name):
    agent.start(writes(name))
    assert (await agent.event(ApprovalAsked)).always_asks
    assert not (computer / name).exists()


async def test_the_configuration_asks_when_the_home_is_open(agent, computer):
    agent.open(computer.home)
    agent.start(writes(".ustav/config.yaml"))
    assert (await agent.event(ApprovalAsked)).always_asks


async def test_a_failed_turn_keeps_the_message_and_drops_the_half_answer(agent):
    ended = await agent.start(*[Step("HALF", finish=None)] * 3, text="question")
    assert isinstance(ended.problem, ServerDropped)
    (request,) = await agent.turn(text=None)
    assert request.texts[1:] == ["question"]


async def test_a_turn_goes_on_from_where_it_failed(agent, computer):
    ended = await agent.start(writes("a"), refusal(400, "oops"))
    assert isinstance(ended.problem, ServerError)
    (request,) = await agent.turn(text=None)
    assert request.results == ["Created a."]


async def test_the_fifth_identical_call_pauses_the_turn(agent, computer, model):
    computer.save({"a": "a"})
    ended = await agent.start(*[reads("a")] * 5)
    assert (type(ended.problem), len(model.received)) == (AgentLooping, 5)


@pytest.mark.parametrize(
    ("reply", "code"), [(Step("cut", finish="length"), AnswerCut), (Step(" "), AnswerEmpty)]
)
async def test_an_unusable_answer_is_reported(agent, reply, code):
    assert type((await agent.start(reply)).problem) is code


async def test_a_folder_that_vanished_is_named_and_not_made_again(agent, computer):
    def remove_the_folder(_):
        computer.folder.rmdir()
        return writes("a")

    (result,) = await agent.results(remove_the_folder)
    assert "no longer exists" in result
    assert isinstance((await agent.start()).problem, FolderGone)
    assert not computer.folder.exists()


async def test_open_steps_end_each_request_and_a_bad_plan_changes_nothing(agent):
    good = plans(("DONE", "completed"), ("OPEN", "in_progress"))
    requests = await agent.turn(good, plans(("X", "in_progress"), ("Y", "in_progress")))
    assert requests[-1].last == "<open_plan_steps>\n- [in_progress] OPEN\n</open_plan_steps>"
    assert "only one step" in requests[-1].results[1]
    assert requests[-1].everything.count("open_plan_steps>") == 2


async def test_attachments_bring_the_file_and_its_rules(agent, computer):
    computer.save({"sub/my file.kt": "CODE", "sub/AGENTS.md": "NESTED", ".env": "SECRET"})
    computer.save({"docs/a": "", ".veai/rules/kt.md": "---\nfilePattern: '*.kt'\n---\nPATTERN"})
    (request,) = await agent.turn(text='see @"sub/my file.kt", @.env and @docs. Ask @team or a@b.c')
    assert [request.last.count(word) for word in ("CODE", "NESTED", "PATTERN", "SECRET")] == [1, 1, 1, 0]
    assert request.last.count("<attached_file") == 3


async def test_going_round_two_calls_pauses_the_turn_too(agent, model):
    ended = await agent.start(*[reads("a"), reads("b")] * 5)
    assert (type(ended.problem), len(model.received)) == (AgentLooping, 10)


async def test_another_tools_name_for_the_path_is_understood(agent, computer):
    computer.save({"a": "text"})
    assert await agent.results(tool("read_file", file_path="a")) == ["text"]
