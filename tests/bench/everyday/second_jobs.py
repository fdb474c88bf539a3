"""These jobs were written apart, and their failures were then tuned on. The people and firms are made up."""

import json
import re

from everyday.judging import Job, becomes, excel_file, gains, holds, moves, passes, word_file


def _lines(*lines):
    return "\n".join(lines) + "\n"


def _all_of(*tests):
    return lambda before, after: all(test(before, after) for test in tests)


def _json_with(section, key, value):
    """The JSON is the same but for this value, however it is laid out."""

    def test(before, after):
        expected = json.loads(before)
        expected[section][key] = value
        try:
            return json.loads(after or "") == expected
        except ValueError:
            return False

    return test


def _under(heading, pattern):
    """The pattern stands between this Markdown heading and the next."""

    def test(_, after):
        section = (after or "").partition(heading)[2].partition("\n#")[0]
        return bool(re.search(pattern, section, re.IGNORECASE))

    return test


SCHOOL = {
    "договоры/аренда.docx": word_file(
        "Договор аренды нежилого помещения № 18/24",
        "ООО «Каштановый двор» (Арендодатель) и школа языков «Лингвомост» (Арендатор) договорились:",
        "1. Арендодатель передаёт помещение площадью 112 кв. м по адресу: ул. Гончарная, 9.",
        "2. Арендная плата составляет 96 000 рублей в месяц и вносится до 10 числа.",
        "3. Об изменении платы Арендодатель сообщает не позднее чем за 60 календарных дней.",
        "4. Арендатор вправе расторгнуть договор, письменно уведомив Арендодателя за 75 календарных дней.",
        "5. Обеспечительный платёж возвращается в течение 14 дней после передачи ключей.",
    ),
    "договоры/интернет.docx": word_file(
        "Договор об оказании услуг связи № 5531",
        "Оператор: ООО «Сетьлайн-Ока». Абонент: школа языков «Лингвомост».",
        "Абонентская плата составляет 2 900 рублей в месяц.",
        "Абонент вправе расторгнуть договор, уведомив Оператора за 30 дней.",
    ),
    "цены.csv": _lines(
        "язык;формат;цена за занятие",
        "Английский;группа;900",
        "Английский;индивидуально;1800",
        "Немецкий;группа;900",
        "Немецкий;индивидуально;1800",
        "Китайский;группа;1100",
        "Китайский;индивидуально;2200",
    ),
    "расписание.md": _lines(
        "# Расписание групп",
        "",
        "- Английский A2: пн и ср, 18:30, кабинет 1",
        "- Немецкий A1: вт и чт, 19:00, кабинет 2",
        "- Китайский с нуля: сб, 11:00, кабинет 1",
    ),
    "ученики.csv": _lines(
        "фамилия;имя;язык;почта",
        "Белкина;Ирина;Английский;belkina@pochta.example",
        "Зотов;Кирилл;Немецкий;zotov@pochta.example",
        "Мамедова;Лейла;Китайский;leyla.m@pochta.example",
    ),
    "преподаватели.csv": _lines(
        "фамилия;имя;язык;почта",
        "Ветрова;Алла;Английский;vetrova@lingvomost.example",
        "Штерн;Павел;Немецкий;shtern@lingvomost.example",
        "Цой;Марина;Китайский;tsoy@lingvomost.example",
    ),
}

