"""Opening a long chat, and how the store grows with it.

uv run python tests/bench/chats.py
"""

import asyncio
import gc
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import qasync
from PySide6.QtWidgets import QApplication

from support.agent import Agent
from support.computer import Computer
from support.model import FakeModel, answer, reads
from support.screen import use_offscreen_display
from support.timing import report
from support.user import User
from ustav.ui.app import prepare_application

# A turn is four messages: the question, a call, its result and the answer.
TURNS = (5, 50, 500)
ANSWER = "Вот что **нашлось** в файле:\n\n" + "- Пункт с пояснением на одну строку, как обычно.\n" * 8


async def write_chat(computer, model, turns):
    """Returns the chat, the bytes that it added to the store, and those of all its requests."""
    agent, sent = Agent(computer, model), 0

    def size(connection):
        return connection.execute(
            "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        ).fetchone()[0]

    before = await agent.database.run(size)
    for number in range(turns):
        await agent.start(
            reads("notes.txt", offset=number, limit=20),
            answer(f"{number}. {ANSWER}"),
            text=f"Вопрос {number}",
        )
        sent += sum(int(request.headers["Content-Length"]) for request in model.received)
        model.received.clear()
    added = await agent.database.run(size) - before
    await agent.close()
    return agent.chat.recorder.chat, added, sent


async def opening(user, chat):
    conversation, times = user.shell.state.conversation, []
    for _ in range(7):
        conversation.restart()
        await asyncio.sleep(0.2)
        start = time.perf_counter()
        await conversation.open(chat)
        await asyncio.sleep(0)
        user.window.grab()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


async def measure(computer, model):
    chats = [await write_chat(computer, model, turns) for turns in TURNS]
    for turns, (_, added, sent) in zip(TURNS, chats, strict=True):
        each, saving = added / 4 / turns, sent / added
        print(f"{4 * turns:5} messages: {each:6.0f} bytes stored for each; {saving:5.0f} × that was sent")
    await (user := User()).launch(computer.folder)
    gc.freeze()  # As the program does once its window is up.
    short, long = await opening(user, chats[0][0]), await opening(user, chats[-1][0])
    report("Opening and drawing a chat of 2,000 messages", long, short, "a chat of 20")
    await user.quit()


def main():
    use_offscreen_display()
    prepare_application(QApplication([]))
    with tempfile.TemporaryDirectory() as base, FakeModel() as model:
        computer = Computer(Path(base))
        os.environ.update(computer.environment)
        rules = [{"rule": f"Правило {n}", "strictness": ("system", "user-message")[n % 2]} for n in range(20)]
        computer.configure(model, {"contextLength": 10**7}, rules=rules)
        computer.save({"notes.txt": "".join(f"Строка заметок номер {n}\n" for n in range(600))})
        with asyncio.Runner(loop_factory=qasync.QEventLoop) as runner:
            runner.run(measure(computer, model))


if __name__ == "__main__":
    main()
