"""A row of a table is changed, added or deleted as a model writes it: its cells with `|` between them."""

import re
from collections.abc import Sequence
from pathlib import Path

from ustav.core.documents.package import Element
from ustav.core.documents.word.lines import AS_ABOVE, BREAK, Line, text_of
from ustav.core.documents.word.names import ROW, W, child, new
from ustav.core.documents.word.rewording import Rewording
from ustav.core.documents.word.surgery import Surgeon
from ustav.core.notices.documents import MergeInTheWay, RowMisshapen
from ustav.core.notices.notice import Problem


class Rows:
    def __init__(self, surgeon: Surgeon, lines: Sequence[Line], path: Path) -> None:
        self._surgeon, self._lines, self._path = surgeon, lines, path

    def misshapen(self, line: Line) -> Problem:
        return Problem(RowMisshapen(path=self._path, detail=line.text(with_marks=True)[:300]))

    def _cells(self, line: Line, text: str) -> list[str]:
        cells, count = [cell.strip() for cell in text.split("|")], len(line.passages)
        if len(cells) == count + 2 and not cells[0] and not cells[-1]:  # It is written as in Markdown.
            cells = cells[1:-1]
        if any(cells[count:]):
            raise self.misshapen(line)
        return cells[:count]

    def _neighbour(self, line: Line, step: int) -> Line | None:
        rows = [
            one for one in self._lines if one.row is not None and one.row.getparent() is line.row.getparent()
        ]
        place = step + next((n for n, one in enumerate(rows) if one is line), -2)
        return rows[place] if 0 <= place < len(rows) else None

    def change(self, line: Line, text: str, with_marks: bool) -> None:
        # A model leaves out the empty cells at a row's end, and no others.
        cells = self._cells(line, text)
        if any(passage.pieces for passage in line.passages[len(cells) :]):
            raise self.misshapen(line)
        for passage, given in zip(line.passages, cells, strict=False):
            pieces = passage.shown(with_marks, "\n")
            if (wanted := given.replace(BREAK, "\n")) != (old := text_of(pieces)).strip(" "):
                margins = (
                    old[: len(old) - len(old.lstrip(" "))],
                    old[len(old.rstrip(" ")) :] * bool(old.strip()),
                )
                Rewording(self._surgeon, pieces, passage.paragraph, self._path).make(wanted.join(margins))

    def add(self, beside: Element, is_after: bool, line: Line, text: str) -> Element:
        """The new row is like a row of data near it, and not like the heading or the totals."""
        above, below = (line, self._neighbour(line, 1)) if is_after else (self._neighbour(line, -1), line)
        is_under_heading = not above or not self._neighbour(above, -1)
        like = (below if is_under_heading else above) or line
        cells = self._cells(like, text)
        cells += [""] * (len(like.passages) - len(cells))
        crossed = {
            n for n, passage in enumerate(below.passages if below else ()) if passage.goes_on_from_above
        }
        if any(cell not in ("", AS_ABOVE) for n, cell in enumerate(cells) if n in crossed):
            raise Problem(MergeInTheWay(path=self._path))
        columns = [
            n
            for n, one in enumerate(like.passages)
            if one.columns and (one.pieces or one.paragraph is not None)
        ]
        if any(cell for n, cell in enumerate(cells) if n not in columns):
            raise self.misshapen(like)
        places = self._surgeon.add_row(beside, is_after, like.row)
        for (paragraph, look), column in zip(places, columns, strict=True):
            if column in crossed or cells[column] == AS_ABOVE:
                _merge_with_above(paragraph.getparent())
            elif words := _without_number(paragraph, cells[column]).replace(BREAK, "\n"):
                self._surgeon.put(self._surgeon.new_run(words, look), paragraph, True)
        return next(places[0][0].iterancestors(ROW))

    def delete(self, line: Line) -> None:
        """Rows that follow it and go too have gone already."""
        below = self._neighbour(line, 1)
        pairs = zip(line.passages, below.passages if below else (), strict=False)
        if any(under.goes_on_from_above and not own.goes_on_from_above for own, under in pairs):
            raise Problem(MergeInTheWay(path=self._path))
        self._surgeon.delete_row(line.row)
        self._lines = [one for one in self._lines if one is not line]


def _merge_with_above(cell: Element) -> None:
    if (properties := child(cell, "tcPr")) is None:
        cell.insert(0, properties := new("tcPr"))
    before = properties.iterchildren(*(W + name for name in ("cnfStyle", "tcW", "gridSpan", "hMerge")))
    properties.insert(len(list(before)), new("vMerge"))


def _without_number(paragraph: Element, text: str) -> str:
    return re.sub(r"^\d+[.)]?(?:\s+|$)", "", text) if child(paragraph, "pPr", "numPr") is not None else text
