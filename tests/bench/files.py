"""Search, reading, commands and undo at scale, through the real pipeline. It needs ripgrep and bash.

uv run python tests/bench/files.py
"""

import asyncio
import os
import subprocess
import sys
import tempfile
import threading
import time
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import psutil

from support.agent import Agent
from support.computer import Computer
from support.model import FakeModel, globs, reads, runs, searches
from support.timing import in_turn, report
from ustav.core.history.events import StepAnswered

SOURCE = "".join(f"def function_{n}(value):\n    return value + {n}  # Прибавить\n\n" for n in range(30))


def make_project(folder, count):
    for n in range(count):
        path = folder / f"p{n // 1000}/m{n // 20 % 50}/f{n}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"# {n}\n{SOURCE}" + "needle_42 = 1  # Иголка\n" * (n % 1000 == 0), encoding="utf-8")
    (folder / ".gitignore").write_text("".join(f"*.x{n}\nbuild{n}/\n" for n in range(25)))


def ripgrep(folder, *words):
    command = ["rg", "--no-require-git", "--hidden", *words, "."]
    subprocess.run(command, cwd=folder, capture_output=True, check=True)


def added_memory(action):
    """The most that the process grew by meanwhile, in MB."""
    process, done = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch():
        while not done.wait(0.002):
            sizes.append(process.memory_info().rss)

    (watcher := threading.Thread(target=watch)).start()
    action()
    done.set()
    watcher.join()
    return (max(sizes) - sizes[0]) / 10**6


async def stopping(agent):
    agent.events.clear()
    ended = agent.start(searches("never there"))
    await agent.event(StepAnswered)
    await asyncio.sleep(0.2)
    start = time.perf_counter()
    agent.chat.stop()
    await ended
    return 1000 * (time.perf_counter() - start)


def measure(computer, model, runner):
    agent = Agent(computer, model)

    def turn(step, expected=""):
        agent.chat.history.clear()
        result = runner.run(agent.turn(step))[-1].last
        assert expected in result, result

    def cost(step, expected, baseline):
        """The step's time less that of a turn with a trivial call, and the baseline's time."""
        whole, trivial, base = in_turn(
            lambda: turn(step, expected), lambda: turn(globs("none")), baseline, runs=9
        )
        return whole - trivial, base

    for pattern in (r"[a-z]{6}_\d\d =", "иголка|стог", r"\b(todo|fixme|needle_42)\b", r"needle_\d+"):
        found, base = cost(searches(pattern), "f99000.py", partial(ripgrep, computer.folder, "-in", pattern))
        report(f"Search for {pattern}", found, base, "ripgrep")
    listing = partial(ripgrep, computer.folder, "--files", "--iglob", "f*000.py")
    report("Glob over 100,000 files", *cost(globs("**/f*000.py"), "f99000.py", listing), "ripgrep")
    report("Stop during that search", runner.run(stopping(agent)), found, "the search")

    agent.open(small := computer.base / "small")
    turn(runs("true"))
    report(
        "A command's two snapshots of 10,000 files",
        *cost(
            runs("true"),
            "Exit code: 0",
            lambda: [Path(d, n).lstat() for d, _, names in os.walk(small) for n in names],
        ),
        "one walk with stat",
    )

    agent.open(logs := computer.base / "logs")
    logs.mkdir()
    printing = added_memory(lambda: turn(runs("yes Строка вывода | head -c 1000000000"), "1000000000 bytes"))
    with (logs / "big.log").open("wb") as log:
        log.write("Строка журнала\n".encode() * 10**6)
        log.truncate(2 * 10**9)
    reading = added_memory(lambda: turn(reads("big.log"), "offset="))
    print(f"Memory added by a command that prints 1 GB: {printing:.1f} MB")
    print(f"Memory added by reading the start of a 2 GB log: {reading:.1f} MB")
    runner.run(agent.close())


def main():
    with tempfile.TemporaryDirectory() as base, FakeModel() as model, asyncio.Runner() as runner:
        computer = Computer(Path(base))
        os.environ.update(computer.environment)
        computer.configure(model)
        make_project(computer.base / "small", 10_000)
        make_project(computer.folder, 100_000)
        os.sync()  # Writing the files out would go on during the measurements.
        measure(computer, model, runner)


if __name__ == "__main__":
    main()
