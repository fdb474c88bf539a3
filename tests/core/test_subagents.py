import asyncio
import threading

import pytest

from support.agent import Agent
from support.model import Step, answer, delegates, fetches, reads, refusal, runs, tool, writes
from support.web import page
from ustav.core.calls.approvals import Level
from ustav.core.history.entries import Asked
from ustav.core.history.events import TaskChanged, Waiting

THREE = delegates("a") & delegates("b") & delegates("c")


def states(agent):
    return [task.state for task in agent.chat.tasks.values()]


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.005)


async def ends_well(ended):
    assert (await ended).problem is None


async def test_three_run_at_once_and_a_fourth_waits(agent, team):
    team.will(
        parent=[THREE & delegates("d"), answer()], **{name: [team.held(name.upper() * 3)] for name in "abcd"}
    )
    ended = agent.start()
    await until(lambda: sum(bool(team.requests[name]) for name in "abcd") == 3)
    assert states(agent) == ["running", "running", "running", "waiting"]
    team.go.set()
    await ends_well(ended)
    results = team.requests["parent"][-1].results
    assert [result.split("\n")[-1] for result in results] == ["AAA", "BBB", "CCC", "DDD"]
    assert {result.split()[1] for result in results} == {"task-1", "task-2", "task-3", "task-4"}
    assert team.requests["parent"][-1].everything.count("AAA") == 1


@pytest.mark.parametrize("goes_on", [False, True])
async def test_stop_ends_them_all(agent, computer, model, team, goes_on):
    computer.configure(model, subagents={"allowParentToContinue": goes_on})
    team.will(parent=[THREE & delegates("d"), team.held()], **{name: [team.held()] for name in "abcd"})
    tasks, ended = asyncio.all_tasks(), agent.start()
    await until(lambda: len(model.received) == 4 + goes_on)
    agent.chat.stop()
    assert (await ended).stopped
    assert states(agent) == ["stopped"] * 4
    await until(lambda: asyncio.all_tasks() == tasks)
    team.will(parent=[answer()])
    await ends_well(agent.start())
    assert "task-4" in model.received[-1].everything and len(model.received) == 5 + goes_on


async def test_one_that_is_stopped_fails_or_times_out_costs_only_itself(agent, computer, model, team):
    computer.configure(model, subagents={"timeoutSeconds": 1, "maxConcurrent": 4})
    slow = Step("Half of it", pause=team.go)
    team.will(
        parent=[THREE & delegates("d"), answer()],
        a=[team.held()],
        b=[refusal(401, "no")],
        c=[slow],
        d=[answer("DDD")],
    )
    ended = agent.start()
    await until(lambda: team.requests["a"])
    agent.chat.stop_task(next(task.id for task in agent.chat.tasks.values() if task.history[0].text == "a"))
    await ends_well(ended)
    stopped, failed, late, done = team.requests["parent"][-1].results
    assert "was stopped" in stopped and "bad_key" in failed and done.endswith("DDD")
    assert "ran out of its 1 s" in late and "Half of it" in late


async def test_it_has_the_rules_and_its_role_and_nothing_else(agent, computer, team):
    computer.save(
        {
            ".kodarules": "ROOT",
            "sub/AGENTS.md": "NESTED",
            "sub/a": "CODE",
            "~/.ustav/agents/x.md": "---\nname: critic\ndescription: Finds fault\n---\nROLE",
        }
    )
    forbidden = writes("b") & runs("echo") & delegates("x") & tool("save_memory", fact="x")
    team.will(
        parent=[delegates("a", agent="Critic") & delegates("b", agent="poet"), answer()],
        a=[reads("sub/a"), forbidden, answer("FOUND")],
    )
    await ends_well(agent.start(text="PRIVATE"))
    first, parent, child = team.requests["parent"][0], team.requests["parent"][-1], team.requests["a"][-1]
    assert "- critic: Finds fault" in first.system and "Available: critic" in parent.results[1]
    assert (
        all(word in child.everything for word in ("ROOT", "NESTED", "ROLE"))
        and "PRIVATE" not in child.everything
    )
    assert list(child.tools) == [
        "list_directory",
        "read_file",
        "read_many_files",
        "glob",
        "search_file_content",
    ]
    assert (
        all("A subagent cannot" in result for result in child.results[1:]) and not (computer / "b").exists()
    )
    assert "FOUND" in parent.results[0] and not any(
        word in parent.everything for word in ("CODE", "NESTED", "ROLE")
    )


