import io
import re
from pathlib import Path

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.documents import saved
from support.model import reads, replaces, tool, writes
from support.office import cell, clause, letters_of, p, packed, parts_of, patched, r, table, text_of, word
from ustav.core.documents.formats import extract_of
from ustav.core.documents.word.edit import WORDS, WordEditor

BODY = "word/document.xml"
CONTRACT = (
    clause(0, r("Оплата", "<w:b/>")),
    clause(1, "Аванс 30%."),
    clause(1, "Пеня 0,1%."),
    clause(0, r("Срок", "<w:b/>")),
    p("Подписи"),
)
GOODS = table(("Товар", "Штук", "Цена"), ("Стол", "", "100"), ("Стул", "4", "100")), p("Конец")
both_ways = pytest.mark.parametrize("tracked", [False, True], ids=["plain", "tracked"])


@pytest.fixture
def edit(agent, computer):
    """Returns the new bytes. Rejecting a tracked edit has to give the old letters with their formatting."""

    async def edit(before, old, new, **options):
        computer.save({"a.docx": before})
        (result,) = await agent.results(replaces("a.docx", old, new, **options))
        assert result == f"Changed a.docx{', with tracked changes' * options.get('tracked', False)}."
        after = (computer / "a.docx").read_bytes()
        if options.get("tracked"):
            assert letters_of(parts_of(after)[BODY], True) == letters_of(parts_of(before)[BODY], True)
            ids = re.findall(rb'<w:(?:ins|del|rPrChange) [^>]*?w:id="(\d+)"', parts_of(after)[BODY])
            assert len(ids) == len(set(ids))
        return after

    return edit


def numbered(data):
    """The clauses as they are once all changes are accepted."""
    extract = extract_of(Path("a.docx"), data)
    lines = enumerate(extract.text.splitlines())
    return [f"{extract.labels.get(n, [''])[0]} {text}".strip() for n, text in lines if text.strip(" |")]


@both_ways
async def test_each_word_keeps_its_look_and_other_parts_their_bytes(edit, tracked):
    before = word(
        p("Оплата за ", r("1", "<w:b/>"), r("0", "<w:b/>"), r(" дней", "<w:i/>"), "."), header=p("Шапка")
    )
    after = await edit(before, "за 10 дней", "за 15 рабочих дней", tracked=tracked)
    looks = "".join(look[0][0] if look else "-" for _, look in letters_of(parts_of(after)[BODY]))
    assert text_of(after) == "Оплата за 15 рабочих дней.\n" and re.fullmatch("-{10}bb[bi]{8}i{5}--", looks)
    assert [name for name, data in parts_of(after).items() if data != parts_of(before)[name]] == [BODY]


@both_ways
async def test_words_are_found_in_every_kind_of_place(edit, tracked):
    term, box = r("срок 10"), f"<w:txbxContent>{p('срок 10')}</w:txbxContent>"
    twice = (
        f'<mc:Choice Requires="v"><w:pict>{box}</w:pict></mc:Choice>'
        f"<mc:Fallback><w:pict>{box}</w:pict></mc:Fallback>"
    )
    before = word(
        p("ср", '<w:bookmarkStart w:id="1" w:name="a"/>', "ок 1", '<w:bookmarkEnd w:id="1"/>', "0"),
        p(f'<w:hyperlink r:id="rId900">{term}</w:hyperlink>', '<w:r><w:footnoteReference w:id="7"/></w:r>'),
        p(f'<w:ins w:id="2" w:author="Другой">{r("срок 10 дней")}</w:ins>'),
        p(
            '<w:sdt><w:sdtPr><w:dataBinding w:xpath="/a" w:storeItemID="b"/>'
            f"</w:sdtPr><w:sdtContent>{term}</w:sdtContent></w:sdt>"
        ),
        table(("срок 10", "b")),
        p(f"<w:r><mc:AlternateContent>{twice}</mc:AlternateContent></w:r>"),
        header=p(term),
        footnotes=f'<w:footnote w:id="7">{p(term)}</w:footnote>',
    )
    after = await edit(before, "срок 10", "срок 30", expected_replacements=8, tracked=tracked)
    assert sum(line.count("срок 30") for line in numbered(after)) == 8
    xml = parts_of(after)[BODY].decode()
    assert ">30<" in xml.partition("<mc:Fallback>")[2] and "dataBinding" not in xml and "bookmarkEnd" in xml
    assert not re.search(r"<w:ins (?:(?!</w:ins>).)*<w:ins ", xml)


