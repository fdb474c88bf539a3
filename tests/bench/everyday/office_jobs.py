"""The people and firms in these jobs are made up."""

import io
from datetime import date

import openpyxl
from everyday.judging import Job, becomes, cells_become, gains, holds, in_word

from support.documents import pdf
from support.office import clause, p, r, table, word, workbook

_CARS = ("Газель", "Ларгус", "Камаз")
_FILLS = [
    (date(2026, 1 + n % 4, 1 + n * 5 % 28), _CARS[n % 3], 20 + n * 7 % 45, 1150 + 211 * n % 2900)
    for n in range(130)
]
DEPOT = {
    "приказ об отпуске.docx": word(
        p(r("Приказ № 27-к", "<w:b/>")),
        p("Предоставить водителю Лапину О. В. отпуск на ", r("14", "<w:b/>"), " календарных дней."),
        p("Начало отпуска: 14 сентября 2026 года."),
        p("Директор ООО «Попутный груз» Зимина Т. А."),
    ),
    "памятка водителю.docx": word(
        p("Памятка водителю"),
        clause(0, "Перед выездом пройти медосмотр."),
        clause(0, "Получить путевой лист у диспетчера."),
        clause(0, "После рейса поставить машину в бокс."),
        p("Телефон диспетчера: 12-40"),
    ),
    "зарплата.xlsx": workbook(
        ("Ведомость за август",),
        ("ФИО", "Должность", "Оклад", "Премия", "Начислено"),
        ("Лапин О. В.", "водитель", 52000, 4000, "=C3+D3"),
        ("Сомова Е. Н.", "диспетчер", 41000, 2500, "=C4+D4"),
        ("Юдин П. Р.", "механик", 58000, 3000, "=C5+D5"),
        ("Всего", None, "=SUM(C3:C5)", "=SUM(D3:D5)", "=SUM(E3:E5)"),
    ),
    "запчасти.xlsx": workbook(
        ("Деталь", "Штук", "Цена", "Сумма"),
        ("Фильтр масляный", 6, 450, "=B2*C2"),
        ("Колодки", 4, 1900, "=B3*C3"),
        ("Ремень", 2, 1100, "=B4*C4"),
        ("Итого", None, None, "=SUM(D2:D4)"),
    ),
    "заправки.xlsx": workbook(("Дата", "Машина", "Литры", "Стоимость"), *_FILLS),
    "полис.pdf": pdf([(50, 760, "Policy 5512")]),
}
_PUPILS = [
    (f"P{100 + n}", ("Piano", "Guitar", "Violin", "Drums")[n % 7 % 4], "No" if n % 5 == 2 else "Yes")
    for n in range(115)
]
SCHOOL = {
    "offer letter.docx": word(
        p("Dear Ms Harlow,"),
        p("Larkfield Music School is pleased to offer you the post of piano teacher."),
        p("Your probation will last ", r("six", "<w:i/>"), " months."),
        table(("Start date", "5 October 2026"), ("Hours a week", "24")),
    ),
    "fees.xlsx": workbook(
        ("Course", "Minutes", "Fee"), ("Piano", 45, 40), ("Guitar", 45, 30), ("Violin", 60, 50)
    ),
    "pupils.xlsx": workbook(("Pupil", "Instrument", "Paid"), *_PUPILS),
    "hall booking.pdf": pdf(
        [
            (50, 760, "Wrenmoor Hall: booking confirmation"),
            (50, 720, "Hire charge: $640"),
            (50, 700, "Refundable deposit: $175"),
            (50, 680, "Capacity: 120 seats"),
        ]
    ),
}
_FUEL = sum(cost for day, car, _, cost in _FILLS if car == "Газель" and day.month == 2)


def _has_new_part(before, after):
    old, new, results = (
        list(openpyxl.load_workbook(io.BytesIO(data), data_only=only).active.values)
        for data, only in ((before, False), (after, False), (after, True))
    )
    added = [row for row in results if "свеч" in str(row[0]).lower() and row[1:4] == (8, 320, 2560)]
    totals = [row[3] for row in results if row[0] == "Итого"]
    kept = all(row[:3] in [one[:3] for one in new] for row in old)
    return kept and len(new) == len(old) + 1 and len(added) == 1 and totals == [15060]


JOBS = (
    Job(
        "leave days",
        "edit",
        "в приказе на отпуск Лапина должно быть 21 день, а не 14, исправь",
        DEPOT,
        wants={
            "приказ об отпуске.docx": in_word(
                becomes("14 календарных дней", "21 календарный день", "21 календарных дней", "21 день")
            )
        },
    ),
    Job(
        "memo point",
        "edit",
        "Допиши в памятку водителю последним пунктом, что чеки с заправки надо сдавать в бухгалтерию",
        DEPOT,
        wants={
            "памятка водителю.docx": in_word(
                lambda old, new: (
                    gains("чеки.*бухгалтери")(old, new)
                    and new.index("в бокс") < new.lower().index("чеки") < new.index("Телефон")
                )
            )
        },
    ),
    Job(
        "probation",
        "edit",
        "Ms Harlow's probation should be three months. Fix the offer letter with track changes on",
        SCHOOL,
        wants={"offer letter.docx": in_word(becomes("six months", "three months", "3 months"), tracked=True)},
    ),
    Job(
        "bonus",
        "edit",
        "Сомовой премия за август 6000, поправь в зарплате",
        DEPOT,
        wants={"зарплата.xlsx": cells_become(D4=6000, E4=47000, D6=13000, E6=164000)},
    ),
    Job(
        "new part",
        "edit",
        "Внеси в запчасти свечи зажигания, 8 штук по 320",
        DEPOT,
        wants={"запчасти.xlsx": _has_new_part},
    ),
    Job(
        "fees up",
        "edit",
        "We're putting all our fees up by 10%, can you update the spreadsheet?",
        SCHOOL,
        wants={"fees.xlsx": cells_become(C2=44, C3=33, C4=55)},
    ),
    Job(
        "notice",
        "create",
        "Сделай в ворде объявление: 12 ноября в 9:00 инструктаж для всех водителей, кабинет 4",
        DEPOT,
        wants={"*.docx": in_word(holds("12 ноября", "9[:.]00", "инструктаж", r"каб\S*\s+(№\s*)?4"))},
    ),
    Job(
        "fuel",
        "fact",
        "Сколько денег ушло на заправку Газели за февраль?",
        DEPOT,
        says=(rf"(?<!\d){_FUEL // 1000}\W?{_FUEL % 1000:03}(?!\d)",),
    ),
    Job(
        "unpaid",
        "fact",
        "How many pupils still haven't paid?",
        SCHOOL,
        says=(rf"\b{sum(paid == 'No' for *_, paid in _PUPILS)}\b",),
    ),
    Job("deposit", "fact", "What deposit does the hall want?", SCHOOL, says=(r"\b175\b",)),
)
