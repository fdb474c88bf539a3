"""One function applies a change set, all or nothing, and one inverts it."""

import os
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.computer import link
from ustav.core.changes.apply import apply_changes
from ustav.core.changes.change import file_change, invert, move_change
from ustav.core.changes.copies import Copies
from ustav.core.notices.notice import Problem

NAMES = st.sampled_from(["a", "b", "d", "d/a", "d/e", "d/e/b", "x/y/z"])
WISHES = st.one_of(
    st.tuples(st.just("write"), NAMES, st.sampled_from([b"", b"new", b"\0\xff"])),
    st.tuples(st.just("delete"), NAMES, st.none()),
    st.tuples(st.just("move"), NAMES, NAMES),
)


def change_for(computer, verb, name, other):
    path = computer / name
    if verb == "move":
        return move_change(path, computer / other)
    return file_change(path, path.read_bytes() if path.is_file() else None, other)


@settings(max_examples=200)
@given(st.lists(WISHES, max_size=4, unique_by=lambda wish: wish[1]))
def test_a_set_is_applied_whole_or_not_at_all_and_its_inverse_undoes_it(computer, wishes):
    shutil.rmtree(computer.folder)
    computer.save({"a": "1", "d/a": "2", "d/e/b": "3"})
    before, copies = computer.contents(), Copies()
    try:
        made = apply_changes([change_for(computer, *wish) for wish in wishes], copies)
    except Problem:
        assert computer.contents() == before
        return
    after = computer.contents()
    undone = apply_changes(invert(made), copies)
    assert computer.contents() == before
    apply_changes(invert(undone), copies)
    assert computer.contents() == after


def test_a_set_with_one_stale_change_changes_nothing(computer):
    computer.save({"a": "1", "b": "2"})
    with pytest.raises(Problem, match="file_changed"):
        apply_changes([file_change(computer / "a", b"1", b"x"), file_change(computer / "b", b"other", None)])
    assert (computer.read("a"), computer.read("b")) == ("1", "2")


def test_a_failure_half_way_takes_back_what_was_done_with_its_date(computer):
    computer.save({"a": "1", "gone": "2", "z": "3"})
    os.utime(computer / "a", (1e9, 1e9))
    (computer / "z").chmod(0o444)
    before = computer.contents()
    wanted = {"a": (b"1", b"x"), "gone": (b"2", None), "new/b": (None, b"x"), "z": (b"3", b"x")}
    with pytest.raises(Problem, match="file_read_only"):
        apply_changes([file_change(computer / name, *pair) for name, pair in wanted.items()])
    assert computer.contents() == before and (computer / "a").stat().st_mtime == 1e9


def test_a_move_overwrites_nothing(computer):
    computer.save({"a": "1", "b": "2", "c": "3"})
    before = computer.contents()
    with pytest.raises(Problem, match="path_taken"):
        apply_changes(
            [move_change(computer / "a", computer / "new/a"), move_change(computer / "b", computer / "c")]
        )
    assert computer.contents() == before


def test_a_link_is_written_through_and_deleted_by_itself(computer):
    computer.save({"real": "1"})
    link(computer / "name", "real")
    apply_changes([file_change(computer / "name", b"1", b"2")])
    made = apply_changes([file_change(computer / "name", b"2", None)])
    assert set(computer.contents()) == {"real"} and computer.read("real") == "2"
    apply_changes(invert(made))
    assert (computer / "name").is_symlink()
