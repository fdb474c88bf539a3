"""A small model is led through jobs on Word and Excel files."""

from datetime import date

import openpyxl
import pytest

from support.guided import fence, said
from support.model import answer
from support.office import clause, p, parts_of, text_of, word, workbook

CONTRACT = word(
    clause(0, "Предмет"),
    clause(1, "Срок поставки 10 дней."),
    clause(0, "Оплата"),
    clause(1, "Срок оплаты 10 дней."),
    clause(0, "Споры"),
)
PRICES = workbook(
    ("№", "Товар", "Цена", "С НДС"),
    (1, "Стол", 100, "=C2*1.2"),
    (2, "Стул", 50.5, "=C3*1.2"),
    (3, "Полка", 10, "=C4*1.2"),
)
SALES = workbook(
    ("Дата", "Город", "Менеджер", "Статус", "Сумма"),
    (date(2026, 4, 1), "Казань", "Орлова", "Оплачен", 1000),
    (date(2026, 5, 1), "Казань", "Гусев", "Не оплачен", 200.5),
    (date(2026, 5, 2), "Самара", "Гусев", "Оплачен", 930),
    (date(2026, 5, 3), "Самара", "Орлова", "Не оплачен", 4),
    ("Итого", None, None, None, "=SUM(E2:E5)"),
)


def column(computer, letter):
    return [cell.value for cell in openpyxl.load_workbook(computer / "прайс.xlsx").active[letter][1:]]


@pytest.mark.parametrize(
    ("text", "reply", "lines"),
    [
        (
            "В пункте 2.1 договора замени 10 на 15 в режиме правки",
            fence("2.1. Срок оплаты 15 дней."),
            "Предмет/Срок поставки 10 дней./Оплата/Срок оплаты 15 дней./Споры",
        ),
        (
            "Добавь в раздел «Предмет» договора пункт: сборка бесплатна",
            fence("1. Предмет\n1.1. Срок поставки 10 дней.\n1.2. Сборка бесплатна."),
            "Предмет/Срок поставки 10 дней./Сборка бесплатна./Оплата/Срок оплаты 10 дней./Споры",
        ),
        ("Удали пункт 1.1 из договора", answer("1.1."), "Предмет/Оплата/Срок оплаты 10 дней./Споры"),
    ],
)
async def test_a_clause_is_found_by_its_number_or_its_section(job, computer, text, reply, lines):
    await job(text, {"договор.docx": CONTRACT}, reply)
    after = (computer / "договор.docx").read_bytes()
    assert text_of(after).splitlines() == lines.split("/")
    assert (text_of(after, rejected=True) == text_of(CONTRACT)) is ("правки" in text)


@pytest.mark.parametrize(
    ("text", "prices"),
    [
        ("Подними цены в прайсе на 7%", [107, 54.04, 10.7]),
        ("Снизь все цены в прайсе на 10 процентов, кроме полки, и округли до рублей", [90, 45, 10]),
        ("Подними цены в прайсе на 2 тысячи, без стола", [100, 2050.5, 2010]),
        ("Добавь 10% ко всем ценам в прайсе", [110, 55.55, 11]),
        ("Увеличь цену стула на 20 рублей", [100, 70.5, 10]),
    ],
)
async def test_the_guide_does_the_arithmetic(job, computer, text, prices):
    await job(text, {"прайс.xlsx": PRICES}, answer("Цена"))
    assert column(computer, "C") == prices


@pytest.mark.parametrize(
    "words", ["цены на мебель", "цену дивана", "цены ниже 60", "цены на 2027 год", "стол на 5%, а стул"]
)
async def test_rows_that_the_table_does_not_name_are_not_guessed_at(job, computer, words):
    await job(f"Подними {words} в прайсе на 7%", {"прайс.xlsx": PRICES}, answer("Каких товаров?"))
    assert (computer / "прайс.xlsx").read_bytes() == PRICES


async def test_a_rewritten_row_changes_its_cell_and_not_its_formula(job, computer):
    reply = fence("A1: № | B1: Товар | C1: Цена | D1: С НДС\nA3: 2 | B3: Стул | C3: 70 | D3: 84")
    await job("Поменяй цену стула на 70", {"прайс.xlsx": PRICES}, reply)
    assert (column(computer, "C"), column(computer, "D")[1]) == ([100, 70, 10], "=C3*1.2")


async def test_a_changed_copy_of_a_row_changes_that_row(job, computer):
    rows = (
        "A1: № | B1: Товар | C1: Цена | D1: С НДС",
        "A3: 2 | B3: Стул | C3: 50.5 | D3: (=C3*1.2, no saved result)",
    )
    reply = fence("\n".join([*rows, rows[1].replace("3", "4").replace("50.5", "70")]))
    await job("Поменяй цену стула на 70", {"прайс.xlsx": PRICES}, reply)
    assert column(computer, "C") == [100, 70, 10]


