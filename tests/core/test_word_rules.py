"""Rules about words, length, signatures, names and tracked changes are enforced."""

from datetime import date

import pytest

from support.guided import fence, said
from support.model import answer, moves, replaces, runs, tool, writes
from support.office import p, text_of, word, workbook
from ustav.core.checks.registry import checks_field, read_checks
from ustav.core.notices.notice import Problem


def verdicts(agent):
    return {one.check: one.verdict.outcome for one in agent.receipt.checks}


def hits(entry, text):
    return [hit.found for hit in read_checks({"forbidWords": [entry]})[0].hits(text)]


@pytest.mark.parametrize(
    ("entry", "text", "found"),
    [
        ("заявка", "Пять ЗАЯВОК и заявление.", ["ЗАЯВОК"]),
        ("человек", "Люди, людям; человеческий.", ["Люди", "людям"]),
        ("являться", "Являясь стороной, он является.", ["Являясь", "является"]),
        ("договор", "Мы договорились о договоре.", ["договоре"]),
        ("счёт", "Счета нет, счётчик есть.", ["Счета"]),
        ("скидки", "Со скидкой", ["скидкой"]),
        (
            "скидка",
            "ски\u00adдка, cкидка, **скидку**, _скидке_",
            ["ски\u00adдка", "cкидка", "скидку", "скидке"],
        ),
        ("фидбэк", "Ждём фидбэка.", ["фидбэка"]),
        ("данный", "Данные документы. Личные данные клиента. По данным отчёта. Он дал.", ["Данные"]),
        ("данные", "Нет данных о данном деле.", ["данных"]),
        ("клиент", "VIP-клиенту, клиент-банк, клиенты.xlsx", ["клиенту"]),
        ("в рамках", "В рамках дела. Вставь в рамку. В\u00a0рамках.", ["В рамках", "В\u00a0рамках"]),
        ("горячая линия", "На горячую линию. Она горячая. Линия занята.", ["горячую линию"]),
        ("client", "Clients' client's clientele client@a.org https://a.org/client", ["Clients", "client"]),
        ("leverage", "Leveraging, leveraged, lever.", ["Leveraging", "leveraged"]),
        ("policies", "A policy of the police.", ["policy"]),
        ("car", "He cared for cars.", ["cars"]),
        ("buy", "She bought it.", ["bought"]),
        ("reach out", "We reached out. Reach. Out.", ["reached out"]),
        ("can't", "We can’t.", ["can’t"]),
        ("IT", "It is its IT.", ["IT"]),
        ("лучший", "Лучшие и хорошие.", ["Лучшие"]),
        ("в связи с", "В связи со сроком", ["В связи со"]),
        ("данный", "Проверьте данные организации.", []),
        ("Добрый день, коллеги", "Добрый день! Добрый день, коллеги!", ["Добрый день, коллеги"]),
        ("вы → Вы", "Вы и вы", ["вы"]),
        ("счет → счёт", "счёта и счета", ["счета"]),
        ("и/или", "Он и/или она, и или.", ["и/или"]),
        ({"word": "договор", "use": "договор поставки"}, "По договору поставки и договору.", ["договору"]),
    ],
)
def test_a_word_is_found_in_any_form_and_in_no_other_word(entry, text, found):
    assert hits(entry, text) == found


@pytest.mark.parametrize(
    ("pair", "text", "mended"),
    [
        ("клиент → заказчик", "Клиентам и клиенту", "Заказчикам и заказчику"),
        ("данный → этот", "В данном случае", "В этом случае"),
        ("клиент → компания", "Нашему клиенту", "Нашему клиенту"),
        ("клиент → заказчик", "ООО «Наш Клиент», client.ru/клиент", "ООО «Наш Клиент», client.ru/клиент"),
        ("договор → акт", "о договоре", "о договоре"),
        ("данный → этот", "Срок, данный нам", "Срок, данный нам"),
        ("iphone → iPad", "my iphone", "my iPad"),
        ("client → Customer", "The clients", "The Customers"),
    ],
)
def test_a_word_is_swapped_only_where_its_neighbours_can_stay(pair, text, mended):
    assert read_checks({"forbidWords": pair})[0].mended(text, None) == mended


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ({"forbidWords": "скидка, «акция»"}, {"forbidWords": ["скидка", "акция"]}),
        ({"forbidWords": {"word": "a", "use": "b"}}, {"forbidWords": [{"word": "a", "use": "b"}]}),
        ({"forbidWords": [{"a": "b"}]}, {"forbidWords": [{"word": "a", "use": "b"}]}),
        ({"Where": "Both", "maxWords": "9"}, {"maxWords": 9, "where": "both"}),
        (
            {"maxWords": {"limit": 9, "where": "answers"}, "requireText": "x"},
            {"maxWords": {"limit": 9, "where": "answers"}, "requireText": ["x"]},
        ),
        ({"trackChanges": "true"}, {"trackChanges": True}),
        ({"trackChanges": False}, {}),
        ({"fileNames": "ГГГГ-ММ-ДД_тема"}, {"fileNames": ["2026-05-01_тема"]}),
        ({"hidePersonal": ["СНИЛС", {"names": ["иванов"]}]}, {"hidePersonal": ["snils", "Иванов"]}),
        ({"hidePersonal": {"kinds": "phone", "names": "Ann Lee"}}, {"hidePersonal": ["phone", "Ann Lee"]}),
    ],
)
def test_checks_are_read_as_people_write_them(written, kept):
    assert checks_field(checks := read_checks(written)) == kept and read_checks(kept) == checks


