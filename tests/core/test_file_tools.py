import errno
import os
import re
import sys
import threading

import pytest

from support.computer import link
from support.model import answer, lists, reads, replaces, writes
from ustav.core.changes.copies import Copies

NOT_CHANGED = "File was not changed"
RUSSIAN = "Это строка на русском языке, и она должна уцелеть.\n"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs links and file modes")


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("bom", "codec"),
    [
        ("", "utf-8"),
        ("\ufeff", "utf-8"),
        ("\ufeff", "utf-16-le"),
        ("\ufeff", "utf-16-be"),
        ("", "cp1251"),
        ("", "cp866"),
    ],
)
async def test_edits_keep_the_encoding_and_line_endings(agent, computer, bom, codec, ending):
    def saved(middle):
        return (bom + RUSSIAN + middle + RUSSIAN).replace("\n", ending).encode(codec)

    computer.save({"a": saved("x=1\ny=2\n"), "b": saved("old\n")})
    content, *_ = await agent.results(
        reads("a"), replaces("a", "x=1\ny=2", "x=да\nz\ny=2"), writes("b", RUSSIAN + "новое\n" + RUSSIAN)
    )
    assert content == f"{RUSSIAN}x=1\ny=2\n{RUSSIAN}"
    assert (computer / "a").read_bytes() == saved("x=да\nz\ny=2\n")
    assert (computer / "b").read_bytes() == saved("новое\n")


async def test_mixed_line_endings_stay_line_by_line(agent, computer):
    computer.save({"a": b"a\r\nb\nc\r\nd"})
    await agent.results(replaces("a", "b\nc", "B\nC\nC2"))
    assert (computer / "a").read_bytes() == b"a\r\nB\nC\r\nC2\r\nd"


@posix_only
async def test_mode_and_both_kinds_of_link_survive(agent, computer):
    computer.save({"run.sh": "old", "twin": "old"})
    (computer / "run.sh").chmod(0o751)
    link(computer / "link", "run.sh")
    os.link(computer / "twin", computer / "twin2")
    await agent.results(replaces("link", "old", r"\1 $&"), writes("twin", "new"))
    assert (computer.read("run.sh"), computer.read("twin2")) == (r"\1 $&", "new")
    assert (computer / "link").is_symlink()
    assert (computer / "run.sh").stat().st_mode & 0o777 == 0o751


@pytest.mark.parametrize(
    ("content", "call", "told"),
    [
        ("x x", replaces("a", "x", "y"), "occurs 2 time(s)"),
        ("x", replaces("a", "q", "y"), "is not in"),
        ("x", replaces("a", "", "y"), "Invalid arguments"),
        ("x", writes("a", "x"), "already has"),
        ("x", writes("a/b"), "not a usable path"),
        ("x", writes("."), "not a file"),
        ("x", writes("b\0"), "not a usable path"),
        ((RUSSIAN + "x").encode("cp1251"), replaces("a", "x", "日本"), "cp1251"),
        (b"\x89PNG\r\n\x1a\n" + bytes(40), writes("a"), "not a text file"),
    ],
)
async def test_a_refused_edit_says_why_and_changes_nothing(agent, computer, content, call, told):
    computer.save({"a": content})
    before = (computer / "a").read_bytes()
    (result,) = await agent.results(call)
    assert result.startswith(NOT_CHANGED) and told in result
    assert [(path.name, path.read_bytes()) for path in computer.folder.iterdir()] == [("a", before)]


async def test_a_read_only_file_is_refused(agent, computer):
    computer.save({"a": "old"})
    (computer / "a").chmod(0o444)
    (result,) = await agent.results(writes("a"))
    assert "read-only" in result and computer.read("a") == "old"


