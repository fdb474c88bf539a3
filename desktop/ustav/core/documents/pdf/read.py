"""A PDF file is read a page at a time, with what is typed into its form and noted in its margins."""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from pypdfium2 import raw

from ustav.core.documents.model import PICTURE, Block, Parts, one_line, remark
from ustav.core.documents.pdf.layout import Phrase, is_raised, lines_of, phrases_of
from ustav.core.documents.pdf.library import Pdf
from ustav.core.documents.pdf.rules import Rules
from ustav.core.notices.documents import PageWithoutText, PartNotRead

PAGE = "page "
# A scan may have a stamp or a page number as text.
SCAN_SHARE, SCAN_LETTERS = 0.6, 300
MAX_PATHS = 5000
_MARKUP = {
    raw.FPDF_ANNOT_HIGHLIGHT: "highlighted",
    raw.FPDF_ANNOT_UNDERLINE: "underlined",
    raw.FPDF_ANNOT_SQUIGGLY: "underlined",
    raw.FPDF_ANNOT_STRIKEOUT: "struck out",
}
_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
# PDFium puts this for the hyphen at a line's end, and goes on in the next line with no space.
_BROKEN = "\x02"


def _string(getter: Callable[..., int], *arguments: object) -> str:
    buffer = ctypes.create_string_buffer(size := getter(*arguments, None, 0))
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(ctypes.c_ushort)), size)
    return one_line(buffer.raw.decode("utf-16-le", "replace").rstrip("\0"))


