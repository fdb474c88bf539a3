"""A small model is led through a job one small question at a time."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.documents import pdf
from support.guided import fence, said
from support.model import answer, writes
from ustav.core.calls.approvals import Decision, Level
from ustav.core.chat.guide.excerpts import put_back, replacements
from ustav.core.chat.guide.wishes import wishes_in
from ustav.core.history.entries import CallRecord, UserMessage
from ustav.core.request.modes import Mode

MENU = "Блюдо,Цена\nЧай,120\nКофе,120\n"


async def rules_sent(agent):
    return sum(line.sent for line in (await agent.rule_lines()).values())


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("Сколько стоит чай?", "ANSWER"),
        ("Как удалить строку в таблице?", "ANSWER"),
        ("Кто изменил цену", "ANSWER"),
        ("Не меняй ничего, просто скажи цену", "ANSWER"),
        ("What was the last update?", "ANSWER"),
        ("Напиши, сколько всего блюд", "ANSWER"),
        ("Напиши стих про осень", "ANSWER"),
        ("Спасибо!", "ANSWER"),
        ("Подскажи, как удалить меню", "ANSWER"),
        ("Если удалить меню, что будет?", "ANSWER"),
        ("Файл меню.csv удалять не надо, его нельзя удалить", "ANSWER"),
        ("Можно удалить меню?", "ANSWER"),
        ("Напомни завтра удалить меню", "ANSWER"),
        ("I don't want to delete the menu", "ANSWER"),
        ("Tell me how to delete the menu", "ANSWER"),
        ("Если чай дороже 100, поменяй цену", "CHANGE"),
        ("Можешь удалить меню?", "REMOVE"),
        ("Поменяй цену чая на 140 и удали кофе", "CHANGE REMOVE"),
        ("Добавь морс в меню и добавь обед во встречи", "ADD ADD"),
        ("Можешь поменять цену чая?", "CHANGE"),
        ("Чай теперь 140", "CHANGE"),
        ("Перенеси встречу на четверг", "CHANGE"),
        ("Rename the function total to sum_up", "CHANGE"),
        ("Запиши в меню: удалить накипь, и исправить кран", "ADD"),
        ("Убери чай из меню", "REMOVE"),
        ("Напиши письмо Ольге и сохрани его", "CREATE"),
        ("Запиши это в итоги.md", "CREATE"),
        ("Убери год из имени файла", "MOVE"),
        ("Put the menu into the archive folder", "MOVE"),
        ("Запусти тесты", "OTHER"),
        ("Убери чай из меню и добавь туда морс за 90", "REMOVE ADD"),
    ],
)
def test_a_message_is_sorted_by_its_words(text, kinds):
    names = ["меню.csv", "встречи.txt", "archive/"]
    assert " ".join(wish.kind.name for wish in wishes_in(text, names)) == kinds


async def test_a_question_comes_with_its_passages_their_rules_and_no_tools(job, agent):
    long = "".join(f"Пункт {n}. Обычные слова.\n" for n in range(300)).replace("Пункт 77.", "Суточные: 1400.")
    files = {"кадры/положение.txt": long, "кадры/AGENTS.md": "FOLDER RULE", "меню.csv": MENU}
    hidden = {"тайна.txt": "суточные SECRET", ".kodaignore": "тайна.txt"}
    (sent,) = await job("Какие у нас суточные?", files | hidden, answer("1400"))
    assert not sent.tools and "Суточные: 1400." in sent.last and "FOLDER RULE" in sent.last
    assert not any(text in sent.everything for text in ("Пункт 200", "Кофе", "SECRET"))
    assert all(entry.attached for entry in agent.chat.history if isinstance(entry, CallRecord))
    assert await rules_sent(agent) == 1


async def test_a_file_is_attached_again_only_after_it_has_changed(job):
    await job("Почём чай?", {"меню.csv": MENU}, answer())
    (same,) = await job("А кофе?", {}, answer())
    (changed,) = await job("А чай?", {"меню.csv": "Чай,999\n"}, answer())
    assert same.everything.count("Кофе,120") == 1 and "Чай,999" in changed.last


async def test_only_the_change_that_was_asked_for_is_kept(job, agent, computer):
    messy = "# Меню\nБлюдо, цена\nЧай,140\n"
    (sent,) = await job(
        "Поменяй цену чая на 140", {"меню.csv": MENU.replace("\n", "\r\n"), "дела.txt": ""}, fence(messy)
    )
    assert computer.read("меню.csv") == MENU.replace("Чай,120", "Чай,140").replace("\n", "\r\n")
    assert not sent.tools and said(agent) == "Вот что изменилось:\n\n- Изменён файл `меню.csv`: `Чай,140`"
    await agent.undo()
    assert "Чай,120" in computer.read("меню.csv")


async def test_a_long_file_is_changed_through_a_few_of_its_lines(job, computer):
    rows = "name,phone\n" + "".join(f"Person {n},100\n" for n in range(500))
    (sent,) = await job(
        "Set Ida's phone to 250",
        {"staff.csv": rows.replace("Person 300", "Ida")},
        fence("name,phone\nIda,250"),
    )
    assert len(sent.last) < 500
    assert computer.read("staff.csv") == rows.replace("Person 300,100", "Ida,250")


PHONES = dict.fromkeys(("договоры/а.txt", "договоры/б.txt", "визитка.md"), "Звоните: +7 900 111-22-33\n")


@pytest.mark.parametrize(
    ("text", "changed"),
    [
        ("Замени везде телефон на +7 900 555-66-77", "договоры/а.txt договоры/б.txt визитка.md"),
        ("Наш телефон теперь +7 900 555-66-77", "договоры/а.txt договоры/б.txt визитка.md"),
        ("Замени телефон в договорах на +7 900 555-66-77", "договоры/а.txt договоры/б.txt"),
        ("Замени везде телефон на +7 900 555-66-77, визитку не трогай", "договоры/а.txt договоры/б.txt"),
        ("Замени телефон в визитке на +7 900 555-66-77", "визитка.md"),
    ],
)
async def test_a_change_goes_as_far_as_the_request_says(job, computer, text, changed):
    await job(text, PHONES | {"такси.txt": "+7 900 111-22-34\n"}, fence("Звоните: +7 900 555-66-77"))
    assert [name for name in (*PHONES, "такси.txt") if "555" in computer.read(name)] == changed.split()


async def test_a_time_or_a_price_is_not_carried_to_another_file_without_the_model(job, computer):
    files = {"афиша.txt": "Концерт в 16:00\n", "план.txt": "Совет в 16:00\nКонцерт, 16:00\nОбед\n"}
    replies = fence("Концерт в 17:00"), fence("Совет в 16:00\nКонцерт, 17:00\nОбед в 17:00")
    await job("Исправь везде время концерта на 17:00", files, *replies)
    assert computer.read("план.txt") == "Совет в 16:00\nКонцерт, 17:00\nОбед\n"


async def test_a_further_file_with_rules_of_its_own_is_changed_by_the_model_under_them(job, agent, computer):
    files = {"a.txt": "Mail: a@old.example\n", "site/b.txt": "a@old.example\n", "site/AGENTS.md": "SITE RULE"}
    first, second = await job(
        "Change the mail to a@new.example everywhere",
        files,
        fence("Mail: a@new.example"),
        fence("a@new.example"),
    )
    assert "SITE RULE" not in first.everything and "SITE RULE" in second.last
    assert computer.read("site/b.txt") == "a@new.example\n" and await rules_sent(agent) == 1


async def test_the_receipt_has_a_rule_that_went_with_an_earlier_question_only(job, agent):
    files = {"site/a.txt": "Mail: a@old.example\n", "site/AGENTS.md": "RULE", "menu.csv": "tea,1\ncake,2\n"}
    replies = fence("Mail: a@new.example"), fence("tea,1")
    await job("Change the mail to a@new.example, and remove the cake from the menu", files, *replies)
    assert await rules_sent(agent) == 1 and agent.receipt.requests[-1].rules_sent == 1


async def test_an_item_is_added_and_nothing_is_lost(job, computer):
    reply = fence("# Покупки\n- мука\n- сметана\nДобавь в покупки сметану\n- шоколад")
    await job("Добавь в покупки сметану", {"покупки.md": "# Покупки\n- мука\n- соль\n"}, reply)
    assert sorted(computer.read("покупки.md").splitlines()) == ["# Покупки", "- мука", "- сметана", "- соль"]


async def test_an_empty_list_gets_its_first_item(job, computer):
    await job("Добавь в покупки сметану", {"покупки.txt": ""}, fence("сметана"))
    assert computer.read("покупки.txt") == "сметана\n"


async def test_an_item_is_removed_and_not_its_file(job, computer):
    await job("Убери кофе из меню", {"меню.csv": MENU}, fence("Блюдо,Цена"))
    assert computer.read("меню.csv") == "Блюдо,Цена\nЧай,120\n"


async def test_a_file_is_deleted(job, computer):
    await job(
        "Удали черновик", {"черновик.txt": "Речь\n", "меню.csv": MENU}, answer("черновик.txt\nменю.csv")
    )
    assert [path.name for path in computer.folder.iterdir()] == ["меню.csv"]


@pytest.mark.parametrize(
    ("text", "given", "target"),
    [
        ("Переименуй скан в «акт март»", "акт_март", "входящие/акт март.txt"),
        ("Перенеси скан в архив", "архив", "архив/скан.txt"),
        ("Переименуй скан в акт.md", "акт.md", "входящие/акт.md"),
    ],
)
async def test_a_moved_file_keeps_its_ending_and_place_unless_told(job, computer, text, given, target):
    await job(text, {"входящие/скан.txt": "1", "архив/б.txt": "2"}, answer(f"входящие/скан.txt -> {given}"))
    assert computer.read(target) == "1" and not (computer / "входящие/скан.txt").exists()


@pytest.mark.parametrize(
    ("rule", "written"),
    [
        ("Подписывай письма: «С уважением, ООО «Клён»»", "Здравствуйте, Ольга!\n\nС уважением, ООО «Клён»\n"),
        ("Первая строка: СРОЧНО И ЛИЧНО", "СРОЧНО И ЛИЧНО\n\nЗдравствуйте, Ольга!\n"),
        ("Никогда не начинай с «Добрый день»", "Здравствуйте, Ольга!\n"),
    ],
)
async def test_a_new_file_goes_to_its_folder_and_gets_the_words_that_the_rule_sets(
    job, computer, rule, written
):
    _, sent = await job(
        "Напиши письмо Ольге", {"Письма/AGENTS.md": rule}, answer("../Ольге."), fence("Здравствуйте, Ольга!")
    )
    assert rule in sent.last and computer.read("Письма/Ольге.txt") == written


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Напиши в папке Письма новое письмо поставщику с просьбой перенести поставку", ""),
        ("Напиши письмо поставщику о переносе", ""),
        ("Сделай объявление: завтра инструктаж для водителей", ""),
        ("Write a letter telling the driver that we are closed", ""),
        ("Напиши такое же письмо поставщику, только про картриджи", "ПРЕЖНЕЕ"),
        ("Напиши новое письмо в ответ на письмо поставщику", "ПРЕЖНЕЕ"),
        ("Напиши письмо с просьбой снизить плату по договору аренды", "АРЕНДА"),
        ("Напиши письмо, что плата растёт, и возьми сумму из договора", "АРЕНДА"),
        ("Составь отчёт о продажах", "ПРОДАЖИ"),
        ("Составь отчёт: итоги продаж", "ПРОДАЖИ"),
        ("Напиши письмо: продажи закончились", ""),
        ("Напиши письмо, что дела хороши. Цифры есть в продажах", "ПРОДАЖИ"),
        ("Создай файл с кратким содержанием отчёта за март", "МАРТ"),
        ("Напиши письмо, что срок истекает. Дату посмотри в договоре", "АРЕНДА"),
        ("Напиши письмо поставщику по поводу поставки", ""),
        ("Write a note that sums up driver rules.txt", "DRIVER"),
    ],
)
async def test_a_new_text_is_shown_only_the_files_that_it_is_made_from(job, text, shown):
    files = {
        "Письма/Письмо поставщику.txt": "ПРЕЖНЕЕ",
        "договор аренды.txt": "АРЕНДА",
        "памятка водителю.txt": "ПАМЯТКА",
        "отчёт за март.txt": "МАРТ",
        "Сводки/продажи.csv": "ПРОДАЖИ",
        "driver rules.txt": "DRIVER",
    }
    _, sent, *_ = await job(text, files, answer("Новое"), fence(text))
    assert " ".join(mark for mark in files.values() if mark in sent.everything) == shown


@pytest.mark.parametrize(
    ("reply", "kept"),
    [
        ("closed_on_Friday.txt\nWe are closed.", "We are closed."),
        ("**Office note.txt:**\n\nWe are closed.", "We are closed."),
        ("note:\nWe are closed.", "We are closed."),
        ("a.txt\nb.txt", "a.txt\nb.txt"),
        ("Read rules.txt.\nWe are closed.", "Read rules.txt.\nWe are closed."),
    ],
)
async def test_a_file_name_that_the_model_made_up_does_not_head_the_text(job, computer, reply, kept):
    await job("Create note.txt for the staff", {}, fence(reply))
    assert computer.read("note.txt") == f"{kept}\n"


@pytest.mark.parametrize(
    ("text", "title", "name"),
    [
        ("Напиши письмо клиентам, что мы не работаем", "Никто", "Письмо клиентам"),
        ("Сделай новое объявление: не работает лифт", "Теплохозяйство", "Объявление"),
        ("Write a letter to Mr. Smith about the rent", "Rent Notice", "Rent Notice"),
        ("Write a letter to Mr. Smith about the rent", "Greetings", "Letter"),
        ("Write a note and save it as a file", "Hi", "Note"),
        ("Составь отчёт за 01.03.2026", "Итоги дня", "Отчёт"),
        ("Создай файл с английской версией письма Иванову", "Letter to Ivanov", "Letter to Ivanov"),
        ("Сделай новое объявление: не работает лифт", "Лифт не работает", "Лифт не работает"),
        ("Составь памятку для новых водителей с просьбой не курить", "Дым", "Памятка для новых водителей"),
        ("Write a letter to Olga about the rent", "Greetings", "Letter to Olga"),
    ],
)
async def test_a_new_files_name_has_something_of_the_request(job, computer, text, title, name):
    await job(text, {}, answer(title), fence(text))
    assert computer.read(f"{name}.txt") == f"{text}\n"


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("Адрес: 123456, г. Москва, ул. Новая, д. 10\nЖдём 20 июня.", "Ждём 20 июня."),
        ("Улица 123, 456\nГород, 12345\nЖдём 20 июня.", "Ждём 20 июня."),
        ("Ждём 20 июня 2023 года.", "Ждём 20 июня."),
        ("Ждём 20 июня 2023 г. в офисе.", "Ждём 20 июня в офисе."),
        ("Ждём 20 июня 2023г.", "Ждём 20 июня."),
        ("С 20 июня 2023 г. Иванов ждёт.", ""),
        ("5 мая 2023 года\nЖдём 20 июня.", ""),
        ("Адрес: ул. Лесная, 7\nЖдём 20 июня.", ""),
        ("Ждём 20 июня.\nТелефон: 45-67", ""),
    ],
)
async def test_an_address_or_a_year_that_the_model_made_up_is_left_out(job, computer, written, kept):
    rules = ["Наш телефон 45-67."]
    await job("Создай а.txt: ждём 20 июня в доме 7", {}, fence(written), rules=rules)
    assert computer.read("а.txt") == f"{kept or written}\n"


@pytest.mark.parametrize(
    ("name", "asked", "written"),
    [
        ("а.txt", "хлеб, посылка на ул. Ленина, 5", "1. Хлеб\n2. Посылка на ул. Ленина, 5"),
        ("а.txt", "we meet at 12 Baker Street at 10", "Dear all,\nWe meet at 12 Baker Street at 10:00."),
        ("а.txt", "диван, тел. +7 916 123 45 67", "Диван\nТелефон: 8 (916) 123-4567"),
        ("а.txt", "Иванов 50 000", "Зарплата, 50 000 в месяц\nИванов, 50000"),
        ("а.txt", "ждём 20 июня следующего года", "Ждём 20 июня 2027 года."),
        ("а.txt", "отправить отчёт.txt, позвонить", "Отправить отчёт.txt\nПозвонить"),
        ("services.yaml", "web", "services:\n  web: {}"),
    ],
)
async def test_what_the_user_gave_stays_in_a_new_text(job, computer, name, asked, written):
    await job(f"Создай {name}: {asked}", {}, fence(written))
    assert computer.read(name) == f"{written}\n"


async def test_neither_the_order_nor_the_files_name_gets_into_a_complaint(job, computer):
    written = fence("Статус: новая\n\nКран.txt\n\nКран течёт.")
    await job("Жалоба: кран течёт. Заведи на это файл", {}, answer("Кран"), written)
    assert computer.read("Кран.txt") == "Статус: новая\n\nКран течёт.\n"


async def test_code_that_would_not_parse_is_asked_for_again(job, computer):
    files = {"stats.py": "def largest(numbers):\n    return min(numbers)\n"}
    mended = "def largest(numbers):\n    return max(numbers)\n"
    files["stats.py"] += "\n\nLIMIT = 1\n"
    await job(
        "Fix largest",
        files,
        fence("def largest(numbers:\n    return max"),
        answer("It calls min."),
        fence(f"{mended}print(largest([1]))"),
    )
    assert computer.read("stats.py").startswith("def largest(numbers):\n    return max(numbers)\n")


async def test_checks_and_approvals_hold_and_the_model_has_a_second_try(job, agent, computer):
    agent.chat.approvals.set_level(Level.NONE)
    asked = agent.answers(True)
    rules = [{"rule": "No dollars.", "checks": {"forbidText": ["$"]}}]
    replies = (fence(MENU.replace("Чай,120", f"Чай,{price}")) for price in ("$140", "140"))
    _, second = await job("Поменяй цену чая на 140", {"меню.csv": MENU}, *replies, rules=rules)
    assert "refused" in second.last and len(asked) == 1 and "Чай,140" in computer.read("меню.csv")
    assert [result.stopped for result in agent.receipt.checks] == [1]


async def test_a_declined_edit_is_reported_as_not_made(job, agent, computer):
    agent.chat.approvals.set_level(Level.NONE)
    agent.answers(Decision(False))
    await job("Поменяй цену чая на 140", {"меню.csv": MENU}, fence(MENU.replace("Чай,120", "Чай,140")))
    assert computer.read("меню.csv") == MENU and "не получилось" in said(agent)
    assert agent.receipt.not_changed == (computer / "меню.csv",)


async def test_a_job_that_the_guide_cannot_finish_is_left_to_the_tools(job, agent, computer):
    replies = answer("No."), answer("No."), writes("меню.csv", "Чай,140\n"), answer()
    *_, last = await job("Поменяй цену чая на 140", {"меню.csv": MENU}, *replies)
    assert last.tools and computer.read("меню.csv") == "Чай,140\n"


async def test_a_rule_on_answers_has_the_model_word_the_answer(job, agent):
    replies = fence(MENU.replace("Чай,120", "Чай,140")), answer("Сделано, капитан.")
    _, last = await job("Поменяй цену чая на 140", {"меню.csv": MENU}, *replies, rules=["Отвечай как пират."])
    assert "пират" in last.system and said(agent) == "Сделано, капитан."


async def test_a_follow_up_is_about_what_came_before(job, computer):
    await job("Почём чай?", {"меню.csv": MENU, "дела.txt": "Чек на 150\n"}, answer("120"))
    (sent,) = await job("Поменяй на 150", {}, fence(MENU.replace("Чай,120", "Чай,150")))
    assert "Почём чай?" in sent.last and "Чай,150" in computer.read("меню.csv")


@pytest.mark.parametrize(
    "text", ["Перепиши короче", "Исправь ошибки в тексте: " + "чай и кофе стоят дорага, " * 5]
)
async def test_a_request_about_the_chats_own_text_changes_no_file(job, agent, text):
    await job("Почём чай?", {"меню.csv": MENU}, answer("120"))
    await job(text, {}, answer("Вот."))
    assert said(agent) == "Вот." and not agent.receipt.changed


async def test_plan_mode_is_not_led_to_an_edit(job, computer):
    (sent,) = await job("Поменяй цену чая на 140", {"меню.csv": MENU}, answer(), mode=Mode.PLAN)
    assert "update_plan" in sent.tools and "Чай,120" in sent.last and computer.read("меню.csv") == MENU


async def test_the_preview_is_the_first_request_and_changes_nothing(job, agent, computer, model):
    computer.configure(model, {"small": True})
    computer.save({"меню.csv": MENU})
    preview = await agent.chat.preview(UserMessage("Поменяй цену чая на 140"), Mode.AGENT)
    assert not agent.chat.history and not model.received
    (sent,) = await job("Поменяй цену чая на 140", {}, fence(MENU.replace("Чай,120", "Чай,140")))
    assert [message.text for message in preview.request.messages] == sent.texts


LINES = st.lists(st.sampled_from(["a", "b", "ab", "", " "]), min_size=1, max_size=14)


@given(LINES, LINES)
def test_the_calls_make_the_new_text_and_each_matches_once(old, new):
    text = "\n".join(old)
    for call in replacements("f", old, new):
        assert text.count(call["old_string"]) == 1
        text = text.replace(call["old_string"], call["new_string"])
    assert text == "\n".join(new)


@given(st.data(), LINES)
def test_lines_that_were_not_shown_stay_in_their_order(data, new):
    lines = [f"line {n}" for n in range(8)]
    places = sorted(data.draw(st.sets(st.integers(0, 7), min_size=1)))
    result = put_back(lines, places, new)
    assert [line for line in result if line in lines] == [x for n, x in enumerate(lines) if n not in places]
    assert [line for line in result if line not in lines] == new


async def test_a_new_text_that_goes_round_in_circles_is_asked_for_again(job, computer):
    await job("Create note.txt about clocks", {}, fence("Tick tock. " * 200), fence("Clocks."))
    assert computer.read("note.txt") == "Clocks.\n"


async def test_a_new_file_is_dated_as_the_rule_says(job, computer):
    files = {"minutes/AGENTS.md": "Files are named YYYY-MM-DD-topic.md."}
    await job("Write the minutes of 2025-09-16", files, answer("New Clocks"), fence("Agreed."))
    assert computer.read("minutes/2025-09-16-new-clocks.md") == "Agreed.\n"


async def test_a_rule_on_names_is_shown_as_it_was_written(job, computer):
    files = {"notes/AGENTS.md": "File names start with NB-."}
    asked, _ = await job("Write a note on clocks", files, answer("NB-clocks.txt"), fence("Clocks."))
    assert "with NB-." in asked.last and computer.read("notes/NB-clocks.txt") == "Clocks.\n"


async def test_only_the_files_that_meet_a_condition_are_offered_to_be_moved(job, computer):
    files = {"bill 1.txt": "paid", "bill 2.txt": "due", "old/note.txt": ""}
    reply = answer("bill 1.txt -> old/bill 1.txt (it is paid)\nbill 2.txt -> old/bill 2.txt")
    await job("Move the bills that are paid to the old folder", files, reply)
    assert computer.read("old/bill 1.txt") == "paid" and computer.read("bill 2.txt") == "due"


async def test_a_web_address_in_an_edit_is_only_text(job, computer):
    await job(
        "Обнови ссылку на сайт: https://b.example",
        {"о нас.txt": "Сайт: a\n"},
        fence("Сайт: https://b.example"),
    )
    assert computer.read("о нас.txt") == "Сайт: https://b.example\n"


@pytest.mark.parametrize(
    "text", ["Remove the coffee line from file menu.csv", "Delete the coffee in the menu"]
)
async def test_a_file_is_not_deleted_for_what_is_in_it(job, computer, text):
    await job(text, {"menu.csv": "tea,1\ncoffee,2\ncoffeecake,3\n"}, fence("tea,1"))
    assert computer.read("menu.csv") == "tea,1\ncoffeecake,3\n"


OLD, NEW = "+7 900 111-22-33", "+7 900 555-66-77"


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (f"Поменяй телефон Иванова на {NEW}", {}),
        (f"В файле люди.txt замени везде телефон на {NEW}", {}),
        (f"Наш телефон теперь {NEW}", {"rules": ["Никогда не меняй файлы в папке архив."]}),
    ],
)
async def test_a_change_stays_where_the_request_or_a_rule_keeps_it(job, computer, text, options):
    await job(
        text,
        {"люди.txt": f"Иванов {OLD}\n", "архив/2019.txt": f"Петров {OLD}\n"},
        fence(f"Иванов {NEW}"),
        **options,
    )
    assert NEW in computer.read("люди.txt") and OLD in computer.read("архив/2019.txt")


async def test_a_message_with_a_dropped_file_is_about_that_file_to_its_end(agent, computer, model):
    computer.configure(model, {"small": True})
    computer.save({"а.txt": f"Кофе\nТел. {OLD}\n", "б.txt": f"Кофе\nТел. {OLD}\n"})
    replies = fence(f"Тел. {OLD}"), fence(f"Тел. {NEW}")
    await agent.start(*replies, text=f"Убери кофе и поменяй телефон на {NEW}", files=(computer / "б.txt",))
    assert (computer.read("а.txt"), computer.read("б.txt")) == (f"Кофе\nТел. {OLD}\n", f"Тел. {NEW}\n")


@pytest.mark.parametrize(
    ("text", "files", "replies", "left"),
    [
        (
            f"Change the phone to {NEW} everywhere",
            {"a.txt": f"phone {OLD}", "b.pdf": pdf(OLD)},
            [fence(f"phone {NEW}")],
            "b.pdf",
        ),
        (
            "Add Paid to all bills",
            {"bill 1": "1\n", "bill 2": "2\n"},
            [fence("1\nPaid"), answer(), answer()],
            "bill 2",
        ),
        (
            "Set all prices to 130",
            {"a.txt": "price 120\n" + "Some other row 120\n" * 200},
            [fence("price 130")],
            "a.txt",
        ),
        (
            "Move all bills to the old folder",
            {"bill 1": "", "bill 2": "", "old/a": ""},
            [answer("bill 1 -> old")],
            "bill 2",
        ),
    ],
    ids=["a document", "a file that the model failed at", "lines not shown", "a file not moved"],
)
async def test_the_answer_names_what_may_be_left_undone(job, agent, text, files, replies, left):
    await job(text, files, *replies)
    assert said(agent).startswith("Only a part") and said(agent).endswith(
        f"still need the change:\n\n- `{left}`"
    )


async def test_sentences_that_the_model_leaves_out_are_not_lost(job, computer):
    text = "Срок оплаты 5 дней. За просрочку начисляется пеня. Споры решает суд.\n"
    replies = fence("Срок оплаты 10 дней."), fence(text.replace("5", "10"))
    await job("Поменяй срок оплаты на 10 дней", {"а.txt": text}, *replies)
    assert computer.read("а.txt") == text.replace("5", "10")


async def test_a_name_in_the_best_passage_is_followed_to_another_file(job):
    files = {
        "minutes.md": "The boiler goes to Emberwick.\n",
        "book.csv": "firm,tel\nPike,1\nOak,2\nEmberwick,187\n",
    }
    (sent,) = await job("Who looks after the boiler?", files, answer())
    assert "Emberwick,187" in sent.last and "Pike" not in sent.last


async def test_a_namesake_is_not_offered_for_the_same_change(job, computer):
    files = {"a.md": "Гид: Олег Сизов\n", "b.md": "Гид: Олег Панин\n"}
    await job("Все экскурсии Сизова теперь ведёт Инна Ларина", files, fence("Гид: Инна Ларина"))
    assert (computer.read("a.md"), computer.read("b.md")) == ("Гид: Инна Ларина\n", files["b.md"])


@pytest.mark.parametrize(
    ("text", "old", "reply", "new"),
    [
        ("Поменяй доставку на 200 рублей", "Доставка 150 руб.", "Доставка 200 рублей.", "Доставка 200 руб."),
        (
            "Set the mail to orehov@b.example",
            "Mail: a@b.example",
            "Mail: oreshov@b.example",
            "Mail: orehov@b.example",
        ),
    ],
)
async def test_a_slip_of_the_models_pen_is_mended(job, computer, text, old, reply, new):
    await job(text, {"a.txt": old}, fence(reply))
    assert computer.read("a.txt") == new


async def test_a_name_that_a_new_text_lacks_is_asked_for(job, computer):
    replies = fence("Течёт кран."), fence("Течёт кран. Звонила Фомина.")
    _, again = await job("Звонила Фомина, течёт кран. Создай файл жалоба.md", {}, *replies)
    assert "Work this in: Звонила Фомина" in again.last and "Фомина" in computer.read("жалоба.md")


async def test_an_edit_of_a_pdf_is_turned_down_at_once_and_no_other_file_takes_it(job, agent):
    assert not await job(
        "Change the rent in the lease to 900", {"lease.pdf": pdf("rent 800"), "a.txt": "rent 1"}
    )
    assert said(agent).startswith("I cannot do that with `lease.pdf`.") and not agent.receipt.changed


async def test_a_plural_that_names_no_files_does_not_widen_a_change(job, computer):
    await job(
        "Поменяй цену чая в рублях на 140", {"а.txt": "Чай 120\n", "б.txt": "Дом 120\n"}, fence("Чай 140")
    )
    assert (computer.read("а.txt"), computer.read("б.txt")) == ("Чай 140\n", "Дом 120\n")


@pytest.mark.parametrize(
    ("message", "kind"),
    [
        ("In docs/notes.md change Monday to Friday", "CHANGE"),
        ("From the price list remove tea", "REMOVE"),
        ("To my notes add milk", "ADD"),
        ("In the contract change of terms needs notice", "ANSWER"),
    ],
)
def test_an_order_may_start_with_its_place_and_no_comma(message, kind):
    assert [wish.kind.name for wish in wishes_in(message, ["docs/notes.md"])] == [kind]
