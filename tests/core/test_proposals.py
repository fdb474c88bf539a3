"""A rule's wording is turned into checks with no model."""

import pytest

from ustav.core.checks.registry import checks_field
from ustav.core.rules.edit.proposals import is_standing_order, proposed_checks, proposed_folder

CLIENT = {"forbidWords": [{"word": "клиент", "use": "заказчик"}], "where": "both"}
CUSTOMER = {"forbidWords": [{"word": "client", "use": "customer"}], "where": "both"}
ALL = ["phone", "email", "passport", "snils", "inn", "card"]


@pytest.mark.parametrize(
    ("text", "checks"),
    [
        ("Пиши «заказчик», а не «клиент».", CLIENT),
        ("say «заказчик», not «клиент»", CLIENT),
        ('Вместо слова "клиент" используй "заказчик"', CLIENT),
        ("Используй «заказчик» вместо «клиент»", CLIENT),
        ("Не пиши «клиент», пиши «заказчик»", CLIENT),
        ("пиши заказчик, а не клиент", CLIENT),
        ("Replace 'client' with 'customer'", CUSTOMER),
        ("Don't say “client”, say “customer”.", CUSTOMER),
        ("never write «данный»", {"forbidWords": ["данный"], "where": "both"}),
        (
            "В письмах не используй слова «акция», «скидка» и «дёшево».",
            {"forbidWords": ["акция", "скидка", "дёшево"]},
        ),
        (
            "Avoid the words synergy, leverage and utilise in answers",
            {"forbidWords": ["synergy", "leverage", "utilise"], "where": "answers"},
        ),
        ("Не употребляй слово данный", {"forbidWords": ["данный"], "where": "both"}),
        ("Never use `console.log(`", {"forbidText": ["console.log("]}),
        ("Подписывай каждое письмо: С уважением, ООО «Липа».", {"requireText": ["С уважением, ООО «Липа»"]}),
        ("Каждое письмо заканчивай словами «С уважением, Ольга».", {"requireText": ["С уважением, Ольга"]}),
        ("sign every letter", {"requireText": ["Kind regards"]}),
        ("keep answers short", {"maxWords": 100, "where": "answers"}),
        (
            "Отвечай по-русски, не длиннее пятидесяти слов",
            {"maxWords": 50, "answerLanguage": "ru", "where": "answers"},
        ),
        ("A letter has at most 200 words.", {"maxWords": 200}),
        ("name files by date", {"fileNames": ["2026-05-01_invoice"]}),
        ("Файлы называй так: ДД.ММ.ГГГГ_тема", {"fileNames": ["01.05.2026_тема"]}),
        ("Договоры меняй только в режиме правки", {"trackChanges": True}),
        ("Never edit a contract without tracked changes", {"trackChanges": True}),
        ("send no one's passport to a foreign server", {"hidePersonal": ["passport"]}),
        ("Не отправляй модели телефоны и номера карт", {"hidePersonal": ["phone", "card"]}),
        ("Скрывай персональные данные", {"hidePersonal": ALL}),
        ("Не трогай папку «Архив»", {"protect": ["Архив/**"]}),
        ("Never change prices.xlsx.", {"protect": ["prices.xlsx"]}),
        ("Спрашивай, прежде чем менять прайс.xlsx", {"askBefore": ["прайс.xlsx"]}),
        (
            "Never run `git push`. Run `pytest -q` after each change.",
            {"forbidCommand": ["git push"], "runAfterEdit": "pytest -q"},
        ),
        ("Не меняй цены в прайс.xlsx", {}),
        ("Не пиши «скидка», если её не одобрил директор", {}),
        ("Не используй режим правки", {}),
        ("Не забывай писать «НДС не облагается» в счетах", {"requireText": ["НДС не облагается"]}),
        ("Служебная записка — максимум 1 500 слов", {"maxWords": 1500}),
        ("Keep subject lines under 8 words", {}),
        ("Не пиши ничего в столбец «Итого», там формулы", {}),
        ("Не пиши «Уважаемый» без имени и отчества", {}),
        ("Запрещены слова: дешёвый, проблема", {"forbidWords": ["дешевый", "проблема"], "where": "both"}),
        ("В письмах не должно быть слов «срочно» и «немедленно»", {"forbidWords": ["срочно", "немедленно"]}),
        ("В конце каждого документа добавляй: Конфиденциально", {"requireText": ["Конфиденциально"]}),
        ("Отвечай на русском, даже если документ на английском", {"answerLanguage": "ru"}),
        ("Указывай телефон в каждом письме", {}),
        ("Будь вежлив. Цены указывай в рублях.", {}),
    ],
)
def test_a_sentence_gives_its_checks(text, checks):
    assert checks_field(proposed_checks(text)) == checks


def test_a_rule_finds_the_folder_that_it_speaks_of():
    folders = ["Письма", "Договоры", "Липа"]
    assert proposed_folder("Подписывай каждое письмо «Липа»", folders) == "Письма"
    assert proposed_folder("Письма и договоры подписывай", folders) == ""


@pytest.mark.parametrize(
    ("message", "is_one"),
    [
        ("Никогда не пиши «данный»", True),
        ("Нет, пиши «заказчик», а не «клиент»", True),
        ("Всегда обращайся на вы", True),
        ("From now on, use euros", True),
        ("Замени «клиент» на «заказчик» в договоре", False),
        ("Почему он всегда пишет так?", False),
        ("He never paid", False),
    ],
)
def test_a_correction_is_told_from_a_task(message, is_one):
    assert is_standing_order(message) is is_one
