import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ustav.core.notices.notice import Problem
from ustav.core.workspace.text import decode, with_lf

ENGLISH = "Always write tests for the code that you change, and keep the functions short.\n" * 7


@pytest.mark.parametrize("before", ["", ENGLISH, "x=1\n" * 300])
@pytest.mark.parametrize("encoding", ["cp1251", "cp866", "utf-8", "utf-16"])
@pytest.mark.parametrize("words", ["Отвечай на русском языке.", "Не трогай БД", "ВСЕГДА ПИШИ ТЕСТЫ", "ИТОГО"])
def test_a_little_russian_is_read_among_any_amount_of_english(before, encoding, words):
    assert decode((before + words).encode(encoding), Path("a")).content == before + words


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (ENGLISH + "Café crème brûlée", "cp1252"),
        (ENGLISH + "It’s “fine” — ok", "cp1252"),
        (ENGLISH + "отвечай на русском языке", "koi8-r"),
        ("BMW;X5;100\n", "ascii"),
        ("MZ отчёт за год\n", "cp1251"),
    ],
)
def test_other_texts_are_read_as_saved(text, encoding):
    assert decode(text.encode(encoding), Path("a")).content == text


def test_a_program_is_not_text():
    with pytest.raises(Problem, match="file_not_text"):
        decode(b"\x7fELF\2\1\1" + bytes(range(256)) * 4, Path("a"))


PIECES = st.lists(
    st.sampled_from(["слово ", "word", " ", "\n", "\r\n", "\r", "\\1", "\x0c"]), max_size=8
).map("".join)


@given(
    PIECES,
    PIECES,
    PIECES,
    PIECES,
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1251", "cp866", "koi8-r"]),
)
def test_an_edit_changes_only_its_own_bytes(head, old, new, tail, codec):
    head, old, new = f"Здесь начинается обычное русское письмо.{head}", f"<{old}>", f"({new})"
    data = f"{head}{old}{tail}".encode(codec)
    text = decode(data, Path())
    after = text.encoded(text.replaced(with_lf(old), new))
    before_it = head.encode(codec)
    after_it = data[len(f"{head}{old}".encode(codec)) :]
    assert after.startswith(before_it) and after.endswith(after_it)
    written = after.decode(codec).removeprefix(head).removesuffix(tail)
    assert written.replace("\r", "\n").split() == new.replace("\r", "\n").split()
    endings = set(re.findall(r"\r\n|\r|\n", head + old + tail)) or {"\n"}
    if len(endings) == 1:
        assert written == with_lf(new).replace("\n", endings.pop())
