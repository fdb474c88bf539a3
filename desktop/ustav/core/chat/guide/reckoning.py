"""A question about a sum, a count or the largest of a table becomes a query, and its result the answer.

The answer says which column and which rows were taken, so that a misread question can be seen.
"""

import re
from collections.abc import Sequence

from msgspec import Struct

from ustav.core.chat.guide.conditions import Condition, Conditions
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
    "avg": r"средн|average",
    "max": (
        r"сам\w+ (?:дорог|больш|крупн|высок)|больше вс[ех]|максимальн"
        r"|наибольш|(?<!at )\bmost\b|highest|largest|biggest"
    ),
    "min": (
        r"сам\w+ (?:дешев|мал|низк)|меньше вс[ех]|минимальн"
        r"|наименьш|(?<!at )\bleast\b|lowest|smallest|cheapest"
    ),
    "sum": r"сумм|\bитог|\bобщ[аиуе]|\btotal|\bsum\b|add up|altogether",
    "count": r"сколько(?! сто[ия]т)|(?:по|со|под)счита|how many|how much(?! (?:is|does|are)\b)|\bcount\b",
}
_COUNTED = re.compile(r"(?:сколько|how many)(?: (?:всего|было|у нас|мы))* (\w+)")
_OF_MONEY = re.compile(
    r"тра[тч]|плат|выру[чк]|зараб|прода[лн]|долж|денег|рубл|ушло|spen[dt]|pa(?:y|id)|earn|owe|how much|sold"
)
_MONEY, _PRICE = (
    re.compile(r"сумм|стоим|выручк|итог|всего|оплат|amount|total|revenue|cost"),
    re.compile("цен|price"),
)
_PIECES, _OF_PRICE = (
    re.compile(r"кол|шт|остат|qty|quantity|pieces|units|stock"),
    re.compile("дорог|дешев|expensive|cheap"),
)
_ID = re.compile(r"№|no?\b|#|номер|id\b|год|year")
_PERSON = re.compile("менедж|сотруд|фио|имя|клиент|покуп|продав|name|rep|manager|customer|client|employee")
_GROUP = re.compile(
    r"\b(?:по(?: кажд\w+)?|кажд\w+|by|per|each|как(?:ой|ая|ое|ом|ого|ую)|which|what)(?= (\w+))"
)
_BY_MONTH = re.compile(
    r"\b(?:по|каждый|каждом|каком|какой|by|per|each|which|what) (?:месяц|month)\w*|помесячно|monthly"
)
# Each has its English words and its Russian ones.
_WORDS = {
    "sum": ("The sum of", "Сумма столбца"),
    "avg": ("The average of", "Среднее столбца"),
    "max": ("The largest", "Наибольшее значение"),
    "min": ("The smallest", "Наименьшее значение"),
    "count": ("The number of rows", "Число строк"),
    "kinds": ("The number of different values of", "Число разных значений столбца"),
    "in": ("in", "в"),
    "all": ("over all rows", "по всем строкам"),
    "where": ("where", "где"),
    "IN": ("is", "—"),
    "NOT IN": ("is not", "— не"),
    "or": ("or", "или"),
    "month": ("the month", "месяц"),
    "year": ("the year", "год"),
    "rows": ("Rows taken", "Учтено строк"),
    "none": ("No row suits.", "Подходящих строк нет."),
    "unsure": (
        "Some cells of that column are not numbers, and were not counted.",
        "В части ячеек этого столбца не числа, они не учтены.",
    ),
    "unclear": (
        "I cannot tell which rows of {file} are meant by {words}, "
        "so I have not calculated. Its columns are {columns}.",
        "Не могу понять, какие строки {file} имеются в виду под словами "
        "{words}, поэтому не считаю. Столбцы там такие: {columns}.",
    ),
}


class Reckoning(Struct):
    table: Table
    request: str
    # It is one of `_ASKS`, or "kinds", and is taken of one of `measures`.
    function: str
    measures: list[Column]
    # This is what the rows are grouped by, in SQL.
    group: str


