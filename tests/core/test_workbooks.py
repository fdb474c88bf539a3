import io
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.styles import Font
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.table import Table

from support.model import reads, replaces, tool, writes
from support.office import parts_of, patched, workbook
from ustav.core.documents.excel.book import Cell
from ustav.core.documents.excel.cell_edit import CellEdit, CellsOrder
from ustav.core.documents.excel.edit import edited_workbook
from ustav.core.documents.excel.number_formats import shown
from ustav.core.documents.formats import extract_of
from ustav.core.notices.notice import Problem

SHEET = "xl/worksheets/sheet1.xml"
PRICES = (
    ("Товар", "Цена", "Штук", "Сумма"),
    ("Стол", 100.5, 2, "=B2*C2"),
    ("Стул", 200, 1, "=B3*C3"),
    ("Итого", None, None, "=SUM(D2:D3)"),
)


def edited(data, *edits, sheet=""):
    return edited_workbook(CellsOrder(data, Path("a.xlsx"), sheet, [CellEdit(**one) for one in edits]))


def opened(data, results=False):
    return openpyxl.load_workbook(io.BytesIO(data), data_only=results)


def values(data, cells, results=True):
    return [cell.value for row in opened(data, results).active[cells] for cell in row]


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (12625.300000000001, "General", "12625.3"),
        (123456789012, "General", "123456789012"),
        (0.2, "0%", "20%"),
        (2.675, "0.00", "2.68"),
        (1234.5, '#,##0.00\\ "₽"', "1 234.50 ₽"),
        (1234.5, "#,##0.00\\ [$₽-419]", "1 234.50 ₽"),
        (-5, '_-* #,##0.00_-;\\-* #,##0.00_-;_-* "-"??_-;_-@_-', "-5.00"),
        (0, '_-* #,##0.00_-;\\-* #,##0.00_-;_-* "-"??_-;_-@_-', "-"),
        (-5, "0;[Red]0", "-5"),
        (-5, "0;(0)", "(5)"),
        (7, "000", "007"),
        (0.5, "#.##", ".5"),
        (1500000, '0.0,," млн"', "1.5 млн"),
        (9161234567, "[<=9999999]###\\-####;\\(###\\)\\ ###\\-####", "(916) 123-4567"),
        (1.75, "# ?/?", "1 3/4"),
        (12345, "0.00E+00", "1.23E+04"),
        (5, ";;;", "5"),
        (45658, "dd\\.mm\\.yyyy", "01.01.2025"),
        (45717.5, '[$-419]d mmmm yyyy "г." hh:mm;@', "1 марта 2025 г. 12:00"),
        (45658.75, "mmm-yy h:mm AM/PM", "Jan-25 6:00 PM"),
        (1.5, "[h]:mm:ss", "36:00:00"),
    ],
)
def test_a_value_is_shown_as_its_format_says(value, code, text):
    assert shown(Cell(float(value), format=code), False) == text


def test_a_sheet_is_read_with_addresses_formulas_notes_and_what_is_hidden():
    def prepare(sheet):
        sheet["B2"].comment, sheet["B2"].number_format = Comment("с НДС", "A"), "0.00"
        sheet.column_dimensions["C"].hidden = sheet.row_dimensions[3].hidden = True
        sheet.parent.create_sheet("Старое").sheet_state = "hidden"

    data = patched(workbook(*PRICES[:3], prepare=prepare), SHEET, ("B2*C2</f><v></v>", "B2*C2</f><v>201</v>"))
    assert extract_of(Path("a.xlsx"), data).marked.splitlines() == [
        '[Sheet "Прайс"]',
        "A1: Товар | B1: Цена | C1 [hidden]: Штук | D1: Сумма",
        "A2: Стол | B2: 100.50 [note: с НДС] | C2 [hidden]: 2 | D2: 201 (=B2*C2)",
        "[hidden row] A3: Стул | B3: 200 | C3 [hidden]: 1 | D3: (=B3*C3, no saved result)",
        '[Sheet "Старое", hidden]',
    ]