@both_ways
@pytest.mark.parametrize(
    ("old", "new", "clauses"),
    [
        (
            "Аванс 30%.",
            "Аванс 30%.\nОстаток.",
            "1. Оплата/1.1. Аванс 30%./1.2. Остаток./1.3. Пеня 0,1%./2. Срок",
        ),
        (
            "Аванс 30%.",
            "Аванс 30%.\n\n1.2. Остаток.",
            "1. Оплата/1.1. Аванс 30%./1.2. Остаток./1.3. Пеня 0,1%./2. Срок",
        ),
        (
            "1.2. Пеня 0,1%.",
            "1.2. Остаток.\n1.3. Пеня 0,1%.",
            "1. Оплата/1.1. Аванс 30%./1.2. Остаток./1.3. Пеня 0,1%./2. Срок",
        ),
        (
            "1.2. Пеня 0,1%.",
            "1.2. Пеня 0,5%.\n2. Споры\n2.1. В суде.",
            "1. Оплата/1.1. Аванс 30%./1.2. Пеня 0,5%./2. Споры/2.1. В суде./3. Срок",
        ),
        ("1.1. Аванс 30%.\n1.2. Пеня", "1.1. Пеня", "1. Оплата/1.1. Пеня 0,1%./2. Срок"),
        ("Аванс 30%.", "", "1. Оплата/1.1. Пеня 0,1%./2. Срок"),
        ("Аванс 30%.\n", "", "1. Оплата/1.1. Пеня 0,1%./2. Срок"),
        ("Пеня 0,1%", "Пеня\n0,1%", "1. Оплата/1.1. Аванс 30%./1.2. Пеня/1.3. 0,1%./2. Срок"),
    ],
)
async def test_clauses_come_and_go_and_word_numbers_them(edit, old, new, clauses, tracked):
    assert numbered(await edit(word(*CONTRACT), old, new, tracked=tracked)) == [
        *clauses.split("/"),
        "Подписи",
    ]


@both_ways
async def test_paragraphs_are_joined_and_cut_with_their_formatting(edit, tracked):
    before = word(p("Раз два."), p("Три ", r("четыре", "<w:b/>"), "."))
    joined = await edit(before, "два.\nТри", "два. Три", tracked=tracked)
    cut = await edit(before, "Три четыре", "Три\nчетыре", tracked=tracked)
    assert (text_of(joined), text_of(cut)) == ("Раз два. Три четыре.\n", "Раз два.\nТри\nчетыре.\n")
    assert all(
        "".join(x for x, look in letters_of(parts_of(one)[BODY]) if look) == "четыре" for one in (joined, cut)
    )


@both_ways
@pytest.mark.parametrize(
    ("old", "new", "rows"),
    [
        ("Стул | 4 | 100", "Стул | 4 | 120", ["Стол |  | 100", "Стул | 4 | 120"]),
        ("Стол |  | 100", "Стол | 2 | 100", ["Стол | 2 | 100", "Стул | 4 | 100"]),
        (
            "Стул | 4 | 100",
            "Стул | 4 | 100\n| Шкаф | 1 | 900 |",
            ["Стол |  | 100", "Стул | 4 | 100", "Шкаф | 1 | 900"],
        ),
        ("Стол |  | 100\n", "", ["Стул | 4 | 100"]),
        ("Стол |  | 100", "", ["Стул | 4 | 100"]),
    ],
)
async def test_rows_of_a_table(edit, old, new, rows, tracked):
    assert numbered(await edit(word(*GOODS), old, new, tracked=tracked)) == [
        "Товар | Штук | Цена",
        *rows,
        "Конец",
    ]


