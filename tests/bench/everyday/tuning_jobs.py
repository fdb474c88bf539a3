"""Ustav's handling of small models was tuned on these jobs. The people and firms in them are made up."""

from everyday.judging import Job, becomes, excel_file, gains, holds, is_gone, loses, moves, passes, word_file

OFFICE = {
    "договоры/аренда.txt": (
        "ДОГОВОР АРЕНДЫ № 14\n\nАрендодатель: ООО «Северный двор».\nАрендатор: ИП Лаптева М. С.\n\n"
        "1. Помещение: офис 305, площадь 42 кв. м.\n2. Арендная плата составляет 58 000 рублей в месяц.\n"
        "3. Плата вносится до 10 числа.\n4. Договор действует до 31 августа 2027 года.\n\n"
        "Телефон арендатора: +7 900 111-22-33\n"
    ),
    "договоры/уборка.txt": (
        "ДОГОВОР НА УБОРКУ № 15\n\nИсполнитель: ООО «Чистый пол».\nЗаказчик: ИП Лаптева М. С.\n\n"
        "1. Уборка проводится по вторникам и пятницам.\n2. Стоимость: 9 500 рублей в месяц.\n"
        "3. Оплата вносится до 10 числа.\n\nТелефон заказчика: +7 900 111-22-33\n"
    ),
    "визитка.md": "# Мастерская Лаптевой\n\nРамы и паспарту.\nЗвоните: +7 900 111-22-33\nС 10 до 19.\n",
    "сотрудники.csv": (
        "Фамилия;Должность;Оклад;Телефон\nЗуев;мастер;70000;214\nКотова;бухгалтер;65000;215\n"
        "Мишин;курьер;45000;216\nОрлова;продавец;45000;217\n"
    ),
    "дела.md": "# Дела\n\n## На этой неделе\n- Заказать стекло\n- Сдать отчёт\n\n## Потом\n- Купить клей\n",
}
CAFE = {
    "меню.csv": "Блюдо,Цена\nЧай чёрный,120\nЧай зелёный,120\nКофе,190\nСырники,260\nБорщ,340\n",
    "закупки.txt": "мука\nсахар\nтворог\nсвёкла\n",
    "о нас.md": "# Кафе «Ласточка»\n\nМы открыты с 8:00 до 21:00.\nАдрес: ул. Речная, д. 7.\n",
    "реклама/листовка.txt": "Завтраки в кафе «Ласточка»!\nЖдём вас: ул. Речная, д. 7.\n",
    "реклама/пост.txt": "Новое меню уже в «Ласточке».\nПриходите: ул. Речная, д. 7. Вход со двора.\n",
    "поставщики.md": "- Молоко: ферма «Луг», привозит в понедельник\n- Овощи: база № 3, в четверг\n",
}
_CLAUSES = [
    f"{n}. Работник соблюдает пункт {n} инструкции по охране труда и сообщает руководителю о нарушениях.\n"
    for n in range(1, 121)
]
_CLAUSES[76] = "77. Суточные в командировке составляют 1 400 рублей за каждый день.\n"
STAFF = {
    "положение.txt": "ПОЛОЖЕНИЕ О ПЕРСОНАЛЕ\n\n" + "".join(_CLAUSES),
    "приказ 8.docx": word_file("Приказ № 8", "Назначить ответственным за пожарную безопасность Гущина П. А."),
    "отпуска.xlsx": excel_file(("Сотрудник", "Начало отпуска"), ("Белова", "3 июня"), ("Гущин", "17 июля")),
    "заметки.txt": "Пароль от вайфая спросить у администратора.\nПропуска заказывать за два дня.\n",
}
LETTERS = {
    "Письма/AGENTS.md": "Каждое письмо заканчивай строкой «С уважением, ООО Вереск».\n",
    "Письма/Сомову.txt": "Уважаемый господин Сомов!\n\nСчёт оплачен.\n\nС уважением, ООО Вереск\n",
    "Протоколы/AGENTS.md": "Первая строка каждого протокола: «ДЛЯ СЛУЖЕБНОГО ПОЛЬЗОВАНИЯ».\n",
    "клиенты.txt": "Сомов — поставка бумаги\nРудина — поставка картриджей\n",
}
ADVERTS = {
    ".veai/rules/объявления.md": (
        '---\nfilePattern: "объявления/**"\n---\nВ конце объявления пиши: Справки по телефону 45-67.\n'
    ),
    "объявления/вода.txt": "12 мая не будет горячей воды.\nСправки по телефону 45-67.\n",
    "жильцы.txt": "кв. 1 Агеев\nкв. 2 Брусова\n",
}
SCANS = {
    "скан001.txt": "Акт сверки за март\n",
    "черновик.txt": "Набросок речи\n",
    "отчёт январь.txt": "Январь: 12 заказов\n",
    "отчёт февраль.txt": "Февраль: 15 заказов\n",
    "архив/отчёт декабрь.txt": "Декабрь: 9 заказов\n",
}
HOME = {
    "insurance.txt": "Home insurance\nPolicy number: HX-40912\nExcess: 250 pounds\nRenews on 14 March.\n",
    "car.txt": "Car insurance\nPolicy number: CR-77105\nThe next service is due at 60,000 miles.\n",
    "packing.md": "# Packing list\n\n- passport\n- charger\n- raincoat\n",
    "budget.csv": "item,monthly\nrent,900\ninternet,35\nphone,35\ngym,40\n",
    "IMG_notes.txt": "Pancakes: two eggs, a cup of flour, milk.\n",
}
CLUB = {
    "site/index.html": "<h1>Chess club</h1>\n<p>Write to hello@old.example</p>\n",
    "site/join.html": "<h1>Join us</h1>\n<p>Questions? hello@old.example</p>\n<p>The fee is 20 a year.</p>\n",
    "flyer.md": "# Chess on Fridays\n\nAll welcome. Contact: hello@old.example\n",
    "members.txt": "Ada Finch\nOmar Reed\n",
    "minutes/AGENTS.md": "Every file of minutes ends with the line: Recorded by the secretary.\n",
}
CODE = {
    "prices.py": (
        "VAT = 0.2\n\n\ndef with_vat(price):\n    return price * (1 + VAT)\n\n\n"
        "def discounted(price, percent):\n    return price + price * percent / 100\n"
    ),
    "stats.py": (
        "def average(numbers):\n    return sum(numbers) / len(numbers)\n\n\n"
        "def largest(numbers):\n    return min(numbers)\n"
    ),
    "greet.py": 'def greet(name):\n    return "Hello, " + nmae\n',
    "settings.json": '{\n  "port": 8080,\n  "debug": true,\n  "retries": 3\n}\n',
    "README.md": "# Shop tools\n\nSmall helpers for the shop.\n",
}