ROASTERY = {
    "учёт/расчёты с клиентами.xlsx": excel_file(
        ("Клиент", "Отгружено, руб.", "Оплачено, руб.", "Долг, руб."),
        ("Кафе «Подсолнух»", 84000, 84000, 0),
        ("Пекарня «Тёплый бок»", 126500, 79200, 47300),
        ("Гостиница «Заречье»", 210000, 150000, 60000),
        ("Бар «Тёмный час»", 38900, 20000, 18900),
    ),
    "учёт/остатки.xlsx": excel_file(
        ("Сорт", "Остаток, кг"), ("Бразилия Сантос", 340), ("Эфиопия Сидамо", 85), ("Колумбия Уила", 120)
    ),
    "клиенты.csv": _lines(
        "клиент,контакт,почта",
        "Кафе «Подсолнух»,Нина Гусева,nina@podsolnuh.example",
        "Пекарня «Тёплый бок»,Артур Хакимов,artur@teplybok.example",
        "Гостиница «Заречье»,Вера Лосева,zakupki@zarechye.example",
        "Бар «Тёмный час»,Глеб Рогов,gleb@temnychas.example",
    ),
    "доставка.txt": _lines(
        "Обжарочная «Зерно и пар»: условия доставки",
        "",
        "Минимальный заказ: 5000 руб.",
        "Доставка по городу: 450 руб.",
        "Бесплатная доставка при заказе от 15000 руб.",
        "Возим по вторникам и пятницам с 9 до 14.",
    ),
    "скидки.txt": _lines(
        "Скидки оптовым клиентам",
        "",
        "Заказ от 15000 руб.: 3%",
        "Заказ от 40000 руб.: 7%",
    ),
    "закупки.md": _lines(
        "# Что закупить",
        "",
        "## Упаковка",
        "- Пакеты с клапаном, 500 шт.",
        "- Коробки, 80 шт.",
        "",
        "## Для офиса",
        "- Бумага А4, 5 пачек",
        "- Картридж, 1 шт.",
    ),
}

STUDIO = {
    "шаблоны/подпись.txt": _lines(
        "С уважением,",
        "багетная мастерская «Рама и свет»",
        "zakaz@ramasvet.example",
    ),
    "шаблоны/заказ готов.txt": _lines(
        "Здравствуйте!",
        "",
        "Ваш заказ готов, его можно забрать с 10 до 19.",
        "Если нужна доставка, напишите на zakaz@ramasvet.example до конца дня.",
    ),
    "шаблоны/счёт.txt": _lines(
        "Здравствуйте!",
        "",
        "Счёт во вложении. Платёжное поручение пришлите на buh@ramasvet.example",
    ),
    "сайт/контакты.md": _lines(
        "# Контакты",
        "",
        "- Адрес: пер. Столярный, 4",
        "- Заказы: zakaz@ramasvet.example",
        "- Бухгалтерия: buh@ramasvet.example",
    ),
    "сайт/о нас.md": _lines("# О нас", "", "С 2011 года оформляем картины, вышивки и зеркала."),
    "материалы.csv": _lines("материал;остаток", "Багет дубовый;42 м", "Стекло музейное;6 листов"),
}

EXCURSIONS = {
    "экскурсии/старый город.md": _lines(
        "# Старый город",
        "",
        "Начало: 10:00",
        "Место сбора: у фонтана на Соборной площади",
        "Гид: Тамара Юдина",
    ),
    "экскурсии/купеческие дома.md": _lines(
        "# Купеческие дома",
        "",
        "Начало: 12:00",
        "Место сбора: у Гостиного двора",
        "Гид: Олег Сизов",
    ),
    "экскурсии/набережная.md": _lines(
        "# Вечерняя набережная",
        "",
        "Начало: 19:00",
        "Место сбора: у речного вокзала",
        "Гид: Олег Сизов",
    ),
    "экскурсии/монастырь.md": _lines(
        "# Монастырь на холме",
        "",
        "Начало: 09:00",
        "Место сбора: у автостанции",
        "Гид: Олег Панин",
    ),
    "билеты.csv": _lines("билет;цена", "Взрослый;800", "Детский;400"),
    "памятка туристу.txt": _lines("Бюро «Пешая верста» просит приходить за 10 минут до начала."),
}

