"""A small model is given a short passage of a file to rewrite, and its result is turned into calls."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from ustav.core.chat.guide.cues import CLAUSE
from ustav.core.chat.guide.ranking import Ranking, UserFile, spans, words_of
from ustav.core.chat.guide.sheet_lines import heading_of, sheet_start
from ustav.core.documents.formats import DELIMITED, EXCEL, WORD, has_ending
from ustav.core.documents.model import JOINT
from ustav.core.workspace.words import folded

# Two cores write about 30 letters of Russian a second.
SHORT_LETTERS, WIDE_LETTERS, LONGEST_LETTERS = 500, 1000, 2500
MAX_PLACES, LIST_END_LINES, NEAR_LINES = 6, 5, 3
_CODE = (".py", ".js", ".ts", ".java", ".kt", ".c", ".cpp", ".cs", ".go", ".rs", ".php", ".rb", ".sh", ".sql")
_SECTION = re.compile(r"(?:раздел|глав)\w* (?:об? |про )?\W?(\w+)|(\w+)\W? section")
_TOTAL = re.compile(r"(?i)^\W*(?:итого|всего|total)\b")


def is_code(file: UserFile) -> bool:
    return file.name.lower().endswith(_CODE)


def letters(file: UserFile, places: Sequence[int]) -> int:
    return sum(len(file.lines[place]) + 1 for place in places)


def to_change(file: UserFile, ranking: Ranking, is_wide: bool) -> list[list[int]]:
    """Give the places of the lines to show: with their surroundings and, for a second try, bare."""
    whole, best = list(range(len(file.lines))), ranking.best_lines(file.lines, MAX_PLACES)
    heading = [0] * has_ending(file.name, DELIMITED)
    if has_ending(file.name, EXCEL) and best:
        rows = [
            n for n in best if sheet_start(file.lines, n) == sheet_start(file.lines, best[0]) != n
        ] or best
        tries = [sorted({heading_of(file.lines, rows[0]), *some}) for some in (rows, rows[:1])]
    elif is_code(file):
        tries = [sorted({n for place in best[:1] for n in _block_at(file.lines, place)}), whole]
        tries = tries[::-1] if letters(file, whole) <= SHORT_LETTERS // 2 else tries
    elif letters(file, whole) <= (WIDE_LETTERS if is_wide else SHORT_LETTERS) or not best:
        tries = [whole, sorted({*heading, *best}) if best else []]
    else:
        near = {
            n for place in best[:2] for n in whole[max(0, place - 1) : place + 2] if len(file.lines[n]) < 80
        }
        tries = [sorted({*heading, *best, *near}), sorted({*heading, best[0]}), whole]
    return _usable(file, tries)


def clause_named(file: UserFile, request: str) -> int | None:
    if not (found := CLAUSE.search(request)):
        return None
    return next(
        (n for n, line in enumerate(file.lines) if re.match(rf"{re.escape(found[1])}\.?\s", line)), None
    )


def _end_of_clauses(file: UserFile, ranking: Ranking, request: str) -> list[int]:
    """In a Word file, a new line goes after the clause, the section or the table that is named."""
    lines, asked = file.lines, request.partition(": ")[0]
    body = [n for n, line in enumerate(lines) if line.strip(" |") and not line.startswith("[")]
    rows = [n for n in body if JOINT in lines[n]]
    best = next(iter(ranking.best_lines(lines, 1)), None)
    if rows and (re.search(r"(?i)таблиц|спецификац|строк|позици|table|row", asked) or best in rows):
        first = (
            best
            if best in rows and best is not None
            else max(spans(rows), key=lambda span: span[1] - span[0])[0]
        )
        start, end = next(span for span in spans(rows) if span[0] <= first < span[1])
        return sorted({start, *[n for n in range(start, end) if not _TOTAL.search(lines[n])][-2:]})
    numbered = [n for n in body if re.match(r"\d+(?:\.\d+)*\.?\s", lines[n])]
    titles = [n for n in numbered if re.match(r"\d+\.?\s.{,60}$", lines[n])]
    around = _SECTION.search(folded(asked))
    words = words_of(around[1] or around[2]) if around else []
    section = next((n for n in titles if any(word.search(folded(lines[n])) for word in words)), None)
    place = clause_named(file, request)
    if (place := section if place is None else place) is not None:
        inner = lines[place].split()[0].rstrip(".") + "."
        return [n for n in numbered if n == place or (n > place and lines[n].startswith(inner))][-2:]
    return (numbered if numbered and re.search(r"(?i)пункт|clause", asked) else body or [0])[-2:]


def to_add_to(file: UserFile, ranking: Ranking, request: str) -> list[list[int]]:
    """Show a long list by its heading and its last lines, or by those of the section that is named."""
    if has_ending(file.name, WORD):
        return _usable(file, [places := _end_of_clauses(file, ranking, request), places[-1:]])
    whole = list(range(len(file.lines)))
    headings = [n for n in whole if re.match(r"#+ |\S.{0,40}:$", file.lines[n])]
    named = ranking.best_lines([file.lines[n] for n in headings], 1) if len(headings) > 1 else []
    start = headings[named[0]] if named else 0
    end = next((n for n in headings if n > start > 0), len(whole))
    while end > start + 1 and not file.lines[end - 1].strip():
        end -= 1
    ending = sorted({start, *whole[max(start, end - LIST_END_LINES) : end]})
    is_short = letters(file, whole) <= SHORT_LETTERS and not start
    return _usable(file, [whole, ending] if is_short or file.name.endswith(".json") else [ending, whole])


def _usable(file: UserFile, tries: list[list[int]]) -> list[list[int]]:
    # The reply is in a fence, so a line of one cannot be part of it.
    bare = (tuple(n for n in places if not file.lines[n].lstrip().startswith("```")) for places in tries)
    usable = [list(places) for places in dict.fromkeys(bare) if 0 < letters(file, places) <= LONGEST_LETTERS]
    return (usable * 2)[:2]


def _block_at(lines: Sequence[str], place: int) -> range:
    """Return the function, or other block with no indent, that holds this line."""
    starts = [n for n, line in enumerate(lines) if line[:1].strip() and (not n or not lines[n - 1].strip())]
    start = max((n for n in starts if n <= place), default=0)
    end = min((n for n in starts if n > place), default=len(lines))
    while end > start + 1 and not lines[end - 1].strip():
        end -= 1
    return range(start, end)


def put_back(lines: Sequence[str], places: Sequence[int], new: Sequence[str]) -> list[str]:
    """Return the file's lines with those at these places rewritten. What lies between them stays."""
    becomes = [[lines[place]] for place in places]
    opcodes = SequenceMatcher(None, [lines[place] for place in places], new, autojunk=False).get_opcodes()
    for tag, start, end, new_start, new_end in opcodes:
        given = list(new[new_start:new_end])
        if tag == "insert":
            is_first = start == 0
            becomes[max(0, start - 1)] = given + becomes[0] if is_first else becomes[start - 1] + given
        elif tag != "equal":
            becomes[start:end] = [given[n : n + 1] for n in range(end - start)]
            becomes[end - 1] += given[end - start :]
    rewritten = dict(zip(places, becomes, strict=True))
    return [line for place, old in enumerate(lines) for line in rewritten.get(place, [old])]


def replacements(name: str, old: Sequence[str], new: Sequence[str]) -> list[dict[str, object]]:
    """Return the arguments of the `replace` calls that turn these lines into those."""
    calls: list[dict[str, object]] = []
    lines = list(old)
    groups = SequenceMatcher(None, old, new, autojunk=False).get_grouped_opcodes(NEAR_LINES)
    for group in reversed(list(groups)):
        first, last = (next(op for op in ops if op[0] != "equal") for ops in (group, group[::-1]))
        start, end, given = first[1], last[2], list(new[first[3] : last[4]])
        text = "\n".join(lines)
        while not (given and (was := "\n".join(lines[start:end])).strip() and text.count(was) == 1):
            if start == 0 and end == len(lines):
                was = text
                break
            if start:
                given.insert(0, lines[start := start - 1])
            else:
                given.append(lines[end])
                end += 1
        calls.append({"path": name, "old_string": was, "new_string": "\n".join(given)})
        lines[start:end] = given
    return calls
