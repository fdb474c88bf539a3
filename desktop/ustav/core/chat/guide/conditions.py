"""The conditions that a sentence sets on a table's rows are found here, and the words that are left over."""

import re
from datetime import date, timedelta

from msgspec import Struct

from ustav.core.chat.guide.cues import FILE_NAME
from ustav.core.chat.guide.ranking import words_of
from ustav.core.chat.guide.tables import NOT, Table, best_named, shared, values_named
from ustav.core.documents.tables.columns import Column
from ustav.core.workspace.words import folded

_RUSSIAN_MONTHS = "январ феврал март апрел ма(?=[йяе]) июн июл август сентябр октябр ноябр декабр"
_ENGLISH_MONTHS = (
    r"january february march april may(?!.(?:i|we)\b) june july august september october november december"
)
_MONTHS = [
    rf"\b(?:{ru}[ьйяеа]?|{en})\b"
    for ru, en in zip(_RUSSIAN_MONTHS.split(), _ENGLISH_MONTHS.split(), strict=True)
]
_MONTH = "(?:" + "|".join(_MONTHS) + ")"
_ONE_MONTH = re.compile(rf"(?<!\bс )(?<!from ){_MONTH}")
_SPAN = re.compile(rf"\b(?:с|from|between) ({_MONTH}) (?:по|to|and|through) ({_MONTH})")
_QUARTER = re.compile(
    r"\b(?:(перв|1|first)|(втор|2|second)|(трет|3|third)"
    r"|(четверт|4|fourth))-?[а-я]{0,3} (?:квартал|quarter)\w*"
)
_RECENT = re.compile(r"\b(?:(?:эт|текущ|this)|(прошл|last))\w* (?:(год|year)|месяц|month)\w*")
_YEAR = re.compile(r"(?<!\bот )(?<!\bдо )(?<![\d.])\b(20[0-4]\d)\b(?! ?(?:руб|₽|\.\d))(?: г(?:од\w*|\.))?")
_COMPARED = re.compile(
    r"\b(?P<not>не |not? )?(?:(?P<more>больше|более|свыше|выше|дороже|over|above|more than)"
    r"|меньше|менее|ниже|дешевле|under|below|less than) (?:чем )?(?:на )?\$?"
    r"(?P<number>\d+(?:[ ,]\d{3})*(?:[.,]\d\d?)?)(?: ?(?P<thousands>тыс\w*"
    r"|k\b)| ?(?P<millions>млн|миллион\w*|million))?"
)
_EXCEPT = re.compile(
    r"\b(?P<word>кроме|без|за исключением|исключая|не (?:в"
    r"|у|по|на)|except(?: for)?|excluding|without|other than"
    r"|not (?:in|for|on)) (?:the )?(?P<what>[\w-]+(?: (?:и|and) [\w-]+)*)"
)
# These turn a question into another, so none may be left over.
_TELLING = re.compile(
    r"\b(?:\d[\d.]*|не|нет|без|кроме|до|после|чем|нулев\w+|перв\w+|последн\w+|прошл\w+|вчера|сегодня|недел\w+|полугод\w+|квартал\w*"
    r"|not?|never|\w+n['’]t|yet to|except|since|before|after"
    r"|than|zero|first|last|recent|latest|yesterday|today|week)\b"
)
_AFTER_PREPOSITION = re.compile(
    r"\b(?:во?|у|за|на|по|для|со?|от|из|in|at|for|on|by|from"
    r"|with|of|to) (?:(?:the|our|my|all) )?([^\W\d]{3,})"
)
_IDLE = re.compile(
    r"как|скольк|сумм|средн|итог|таблиц|файл|лист|столб|колон|строк|excel|эксел|все|нас|наш|руб|кажд|общ|данн|спис|склад|налич|врем|целом"
    r"|total|sum|average|table|file|sheet|column|row|list|each|stock|date|far|цен|price|товар|позици|item|the|all"
)


class Condition(Struct, frozen=True):
    column: Column
    # It is "month" or "year" for a part of a date.
    part: str
    # It is IN, NOT IN, or a sign of comparison.
    sign: str
    values: list[str] | list[int] | list[float]


