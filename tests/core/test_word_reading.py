from pathlib import Path

import pytest

from support.office import cell, clause, p, r, scheme, table, word
from ustav.core.documents.formats import extract_of


def lines(*body, view="marked", **parts):
    return getattr(extract_of(Path("a.docx"), word(*body, **parts)), view).splitlines()


def test_clauses_are_counted_as_word_counts_them():
    levels = (0, 1, 2, 2, 1, 2, 0, 2)
    assert [line.split()[0] for line in lines(*(clause(level, "x") for level in levels))] == [
        *("1.", "1.1.", "а)", "б)", "1.2.", "а)", "2.", "а)")
    ]


@pytest.mark.parametrize(
    ("form", "ninth", "thirtieth"),
    [
        ("russianUpper", "И", "АА"),
        ("lowerRoman", "ix", "xxx"),
        ("upperLetter", "I", "DD"),
        ("decimalZero", "09", "30"),
    ],
)
def test_forms_of_numbers(form, ninth, thirtieth):
    shown = lines(*[clause(0, "x")] * 30, numbering=scheme((form, "%1")))
    assert (shown[8], shown[29]) == (f"{ninth} x", f"{thirtieth} x")


def test_a_second_list_goes_on_unless_it_restarts():
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="5"/></w:lvlOverride>'
    more = "".join(
        f'<w:num w:numId="{n}"><w:abstractNumId w:val="0"/>{x}</w:num>' for n, x in ((2, ""), (3, restart))
    )
    body = (clause(0, "x", key=key) for key in (1, 2, 3, 3, 0))
    assert lines(*body, numbering=scheme(("decimal", "%1."), more=more)) == [
        "1. x",
        "2. x",
        "5. x",
        "6. x",
        "x",
    ]


def test_merged_cells_keep_their_columns():
    first, again = cell("Мебель", '<w:vMerge w:val="restart"/>'), cell("", "<w:vMerge/>")
    rows = (
        (first, "Стол", "5"),
        (again, cell(p("Стул") + p("мягкий")), "7"),
        (cell("Итого", '<w:gridSpan w:val="2"/>'), "12"),
    )
    assert lines(table(*rows)) == ["Мебель | Стол | 5", "[as above] | Стул<br>мягкий | 7", "Итого |  | 12"]


def test_checks_get_the_words_whole_and_a_model_gets_the_marks():
    changes = "<w:del><w:r><w:delText>10</w:delText></w:r></w:del>", f"<w:ins>{r('15')}</w:ins>"
    body = p(
        "за ",
        *changes,
        " дней по ст. 15",
        r("1", '<w:vertAlign w:val="superscript"/>'),
        r(" тайно", "<w:vanish/>"),
    )
    assert lines(body) == ["за [deleted: 10][inserted: 15] дней по ст. 15^(1)[hidden:  тайно]"]
    assert lines(body, view="text") == ["за 15 дней по ст. 151 тайно"]
    assert lines(body, view="original") == ["за 10 дней по ст. 151 тайно"]


def test_notes_and_text_boxes_stand_under_their_line():
    box = f"<w:txbxContent>{p('В рамке')}</w:txbxContent>"
    twice = (
        f'<mc:Choice Requires="v"><w:pict>{box}</w:pict></mc:Choice>'
        f"<mc:Fallback><w:pict>{box}</w:pict></mc:Fallback>"
    )
    commented = (
        '<w:commentRangeStart w:id="0"/>',
        "100",
        '<w:commentRangeEnd w:id="0"/><w:r><w:commentReference w:id="0"/></w:r>',
    )
    assert lines(
        p("Цена ", *commented, '<w:r><w:footnoteReference w:id="7"/></w:r>'),
        p("Дальше", f"<w:r><mc:AlternateContent>{twice}</mc:AlternateContent></w:r>"),
        footnotes=f'<w:footnote w:id="7">{p("Без НДС")}</w:footnote>',
        comments=f'<w:comment w:id="0" w:author="Юрист">{p("Мало")}</w:comment>',
        header=p("Шапка"),
    ) == [
        "Цена 100[comment 1][footnote 1]",
        '[comment 1 by Юрист, on "100"]: Мало',
        "[footnote 1]: Без НДС",
        "Дальше",
        "[text box] В рамке",
        "[header] Шапка",
    ]


def test_links_fields_equations_and_symbols():
    def step(kind, inner=""):
        return f'<w:r><w:fldChar w:fldCharType="{kind}">{inner}</w:fldChar></w:r>'

    code = '<w:r><w:instrText> HYPERLINK "https://example.com/b" </w:instrText></w:r>'
    math = (
        "<m:oMath><m:f><m:num><m:r><m:t>a+b</m:t></m:r></m:num>"
        "<m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>"
    )
    assert lines(
        p(
            f'<w:hyperlink r:id="rId900">{r("сайт")}</w:hyperlink>',
            " и ",
            step("begin"),
            code,
            step("separate"),
            "тут",
            step("end"),
        ),
        p(math, '<w:r><w:sym w:font="Symbol" w:char="F0B3"/></w:r>', "5"),
        p(step("begin", "<w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData>"), step("end"), " да"),
        p("Н", look='<w:framePr w:dropCap="drop"/>'),
        p("ачало"),
    ) == [
        "сайт <https://example.com/a> и тут <https://example.com/b>",
        "[equation: (a+b)/2]≥5",
        "☒ да",
        "Начало",
    ]