async def test_prices_rise_the_totals_follow_and_undo_gives_the_same_bytes(agent, computer):
    def prepare(sheet):
        sheet.add_chart(chart := BarChart())
        chart.add_data(Reference(sheet, 2, 2, 2, 3))
        sheet.parent.create_sheet("Свод")["A1"] = "=Прайс!D4*2"

    computer.save({"a.xlsx": (before := workbook(*PRICES, prepare=prepare))})
    cells = [{"range": "B:B", "compute": "=ОКРУГЛ(В2*1,07;2)", "value": None}]
    (result,) = await agent.results(tool("edit_cells", path="a.xlsx", sheet="прайс", cells=cells))
    after = (computer / "a.xlsx").read_bytes()
    assert values(after, "B2:D4") == [107.54, 2, 215.08, 214, 1, 214, None, None, 429.08]
    assert opened(after, True)["Свод"]["A1"].value == 858.16 and "D4 = 429.08" in result
    changed = {name for name, data in parts_of(after).items() if data != parts_of(before)[name]}
    assert changed <= {SHEET, "xl/worksheets/sheet2.xml", "xl/workbook.xml"}
    await agent.undo()
    assert (computer / "a.xlsx").read_bytes() == before


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        *(
            (text, text)
            for text in ("=1+1", "007", "+79161234567", "40702810900000012345", "1.2.10", "5.", " a_x0041_ ")
        ),
        ("990", 990),
        ("1 200,50", 1200.5),
        ("20%", 0.2),
        ("01.05.2026", datetime(2026, 5, 1)),
        (True, True),
        ("", None),
    ],
)
def test_a_value_is_data(typed, stored):
    after = edited(workbook(*PRICES), {"range": "A2", "value": typed}).data
    cell = opened(after).active["A2"]
    assert cell.data_type != "f"
    assert cell.value == stored or f"A2: {stored.strip()} |" in extract_of(Path("a.xlsx"), after).marked


def test_compute_passes_over_headings_gaps_and_totals():
    done = edited(
        workbook(("Цена",), (100,), (), ("по запросу",), ("=SUM(A2:A4)",)),
        {"range": "A1:A5", "compute": "A1*2"},
    )
    assert values(done.data, "A1:A5", False) == ["Цена", 200, None, "по запросу", "=SUM(A2:A4)"]
    assert done.passed_over == "A1, A4, A5"


def test_orders_are_carried_out_in_turn():
    orders = (
        {"range": "E2:E3", "formula": "=D2/SUM($D$2:$D$3)"},
        {"range": "B2", "value": 100},
        {"range": "F2", "compute": "E2*10"},
    )
    after = edited(workbook(*PRICES), *orders).data
    assert values(after, "E2:F3") == [0.5, 5, 0.5, None] and values(after, "E3:E3", False) == [
        "=D3/SUM($D$2:$D$3)"
    ]


def test_a_result_that_the_engine_gets_wrong_is_left_to_excel_and_never_stale():
    rows = (5, "=A1*2", "=B1+1", "=A1+1", "=NOSUCH(A2)", "=E1+A1"), (1,)
    results = (("A1*2", 77), ("B1+1", 78), ("A1+1", 6), ("NOSUCH(A2)", 40), ("E1+A1", 45))
    before = patched(
        workbook(*rows), SHEET, *((f">{f}</f><v></v>", f">{f}</f><v>{v}</v>") for f, v in results)
    )
    done = edited(before, {"range": "A1", "value": 6})
    assert values(done.data, "A1:F1") == [6, None, None, 7, 40, 46] and done.unknown == "B1, C1"
    assert b'fullCalcOnLoad="1"' in parts_of(done.data)["xl/workbook.xml"]


def test_names_tables_and_spans_of_sheets_are_followed():
    def prepare(sheet):
        sheet.add_table(Table(displayName="Товары", ref="A1:C3"))
        sheet.parent.defined_names["Первая"] = DefinedName("Первая", attr_text="Прайс!$B$2")
        sheet.parent.create_sheet("Ещё")["B2"] = 1
        sheet["F1"], sheet["G1"], sheet["H1"] = "=SUM(Товары[Цена])", "=Первая*2", "=SUM(Прайс:Ещё!B2)"
        sheet["I1"] = '=INDIRECT("B"&2)'

    after = edited(workbook(*PRICES, prepare=prepare), {"range": "Прайс!B2", "value": 10}).data
    assert values(after, "F1:I1") == [210, 20, 11, 10]


def test_the_followers_of_a_shared_formula_keep_it():
    shared = (
        ("<f>B2*C2</f>", '<f t="shared" ref="D2:D3" si="0">B2*C2</f>'),
        ("<f>B3*C3</f>", '<f t="shared" si="0"/>'),
    )
    after = edited(patched(workbook(*PRICES), SHEET, *shared), {"range": "D2", "value": 1}).data
    assert values(after, "D2:D3", False) == [1, "=B3*C3"] and values(after, "D4:D4") == [201]


