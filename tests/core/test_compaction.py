import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.agent import Agent
from support.model import Step, answer, plans, reads, refusal, writes
from ustav.core.agent.history import Summary, UserMessage, tokens_in_use
from ustav.core.agent.modes import Mode
from ustav.core.notice import Code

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
    assert tokens_in_use(agent.chat.history) < before and agent.chat.history[0] == UserMessage("FIRST")
    assert (await agent.chat.compress(Mode.AGENT)).problem.code is Code.NOTHING_TO_COMPRESS
    first, refused, read = await agent.turn(writes("sub/b"), reads("sub/a"))
    words = ("ALWAYS", "OPEN STEP", "SUMMARY", "</summary_of", "FIRST", "CONTENT", "NESTED")
    assert [first.everything.count(word) for word in words] == [1, 1, 1, 1, 0, 0, 0]
    assert refused.results[0].startswith("File was not changed") and "NESTED" in read.results[-1]


@pytest.mark.parametrize(
    ("rule", "text", "code"),
    [
        ("word " * 5000, "hello", Code.RULES_FILL_CONTEXT),
        ("short", "word " * 5000, Code.MESSAGE_FILLS_CONTEXT),
    ],
    ids=["rules", "message"],
)
async def test_what_compaction_cannot_help_is_named_once_with_no_request(
    agent, computer, model, rule, text, code
):
    await agent.turn()
    computer.configure(model, {"contextLength": 4000}, rules=[rule])
    assert (await agent.start(text=text)).problem.code is code and len(model.received) == 1


async def test_a_message_that_was_too_large_does_not_block_the_next(agent, computer, model):
    computer.configure(model, {"contextLength": 4000})
    await agent.start(text="word " * 5000)
    summarising(model, [answer()])
    assert (await agent.start(text="Shorter")).problem is None


async def test_a_summary_that_overflows_is_made_in_pieces(agent, model):
    await agent.start(answer("line\n" * 2000))
    sent = await agent.turn(OVERFLOW, OVERFLOW, answer("ONE"), answer("TWO"))
    assert "ONE" in sent[3].last and "TWO" in sent[-1].everything


async def test_a_server_that_refuses_every_size_ends_the_turn(agent, model):
    await agent.turn()
    ended = await agent.start(OVERFLOW, answer("SUMMARY"), OVERFLOW)
    assert ended.problem.code is Code.RULES_FILL_CONTEXT and not model.script


async def test_a_failed_summary_loses_nothing(agent, model):
    await agent.turn(text="FIRST")
    model.will(answer(" "))
    assert (await agent.chat.compress(Mode.AGENT)).problem.code is Code.ANSWER_EMPTY
    assert not any(isinstance(entry, Summary) for entry in agent.chat.history)
    assert "FIRST" in (await agent.turn())[0].everything