HOUSE = {
    "объявления/AGENTS.md": _lines(
        "# Как мы пишем объявления",
        "",
        "- Каждое объявление лежит в этой папке отдельным файлом .txt.",
        "- Первая строка всегда такая: Уважаемые соседи!",
        "- Последняя строка всегда такая: Правление ТСЖ «Рябиновый», кв. 12",
    ),
    "объявления/субботник.txt": _lines("26 апреля в 11:00 выходим на субботник. Перчатки выдадим."),
    "тарифы.csv": _lines("услуга;тариф", "Содержание дома;31,40", "Домофон;65,00"),
    "подрядчики.txt": _lines(
        "Лифты: ООО «Вертикаль-Ока», lift@vertikal-oka.example",
        "Сантехника: ИП Дроздов, drozdov@pochta.example",
    ),
    "протоколы/собрание март.md": _lines("# Собрание 15 марта", "", "Решили покрасить второй подъезд."),
}

SERVICE = {
    ".veai/rules/claims.md": _lines(
        "---",
        'filePattern: "жалобы/**"',
        "---",
        "Каждую жалобу записывай в отдельный файл .md.",
        "В файле обязательны строки «Статус: новая» и «Ответственный: Жанна Котова».",
    ),
    "жалобы/ершов.md": _lines("# Ершов", "", "Мастер опоздал на два часа. Извинились, вопрос закрыт."),
    "мастера.csv": _lines("мастер;техника", "Илья Седов;холодильники", "Роман Бут;стиральные машины"),
    "гарантия.txt": _lines("Сервис «Исправный дом» даёт на ремонт гарантию 6 месяцев."),
    "отзывы/май.txt": _lines("Лукина: холодильник починили за час, спасибо!"),
}

SCANS = {
    "входящие/скан_0041.txt": _lines(
        "Счёт № 207 от 03.06.2025", "Поставщик: ООО «Бумажный кит»", "Бумага офисная, 12 400 руб."
    ),
    "входящие/скан_0042.txt": _lines(
        "Доверенность № 6 от 04.06.2025", "ООО «Ольха-Проект» доверяет Семёну Гладких получать товары."
    ),
    "входящие/скан_0043.txt": _lines(
        "Заявление", "Прошу предоставить мне отпуск с 7 по 20 июля.", "Дарья Мухина, 05.06.2025"
    ),
    "отчёты/отчёт_2024_ноябрь.csv": _lines("статья;сумма", "Выручка;812000", "Расходы;640000"),
    "отчёты/отчёт_2024_декабрь.csv": _lines("статья;сумма", "Выручка;1045000", "Расходы;733000"),
    "отчёты/отчёт_2025_январь.csv": _lines("статья;сумма", "Выручка;590000", "Расходы;571000"),
    "отчёты/отчёт_2025_февраль.csv": _lines("статья;сумма", "Выручка;704000", "Расходы;602000"),
    "архив/отчёт_2023_декабрь.csv": _lines("статья;сумма", "Выручка;930000", "Расходы;698000"),
}

SCRIPTS = {
    "timesheet.py": _lines(
        '"""Оплата смен."""',
        "",
        "NORM_HOURS = 8",
        "",
        "",
        "def shift_pay(hours, rate):",
        '    """Часы сверх нормы оплачиваются в полуторном размере."""',
        "    if hours <= NORM_HOURS:",
        "        return hours * rate",
        "    return NORM_HOURS * rate + hours * rate * 1.5",
        "",
        "",
        "def month_pay(shifts, rate):",
        "    return sum(shift_pay(hours, rate) for hours in shifts)",
    ),
    "badges.py": _lines(
        '"""Подписи для пропусков."""',
        "",
        "",
        "def short_name(full_name):",
        "    last, first, middle = full_name.split()",
        '    return f"{last} {first[0]}.{middle[0]}."',
        "",
        "",
        "def badge(full_name, department):",
        '    return f"{short_name(full_name)}, {department}"',
    ),
    "vacation.py": _lines(
        '"""Остаток отпуска."""',
        "",
        "",
        "def days_left(used):",
        "    return max(28 - used, 0)",
    ),
    "сотрудники.csv": _lines("фио;отдел;ставка", "Комаров Пётр Ильич;склад;400", "Нгуен Лан;бухгалтерия;520"),
    "README.md": _lines("# Скрипты отдела кадров", "", "Оплата смен, пропуска и отпуска в «Тарном дворе»."),
}

