"""The window: launch, memory, idling, and how long the interface stalls."""

import asyncio
import gc
import os
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import psutil
import qasync
from chats import ANSWER, write_chat
from files import make_project
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QScrollArea

from support.computer import Computer
from support.model import FakeModel, Raw, answer, event, searches
from support.screen import use_offscreen_display
from support.timing import in_turn, report
from support.user import User
from ustav.core.settings.window_state import WindowState, save_state
from ustav.ui.app import prepare_application
from ustav.ui.chat.transcript import Transcript

BARE = """
import os
from PySide6.QtWidgets import QApplication, QLabel, QMainWindow
class Window(QMainWindow):
    def paintEvent(self, event): os._exit(0)
app, window = QApplication([]), Window()
window.setCentralWidget(QLabel("Text"))
window.resize(1360, 840)
window.show()
app.exec()
"""
USTAV = """
import gc, os
from ustav.__main__ import main
gc.disable()  # As `main` does before it loads this.
from ustav.ui.main_window import MainWindow
MainWindow.paintEvent = lambda *_: os._exit(0)
main()
"""
IDLE_SECONDS, TICK_MILLISECONDS = 20, 5
CODE = "```python\n" + "def price(count):\n    return count * 12.5  # Цена\n" * 10 + "```\n\n"
TABLE = "| Товар | Цена |\n|---|---|\n" + "| Булочка | 50 |\n" * 10 + "\n"


def launch(computer):
    def start(script):
        subprocess.run([sys.executable, "-c", script, computer.folder], check=True)

    ours, bare = in_turn(lambda: start(USTAV), lambda: start(BARE), runs=11)
    report("Launch to a painted window with a folder", ours, bare, "a bare PySide6 window")


def at_rest(computer, what, chat=""):
    save_state(WindowState(folders=[str(computer.folder)], chat=chat))
    with subprocess.Popen([sys.executable, "-m", "ustav"], stderr=subprocess.DEVNULL) as child:
        process = psutil.Process(child.pid)
        time.sleep(5)
        busy = process.cpu_percent(IDLE_SECONDS)
        print(f"{what}: {process.memory_info().rss / 2**20:.0f} MiB; idle, {busy:.2f}% of a core")
        child.kill()


def streamed(text):
    def pieces():
        start = time.perf_counter()
        for number in range(0, len(text), 4):
            time.sleep(max(0, start + number / 4 / 200 - time.perf_counter()))
            yield event({"choices": [{"delta": {"content": text[number : number + 4]}}]})
        yield event({"choices": [{"delta": {}, "finish_reason": "stop"}]}) + b"data: [DONE]\n\n"

    return Raw(pieces())


async def stalls(what, work):
    ticks = [time.perf_counter()]
    timer = QTimer(interval=TICK_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    await work
    await asyncio.sleep(0.3)
    timer.stop()
    late = sorted(1000 * (b - a) - TICK_MILLISECONDS for a, b in pairwise(ticks))
    print(
        f"{what}: the longest stall is {late[-1]:.0f} ms; 99% are under {late[len(late) * 99 // 100]:.0f} ms"
    )


async def interface(computer, model, chat):
    await (user := User()).launch(computer.folder)
    conversation = user.shell.state.conversation
    await conversation.open(chat)
    box = await user.field("Message")
    await asyncio.sleep(2)
    gc.freeze()  # As the program does once its window is up.

    async def turn(*replies):
        model.will(*replies)
        box.setPlainText("Вопрос")
        QTest.keyClick(box, Qt.Key.Key_Return)
        while conversation.busy:
            await asyncio.sleep(0.05)
        model.received.clear()

    async def scroll():
        bar = user.window.findChild(Transcript).findChild(QScrollArea).verticalScrollBar()
        bar.setSingleStep(60)
        for _ in range(600):
            bar.triggerAction(bar.SliderAction.SliderSingleStepSub)
            await asyncio.sleep(0.016)

    async def typing():
        for letter in "How quick is it " * 12:
            QTest.keyClick(box, letter)
            await asyncio.sleep(0.03)

    await stalls("Scrolling up a chat of 2,000 messages", scroll())
    await stalls("Typing there", typing())
    conversation.restart()
    await turn(answer())
    await stalls("Streaming 200 tokens a second", turn(streamed((ANSWER + "\n" + CODE + TABLE) * 8)))
    await stalls("Searching 10,000 files", turn(*[searches(f"needle_{n}") for n in range(8)], answer()))
    await user.quit()


def main():
    use_offscreen_display()
    with tempfile.TemporaryDirectory() as base, FakeModel() as model:
        computer = Computer(Path(base))
        os.environ.update(computer.environment)
        computer.configure(model, {"contextLength": 10**7}, rules=[f"Правило {n}" for n in range(20)])
        make_project(computer.folder, 10_000)
        computer.save({"notes.txt": "".join(f"Строка заметок номер {n}\n" for n in range(600))})
        launch(computer)
        at_rest(computer, "With a folder of 10,000 files")
        chat = asyncio.run(write_chat(computer, model, 500))[0]
        at_rest(computer, "With a chat of 2,000 messages too", chat)
        prepare_application(QApplication([]))
        with asyncio.Runner(loop_factory=qasync.QEventLoop) as runner:
            runner.run(interface(computer, model, chat))


if __name__ == "__main__":
    main()
