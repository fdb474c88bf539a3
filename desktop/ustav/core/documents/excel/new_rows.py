"""A table gets room for rows at its end. What is below moves down, and all that covered the table grows."""

import re
from collections.abc import Callable
from functools import partial

from ustav.core.documents.excel.book import LAST_ROW, Book, Sheet, address
from ustav.core.documents.excel.references import sheet_named, with_references
from ustav.core.documents.excel.sheet_xml import SheetXml
from ustav.core.documents.excel.xlsx import S, numbered_cells
from ustav.core.documents.package import Element, Package, local_name

_FORMULAS = (
    "f",
    "formula",
    "formula1",
    "formula2",
    "definedName",
    "calculatedColumnFormula",
    "totalsRowFormula",
)
# An area of these is one thing, and does not take in a new row.
_FIXED = ("mergeCell", "hyperlink", "f", "comment", "threadedComment", "location", "selection")


class _Opening:
    """`count` rows are put in before the row `first`."""

    def __init__(self, sheet: Sheet, first: int, count: int) -> None:
        self.sheet, self.first, self.count = sheet, first, count

    def row(self, number: int) -> int:
        return min(LAST_ROW, number + self.count) if number >= self.first else number

    def area(self, text: str, grows: bool) -> str:
        rows = list(re.finditer(r"\d+", text))

        def moved(found: re.Match[str]) -> str:
            is_end = len(rows) == 2 and found.start() == rows[1].start()
            return str(self.row(int(found[0]) + 1) - 1 if is_end and grows else self.row(int(found[0])))

        return re.sub(r"\d+", moved, text)

    def formula(self, text: str, is_own: bool, row: int = 0) -> str:
        """`is_own` tells that it stands on the table's sheet, and `row` is where."""

        def moved(token: re.Match[str]) -> str:
            if sheet_named(token) != self.sheet.name.casefold() and (token["sheet"] or not is_own):
                return token["area"]
            is_summed = text[: token.start()].endswith("SUM(") and text[token.end() :].startswith(")")
            if (
                is_summed
                and re.fullmatch(rf"[A-Z]+{self.first - 1}", token["area"])
                and row != self.first - 1
            ):
                return self.area(f"{token['area']}:{token['area']}", True)
            # A running total in the last row, or a sum across it, is about that row only.
            rows = re.findall(r"(\$?)(\d+)", token["area"])
            is_across = (
                len({number for _, number in rows}) == 1 and len(set(re.findall("[A-Z]+", token["area"]))) > 1
            )
            is_running = is_own and row == self.first - 1 and bool(rows) and not rows[-1][0]
            return self.area(token["area"], not (is_across or is_running))

        return with_references(text, moved)


def _change(element: Element, name: str | None, change: Callable[[str], str]) -> bool:
    """Change an attribute or, with no name, the text. Tell whether that made a difference."""
    if not (old := element.get(name) if name else element.text) or (new := change(old)) == old:
        return False
    element.set(name, new) if name else setattr(element, "text", new)
    return True


def _follow(root: Element, opening: _Opening, is_own: bool) -> bool:
    changed = False
    for element in root.iter():
        if (name := local_name(element)) in ("c", "v", "row", "is", "t"):
            continue
        if name in _FORMULAS:
            row = int(element.getparent().getparent().get("r")) if element.tag == S + "f" else 0
            changed |= _change(element, None, partial(opening.formula, is_own=is_own, row=row))
        is_source = name == "worksheetSource" and element.get("sheet") == opening.sheet.name
        if is_own or is_source:

            def areas(text: str, grows: bool = name not in _FIXED) -> str:
                return " ".join(opening.area(one, grows) for one in text.split())

            for attribute in ("ref", "sqref", *[None] * (name == "sqref")):
                changed |= _change(element, attribute, areas)
    return changed


def _move_drawings(root: Element, opening: _Opening) -> bool:
    """These count rows from 0."""
    changed = False
    for element in root.iter("{*}row", "{*}Row"):
        if element.tag != S + "row":
            changed |= _change(element, None, lambda text: str(opening.row(int(text) + 1) - 1))
    return changed


def make_room(package: Package, book: Book, sheet: Sheet, first: int, count: int) -> None:
    """The book has to be read anew after this."""
    opening = _Opening(sheet, first, count)
    for one in book.sheets:
        is_own = one is sheet
        named = any(
            sheet.name.casefold().replace("'", "''") in cell.formula.casefold() for _, _, cell in one.cells()
        )
        if not one.part or package.root(one.part).find(S + "sheetData") is None:
            continue
        SheetXml(package, one).unshare(None if is_own or named else set())
        if _follow(root := package.root(one.part), opening, is_own) or is_own or named:
            if is_own:
                _move_rows(root, opening)
            package.save(one.part)
    own = {*package.related(sheet.part, "table", "comments", "threadedComment", "pivotTable")}
    others = (
        name for name in package.names if re.search(r"(?:charts/chart|pivotcachedefinition)[^/]*\.xml$", name)
    )
    for name in (*own, *others, package.main):
        if _follow(package.root(name), opening, name in own):
            package.save(name)
    if first <= sheet.last_row or sheet.objects:
        for name in package.related(sheet.part, "drawing", "vmlDrawing"):
            if _move_drawings(package.root(name), opening):
                package.save(name)


def _move_rows(root: Element, opening: _Opening) -> None:
    for row in root.find(S + "sheetData").iterchildren(S + "row"):
        if (number := opening.row(int(row.get("r")))) >= opening.first:
            row.set("r", str(number))
            for column, cell in list(numbered_cells(row)):
                cell.set("r", address(number, column))
    for item in root.iterfind(f"{S}rowBreaks/{S}brk"):
        _change(item, "id", lambda text: str(opening.row(int(text))))
    _move_drawings(root, opening)