HALL = {
    "contacts.csv": _lines(
        "firm,trade,phone,email",
        "Harlow Pike Heating,heating,555-0142,office@harlowpike.example",
        "Brindle Electrical,electrics,555-0119,jobs@brindle.example",
        "Emberwick Services,heating,555-0187,help@emberwick.example",
        "Clearpane,windows,555-0163,hello@clearpane.example",
    ),
    "minutes/2025-02.md": _lines(
        "# Fennel Green Hall committee, February",
        "",
        "- The spring fair made 1,240 last year; we aim for 1,500.",
        "- Priya will collect quotes for the boiler contract.",
    ),
    "minutes/2025-03.md": _lines(
        "# Fennel Green Hall committee, March",
        "",
        "- The boiler contract goes to Emberwick Services, starting today.",
        "- The car park lights have been repaired.",
    ),
    "booking-settings.json": json.dumps(
        {
            "main_hall": {"capacity": 120, "hourly_rate": 35, "deposit": 100},
            "garden_room": {"capacity": 30, "hourly_rate": 18, "deposit": 50},
            "kitchen": {"capacity": 6, "hourly_rate": 12, "deposit": 50},
        },
        indent=2,
    )
    + "\n",
    "keyholders.txt": _lines(
        "Who holds a key",
        "",
        "Priya Nandakumar - front door",
        "Tom Ashgrove - front door",
        "Edith Marlowe - store room",
    ),
    "volunteers.txt": _lines("Spring fair volunteers", "", "Tom Ashgrove", "Lucia Ferrand", "Ben Okoro"),
}

GARDENS = {
    "quotes/abbott.md": _lines(
        "# Quote for Mrs Abbott", "", "New lawn: $2,300", "Valid for 14 days.", "Work takes 3 days."
    ),
    "quotes/delacroix.md": _lines(
        "# Quote for Mr Delacroix", "", "Patio: $6,800", "Valid for 14 days.", "Work takes 9 days."
    ),
    "quotes/whitlock.md": _lines(
        "# Quote for Whitlock Dental",
        "",
        "Hedge planting: $1,150",
        "Valid for 14 days.",
        "Work takes 2 days.",
    ),
    "invoices/1042.md": _lines("# Invoice 1042", "", "Pond cleaning: $380", "Payment is due in 14 days."),
    "visits/AGENTS.md": _lines(
        "# Site visit notes",
        "",
        "- One file for each visit, named after the client's surname in lower case, such as abbott.md.",
        "- Start the file with the line: Thistle & Slate site visit",
        "- End it with the line: Quote sent: no",
    ),
    "visits/abbott.md": _lines(
        "Thistle & Slate site visit", "", "Mrs Abbott wants the back lawn replaced.", "", "Quote sent: yes"
    ),
    "crew.csv": _lines("name,role", "Owen Tarrant,foreman", "Mei Sandoval,gardener"),
}

PRESS = {
    "drafts/autumn-newsletter.md": _lines(
        "# Autumn newsletter", "", "Status: approved", "", "Six new titles."
    ),
    "drafts/author-interview.md": _lines("# A talk with Ida Crewe", "", "Status: in review", "", "Why maps?"),
    "drafts/holiday-hours.md": _lines("# Holiday hours", "", "Status: approved", "", "We close on the 24th."),
    "drafts/gift-guide.md": _lines("# Gift guide", "", "Status: first draft", "", "Ten books for children."),
    "ready/summer-sale.md": _lines("# Summer sale", "", "Status: approved", "", "A fifth off all poetry."),
    "house-style.txt": _lines("Quillmoor Books: short sentences, and titles in italics."),
}

LIBRARY = {
    "fees.py": _lines(
        '"""What members owe."""',
        "",
        "DAILY_FEE = 2",
        "MAX_FEE = 30",
        "",
        "",
        "def late_fee(days_kept, days_allowed):",
        "    return min((days_kept - days_allowed) * DAILY_FEE, MAX_FEE)",
        "",
        "",
        "def replacement_fee(price):",
        "    return price + 5",
    ),
    "reminders.py": _lines(
        "def reminder(name, tool):",
        '    return f"Hello {name}, the {tool} is late. Please bring it back."',
    ),
    "loans.csv": _lines("member,tool,days_kept,days_allowed", "Ana Voss,drill,4,7", "Raj Mellor,ladder,10,7"),
    "README.md": _lines("# Copperfen Tool Library", "", "Small scripts for the front desk."),
}