async def test_text_may_be_given_with_the_marks_that_were_shown(edit):
    gone = '<w:del w:id="1" w:author="A"><w:r><w:delText>5</w:delText></w:r></w:del>'
    before = word(clause(0, "Пеня ", gone, f'<w:ins w:id="2" w:author="A">{r("7")}</w:ins>', "% в день"))
    after = await edit(
        before, "1. Пеня [deleted: 5][inserted: 7]% в день", "1. Штраф [deleted: 5][inserted: 7]% в год"
    )
    assert (text_of(after), text_of(after, rejected=True)) == ("Штраф 7% в год\n", "Штраф 5% в год\n")


async def test_a_file_that_tracks_its_changes_gets_a_tracked_one(agent, computer):
    computer.save({"a.docx": word(p("Срок 10"), settings="<w:trackRevisions/>")})
    assert await agent.results(replaces("a.docx", "10", "15")) == ["Changed a.docx, with tracked changes."]


@both_ways
async def test_a_paragraph_is_added_at_the_end_after_a_table(agent, computer, tracked):
    computer.save({"a.docx": word(*GOODS[:1], p())})
    await agent.results(tool("append_to_file", file_path="a.docx", content="Итог\nВсё", tracked=tracked))
    assert numbered((computer / "a.docx").read_bytes())[-3:] == ["Стул | 4 | 100", "Итог", "Всё"]


PLAIN = word(*CONTRACT, *GOODS, p("<m:oMath><m:r><m:t>x=77</m:t></m:r></m:oMath>"))


@pytest.mark.parametrize(
    ("files", "old", "new", "told"),
    [
        ({"~$говор-2026.docx": "x"}, "Аванс", "Задаток", "is open"),
        ({".~lock.договор-2026.docx#": "x"}, "Аванс", "Задаток", "is open"),
        ({"договор-2026.docx.sig": "x"}, "Аванс", "Задаток", "signed"),
        (
            {"договор-2026.docx": packed(parts_of(PLAIN) | {"_xmlsignatures/sig1.xml": "<a/>"})},
            "Аванс",
            "x",
            "signed",
        ),
        (
            {
                "договор-2026.docx": word(
                    *CONTRACT, settings='<w:documentProtection w:edit="readOnly" w:enforcement="1"/>'
                )
            },
            "Аванс",
            "x",
            "protected",
        ),
        ({"договор-2026.docx": PLAIN[:900]}, "Аванс", "x", "damaged"),
        ({}, "1.2. Пеня", "1.7. Пеня", "automatic number"),
        ({}, "x=77", "x=78", "equation"),
        ({}, "Стул | 4 | 100", "Стул | 4 | 100 | 400", "keep its cells"),
        ({}, "Стул | 4 | 100", "Стул | 100", "keep its cells"),
        ({}, "100", "120", "Line 7: Стол |  | 100"),
    ],
)
async def test_what_cannot_be_changed_is_said_and_stays(agent, computer, files, old, new, told):
    computer.save(files := {"договор-2026.docx": PLAIN} | files)
    (result,) = await agent.results(replaces("договор-2026.docx", old, new))
    assert result.startswith("File was not changed") and told in result
    assert (computer / "договор-2026.docx").read_bytes() == files["договор-2026.docx"]


async def test_undo_waits_for_a_file_that_has_been_opened_since(agent, computer):
    computer.save({"a.docx": PLAIN})
    await agent.results(replaces("a.docx", "Аванс", "Задаток"))
    computer.save({"~$a.docx": "x"})
    with pytest.raises(Exception, match="document_open"):
        await agent.undo()
    (computer / "~$a.docx").unlink()
    await agent.undo()
    assert (computer / "a.docx").read_bytes() == PLAIN


async def test_a_strict_file_stays_strict(edit):
    strict = (
        "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
        "http://purl.oclc.org/ooxml/wordprocessingml/main",
    )
    xml = parts_of(await edit(patched(word(p("Срок 10")), BODY, strict), "10", "15"))[BODY].decode()
    assert strict[1] in xml and strict[0] not in xml and ">15<" in xml


async def test_a_check_sees_words_that_a_tracked_change_runs_through(agent, computer, model):
    computer.configure(model, rules=[{"name": "Слова", "rule": "x", "checks": {"forbidText": ["15 дней"]}}])
    computer.save({"a.docx": word(p("за 10 дней"))})
    assert "Слова" in (await agent.results(replaces("a.docx", "10", "15", tracked=True)))[0]


