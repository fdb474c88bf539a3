"""Rules on a large project, each figure beside a baseline from the same run.

uv run python tests/bench/rules.py
"""

import asyncio
import gc
import os
import statistics
import sys
import tempfile
import threading
import time
from itertools import pairwise
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import qasync
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from support.computer import Computer
from support.screen import use_offscreen_display
from support.timing import milliseconds, report
from support.user import User
from ustav.core.history.entries import UserMessage
from ustav.core.request.build import build_request
from ustav.core.request.inputs import Inputs
from ustav.core.request.modes import Mode
from ustav.core.request.toolbox import toolbox_for
from ustav.core.rules.catalogue import Catalogue
from ustav.core.settings.reader import load_settings
from ustav.core.skills.library import Library
from ustav.core.workspace.folders import Workspace
from ustav.ui.app import prepare_application

FILES, RULE_FILES, NESTED = 100_000, 400, 100
HEADERS = ["", "---\nstrictness: user-message\n---\n", "---\nfilePattern: 'p{n}/**/*.py'\n---\n"]
OPENINGS = 5


def make_project(computer):
    for n in range(FILES):
        path = computer / f"p{n // 1000}/m{n // 20 % 50}/f{n % 20}.py"
        if n % 20 == 0:
            path.parent.mkdir(parents=True)
        path.touch()
    text = "Пиши коротко и проверяй, что изменил. " * 8
    computer.save(
        {f".veai/rules/r{n}.md": HEADERS[n % 3].format(n=n) + f"{n} {text}" for n in range(RULE_FILES)}
    )
    computer.save({f"p{n}/AGENTS.md": f"{n} {text}" for n in range(NESTED)})
    computer.save({".gitignore": "".join(f"*.x{n}\nbuild{n}/\n" for n in range(25)), "../small/a.py": ""})
    time.sleep(2.1)  # Files younger than this are read again instead of being trusted.


def turn_start(computer, folder):
    """All that a turn does about rules before it sends its request."""
    settings, catalogue = load_settings(computer.config), Catalogue(Workspace((folder,)))
    catalogue.search(settings, threading.Event())
    paths = [rule.path for rule in catalogue.snapshot(settings).all]

    def start():
        toolbox = toolbox_for(Mode.AGENT, settings, Library(), ())
        build_request(
            Inputs((UserMessage("hi"),), catalogue.snapshot(settings), Mode.AGENT, settings, toolbox)
        )

    return milliseconds(start), milliseconds(lambda: [path.read_bytes() for path in paths])


async def opening(folder, rule_count):
    """Until the tree has rows, until every rule is listed, and the longest pause until they are examined."""
    user, ticks = User(), []
    await user.launch()
    await asyncio.sleep(0.3)
    gc.freeze()  # As the program does once its window is up.
    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    state, start = user.shell.state, time.perf_counter()
    await state.folders.open([folder])
    await user.until(lambda: user.tree.topLevelItem(0).childCount())
    rows = time.perf_counter()
    await user.until(lambda: len(state.rules.all) == rule_count, seconds=120)
    listed = time.perf_counter()
    await user.until(lambda: not state.tasks.busy("doctor"), seconds=120)
    await asyncio.sleep(0.5)
    timer.stop()
    await state.folders.open([])
    await user.quit()
    return [
        1000 * s for s in (rows - start, listed - start, max(b - a for a, b in pairwise([start, *ticks])))
    ]


async def openings(computer):
    medians = []
    for folder, count in ((computer.base / "small", 0), (computer.folder, RULE_FILES + NESTED)):
        runs = [await opening(folder, count) for _ in range(OPENINGS)]
        medians.append([statistics.median(column) for column in zip(*runs, strict=True)])
    return medians


def main():
    use_offscreen_display()
    prepare_application(QApplication([]))
    with tempfile.TemporaryDirectory() as base:
        computer = Computer(Path(base))
        os.environ.update(computer.environment)
        computer.configure(models=[{"name": "m", "provider": "builtin", "model": "never-started.gguf"}])
        make_project(computer)
        (large, reading), (small, _) = (
            turn_start(computer, computer.folder),
            turn_start(computer, computer.base / "small"),
        )
        walking = milliseconds(lambda: list(os.walk(computer.folder)), runs=5)
        with asyncio.Runner(loop_factory=qasync.QEventLoop) as runner:
            few, many = runner.run(openings(computer))
    print(f"{FILES:,} files, {RULE_FILES + NESTED} rules")
    report("Rules add to the start of a turn", large - small, reading, "reading the rule files")
    report("From opening the folder to rows in the tree", many[0], few[0], "a folder of one file")
    report("Until every rule is listed", many[1], walking, "a bare os.walk")
    report("Longest pause until the doctor is done", many[2], few[2], "a folder of one file")


if __name__ == "__main__":
    main()