class Conditions:
    """Each thing that is understood is taken out of `rest`."""

    def __init__(self, table: Table, sentence: str) -> None:
        self._table, self._sentence = table, sentence
        self.rest = folded(FILE_NAME.sub(" ", sentence))
        self.found: list[Condition] = []

    def take(self, pattern: re.Pattern[str]) -> list[re.Match[str]]:
        found = list(pattern.finditer(self.rest))
        self.rest = pattern.sub("·", self.rest)
        return found

    def of_texts(self) -> None:
        for clause in _EXCEPT.finditer(self.rest):
            if named := list(values_named(self._table, clause["what"])):
                self.rest = self.rest.replace(clause[0], "·", 1)
                self._note(named, "NOT IN")
        # The file's name is no condition.
        self._note(
            list(values_named(self._table, self.rest.replace(folded(self._table.file.path.stem), " "))), "IN"
        )

    def _note(self, named: list[tuple[Column, list[str]]], sign: str) -> None:
        for column, values in named:
            self.found.append(Condition(column, "", sign, values))
            for value in (*values, column.name):
                for word in (*words_of(re.sub("^(?:не |un)", "", folded(value))), *words_of(value)):
                    body = word.pattern.removeprefix(r"(?<![^\W_])")
                    self.rest = re.sub(rf"(?:{NOT}|\b){body}\w*", "·", self.rest)

    def of_dates(self) -> None:
        if not (dates := best_named(self._table.of_kind("date"), self.rest)):
            return
        months, years = list[int](), list[int]()
        for span in self.take(_SPAN):
            first, last = _month_in(span[1]), _month_in(span[2])
            months += ((first + n - 1) % 12 + 1 for n in range((last - first) % 12 + 1))
        for quarter in self.take(_QUARTER):
            months += range(3 * (quarter.lastindex or 1) - 2, 3 * (quarter.lastindex or 1) + 1)
        for recent in self.take(_RECENT):
            start = date.today().replace(month=1 if recent[2] else date.today().month, day=1)
            day = start - timedelta(days=bool(recent[1]))
            years, months = [*years, day.year], months + [day.month] * (not recent[2])
        months += (_month_in(one[0]) for one in self.take(_ONE_MONTH))
        years += (int(one[1]) for one in self.take(_YEAR))
        self.found += (
            Condition(dates[0], part, "IN", own) for part, own in (("month", months), ("year", years)) if own
        )

    def of_figures(self, usual: Column | None) -> None:
        for found in _COMPARED.finditer(text := self.rest):
            before = " ".join(text[: found.start()].split()[-1:])
            named = [one for one in self._table.of_kind("number") if shared(one.name, before)]
            if column := named[0] if named else usual:
                limit = float(re.sub(r"[ ,](?=\d{3})", "", found["number"]).replace(",", "."))
                limit *= 1000 ** (bool(found["thousands"]) + 2 * bool(found["millions"]))
                sign = (("<", ">"), (">=", "<="))[bool(found["not"])][bool(found["more"])]
                self.found.append(Condition(column, "", sign, [limit]))
                self.rest = self.rest.replace(found[0], "·", 1)

    def is_known(self, word: str) -> bool:
        names = " ".join((self._table.file.name, self._table.sheet.name, *self._table.layout.names.values()))
        return bool(_IDLE.match(word) or shared(word, names) or not words_of(word))

    def not_understood(self) -> list[str]:
        """Return the words that would narrow the rows, and have not."""
        names = map(folded, re.findall(r"(?<=\w )[A-ZА-ЯЁ][a-zа-яё]{2,}", self._sentence))
        words = (*_AFTER_PREPOSITION.findall(self.rest), *(name for name in names if name in self.rest))
        return list(
            dict.fromkeys((*_TELLING.findall(self.rest), *(one for one in words if not self.is_known(one))))
        )


def _month_in(text: str) -> int:
    return next(n for n, pattern in enumerate(_MONTHS, 1) if re.search(pattern, text))
