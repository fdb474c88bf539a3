"""A question about a sum, a count or the largest of a table becomes a query, and its result the answer.

The answer says which column and which rows were taken, so that a misread question can be seen.
"""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from ustav.core.chat.guide.cues import FILE_NAME, LEFT_ALONE
from ustav.core.chat.guide.interview import Interview
from ustav.core.chat.guide.ranking import Ranking, UserFile
from ustav.core.chat.guide.report import quoted
from ustav.core.chat.guide.tables import Table, best_named, chosen_column, shared, table_in, values_named
from ustav.core.documents.formats import DELIMITED, WORKBOOKS, has_ending
from ustav.core.documents.model import JOINT
from ustav.core.documents.tables.columns import Column
from ustav.core.documents.tables.sql import identifier
from ustav.core.request.answer_language import is_russian
from ustav.core.tools.results import Refusal
from ustav.core.tools.tables.query_tables import QUERY_TABLES
from ustav.core.workspace.words import folded

MAX_LISTED, LEAST_ROWS = 30, 3
_ASKS = {
    "avg": r"средн|average|mean\b",
    "max": (
        r"сам\w+ (?:дорог|больш|крупн|высок)|больше вс[ех]"
        r"|максимальн|наибольш|\bmost\b|highest|largest|biggest"
    ),
    "min": r"сам\w+ (?:дешев|мал|низк)|меньше вс[ех]|минимальн|наименьш|\bleast\b|lowest|smallest|cheapest",
    "sum": r"сумм|\bитог|\bобщ[аиуе]|\btotal|\bsum\b|add up|altogether",
    "count": r"сколько(?! сто[ия]т)|(?:по|со|под)счита|how many|how much(?! (?:is|does|do|are)\b)|\bcount\b",
}
_OF_MONEY = re.compile(
    r"потра[тч]|[зуо]а?плат|выру[чк]|зараб|прода[лн]|долж|денег"
    r"|рубл|ушло|spen[dt]|pa(?:y|id)|earn|owe|how much|sold|sales"
)
_MONEY = re.compile(r"сумм|стоим|выручк|итог|всего|оплат|amount|total|revenue|cost")
_PIECES = re.compile(r"кол|шт|остат|qty|quantity|pieces|units|stock")
_MONTHS = (
    "январ|jan феврал|feb март|march апрел|apr ма[йяе]\\b|may\\b июн"
    "|jun июл|jul август|aug сентябр|sep октябр|oct ноябр|nov декабр|dec"
)
_COMPARED = re.compile(
    r"\b(?:(больше|более|свыше|выше|дороже|over|above|more than)|меньше|менее|ниже"
    r"|дешевле|under|below|less than) (?:чем )?(?:на )?\$?(\d[\d ]*(?:[.,]\d+)?)( ?тыс)?"
)
_GROUP = re.compile(
    r"\b(?:по(?: кажд\w+)?|у кажд\w+|кажд\w+|by|per|each|кто"
    r"|кого|как(?:ой|ая|ое|ом|ого|ую)|which|who)\b ?(\w+)?"
)
_ENGLISH = {
    "sum": "The sum of",
    "avg": "The average of",
    "max": "The largest",
    "min": "The smallest",
    "count": "The number of rows",
}
_ENGLISH |= {
    "all": "over all rows",
    "where": "where",
    "in": "in",
    "not": "not",
    "or": "or",
    "rows": "Rows taken",
    "none": "No row suits.",
}
_ENGLISH |= {
    "unsure": "Some cells of that column are not numbers, and were not counted.",
    "month": "month",
    "year": "year",
}
_RUSSIAN = {
    "sum": "Сумма столбца",
    "avg": "Среднее столбца",
    "max": "Наибольшее значение",
    "min": "Наименьшее значение",
    "count": "Число строк",
}
_RUSSIAN |= {
    "all": "по всем строкам",
    "where": "где",
    "in": "в",
    "not": "не",
    "or": "или",
    "rows": "Учтено строк",
    "none": "Подходящих строк нет.",
}
_RUSSIAN |= {
    "unsure": "В части ячеек этого столбца не числа, они не учтены.",
    "month": "месяц",
    "year": "год",
}