@pytest.mark.parametrize(
    "written",
    [
        {"forbidWords": ["!!"]},
        {"forbidWords": [{"word": "a", "uses": "b"}]},
        {"maxWords": 0},
        {"maxWords": 5, "where": "chat"},
        {"trackChanges": "please"},
        {"fileNames": "акты/2026"},
        {"hidePersonal": ["phones"]},
        {"hidePersonal": []},
    ],
)
def test_a_slip_in_a_check_is_an_error(written):
    with pytest.raises(Problem):
        read_checks(written)


@pytest.mark.parametrize(
    ("example", "good", "bad"),
    [
        (
            "2026-05-01_акт",
            ["2027-12-31_Счёт 5.docx", "2026-01-02_a"],
            ["2026-13-01_а.md", "2026-05-01.md", "акт.md"],
        ),
        ("01.05.2026 акт.pdf", ["31.12.2025 письмо.PDF"], ["31.12.2025 письмо.docx", "2025-12-31 п.pdf"]),
        ("Счёт № 15", ["счет № 7.xlsx"], ["Счёт 7.xlsx", "Счёт № семь.xlsx"]),
        ("акт_*", ["Акт_1.md"], ["мой акт_1.md"]),
    ],
)
def test_an_example_stands_for_names_of_its_shape(example, good, bad):
    (check,) = read_checks({"fileNames": [example]})
    assert list(filter(check.allows, good + bad)) == good


@pytest.mark.parametrize(
    ("example", "name", "fitted"),
    [
        ("2026-05-01_акт", "Акт от 15.03.2024.md", "2024-03-15_Акт.md"),
        ("2026-05-01_акт", "Приказ 2024-15.md", "2026-01-02_Приказ 2024-15.md"),
        ("2026-05-01_акт.docx", "прайс.xlsx", "прайс.xlsx"),
    ],
)
def test_a_name_is_fitted_with_its_own_date_numbers_and_ending(example, name, fitted):
    assert read_checks({"fileNames": [example]})[0].fitted(name, date(2026, 1, 2)) == fitted


def test_a_signature_takes_the_place_of_a_closing_and_of_nothing_else():
    (check,) = read_checks({"requireText": "С уважением, Липа"})
    assert (
        check.mended("Готово.\nС уважением,\nИван Петров\nP.S. До 5 мая.", None)
        == "Готово.\n\nС уважением, Липа\nP.S. До 5 мая."
    )


async def test_a_word_is_new_although_another_went(agent, computer, enforce):
    enforce(forbidWords=["скидка"])
    computer.save({"a.md": (before := "Скидок нет.\nЦена 5.")})
    await agent.turn(replaces("a.md", before, "Привет.\nЦена 5, дарим скидку."))
    assert computer.read("a.md") == before


async def test_a_file_that_held_does_not_speak_for_one_that_lacks_the_text(agent, computer, enforce):
    enforce(requireText="Липа")
    computer.save({"a.md": "Заказ будет готов завтра."})
    await agent.turn(writes("0.md", "Липа"), replaces("a.md", "завтра", "сегодня"))
    assert agent.receipt.checks[0].verdict.why.path.name == "a.md"


async def test_a_file_may_move_under_its_old_name_and_not_under_another_bad_one(agent, computer, enforce):
    enforce(fileNames=["2026-05-01_акт"])
    computer.save({"старый.md": "x"})
    await agent.turn(moves(("старый.md", "архив/старый.md")), moves(("архив/старый.md", "новый.md")))
    assert (computer / "архив/старый.md").exists() and verdicts(agent) == {"fileNames": "held"}