async def test_a_full_disk_leaves_the_old_file_and_no_litter(agent, computer, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    computer.save({"a": "old"})
    Copies().keep(computer / "a")
    monkeypatch.setattr(os, "fsync", full)
    (result,) = await agent.results(writes("a"))
    assert "disk is full" in result
    assert [(path.name, path.read_text()) for path in computer.folder.iterdir()] == [("a", "old")]


async def test_overwriting_needs_the_latest_version_to_have_been_seen(agent, computer):
    computer.save({"a": "first"})
    await agent.results(reads("a"))
    computer.save({"a": "the user's"})
    stale, _, fresh, again = await agent.results(writes("a"), reads("a"), writes("a", "1"), writes("a", "2"))
    assert stale.startswith(NOT_CHANGED)
    assert (fresh, again, computer.read("a")) == ("Changed a.", "Changed a.", "2")


@posix_only
async def test_no_way_leads_out_of_the_folder(agent, computer):
    computer.save({"~/private/a": "SECRET", "../мой проект 2/a": "SECRET"})
    link(computer / "link", computer / "~/private")
    link(computer / "dangling", computer / "~/private/new")
    calls = [reads(computer / "~/private/a"), reads("../мой проект 2/a"), reads("link/a"), lists("link")]
    results = await agent.results(
        *calls, lists(".."), writes("link/b"), writes("dangling"), writes("x/../../c")
    )
    assert all("outside the opened folders" in result for result in results)
    assert [path.name for path in (computer / "~/private").iterdir()] == ["a"]


@posix_only
async def test_a_pipe_and_a_loop_of_links_do_not_hang(agent, computer):
    os.mkfifo(computer / "pipe")
    link(computer / "loop", "loop")
    pipe, loop, listing = await agent.results(reads("pipe"), reads("loop"), lists())
    assert "not a file" in pipe and loop.startswith("Error") and listing == "loop\npipe\n"


async def test_hidden_files_are_not_read_listed_or_changed(agent, computer):
    hidden = ["a.log", "private/a", ".env", "keys/my.PEM", ".git/config"]
    computer.save(
        {".gitignore": "# logs\n*.log\nnotes/\n", ".kodaignore": "private/\n!notes/plan.md\n!.env\n"}
    )
    computer.save(dict.fromkeys(hidden, "SECRET") | {"notes/plan.md": "PLAN", ".env.example": "EXAMPLE"})
    results = await agent.results(*map(reads, hidden), *map(writes, hidden), lists(), reads("notes/plan.md"))
    assert "SECRET" not in "".join(results)
    assert "`*.log` (.gitignore, line 2)" in results[0]
    assert results[-2:] == ["keys/\n.env.example\n.gitignore\n.kodaignore\n[4 ignored]", "PLAN"]
    assert {computer.read(name) for name in hidden} == {"SECRET"}


@posix_only
async def test_a_link_does_not_reveal_a_hidden_file(agent, computer):
    computer.save({".env": "SECRET"})
    link(computer / "notes.txt", ".env")
    assert "SECRET" not in (await agent.results(reads("notes.txt")))[0]


async def test_an_ignored_file_can_be_created_but_nothing_in_git(agent, computer):
    computer.save({".gitignore": "out/\n"})
    await agent.results(writes("out/a"), writes(".git/hooks/pre-commit"), writes("out/.git/config"))
    assert (computer / "out/a").exists()
    assert not (computer / ".git").exists() and not (computer / "out/.git").exists()


async def test_listing_options(agent, computer):
    computer.save({".gitignore": "*.log", "a.log": "", "b.md": "", "c.txt": ""})
    narrow, wide = await agent.results(lists(ignore=["*.md", ".*"]), lists(respect_ignore_files=False))
    assert (narrow, wide) == ("c.txt\n[3 ignored]", ".gitignore\na.log\nb.md\nc.txt\n")


@pytest.mark.parametrize(("context", "limit"), [(0, 50 * 1024), (8000, 8000)])
async def test_paging_gives_every_line_once_within_the_limits(agent, computer, model, context, limit):
    computer.configure(model, {"contextLength": context})
    lines = [f"{n} {'я' * (n % 20)}\n" for n in range(4100)]
    computer.save({"a": "".join(lines)})

    pages = []

    def read_on(request):
        if "tools" not in request.body:
            model.will(read_on)
            return answer("A summary")
        pages.append(request.last)
        offset = re.search(r"offset=(\d+)", request.last)
        model.will(*[read_on] * bool(offset))
        return reads("a", offset=offset[1]) if offset else answer()

    await agent.start(reads("a"), read_on)
    assert "".join(page.partition("[")[0] for page in pages) == "".join(lines)
    assert all(len(page.encode()) <= limit and page.count("\n") < 2000 for page in pages)


async def test_a_line_too_long_for_any_result_is_clipped_and_passed(agent, computer):
    computer.save({"a": "я" * 100_000 + "\nnext\n"})
    (result,) = await agent.results(reads("a"))
    assert "[line clipped]" in result and "offset=1" in result and len(result.encode()) <= 50 * 1024


async def test_a_file_past_the_limit_is_refused(agent, computer):
    with (computer / "a").open("wb") as file:
        file.truncate(11 << 20)
    assert "limit of 10 MiB" in (await agent.results(writes("a")))[0]


async def test_a_made_up_directory_gets_a_hint_that_reveals_no_hidden_file(agent, computer):
    computer.save({"docs/notes.txt": "a", ".env": "b"})
    visible, hidden = await agent.results(reads("/made/up/docs/notes.txt"), reads("/made/up/.env"))
    assert visible.endswith('Try again with "docs/notes.txt".') and "Try again" not in hidden


@pytest.mark.skipif(os.name != "nt", reason="only Windows keeps an open file from being replaced")
async def test_an_edit_waits_for_a_program_that_is_just_reading_the_file(agent, computer):
    computer.save({"a": "old"})

    def while_it_is_open(_):
        threading.Timer(0.3, (computer / "a").open().close).start()
        return writes("a", "new")

    await agent.turn(while_it_is_open)
    assert computer.read("a") == "new"
