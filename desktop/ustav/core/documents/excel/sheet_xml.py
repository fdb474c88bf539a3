"""Cells are written into a sheet's XML, and nothing else in it is touched."""

import re
from bisect import bisect_left
from copy import deepcopy

from lxml import etree

from ustav.core.documents.excel.book import GENERAL, Area, Cell, Sheet, address, area_of
from ustav.core.documents.excel.number_formats import BUILT_IN
from ustav.core.documents.excel.references import works_on_blocks
from ustav.core.documents.excel.xlsx import TRUE, S, cell_styles, number_formats, numbered_cells
from ustav.core.documents.package import NOT_IN_XML, XML_SPACE, Element, Package, local_name

# The workbook's settings of calculation come after these.
_BEFORE_CALCULATION = ("sheets", "functionGroups", "externalReferences", "definedNames")
_FORMAT_IDS = {code: key for key, code in reversed(BUILT_IN.items())}


def escaped(text: str) -> str:
    protected = re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", text)
    return NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", protected)


class SheetXml:
    def __init__(self, package: Package, sheet: Sheet) -> None:
        self._package, self._sheet, self.root = package, sheet, package.root(sheet.part)
        self._data, self._formats = self.root.find(S + "sheetData"), number_formats(package)
        self._rows: dict[int, Element] = {}
        self._cells: dict[int, dict[int, Element]] = {}
        number = 0
        for row in self._data.iterchildren(S + "row"):
            self._rows[number := int(row.get("r") or number + 1)] = row
            row.set("r", str(number))
        self._numbers = sorted(self._rows)

    def cells_of(self, row: int) -> dict[int, Element]:
        if row not in self._cells:
            self._cells[row] = dict(numbered_cells(self._rows[row])) if row in self._rows else {}
            for column, cell in self._cells[row].items():
                cell.set("r", address(row, column))
        return self._cells[row]

    def style_of(self, row: int, column: int) -> int:
        """A cell that is not there has the style of its row or of its column."""
        if (cell := self.cells_of(row).get(column)) is not None:
            return int(cell.get("s") or 0)
        if row in self._rows and self._rows[row].get("customFormat") in TRUE:
            return int(self._rows[row].get("s") or 0)
        own = (
            c
            for c in self.root.iterfind(f"{S}cols/{S}col")
            if int(c.get("min", 0)) <= column <= int(c.get("max", 0))
        )
        return next((int(one.get("style") or 0) for one in own), 0)

    def format_of(self, style: int) -> str:
        return self._formats[style] if style < len(self._formats) else GENERAL

    def is_locked(self, row: int, column: int) -> bool:
        if (protection := self.root.find(S + "sheetProtection")) is None or protection.get(
            "sheet"
        ) not in TRUE:
            return False
        own = [
            style.find(S + "protection")
            for style in cell_styles(self._package)[self.style_of(row, column) :][:1]
        ]
        return not own or own[0] is None or own[0].get("locked", "1") in TRUE

    def _row(self, number: int) -> Element:
        if number not in self._rows:
            self._rows[number] = row = self._data.makeelement(S + "row", r=str(number))
            self._numbers.insert(place := bisect_left(self._numbers, number), number)
            self._rows[self._numbers[place - 1]].addnext(row) if place else self._data.insert(0, row)
        return self._rows[number]

    def _cell(self, row: int, column: int) -> Element:
        if column not in (cells := self.cells_of(row)):
            style, parent = self.style_of(row, column), self._row(row)
            parent.attrib.pop("spans", None)
            cell = parent.makeelement(
                S + "c", {"r": address(row, column)} | ({"s": str(style)} if style else {})
            )
            parent.insert(sum(other < column for other in cells), cell)
            cells[column] = cell
        return cells[column]

    def copy_styles(self, source: int, target: int) -> None:
        """A new row looks like another."""
        if source in self._rows:
            like = {
                k: v
                for k, v in self._rows[source].attrib.items()
                if k in ("s", "customFormat", "ht", "customHeight")
            }
            self._row(target).attrib.update(like)
        for column, cell in self.cells_of(source).items():
            if cell.get("s"):
                self._cell(target, column).set("s", cell.get("s"))

    def copy_merges(self, source: int, target: int) -> None:
        for area in [area for area in self._sheet.merged if area.top == area.bottom == source]:
            merges = self.root.find(S + "mergeCells")
            etree.SubElement(merges, S + "mergeCell", ref=str(Area(target, area.left, target, area.right)))
            merges.set("count", str(len(merges)))

    def unshare(self, groups: set[str] | None = None) -> None:
        """Cells may share the formula that only the first of them has. Give each of them its own."""
        for formula in self._data.iter(S + "f"):
            if formula.get("t") == "shared" and (groups is None or formula.get("si") in groups):
                row = int(formula.getparent().getparent().get("r"))
                column = next(c for c, cell in self.cells_of(row).items() if cell is formula.getparent())
                formula.attrib.clear()
                formula.text = self._sheet.place(row, column).formula

    def write(self, row: int, column: int, cell: Cell) -> None:
        element = self._cell(row, column)
        if (old := element.find(S + "f")) is not None and old.get("t") == "shared" and old.text:
            self.unshare({old.get("si")})
        if cell.format != self.format_of(style := int(element.get("s") or 0)):
            element.set("s", str(self._style_with(style, cell.format)))
        element.text, element[:] = None, []
        for name in ("t", "cm", "vm"):
            element.attrib.pop(name, None)
        if cell.formula:
            as_array = {"t": "array", "ref": address(row, column)} if works_on_blocks(cell.formula) else {}
            etree.SubElement(element, S + "f", as_array).text = cell.formula
        elif isinstance(cell.value, str):
            element.set("t", "inlineStr")
            text = etree.SubElement(etree.SubElement(element, S + "is"), S + "t", {XML_SPACE: "preserve"})
            text.text = escaped(cell.value)
        else:
            self.write_result(row, column, cell)
        if (size := self.root.find(S + "dimension")) is not None and (old := area_of(size.get("ref", ""))):
            edges = min(old.top, row), min(old.left, column), max(old.bottom, row), max(old.right, column)
            size.set("ref", str(Area(*edges)))

    def write_result(self, row: int, column: int, result: Cell | None) -> None:
        element = self._cell(row, column)
        element[:] = element.findall(S + "f")
        element.attrib.pop("t", None)
        if result is None or (value := result.value) is None:
            return
        if (
            kind := "e"
            if result.is_error
            else "b"
            if isinstance(value, bool)
            else "str"
            if isinstance(value, str)
            else ""
        ):
            element.set("t", kind)
        text = escaped(value) if isinstance(value, str) else repr(float(value)).removesuffix(".0")
        etree.SubElement(element, S + "v").text = text

    def _style_with(self, style: int, code: str) -> int:
        """Return a style like this one with a built-in format, for a date or a percentage."""
        if not (styles := cell_styles(self._package)):
            return style
        wanted = deepcopy(styles[min(style, len(styles) - 1)])
        wanted.attrib.update({"numFmtId": str(_FORMAT_IDS[code]), "applyNumberFormat": "1"})
        for place, one in enumerate(styles):
            if dict(one.attrib) == dict(wanted.attrib) and [dict(x.attrib) for x in one] == [
                dict(x.attrib) for x in wanted
            ]:
                return place
        styles[-1].addnext(wanted)
        wanted.getparent().set("count", str(len(styles) + 1))
        self._formats = number_formats(self._package)
        self._package.save(next(self._package.related(self._package.main, "styles"), "xl/styles.xml"))
        return len(styles)

    def save(self) -> None:
        self._package.save(self._sheet.part)


def ask_for_recalculation(package: Package) -> None:
    """Excel calls a file damaged if its chain of calculation names a cell that has lost its formula."""
    package.remove(package.main, "calcChain")
    workbook = package.root(package.main)
    if (settings := workbook.find(S + "calcPr")) is None:
        last = [one for one in workbook if local_name(one) in _BEFORE_CALCULATION][-1]
        last.addnext(settings := workbook.makeelement(S + "calcPr"))
    settings.set("fullCalcOnLoad", "1")
    package.save(package.main)
