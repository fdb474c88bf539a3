"""Random turns are played against random checks, and the disk alone says whether the receipt is true."""

import asyncio
import shutil
from contextlib import suppress

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from support.agent import Agent
from support.computer import needs_bash
from support.model import answer, deletes, moves, refusal, replaces, runs, writes
from ustav.core.history.events import CommandProgress
from ustav.core.history.undo import Restoration
from ustav.core.notices.notice import Problem

pytestmark = needs_bash

START = {
    ".gitignore": "hid/\n",
    "a.txt": "one\n",
    "b.md": "one BAD\n",
    "keep/k.txt": "one kept\n",
    "hid/h.txt": "one hidden\n",
    "build/c.txt": "один\n".encode("utf-16"),
    "bin.txt": b"\0\1",
}
NAMES = st.sampled_from([*list(START)[1:], "keep", "keep/new.txt", "new.txt", "log.md", "d/e.txt", "build"])
COMMANDS = (
    "echo BAD >> {0}|echo fine > {0}|rm -rf {0}|mv {0} {1}|cp -r {0} {1}|echo BAD > {0}; exit 1"
    "|printf '\\0BAD' > {0}|sed -i.bak s/one/BAD/ {0}|mkfifo ../ran|true && mkfifo ../ran|M=mkfifo; $M ../ran"
)
STEPS = st.one_of(
    st.builds(writes, NAMES, st.sampled_from(["fine\n", "BAD\n", ""])),
    st.builds(replaces, NAMES, st.just("one"), st.sampled_from(["two", "BAD"])),
    st.builds(moves, st.tuples(NAMES, NAMES)),
    st.builds(deletes, NAMES),
    *[
        st.builds(
            lambda line, a, b: runs(line.format(a, b)), st.sampled_from(COMMANDS.split("|")), NAMES, NAMES
        )
    ]
    * 3,
)
TURNS = st.tuples(st.lists(STEPS, max_size=4), st.sampled_from(["answers", "answers", "fails", "is stopped"]))
CHECKS = {
    "protect": ["keep"],
    "forbidText": ["BAD"],
    "changeTogether": ["log.md"],
    "forbidCommand": ["mkfifo"],
}


def files_of(computer):
    paths = (path for path in computer.folder.rglob("*") if path.is_file())
    return {path.relative_to(computer.folder).as_posix(): path.read_bytes() for path in paths}


def is_broken(check, old, new, ran):
    """The judge knows the rule, which is for `*.txt`, and two states of the disk."""
    changed = {name for name in old | new if old.get(name) != new.get(name)}
    in_scope = {name for name in changed if name.endswith(".txt")}
    known = {data for name, data in old.items() if name.endswith(".txt")}
    return {
        "protect": any("keep" in name.split("/") for name in changed),
        "forbidText": any(
            new.get(name, b"").count(b"BAD") > old.get(name, b"").count(b"BAD") and new[name] not in known
            for name in in_scope
        ),
        "changeTogether": bool(in_scope) and not any("log.md" in name.split("/") for name in changed),
        "forbidCommand": ran,
    }[check]


async def play_turn(agent, steps, ending):
    if ending == "is stopped":
        agent.events.clear()
        ended = agent.start(*steps, runs("echo BAD >> a.txt; sleep 30"))
        await agent.event(CommandProgress, lambda event: "sleep" in event.command.line)
        await asyncio.sleep(0.02)
        agent.chat.stop()
        await ended
    else:
        await agent.start(*steps, *([refusal(401, "No.")] if ending == "fails" else [answer()] * 3))
    await agent.model.settled()


@settings(max_examples=60, phases=[Phase.generate])
@given(
    turns=st.lists(TURNS, min_size=1, max_size=3), checks=st.sets(st.sampled_from(sorted(CHECKS)), min_size=1)
)
def test_no_check_that_was_broken_passes_and_undo_brings_back_every_byte(
    computer, model, runner, turns, checks
):
    async def play():
        agent, states = Agent(computer, model), []
        agent.answers(*[True] * 50)
        judged = files_of(computer)
        for steps, ending in turns:
            states.append((len(agent.chat.history), files_of(computer)))
            await play_turn(agent, steps, ending)
            now, ran = files_of(computer), (computer.base / "ran").exists()
            said = {result.check: result.verdict.outcome for result in agent.receipt.checks}
            assert ending != "answers" or said.keys() == checks
            for check, outcome in said.items():
                assert outcome in ("broken", "unchecked") or not is_broken(check, judged, now, ran), check
            if ending == "answers":
                judged = now
                (computer.base / "ran").unlink(missing_ok=True)
        for turn, before in reversed(states):
            with suppress(Problem):  # Whatever it says, the bytes decide.
                await agent.chat.restore(Restoration(turn, overwrite=True))
            now = files_of(computer)
            # The approval of a command says that hidden files cannot be brought back.
            assert all(now.get(name) == data for name, data in before.items() if not name.startswith("hid/"))
        await agent.close()

    shutil.rmtree(computer.folder)
    (computer.base / "ran").unlink(missing_ok=True)
    computer.save(START)
    rule = {
        "name": "Mine",
        "rule": "As I said.",
        "filePattern": "*.txt",
        "checks": {c: CHECKS[c] for c in checks},
    }
    computer.configure(model, {"contextLength": 100_000}, rules=[rule])
    runner.run(play())
