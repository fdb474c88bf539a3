import base64
import gc
import io
import json
import re
import zipfile
from pathlib import Path

import docx
import pytest
from PIL import Image

from support.documents import pdf, pdf_with_password, picture, saved
from support.model import reads, replaces, searches, writes
from support.office import clause, p, packed, r, word, workbook
from ustav.core.documents import cache
from ustav.core.documents.formats import extract_of
from ustav.core.documents.mentions import Place, mentions_in
from ustav.core.documents.package import Package
from ustav.core.workspace.files import MAX_FILE_BYTES
from ustav.core.workspace.folders import Workspace
from ustav.core.workspace.pictures import read_picture


def bomb():
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", b" " * (40 << 20))
    return data.getvalue()


async def test_a_pdf_is_read_page_by_page_and_searched(agent, computer):
    computer.save({"a.PDF": pdf("First page", "", "The needle")})
    text, found = await agent.results(reads("a.PDF"), searches("needle"))
    assert re.fullmatch(
        r"\[Page 1 of 3]\nFirst page\n\[Page 2 of 3]\n.*scan.*\n\[Page 3 of 3]\nThe needle\n", text
    )
    assert found == "a.PDF:6: [page 3] The needle\n[Not searched, or not all through: a.PDF (scanned pages).]"


def pdf_lines(*placed, **options):
    return extract_of(Path("a.pdf"), pdf(placed, **options)).marked.splitlines()[1:]


def test_a_figure_stays_under_its_heading_in_whatever_order_it_is_drawn():
    cells = [
        (50, 700, "Date"),
        (50, 680, "01.02"),
        (50, 660, "02.02"),
        (200, 700, "Debit"),
        (300, 680, "500"),
    ]
    cells += (400, 700, "Credit"), (500, 660, "70")
    assert pdf_lines(*cells) == ["Date | Debit | Credit", "01.02 | 500", "02.02 |  | 70"]


def test_ruled_lines_tell_the_column_of_a_figure_that_has_no_heading_and_strike_words_out():
    lines = [
        *((x, 660, x, 715) for x in (40, 190, 340, 490)),
        *((40, y, 490, y) for y in (660, 715)),
        (45, 604, 72, 604),
    ]
    placed = (50, 700, "Paid by"), (50, 680, "card"), (450, 700, "500"), (50, 600, "100 200")
    assert pdf_lines(*placed, lines=lines) == ["Paid by card |  | 500", "~~100~~ 200"]


def test_prose_in_two_columns_is_read_a_column_at_a_time():
    lines = [(x, 700 - 15 * n, f"a line of side {x} no {n}") for x in (50, 320) for n in range(6)]
    assert pdf_lines(*lines) == [text for _, _, text in lines]


def test_a_form_and_its_notes_are_read():
    field = "<< /Subtype /Widget /FT /Tx /T (name) /V (Petrov) /Rect [150 695 300 712] >>"
    note = "<< /Subtype /StrikeOut /T (Anna) /Contents (No) /Rect [45 675 200 692] >>"
    assert pdf_lines((50, 700, "Surname:"), (50, 680, "Old term"), more=f"/Annots [{field} {note}]") == [
        "Surname: | [field name: Petrov]",
        "Old term",
        '[struck out by Anna "Old term"]: No',
    ]


async def test_a_scan_is_called_one_and_goes_as_pictures_to_a_model_that_sees(agent, computer, model):
    pages = [Image.new("RGB", (60, 80), "white") for _ in range(6)]
    pages[0].save(computer / "scan.pdf", save_all=True, append_images=pages[1:])
    blind = (await agent.turn(reads("scan.pdf")))[-1]
    assert blind.results[-1].count("is a scan") == 6 and not blind.pictures
    computer.configure(model, {"vision": True})
    first, second = (await agent.turn(reads("scan.pdf"), reads("scan.pdf", offset=8)))[1:]
    assert "offset=8" in first.results[-1] and (len(first.pictures), len(second.pictures)) == (4, 6)


async def test_a_new_pdf_has_its_text_and_takes_no_picture_from_the_disk(agent, computer):
    computer.save({"~/photo.png": picture()})
    text = (
        f"# Счёт\n\n![x]({computer / '~/photo.png'}) <img src='a'>\n\n| Товар | Цена |\n|-|-|\n| Стол | 100 |"
    )
    _, read = await agent.results(writes("a.pdf", text), reads("a.pdf"))
    assert "Счёт\n" in read and "Стол | 100" in read and "<img" in read and "[picture]" not in read


def open_document(body):
    spaces = " ".join(
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "text", "table")
    )
    kind = "spreadsheet" if "table:" in body else "text"
    content = (
        f"<office:document-content {spaces}><office:body>"
        f"<office:{kind}>{body}</office:{kind}></office:body></office:document-content>"
    )
    return packed(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "META-INF/manifest.xml": "<a/>",
            "content.xml": content,
        }
    )