async def test_what_a_file_had_is_not_held_against_an_edit_nor_called_fine(agent, computer, enforce):
    enforce(forbidWords=["скидка"], requireText=["С уважением"], maxWords=2)
    computer.save({"a.md": "Скидка будет завтра утром."})
    await agent.turn(replaces("a.md", "завтра", "сегодня"))
    assert computer.read("a.md") == "Скидка будет сегодня утром."
    assert verdicts(agent) == {"forbidWords": "held", "requireText": "idle", "maxWords": "idle"}


async def test_a_signature_counts_as_a_reader_sees_it_and_cannot_be_taken_out(agent, computer, enforce):
    enforce(requireText=['С уважением, ООО "Липа"'])
    results = await agent.results(
        writes("a.docx", "Готово.\n\n**С уважением,**\nООО «Липа»"), replaces("a.docx", "Липа", "Дуб")
    )
    assert "Created" in results[0] and "exact text" in results[1]


async def test_a_word_in_a_cell_is_refused(agent, computer, enforce):
    enforce(forbidWords=["скидка"])
    computer.save({"a.xlsx": (before := workbook(("Товар",), ("Стол",)))})
    await agent.turn(tool("edit_cells", file_path="a.xlsx", cells=[{"range": "A2", "value": "Со скидкой"}]))
    assert (computer / "a.xlsx").read_bytes() == before


async def test_a_rule_may_name_the_word_that_another_forbids(agent, computer, enforce):
    enforce(forbidWords=["скидка"], fileNames=["2026-05-01_акт"], requireText=["С уважением"])
    await agent.turn(writes(".veai/rules/new.md", "Не обещай скидку."))
    assert (computer / ".veai/rules/new.md").exists()


@pytest.mark.parametrize(
    ("checks", "bad"),
    [({"forbidText": "TODO"}, "TODO"), ({"forbidRegex": r"\d"}, "7"), ({"requireText": "Fine"}, "No")],
)
async def test_an_answer_is_sent_back_until_it_is_right(agent, enforce, checks, bad):
    enforce(**checks, where="answers")
    await agent.start(answer(bad), answer("Fine"))
    assert said(agent) == "Fine" and set(verdicts(agent).values()) == {"held"}


async def test_a_check_on_answers_is_not_spoilt_by_a_hidden_file(agent, computer, enforce):
    enforce(maxWords=5, where="answers")
    await agent.turn(runs("echo x > .env"))
    assert verdicts(agent) == {"maxWords": "held"}


async def test_only_the_covered_word_files_are_tracked(agent, computer, enforce):
    enforce("договоры/**", trackChanges=True)
    computer.save({"договоры/a.docx": (before := word(p("Срок 10 дней."))), "b.docx": before})
    add = tool("append_to_file", file_path="договоры/a.docx", content="Ещё.")
    await agent.turn(
        tool("read_file", path="договоры/a.docx"),
        replaces("договоры/a.docx", "10", "15"),
        add,
        replaces("b.docx", "10", "15"),
    )
    rejected = [
        text_of((computer / name).read_bytes(), rejected=True).strip()
        for name in ("договоры/a.docx", "b.docx")
    ]
    assert rejected == ["Срок 10 дней.", "Срок 15 дней."] and verdicts(agent) == {"trackChanges": "held"}


async def test_a_command_that_changes_a_word_file_breaks_tracking(agent, computer, enforce):
    enforce(trackChanges=True)
    computer.save({"a.docx": word(p("Срок 10 дней.")), "b.docx": word(p("Срок 15 дней."))})
    await agent.start(runs("cp b.docx a.docx"), *[answer()] * 3)
    assert verdicts(agent) == {"trackChanges": "broken"}


def rule(**checks):
    return [{"name": "Mine", "rule": "Как сказано.", "checks": checks}]


async def test_a_small_models_letter_is_brought_within_the_checks(job, computer):
    rules = rule(
        forbidWords=["клиент → заказчик", "скидка"],
        requireText="С уважением, Липа",
        fileNames="2026-05-01_акт",
    )
    letter = fence("Дорогие клиенты!\nЗаказ готов, со скидкой.\nС уважением,\n[Имя]")
    await job("Напиши письмо: заказ готов", {}, answer("Заказ"), letter, fence("Заказ готов."), rules=rules)
    (made,) = computer.folder.glob("????-??-??_Заказ.txt")
    assert made.read_text(encoding="utf-8") == "Дорогие заказчики!\nЗаказ готов.\n\nС уважением, Липа\n"


async def test_a_small_model_rewrites_its_answer_without_tools(job, agent):
    sent = await job(
        "Привет", {}, answer("Раз два три"), answer("Раз"), rules=rule(maxWords=2, where="answers")
    )
    assert "Раз два три" in sent[1].last and not sent[1].body.get("tools") and said(agent) == "Раз"