@pytest.mark.parametrize(
    ("listed", "level", "allowed", "offered"),
    [
        (False, Level.ALL, [], False),
        (True, Level.EDITS, [], False),
        (True, Level.ALL, [], True),
        (True, Level.NONE, ["web_fetch"], True),
    ],
)
async def test_the_web_is_its_own_only_where_listed_and_unasked(
    agent, computer, model, team, site, listed, level, allowed, offered
):
    computer.configure(
        model, subagents={"tools": ["glob", "write_file", *["web_fetch"] * listed]}, allowTools=allowed
    )
    agent.chat.approvals.set_level(level)
    site.pages["/"] = page("Text")
    team.will(parent=[delegates("a"), answer()], a=[fetches(site.origin), answer()])
    await ends_well(agent.start())
    assert list(team.requests["a"][0].tools) == ["glob", *["web_fetch"] * offered]
    assert bool(site.visits) == offered


async def test_the_parent_goes_on_and_the_answer_comes_by_itself(agent, computer, model, team):
    computer.configure(model, subagents={"allowParentToContinue": True})
    status = tool("run_subagent", task_id="task-1", action="status")
    team.will(
        parent=[delegates("a"), status & writes("b"), answer("Waiting."), answer()], a=[team.held("FOUND")]
    )
    ended = agent.start()
    await agent.event(Waiting)
    assert (computer / "b").exists() and not ended.done()
    team.go.set()
    await ends_well(ended)
    last = team.requests["parent"][-1]
    assert "task-1" in last.results[0] and "status: running" in last.results[1]
    assert "FOUND" in last.last and last.everything.count("FOUND") == 1


async def test_a_task_is_resumed_in_a_reopened_chat(agent, computer, model, team):
    computer.save({"a": "CODE"})
    team.will(parent=[delegates("a"), answer()], a=[reads("a"), answer("FIRST")])
    await ends_well(agent.start())
    again = Agent(computer, model)
    await again.chat.load(agent.chat.recorder.chat)
    status, resume = ({"task_id": "task-1", "action": action} for action in ("status", "resume"))
    steps = (
        delegates("", **status),
        delegates("Go deeper", **resume),
        delegates("x", task_id="9", action="resume"),
    )
    team.will(parent=[*steps, answer()], a=[answer("SECOND")])
    await ends_well(again.start())
    _, told, resumed, unknown = team.requests["parent"][-1].results
    assert told.endswith("FIRST") and resumed.endswith("SECOND") and "Known: task-1" in unknown
    assert team.requests["a"][-1].texts[3:] == ["CODE", "FIRST", "Go deeper"]
    (task,) = again.chat.tasks.values()
    steps = [
        await again.chat.recorder.request(entry.id) for entry in task.history if isinstance(entry, Asked)
    ]
    assert [step.request.messages[-1].text for step in steps] == ["a", "CODE", "Go deeper"]
    await again.close()


async def test_they_may_have_a_model_of_their_own(agent, computer, model, team):
    small = {"name": "Small", "provider": "openai-compatible", "model": "small-1", "apiBase": model.address}
    computer.configure(model, models=[small], subagents={"model": "Small"})
    team.will(parent=[delegates("a"), answer()], a=[answer()])
    await ends_well(agent.start())
    assert [request.body["model"] for request in model.received] == ["fake-1", "small-1", "fake-1"]
    computer.configure(model, subagents={"model": "Small"})
    team.will(parent=[delegates("a"), answer()])
    await ends_well(agent.start())
    assert "no_subagent_model" in model.received[-1].last and await agent.event(TaskChanged)


async def test_two_new_tasks_with_one_made_up_id_both_run(agent, team):
    both = delegates("a", task_id="task-1") & delegates("b", task_id="task-1")
    team.will(parent=[both, answer()], a=[answer("First")], b=[answer("Second")])
    await agent.start()
    assert [result.split()[-1] for result in team.requests["parent"][-1].results] == ["First", "Second"]


async def test_asking_for_a_status_again_waits_for_the_answer(agent, computer, model, team):
    computer.configure(model, subagents={"allowParentToContinue": True})
    status = tool("run_subagent", action="status", task_id="task-1")
    resume = tool("run_subagent", action="resume", task_id="task-1", prompt="More")

    def release(_):
        threading.Timer(0.2, team.go.set).start()
        return status

    team.will(parent=[delegates("a"), resume, release, answer()], a=[team.held("Seven")])
    await agent.start()
    _, refused, answered = team.requests["parent"][-1].results
    assert "was not passed on" in refused and answered.endswith("Seven")
