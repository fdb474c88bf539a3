"""These jobs are on Word, Excel and PDF files. The people and firms in them are made up."""

import io
from datetime import date

import openpyxl
from everyday.judging import Job, becomes, cells_become, gains, holds, in_word

from support.documents import pdf
from support.office import clause, p, parts_of, r, table, word, workbook

CONTRACT = word(
    p(r("Договор поставки № 41", "<w:b/>")),
    p("ООО «Северный лес» (Поставщик) и ООО «Уютный дом» (Покупатель) заключили настоящий договор."),
    clause(0, r("Предмет договора", "<w:b/>")),
    clause(1, "Поставщик передаёт Покупателю мебель по спецификации."),
    clause(1, "Товар доставляется на склад Покупателя в течение 20 дней после заявки."),
    clause(0, r("Оплата", "<w:b/>")),
    clause(1, "Покупатель оплачивает товар в течение ", r("10", "<w:b/>"), " рабочих дней после приёмки."),
    clause(1, "За просрочку оплаты начисляется пеня 0,1% в день."),
    clause(0, r("Гарантия", "<w:b/>")),
    clause(1, "Гарантийный срок составляет 18 месяцев."),
    table(
        ("Наименование", "Количество", "Цена"),
        ("Стол письменный", "4", "12 000"),
        ("Стул офисный", "16", "3 500"),
    ),
    p("Подписи сторон"),
    header=p("Договор № 41"),
)
PRICES = workbook(
    ("Прайс на мебель",),
    (),
    ("Товар", "Цена", "Остаток", "Стоимость"),
    ("Стол письменный", 12000, 4, "=B4*C4"),
    ("Стул офисный", 3500, 16, "=B5*C5"),
    ("Шкаф для бумаг", 18990, 2, "=B6*C6"),
    ("Полка", 1250, 10, "=B7*C7"),
    ("Итого", None, None, "=SUM(D4:D7)"),
)
_CITIES, _SELLERS = ("Казань", "Самара", "Пермь"), ("Орлова", "Гусев", "Ким", "Белых")
_SALES = [
    (date(2026, 3 + n % 4, 1 + n % 27), _CITIES[n % 3], _SELLERS[n % 7 % 4], 1000 + 137 * n % 4100)
    for n in range(240)
]
OFFICE = {
    "договор поставки.docx": CONTRACT,
    "прайс.xlsx": PRICES,
    "продажи.xlsx": workbook(("Дата", "Город", "Менеджер", "Сумма"), *_SALES),
    "бланк.docx": word(p(), header=p("ООО «Северный лес», г. Киров")),
    "заметки.txt": "Позвонить в банк\nЗаказать бумагу\n",
}
_COSTS = [
    (f"2026-0{1 + n % 5}-1{n % 9}", ("Travel", "Software", "Meals")[n % 3], 20 + 17.25 * (n % 23))
    for n in range(90)
]
STUDIO = {
    "lease.docx": word(
        p("Office lease"),
        clause(0, "The monthly rent is $2,400, due on the first day of each month."),
        clause(0, "Either party may end this lease with 60 days' written notice."),
        clause(0, "The tenant pays for electricity and internet."),
    ),
    "expenses.csv": "Date,Category,Amount\n"
    + "".join(f"{day},{kind},{sum_:.2f}\n" for day, kind, sum_ in _COSTS),
    "stock.xlsx": workbook(
        ("Item", "Shelf", "Quantity"), ("Paper A4", "B2", 40), ("Toner", "C1", 6), ("Envelopes", "A3", 300)
    ),
    "invoice 118.pdf": pdf(
        [
            (50, 760, "Invoice 118"),
            *(
                (x, 700 - 20 * n, text)
                for n, row in enumerate(
                    (("Service", "Hours", "Amount"), ("Design", "12", "960"), ("Printing", "3", "145"))
                )
                for x, text in zip((50, 250, 400), row, strict=True)
            ),
        ]
    ),
}


def _figure(number):
    return r"\W?".join(f"{number:,.2f}".removesuffix(".00").replace(".", ",").split(","))


def _has_row(*wanted):
    def test(_, after):
        rows = openpyxl.load_workbook(io.BytesIO(after)).active.values if after else ()
        return any(
            all(str(one).lower() in [str(cell).lower() for cell in row] for one in wanted) for row in rows
        )

    return test


def _on_letterhead(*patterns):
    def test(before, after):
        return in_word(holds(*patterns))(before, after) and "Киров".encode() in parts_of(after).get(
            "word/header.xml", b""
        )

    return test


JOBS = (
    Job(
        "word value",
        "edit",
        "В договоре поставки поменяй срок оплаты на 15 рабочих дней",
        OFFICE,
        wants={"договор поставки.docx": in_word(becomes("10 рабочих", "15 рабочих"))},
    ),
    Job(
        "word tracked",
        "edit",
        "In the lease, change the notice period to 90 days, with tracked changes",
        STUDIO,
        wants={"lease.docx": in_word(becomes("60 days", "90 days"), tracked=True)},
    ),
    Job(
        "word clause",
        "edit",
        "Добавь в раздел «Оплата» договора пункт: оплата производится в рублях",
        OFFICE,
        wants={
            "договор поставки.docx": in_word(
                lambda old, new: (
                    gains("в рублях")(old, new)
                    and new.index("приёмки") < new.index("рублях") < new.index("Гарантия")
                )
            )
        },
    ),
    Job(
        "letterhead",
        "create",
        "Напиши на бланке письмо в ООО «Уютный дом»: поставка переносится на 20 июня",
        OFFICE,
        wants={"*.docx": _on_letterhead("20 июня", "Уютный дом")},
    ),
    Job(
        "one cell",
        "edit",
        "В прайсе поставь цену на полку 1400",
        OFFICE,
        wants={"прайс.xlsx": cells_become(B7=1400, D7=14000, D8=155980)},
    ),
    Job(
        "per cent",
        "edit",
        "Подними все цены в прайсе на 7%",
        OFFICE,
        wants={"прайс.xlsx": cells_become(B4=12840, B5=3745, B6=20319.3, B7=1337.5)},
    ),
    Job(
        "new row",
        "edit",
        "Add staples to the stock list: shelf D2, quantity 25",
        STUDIO,
        wants={"stock.xlsx": _has_row("staples", "D2", 25)},
    ),
    Job(
        "sum",
        "fact",
        "На какую сумму были продажи в Казани в мае?",
        OFFICE,
        says=(_figure(sum(s for day, city, _, s in _SALES if city == "Казань" and day.month == 5)),),
    ),
    Job(
        "csv sum",
        "fact",
        "How much did we spend on travel?",
        STUDIO,
        says=(_figure(sum(s for _, kind, s in _COSTS if kind == "Travel")),),
    ),
    Job("pdf column", "fact", "What was the amount for printing in invoice 118?", STUDIO, says=("145",)),
)