class Reckoning(Struct):
    table: Table
    request: str
    # It is one of `_ASKS`, and is taken of one of `measures`.
    function: str
    measures: list[Column]
    group: Column | None


def _text(value: str) -> str:
    return "'" + value.replace("'", "''") + "'"


def _question(request: str, table: Table) -> str:
    """The name of the file or of its sheet is no condition."""
    return folded(FILE_NAME.sub(" ", request)).replace(folded(table.file.path.stem), " ")


def reckoning_for(request: str, files: Sequence[UserFile]) -> Reckoning | None:
    """Return None if the question is not of this kind. Call it on a worker thread."""
    text = folded(request)
    if not (function := next((name for name, cue in _ASKS.items() if re.search(cue, text)), "")):
        return None
    best = Ranking(request, files).files[:1]
    if (
        not best
        or not has_ending(best[0].name, (*WORKBOOKS, *DELIMITED))
        or not (table := table_in(best[0], request))
    ):
        return None
    numbers = [
        one
        for one in table.of_kind("number")
        if not re.match(r"№|n[o°]?\b|#|номер|id\b|год|year", folded(one.name))
    ]
    named = [one for one in best_named(numbers, text) if shared(one.name, text)]
    money, pieces = ([one for one in numbers if cue.search(folded(one.name))] for cue in (_MONEY, _PIECES))
    conditions = list(values_named(table, _question(request, table)))
    if function == "count":
        counted = (
            found[1]
            if (found := re.search(r"(?:сколько|how many)(?: (?:всего|было|у нас|мы))* (\w+)", text))
            else ""
        )
        names = " ".join(
            (
                table.file.name,
                table.sheet.name,
                "строк записей раз rows entries times",
                *(c.name for c in table.columns.values() if c not in numbers),
            )
        )
        is_of_goods = any(shared(value, counted) for _, values in conditions for value in values)
        if measures := [one for one in numbers if shared(one.name, counted)] or pieces * is_of_goods:
            function, named = "sum", measures
        elif not (shared(counted, names) or is_of_goods):
            if not (named or (_OF_MONEY.search(text) and numbers)):
                return None
            function = "sum"
    if function != "count" and not numbers:
        return None
    # About one row, the model can answer from the row itself.
    if (
        any(sum(value in values for value in column.values) < 2 for column, values in conditions)
        or len(table.layout.rows) < LEAST_ROWS
    ):
        return None
    texts = [
        one
        for one in table.of_kind("text")
        if all(one is not column or len(values) > 1 for column, values in conditions)
    ]
    asked = list(_GROUP.finditer(text))
    group = next((one for by in asked for one in texts if by[1] and shared(one.name, by[1])), None)
    if not group and function in ("max", "min") and any(re.match("кто|кого|who", by[0]) for by in asked):
        group = next(
            (
                one
                for one in texts
                if re.search(
                    "менедж|сотруд|фио|имя|клиент|покуп|продав|name|rep|manager|customer|client|employee",
                    folded(one.name),
                )
            ),
            None,
        )
    is_of_price = re.search("дорог|дешев|expensive|cheap", text)
    prices = [one for one in numbers if is_of_price and re.search("цен|price", folded(one.name))]
    return Reckoning(
        table, request, function, named or prices or money or numbers, None if is_of_price else group
    )


