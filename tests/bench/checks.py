"""The doctor on 500 rules, and what checks add to an edit.

uv run python tests/bench/checks.py
"""

import asyncio
import itertools
import os
import random
import sys
import tempfile
import threading
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.agent import Agent
from support.computer import Computer
from support.model import FakeModel, writes
from support.timing import milliseconds, report
from ustav.core.rules.catalogue import Catalogue
from ustav.core.rules.doctor.doctor import Doctor
from ustav.core.settings.schema import Settings
from ustav.core.workspace.folders import Workspace

EDITS = 20
SOURCE = "".join(f"def function_{n}(value):\n    return value + {n}\n\n" for n in range(400))


def doctor(computer):
    chance = random.Random(1)
    words = ["".join(chance.choices("абвгдежзиклмнопрст", k=6)) for _ in range(3000)]
    computer.save({f"src/m{n // 50}/f{n}.py": "" for n in range(10_000)})
    for n in range(500):
        lines = [f"- {' '.join(chance.choices(words, k=8))}" for _ in range(40)]
        text = "\n".join([*lines, f"См. `src/m0/f{n}.py`."])
        computer.save({f".veai/rules/r{n}.md": f"---\nfilePattern: 'src/m{n}/*.py'\n---\n{text}"})
    workspace, settings = Workspace((computer.folder,)), Settings()

    def examine():
        catalogue = Catalogue(workspace)
        catalogue.search(settings, threading.Event())
        rules = Doctor(catalogue.snapshot(settings), settings, catalogue.inventories).examined()
        assert len(rules) == 500 and sum(len(rule.problems) for rule in rules) == 300 + 450

    reading = milliseconds(lambda: Catalogue(workspace).snapshot(settings), runs=5)
    report("Search, read and examine 500 rules", milliseconds(examine, runs=5), reading, "reading them")


def edits(computer, model, runner):
    checks = {
        "protect": ["db/**", "*.lock"],
        "askBefore": ["package.json"],
        "forbidText": ["print("],
        "forbidRegex": [r"\bTODO\b"],
    }
    numbers = itertools.count()

    def per_edit(more):
        computer.configure(model, rules=[{"rule": f"Rule {n}", **more} for n in range(10)])
        agent = Agent(computer, model)
        runner.run(agent.turn(*(writes("a.py", f"{SOURCE}# {next(numbers)}") for _ in range(EDITS))))
        runner.run(agent.close())

    rounds = [
        [milliseconds(lambda m=m: per_edit(m), 1) / EDITS for m in ({}, {"checks": checks})] for _ in range(9)
    ]
    plain, checked = (sorted(times)[4] for times in zip(*rounds, strict=True))
    report("An edit of 20 KB under 40 checks", checked, plain, "the same rules as advice")


def main():
    with tempfile.TemporaryDirectory() as base, FakeModel() as model, asyncio.Runner() as runner:
        computer = Computer(Path(base))
        os.environ.update(computer.environment)
        edits(computer, model, runner)
        doctor(computer)


if __name__ == "__main__":
    main()
