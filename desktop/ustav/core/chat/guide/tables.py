"""A request speaks of a table's sheet, its columns and its rows by their words."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from msgspec import Struct

from ustav.core.chat.guide.interview import Interview
from ustav.core.chat.guide.ranking import UserFile, words_of
from ustav.core.documents.excel.book import Sheet
from ustav.core.documents.excel.text import open_book
from ustav.core.documents.tables.columns import Column, columns_of
from ustav.core.documents.tables.layout import Layout, layout_of
from ustav.core.documents.tables.question import Spelling
from ustav.core.notices.notice import Problem
from ustav.core.rules.blocks import defused
from ustav.core.workspace.files import read_bytes
from ustav.core.workspace.words import folded

MAX_VALUES, MAX_VALUE_WORDS = 3000, 8
NOT = r"(?<!\w)(?:не (?:был\w* )?|не|un|(?:not|never|\w+n['’]t) (?:yet |been )*)"
_YES, _NO = ("да", "yes", "true"), ("нет", "no", "false")


class Table(Struct):
    file: UserFile
    sheet: Sheet
    layout: Layout
    # Each is under its number in the sheet.
    columns: dict[int, Column]

    def of_kind(self, kind: str) -> list[Column]:
        return [column for column in self.columns.values() if column.kind == kind]


def shared(words: str, text: str) -> int:
    """Count the words of a name that a text has, in any form."""
    return sum(bool(word.search(folded(text))) for word in words_of(words))


def table_in(file: UserFile, request: str) -> Table | None:
    """Return the sheet that the request speaks of most. Call it on a worker thread."""
    with suppress(Problem):
        book, tables = open_book(read_bytes(file.path), file.path), []
        for sheet in (sheet for sheet in book.sheets if not sheet.is_hidden):
            if (layout := layout_of(sheet)).heading and layout.rows:
                columns = columns_of(sheet, layout, book.is_1904, Spelling())
                tables.append(Table(file, sheet, layout, dict(zip(layout.names, columns, strict=True))))
        return max(tables, key=lambda table: _likeness(table, request), default=None)
    return None


def _likeness(table: Table, request: str) -> int:
    names = " ".join(table.layout.names.values())
    return (
        3 * shared(table.sheet.name, request)
        + shared(names, request)
        + len(list(values_named(table, request)))
    )


def values_named(table: Table, text: str) -> Iterator[tuple[Column, list[str]]]:
    """Give the texts of each column that are spoken of. A word counts for the column that it suits best."""
    plain, found = folded(text), []
    for column in table.of_kind("text"):
        values = [one for one in dict.fromkeys(column.values) if isinstance(one, str)][:MAX_VALUES]
        if {folded(one) for one in values} <= {*_YES, *_NO}:
            if shared(column.name, plain) or _is_denied(column.name, plain):
                wanted = _NO if _is_denied(column.name, plain) else _YES
                yield column, [one for one in values if folded(one) in wanted]
            continue
        scored = [(_words_met(one, plain), one) for one in values if len(one.split()) <= MAX_VALUE_WORDS]
        # «Стол» is not «стол-книга» if there is a plain one, and «гигиена» is both of its kinds.
        best = [
            (met, one) for met, one in scored if met and not any(met < other for other, _ in scored if other)
        ]
        whole = {met for met, one in best if len(met) == len(words_of(one))}
        if best := [(met, one) for met, one in best if met not in whole or len(met) == len(words_of(one))]:
            found.append((column, best, bool(whole)))
    taken: set[str] = set()
    for column, best, _ in sorted(found, key=lambda one: not one[2]):
        if own := [one for met, one in best if not met <= taken]:
            yield column, own
        taken.update(*(met for met, _ in best))


def _is_denied(words: str, text: str) -> bool:
    return any(re.search(NOT + word.pattern.removeprefix(r"(?<![^\W_])"), text) for word in words_of(words))


def _words_met(value: str, text: str) -> frozenset[str]:
    bare = re.sub(f"^{NOT}(?=\\w{{4}})", "", folded(value))
    if _is_denied(bare, text):
        return frozenset([bare] * (bare != folded(value)))
    return frozenset(
        found[0] for word in words_of(value) if folded(value)[:3] != "не " and (found := word.search(text))
    )


def best_named(columns: Sequence[Column], request: str) -> list[Column]:
    """Return those whose names the request has most of, which is all of them if it has none."""
    scores = [(count := shared(one.name, request), count and -len(words_of(one.name))) for one in columns]
    return [one for one, score in zip(columns, scores, strict=True) if score == max(scores)]


async def chosen_column(
    interview: Interview, table: Table, among: Sequence[Column], ask: str, request: str
) -> Column:
    names = [column.name for column in among]
    material = defused(f"The columns of {table.file.name}:\n" + "\n".join(names))
    name = await interview.choose(f"{ask} Reply with its name.", names, request, material, (table.file.path,))
    return among[names.index(name)]
