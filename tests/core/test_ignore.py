import shutil
import subprocess
import threading

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ustav.core.changes.apply import apply_changes
from ustav.core.settings.hidden_files import set_hidden
from ustav.core.settings.schema import FileFiltering, Settings
from ustav.core.workspace.directories import walk
from ustav.core.workspace.folders import Workspace

FILES = ["a.x", "b.y", "a/a.x", "a/b.y", "a/b/a.x", "a/b/c", "b/a/b.y", "b/c"]
PARTS = st.sampled_from(["a", "b", "c", "*", "**", "*.x", "b.?", "[ab]"])
PATTERNS = st.tuples(
    st.sampled_from(["", "", "!"]),
    st.sampled_from(["", "/"]),
    st.lists(PARTS, min_size=1, max_size=3).map("/".join),
    st.sampled_from(["", "/"]),
).map("".join)


def hidden(folder, names, **options):
    ignore = Settings(**options).ignore_filter(Workspace((folder,)))
    return [name for name in names if ignore.why_hidden(folder / name)]


@pytest.mark.skipif(not shutil.which("git"), reason="git is the reference")
@settings(max_examples=300)
@given(st.lists(PATTERNS, max_size=4), st.lists(PATTERNS, max_size=2))
@example(["*.x"], ["!*/"])
@example(["a/**", "!a/b.y"], [])
def test_the_filter_agrees_with_git(computer, top, nested):
    if not (computer / ".git").exists():
        subprocess.run(["git", "init", "-q"], cwd=computer.folder, check=True)
        computer.save(dict.fromkeys(FILES, ""))
    computer.save({".gitignore": "\n".join(top), "a/.gitignore": "\n".join(nested)})
    by_git = subprocess.run(
        ["git", "check-ignore", *FILES], cwd=computer.folder, capture_output=True, text=True
    )
    assert hidden(computer.folder, FILES) == by_git.stdout.split()
    ignore = Settings().ignore_filter(Workspace((computer.folder,)))
    walked = {
        level.path / name
        for level, files in walk(computer.folder, ignore, threading.Event())
        for name in files.keys() - ignore.hidden_files(level, files)
    }
    assert [name for name in FILES if computer / name not in walked] == by_git.stdout.split()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
def test_an_ignore_file_with_russian_in_it_works_in_any_encoding(computer, encoding):
    computer.save({".gitignore": "*.log\r\n# Черновики и журналы работы\r\nчерновики/\r\n".encode(encoding)})
    assert hidden(computer.folder, ["a.log", "черновики/a", "b"]) == ["a.log", "черновики/a"]


def test_a_line_that_is_no_pattern_costs_only_itself(computer):
    computer.save({".gitignore": "build\\\n[\n*.log\n"})
    assert hidden(computer.folder, ["a.log", "b"]) == ["a.log"]


def test_ignore_files_above_the_folder_count_but_do_not_hide_it(computer):
    computer.save({".git/info/exclude": "*.tmp", ".gitignore": "sub/\n*.log"})
    assert hidden(computer / "sub", ["a.log", "a.tmp", "a.txt"]) == ["a.log", "a.tmp"]


def test_the_git_part_can_be_dropped(computer):
    computer.save({".gitignore": "a", ".kodaignore": "b"})
    assert hidden(computer.folder, "ab", file_filtering=FileFiltering(respect_git_ignore=False)) == ["b"]


@pytest.mark.parametrize("name", ["a.txt", "[id].tsx", "#1 !note.md", "sub/отчёт"])
def test_hiding_by_mouse_hides_that_file_alone_and_can_be_taken_back(computer, name):
    computer.save({".kodaignore": b"# mine\r\nother\r\n"})
    apply_changes(set_hidden(computer.folder, computer / name, is_directory=False, hidden=True))
    assert hidden(computer.folder, [name, f"deep/{name}", "i.tsx"]) == [name]
    apply_changes(set_hidden(computer.folder, computer / name, is_directory=False, hidden=False))
    assert computer.read(".kodaignore") == "# mine\r\nother\r\n"