_WORDS = st.lists(st.sampled_from(["раз", "два", "10", " ", " ", ", ", "\n", "\t", "<&>"]), max_size=8).map(
    "".join
)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 40), st.integers(1, 25), _WORDS, st.booleans())
def test_any_stretch_becomes_any_text(start, length, new, tracked):
    link = f'<w:hyperlink r:id="rId900">{r("сайт тут")}</w:hyperlink>'
    body = (
        p("раз ", r("дв", "<w:b/>"), "а три"),
        p("четыре ", link, "."),
        p("пять", "<w:r><w:tab/></w:r>", "шесть"),
        p("семь восемь"),
    )
    before = patched(_EMPTY, BODY, ("<w:body>", "<w:body>" + "".join(body)))
    editor = WordEditor(before, None, tracked)
    old = (text := editor.text(WORDS))[start : start + length]
    after = editor.replace(WORDS, old, new) or before

    def filled(text):
        return [line for line in text.split("\n") if line.strip()]

    assert filled(text_of(after)) == filled(text.replace(old, new))
    assert not tracked or letters_of(parts_of(after)[BODY], True) == letters_of(parts_of(before)[BODY], True)


_EMPTY = word()
MARKDOWN = """# Акт

Это **важно**, см. [сайт](https://example.com/?a=1&b=2).
Подпись ______ и <b>2*3*4</b>

1. Предмет
   1. Срок
   2. Цена
2. Оплата

- пункт

| Товар | Цена |
|---|--:|
| Стол | 100 |
"""


async def test_a_new_file_has_words_own_headings_lists_and_tables(agent, computer):
    await agent.results(writes("a.docx", MARKDOWN))
    made = docx.Document(computer / "a.docx")
    assert made.paragraphs[0].style.name == "Heading 1" and made.tables[0].style.name == "Table Grid"
    assert [run.text for run in made.paragraphs[1].runs if run.bold] == ["важно"]
    assert numbered((computer / "a.docx").read_bytes())[1:] == [
        "Это важно, см. сайт. <https://example.com/?a=1&b=2>",
        "Подпись ______ и <b>2*3*4</b>",
        *("1. Предмет", "1.1. Срок", "1.2. Цена", "2. Оплата", "• пункт", "Товар | Цена", "Стол | 100"),
    ]


@pytest.mark.parametrize(
    ("body", "texts"),
    [
        (["ООО", "", "", ""], ["ООО", "", "Текст"]),
        (["ООО", "[Текст письма]", "Директор"], ["ООО", "Текст", "Директор"]),
    ],
)
async def test_a_letterhead_keeps_what_it_has(agent, computer, body, texts):
    (blank := docx.Document()).sections[0].header.paragraphs[0].text = "Шапка"
    for text in body:
        blank.add_paragraph(text)
    computer.save(
        {"бланк.dotx": patched(saved(blank), "[Content_Types].xml", ("document.main", "template.main"))}
    )
    await agent.results(tool("write_file", file_path="a.docx", content="Текст", template="бланк.dotx"))
    made = docx.Document(io.BytesIO((computer / "a.docx").read_bytes()))
    assert [one.text for one in made.paragraphs] == texts and made.sections[0].header.paragraphs[
        0
    ].text == "Шапка"


async def test_a_hidden_file_is_no_letterhead(agent, computer):
    computer.save({".kodaignore": "тайна.docx", "тайна.docx": word(p("секрет"))})
    (result,) = await agent.results(
        tool("write_file", file_path="a.docx", content="x", template="тайна.docx")
    )
    assert "hidden" in result and not (computer / "a.docx").exists()


async def test_only_a_document_that_the_model_wrote_and_nobody_touched_is_written_anew(agent, computer):
    computer.save({"old.docx": PLAIN, "empty.docx": b""})
    results = await agent.results(
        reads("old.docx"),
        writes("old.docx"),
        writes("empty.docx"),
        *(writes("new.docx", text) for text in ("Раз", "Два")),
        replaces("new.docx", "Два", "Три"),
        writes("new.docx"),
        writes("rows.docx", "| a |\n|---|\n| 1 | 2 |"),
    )
    refused = [n for n, result in enumerate(results) if result.startswith("File was not changed")]
    assert refused == [1, 6, 7] and (computer / "old.docx").read_bytes() == PLAIN
    assert text_of((computer / "new.docx").read_bytes()) == "Три\n"


