"""Ten times the files, rules and messages: how the time and memory of a turn grow."""

import asyncio
import os
import sys
import tempfile
import threading
import time
import tracemalloc
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from chats import write_chat
from files import make_project

from support.agent import Agent
from support.computer import Computer
from support.model import FakeModel, reads, searches
from support.timing import milliseconds
from ustav.core.rules.doctor.doctor import Doctor
from ustav.core.settings.reader import load_settings


def measure(scale):
    async def work():
        agent, settings = Agent(computer, model), load_settings(computer.config)
        await agent.chat.load(chat)
        catalogue = agent.chat.catalogue
        catalogue.search(settings, threading.Event())
        Doctor(catalogue.snapshot(settings), settings, catalogue.inventories).examined()
        await agent.turn(searches("needle"), reads("p0/m0/f0.py"))
        model.received.clear()
        await agent.close()

    with tempfile.TemporaryDirectory() as base, FakeModel() as model:
        computer = Computer(Path(base))
        os.environ.update(computer.environment)
        computer.configure(model, {"contextLength": 10**7})
        computer.save({"notes.txt": "Строка заметок\n" * 600})
        chat = asyncio.run(write_chat(computer, model, 40 * scale))[0]
        make_project(computer.folder, 4000 * scale)
        header = "---\nfilePattern: p{}/**\n---\n"
        computer.save(
            {
                f".veai/rules/r{n}.md": header.format(n // 10) * (n % 2) + f"Правило {n}"
                for n in range(40 * scale)
            }
        )
        time.sleep(2.1)  # Files younger than this are read again instead of being trusted.
        taken = milliseconds(lambda: asyncio.run(work()), runs=5)
        tracemalloc.start()
        asyncio.run(work())
        peak = tracemalloc.get_traced_memory()[1] / 2**20
        tracemalloc.stop()
        print(
            f"{4000 * scale} files, {40 * scale} rules, {160 * scale} messages: "
            f"{taken:.0f} ms, {peak:.1f} MiB"
        )
        return taken, peak


if __name__ == "__main__":
    small, large = measure(1), measure(10)
    print(f"Ten times the work: {large[0] / small[0]:.1f} × the time, {large[1] / small[1]:.1f} × the memory")
