"""The quick look that comes before a search may never hide a match."""

import sys

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from ustav.core.tools.files.search_clues import Clues


def passes(pattern, text):
    return Clues(pattern).are_in(text)


@pytest.mark.parametrize(
    ("pattern", "matching", "other"),
    [
        (r"needle_\d+", "NEEDLE_1", "needle 1"),
        ("иголка|стог", "СТОГ", "сено"),
        ("Ёлки?", "ёЛК", "палки"),
        (r"(?i)\b(todo|fix(me|it))\b", "FixIt", "done"),
        (r"(?:very )*long\.txt", "LONG.TXT", "very long txt"),
        (r"[a-z\]]{2,}_id", "]a_ID", "user id"),
    ],
)
def test_a_text_without_the_words_is_ruled_out(pattern, matching, other):
    assert passes(pattern, matching)
    assert not passes(pattern, other)


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        ("(?x) a b c", "abc"),
        ("(?:cat){e<=1}", "cut"),
        (r"\p{Lu}\x41", "ЯA"),
        ("[[:digit:]]", "1"),
        ("[^]abc]", "x"),
        ("(?!never)a", "a"),
        ("word|", "x"),
        (r"a\nb", "a\r\nb"),
        ("ґанок", "ҐАНОК"),
    ],
)
def test_other_syntax_hides_nothing(pattern, text):
    assert passes(pattern, text)


def test_every_letter_that_the_engine_takes_for_another_passes():
    letters = "".join(map(chr, [*range(0x20, 0x7F), *range(0x400, 0x460)]))
    everything = "".join(map(chr, range(sys.maxunicode + 1)))
    alike = "".join(regex.findall(f"[{regex.escape(letters)}]", everything, regex.I))
    assert len(alike) > len(letters)
    for pattern in map(regex.escape, letters):
        assert all(passes(pattern, one) for one in regex.findall(pattern, alike, regex.I)), pattern


ATOMS = st.sampled_from([*"aBяЁ .^$]}", r"\.", r"\w", r"\b", "[aя]", "[^a]", "[|)]", ""])
PATTERNS = st.recursive(
    ATOMS,
    lambda inner: (
        st.lists(inner, min_size=2, max_size=4).map("".join)
        | st.lists(inner, min_size=2, max_size=3).map("|".join)
        | st.builds(
            str.format,
            st.sampled_from(["({})", "(?:{})?", "({})+", "{}a*", "{}я{{0}}", "{}b??", "(?!{})"]),
            inner,
        )
    ),
    max_leaves=8,
)


@settings(max_examples=400)
@given(PATTERNS, st.lists(st.text("aAbЯяё .]}\n", max_size=6), min_size=10, max_size=10))
def test_no_match_is_ever_ruled_out(pattern, texts):
    for text in texts:
        assert passes(pattern, text) or not regex.search(pattern, text, regex.I | regex.M)
