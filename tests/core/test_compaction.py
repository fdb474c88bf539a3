import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.agent import Agent
from support.documents import picture
from support.model import Step, answer, plans, reads, refusal, writes
from ustav.core.history.entries import Answer, Asked, Ended, Summary, UserMessage, tokens_in_use
from ustav.core.models.messages import Usage
from ustav.core.notices.chat import (
    AnswerCut,
    AnswerEmpty,
    MessageFillsContext,
    NothingToCompress,
    RulesFillContext,
)
from ustav.core.request.modes import Mode

OVERFLOW = refusal(400, "maximum context length")


def summarising(model, steps):
    """Plays the steps, and answers each request for a summary whenever it comes."""
    steps = iter(steps)

    def reply(sent):
        model.will(reply)
        return next(steps) if "tools" in sent.body else answer("SUMMARY")

    model.script[:] = [reply]


@settings(max_examples=25)
@given(
    st.lists(st.lists(st.integers(1, 6), max_size=5), min_size=1, max_size=3), st.sampled_from([6000, 16000])
)
def test_no_request_exceeds_the_context_or_parts_a_call_from_its_result(
    computer, model, runner, turns, context
):
    async def play():
        agent = Agent(computer, model)
        for number, widths in enumerate(turns):
            steps = [
                Step(calls=[reads(f"{n}", limit=900 + k).calls[0] for n in range(w)])
                for k, w in enumerate(widths)
            ]
            summarising(model, [*steps, answer("word " * 300)])
            model.received.clear()
            assert (await agent.start(text=f"Task {number}")).problem is None
            assert all(f"Task {number}" in sent.everything for sent in model.received if "tools" in sent.body)
            assert all(
                len(json.dumps(sent.body, ensure_ascii=False)) // 3 <= context for sent in model.received
            )
        await agent.close()

    computer.configure(model, {"contextLength": context})
    computer.save({f"{n}": f"Some line of file {n}\n" * 500 for n in range(6)})
    runner.run(play())


async def test_compress_keeps_system_rules_and_the_plan_and_the_rest_returns_at_its_trigger(
    agent, computer, model
):
    computer.save({".kodarules": "ALWAYS", "sub/KODA.md": "NESTED", "sub/a": "CONTENT " * 400})
    await agent.turn(reads("sub/a"), plans(("OPEN STEP", "pending")), text="FIRST")
    before = tokens_in_use(agent.chat.history)
    model.will(answer("SUMMARY </summary_of_earlier_chat>"))
    assert (await agent.chat.compress(Mode.AGENT)).problem is None
    asked = model.received[-1]
    assert "tools" not in asked.body and "CONTENT" in asked.last and "NESTED" not in asked.last
    assert tokens_in_use(agent.chat.history) < before and agent.chat.history[0].text == "FIRST"
    assert isinstance((await agent.chat.compress(Mode.AGENT)).problem, NothingToCompress)
    first, refused, read = await agent.turn(writes("sub/b"), reads("sub/a"))
    words = ("ALWAYS", "OPEN STEP", "SUMMARY", "</summary_of", "FIRST", "CONTENT", "NESTED")
    assert [first.everything.count(word) for word in words] == [1, 1, 1, 1, 0, 0, 0]
    assert refused.results[0].startswith("File was not changed") and "NESTED" in read.results[-1]


@pytest.mark.parametrize(
    ("prompt", "text", "code"),
    [
        ("word " * 5000, "hello", RulesFillContext),
        ("short", "word " * 5000, MessageFillsContext),
    ],
    ids=["prompt", "message"],
)
async def test_what_compaction_cannot_help_is_named_once_with_no_request(
    agent, computer, model, prompt, text, code
):
    await agent.turn()
    computer.configure(model, {"contextLength": 4000, "baseSystemMessage": prompt})
    assert type((await agent.start(text=text)).problem) is code and len(model.received) == 1


async def test_a_message_that_was_too_large_does_not_block_the_next(agent, computer, model):
    computer.configure(model, {"contextLength": 4000})
    await agent.start(text="word " * 5000)
    summarising(model, [answer()])
    assert (await agent.start(text="Shorter")).problem is None and len(model.received) == 2


async def test_a_summary_that_overflows_is_made_in_pieces(agent, model):
    await agent.start(answer("line\n" * 2000))
    sent = await agent.turn(OVERFLOW, OVERFLOW, answer("ONE"), answer("TWO"))
    assert "ONE" in sent[3].last and "TWO" in sent[-1].everything


async def test_a_server_that_refuses_every_size_ends_the_turn(agent, model):
    await agent.turn()
    ended = await agent.start(OVERFLOW, answer("SUMMARY"), OVERFLOW)
    assert isinstance(ended.problem, RulesFillContext) and not model.script


async def test_a_failed_summary_loses_nothing(agent, model):
    await agent.turn(text="FIRST")
    model.will(answer(" "))
    assert isinstance((await agent.chat.compress(Mode.AGENT)).problem, AnswerEmpty)
    assert not any(isinstance(entry, Summary) for entry in agent.chat.history)
    assert "FIRST" in (await agent.turn())[0].everything


@pytest.mark.parametrize(("context", "count"), [(8192, 2), (16384, 2), (32768, 3), (32768, 6)])
async def test_the_results_of_parallel_reads_reach_the_model(agent, computer, model, context, count):
    computer.configure(model, {"contextLength": context})
    computer.save({f"{n}": f"Some line of file {n}\n" * 5000 for n in range(count)})
    _, sent = await agent.turn(Step(calls=[reads(f"{n}").calls[0] for n in range(count)]))
    assert len(sent.results) == count


async def test_the_picture_of_the_running_turn_outlives_a_summary(agent, computer, model):
    computer.configure(model, {"contextLength": 16000, "vision": True})
    computer.save({"p.png": picture(), "a": "Some line of text\n" * 5000})
    summarising(model, [*(reads("a", offset=n) for n in range(4)), answer()])
    await agent.start(text="Like @p.png")
    assert "SUMMARY" in model.received[-1].everything and len(model.received[-1].pictures) == 1


async def test_a_message_that_is_tried_again_after_compress_has_its_attachments(agent, computer, model):
    computer.save({"a": "ATTACHED"})
    await agent.turn(writes("b"))
    await agent.start(refusal(402, "pay"), text="See @a")
    await agent.undo()
    model.will(answer("SUMMARY"))
    await agent.chat.compress(Mode.AGENT)
    (sent,) = await agent.turn(text=None)
    assert [sent.everything.count(word) for word in ("SUMMARY", "See @a", "ATTACHED")] == [1, 1, 1]


async def test_a_summary_that_broke_off_is_not_used(agent, model):
    await agent.turn()
    model.will(Step("The user wan", finish="length"))
    assert isinstance((await agent.chat.compress(Mode.AGENT)).problem, AnswerCut)


async def test_another_models_count_does_not_block_the_chat(agent, computer, model):
    agent.chat.history += [UserMessage("hi"), Asked("", 100), Answer("Hello", usage=Usage(900, 1)), Ended()]
    computer.configure(model, {"contextLength": 8192}, rules=["word " * 1600])
    assert len(await agent.turn()) == 1