def _alike(columns: Sequence[Column], cue: re.Pattern[str]) -> list[Column]:
    return [column for column in columns if cue.search(folded(column.name))]


def _function(table: Table, text: str) -> tuple[str, list[Column]]:
    """«Сколько» asks for a count of rows, of different values or of pieces, or for a sum of money."""
    function = next(name for name, cue in _ASKS.items() if re.search(cue, text))
    numbers = [one for one in table.of_kind("number") if not _ID.match(folded(one.name))]
    named = [one for one in best_named(numbers, text) if shared(one.name, text)]
    usual = (
        named or _alike(numbers, _PRICE) * bool(_OF_PRICE.search(text)) or _alike(numbers, _MONEY) or numbers
    )
    counted = found[1] if (found := _COUNTED.search(text)) else ""
    is_of_goods = bool(list(values_named(table, counted)))
    if (
        pieces := [one for one in numbers if shared(one.name, counted)]
        or _alike(numbers, _PIECES) * is_of_goods
    ):
        return "sum" if function == "count" else function, pieces
    if function != "count":
        return function * bool(numbers), usual
    if is_of_goods or shared(
        counted, f"{table.file.name} {table.sheet.name} строк записей раз rows entries times"
    ):
        return "count", usual
    if kinds := [one for one in table.columns.values() if shared(one.name, counted)]:
        return "kinds", kinds[:1]
    return "sum" * bool(numbers and (named or _OF_MONEY.search(text))), usual


def _group(table: Table, text: str, function: str) -> str:
    if _BY_MONTH.search(text) and (dates := table.of_kind("date")):
        return f"substr({identifier(dates[0].name)}, 1, 7)"
    named = {column.name: len(values) for column, values in values_named(table, text)}
    texts = [one for one in table.of_kind("text") if named.get(one.name) != 1]
    columns = [one for word in _GROUP.findall(text) for one in texts if shared(one.name, word)]
    columns += _alike(texts, _PERSON) * bool(
        function in ("max", "min") and re.search(r"\b(?:кто|кого|who)\b", text)
    )
    columns += [one for one in texts if one.name in named] * bool(
        re.search(r"\b(?:чем|или|than|or|vs)\b", text)
    )
    return identifier(columns[0].name) if columns and not _OF_PRICE.search(text) else ""


def reckoning_for(request: str, files: Sequence[UserFile]) -> Reckoning | None:
    """Return None if the question is not of this kind. Call it on a worker thread."""
    if not re.search("|".join(_ASKS.values()), text := folded(request)):
        return None
    best = Ranking(request, files).files[:1]
    if (
        not best
        or not has_ending(best[0].name, (*WORKBOOKS, *DELIMITED))
        or not (table := table_in(best[0], request))
    ):
        return None
    (function, measures), conditions = _function(table, text), Conditions(table, request)
    conditions.of_texts()
    # About one row, the model can answer from the row itself.
    counts = (
        sum(value in one.values for value in one.column.values)
        for one in conditions.found
        if one.sign == "IN"
    )
    if not function or len(table.layout.rows) < LEAST_ROWS or min(counts, default=2) < 2:
        return None
    return Reckoning(table, request, function, measures, _group(table, text, function))


def _in_sql(condition: Condition) -> str:
    values = (
        "'" + one.replace("'", "''") + "'" if isinstance(one, str) else str(one) for one in condition.values
    )
    name = identifier(condition.column.name)
    return f"{f'{condition.part}({name})' if condition.part else name} {condition.sign} ({', '.join(values)})"


def _in_words(condition: Condition, words: dict[str, str]) -> str:
    values = (quoted(one) if isinstance(one, str) else f"{one:.15g}" for one in condition.values)
    name = words[condition.part] if condition.part else quoted(condition.column.name)
    return f"{name} {words.get(condition.sign, condition.sign)} " + f" {words['or']} ".join(values)


