import os
import sqlite3
import sys
from contextlib import closing
from functools import partial
from types import SimpleNamespace

import pytest

from support.computer import link
from support.model import globs, reads, reads_many, searches, tool, writes
from support.office import p, word
from ustav.core.tools.files import search_file_content, search_sieve
from ustav.core.workspace import attributes, own_process
from ustav.core.workspace.files import digest
from ustav.core.workspace.places import data_directory

RUSSIAN = "Первая строка письма.\nЗдесь спрятана иголка.\n"


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "cp1251", "cp866"])
@pytest.mark.parametrize("padding", [0, 20_000])
async def test_every_encoding_is_searched_alike(agent, computer, codec, padding):
    text = "Обычная строка текста.\n" * padding + RUSSIAN
    computer.save({"a.txt": text.replace("\n", "\r\n").encode(codec)})
    with closing(sqlite3.connect(computer / "binary.db")) as database, database:
        database.execute("create table letters (body)")
        database.execute("insert into letters values (?)", [RUSSIAN])
    assert await agent.results(searches(r"ИГОЛКА\.$")) == [f"a.txt:{padding + 2}: Здесь спрятана иголка.\n"]


@pytest.mark.parametrize("second_process", ["works", "fails", "is missing"])
async def test_a_shared_search_finds_what_one_process_finds(agent, computer, monkeypatch, second_process):
    letter = "Content-Type: text/plain; charset=utf-8\nContent-Transfer-Encoding: base64\n\n0LjQs9C+0LvQutCw"
    kinds = {
        "a.txt": RUSSIAN,
        "b.txt": "Ничего.",
        "c.txt": RUSSIAN.encode("cp1251"),
        "d.log": "Обычная строка.\n" * 9000 + RUSSIAN,
        "e.docx": word(p("иголка")),
        "f.eml": f"From: a@example.com\nSubject: s\n{letter}",
        "g.docx": b"PK\3\4 cut short",
    }
    computer.save({f"папка {n}/{name}": content for n in range(3) for name, content in kinds.items()})
    (alone,) = await agent.results(searches("иголка"))
    assert alone.count("иголка") == 15 and alone.count("(damaged)") == 3

    started, real = [], own_process.own_command
    others = {"fails": [sys.executable, "-c", "exit(1)"], "is missing": [str(computer / "gone")]}

    def command(*words):
        started.append(words[-1])
        return others.get(second_process) or real(*words)

    monkeypatch.setattr(own_process, "own_command", command)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(search_sieve, "FIRST_FILES", 2)
    monkeypatch.setattr(search_sieve, "SHARED_FILES", 8)
    assert await agent.results(searches("иголка")) == [alone]
    assert "sieve" in started


def test_the_second_process_rules_out_only_files_that_it_has_read(computer):
    computer.save({"a.txt": "стог", "b.txt": "ИГОЛКА", "c.txt": ""})
    paths = "\0".join(str(computer / name) for name in ("a.txt", "b.txt", "c.txt", "gone.txt"))
    order = search_sieve.SieveOrder("иголка", os.fsencode(paths))
    assert own_process.run_job("sieve", order, list[int]) == [1, 3]


async def test_a_match_on_a_very_long_line_gets_a_window(agent, computer):
    computer.save({"a.js": "x" * 35_000 + "needle" + "y" * 35_000})
    (result,) = await agent.results(searches("needle"))
    assert "xxneedleyy" in result and "clipped" in result and len(result) < 400


async def test_hidden_files_are_not_found_with_no_git_nor_through_a_link(agent, computer):
    computer.save(
        {".gitignore": "*.log", "a.log": "needle", ".env": "needle", "../out": "needle", "b": "needle"}
    )
    for name, target in {"to-log": "a.log", "to-out": "../out", "to-b": "b", "to-top": ".."}.items():
        link(computer / name, target)
    found, named, many = await agent.results(searches("needle"), globs("**/*"), reads_many("."))
    assert found == "b:1: needle\nto-b:1: needle\n"
    assert named.split() == [".gitignore", "b", "to-b"]
    assert many.count("needle") == 1


async def test_without_git_ignore_only_names_are_revealed(agent, computer):
    computer.save({".gitignore": "*.log", ".kodaignore": "b.log", "a.log": "text", "b.log": "", "c.key": ""})
    named, read = await agent.results(globs("[abc].*", respect_git_ignore=False), reads("a.log"))
    assert named == "a.log\n" and "hidden" in read


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("*.py", ["top.py"]),
        ("**/*.{py,ts}", ["top.py", "app/[id]/page.ts", "src/A.PY"]),
        ("src\\*.py", ["src/A.PY"]),
        ("./src/", ["src/A.PY", "src/и\u0306.md"]),
        ("app/[id]/*", ["app/[id]/page.ts"]),
        ("**/Й.md", ["src/и\u0306.md"]),
        ("{folder}/src/*.py", ["src/A.PY"]),
    ],
)
async def test_glob_patterns_as_models_write_them(agent, computer, pattern, expected):
    computer.save(dict.fromkeys(["top.py", "src/A.PY", "src/и\u0306.md", "app/[id]/page.ts"], ""))
    (result,) = await agent.results(globs(pattern.replace("{folder}", str(computer.folder))))
    assert result.splitlines() == expected