async def test_a_column_is_not_added_as_a_row(job, computer):
    await job("Добавь в прайс столбец со скидкой", {"прайс.xlsx": PRICES}, answer("Какой скидкой?"))
    assert (computer / "прайс.xlsx").read_bytes() == PRICES


@pytest.mark.parametrize("words", ["haven't paid", "have not yet paid", "haven’t been paid", "are unpaid"])
async def test_a_denial_turns_the_condition_round(job, agent, words):
    pupils = workbook(("Pupil", "Paid"), *((f"P{n}", "Yes" if n > 1 else "No") for n in range(100)))
    await job(f"How many pupils {words}?", {"pupils.xlsx": pupils})
    assert "`Paid` is `No`: **2**" in said(agent)


async def test_a_new_row_has_only_what_the_request_gives(job, computer):
    await job("Добавь в прайс шкаф", {"прайс.xlsx": PRICES}, answer("№: 9\nТовар: Шкаф\nЦена: 10"))
    assert [column(computer, letter)[-1] for letter in "ABCD"] == [4, "Шкаф", None, "=C5*1.2"]


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("На какую сумму продажи в Казани в мае?", "`Город` — `Казань`; месяц — 5: **200,50**"),
        ("Какая общая сумма продаж?", "по всем строкам: **2\u00a0134,50**"),
        ("Какая сумма неоплаченных продаж?", "`Не оплачен`: **204,50**"),
        ("Сколько продаж у Орловой?", "`Орлова`: **2**"),
        ("Кто сделал больше всех продаж?", "- `Гусев` — **1\u00a0130,50**\n- `Орлова` — **1\u00a0004**"),
        ("Сумма продаж без Казани", "`Город` — не `Казань`: **934**"),
        ("Сколько продаж не менее 930?", "`Сумма` >= 930: **2**"),
        ("Сколько менеджеров в продажах?", "`Менеджер` в `продажи.xlsx` (`Прайс`), по всем строкам: **2**"),
        ("Сумма продаж по месяцам", "- `2026-04` — **1\u00a0000**\n- `2026-05` — **1\u00a0134,50**"),
        ("Сумма продаж с ноября по апрель", "**1\u00a0000**"),
        ("Сумма продаж в Москве", "под словами `москве`, поэтому не считаю"),
        ("Сумма продаж за 15 мая", "под словами `15`"),
        ("Сумма продаж до мая", "под словами `до`"),
        ("Средняя сумма продаж больше 900?", "`Сумма` > 900: **965**"),
    ],
)
async def test_a_sum_is_calculated_and_says_what_it_took(job, agent, text, told):
    assert not await job(text, {"продажи.xlsx": SALES})
    assert told in said(agent)


async def test_a_question_about_one_row_goes_to_the_model(job):
    (sent,) = await job("Сколько стоит стол?", {"прайс.xlsx": PRICES}, answer("100"))
    assert "Стол" in sent.last


async def test_a_letter_goes_on_the_letterhead_without_blanks_for_it(job, computer):
    files = {"бланк.docx": word(p(), header=p("Шапка"))}
    await job(
        "Напиши на бланке письмо: склад закрыт", files, answer("Склад"), fence("[Ваш адрес]\n\nСклад закрыт.")
    )
    made = (computer / "Склад.docx").read_bytes()
    assert text_of(made) == "Склад закрыт.\n" and "Шапка".encode() in parts_of(made)["word/header.xml"]


async def test_markup_is_not_taken_for_the_text_of_a_word_file(job, computer):
    markup = fence('<?xml version="1.0"?>\n<p>Склад закрыт.</p>')
    first, _ = await job("Создай склад.docx: склад закрыт", {}, markup, fence("Склад закрыт."))
    assert text_of((computer / "склад.docx").read_bytes()) == "Склад закрыт.\n"
    assert 'the document "склад"' in first.last


async def test_a_file_is_converted_whole_or_not_at_all(job, agent, computer):
    await job("Сохрани заметку в Word", {"заметка.md": "# План\n\nРаз.\n"}, answer("заметка.docx"))
    assert text_of((computer / "заметка.docx").read_bytes()) == "План\nРаз.\n"
    assert not await job("Сохрани договор в PDF", {"договор.docx": CONTRACT})
    assert "не умею" in said(agent) and not (computer / "договор.pdf").exists()


async def test_a_letter_among_word_files_is_one_too_with_no_file_name_in_it_and_one_signature(job, computer):
    signature = "С уважением, Анна"
    rule = {"rule": f"Подписывай письма так: «{signature}»."}
    letter = fence(f"Ольге.docx:\n\n{signature}.\n\nЗдравствуйте, Ольга!\n\n{signature}")
    await job(
        "Напиши письмо Ольге", {"договор.docx": word(p("Текст"))}, answer("Ольге"), letter, rules=[rule]
    )
    assert (
        text_of((computer / "Ольге.docx").read_bytes()).replace("\n", "")
        == f"Здравствуйте, Ольга!{signature}"
    )
