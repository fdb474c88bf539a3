"""A small model seldom looks for a file by itself, so the passages that match a message best go with it."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress

from ustav.core.chat.guide.ranking import Ranking, UserFile, spans
from ustav.core.documents.formats import is_document
from ustav.core.history.entries import CallRecord, Entry, in_view
from ustav.core.models.messages import ToolCall
from ustav.core.notices.notice import Problem
from ustav.core.tools.files.read_file import READ_FILE
from ustav.core.workspace.files import digest, read_bytes

# Two cores read about 60 letters of Russian a second.
BUDGET_LETTERS, WHOLE_LETTERS, NEIGHBOUR_LETTERS = 2400, 1200, 200
MAX_FILES, MAX_PASSAGES, OPENING_LINES = 4, 3, 10
LEAST_SHARE = 0.4
_NAME = re.compile(r"(?<=[\w:,;|][ «])[A-ZА-ЯЁ][a-zа-яё]{3,}")


def likely_reads(
    ranking: Ranking, history: Sequence[Entry], others: Sequence[UserFile] = ()
) -> list[ToolCall]:
    """The `others` are searched for the names in the best passage, as a firm's phone is in another file."""
    readable = [file for file in ranking.files if any(file.lines)]
    least = LEAST_SHARE * ranking.scores[readable[0].name] if readable else 0
    best = [file for file in readable[:MAX_FILES] if ranking.scores[file.name] >= least]
    pages = [(file, span) for file in best for span in passages(file, ranking)]
    pages += _one_step_on(best, ranking, [file for file in others if file not in best])
    calls, left = [], BUDGET_LETTERS
    for file, (start, end) in pages:
        if (size := sum(map(len, file.lines[start:end]))) <= left:
            left -= size
            calls += [read_call(file, start, end)] * (not _is_in_view(file, start, history))
    return calls


def _one_step_on(
    best: Sequence[UserFile], ranking: Ranking, others: Sequence[UserFile]
) -> list[tuple[UserFile, tuple[int, int]]]:
    lines = (file.lines[place] for file in best[:2] for place in ranking.best_lines(file.lines, 1))
    names = " ".join(name for line in lines for name in _NAME.findall(line))
    if not names or not others or not (found := Ranking(names, others)).files:
        return []
    places = found.best_lines((file := found.files[0]).lines, 2)
    return [(file, span) for span in spans([0, *places])] if places else []


def read_call(file: UserFile, start: int, end: int) -> ToolCall:
    page = {} if end - start >= len(file.lines) else {"offset": start, "limit": end - start}
    return ToolCall(file.name, READ_FILE.name, json.dumps({"path": file.name} | page, ensure_ascii=False))


def passages(file: UserFile, ranking: Ranking) -> list[tuple[int, int]]:
    """Give all of a short file. Of a long one give the first line, and the best with their neighbours."""
    if sum(map(len, lines := file.lines)) <= WHOLE_LETTERS:
        return [(0, len(lines))]
    best = ranking.best_lines(lines, MAX_PASSAGES)
    near = {0, *(place + step for place in best for step in (-1, 1))} if best else range(OPENING_LINES)
    return spans([*best, *(n for n in near if 0 <= n < len(lines) and len(lines[n]) < NEIGHBOUR_LETTERS)])


def _is_in_view(file: UserFile, start: int, history: Sequence[Entry]) -> bool:
    reads = (
        read for entry in in_view(history) if isinstance(entry, CallRecord) for read in entry.result.reads
    )
    same = [read for read in reads if (read.path, read.first_line) == (file.path, start)]
    with suppress(Problem):
        return bool(same) and not is_document(file.name) and same[-1].digest == digest(read_bytes(file.path))
    return False
