import base64
import io
import re
import zipfile

import docx
import openpyxl
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image

from support.documents import pdf, pdf_with_password, picture, saved
from support.model import reads, replaces, searches, writes
from ustav.core.workspace.files import MAX_FILE_BYTES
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
    assert found == "a.PDF:6: The needle\n"


async def test_word_text_comes_in_order_with_tables_and_tracked_changes(agent, computer):
    document = docx.Document()
    paragraph = document.add_paragraph("Договор ")
    for change in (
        "<w:ins {}><w:r><w:t>поставки</w:t></w:r></w:ins>",
        "<w:del {}><w:r><w:t>аренды</w:t></w:r></w:del>",
    ):
        paragraph._p.append(parse_xml(change.format(nsdecls("w"))))
    cells = document.add_table(1, 2).rows[0].cells
    cells[0].text, cells[1].text = "Цена", "100"
    document.add_paragraph("Подпись")
    document.add_picture(io.BytesIO(picture()))
    document.sections[0].header.paragraphs[0].text = "Шапка"
    computer.save({"a.docx": saved(document)})
    assert await agent.results(reads("a.docx")) == [
        "Договор поставки\nЦена | 100\nПодпись\n\n[header]\nШапка\n"
    ]


async def test_excel_gives_every_sheet_with_row_numbers_and_formulas(agent, computer):
    book = openpyxl.Workbook()
    book.active.append(["Хлеб", None, 2.5])
    book.active["A4"] = "=C1*2"
    book.create_sheet("Второй").append([0])
    computer.save({"a.xlsx": saved(book)})
    (text,) = await agent.results(reads("a.xlsx"))
    assert re.sub(r"\. Each.*", "", text) == "[Sheet Sheet\n1: Хлеб |  | 2.5\n4: =C1*2\n[Sheet Второй\n1: 0\n"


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
