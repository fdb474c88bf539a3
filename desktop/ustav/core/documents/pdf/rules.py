"""Where a table has ruled lines, they say which cell a word is in. A line through a word strikes it out."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby

from ustav.core.documents.model import BAR, JOINT
from ustav.core.documents.pdf.layout import Phrase, in_reading_order, phrases_of

# This is in points. Lines that are nearer than this are one.
THICKEST = 2.5


def _merged(places: Sequence[float]) -> list[float]:
    merged: list[float] = []
    for place in sorted(places):
        merged += [place] * (not merged or place - merged[-1] > THICKEST)
    return merged


def _middle(line: Phrase) -> float:
    return line.middle


class Rules:
    """Each line is given as a phrase with no text."""

    def __init__(self, lines: Sequence[Phrase]) -> None:
        self._upright = [one for one in lines if one.right - one.left <= THICKEST < one.height]
        self._level = sorted(
            (one for one in lines if one.height <= THICKEST < one.right - one.left), key=_middle
        )

    def with_struck_marked(self, word: Phrase) -> Phrase:
        top, bottom = (
            bisect_right(self._level, word.middle + share * word.height, key=_middle)
            for share in (-0.12, 0.2)
        )
        if any(
            one.left <= word.left + 1 and word.right - word.height / 2 <= one.right
            for one in self._level[top:bottom]
        ):
            word.text = f"~~{word.text}~~"
        return word

    def tables(self, words: Sequence[Phrase]) -> tuple[list[Phrase], list[Phrase]]:
        """Return the rows of the ruled tables, each as one phrase, and the words outside them."""
        # A row's line ends at one of the upright lines, and a line under a word does not.
        uprights = _merged([one.left for one in self._upright])
        across = (one for one in self._level if any(abs(one.left - edge) <= THICKEST for edge in uprights))
        levels, outside = _merged([one.middle for one in across]), list[Phrase]()
        borders: dict[int, list[float]] = {}
        inside: dict[int, list[Phrase]] = {}
        for word in words:
            if (band := bisect_right(levels, word.middle)) not in borders:
                beside = (one for one in self._upright if abs(one.middle - word.middle) <= one.height / 2)
                borders[band] = _merged([one.left for one in beside]) if 0 < band < len(levels) else []
            # Two lines are only a frame.
            is_inside = len(edges := borders[band]) > 2 and edges[0] < word.left + 1 < edges[-1]
            (inside.setdefault(band, []) if is_inside else outside).append(word)
        rows: list[Phrase] = []
        for _, run in groupby(enumerate(sorted(inside)), lambda pair: pair[1] - pair[0]):
            own = [band for _, band in run]
            # A row with merged cells has fewer lines than the fullest.
            columns = max((borders[band] for band in own), key=len)
            rows += (row for band in own for row in _rows(inside[band], borders[band], columns))
        return rows, outside


def _rows(words: Sequence[Phrase], borders: Sequence[float], columns: Sequence[float]) -> Iterator[Phrase]:
    """The lines of a cell are one text, unless they are figures: then only the columns are ruled."""

    def start_of(phrase: Phrase) -> float:
        return borders[max(0, bisect_right(borders, (phrase.left + phrase.right) / 2) - 1)]

    cells = [phrases_of(list(own)) for _, own in groupby(sorted(words, key=start_of), start_of)]
    lines = in_reading_order([phrase for own in cells for phrase in own])
    has_rows = any(
        len(own) > 1 and not any(letter.isalpha() for one in own for letter in one.text) for own in cells
    )
    fits = all(any(abs(edge - one) <= THICKEST for one in columns) for edge in borders)
    edges = columns if fits else borders
    for group in lines if has_rows else [[phrase for line in lines for phrase in line]]:
        texts = [""] * (len(edges) - 1)
        for phrase in group:
            place = min(len(texts), bisect_right(edges, start_of(phrase) + THICKEST)) - 1
            texts[place] = f"{texts[place]} {phrase.text.replace('|', BAR)}".strip()
        yield Phrase(
            JOINT.join(texts), borders[0], borders[-1], group[0].middle, group[0].height, is_row=True
        )