def test_a_new_row_goes_above_the_total_and_all_that_covers_the_table_grows():
    def prepare(sheet):
        sheet["B3"].number_format, sheet["A4"].font, sheet["A6"] = "0.00", Font(bold=True), "Директор"
        sheet["A6"].comment = Comment("подпись", "A")
        sheet.merge_cells("A4:C4")
        sheet.add_data_validation(DataValidation("whole", sqref="C2:C3", formula1="0", formula2="99"))
        sheet.auto_filter.ref = "A1:D3"
        sheet.add_chart(chart := BarChart(), "F8")
        chart.add_data(Reference(sheet, 2, 2, 2, 3))
        sheet.parent.create_sheet("Свод")["A1"] = "=Прайс!$D$4+A4"

    before = workbook(*PRICES, prepare=prepare)
    after = edited(before, {"range": "new", "value": '["Шкаф", "900", 3, 1]'}, sheet="Прайс").data
    sheet = (book := opened(after)).active
    assert values(after, "A4:D5", False) == ["Шкаф", 900, 3, "=B4*C4", "Итого", None, None, "=SUM(D2:D4)"]
    assert values(after, "D5:D5") == [3101] and book["Свод"]["A1"].value == "=Прайс!$D$5+A4"
    assert sheet["B4"].number_format == "0.00" and sheet["A5"].font.bold and not sheet["A4"].font.bold
    assert (str(sheet.merged_cells), sheet.auto_filter.ref, sheet["A7"].comment.text) == (
        "A5:C5",
        "A1:D4",
        "подпись",
    )
    assert str(sheet.data_validations.dataValidation[0].sqref) == "C2:C4"
    assert b"$B$2:$B$4" in parts_of(after)["xl/charts/chart1.xml"]


def test_a_running_total_does_not_take_in_the_new_row():
    before = workbook(("День", "Сумма", "Всего"), ("пн", 1, "=SUM($B$2:B2)"), ("вт", 2, "=SUM($B$2:B3)"))
    after = edited(before, {"range": "new", "value": [["ср", 4], ["чт", 8]]}).data
    assert values(after, "C3:C5", False) == [f"=SUM($B$2:B{n})" for n in (3, 4, 5)] and values(
        after, "C5:C5"
    ) == [15]


@pytest.mark.parametrize(
    ("prepare", "order", "told"),
    [
        (None, {"range": "B2", "formula": "=1+"}, "mistake"),
        (None, {"range": "H9", "formula": '=IFERROR(WEBSERVICE("https://example.com"),1)'}, "unknown name"),
        (None, {"range": "H9", "formula": "='[b.xlsx]A'!A1"}, "unknown name"),
        *(
            (None, {"range": "H9", "formula": text}, "mistake")
            for text in ("SUM(A1))", "D2*1 200", "SUM(D2),A1")
        ),
        (None, {"range": "B2", "formula": "=cmd|'/c calc'!A1"}, "unknown name"),
        (None, {"range": "B2", "formula": "=B2*2"}, "refers to itself"),
        (None, {"range": "B2:B3", "compute": "B2/0"}, "#DIV/0!"),
        (None, {"range": "B2", "value": "1,234"}, "thousands or a fraction"),
        (None, {"range": "Цена", "value": 1}, "no range"),
        (None, {"range": "B2:B3", "value": [1, 2, 3]}, "one value for each"),
        (None, {"range": "A1:Z99999", "value": 1}, "at most"),
        (None, {"range": "Нет!B2", "value": 1}, '"Прайс"'),
        (lambda s: s.merge_cells("A4:C4"), {"range": "B4", "value": 1}, "merged cell A4"),
        (lambda s: s.protection.enable(), {"range": "B2", "value": 1}, "document_protected"),
        (
            lambda s: s.add_table(Table(displayName="T", ref="A1:D3")),
            {"range": "B1", "value": "x"},
            "Excel table",
        ),
        (
            lambda s: s.__setitem__("F1", ArrayFormula("F1:F2", "=B2:B3")),
            {"range": "F2", "value": 1},
            "array",
        ),
        (lambda s: s.parent.create_sheet("Ещё").append([1]), {"range": "B2", "value": 1}, '"Прайс", "Ещё"'),
    ],
)
def test_an_order_that_would_spoil_the_file_is_refused(prepare, order, told):
    with pytest.raises(Problem, match=told):
        edited(workbook(*PRICES, prepare=prepare or (lambda _: None)), order)


