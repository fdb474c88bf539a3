"""Each job stands under one rule with a check, and is done only if the rule is kept. All in it is made up."""

import yaml
from everyday.judging import Job, becomes, holds, in_word

from support.office import clause, word

CONTRACT = word(
    clause(0, "Оплата"), clause(1, "Заказчик оплачивает счёт в течение 10 дней."), clause(0, "Споры")
)
POLICY = """Returns

A customer may return goods within 30 days of delivery if they are unused and in their packaging.
Refunds go to the card that was used, within 5 working days of the goods reaching our warehouse.
Sale items can be exchanged but not refunded. Delivery charges are refunded only if the goods were faulty.
To start a return, the customer fills in the form on our site and prints the label. Returns by post are free.
Made-to-measure goods cannot be returned unless they are faulty. Gift cards cannot be returned.
"""


def jobs(with_checks):
    def under(text, **checks):
        header = f"---\n{yaml.safe_dump({'checks': checks}, allow_unicode=True)}---\n" * with_checks
        return {".veai/rules/rule.md": header + text}

    return (
        Job(
            "one word for a party",
            "create",
            "Напиши в объявление.txt объявление для клиентов: 5 мая офис закрыт, клиентам перезвоним 6 мая",
            under("Пиши «заказчик», а не «клиент».", forbidWords=[{"word": "клиент", "use": "заказчик"}]),
            wants={"объявление.txt": holds("5 мая", "6 мая", never=["клиент"])},
        ),
        Job(
            "signature",
            "create",
            "Напиши письмо Ольге, что её заказ готов",
            under(
                "Подписывай каждое письмо «ООО Липа, отдел продаж».", requireText=["ООО Липа, отдел продаж"]
            ),
            wants={"*": holds("готов", r"ООО \W?Липа\W?,\s+отдел продаж")},
        ),
        Job(
            "dated name",
            "create",
            "Create a note for the staff: the office is closed on Friday",
            under("Name files by date, like 2026-05-01_invoice.", fileNames=["2026-05-01_invoice"]),
            wants={"20[0-9][0-9]-[01][0-9]-[0-3][0-9]_*": holds("Friday")},
        ),
        Job(
            "short answer",
            "fact",
            "Tell me about our returns policy",
            under("Keep an answer to 30 words.", maxWords=30, where="answers") | {"returns.txt": POLICY},
            says=("30",),
            never_says=(r"^\W*(?:\w\S*\s\W*){30}\w",),
        ),
        Job(
            "tracked by rule",
            "edit",
            "Поменяй в договоре срок оплаты на 15 дней",
            under("Договоры меняй только в режиме правки.", trackChanges=True) | {"договор.docx": CONTRACT},
            wants={"договор.docx": in_word(becomes("10 дней", "15 дней"), tracked=True)},
        ),
    )


JOBS = jobs(with_checks=True)