def _conditions(
    reckoning: Reckoning, measure: Column | None, words: dict[str, str]
) -> Iterator[tuple[str, str]]:
    """Give each as SQL, and in words."""
    table, text = reckoning.table, _question(reckoning.request, reckoning.table)
    parts = [(LEFT_ALONE.sub(" ", text), ""), *((clause, "NOT") for clause in LEFT_ALONE.findall(text))]
    for part, negation in parts:
        for column, values in values_named(table, part):
            said = f"{words['not']} " * bool(negation) + f" {words['or']} ".join(map(quoted, values))
            yield (
                f"{identifier(column.name)} {negation} IN ({', '.join(map(_text, values))})",
                f"{quoted(column.name)} — {said}",
            )
    if dates := best_named(table.of_kind("date"), text):
        months = [n for n, name in enumerate(_MONTHS.split(), 1) if re.search(rf"\b(?:{name})", text)]
        if len(months) == 2 and re.search(r"\b(?:с|from|between) \w+ (?:по|до|to|and|through) ", text):
            months = list(range(months[0], months[1] + 1))
        quarters = ("перв|1|i|first", "втор|2|ii|second", "трет|3|iii|third", "четверт|4|iv|fourth")
        for count, name in enumerate(quarters):
            if re.search(rf"\b(?:{name})(?:-?[а-я]{{0,3}}) (?:квартал|quarter)|\bq{count + 1}\b", text):
                months += range(3 * count + 1, 3 * count + 4)
        for part, numbers in (("month", months), ("year", re.findall(r"\b20\d\d\b(?! ?(?:руб|₽))", text))):
            if listed := ", ".join(map(str, numbers)):
                yield f"{part}({identifier(dates[0].name)}) IN ({listed})", f"{words[part]} — {listed}"
    for found in (
        _COMPARED.finditer(text) if (compared := measure or next(iter(reckoning.measures), None)) else ()
    ):
        sign, limit = (
            "><"[not found[1]],
            float(found[2].replace(" ", "").replace(",", ".")) * (1000 if found[3] else 1),
        )
        assert compared
        yield f"{identifier(compared.name)} {sign} {limit}", f"{quoted(compared.name)} {sign} {limit:.15g}"


def _figure(text: str, in_russian: bool) -> str:
    if not re.fullmatch(r"-?\d+(?:\.\d+)?", text):
        return quoted(text)
    figure = f"{float(text):,.2f}".removesuffix(".00")
    return "**" + (figure.replace(",", "\u00a0").replace(".", ",") if in_russian else figure) + "**"


async def reckon(interview: Interview, reckoning: Reckoning) -> str:
    """Return the answer, or nothing if the query was refused."""
    table, function, group, request = reckoning.table, reckoning.function, reckoning.group, reckoning.request
    words, measure = _RUSSIAN if is_russian(request) else _ENGLISH, None
    if function != "count":
        measure = reckoning.measures[0]
        if len(reckoning.measures) > 1:
            measure = await chosen_column(
                interview,
                table,
                reckoning.measures,
                "Which column has the figures that this asks about?",
                request,
            )
    conditions = list(_conditions(reckoning, measure, words))
    where = " WHERE " * bool(conditions) + " AND ".join(sql for sql, _ in conditions)
    is_extreme, name = function in ("max", "min"), identifier(measure.name) if measure else "*"
    figure = f"{'sum' if is_extreme and group else function}({name})"
    # With `max`, SQLite takes the other columns from the row that has it.
    labels = [group] if group else table.of_kind("text")[:2] * is_extreme
    sql = f"SELECT {', '.join([*(identifier(one.name) for one in labels), figure])}, count(*) FROM t1{where}"
    sql += f" GROUP BY 1 ORDER BY 2 {'ASC' if function == 'min' else 'DESC'}" * bool(group)
    source = table.file.name + f"#{table.sheet.name}" * bool(table.sheet.name)
    record = await interview.look_up(QUERY_TABLES, {"tables": [source], "sql": sql})
    if isinstance(record.result.shown, Refusal):
        return ""
    rows = [line.split(JOINT) for line in record.result.text.split("\n")[1:-1]]
    what = (
        words["sum" if is_extreme and group else function] + f" {quoted(measure.name)}"
        if measure
        else words[function]
    )
    scope = f"{words['where']} {'; '.join(said for _, said in conditions)}" if conditions else words["all"]
    sheet = f" ({quoted(table.sheet.name)})" * bool(table.sheet.name)
    head, taken = (
        f"{what} {words['in']} {quoted(table.file.name)}{sheet}, {scope}:",
        sum(int(row[-1]) for row in rows),
    )
    shown = [
        " — ".join([*map(quoted, row[:-2]), _figure(row[-2].strip(), words is _RUSSIAN)])
        for row in rows[:MAX_LISTED]
    ]
    result = (
        "\n\n" + "\n".join(f"- {line}" for line in (*shown, *["…"] * (len(rows) > MAX_LISTED)))
        if group
        else f" {''.join(shown)}."
    )
    if not taken and measure:
        return f"{head} {words['none']}"
    remarks = [f"{words['rows']}: {taken}."] * bool(measure) + [words["unsure"]] * bool(
        measure and measure.remark
    )
    return f"{head}{result}\n\n{' '.join(remarks)}".strip()
