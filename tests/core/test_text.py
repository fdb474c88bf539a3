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
@pytest.mark.parametrize("words", ["Отвечай на русском языке.", "Не трогай БД", "ВСЕГДА ПИШИ ТЕСТЫ"])
def test_a_little_russian_is_read_among_any_amount_of_english(before, encoding, words):
    assert decode((before + words).encode(encoding), Path("a")).content == before + words


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (ENGLISH + "Café crème brûlée", "cp1252"),
        (ENGLISH + "It’s “fine” — ok", "cp1252"),
        (ENGLISH + "отвечай на русском языке", "koi8-r"),
        ("Dziękuję bardzo za współpracę, proszę pana.", "cp1250"),
        ("客户名单,付款日期\n北京公司,三月五日\n", "gbk"),
        ("BMW;X5;100\n", "ascii"),
        ("MZ отчёт за год\n", "cp1251"),
    ],
)
def test_other_texts_are_read_as_saved(text, encoding):
    assert decode(text.encode(encoding), Path("a")).content == text


def test_utf_16_keeps_its_byte_order():
    data = "\ufeffписьмо\r\n".encode("utf-16-be")
    assert decode(data, Path("a")).rewritten("письмо\nещё\n") == data + "ещё\r\n".encode("utf-16-be")


def test_a_stray_byte_costs_one_letter_and_survives_an_edit():
    data = "Пиши кратко.\n".encode() + b"a\x97b\n" + "Отвечай по-русски.\n".encode()
    text = decode(data, Path("a"))
    assert text.content == "Пиши кратко.\na\ufffdb\nОтвечай по-русски.\n"
    wanted = data.replace("кратко".encode(), "ясно".encode())
    assert text.encoded(text.replaced("кратко", "ясно")) == wanted
    assert text.rewritten(text.content.replace("кратко", "ясно")) == wanted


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
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1251", "cp866", "koi8-r"]),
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


@pytest.mark.parametrize("text", ["Café menu\n", "Name: Ян\n"])
def test_a_stray_byte_does_not_garble_a_text_with_few_other_letters(text):
    assert decode(text.encode() + b"\xff", Path("a")).content == text + "\ufffd"