def _figure(text: str, in_russian: bool) -> str:
    figure = f"{float(text or 0):,.2f}".removesuffix(".00")
    return "**" + (figure.replace(",", "\u00a0").replace(".", ",") if in_russian else figure) + "**"


def _query(
    reckoning: Reckoning, function: str, measure: Column | None, conditions: Sequence[Condition]
) -> str:
    """Each row of its result has labels, if any, then the figure, and then the number of rows taken."""
    name, group = identifier(measure.name) if measure else "", reckoning.group
    figure = {"count": "count(*)", "kinds": f"count(DISTINCT {name})"}.get(function, f"{function}({name})")
    # With `max`, SQLite takes the other columns from the row that has it.
    labels = (
        [group]
        if group
        else [identifier(one.name) for one in reckoning.table.of_kind("text")[:2]]
        * (function in ("max", "min"))
    )
    where = " WHERE " * bool(conditions) + " AND ".join(map(_in_sql, conditions))
    order = {"max": "2 DESC", "min": "2"}.get(reckoning.function, "1")
    return (
        f"SELECT {', '.join([*labels, figure])}, count(*) FROM t1{where}"
        + f" GROUP BY 1 ORDER BY {order}" * bool(group)
    )


async def reckon(interview: Interview, reckoning: Reckoning) -> str:
    """Return the answer, or nothing if the query was refused."""
    table, function, group, request = reckoning.table, reckoning.function, reckoning.group, reckoning.request
    words = {key: pair[is_russian(request)] for key, pair in _WORDS.items()}
    measure = next(iter(reckoning.measures), None)
    if function != "count" and len(reckoning.measures) > 1:
        measure = await chosen_column(
            interview,
            table,
            reckoning.measures,
            "Which column has the figures that this asks about?",
            request,
        )
    conditions = Conditions(table, request)
    conditions.take(_BY_MONTH)
    conditions.of_figures(measure if measure and measure.kind == "number" else None)
    conditions.of_texts()
    conditions.of_dates()
    if unclear := [word for word in conditions.not_understood() if not (group and word in ("чем", "than"))]:
        listed = (", ".join(map(quoted, own)) for own in (unclear, table.layout.names.values()))
        return words["unclear"].format(file=quoted(table.file.name), words=next(listed), columns=next(listed))
    function = "sum" if function in ("max", "min") and group else function
    source = table.file.name + f"#{table.sheet.name}" * bool(table.sheet.name)
    record = await interview.look_up(
        QUERY_TABLES, {"tables": [source], "sql": _query(reckoning, function, measure, conditions.found)}
    )
    if isinstance(record.result.shown, Refusal):
        return ""
    rows = [line.split(JOINT) for line in record.result.text.split("\n")[1:-1]]
    what = f"{words[function]} {quoted(measure.name)}" if measure and function != "count" else words[function]
    where = "; ".join(_in_words(one, words) for one in conditions.found)
    place = quoted(table.file.name) + f" ({quoted(table.sheet.name)})" * bool(table.sheet.name)
    head = f"{what} {words['in']} {place}, " + (f"{words['where']} {where}:" if where else f"{words['all']}:")
    if not (count := sum(int(row[-1]) for row in rows)):
        return f"{head} {words['none']}"
    shown = [
        " — ".join([*map(quoted, row[:-2]), _figure(row[-2].strip(), is_russian(request))]) for row in rows
    ]
    lines = "\n" + "".join(
        f"\n- {line}" for line in (*shown[:MAX_LISTED], *["…"] * (len(shown) > MAX_LISTED))
    )
    remarks = [f"{words['rows']}: {count}.", *[words["unsure"]] * bool(measure and measure.remark)]
    return (
        f"{head}{lines if group else f' {shown[0]}.'}\n\n{' '.join(remarks) * (function != 'count')}".strip()
    )
