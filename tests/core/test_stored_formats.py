"""What a release has stored opens whole. The files in `formats/` were written by it, and are never remade."""

import hashlib
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import zlib
from contextlib import closing
from pathlib import Path

import pytest
from msgspec import inspect as types

from support.agent import Agent, rules_of
from support.computer import needs_bash
from ustav.core.changes.apply import apply_changes
from ustav.core.checks.verdict import Outcome
from ustav.core.history.entries import Asked, Entry, UserMessage
from ustav.core.history.receipt import receipt_of
from ustav.core.history.requests import Piece
from ustav.core.history.undo import Restoration
from ustav.core.history.upgrades import CHAT_FORMAT
from ustav.core.models.providers import wire_body
from ustav.core.rules.edit.journal import load_done, reversal
from ustav.core.settings.allowed_commands import is_allowed_in
from ustav.core.settings.reader import load_settings
from ustav.core.settings.window_state import load_state
from ustav.core.store import database
from ustav.core.store.chats import list_chats
from ustav.core.store.database import folder_key
from ustav.core.workspace.places import data_directory
from ustav.wording.export import as_markdown
from ustav.wording.rules import describe_check

FORMATS = Path(__file__).parents[1] / "formats"
RELEASED = FORMATS / "1"
# The release ran on a computer that had its home and its project here.
OLD_BASE = "/tmp/example"


@pytest.fixture
def released(computer, runner):
    """Give this computer the release's data, with the paths in it pointed at this computer."""

    def moved(data):
        return data.replace(OLD_BASE.encode(), computer.base.as_posix().encode())

    shutil.copytree(RELEASED / "folder", computer.folder, dirs_exist_ok=True)
    shutil.copytree(RELEASED / "data", data_directory())
    computer.save({"~/.ustav/config.yaml": (RELEASED / "config.yaml").read_bytes()})
    for path in computer.base.rglob("*"):  # Git keeps no modes.
        path.chmod(0o755 if path.is_dir() else 0o644)
    for path in data_directory().rglob("*.json"):
        path.write_bytes(moved(path.read_bytes()))
    with closing(sqlite3.connect(data_directory() / "chats.sqlite")) as connection, connection:
        connection.create_function("moved", 1, moved)
        connection.create_function("repacked", 1, lambda data: zlib.compress(moved(zlib.decompress(data))))
        connection.execute("UPDATE entries SET data = moved(data)")
        connection.execute("UPDATE requests SET data = repacked(data)")
        connection.execute("UPDATE chats SET folder = ?", (folder_key(computer.folder),))
    yield (agent := Agent(computer, None))
    runner.run(agent.close())


async def open_latest(agent):
    await agent.chat.load((await list_chats(agent.database, agent.chat.catalogue.workspace.folders[0]))[0].id)
    return [place for place, entry in enumerate(agent.chat.history) if isinstance(entry, UserMessage)]


async def test_the_releases_chat_reads_as_it_did(released, computer):
    for _ in ("upgraded", "opened again"):
        await open_latest(released)
        exported = as_markdown("Chat", released.chat.history, released.chat.catalogue.workspace)
        assert exported == (RELEASED / "export.md").read_text(encoding="utf-8")
    assert (data_directory() / "chats-format-1.sqlite").exists()


async def test_each_of_the_releases_requests_is_as_it_was_sent(released, computer):
    await open_latest(released)
    digests = []
    for asked in (entry for entry in released.chat.history if isinstance(entry, Asked)):
        sent = await released.chat.recorder.request(asked.id)
        body = json.dumps(wire_body(sent.target, sent.request), sort_keys=True)
        body = body.replace(json.dumps(computer.base.as_posix())[1:-1], OLD_BASE)
        digests.append(hashlib.sha256(body.encode()).hexdigest())
    assert digests == (RELEASED / "request-digests.txt").read_text().split()


async def test_the_releases_receipts_keep_their_rules_and_verdicts(released, computer):
    first, _, _, fourth, _ = await open_latest(released)
    receipt = receipt_of(released.chat.history, first)
    assert [(one.rule.id, describe_check(one.check, one.values), one.stopped) for one in receipt.checks][
        :3
    ] == [
        ("config:Язык", "Never run these commands: git push", 1),
        ("config:Язык", "Answer in this language: Русский", 0),
        ("project:.veai/rules/Архив.md", "Never change these files: архив/**", 1),
    ]
    assert (receipt.count(Outcome.HELD), receipt.not_changed) == (8, (computer / "архив/акт.txt",))
    assert [line.rule.title for line in await receipt.rule_lines(released.chat.recorder) if line.sent] == [
        *("Язык", "Архив", "Письма", "письма/AGENTS.md")
    ]
    broken = receipt_of(released.chat.history, fourth).checks[0]
    assert (broken.check, broken.verdict.outcome, broken.verdict.why.text) == (
        "forbidText",
        "broken",
        "клиент",
    )


@needs_bash
async def test_the_releases_changes_are_undone_and_redone(released, computer):
    turns, at_the_end = await open_latest(released), computer.contents()
    for turn in (turns[3], turns[1], turns[0]):
        await released.chat.restore(Restoration(turn))
    assert (computer / "письма/май.txt").read_bytes() == "Заказ будет готов в пятницу.\r\n".encode("cp1251")
    assert (computer.read("черновик.txt"), computer.read("лишний.txt")) == ("черновик\n", "лишний\n")
    assert not {"журнал.txt", "старое", "письма/июнь.txt"} & computer.contents().keys()
    for turn in turns[:4]:
        await released.chat.restore(Restoration(turn, undo=False))
    now = computer.contents()
    assert now.pop("заметки") and now.pop("заметки/новая.md")[0] == "заметка\n".encode() and now == at_the_end


