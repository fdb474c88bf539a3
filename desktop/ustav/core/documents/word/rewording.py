"""A passage is given new words. Only those that differ are touched, so the rest keep their formatting."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

from ustav.core.documents.model import BAR, PLAIN, Look
from ustav.core.documents.package import Element
from ustav.core.documents.word.lines import MARKS, Piece, Role, text_of
from ustav.core.documents.word.names import P, W, child
from ustav.core.documents.word.surgery import Surgeon, usual_look
from ustav.core.notices.documents import NotPlainWords
from ustav.core.notices.notice import Problem
from ustav.core.workspace.line_diff import word_changes

# New words get these only from a text that they stand inside of.
_SPECIAL = {
    Look.HIDDEN: ("vanish",),
    Look.STRUCK: ("strike", "dstrike"),
    Look.RAISED: ("vertAlign",),
}


def _ends_page(piece: Piece) -> bool:
    return piece.node is not None and piece.node.get(W + "type") in ("page", "column")


def _without(look: Element, unwanted: Look) -> Element:
    names = {W + name for flag, own in _SPECIAL.items() if flag & unwanted for name in own}
    return None if look is None else [one for one in look if one.tag not in names]


class Rewording:
    """`pieces` are the passage as the model saw it, with a line feed for each end of a paragraph."""

    def __init__(self, surgeon: Surgeon, pieces: Sequence[Piece], paragraph: Element, path: Path) -> None:
        self._surgeon, self._pieces, self._paragraph, self._path = surgeon, pieces, paragraph, path
        self._starts: list[int] = []
        # The new text still has the marks of these.
        self._still_marked = PLAIN

    def make(self, new: str) -> None:
        self._still_marked = Look(sum(look for look, marks in MARKS.items() if marks[0] in new))
        if not self._still_marked & Look.DELETED:  # Words that were deleted may be typed again.
            self._pieces = [piece for piece in self._pieces if not piece.look & Look.DELETED]
        self._starts = list(accumulate((len(piece.text) for piece in self._pieces), initial=0))
        old = text_of(self._pieces)
        # From the end, so that a change leaves the places of those before it as they are.
        for start, end, text in reversed(word_changes(old, new, self._borders())):
            covered = self._covered(start, end)
            typed = [
                one
                for one in covered
                if one[0].is_live and one[0].role is not Role.FIXED and not _ends_page(one[0])
            ]
            is_fixed = any(piece.role is Role.FIXED for piece, _, _ in covered)
            if is_fixed or (text.strip() and not typed and self._is_in_a_mark(start, end)):
                raise Problem(
                    NotPlainWords(path=self._path, detail=text_of(one[0] for one in covered) or text)
                )
            self._change(typed, start, end, text.replace(BAR, "|") if BAR in old else text)

    def _borders(self) -> list[int]:
        """No word runs across the edge of a mark."""
        edges = (
            self._starts[n + step] for n, p in enumerate(self._pieces) if not p.is_live for step in (0, 1)
        )
        return sorted(set(edges))

    def _covered(self, start: int, end: int) -> list[tuple[Piece, int, int]]:
        first, found = bisect_right(self._starts, start) - 1, []
        for piece, at in zip(self._pieces[first:], self._starts[first:], strict=False):
            if at >= end or start == end:
                break
            found.append((piece, max(0, start - at), min(len(piece.text), end - at)))
        return found

    def _is_in_a_mark(self, start: int, end: int) -> bool:
        if end > start:
            return True
        inside = bisect_right(self._starts, start) - 1
        return start != self._starts[inside] and not self._pieces[inside].is_live

    def _change(self, typed: list[tuple[Piece, int, int]], place: int, end: int, text: str) -> None:
        surgeon, sides = self._surgeon, [self._covered(at, at + 1) for at in (place - 1, end) if at >= 0]
        around = [side[0][0].look if side else PLAIN for side in sides]
        inherited = around[0] & around[-1] if len(around) == 2 else PLAIN
        runs = [surgeon.isolate(p.node, a, b) for p, a, b in reversed(typed) if p.node is not None][::-1]
        surgeon.unlink_fields(runs)
        if text and runs:
            unwanted = (Look.HIDDEN | Look.STRUCK) & ~inherited & ~self._still_marked
            self._insert(text, runs[-1], True, _without(child(runs[0], "rPr"), unwanted))
        elif text:
            # Words that end with a space belong to what follows them.
            beside, is_after, look = self._place_for(place, leans_forward=text[-1] == " " != text[0])
            self._insert(text, beside, is_after, _without(look, ~inherited))
        for run in reversed(runs):
            surgeon.delete_run(run)
        for piece in (piece for piece, _, _ in reversed(typed) if piece.node is None):
            if not surgeon.join_with_next(piece.paragraph):
                raise Problem(NotPlainWords(path=self._path, detail="the end of that paragraph"))

    def _place_for(self, place: int, leans_forward: bool) -> tuple[Element, bool, Element]:
        """Return the run beside which new words go, whether they go after it, and their look."""
        near = list(zip(self._pieces, self._starts, strict=False))
        paragraph = next((p.paragraph for p, at in near if at >= place and p.paragraph is not None), None)
        sides = [(True, [n for n in near if n[1] < place][::-1]), (False, [n for n in near if n[1] >= place])]
        for is_after, side in sides[::-1] if leans_forward and place in self._starts else sides:
            for piece, at in side:
                if piece.role is Role.END and (piece.node is None or not is_after):
                    break
                if piece.is_live and piece.node is not None:
                    cut = min(len(piece.text), place - at) if is_after else 1
                    return self._beside(piece, cut, is_after)
        if paragraph is None:
            last = self._pieces[-1] if self._pieces else None
            is_after_end = last and last.role is Role.END and last.node is None
            paragraph = (
                next(last.paragraph.itersiblings(P), None) if last and is_after_end else self._paragraph
            )
        if paragraph is None:
            raise Problem(NotPlainWords(path=self._path, detail="a merged cell"))
        return paragraph, True, usual_look(paragraph)

    def _beside(self, piece: Piece, cut: int, is_after: bool) -> tuple[Element, bool, Element]:
        length = len(piece.node.text or " ")
        run = self._surgeon.isolate(piece.node, 0, min(cut, length) if is_after else length)
        edge = run.getnext() if is_after else run.getprevious()
        if (
            run.getparent().tag == W + "hyperlink" and edge is None
        ):  # Words typed beside a link are no part of it.
            return run.getparent(), is_after, usual_look(next(run.iterancestors(P)))
        following = child(edge, "fldChar") if edge is not None and is_after else None
        if (
            following is not None and following.get(W + "fldCharType") == "end"
        ):  # Nor are they a field's result.
            return edge, True, child(run, "rPr")
        return run, is_after, child(run, "rPr")

    def _insert(self, text: str, beside: Element, is_after: bool, look: Element) -> None:
        surgeon, lines = self._surgeon, text.split("\n")
        runs = [surgeon.new_run(line, look) for line in lines]
        for run in runs[::-1] if is_after and beside.tag != P else runs:
            surgeon.put(run, beside, is_after)
        for run in runs[1:]:
            surgeon.break_before(run)
        for run in (run for run in runs if all(one.tag == W + "rPr" for one in run)):
            holder = run.getparent() if surgeon.tracked else run
            holder.getparent().remove(holder)