def marked(data):
    return extract_of(Path("a.docx"), data).marked.splitlines()


def field(result):
    steps = (f'<w:r><w:fldChar w:fldCharType="{step}"/></w:r>' for step in ("begin", "separate", "end"))
    return (
        next(steps) + "<w:r><w:instrText> REF a </w:instrText></w:r>" + next(steps) + r(result) + next(steps)
    )


MERGED = table(
    ("Вид", "Цена"), (cell("Мебель", '<w:vMerge w:val="restart"/>'), "100"), (cell("", "<w:vMerge/>"), "200")
)
TWO_LINES = table((p("Цена: 100") + p("Аванс: 30"), "Лютик"))


@pytest.mark.parametrize(
    ("body", "old", "new", "lines"),
    [
        (TWO_LINES, "Цена: 100", "Цена: 100 000", ["Цена: 100 000<br>Аванс: 30 | Лютик"]),
        (TWO_LINES, "Лютик", "Лютик\nИНН 999", ["Цена: 100<br>Аванс: 30 | Лютик<br>ИНН 999"]),
        (p(r("тайно ", "<w:vanish/>"), "100 руб"), "100 руб", "до 100 руб", ["[hidden: тайно ]до 100 руб"]),
        (
            p("5 м", r("2", '<w:vertAlign w:val="superscript"/>')),
            "м^(2)",
            "м^(2) и склад",
            ["5 м^(2) и склад"],
        ),
        (p("за ", r("10", "<w:strike/>")), "~~10~~", "20", ["за 20"]),
        (
            MERGED,
            "[as above] | 200",
            "[as above] | 200\n[as above] | 300",
            ["Вид | Цена", "Мебель | 100", "[as above] | 200", "[as above] | 300"],
        ),
        (
            clause(0, "Оплата") + clause(1, "Аванс"),
            "Оплата",
            "Оплата\nСрок",
            ["1. Оплата", "1.1. Срок", "1.2. Аванс"],
        ),
        (
            clause(0, "А") + clause(1, "Пеня"),
            "Пеня",
            "Пеня\n10.5 процента",
            ["1. А", "1.1. Пеня", "1.2. 10.5 процента"],
        ),
        (
            p(f"<w:del><w:r><w:delText>10</w:delText></w:r></w:del><w:ins>{r('20')}</w:ins>"),
            "[deleted: 10][inserted: 20]",
            "10",
            ["[deleted: 10][deleted: [inserted: 20]][inserted: 10]"],
        ),
    ],
)
async def test_new_words_land_where_and_as_they_were_meant(edit, body, old, new, lines):
    assert (
        marked(await edit(word(body), old, new, **({"tracked": True} if "deleted" in old else {}))) == lines
    )


async def test_a_page_break_outlives_its_words_and_a_field_does_not(edit):
    before = word(p("Текст.", '<w:r><w:br w:type="page"/></w:r>'), p("п. ", field("5.2"), " договора"))
    xml = parts_of(await edit(await edit(before, "Текст.", ""), "п. 5.2 договора", "статье 395"))[
        BODY
    ].decode()
    assert 'w:type="page"' in xml and "fldChar" not in xml and "REF" not in xml


@pytest.mark.parametrize("new", ["", "Мебель | 100\nСвет | 900"])
async def test_a_merged_cell_is_not_split(agent, computer, new):
    computer.save({"a.docx": word(MERGED)})
    assert "merged" in (await agent.results(replaces("a.docx", "Мебель | 100", new)))[0]


async def test_what_is_typed_in_a_letter_is_not_taken_for_markup(agent, computer):
    lines = ["«__» ______ 20__ г.", "+ 20% НДС", "2. Цена", "5. Срок", r"\\srv\_docs\*.doc"]
    await agent.results(writes("a.docx", "\n\n".join(lines)))
    assert marked((computer / "a.docx").read_bytes()) == lines