@pytest.mark.parametrize(
    "arguments",
    [
        {"cells": {"B2": 5}},
        {"cell": "b2", "value": "5"},
        {"cells": '[{"range": "B2", "value": 5}]', "sheet": "Sheet1"},
    ],
)
async def test_slips_in_the_call_are_forgiven(agent, computer, arguments):
    computer.save({"a.xlsx": workbook(*PRICES)})
    await agent.results(tool("edit_cells", file_path="a.xlsx", **arguments))
    assert values((computer / "a.xlsx").read_bytes(), "B2:B2") == [5]


async def test_a_workbook_meets_checks_and_sends_the_text_tools_to_its_own(agent, computer, model):
    computer.configure(model, rules=[{"name": "Слова", "rule": "x", "checks": {"forbidText": ["скидка"]}}])
    computer.save({"a.xlsx": (before := workbook(*PRICES))})
    order = tool("edit_cells", file_path="a.xlsx", cells=[{"range": "E1", "value": "скидка"}])
    checked, *others = await agent.results(order, replaces("a.xlsx", "Стол", "x"), writes("a.xlsx"))
    assert "Слова" in checked and all("edit_cells" in result for result in others)
    assert (computer / "a.xlsx").read_bytes() == before


async def test_a_new_workbook_has_a_sheet_for_each_table_and_loses_no_word(agent, computer):
    text = (
        "# Май\n\nЦены в рублях\n\n| Код | Цена | День |\n|-|-|-|\n"
        "| 007 | 1 200,50 | 01.05.2026 |\n\n# Июнь\n\n| А |\n|-|\n| =1+1 |"
    )
    made, _ = await agent.results(writes("a.xlsx", text), reads("a.xlsx"))
    book = openpyxl.load_workbook(computer / "a.xlsx")
    assert list(book["Май"].values)[::3] == [
        ("Цены в рублях", None, None),
        ("007", 1200.5, datetime(2026, 5, 1)),
    ]
    assert (book["Июнь"]["A2"].value, book["Июнь"]["A2"].data_type) == ("=1+1", "s") and "as text" in made


def test_a_new_row_stays_above_the_tax_and_takes_no_formula_that_was_only_typed_once():
    rows = (
        *PRICES[:2],
        ("Стул", "=120+80", 1, "=B3*C3"),
        PRICES[3],
        ("НДС 20%", None, None, "=D4*0.2"),
        ("К оплате", None, None, "=D4+D5"),
    )
    after = edited(workbook(*rows), {"range": "new", "value": ["Полка", 7, 3]}).data
    assert values(after, "A4:D4") == ["Полка", 7, 3, 21] and values(after, "D5:D7") == [422, 84.4, 506.4]


@pytest.mark.parametrize(("total", "behind"), [("=D2+D3", "D5"), (401, "D5"), ("=SUM(D3)", "")])
def test_a_total_that_misses_a_new_row_is_named(total, behind):
    assert (
        edited(
            workbook(*PRICES[:3], ("Итого", None, None, total)), {"range": "new", "value": ["Полка", 7, 3]}
        ).totals
        == behind
    )


def test_a_formula_for_a_whole_column_spares_the_total_and_one_on_blocks_is_an_array():
    orders = {"range": "D:D", "formula": "B2*C2*1,2"}, {"range": "F1", "formula": "СУММ(B2:B3*C2:C3)*1,5"}
    after = edited(workbook(*PRICES), *orders).data
    assert values(after, "D3:D4", False) == ["=B3*C3*1.2", "=SUM(D2:D3)"] and values(after, "F1:F1") == [
        601.5
    ]
    assert opened(after).active["F1"].value.ref == "F1"


def test_a_value_takes_the_kind_of_its_column():
    def prepare(sheet):
        sheet["C2"].number_format = "0%"

    before = workbook(("Код", "Цена", "Скидка"), ("1.9", 5, 0.1), prepare=prepare)
    after = edited(before, {"range": "new", "value": ["1.10", "1200 руб.", "15"]}).data
    assert values(after, "A3:C3") == ["1.10", 1200, 0.15]
