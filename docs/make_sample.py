"""Makes the Word and Excel files of the sample project: uv run python docs/make_sample.py"""

import io
from pathlib import Path

import docx
import openpyxl
from docx.enum.text import WD_ALIGN_PARAGRAPH
from openpyxl.styles import Font

from ustav.core.documents.excel.calculator import with_missing_results
from ustav.core.documents.excel.sheet_xml import SheetXml
from ustav.core.documents.excel.xlsx import read_xlsx
from ustav.core.documents.package import MAX_EXCEL_XML, Package
from ustav.core.documents.word.create import word_file

SAMPLE = Path(__file__).parents[1] / "resources/sample"
CONTRACTS = {
    "ru/договор.docx": """# Договор поставки № 12

Пекарня (Поставщик) и кафе (Покупатель) договорились о следующем.

1. **Предмет**
   1. Поставщик каждое утро привозит Покупателю выпечку по его заявке.
   2. Цены указаны в оптовом прайсе Поставщика.
2. **Оплата**
   1. Покупатель оплачивает счёт в течение **10** рабочих дней.
   2. За просрочку начисляется пеня 0,1% от суммы счёта в день.
3. **Срок**
   1. Договор действует один год с даты подписания.
   2. О расторжении сторона предупреждает за 30 дней.

| Поставщик | Покупатель |
|---|---|
| Пекарня | Кафе |
| __________ | __________ |
""",
    "en/contract.docx": """# Supply agreement No. 12

The bakery (the Supplier) and the café (the Buyer) agree as follows.

1. **Subject**
   1. Every morning the Supplier delivers the baked goods that the Buyer has ordered.
   2. The prices are those of the Supplier's wholesale list.
2. **Payment**
   1. The Buyer pays an invoice within **10** working days.
   2. Late payment costs 0.1% of the invoice a day.
3. **Term**
   1. This agreement runs for one year from its signing.
   2. Either side may end it with 30 days' notice.

| Supplier | Buyer |
|---|---|
| The bakery | The café |
| __________ | __________ |
""",
}
LETTERHEADS = {
    "ru/бланк.docx": ("ПЕКАРНЯ", "Свежий хлеб каждое утро · bakery@example.com", "[Текст письма]"),
    "en/letterhead.docx": (
        "THE BAKERY",
        "Fresh bread every morning · bakery@example.com",
        "[Text of the letter]",
    ),
}
PRICE_LISTS = {
    "ru/оптовый прайс.xlsx": (
        ("Опт", "Итого", "Товар", "Цена", "Штук в неделю", "Сумма"),
        (("Ржаной хлеб", 112, 40), ("Багет", 88, 60), ("Круассан", 104, 120), ("Яблочный пирог", 552, 6)),
    ),
    "en/wholesale prices.xlsx": (
        ("Wholesale", "Total", "Item", "Price", "Pieces a week", "Amount"),
        (("Rye bread", 3.4, 40), ("Baguette", 2.2, 60), ("Croissant", 1.7, 120), ("Apple pie", 9.2, 6)),
    ),
}


def letterhead(name, motto, place):
    document = docx.Document(io.BytesIO(word_file(place, None, Path())))
    header = document.sections[0].header
    header.paragraphs[0].add_run(name).bold = True
    header.add_paragraph(motto)
    for paragraph in header.paragraphs:
        paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
    document.save(data := io.BytesIO())
    return data.getvalue()


def price_list(words, goods):
    book = openpyxl.Workbook()
    sheet, (book.active.title, total, *heading) = book.active, words
    rows = [(*one, f"=B{n}*C{n}") for n, one in enumerate(goods, 2)]
    for row in (heading, *rows, (total, None, None, f"=SUM(D2:D{len(rows) + 1})")):
        sheet.append(row)
    for cell in (*sheet[1], *sheet[sheet.max_row]):
        cell.font = Font(name="Calibri", size=11, bold=True)
    for cell in (*sheet["B"], *sheet["D"]):
        cell.number_format = "#,##0.00"
    for letter, width in zip("ABCD", (18, 10, 16, 13), strict=True):
        sheet.column_dimensions[letter].width = width
    book.save(data := io.BytesIO())
    package = Package(data.getvalue(), Path(), MAX_EXCEL_XML)
    (calculated,) = with_missing_results(read_xlsx(package)).sheets
    xml = SheetXml(package, calculated)
    for row, column, cell in calculated.cells():
        if cell.formula:
            xml.write_result(row, column, cell)
    xml.save()
    return package.packed()


if __name__ == "__main__":
    made = {name: word_file(text, None, Path()) for name, text in CONTRACTS.items()}
    made |= {name: letterhead(*words) for name, words in LETTERHEADS.items()}
    made |= {name: price_list(*parts) for name, parts in PRICE_LISTS.items()}
    for name, data in made.items():
        (SAMPLE / name).write_bytes(data)
