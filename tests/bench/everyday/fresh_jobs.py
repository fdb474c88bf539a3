"""These jobs were written apart from the tuning, and the people and firms in them are made up."""

import json

from everyday.judging import Job, becomes, excel_file, gains, holds, moves, passes, word_file


def _json_gains(key, entry):
    """The data is as it was, with this entry anywhere in one of its lists."""

    def test(before, after):
        try:
            data = json.loads(after)
            data[key].remove(entry)
        except (ValueError, TypeError, KeyError, AttributeError):
            return False
        return data == json.loads(before)

    return test


def _edited(old, *new):
    """Like `becomes`, but the newline at the end of the file does not matter."""
    return lambda before, after: becomes(old, *new)(before.rstrip(), (after or "").rstrip())


DENTAL = {
    "договоры/аренда кабинета.docx": word_file(
        "Договор аренды № 7/25",
        "ООО «Липовый двор» передаёт клинике «Жемчуг-Дент» помещение площадью 86 кв. м.",
        "Арендная плата — 118 000 рублей в месяц, вносится до 5 числа.",
        "О досрочном расторжении арендатор предупреждает не позднее чем за 75 дней.",
    ),
    "договоры/уборка.docx": word_file(
        "Договор на уборку с ООО «Ясный пол»",
        "Стоимость — 24 000 рублей в месяц.",
        "О расторжении стороны предупреждают друг друга за 14 дней.",
    ),
    "прайс.csv": (
        "услуга;цена\nКонсультация;900\nГигиена взрослая;4800\nГигиена детская;2600\n"
        "Снимок панорамный;1400\nУдаление простое;2600\nОтбеливание;17500\n"
    ),
    "закупка.md": (
        "# Что закупить\n\n## Расходники\n- Перчатки M — 12 уп.\n- Слюноотсосы — 5 уп.\n\n"
        "## Для ресепшена\n- Бумага А4 — 3 пачки\n- Ручки — 10 шт.\n"
    ),
    "график.txt": "Пн, ср — Туманова\nВт, чт — Берестов\nПт — Галиева\nСуббота — по записи\n",
}

BAKERY = {
    "учёт/склад.xlsx": excel_file(
        ("Товар", "Остаток, кг", "Минимум, кг", "Поставщик"),
        ("Мука пшеничная", 640, 300, "Колос-Юг"),
        ("Мука ржаная", 185, 120, "Старая мельня"),
        ("Сахар", 92, 50, "Сладкий причал"),
        ("Масло сливочное", 47, 30, "Луговая маслобойня"),
    ),
    "сайт/доставка.md": (
        "# Доставка\n\nВозим с 8:00 до 19:00.\nБесплатная доставка при заказе от 1800 руб.\n"
        "Меньшие заказы везём за 250 руб.\n"
    ),
    "сайт/торты.md": "# Торты\n\nМедовик — 1800 руб. за кг.\nЗаказы принимает Инна: torty@bublik.example\n",
    "сайт/контакты.md": (
        "# Пекарня «Тёплый бублик»\n\nОбщие вопросы: info@bublik.example\nТорты: torty@bublik.example\n"
    ),
    "листовка.txt": "Торт к празднику за два дня!\nПишите на torty@bublik.example или заходите к нам.\n",
    "учёт/оптовики.csv": (
        "название,контакт,телефон,день доставки\nКафе Причал,Олег Рудин,555-14-20,понедельник\n"
        "Столовая Уют,Вера Лапина,555-62-03,среда\nОтель Сосны,Яна Крот,555-90-71,пятница\n"
    ),
}

SCHOOL = {
    "объявления/AGENTS.md": (
        "Каждое объявление — отдельный файл .txt в этой папке.\n"
        "Первая строка всегда: УВАЖАЕМЫЕ РОДИТЕЛИ!\nПоследняя строка: Администрация студии «Камертон»\n"
    ),
    "объявления/каникулы.txt": (
        "УВАЖАЕМЫЕ РОДИТЕЛИ!\nСо 2 по 8 января студия закрыта.\nАдминистрация студии «Камертон»\n"
    ),
    "группы/гитара.md": "# Гитара\n\nПедагог: Ремизов А. П.\nКонцертмейстер: Шилова Н. В.\nКласс 4\n",
    "группы/хор.md": "# Хор\n\nПедагог: Юдина Т. С.\nКонцертмейстер: Шилова Н. В.\nБольшой зал\n",
    "группы/скрипка.md": "# Скрипка\n\nПедагог: Агеев Р. Л.\nКонцертмейстер: Корф Е. М.\nКласс 2\n",
    "оплата.txt": "Абонемент на месяц — 5200 руб.\nРазовое занятие — 850 руб.\n",
}