class _Page:
    def __init__(self, pdf: Pdf, page: Any, letters: Any) -> None:
        self._pdf, self._page, self._letters, self._box = pdf, page, letters, raw.FS_RECTF()
        count, handle = letters.count_chars(), letters.raw
        self._text = "".join([chr(min(raw.FPDFText_GetUnicode(handle, n), 0x10FFFF)) for n in range(count)])
        angles = (raw.FPDFText_GetCharAngle(handle, n) for n in range(0, count, 1 + count // 20))
        # The page is read in the direction that most of its text has.
        self._turns = max(
            turns := Counter(round(2 * angle / math.pi) % 4 for angle in angles),
            key=turns.__getitem__,
            default=0,
        )

    def _placed(self, text: str, left: float, bottom: float, right: float, top: float) -> Phrase:
        for _ in range(self._turns):
            left, bottom, right, top = -top, left, -bottom, right
        return Phrase(text, min(left, right), max(left, right), -(top + bottom) / 2, abs(top - bottom))

    def _letter(self, place: int) -> Phrase:
        raw.FPDFText_GetLooseCharBox(self._letters.raw, place, box := self._box)
        return self._placed("", box.left, box.bottom, box.right, box.top)

    def words(self) -> Iterator[Phrase]:
        for found in re.finditer(r"[^\s\x00]+", self._text):
            # A word that is broken over two lines is given whole, in the first.
            start, text = found.start(), found[0]
            first, last = (self._letter(start + n) for n in (0, len(text.partition(_BROKEN)[0] or " ") - 1))
            if re.search(r"\w\d", text):  # «15» and a raised «1» are not «151».
                raised = (
                    is_raised(self._letter(start + n), first) and letter.isalnum()
                    for n, letter in enumerate(text)
                )
                runs = groupby(zip(raised, text, strict=True), key=lambda pair: pair[0])
                text = "".join(
                    ("^({})" if is_up else "{}").format("".join(x for _, x in run)) for is_up, run in runs
                )
            # Before a capital or a digit the hyphen is the word's own, as in «Санкт-Петербург».
            text = re.sub("[\x00-\x1f\ufffe]", "", re.sub(f"{_BROKEN}(?=[A-ZА-ЯЁ0-9])", "-", text))
            if text := text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"):
                first.text, first.left, first.right = (
                    text,
                    min(first.left, last.left),
                    max(first.right, last.right),
                )
                yield first

    def annotations(self) -> Iterator[Phrase | Block]:
        """A field of a form stands among the words. A note comes after the page's text."""
        for place in range(raw.FPDFPage_GetAnnotCount(self._page)):
            annotation = raw.FPDFPage_GetAnnot(self._page, place)
            try:
                raw.FPDFAnnot_GetRect(annotation, box := raw.FS_RECTF())
                edges, kind = (box.left, box.bottom, box.right, box.top), raw.FPDFAnnot_GetSubtype(annotation)
                if kind == raw.FPDF_ANNOT_WIDGET:
                    if text := self._field(annotation):
                        field = self._placed(text, *edges)
                        field.height = min(field.height, 24)
                        yield field
                elif kind != raw.FPDF_ANNOT_POPUP and (note := self._note(annotation, kind, edges)):
                    yield note
            finally:
                raw.FPDFPage_CloseAnnot(annotation)

    def _field(self, annotation: Any) -> str:
        if not (form := self._pdf.document.formenv):
            name, value = (_string(raw.FPDFAnnot_GetStringValue, annotation, key) for key in (b"T", b"V"))
            return f"[field {name}: {value or 'empty'}]"
        name = _string(raw.FPDFAnnot_GetFormFieldName, form, annotation).rpartition(".")[2]
        value = _string(raw.FPDFAnnot_GetFormFieldValue, form, annotation)
        if (kind := raw.FPDFAnnot_GetFormFieldType(form, annotation)) in _TICKED:
            return "☒" if raw.FPDFAnnot_IsChecked(form, annotation) else "☐"
        if kind == raw.FPDF_FORMFIELD_SIGNATURE:
            return "[field for a digital signature]"
        return "" if kind == raw.FPDF_FORMFIELD_PUSHBUTTON else f"[field {name}: {value or 'empty'}]"

    def _note(self, annotation: Any, kind: int, edges: tuple[float, ...]) -> Block | None:
        author, text = (_string(raw.FPDFAnnot_GetStringValue, annotation, key) for key in (b"T", b"Contents"))
        about = (
            one_line(self._letters.get_text_bounded(*edges))
            if kind in (*_MARKUP, raw.FPDF_ANNOT_LINK)
            else ""
        )
        name = _MARKUP.get(kind, "link" if kind == raw.FPDF_ANNOT_LINK else "note")
        if kind == raw.FPDF_ANNOT_LINK:
            action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation))
            buffer = ctypes.create_string_buffer(4096)
            raw.FPDFAction_GetURIPath(self._pdf.document, action, buffer, len(buffer))
            text = one_line(buffer.value.decode(errors="replace"))
        if not text and kind not in _MARKUP:
            return None
        start = name + f" by {author}" * bool(author) + f' "{about}"' * bool(about)
        return Block(text, f"[{start}]" + f": {text}" * bool(text))

    def rules(self) -> Iterator[Phrase]:
        """A line is stroked, alone or as the side of a box, or is a thin box that is filled."""
        x, y, fill, is_stroked = ctypes.c_float(), ctypes.c_float(), ctypes.c_int(), ctypes.c_int()
        for path in islice(self._page.get_objects([raw.FPDF_PAGEOBJ_PATH], max_depth=1), MAX_PATHS):
            raw.FPDFPath_GetDrawMode(path, fill, is_stroked)
            if not is_stroked.value:
                yield self._placed("", *path.get_bounds())
                continue
            matrix, last = path.get_matrix(), None
            for place in range(min(MAX_PATHS, raw.FPDFPath_CountSegments(path))):
                raw.FPDFPathSegment_GetPoint(segment := raw.FPDFPath_GetPathSegment(path, place), x, y)
                point = matrix.on_point(x.value, y.value)
                if last and raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_LINETO:
                    yield self._placed("", *last, *point)
                last = point

    def picture_shares(self) -> list[float]:
        width, height = self._page.get_size()
        bounds = (one.get_bounds() for one in self._page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
        return [
            (right - left) * (top - bottom) / max(1, width * height) for left, bottom, right, top in bounds
        ]


def read_pdf(data: bytes, path: Path) -> Parts:
    with closing(Pdf(data, path)) as pdf:
        for number in range(1, pdf.count + 1):
            with pdf.page(number) as drawn, closing(drawn.get_textpage()) as letters:
                page = _Page(pdf, drawn, letters)
                rules, notes, shares = (
                    Rules(list(page.rules())),
                    list(page.annotations()),
                    page.picture_shares(),
                )
                words = [
                    *map(rules.with_struck_marked, page.words()),
                    *(n for n in notes if isinstance(n, Phrase)),
                ]
            rows, outside = rules.tables(words)
            lines = list(lines_of([*phrases_of(outside), *rows]))
            yield remark(f"Page {number} of {pdf.count}", f"{PAGE}{number}")
            yield from (Block(re.sub(r"\^\((\w+)\)|~~", r"\1", line), line) for line in lines)
            yield from (one for one in notes if isinstance(one, Block))
            if not lines or (sum(shares) > SCAN_SHARE and sum(map(len, lines)) < SCAN_LETTERS):
                yield remark(
                    "The page is a scan or a picture, and its text was not read."
                    if shares
                    else "No text: the page may be a scan."
                )
                yield PageWithoutText(path=path, page=number)
            elif shares:
                yield remark(PICTURE + f" ×{len(shares)}" * (len(shares) > 1))
        if pdf.attachments:
            yield remark(f"{pdf.attachments} attached file(s), not read")
            yield PartNotRead(path=path)