MAIL = (
    b"From: a@example.com\r\nSubject: =?koi8-r?B?896j1A==?=\r\n"
    b"Content-Type: multipart/mixed; boundary=b\r\n\r\n"
    b"--b\r\nContent-Type: text/html; charset=windows-1251\r\n\r\n<p>\xcf\xe5\xed\xff</p>\r\n"
    b"--b\r\nContent-Type: application/pdf\r\n"
    b"Content-Disposition: attachment; filename=x.pdf\r\n\r\n%PDF\r\n--b--\r\n"
)
ODS_ROW = (
    '<table:table table:name="A"><table:table-row><table:table-cell/><table:table-cell '
    'office:value-type="float" office:value="2.5"/></table:table-row></table:table>'
)


@pytest.mark.parametrize(
    ("name", "data", "text"),
    [
        ("a.eml", MAIL, "From: a@example.com\nSubject: Счёт\n\nПеня\n[attachment, not read: x.pdf]\n"),
        ("a.doc", rb"{\rtf1\ansi\ansicpg1251 \'cf\'e5\'ed\'ff {\deleted 5}7\par}", "Пеня ~~5~~7\n"),
        ("a.doc", word(p("Пеня")), "Пеня\n"),
        (
            "a.odt",
            open_document(
                "<text:p>Цена<office:annotation><text:p>мало</text:p></office:annotation> 5</text:p>"
            ),
            "Цена [comment by ?: мало] 5\n",
        ),
        ("a.ods", open_document(ODS_ROW), '[Sheet "A"]\nB1: 2.5\n'),
        (
            "a.xls",
            (
                "<html><meta charset=windows-1251><table><tr><td colspan=2>Итого</td><td>5</td></tr></table>"
            ).encode("cp1251"),
            "A1: Итого | C1: 5\n",
        ),
    ],
)
async def test_other_formats_and_misnamed_files(agent, computer, name, data, text):
    computer.save({name: data})
    read, edit = await agent.results(reads(name), replaces(name, "5", "6"))
    assert re.sub(" +", " ", read).endswith(text) and "read but not changed" in edit


async def test_search_finds_words_across_marks_says_where_and_names_what_it_could_not_read(agent, computer):
    computer.save(
        {
            "a.docx": word(clause(0, "за ", f"<w:ins>{r('15')}</w:ins>", " дней")),
            "b.xlsx": workbook(("срок", "15 дней")),
            "locked.pdf": pdf_with_password(),
            "mail.eml": MAIL,
            "scan.pdf": pdf(""),
            "~$a.docx": b"\x05user\0\0",
        }
    )
    assert (await agent.results(searches("15 дней")))[0].splitlines() == [
        "a.docx:1: 1. за [inserted: 15] дней",
        "b.xlsx:2: [sheet Прайс] A1: срок | B1: 15 дней",
        "[Not searched, or not all through: locked.pdf (has "
        "a password), mail.eml (attached or embedded files), "
        "scan.pdf (scanned pages).]",
    ]


async def test_a_text_is_extracted_once_until_its_file_changes(agent, computer, monkeypatch):
    extracted, real = [], cache.extracted
    monkeypatch.setattr(cache, "extracted", lambda *given: extracted.append(1) or real(*given))
    computer.save({"a.docx": word(p("однажды раз"))})
    await agent.results(searches("раз"), reads("a.docx"))
    monkeypatch.setattr(cache, "_memory", type(cache._memory)())  # As after a restart.
    await agent.results(searches("раз"))
    assert len(extracted) == 1
    computer.save({"a.docx": word(p("однажды два"))})
    assert await agent.results(searches("два")) == ["a.docx:1: однажды два\n"]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("a.txt", []),
        ("a.csv", ["query_tables"]),
        ("a.docx", ["tracked", "template", "Markdown"]),
        ("a.xlsx", ["edit_cells", "query_tables", "Markdown"]),
    ],
)
async def test_the_model_is_told_only_of_the_kinds_of_file_that_are_there(agent, computer, name, words):
    computer.save({name: "x"})
    (request,) = await agent.turn()
    told = json.dumps(request.body["tools"])
    assert {
        word for word in ("edit_cells", "query_tables", "tracked", "template", "Markdown") if word in told
    } == set(words)