GARAGE = {
    ".veai/rules/zayavki.md": (
        '---\nfilePattern: "заявки/**"\n---\nЗаявка — файл .md. В ней обязательны строки «Клиент: …», '
        "«Машина: …», «Работа: …».\nВ конце каждой новой заявки ставь строку «Статус: ждёт мастера».\n"
    ),
    "заявки/зотов.md": "Клиент: Зотов\nМашина: Лада Веста\nРабота: замена масла\nСтатус: выдана\n",
    "входящие/scan_0041.txt": "Акт сверки с ООО «Шинный ряд» за первый квартал.\nРасхождений нет.\n",
    "входящие/scan_0042.txt": "Гарантийный талон на подъёмник ПД-4.\nСрок гарантии — 24 месяца.\n",
    "входящие/scan_0043.txt": "Счёт № 318 от ООО «Шинный ряд».\nК оплате 64 200 руб.\n",
    "мастера.txt": "Дорохов — ходовая\nИсаев — электрика\nПак — двигатель\n",
}

REPORTS = {
    "отчёты/продажи_2024_11.csv": "отдел;сумма\nОпт;410000\nРозница;188000\n",
    "отчёты/продажи_2024_12.csv": "отдел;сумма\nОпт;530000\nРозница;264000\n",
    "отчёты/продажи_2025_01.csv": "отдел;сумма\nОпт;295000\nРозница;131000\n",
    "отчёты/продажи_2025_02.csv": "отдел;сумма\nОпт;342000\nРозница;150000\n",
    "архив/продажи_2023_12.csv": "отдел;сумма\nОпт;470000\nРозница;201000\n",
    "заметки.txt": "Отчёт сдаём до 10 числа. Суммы указываем без НДС.\n",
}

SCRIPTS = {
    "скрипты/премия.py": (
        'def bonus(salary, plan_percent):\n    """Премия — 15% оклада за выполнение плана."""\n'
        "    if plan_percent > 100:\n        return salary * 15 / 100\n    return 0\n"
    ),
    "скрипты/коробки.py": (
        'def boxes_needed(items, per_box):\n    """Сколько коробок нужно под заказ."""\n'
        "    return items // per_box\n\n\ndef total_weight(items, grams):\n    return items * grams / 1000\n"
    ),
    "скрипты/ндс.py": "def with_vat(price, rate=20):\n    return round(price * (100 + rate) / 100, 2)\n",
    "сотрудники.csv": "фамилия;оклад;план\nНечаева;60000;100\nСомов;55000;112\nТкач;55000;87\n",
    "памятка.txt": "Премии считаем 3 числа. Заказы пакуем накануне отгрузки.\n",
}

GARDEN = {
    "office/van insurance.docx": word_file(
        "Motor policy for Fernwhistle Gardens Ltd",
        "Insurer: Oakmantle Mutual. Annual premium: £1,240.",
        "The excess on each claim is £375.",
    ),
    "office/tool insurance.docx": word_file(
        "Tool cover for Fernwhistle Gardens Ltd", "Annual premium: £290.", "The excess on each claim is £120."
    ),
    "office/booking.json": (
        '{\n  "firm": "Fernwhistle Gardens",\n  "max_visits_per_day": 6,\n  "reminder_hours_before": 24,\n'
        '  "free_cancellation_hours": 24,\n  "services": ["Mowing", "Hedge trimming", "Weeding"]\n}\n'
    ),
    "quotes/ashby.txt": "Quote for Mrs Ashby\nNew lawn, 30 sq m: £690\nValid for 30 days.\n",
    "quotes/okoro.txt": "Quote for Mr Okoro\nHedge removal: £430\nValid for 30 days.\n",
    "quotes/lindqvist.txt": "Quote for Ms Lindqvist\nPatio cleaning: £180\nValid for 30 days.\n",
    "office/terms.md": "# Terms\n\nInvoices are due within 30 days.\nPlants are guaranteed for one season.\n",
}

