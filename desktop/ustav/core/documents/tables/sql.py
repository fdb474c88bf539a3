"""SQLite is made to only read, to count money exactly, and to compare Russian words as a person does."""

import re
import sqlite3
from collections.abc import Collection
from decimal import Decimal
from functools import lru_cache

from ustav.core.documents.excel.number_formats import exact
from ustav.core.documents.excel.typed_values import typed_dates
from ustav.core.workspace.words import folded

MAX_VALUE_BYTES = 1_000_000
_ALLOWED = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
_TOKEN = re.compile(
    r"""(?P<text>'(?:[^']|'')*')|(?P<remark>--[^\n]*|/\*.*?\*/)"""
    r"""|"(?P<double>(?:[^"]|"")*)"|`(?P<ticks>(?:[^`]|``)*)`|\[(?P<square>[^\]]*)\]|(?P<word>[^\W\d]\w*)|(?P<slash>/)""",
    re.DOTALL,
)
_BEFORE_A_VALUE = re.compile(r"""(?i)(?:[=<>]|\blike|\bin\s*\((?:\s*(?:"[^"]*"|'[^']*')\s*,)*)\s*$""")
_DATE_PARTS = {"year": slice(0, 4), "month": slice(5, 7), "day": slice(8, 10)}


class NotANumberError(Exception):
    pass


def key_of(text: str) -> str:
    return " ".join(folded(text).replace("_", " ").split())


def identifier(name: str) -> str:
    """In double quotes, SQLite would take a misspelt name for a text, and sum it as 0."""
    return "`" + name.replace("`", "``") + "`"


def as_meant(sql: str, names: Collection[str]) -> str:
    known = {key_of(name): name for name in names}

    def meant(token: re.Match[str]) -> str:
        kind = token.lastgroup or ""
        if re.fullmatch(r"'\d\d?\.\d\d\.\d{4}'", token[0]) and (dates := typed_dates(token[0][1:-1])):
            return f"'{dates['day'].date()}'"
        if kind in ("text", "remark", "slash"):
            return "*1.0/" if kind == "slash" else token[0]  # 7/2 is not 3.
        text = token[kind].replace('""', '"') if kind == "double" else token[kind].replace("``", "`")
        name = text if text in names else known.get(key_of(text))
        if kind == "word":  # SQLite itself ignores the case of Latin letters.
            return identifier(name) if name and (not text.isascii() or "_" in text) else text
        if not name and kind == "double" and _BEFORE_A_VALUE.search(sql, 0, token.start()):
            return "'" + text.replace("'", "''") + "'"
        return identifier(name or text)

    return _TOKEN.sub(meant, re.sub(r"(?i)^\s*```(?:sql)?|```\s*$|(?<=\s)i(?=like\s)", "", sql))


@lru_cache(maxsize=100)
def _like_pattern(pattern: str, escape: str) -> re.Pattern[str]:
    tokens = re.findall(f"{re.escape(escape)}.|." if escape else ".", folded(pattern), re.DOTALL)
    runs = "".join({"%": "\0", "_": "."}.get(one) or re.escape(one[-1]) for one in tokens).split("\0")
    # Each run is taken where it is first found, so that many signs of per cent cost no time.
    middle = "".join(f"(?>.*?{run})" for run in runs[1:-1])
    return re.compile(runs[0] + middle + f".*{runs[-1]}" * (len(runs) > 1), re.DOTALL)


def _like(pattern: object, text: object, escape: str = "") -> bool | None:
    if pattern is None or text is None:
        return None
    return bool(_like_pattern(str(pattern), escape).fullmatch(folded(str(text))))


def _in_order(one: str, other: str) -> int:
    one, other = folded(one), folded(other)
    return (one > other) - (one < other)


def _in_time(one: str, other: str) -> int:
    """A day takes in all of its hours, so `<= '2026-05-31'` holds for the noon of that day."""
    length = min(len(one), len(other))
    return _in_order(one[:length], other[:length])


def connect(faults: list[str]) -> sqlite3.Connection:
    """SQLite keeps the error of a function to itself, so that is put into `faults`."""

    class Sum:
        def __init__(self) -> None:
            self.total, self.count = Decimal(0), 0

        def step(self, value: object, sign: int = 1) -> None:
            if isinstance(value, str):
                faults.append(f'"{value[:60]}" is a text, and cannot be added up.')
                raise NotANumberError
            if isinstance(value, int | float):
                self.total, self.count = self.total + sign * exact(value), self.count + sign

        def inverse(self, value: object) -> None:
            self.step(value, -1)

        def value(self) -> float | None:
            return float(self.total) if self.count else None

        def finalize(self) -> float | None:
            return self.value()

    class Average(Sum):
        def value(self) -> float | None:
            return float(self.total / self.count) if self.count else None

    connection = sqlite3.connect(":memory:")
    connection.execute("PRAGMA temp_store = MEMORY")
    connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
    connection.create_collation("of_text", _in_order)
    connection.create_collation("of_date", _in_time)
    for name, kind in (("sum", Sum), ("total", Sum), ("avg", Average)):
        connection.create_window_function(name, 1, kind)
    for count in (2, 3):
        connection.create_function("like", count, _like)
    for name in ("lower", "upper"):
        connection.create_function(
            name, 1, lambda text, name=name: getattr(text, name)() if isinstance(text, str) else text
        )
    for name, part in _DATE_PARTS.items():
        connection.create_function(name, 1, lambda date, part=part: int(date[part]) if date else None)
    return connection


def make_read_only(connection: sqlite3.Connection, used: set[tuple[str, str]]) -> None:
    """Each table and column that a query reads is put into `used`."""

    def judge(action: int, table: str | None, column: str | None, *_: object) -> int:
        if action == sqlite3.SQLITE_READ:
            used.add((table or "", column or ""))
        return sqlite3.SQLITE_OK if action in _ALLOWED else sqlite3.SQLITE_DENY

    connection.set_authorizer(judge)
