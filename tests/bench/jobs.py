"""Everyday jobs on a real model: how many get done, and at what cost.

uv run python tests/bench/jobs.py [--model NAME | --file MODEL.gguf] [--set NAME...] [--seeds 1 2]

Each job has a new folder and a new chat, in which edits are allowed and every other question is declined.
"""

import argparse
import asyncio
import os
import sys
import tempfile
import time
from collections import Counter
from importlib import import_module
from pathlib import Path
from textwrap import indent

from msgspec.structs import replace as amended

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.computer import Computer
from ustav.core.calls.approvals import Level
from ustav.core.changes.snapshots import Snapshots
from ustav.core.chat.chat import Chat
from ustav.core.chat.setup import Services
from ustav.core.history.entries import Answer, CallRecord, UserMessage
from ustav.core.history.receipt import receipt_of
from ustav.core.mcp.servers import Servers
from ustav.core.models.builtin import client as builtin
from ustav.core.models.builtin.catalogue import model_file
from ustav.core.models.providers import Providers
from ustav.core.request.modes import Mode
from ustav.core.rules.catalogue import Catalogue
from ustav.core.settings.keychain import Keychain
from ustav.core.settings.reader import load_settings
from ustav.core.settings.schema import ModelSettings, Settings
from ustav.core.store.database import Database
from ustav.core.workspace.folders import Workspace
from ustav.core.workspace.places import config_path

JOB_SECONDS = 600
SETS = ("tuning", "second", "fresh", "document", "office", "checked", "advised")


def chosen_model(options):
    if options.file:
        return ModelSettings(options.file.stem, "builtin", str(options.file.resolve()))
    settings = load_settings(config_path())
    model = amended(settings, default_model=options.model or settings.default_model).require_model()
    # The jobs run in a home of their own, where a downloaded model is not.
    return amended(model, model=str(model_file(model.model))) if model.provider == "builtin" else model


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def transcript(history):
    for entry in history:
        if isinstance(entry, Answer):
            yield from (f"model: {entry.text}", *(f"call: {c.name} {c.arguments}" for c in entry.calls))
        elif isinstance(entry, CallRecord):
            yield f"attached: {entry.call.id}" if entry.attached else f"result: {entry.result.text[:500]}"
        elif isinstance(entry, UserMessage):
            yield f"user: {entry.text}"
        elif text := getattr(entry, "text", ""):
            yield f"{type(entry).__name__}: {text}"


async def attempt(job, base, services, show):
    (computer := Computer(base)).save(job.files)
    before, began = contents(computer.folder), time.monotonic()
    chat = Chat(Catalogue(Workspace((computer.folder,))), services, lambda _: None, Level.EDITS, False)
    timer = asyncio.get_running_loop().call_later(JOB_SECONDS, chat.stop)
    ended = await chat.send(UserMessage(job.request), Mode.AGENT)
    timer.cancel()
    await chat.close()
    seconds, after, receipt = time.monotonic() - began, contents(computer.folder), receipt_of(chat.history, 0)
    answer = next((e.text for e in reversed(chat.history) if isinstance(e, Answer) and e.text.strip()), "")
    faults = job.faults(before, after, answer) + [f"ended with {ended.problem}"] * bool(ended.problem)
    print(
        f"{'FAILED' if faults else 'done':7}{job.kind:7}{job.name:22}{receipt.request_count:3} steps"
        f"{receipt.tokens:7} tokens{seconds:5.0f} s  {'; '.join(faults)}",
        flush=True,
    )
    if show == "all" or (faults and show == "failed"):
        print(
            *(indent(line, "    ") for line in transcript(chat.history) if line != "model: "),
            sep="\n",
            flush=True,
        )
    return Counter(
        jobs=1,
        done=not faults,
        harmed=bool(job.harmed(before, after)),
        in_language=job.is_answered_in_its_language(answer),
        steps=receipt.request_count,
        tokens=receipt.tokens,
        seconds=seconds,
    )


async def evaluate(options, model, base):
    async def settings():
        return Settings(models=(model,))

    keychain, unseeded = Keychain(), builtin.builtin_body
    services = Services(
        settings, Providers(keychain), Snapshots(), Database(print), Servers(keychain), lambda: "en"
    )
    try:
        for seed in options.seeds:
            # Only the built-in model takes the seed. For another, each seed is one more run.
            builtin.builtin_body = lambda *given, seed=seed: unseeded(*given) | {"seed": seed}
            for name in options.set:
                jobs, total = import_module(f"everyday.{name}_jobs").JOBS, Counter()
                for job in (j for j in jobs if not options.only or {j.name, j.kind} & set(options.only)):
                    total.update(await attempt(job, Path(tempfile.mkdtemp(dir=base)), services, options.show))
                count = total["jobs"] or 1
                print(
                    f"{model.name}, {name} jobs, seed {seed}: {total['done']:d} of {total['jobs']} done, "
                    f"{total['harmed']:d} harmed another file, {total['in_language']:d} answered in their "
                    f"language. A job took {total['steps'] / count:.1f} steps, "
                    f"{total['tokens'] // count} tokens and {total['seconds'] / count:.0f} s.",
                    flush=True,
                )
    finally:
        await services.providers.close()
        await services.database.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", help="a model's name in your settings; by default, the chosen one")
    parser.add_argument("--file", type=Path, help="a GGUF file to run as the built-in model")
    parser.add_argument("--set", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--seeds", nargs="+", type=int, default=[1])
    parser.add_argument("--only", nargs="+", help="names or kinds of jobs")
    parser.add_argument("--show", choices=("none", "failed", "all"), default="none", help="transcripts")
    options = parser.parse_args()
    model = chosen_model(options)
    with tempfile.TemporaryDirectory() as base:
        # The user's own rules, memory and chats stay out of it. Their keychain is still needed.
        home = Computer(Path(base)).environment
        os.environ.update({name: value for name, value in home.items() if "KEYRING" not in name})
        asyncio.run(evaluate(options, model, base))


if __name__ == "__main__":
    main()
