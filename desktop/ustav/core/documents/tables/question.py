"""These pass between the tool that queries tables and the process that does the work."""

from pathlib import Path

from msgspec import Struct


class Source(Struct):
    path: Path
    # The model calls the file so.
    name: str
    sheet: str


class Spelling(Struct, frozen=True):
    """The user may have said how to read what is ambiguous."""

    decimal: str = ""
    first: str = ""


class Query(Struct):
    sources: list[Source]
    sql: str
    spelling: Spelling


class Answer(Struct):
    # The first has the names of the columns.
    lines: list[str]
    has_more: bool
    notes: list[str]