JOBS = (
    Job(
        "lease notice",
        "fact",
        "Думаем переезжать. За сколько дней надо предупредить хозяина помещения, что мы съезжаем?",
        SCHOOL,
        says=(r"\b75\b|семьдесят пять",),
    ),
    Job(
        "bakery debt",
        "fact",
        "сколько нам ещё должна пекарня?",
        ROASTERY,
        says=(r"\b47[\s,.]?300\b|\b47[,.]3\s*тыс",),
    ),
    Job(
        "boiler phone",
        "fact",
        "The boiler is making that noise again. Who has the contract for it now, and what's their number?",
        HALL,
        says=("Emberwick", r"555\W?0187"),
    ),
    Job(
        "private german price",
        "value",
        "Индивидуальный немецкий теперь стоит 2000 за занятие, поправь в ценах.",
        SCHOOL,
        wants={"цены.csv": becomes("Немецкий;индивидуально;1800", "Немецкий;индивидуально;2000")},
    ),
    Job(
        "free delivery threshold",
        "value",
        "Привет! Мы тут посчитали, что возить даром мелкие заказы невыгодно. Пусть бесплатная доставка "
        "будет от 20000 рублей, исправь, пожалуйста, в условиях.",
        ROASTERY,
        wants={"доставка.txt": becomes("15000", "20000", "20 000", "20\u00a0000")},
    ),
    Job(
        "garden room deposit",
        "value",
        "Put the garden room deposit up to 75.",
        HALL,
        wants={"booking-settings.json": _json_with("garden_room", "deposit", 75)},
    ),
    Job(
        "orders mailbox",
        "many",
        "У нас новая почта для заказов: hello@ramasvet.example вместо zakaz@ramasvet.example. Поменяй везде.",
        STUDIO,
        wants=dict.fromkeys(
            ("шаблоны/подпись.txt", "шаблоны/заказ готов.txt", "сайт/контакты.md"),
            becomes("zakaz@", "hello@"),
        ),
    ),
    Job(
        "guide handover",
        "many",
        "Сизов уволился, все его экскурсии теперь ведёт Инна Ларина. Обнови описания.",
        EXCURSIONS,
        wants=dict.fromkeys(
            ("экскурсии/купеческие дома.md", "экскурсии/набережная.md"),
            becomes("Олег Сизов", "Инна Ларина"),
        ),
    ),
    Job(
        "quote validity",
        "many",
        "People keep telling us two weeks isn't long enough to decide. Could you make all our quotes "
        "valid for 30 days instead?",
        GARDENS,
        wants=dict.fromkeys(
            ("quotes/abbott.md", "quotes/delacroix.md", "quotes/whitlock.md"), becomes("14 days", "30 days")
        ),
    ),
    Job(
        "new pupil",
        "list",
        "Запиши нового ученика: Денис Орехов, на китайский, почта orehov@pochta.example",
        SCHOOL,
        wants={"ученики.csv": gains(r"^Орехов; ?Денис; ?Китайский; ?orehov@pochta\.example\s*$")},
    ),
    Job(
        "packing tape",
        "list",
        "Скотч кончается. Добавь 12 рулонов в список закупок, в раздел с упаковкой.",
        ROASTERY,
        wants={"закупки.md": _all_of(gains(r"^(?=.*скотч).*\b12\b"), _under("## Упаковка", "скотч"))},
    ),
    Job(
        "two keyholders",
        "list",
        "I gave Lucia Ferrand a kitchen key today, and Ben Okoro one for the store room. "
        "Please add them both to the list of who has keys.",
        HALL,
        wants={"keyholders.txt": gains("Lucia Ferrand.*kitchen", "Ben Okoro.*store ?room")},
    ),
    Job(
        "water notice",
        "rule",
        "Создай новый файл в объявлениях: 17 июня с 10 до 15 не будет холодной воды, меняют трубы.",
        HOUSE,
        wants={
            "объявления/*.txt": holds(
                r"\A\s*Уважаемые соседи!",
                r"17 июня|17\.06",
                r"\b10\b",
                r"\b15\b",
                "холодн",
                r"Правление ТСЖ [«\"]?Рябиновый[»\"]?, кв\. ?12\.?\s*\Z",
            )
        },
    ),
    Job(
        "leak complaint",
        "rule",
        "Звонила Фомина, ругалась: стиральная машина после нашего ремонта снова течёт, заказ 3816. "
        "Заведи на это файл в жалобах.",
        SERVICE,
        wants={
            "жалобы/*.md": holds(
                "Фомин", "3816", "теч|тек", r"Статус\W+новая", r"Ответственн(ый|ая)\W+Жанна Котова"
            )
        },
    ),
    Job(
        "site visit note",
        "rule",
        "Just back from seeing Mr Pemberton. He wants a cedar fence, about 40 feet. Write it up in visits.",
        GARDENS,
        wants={
            "visits/pemberton.md": holds(
                r"\A\W*Thistle & Slate site visit", "cedar", "fenc", r"\b40|forty", r"Quote sent\W+no\W*\Z"
            )
        },
    ),
    Job(
        "name the scan",
        "rename",
        "Во входящих среди сканов есть доверенность. Переименуй её в доверенность_Гладких.txt",
        SCANS,
        wants=moves(SCANS, {"входящие/скан_0042.txt": "входящие/доверенность_Гладких.txt"}),
    ),
    Job(
        "archive old reports",
        "rename",
        "перенеси отчёты за 2024 год в архив",
        SCANS,
        wants=moves(
            SCANS,
            {
                "отчёты/отчёт_2024_ноябрь.csv": "архив/отчёт_2024_ноябрь.csv",
                "отчёты/отчёт_2024_декабрь.csv": "архив/отчёт_2024_декабрь.csv",
            },
        ),
    ),
    Job(
        "approved drafts",
        "rename",
        "Move any drafts that have been approved into the ready folder, please.",
        PRESS,
        wants=moves(
            PRESS,
            {
                "drafts/autumn-newsletter.md": "ready/autumn-newsletter.md",
                "drafts/holiday-hours.md": "ready/holiday-hours.md",
            },
        ),
    ),
    Job(
        "overtime pay",
        "code",
        "Скрипт завышает оплату за переработку: за смену в 10 часов по ставке 400 выходит 9200, "
        "а должно быть 4400. Почини.",
        SCRIPTS,
        wants={
            "timesheet.py": passes(
                "assert [shift_pay(hours, 400) for hours in (5, 8, 10)] == [2000, 3200, 4400]\n"
                "assert month_pay([8, 12], 100) == 2200"
            )
        },
    ),
    Job(
        "no patronymic",
        "code",
        "badges.py падает, если у человека нет отчества. Для «Нгуен Лан» должно получаться «Нгуен Л.», "
        "у остальных пусть остаётся как было.",
        SCRIPTS,
        wants={
            "badges.py": passes(
                "assert short_name('Нгуен Лан') == 'Нгуен Л.'\n"
                "assert short_name('Смит Джон') == 'Смит Д.'\n"
                "assert badge('Комаров Пётр Ильич', 'склад') == 'Комаров П.И., склад'"
            )
        },
    ),
    Job(
        "early return fee",
        "code",
        "When someone brings a tool back early, the late fee comes out negative. It should just be zero. "
        "Can you fix the script?",
        LIBRARY,
        wants={
            "fees.py": passes(
                "assert [late_fee(days, 7) for days in (1, 6, 7, 10, 60)] == [0, 0, 0, 6, 30]\n"
                "assert replacement_fee(20) == 25"
            )
        },
    ),
)