@pytest.mark.parametrize(
    "call", [searches("(open"), searches("(a{9999}){9999}"), globs("{1..99999}"), globs("../*")]
)
async def test_an_unusable_pattern_is_a_clear_result(agent, call):
    (result,) = await agent.results(call)
    assert "pattern cannot be used" in result or "outside" in result


async def test_a_runaway_expression_keeps_what_it_had_found(agent, computer, monkeypatch):
    monkeypatch.setattr(search_file_content, "REGEX_SECONDS", 0.2)
    computer.save({"a": "aa\n", "b": "a" * 5000 + "!"})
    (result,) = await agent.results(searches("^(a|aa)+$"))
    assert result.startswith("a:1: aa\n") and "was stopped" in result


async def test_too_many_matches_say_how_to_narrow(agent, computer):
    computer.save({"a": "hit\n" * 3000})
    (result,) = await agent.results(searches("hit"))
    assert len(result.splitlines()) <= 2000 and "Narrow" in result


async def test_many_files_share_one_result_and_name_what_was_left_out(agent, computer):
    computer.save({f"d/{n}.txt": f"file {n}\n" + "line\n" * 900 for n in range(4)})
    computer.save(
        {"d/node_modules/x.js": "dependency", "d/.bin": b"\0\1\2\3", "d/AGENTS.md": "the folder's rule"}
    )
    (result,) = await agent.results(reads_many("d", "missing"))
    assert len(result.splitlines()) <= 2000 and "dependency" not in result
    assert "file 1" in result and "offset=" in result and result.count("the folder's rule") == 1
    assert all(note in result for note in ("d/3.txt: no room", "d/.bin: not text", "missing does not exist"))
    wide, named = await agent.results(
        reads_many("**/*.js", useDefaultExcludes=False), reads_many("d/node_modules")
    )
    assert "dependency" in wide and "dependency" in named


async def test_an_included_directory_has_its_own_ignore_files_and_meets_global_pattern_rules(
    agent, computer, model
):
    computer.save({"~/notes/a.md": "needle", "~/notes/b.md": "needle", "~/notes/.gitignore": "b.md"})
    rule = {"rule": "Markdown rule", "filePattern": "*.md"}
    computer.configure(model, includeDirectories=["~/notes", "~/unplugged"], rules=[rule])
    found, guarded, written = await agent.results(
        searches("needle"), *[writes(computer / "~/notes/c.md")] * 2
    )
    assert found == f"{computer / '~/notes/a.md'}:1: needle\n"
    assert guarded.startswith("File was not changed") and written.startswith("Created")
    assert str(computer / "~/notes") in model.received[0].system


async def test_many_files_stop_where_their_instructions_would_no_longer_fit(agent, computer):
    computer.save(
        {f"p{n}/AGENTS.md": f"Rule {n}\n" * 1500 for n in range(3)} | {f"p{n}/a": "a" for n in range(3)}
    )
    read, written = await agent.results(reads_many("*/a"), writes("p2/a"))
    assert "Rule 0" in read and "truncated" not in read and "more files" in read
    assert written.startswith("File was not changed")


async def test_odd_input_ends_no_turn(agent, computer):
    computer.save({"a": "1234567890"})
    deep, counted = await agent.results(reads("a/" * 1200), searches(r"\d{20}|\d{12}|\d{10}|\d{13}|\d{9}"))
    assert deep.startswith("Error") and counted == "a:1: 1234567890\n"


@pytest.mark.parametrize("place", ["~/.veai/rules/a.md", ".veai/rules/a.md"])
@pytest.mark.parametrize(("pattern", "guards"), [("**/*.py", True), ("src/*.py", False)])
async def test_only_a_pattern_for_any_depth_reaches_an_included_directory(
    agent, computer, model, place, pattern, guards
):
    computer.save({"~/lib/src/a.py": "", place: f"---\nfilePattern: '{pattern}'\n---\nUse tabs."})
    computer.configure(model, includeDirectories=["~/lib"])
    (result,) = await agent.results(writes(computer / "~/lib/src/b.py"))
    assert result.startswith("File was not changed") == guards


async def test_a_file_that_is_only_in_the_cloud_is_named_and_not_downloaded(agent, computer, monkeypatch):
    computer.save({"here.txt": "needle here", "far.txt": "needle far"})
    lstat = os.lstat

    def as_windows_tells(path, **options):
        is_far = (
            isinstance(path, str)
            and path.endswith("far.txt")
            and sys._getframe(1).f_globals is vars(attributes)
        )
        return SimpleNamespace(st_file_attributes=0x400020) if is_far else lstat(path, **options)

    monkeypatch.setattr(attributes, "HAS_CLOUD_FILES", True)
    monkeypatch.setattr(os, "lstat", as_windows_tells)
    search = partial(tool, "search_file_content", pattern="needle")
    everywhere, named, _ = await agent.results(
        search(), search(path="far.txt"), tool("run_shell_command", command="ls")
    )
    assert (
        "needle here" in everywhere
        and "needle far" not in everywhere
        and "far.txt (only in the cloud" in everywhere
    )
    assert "needle far" in named
    kept = {path.name for path in data_directory().rglob("*")}
    assert [any(digest(text)[-20:] in name for name in kept) for text in (b"needle here", b"needle far")] == [
        True,
        False,
    ]
