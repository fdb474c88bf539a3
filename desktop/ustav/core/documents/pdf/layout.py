"""A PDF file has words at places, and no lines or tables. They are put together as the eye would."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from msgspec import Struct

from ustav.core.documents.model import BAR, JOINT

# These are in heights of a line.
WIDEST_SPACE, SAME_LINE, TABLE_GAP = 0.9, 0.45, 4
PROSE_WORDS, PROSE_LINES = 5, 4


class Phrase(Struct, gc=False):
    """`middle` grows down the page."""

    text: str
    left: float
    right: float
    middle: float
    height: float
    # This is its place in the order in which the page is drawn.
    order: int = 0
    # It is a whole row of a ruled table.
    is_row: bool = False


def _is_level(one: Phrase, other: Phrase) -> bool:
    return abs(one.middle - other.middle) <= SAME_LINE * max(one.height, other.height)


def _gap(one: Phrase, other: Phrase) -> float:
    return max(one.left, other.left) - min(one.right, other.right)


def is_raised(one: Phrase, before: Phrase) -> bool:
    return one.height < 0.8 * before.height and one.middle < before.middle - 0.1 * before.height


def phrases_of(words: Sequence[Phrase]) -> list[Phrase]:
    """Join the words that are drawn one after another with no more than a space between them."""
    phrases: list[Phrase] = []
    for word in words:
        last = phrases[-1] if phrases else None
        if last and _is_level(last, word) and _gap(last, word) < WIDEST_SPACE * max(last.height, word.height):
            is_close = _gap(last, word) < 0.15 * last.height
            last.text += f"{' ' * (not is_close)}^({word.text})" if is_raised(word, last) else f" {word.text}"
            last.left, last.right = min(last.left, word.left), max(last.right, word.right)
        else:
            word.order = len(phrases)
            phrases.append(word)
    return phrases


def _rows(phrases: Sequence[Phrase]) -> list[list[Phrase]]:
    rows: list[list[Phrase]] = []
    for phrase in phrases:
        if rows and _is_level(rows[-1][0], phrase):
            rows[-1].append(phrase)
        else:
            rows.append([phrase])
    return [sorted(row, key=lambda phrase: phrase.left) for row in rows]


def in_reading_order(phrases: Sequence[Phrase]) -> list[list[Phrase]]:
    return _rows(sorted(phrases, key=lambda phrase: phrase.middle))


def _is_in_columns(rows: Sequence[Sequence[Phrase]]) -> bool:
    """Prose in two columns is drawn a column at a time, and has to be read so."""
    long = ([phrase for phrase in row if phrase.text.count(" ") >= PROSE_WORDS - 1] for row in rows)
    return (
        sum(any(abs(a.order - b.order) >= PROSE_LINES for a, b in pairwise(row)) for row in long)
        >= PROSE_LINES
    )


def lines_of(phrases: Sequence[Phrase]) -> Iterator[str]:
    rows = in_reading_order(phrases)
    if _is_in_columns(rows):
        rows = _rows(phrases)
    table: list[list[Phrase]] = []
    for row in map(_without_wide_spaces, rows):
        is_near = table and 0 < row[0].middle - table[-1][0].middle < TABLE_GAP * row[0].height
        # The second line of a cell stands alone, and keeps within its column.
        if table and not (is_near and not row[0].is_row and (len(row) > 1 or _fits(row[0], table))):
            yield from _table(table)
            table = []
        if table or len(row) > 1:
            table.append(row)
        else:
            yield row[0].text
    yield from _table(table)


def _without_wide_spaces(row: list[Phrase]) -> list[Phrase]:
    """A clause's number stands apart from its text, as the words of a stretched line do."""
    gaps = [_gap(a, b) for a, b in pairwise(row)]
    is_stretched = (
        len(row) > 4
        and max(gaps) - min(gaps) < 0.15 * row[0].height
        and not any(p.text[0].isdigit() for p in row)
    )
    is_clause = (
        len(row) == 2
        and len(row[0].text) < 9
        and row[0].text[-1] in ".)•–-\uf0b7"
        and gaps[0] < 3 * row[0].height
    )
    if not (is_stretched or is_clause):
        return row
    return [Phrase(" ".join(p.text for p in row), row[0].left, row[-1].right, row[0].middle, row[0].height)]


def _fits(phrase: Phrase, table: Sequence[Sequence[Phrase]]) -> bool:
    return sum(_gap(phrase, one) < 0 for one in max(table, key=len)) <= 1


def _columns(rows: Sequence[Sequence[Phrase]]) -> list[Phrase]:
    """A column is the stretch of the page that its cells cover. A cell across two does not join them."""
    columns: list[Phrase] = []
    for row in sorted(rows, key=len, reverse=True):
        for phrase in row:
            under = [column for column in columns if _gap(column, phrase) < 0]
            if not under:
                columns.append(Phrase("", phrase.left, phrase.right, 0, 0))
            elif len(under) == 1:
                under[0].left, under[0].right = (
                    min(under[0].left, phrase.left),
                    max(under[0].right, phrase.right),
                )
    return sorted(columns, key=lambda column: column.left)


def _table(rows: Sequence[Sequence[Phrase]]) -> Iterator[str]:
    # A line that is stretched to the margin has a wide space after a full stop.
    if sum(len(row) > 1 for row in rows) == 1 and all(
        _gap(a, b) < 2 * a.height for a, b in pairwise(rows[0])
    ):
        yield from (" ".join(phrase.text for phrase in row) for row in rows)
        return
    columns = _columns(rows)
    grid = [[""] * len(columns) for _ in rows]
    for cells, row in zip(grid, rows, strict=True):
        for phrase in row:
            place = min(range(len(columns)), key=lambda n: max(0, _gap(columns[n], phrase)))
            cells[place] = f"{cells[place]} {phrase.text.replace('|', BAR)}".strip()
    groups = _joined_columns(grid) if grid else []
    for cells in grid:
        yield JOINT.join(" ".join(filter(None, (cells[n] for n in group))) for group in groups).rstrip(" |")


def _joined_columns(grid: Sequence[Sequence[str]]) -> list[list[int]]:
    """A heading at the left of a wide column and figures at its right cover different stretches.

    They are joined only where that can be done in one way. Elsewhere a figure stays between two headings.
    """
    top = max(range(min(3, len(grid))), key=lambda n: sum(map(bool, grid[n])))
    kinds = [(bool(grid[top][n]), any(cells[n] for cells in grid[top + 1 :])) for n in range(len(grid[0]))]
    groups: list[list[int]] = []
    for is_half, run in groupby(range(len(kinds)), key=lambda n: kinds[n][0] != kinds[n][1]):
        places = list(run)
        pairs = [places[n : n + 2] for n in range(0, len(places), 2)]
        is_paired = is_half and all(len(pair) == 2 and kinds[pair[0]] != kinds[pair[1]] for pair in pairs)
        if (
            is_half
            and not is_paired
            and len(bodies := [n for n in places if kinds[n][1]]) == 1
            and bodies[0] in (places[0], places[-1])
            and len(places) > 1
        ):
            pair = places[:2] if bodies[0] == places[0] else places[-2:]
            groups += sorted([pair, *([n] for n in places if n not in pair)])
        else:
            groups += pairs if is_paired else ([n] for n in places)
    return groups