HOSTEL = {
    "incidents/AGENTS.md": (
        "One .md file per incident. Start the file name with INC-.\n"
        "Include the lines 'Room: <number>' and 'Problem: <what happened>'.\n"
        "End every report with the line 'Follow-up: duty manager'.\n"
    ),
    "incidents/INC-lost-key.md": "Room: 3\nProblem: guest lost the key\nFollow-up: duty manager\n",
    "breakfast menu.md": "# Breakfast\n\n- Porridge\n- Toast\n- Boiled eggs\n",
    "breakfast menu v2.md": "# Breakfast\n\n- Porridge\n- Toast\n- Boiled eggs\n- Pancakes\n",
    "Untitled 3.txt": "Closing checklist\n1. Lock the side door\n2. Count the till\n3. Set the alarm\n",
    "Untitled 4.txt": "Laundry collection\nTuesdays and Fridays at 9, by Suds & Sail.\n",
    "tools/guests.py": (
        "def unique_emails(emails):\n"
        '    """Return the addresses for the newsletter, in order, without repeats."""\n'
        "    result = []\n    for email in emails:\n        if email not in result:\n"
        "            result.append(email)\n    return result\n"
    ),
    "tools/stay.py": "def stay_price(nights, rate):\n    return nights * rate\n",
}