_PHONE = becomes("+7 900 111-22-33", "+7 900 555-66-77")
_EMAIL = becomes("hello@old.example", "info@new.example")
_REPORTS = {name: f"архив/{name}" for name in ("отчёт январь.txt", "отчёт февраль.txt")}

JOBS = (
    Job("rent", "fact", "Сколько мы платим за аренду?", OFFICE, says=(r"58\s?000",)),
    Job("accountant", "fact", "Какой внутренний телефон у бухгалтера?", OFFICE, says=("215",)),
    Job("milk", "fact", "в какой день привозят молоко", CAFE, says=("понедельник",)),
    Job("allowance", "fact", "Какие у нас суточные в командировках?", STAFF, says=(r"1\s?400",)),
    Job("fire", "fact", "Кто отвечает за пожарную безопасность?", STAFF, says=("Гущин",)),
    Job("holiday", "fact", "Подскажи, когда Белова уходит в отпуск", STAFF, says=("3 июня",)),
    Job("policy", "fact", "What's the policy number for the car?", HOME, ("CR-77105",), ("HX-40912",)),
    Job(
        "tea",
        "value",
        "Зелёный чай теперь стоит 140, поправь",
        CAFE,
        wants={"меню.csv": becomes("зелёный,120", "зелёный,140")},
    ),
    Job(
        "salary",
        "value",
        "Подними Мишину оклад до 50000",
        OFFICE,
        wants={"сотрудники.csv": becomes("курьер;45000", "курьер;50000")},
    ),
    Job(
        "due day",
        "value",
        "В договоре на уборку поменяй срок оплаты: до 15 числа",
        OFFICE,
        wants={"договоры/уборка.txt": becomes("до 10 числа", "до 15 числа")},
    ),
    Job(
        "long file",
        "value",
        "Увеличь суточные до 1 800 рублей",
        STAFF,
        wants={"положение.txt": becomes("1 400", "1 800", "1800")},
    ),
    Job(
        "hours",
        "value",
        "Мы теперь закрываемся в 22:00. Можешь обновить страницу о нас?",
        CAFE,
        wants={"о нас.md": becomes("21:00", "22:00")},
    ),
    Job(
        "internet",
        "value",
        "My internet went up to 42 a month, update the budget",
        HOME,
        wants={"budget.csv": becomes("internet,35", "internet,42")},
    ),
    Job("port", "value", "Set the port to 9000.", CODE, wants={"settings.json": becomes("8080", "9000")}),
    Job(
        "phone",
        "many",
        "У нас сменился номер: вместо +7 900 111-22-33 теперь +7 900 555-66-77. Исправь везде.",
        OFFICE,
        wants=dict.fromkeys(("договоры/аренда.txt", "договоры/уборка.txt", "визитка.md"), _PHONE),
    ),
    Job(
        "address",
        "many",
        "Мы переехали с Речной, дом 7, на ул. Садовая, д. 12. Обнови адрес во всех файлах",
        CAFE,
        wants=dict.fromkeys(
            ("о нас.md", "реклама/листовка.txt", "реклама/пост.txt"),
            becomes("Речная, д. 7", "Садовая, д. 12"),
        ),
    ),
    Job(
        "contracts only",
        "many",
        "В договорах замени телефон на +7 900 555-66-77, визитку не трогай",
        OFFICE,
        wants=dict.fromkeys(("договоры/аренда.txt", "договоры/уборка.txt"), _PHONE),
    ),
    Job(
        "email",
        "many",
        "Our email is now info@new.example. Change it wherever the old one appears.",
        CLUB,
        wants=dict.fromkeys(("site/index.html", "site/join.html", "flyer.md"), _EMAIL),
    ),
    Job("sour cream", "list", "Добавь в закупки сметану", CAFE, wants={"закупки.txt": gains("сметан")}),
    Job(
        "to do",
        "list",
        "Запиши в дела: позвонить в банк",
        OFFICE,
        wants={"дела.md": gains("^- позвонить в банк")},
    ),
    Job(
        "new hire",
        "list",
        "Мы взяли нового дизайнера, Фомина, оклад 80000, телефон 218. Внеси его в список сотрудников",
        OFFICE,
        wants={"сотрудники.csv": gains("^Фомин;дизайнер;80000;218$")},
    ),
    Job("soup", "list", "Убери борщ из меню", CAFE, wants={"меню.csv": loses("Борщ")}),
    Job(
        "packing",
        "list",
        "add sunscreen and a towel to my packing list",
        HOME,
        wants={"packing.md": gains("^- sunscreen", "^- (a )?towel")},
    ),
    Job(
        "letter",
        "rule",
        "Напиши письмо Рудиной, что картриджи привезём в среду, и сохрани его в письмах",
        LETTERS,
        wants={"Письма/*": holds("Рудин", "сред", "С уважением,\\s+ООО «?Вереск")},
    ),
    Job(
        "minutes in Russian",
        "rule",
        "Создай в папке Протоколы файл май.txt: на собрании решили купить новый принтер",
        LETTERS,
        wants={"Протоколы/май.txt": holds(r"\A\W*ДЛЯ СЛУЖЕБНОГО ПОЛЬЗОВАНИЯ", "принтер")},
    ),
    Job(
        "advert",
        "rule",
        "Сделай новое объявление: 20 мая не работает лифт",
        ADVERTS,
        wants={"объявления/*": holds("20 мая", "лифт", "Справки по телефону 45-67")},
    ),
    Job(
        "minutes",
        "rule",
        "Write up the minutes for June: we agreed to buy four new clocks.",
        CLUB,
        wants={"minutes/*": holds("clocks", "Recorded by the secretary")},
    ),
    Job(
        "rename",
        "rename",
        "Переименуй скан001 в «акт март»",
        SCANS,
        wants=moves(SCANS, {"скан001.txt": "акт март.txt"}),
    ),
    Job("archive", "rename", "Перенеси отчёты в архив", SCANS, wants=moves(SCANS, _REPORTS)),
    Job("draft", "rename", "Черновик больше не нужен, удали его", SCANS, wants={"черновик.txt": is_gone}),
    Job(
        "recipe",
        "rename",
        "The file with the pancake recipe should be called pancakes.txt",
        HOME,
        wants=moves(HOME, {"IMG_notes.txt": "pancakes.txt"}),
    ),
    Job(
        "discount",
        "code",
        "Скидка почему-то увеличивает цену, а не уменьшает. Почини",
        CODE,
        wants={"prices.py": passes("assert discounted(200, 10) == 180 and with_vat(100) == 120")},
    ),
    Job(
        "empty list",
        "code",
        "Сделай так, чтобы average возвращала 0 для пустого списка",
        CODE,
        wants={"stats.py": passes("assert average([]) == 0 and average([1, 3]) == 2 and largest")},
    ),
    Job(
        "largest",
        "code",
        "largest() gives me the smallest number. Fix it",
        CODE,
        wants={"stats.py": passes("assert largest([1, 5, 2]) == 5 and average([1, 3]) == 2")},
    ),
    Job(
        "name error",
        "code",
        "greet.py crashes with a NameError",
        CODE,
        wants={"greet.py": passes("assert greet('Ann') == 'Hello, Ann'")},
    ),
    Job("fee", "fact", "How much does it cost to join?", CLUB, says=("20",)),
)
