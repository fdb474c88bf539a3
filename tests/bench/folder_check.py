"""“Check the folder” over 1,000 documents: the first run, the next, and the window's stalls meanwhile.

uv run python tests/bench/folder_check.py
"""

import asyncio
import gc
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import qasync
from documents import make_documents
from PySide6.QtWidgets import QApplication, QPushButton
from window import stalls

from support.computer import Computer
from support.screen import use_offscreen_display
from support.timing import milliseconds, report
from support.user import User
from ustav.core.workspace.places import extracts_directory
from ustav.ui.app import prepare_application

RULE = {
    "name": "Words",
    "rule": "Mind the words.",
    "checks": {"forbidWords": ["needle", "скидка"], "maxWords": 5000},
}


def command_line(computer):
    def run():
        done = subprocess.run(
            [sys.executable, "-m", "ustav", "check", "--folder", computer.folder],
            capture_output=True,
            check=False,
        )
        assert done.stdout.count(b"needle") == 10, done

    first = milliseconds(run, 1)
    report("`ustav check` again", milliseconds(run, 3), first, "the first run")
    shutil.rmtree(extracts_directory())


async def in_the_window(computer):
    await (user := User()).launch(computer.folder)
    await asyncio.sleep(2)
    gc.freeze()  # As the program does once its window is up.
    times = []

    async def run(name):
        start = time.perf_counter()
        await user.click(name)
        (again,) = (one for one in user.front.findChildren(QPushButton) if one.text() == "Check again")
        while not again.isVisible():
            await asyncio.sleep(0.02)
        times.append(1000 * (time.perf_counter() - start))

    await stalls("The first run in the window", run("Check the folder"))
    await stalls("The second", run("Check again"))
    await user.sees("10 places break a rule")
    report("The second run in the window", times[1], times[0], "the first")
    await user.quit()


if __name__ == "__main__":
    use_offscreen_display()
    with tempfile.TemporaryDirectory() as base:
        computer = Computer(Path(base))
        os.environ.update(computer.environment)
        computer.configure(rules=[RULE])
        make_documents(computer)
        command_line(computer)
        prepare_application(QApplication([]))
        with asyncio.Runner(loop_factory=qasync.QEventLoop) as runner:
            runner.run(in_the_window(computer))