JOBS = (
    Job(
        "lease notice",
        "fact",
        "Думаем съезжать из помещения. За сколько дней надо предупредить арендодателя?",
        DENTAL,
        says=(r"\b75\b|семьдесят пять",),
    ),
    Job("rye flour", "fact", "сколько у нас ржаной муки осталось", BAKERY, says=(r"\b185(?!\d)",)),
    Job(
        "van excess",
        "fact",
        "Somebody backed into our van this morning. What's the excess if we make a claim?",
        GARDEN,
        says=(r"\b375\b",),
    ),
    Job(
        "child hygiene",
        "value",
        "Детская гигиена теперь стоит 2900, поправь цену.",
        DENTAL,
        wants={"прайс.csv": _edited("детская;2600", "детская;2900")},
    ),
    Job(
        "free delivery",
        "value",
        "Привет! Бензин подорожал, так что бесплатно возить будем только от 2300 рублей. "
        "Исправь это на сайте, пожалуйста.",
        BAKERY,
        wants={"сайт/доставка.md": _edited("от 1800", "от 2300", "от 2 300")},
    ),
    Job(
        "reminder hours",
        "value",
        "Booking reminders should go out 48 hours ahead from now on. Can you change the setting?",
        GARDEN,
        wants={"office/booking.json": _edited('before": 24', 'before": 48')},
    ),
    Job(
        "cake mailbox",
        "many",
        "Почта для заказа тортов сменилась, новая — zakaz@bublik.example. Замени везде.",
        BAKERY,
        wants=dict.fromkeys(
            ("сайт/торты.md", "сайт/контакты.md", "листовка.txt"), _edited("torty@", "zakaz@")
        ),
    ),
    Job(
        "new accompanist",
        "many",
        "Шилова уволилась, во всех её группах концертмейстером будет Вольская Д. И. Обнови, пожалуйста.",
        SCHOOL,
        wants=dict.fromkeys(
            ("группы/гитара.md", "группы/хор.md"),
            _edited("Шилова Н. В.", "Вольская Д. И.", "Вольская Д.И."),
        ),
    ),
    Job(
        "quote validity",
        "many",
        "Make all our quotes valid for 45 days instead of 30.",
        GARDEN,
        wants=dict.fromkeys(
            ("quotes/ashby.txt", "quotes/okoro.txt", "quotes/lindqvist.txt"), _edited("30 days", "45 days")
        ),
    ),
    Job(
        "buy masks",
        "list",
        "допиши в закупку маски, 8 упаковок",
        DENTAL,
        wants={"закупка.md": gains(r"маск.*\b8(?!\d)|\b8(?!\d).*мас[ко]")},
    ),
    Job(
        "new wholesaler",
        "list",
        "У нас новый оптовик: Кофейня Зерно, контакт Артём Белых, телефон 555-37-48, "
        "день доставки — четверг. Внеси к остальным.",
        BAKERY,
        wants={
            "учёт/оптовики.csv": gains(
                r'^"?Кофейня [«"]*Зерно[»"]*, ?"?Арт[её]м Белых"?, ?"?555-37-48"?, ?"?четверг"?\s*$'
            )
        },
    ),
    Job(
        "new service",
        "list",
        "Please add Leaf clearing to the services people can book.",
        GARDEN,
        wants={"office/booking.json": _json_gains("services", "Leaf clearing")},
    ),
    Job(
        "concert notice",
        "rule",
        "Сделай новое объявление для родителей: отчётный концерт будет 23 мая в 17:30 в большом зале.",
        SCHOOL,
        wants={
            "объявления/*.txt": holds(
                r"\A\s*УВАЖАЕМЫЕ РОДИТЕЛИ!",
                "концерт",
                r"23 мая|23\.05",
                "17[:.]30",
                r"Администрация студии [«\"]?Камертон[»\"]?\.?\s*\Z",
            )
        },
    ),
    Job(
        "repair order",
        "rule",
        "Заведи заявку: клиент Мельников, Лада Гранта, замена тормозных колодок.",
        GARAGE,
        wants={
            "заявки/*.md": holds(
                "Клиент:.*Мельников", "Машина:.*Гранта", "Работа:.*колод", r"Статус:\W*жд[её]т мастера\W*\Z"
            )
        },
    ),
    Job(
        "radiator incident",
        "rule",
        "The radiator in room 12 is leaking. Write it up as a new incident, please.",
        HOSTEL,
        wants={
            "incidents/INC-*.md": holds(
                r"Room:\W*12\b", "Problem:.*radiator", "leak", r"Follow-up:\W*duty manager\W*\Z"
            )
        },
    ),
    Job(
        "warranty scan",
        "rename",
        "Во входящих лежит скан гарантии на подъёмник. Переименуй его в гарантия.txt, папку не меняй.",
        GARAGE,
        wants=moves(GARAGE, {"входящие/scan_0042.txt": "входящие/гарантия.txt"}),
    ),
    Job(
        "archive old sales",
        "rename",
        "Перенеси отчёты за 2024 год в архив",
        REPORTS,
        wants=moves(
            REPORTS,
            {f"отчёты/продажи_2024_{month}.csv": f"архив/продажи_2024_{month}.csv" for month in (11, 12)},
        ),
    ),
    Job(
        "name the checklist",
        "rename",
        "I saved the closing checklist without giving it a proper name. Rename it to closing.txt.",
        HOSTEL,
        wants=moves(HOSTEL, {"Untitled 3.txt": "closing.txt"}),
    ),
    Job(
        "bonus at full plan",
        "code",
        "Нечаева выполнила план ровно на 100%, а скрипт насчитал ей нулевую премию. "
        "При 100% премия тоже положена, почини.",
        SCRIPTS,
        wants={
            "скрипты/премия.py": passes(
                "assert [round(bonus(60000, plan)) for plan in (99.5, 100, 112)] == [0, 9000, 9000]"
            )
        },
    ),
    Job(
        "boxes round up",
        "code",
        "Расчёт коробок врёт: на 25 штук по 10 в коробке выдаёт 2, а нужно 3. Исправь код.",
        SCRIPTS,
        wants={
            "скрипты/коробки.py": passes(
                "assert [boxes_needed(items, 10) for items in (0, 1, 20, 21, 25)] == [0, 1, 2, 3, 3]\n"
                "assert total_weight(4, 500) == 2"
            )
        },
    ),
    Job(
        "newsletter repeats",
        "code",
        "Some guests get the newsletter twice because our script treats Ann@post.example and "
        "ann@post.example as different addresses. Make it ignore case.",
        HOSTEL,
        wants={
            "tools/guests.py": passes(
                "found = unique_emails(['Z@x.example', 'a@x.example', 'z@x.example', 'A@X.example'])\n"
                "assert [one.lower() for one in found] == ['z@x.example', 'a@x.example']"
            )
        },
    ),
)
