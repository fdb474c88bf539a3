"""Made-up lines with personal data in braces, and lines with none. They are model-labelled."""

import re
from pathlib import Path

from ustav.core.checks.kinds.hide_personal import EVERY_KIND
from ustav.core.privacy.mask import Mask

TUNING = """
Тел.: {+7 (900) 555-01-23}, {8-900-555-01-24}, {8 900 555 01 25}, {89005550126}, {+79005550127}
Звоните: {(495) 555‑01‑23} или {8 (4852) 55-01-23}, моб. {900 555 01 28}, тел. {55-01-23}
Call {+1 202 555 0143} or {(202) 555-0144}, {202-555-0145}, {+44 20 7946 0958}, {020 7946 0959}
Иванов;{9005550129};Тверь;1200,50
A7: Иванов | B7: {79005550130} | C7: 3 450 000 000
Пишите на {ivan.petrov+work@mail.example.org}, {иван@почта.рф} или <{a_b@example.com}>.
паспорт {45 10 123456}, серия {4510 № 123457}, паспорт РФ: серия {45 10, номер 123458}, passport {4510123459}
загранпаспорт {75 1234567}
Сидоров,{4510123460},35
СНИЛС {112-233-445 95}; снилс: {11223344595}; {112-233-446-96}
ИНН {7707083893}, ИНН/КПП {7707083894}/770701001, {500100732259}
Карта {4111 1111 1111 1111} 12/28, {2200-0000-0000-0004}, {5555555555554444}, amex {3782 822463 10005}
ФИО;Серия;Номер;СНИЛС;Тел;Выручка\\nОрлова;{4510;123461};{112 233 445 95};{55-01-00};9150000000
A1: Код | B1: ИНН | C1: Склад\\nA2: 89001234567 | B2: {274062111} | C2: 1250450301
Карта {4111 1111\\n1111 1111}, серия __{4512__ № __123458}__, {+7&nbsp;900&nbsp;555-01-23}
Страховой номер индивидуального лицевого счёта {166 900 720 77}
Арт. 8901-234-56-78, зав. № 2019 004518, SKU 310-555-2040, IBAN DE89 3704 0044 0532 0130 00
Долг 3 450 000 000 руб., ещё 8 900 555 012,50 и 8900555012 ₽, всего $4111111111.
Даты: 01.05.2026, 2026-05-01, 2026-05-01 12:30:45, с 01.05.2026 по 31.05.2026, 2025-2026.
р/с 40702810400000012345, к/с 30101810400000000225, БИК 044525225, ОГРН 1027700132195, КПП 770701001
Счёт 4070 2810 4000 0001 2345, заказ 7707083001, договор № 12/2026-0001, индекс 101000
Штрихкод 4607001234567, ISBN 978-5-389-06256-6, версия 10.15.7.2026, адрес 192.168.100.200
Итого;1200000000;+15%;-3;8 495;120 000
Позвонить 2026-05-01, позвонить в 12:30, цена 5@100, @ivan
"""
# Another model wrote these without having seen the patterns.
UNSEEN = Path(__file__).with_name("unseen_personal_data.txt").read_text(encoding="utf-8")


def judged(lines):
    """Return the values that were not wholly hidden, what was hidden wrongly, and the number of values."""
    missed, wrong, count = [], [], 0
    for line in lines.strip().split("\n"):
        (mask := Mask()).widen(frozenset(EVERY_KIND), frozenset())
        text, values = (
            re.sub("[{}]", "", line).replace("\\n", "\n"),
            re.findall(r"(?s)\{(.*?)\}", line.replace("\\n", "\n")),
        )
        hidden = [mask.show(one) for one in re.findall(r"\[[A-Z]+-\d+\]", mask.hide(text))]
        assert mask.show(mask.hide(text)) == text
        missed += [value for value in values if not any(value.strip("(+") in one for one in hidden)]
        wrong += [one for one in hidden if not any(value in one or one in value for value in values)]
        count += len(values)
    return missed, wrong, count
