import re
import runpy
from string import Formatter

import polib

from support.texts import PROJECT, marked_texts
from ustav.core.checks.registry import KINDS
from ustav.core.notices.models import DownloadNoSpace
from ustav.core.notices.notice import _KINDS
from ustav.wording.language import trn, use_language
from ustav.wording.notices import word

RUSSIAN = polib.pofile(str(PROJECT / "resources/translations/ru.po"))


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


def test_the_russian_catalogue_has_every_text_and_no_other():
    assert {entry.msgid: entry.msgid_plural or None for entry in RUSSIAN} == marked_texts()


def test_each_translation_is_russian_and_has_the_same_placeholders():
    for entry in RUSSIAN:
        forms = list(entry.msgstr_plural.values()) or [entry.msgstr]
        assert len(forms) == (3 if entry.msgid_plural else 1), entry.msgid
        for form in forms:
            has_words = re.search("[a-z]", re.sub(r"{\w+}", "", entry.msgid))
            assert re.search("[а-яё]", form, re.IGNORECASE) or not has_words, entry.msgid
            assert placeholders(form) == placeholders(entry.msgid), entry.msgid


def test_every_notice_has_the_values_that_its_sentences_need():
    for kind in _KINDS.values():
        assert placeholders("".join(kind.says) + kind.advice) <= {*kind.fields, "detail"}, kind


def test_russian_plurals_and_sizes():
    use_language("ru")
    assert [trn("{n} rule sent", "{n} rules sent", n) for n in (1, 3, 11, 21)] == [
        "Помощник получил 1 правило",
        "Помощник получил 3 правила",
        "Помощник получил 11 правил",
        "Помощник получил 21 правило",
    ]
    sentence = word(DownloadNoSpace(path="{x}", needed_bytes=2_740_000_000, free_bytes=5_000_000))
    assert sentence == "Для нейросети нужно 2,7 ГБ на диске, а в {x} свободно 5 МБ."


def test_the_reference_of_checks_is_that_of_their_declarations():
    """`uv run python docs/make_reference.py` brings it up to date."""
    script = runpy.run_path(str(PROJECT / "docs/make_reference.py"))
    page = script["PAGE"].read_text(encoding="utf-8")
    assert script["with_reference"](page) == page and all(f"| `{key}` |" in page for key in KINDS)
