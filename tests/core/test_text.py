from pathlib import Path

import pytest

from ustav.core.notice import Problem
from ustav.core.workspace.text import decode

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
    with pytest.raises(Problem, match="FILE_NOT_TEXT"):
        decode(b"\x7fELF\2\1\1" + bytes(range(256)) * 4, Path("a"))