async def test_the_releases_chat_goes_on(released, computer, model):
    await open_latest(released)
    computer.configure(model)
    released.model = model
    assert "Сводка" in (await released.turn())[0].everything


def test_the_releases_settings_and_window_open(released, computer):
    settings, window = load_settings(computer.config), load_state()
    assert (settings.theme, settings.model.vision, settings.model.is_small) == ("dark", True, False)
    assert (window.draft, window.mode, window.folders) == ("Черновик", "plan", [computer.folder.as_posix()])
    assert os.name == "nt" or is_allowed_in(Path(OLD_BASE, "мой проект"), "cat журнал.txt")


def test_the_releases_rule_history_is_undone(released, computer):
    def titles():
        return {rule.title for rule in rules_of(computer).values() if rule.active} & {"Язык", "Тон", "Стиль"}

    seen = [titles()]
    for done in reversed(load_done()):
        apply_changes(reversal(done, overwrite=False))
        seen.append(titles())
    assert seen == [{"Стиль"}, {"Стиль", "Язык"}, {"Тон", "Язык"}, {"Язык"}]


async def test_a_chat_that_is_rescued_from_an_old_store_is_upgraded(released):
    await released.database.run(lambda connection: None)
    await released.database.close()
    shutil.copy(data_directory() / "chats-format-1.sqlite", old := data_directory() / "old.sqlite")
    released.database.__init__(released.told.append)
    await released.database.run(lambda c: c.execute("DELETE FROM chats").rowcount, writes=True)
    await released.database.run(lambda c: (c.commit(), database._rescue(old, c)))
    assert len(await open_latest(released)) == 5


async def open_dump(agent, name):
    agent.database.path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(agent.database.path)) as connection:
        connection.executescript((FORMATS / name).read_text(encoding="utf-8"))
        (chat,) = connection.execute("SELECT id FROM chats").fetchone()
    await agent.chat.load(chat)
    return as_markdown("Title", agent.chat.history, agent.chat.catalogue.workspace)


async def test_a_stored_chat_with_the_web_skills_and_subagents_opens_whole(agent):
    exported = await open_dump(agent, "chats-1-extras.sql")
    for words in (
        "Read the page http",
        "Found on the web",
        "Remembered",
        "Took up the skill",
        "Used",
        "Subagent",
    ):
        assert words in exported
    assert "Found." in [getattr(entry, "text", "") for entry in agent.chat.tasks["task-1"].history]
    (protected,) = (one for entry in agent.chat.history for one in getattr(entry, "protected", ()))
    assert (protected.change.path.name, agent.receipt.checks[0].check) == ("db", "runAfterEdit")
    assert "https://example.org/firs" in (await agent.turn())[0].everything


async def test_a_stored_chat_with_a_summary_and_an_undo_opens_whole(agent):
    assert "+два" in await open_dump(agent, "chats-1.sql")
    stored = [await agent.chat.recorder.request(e.id) for e in agent.chat.history if isinstance(e, Asked)]
    assert [len(request.parts) for request in stored] == [5, 13, 18, 5]
    assert "Summary" in (await agent.turn())[0].everything


def stored_keys(node, place, above=()):
    """Give the place of every key, tag and fixed value that a chat may hold."""
    if isinstance(node, types.StructType) and node.cls not in above:
        place += f":{node.tag}" if node.tag else ""
        for one in node.fields:
            yield f"{place}.{one.encode_name}"
            yield from stored_keys(one.type, f"{place}.{one.encode_name}", (*above, node.cls))
    elif isinstance(node, types.LiteralType | types.EnumType):
        yield from (f"{place}={value}" for value in getattr(node, "values", None) or node.cls)
    assert not isinstance(node, types.DataclassType), "its keys would be Python's names"
    inner = (
        getattr(node, "types", ()) or getattr(node, "item_types", ()) or [getattr(node, "item_type", None)]
    )
    for one in filter(None, inner):
        if not place.endswith(":report.entries"):
            yield from stored_keys(one, place, above)


# A chat must open whatever else has been imported, so the notices are listed by a process of their own.
LIST_NOTICES = """
import ustav.core.chat.chat
from ustav.core.notices.notice import _KINDS
for tag, kind in _KINDS.items():
    print(f"notice:{tag}({','.join(sorted(kind.fields))})")
"""


def todays_keys():
    notices = subprocess.run([sys.executable, "-c", LIST_NOTICES], capture_output=True, text=True, check=True)
    keys = (*stored_keys(types.type_info(Entry), "entry"), *stored_keys(types.type_info(Piece), "piece"))
    return {*keys, *notices.stdout.split()}


def test_no_tag_or_key_of_todays_format_is_lost():
    """To rename or drop one, add a step to `history/upgrades.py` and list the new format's keys."""
    pinned = (FORMATS / f"chat-keys-{CHAT_FORMAT}.txt").read_text(encoding="utf-8").split()
    assert set(pinned) - todays_keys() == set()