@pytest.mark.parametrize(
    ("text", "name", "place"),
    [
        ("См. `акты/акт сверки.pdf`, стр. 3.", "акты/акт сверки.pdf", Place(page=3)),
        ("В файле акт сверки.pdf (page 12)", "акт сверки.pdf", Place(page=12)),
        ("«a.docx», п. 7.2. Далее", "a.docx", Place(clause="7.2")),
        ("a.docx:14", "a.docx", Place(line=14)),
        ("a.docx, строка 4", "a.docx", Place(line=4)),
        ("b.xlsx, лист «Цены 2026», ячейка B5", "b.xlsx", Place(sheet="Цены 2026", cell="B5")),
        ("b.xlsx#Цены!AA12", "b.xlsx", Place(sheet="Цены", cell="AA12")),
        ("Готово: b.xlsx. Нет ни c.xlsx, ни ../outside.txt", "b.xlsx", Place()),
    ],
)
def test_a_file_and_its_place_are_found_in_an_answer(computer, text, name, place):
    computer.save(dict.fromkeys(("акты/акт сверки.pdf", "a.docx", "b.xlsx", "../outside.txt"), "x"))
    found = mentions_in(text, Workspace((computer.folder,)), [computer / "акты/акт сверки.pdf"])
    assert [(one.name, one.place) for one in found] == [(name, place)]


@pytest.mark.parametrize(
    ("name", "make", "told"),
    [
        ("a.pdf", lambda: pdf("text")[:60], "damaged"),
        ("a.pdf", pdf_with_password, "password"),
        ("a.docx", bomb, "unpacks to more"),
        ("a.docx", lambda: b"plain text", "damaged"),
        ("a.xlsx", lambda: saved(docx.Document()), "damaged"),
        ("a.xlsx", lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "password"),
        ("a.png", lambda: picture()[:50], "damaged"),
        ("a.png", lambda: picture((9000, 8000), compress_level=1), "megapixels"),
        ("a.zip", bomb, "not a text file"),
    ],
)
async def test_a_file_that_cannot_be_read_is_a_clear_result_and_stays_whole(
    agent, computer, name, make, told
):
    computer.save({name: (data := make())})
    read, *edits = await agent.results(reads(name), writes(name), replaces(name, "PDF", "x"))
    assert told in read and all(edit.startswith("File was not changed") for edit in edits)
    assert (computer / name).read_bytes() == data


async def test_a_photo_goes_upright_and_small_only_to_a_model_that_sees(agent, computer, model):
    exif = Image.Exif()
    exif[0x0112] = 6
    computer.save({"photo.jpg": picture((4000, 2000), "jpeg", exif=exif)})
    assert "cannot see images" in (await agent.results(reads("photo.jpg")))[0]
    computer.configure(model, {"vision": True})
    (url,) = (await agent.turn(reads("photo.jpg")))[-1].pictures
    with Image.open(io.BytesIO(base64.b64decode(url.removeprefix("data:image/jpeg;base64,")))) as sent:
        assert sent.size == (784, 1568) and not sent.getexif()
    computer.configure(model)
    (later,) = await agent.turn()
    assert later.pictures == [] and "left out" in later.everything


@pytest.mark.parametrize("codec", ["utf-8", "utf-16", "cp1251"])
async def test_a_huge_file_is_paged_even_where_a_sample_splits_a_letter(agent, computer, codec):
    lines = [f"{n:07} строка журнала событий\n" for n in range(MAX_FILE_BYTES // 30)]
    data = ("!" + "очень длинная строка " * 20_000 + "\n" + "".join(lines)).encode(codec)
    computer.save({"big.log": data})
    start, middle, edit = await agent.results(
        reads("big.log"), reads("big.log", offset=300_001, limit=2), replaces("big.log", "!", "?")
    )
    assert start.startswith("!очень длинная") and "offset=1." in start
    assert middle == "".join(lines[300_000:300_002]) + "[Lines 300002-300003. Go on with offset=300003.]"
    assert "over the limit" in edit


async def test_a_file_from_elsewhere_is_readable_once_the_user_attaches_it(agent, computer):
    computer.save({"~/letter.txt": "Dear all", "~/other.txt": "private", "~/id_rsa": "private"})
    attached = (computer / "~/letter.txt", computer / "~/id_rsa")
    sent = await agent.turn(
        reads(attached[0]), reads(computer / "~/other.txt"), writes(attached[0]), files=attached
    )
    assert "Dear all" in sent[0].last and sent[1].results == ["Dear all"]
    assert "private" not in sent[-1].everything and computer.read("~/letter.txt") == "Dear all"


def test_sixteen_bit_grey_keeps_its_shade(computer):
    Image.new("I;16", (4, 4), 0x4000).save(computer / "a.png")
    with Image.open(io.BytesIO(read_picture(computer / "a.png").data)) as sent:
        assert sent.getpixel((0, 0)) == (64, 64, 64)


def test_a_word_file_is_freed_once_it_is_read_and_not_by_the_collector(computer):
    computer.save({"a.docx": word(p("Этот текст ещё никто не читал."))})
    gc.collect()
    gc.disable()
    try:
        assert "никто" in extract_of(computer / "a.docx").text
        assert computer / "a.docx" not in [one.path for one in gc.get_objects() if type(one) is Package]
    finally:
        gc.enable()
