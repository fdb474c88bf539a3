"""How long a built-in model keeps the user waiting, and how much of a chat it reads twice.

uv run python tests/bench/wait.py MODEL.gguf
"""

import asyncio
import os
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from everyday.tuning_jobs import OFFICE

from support.agent import Agent
from support.computer import Computer
from support.model import FakeModel, answer, delegates, plans, reads
from ustav.core.history.entries import UserMessage
from ustav.core.models.builtin.runtime import Runtime
from ustav.core.models.messages import TextDelta
from ustav.core.request.modes import Mode

QUESTION = "Сколько мы платим за аренду?"


async def first_word(computer, title, draft):
    agent = Agent(computer, None)
    if draft is not None:
        await agent.chat.read_ahead(UserMessage(draft), Mode.AGENT, lambda _: None)
    began = time.monotonic()
    agent.start(text=QUESTION)
    while not any(isinstance(event, TextDelta) for event in agent.events):
        await asyncio.sleep(0.01)
    print(f"{title:60}{time.monotonic() - began:5.1f} s", flush=True)
    await agent.close()


async def reading_twice(computer, path):
    """A scripted model makes the chat, and the real one only reads its requests."""
    with FakeModel() as scripted:
        computer.configure(
            scripted, {"small": True}, rules=[{"rule": "Be kind.", "strictness": "user-message"}]
        )
        agent, text = Agent(computer, scripted), "Continue by steps, with a subagent"
        await agent.turn(plans(("Read", "pending")), reads("дела.md"), text=text)
        await agent.turn(delegates("Say hello"), answer("Hello."), plans(("Read", "completed")), text=text)
        await agent.close()
    runtime, sizes = Runtime(), {}
    server = (await runtime.load(path, 8192)).server
    for sent in scripted.received:
        body = sent.body | {"stream": False, "max_tokens": 1, "stream_options": None}
        async with server.request("POST", "/chat/completions", json=body) as response:
            await response.aread()
        total, read = response.json()["usage"]["prompt_tokens"], response.json()["timings"]["prompt_n"]
        who = "subagent" if "subagent of" in sent.system else "agent"
        print(
            f"{who:9}{total:5} tokens, {total - sizes.get(who, 0):5} of them new, {read:5} read", flush=True
        )
        sizes[who] = total
    await runtime.stop()


async def main(computer, path):
    computer.save(OFFICE)
    computer.configure(models=[{"name": path.stem, "provider": "builtin", "model": str(path)}])
    await first_word(computer, "With the model not loaded", None)
    await first_word(computer, "With the window idle, and the message sent at once", "")
    await first_word(computer, "With a pause before it is sent", QUESTION)
    await reading_twice(computer, path)


with tempfile.TemporaryDirectory() as base:
    model, made = Path(sys.argv[1]).resolve(), Computer(Path(base))
    os.environ.update(made.environment)
    asyncio.run(main(made, model))
