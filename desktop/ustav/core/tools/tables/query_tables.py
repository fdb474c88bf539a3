"""`query_tables` runs SQL over sheets and CSV files, so that no model does sums in its head."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from ustav.core.documents.formats import WORKBOOKS, has_ending, is_document
from ustav.core.documents.tables.question import Answer, Query, Source, Spelling
from ustav.core.notices.documents import BadQuery
from ustav.core.notices.notice import Problem, marked
from ustav.core.tools import topics
from ustav.core.tools.effects import Read
from ustav.core.tools.files.access import FileAccess
from ustav.core.tools.needs import AttachedFiles
from ustav.core.tools.results import CallSummary, Done, FileRead, ToolResult
from ustav.core.tools.size_limit import SizeLimit
from ustav.core.tools.tool import Action, Extra, Tool
from ustav.core.workspace.files import size_of
from ustav.core.workspace.own_process import run_job

_WITH_SHEET = re.compile(r"(?i)(.+\.(?:xl\w\w?|ods))\s*[#!:\[/]\s*(.+?)\]?")


class QueryArguments(Struct):
    tables: Annotated[
        list[str],
        Meta(min_length=1, max_length=24, description="Paths, or book.xlsx#Sheet. They are t1, t2…"),
    ]
    sql: Annotated[str, Meta(min_length=1, max_length=20_000, description='SELECT sum("Price") FROM t1')]
    decimal: Literal["", ".", ","] = ""
    first: Literal["", "day", "month"] = ""

    @staticmethod
    def as_meant(given: dict[str, Any]) -> dict[str, Any]:
        names = {"tables": ("table", "file_path", "path", "files"), "sql": ("query",)}
        return {
            name: given[other] for name, others in names.items() for other in others if other in given
        } | given


class TableQueried(CallSummary, tag="table_queried"):
    says = marked("Calculated from")
    icon = "sigma"


def prepare(arguments: QueryArguments, files: FileAccess, attached: AttachedFiles) -> Action:
    sources, directories = [], list[Path]()
    for typed in arguments.tables:
        found = None if os.path.lexists(files.workspace.absolute(typed)) else _WITH_SHEET.fullmatch(typed)
        path = (location := files.named_file(found[1] if found else typed, attached)).path
        size_of(path)
        if is_document(path.name) and not has_ending(path.name, WORKBOOKS):
            raise Problem(BadQuery(detail=f"{typed} is neither a workbook nor a CSV file."))
        sources.append(Source(path, files.workspace.for_model(path), found[2] if found else ""))
        directories += (location.entry.parent, path.parent)

    def run(limit: SizeLimit) -> ToolResult:
        query = Query(sources, arguments.sql, Spelling(arguments.decimal, arguments.first))
        answer = run_job("query", query, Answer, files.stop)
        notes = "".join(
            SizeLimit(limit.lines // 2, limit.size // 2).fit(f"{one} " for one in answer.notes)[0]
        ).strip()
        kept, more = limit.less(notes).fit(f"{line}\n" for line in answer.lines)
        rest = f"Only the first {len(kept) - 1} rows are shown. " * (more or answer.has_more)
        summary = TableQueried(
            subject=", ".join(dict.fromkeys(one.name for one in sources)), detail=arguments.sql
        )
        # The rules for these files come with the result, and the model has seen none of their lines.
        reads = tuple(FileRead(one.path, end_line=0) for one in sources)
        return ToolResult(f"{''.join(kept)}[{rest}{notes}]", Done(summary), reads)

    return Action((Read(tuple(dict.fromkeys(directories))),), run)


QUERY_TABLES = Tool(
    "query_tables",
    marked("Calculate over tables"),
    "Run SQLite SELECT over sheets and CSV files. Use it for every sum, count or comparison. "
    "Columns are named by their headings, and dates are YYYY-MM-DD.",
    prepare,
    for_small_models=True,
    topic=topics.TABLES,
    # The error about an ambiguous value names these.
    extras=(Extra(re.compile("(?!)"), arguments=("decimal", "first")),),
)
