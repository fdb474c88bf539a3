"""An XLSX file is read straight from its XML, so an odd style that another program wrote does no harm."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from lxml import etree

from ustav.core.documents.excel.book import (
    GENERAL,
    LAST_COLUMN,
    Area,
    Book,
    Cell,
    ExcelTable,
    Sheet,
    area_of,
    column_number,
)
from ustav.core.documents.excel.dates import days_of
from ustav.core.documents.excel.number_formats import BUILT_IN
from ustav.core.documents.excel.references import shifted
from ustav.core.documents.model import CHART, PICTURE, TEXT_BOX
from ustav.core.documents.package import OPEN_XML, Element, Package, R, drawn_words, local_name

S = f"{{{OPEN_XML}/spreadsheetml/2006/main}}"
TRUE = ("1", "true")
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_VALUE, _FORMULA, _CELL = S + "v", S + "f", S + "c"


def unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    letters = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
    return letters.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _rich_text(item: Element) -> str:
    """A phonetic guide is no part of it."""
    if len(item) == 1 and item[0].tag == S + "t":
        return unescaped(item[0].text or "")
    return unescaped("".join(t.text or "" for t in item.iter("{*}t") if local_name(t.getparent()) != "rPh"))


def _part(package: Package, kind: str) -> Element:
    name = next(package.related(package.main, kind), f"xl/{kind}.xml")
    return package.root(name) if package.has(name) else etree.Element("none")


def cell_styles(package: Package) -> list[Element]:
    return list(_part(package, "styles").iterfind("{*}cellXfs/{*}xf"))


def number_formats(package: Package) -> list[str]:
    """Return the format of each style."""
    own = _part(package, "styles").iterfind("{*}numFmts/{*}numFmt")
    codes = {str(key): code for key, code in BUILT_IN.items()} | {
        one.get("numFmtId"): one.get("formatCode") for one in own
    }
    return [codes.get(style.get("numFmtId")) or GENERAL for style in cell_styles(package)]


def numbered_cells(row: Element) -> Iterator[tuple[int, Element]]:
    """A cell, like a row, may leave out its address, and then follows the one before."""
    column = 0
    for cell in row.iterchildren(_CELL):
        column = (
            column_number(name.rstrip("0123456789$").lstrip("$")) if (name := cell.get("r")) else column + 1
        )
        yield column, cell


def read_xlsx(package: Package) -> Book:
    workbook, relations = package.root(package.main), package.relations(package.main)
    if local_name(workbook) != "workbook":
        raise ValueError("not a workbook")
    settings = workbook.find(S + "workbookPr")
    book = Book([], settings is not None and settings.get("date1904") in TRUE)
    strings = [_rich_text(item) for item in _part(package, "sharedStrings").iterchildren("{*}si")]
    formats = {str(n): code for n, code in enumerate(number_formats(package))}
    for item in workbook.iterfind("{*}sheets/{*}sheet"):
        book.sheets.append(
            sheet := Sheet(
                unescaped(item.get("name", "")), is_hidden=item.get("state", "visible") != "visible"
            )
        )
        if (relation := relations.get(item.get(R + "id"))) and package.has(relation.target):
            sheet.part = relation.target
            rest = _read_rows(package.xml(sheet.part), sheet, strings, formats, book.is_1904)
            _read_layout(rest, sheet, package)
            _read_related(package, sheet, book)
        elif relation:
            raise ValueError(f"the sheet {sheet.name} is missing")
    for name in workbook.iterfind("{*}definedNames/{*}definedName"):
        book.names[int(name.get("localSheetId", -1)), name.get("name", "").upper()] = name.text or ""
    return book


def _read_rows(
    xml: bytes, sheet: Sheet, strings: list[str], formats: dict[str, str], is_1904: bool
) -> Element:
    """Return the rest of the sheet's XML. Each row's is let go as soon as it is read."""
    rows = etree.iterparse(io.BytesIO(xml), tag=S + "row", resolve_entities=False, huge_tree=True)
    number, usual = 0, formats.get("0", GENERAL)
    shared: dict[str, tuple[str, int, int]] = {}
    followers: list[tuple[Cell, str, int, int]] = []
    for _, row in rows:
        number, cells = int(row.get("r") or number + 1), {}
        for column, element in numbered_cells(row):
            if not len(element):
                continue
            cell, kind = Cell(format=formats.get(element.get("s"), usual)), element.get("t")
            for item in element:
                if item.tag == _VALUE and cell.value is None and (item.text or kind == "str"):
                    cell.value, cell.is_error = _value(item.text or "", kind, strings, is_1904), kind == "e"
                elif item.tag == _FORMULA:
                    cell.formula = item.text or ""
                    if (group := item.get("si")) is not None and item.text:
                        shared[group] = item.text, number, column
                    elif group is not None:
                        followers.append((cell, group, number, column))
                    elif item.get("t") in ("array", "dataTable") and (area := area_of(item.get("ref", ""))):
                        sheet.arrays.append(area)
                        cell.formula = cell.formula or f"TABLE({item.get('r1', '')},{item.get('r2', '')})"
                elif item.tag == S + "is":
                    cell.value = _rich_text(item)
            if element.get("vm") and cell.is_error:
                cell.value, cell.is_error = f"[{PICTURE}]", False
            if cell.value not in (None, "") or element[0].tag == _FORMULA:
                cells[column] = cell
        if cells:
            sheet.rows.setdefault(number, {}).update(cells)
        if row.get("hidden") in TRUE:
            sheet.hidden_rows.add(number)
        row.clear()
    for cell, group, number, column in (one for one in followers if one[1] in shared):
        formula, top, left = shared[group]
        cell.formula = shifted(formula, number - top, column - left)
    return rows.root


def _value(text: str, kind: str | None, strings: list[str], is_1904: bool) -> str | float | bool:
    if kind == "s":
        return strings[int(text)]
    if kind == "b":
        return text in TRUE
    if kind not in ("str", "e", "inlineStr"):
        with suppress(ValueError):
            if kind != "d":
                return float(text)
            is_time = ":" in text[:3]
            return days_of(datetime.fromisoformat("1899-12-30T" * is_time + text), is_1904 and not is_time)
    return unescaped(text)


def _read_layout(root: Element, sheet: Sheet, package: Package) -> None:
    for item in root.iterfind(f"{S}cols/{S}col"):
        with suppress(TypeError, ValueError):
            columns = range(int(item.get("min")), min(LAST_COLUMN, int(item.get("max"))) + 1)
            sheet.hidden_columns.update(columns if item.get("hidden") in TRUE else ())
            sheet.widths.update(dict.fromkeys(columns, float(item.get("width"))))
    areas = (area_of(item.get("ref", "")) for item in root.iterfind(f"{S}mergeCells/{S}mergeCell"))
    sheet.merged += filter(None, areas)
    relations = package.relations(sheet.part)
    for item in root.iterfind(f"{S}hyperlinks/{S}hyperlink"):
        if (area := area_of(item.get("ref", ""))) and (relation := relations.get(item.get(R + "id"))):
            sheet.place(area.top, area.left).link = relation.target
    for item in root.iterfind(f"{S}headerFooter/*"):
        if words := re.sub(r'&(?:"[^"]*"|K\w{6}|\d+|[A-Z])', " ", item.text or "").replace("&&", "&").strip():
            sheet.objects.append(("header" if "Header" in item.tag else "footer", words))


def _read_related(package: Package, sheet: Sheet, book: Book) -> None:
    for name in package.related(sheet.part, "comments"):
        for item in package.root(name).iter(S + "comment"):
            if area := area_of(item.get("ref", "")):
                sheet.place(area.top, area.left).note = _rich_text(item)
    # Each of these is also stored as a note, with a long word of apology for old programs.
    for name in package.related(sheet.part, "threadedComment"):
        threads: dict[Area | None, list[str]] = {}
        for item in package.root(name).iterchildren("{*}threadedComment"):
            threads.setdefault(area_of(item.get("ref", "")), []).append(item.findtext("{*}text", ""))
        for area, texts in threads.items():
            if area:
                sheet.place(area.top, area.left).note = " / ".join(texts)
    for table in map(package.root, package.related(sheet.part, "table")):
        if area := area_of(table.get("ref", "")):
            columns = tuple(unescaped(one.get("name", "")) for one in table.iter(S + "tableColumn"))
            counts = int(table.get("headerRowCount", 1)), int(table.get("totalsRowCount", 0))
            sheet.tables.append(ExcelTable(table.get("displayName", ""), area, columns, *counts))
    for name in package.related(sheet.part, "drawing"):
        sheet.objects += [(TEXT_BOX, words) for words in [drawn_words(package, name)] if words]
        sheet.objects += ((PICTURE, "") for _ in package.related(name, "image"))
        for chart in package.related(name, "chart", "chartEx", "diagramData"):
            sheet.objects.append((CHART, drawn_words(package, chart, with_figures=False)))
    book.unread += (
        package.unread(name).detail for name in package.related(sheet.part, "oleObject", "package")
    )
