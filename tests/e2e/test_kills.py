"""Ustav is killed at random moments of a turn."""

import os
import random
import subprocess
import sys
import time

import pytest

from support.agent import Agent
from support.model import Step, answer, reads, runs, writes
from ustav.core.store.chats import list_chats

KILLS = 100
# Loaded once and forked for each run, so that the kills land in the turn and not in the imports.
LAUNCHER = """
import os, sys, httpcore, tree_sitter, tree_sitter_bash, ustav.cli.ask
from ustav.cli.commands import run_command
for line in sys.stdin:
    if not (child := os.fork()):
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        os._exit(run_command(["ask", "--approve", "all", line.strip()]))
    print(child, flush=True)
    os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)
    print("ended", flush=True)
    sys.stdin.readline()
    os.waitpid(child, 0)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
@pytest.mark.timeout(300)
async def test_each_kill_leaves_a_chat_that_opens_undoes_and_goes_on(computer, model):
    computer.configure(model, {"contextLength": 100_000, "apiKeyEnv": "PATH"})
    computer.save({"a": "a", "b": "start"})
    chance, lengths = random.Random(5), set()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        [sys.executable, "-c", LAUNCHER], cwd=computer.folder, text=True, bufsize=1, **pipes
    ) as launcher:
        for number in range(KILLS):
            before, old = len(model.received), computer.read("b")
            model.will(
                Step("Working", (reads("a") & writes("b", f"{number} " * 999)).calls), runs("true"), answer()
            )
            kill_during_turn(
                launcher, f"Task {number}", model, before + chance.randint(1, 3), chance.uniform(0, 0.04)
            )
            await model.settled()
            asked = len(model.received) - before
            agent = Agent(computer, model)
            await agent.chat.load((await list_chats(agent.database, computer.folder))[0].id)
            lengths.add(len(agent.chat.history))
            landed = computer.read("b")
            if landed != old:
                await agent.undo()
            (sent,) = await agent.turn()
            await agent.close()
            assert f"Task {number}" in sent.everything and agent.told == []
            assert landed in (old, f"{number} " * 999) and computer.read("b") == old
            assert sorted(computer.contents()) == ["a", "b"]
            # What had been sent to the model had been stored.
            assert asked < 2 or sent.results[:2] == ["a", "Changed b."]
    assert len(lengths) >= 4


def kill_during_turn(launcher, message, model, requests, delay):
    print(message, file=launcher.stdin)
    child, deadline = int(launcher.stdout.readline()), time.monotonic() + 20
    while len(model.received) < requests and time.monotonic() < deadline:
        time.sleep(0.001)
    time.sleep(delay)
    os.kill(child, 9)
    launcher.stdout.readline()
    print(file=launcher.stdin)
