from datetime import date

import pytest

from support.model import tool
from support.office import workbook
from ustav.core.documents.tables.query import answered
from ustav.core.documents.tables.question import Query, Source, Spelling
from ustav.core.notices.notice import Problem
from ustav.core.workspace import own_process

TOTALS = 'SELECT "Город", sum("Сумма"), count(*), max("Дата") FROM t1 GROUP BY 1 ORDER BY 1'
RIGHT = ["Ёлкино | 3.5 | 1 | 2026-05-02", "Жуковка | 1300.6 | 2 | 2026-05-13"]


@pytest.fixture
def ask(computer):
    def ask(content, sql, name="a.csv", **spelling):
        computer.save({name: content})
        return answered(Query([Source(computer / name, name, "")], sql, Spelling(**spelling)))

    return ask


@pytest.mark.parametrize(
    "content",
    [
        "Город,Сумма,Дата\nЖуковка,1200.5,2026-05-01\nЁлкино,3.5,2026-05-02\nЖуковка,100.1,2026-05-13\n",
        "Отчёт за май, руб.\r\nПериод:;май\r\n\r\nГород;Сумма;Дата\r\n"
        "Жуковка;1\xa0200,50;01.05.2026\r\nЁлкино;3,5;2.05.2026\r\n"
        "Жуковка ;100,1;13.05.2026\r\nИтого:;1 304,10;\r\n\r\nБухгалтер;;\r\n".encode("cp1251"),
        'sep=,\n Город , Сумма ,Дата,,\nЖуковка,"$1,200.50",5/1/2026\n,,\n'
        "Ёлкино,$3.50,5/2/2026\n Город , Сумма ,Дата\nЖуковка,$100.10,5/13/2026\n",
        (
            "Город\tСумма\tДата\nЖуковка\t1.200,5 ₽\t1 мая 2026 г.\n"
            "Ёлкино\t3,5 руб.\t02-May-2026\nЖуковка\t100,1\t13.05.26\n"
        ).encode("utf-16"),
    ],
)
def test_a_table_gives_the_same_answer_however_it_was_saved(ask, content):
    assert ask(content, TOTALS).lines[1:] == RIGHT


def test_a_sheet_with_a_title_merged_cells_and_formulas(ask):
    def prepare(sheet):
        for area in ("A1:D1", "A3:A4", "B3:C3", "D3:D4", "A5:A6"):
            sheet.merge_cells(area)

    rows = [
        ("Продажи",),
        (),
        ("Город", "Оплата", None, "Дата"),
        (None, "Сумма", "НДС"),
        ("Жуковка", 1200.5, 1, date(2026, 5, 1)),
    ]
    rows += (
        (None, "=100+0.1", 1, date(2026, 5, 13)),
        ("Ёлкино", "3,5", 1, date(2026, 5, 2)),
        (None, "=SUM(B5:B7)"),
    )
    answer = ask(workbook(*rows, prepare=prepare), TOTALS.replace("Сумма", "Оплата Сумма"), "a.xlsx")
    assert answer.lines[1:] == RIGHT and answer.notes == [
        "t1 is a.xlsx#Прайс: 3 rows. Totals are left out: row 8."
    ]


GOODS = "Код;Товар;Цена за шт.;Штук\n007;Стол;0,1;7\n120;СТУЛ;0,2;2\n3;Шкаф;по запросу;-\n"


@pytest.mark.parametrize(
    ("sql", "result"),
    [
        ('SELECT sum("цена за шт.") FROM t1', "0.3"),
        ("select Товар from a where код = '007'", "Стол"),
        ("SELECT rowid FROM t1 WHERE Товар = \"стул\" AND lower(Товар) LIKE 'ст_л%'", "3"),
        ("SELECT count(*) / 2, avg(Штук) FROM t1;", "1.5 | 4.5"),
        ("```sql\nSELECT sum(Штук) OVER (ORDER BY rowid) FROM t1 LIMIT 1 OFFSET 1\n```", "9"),
    ],
)
def test_sql_means_what_a_person_would(ask, sql, result):
    assert ask(GOODS, sql).lines[1:] == [result]


def test_a_value_that_is_no_number_is_named_with_the_sum(ask):
    assert 'C4 "по запросу"' in ask(GOODS, 'SELECT sum("Цена за шт.") FROM t1').notes[-1]
    assert len(ask(GOODS, "SELECT sum(Штук) FROM t1").notes) == 1


@pytest.mark.parametrize(
    ("content", "sql", "told"),
    [
        (
            GOODS,
            'SELECT sum("Цина") FROM t1',
            'no such column: Цина. t1 has "Код" .text., "Товар" .text., "Цена за шт." .number',
        ),
        (GOODS, "SELECT sum(Товар) FROM t1", "is a text"),
        (GOODS, "DELETE FROM t1", "Only SELECT"),
        (GOODS, "ATTACH 'b.db' AS b", "Only SELECT"),
        (GOODS, "SELECT zeroblob(1e9)", "too big"),
        ('a,b\nx,"1,234"\ny,"2,500"\n', "SELECT sum(b) FROM t1", "thousands or a fraction"),
        ("a,b\nx,01/02/2026\n", "SELECT b FROM t1", "day or month first"),
        ("a,b\nx,5\ny,1,200\nz,7\n", "SELECT sum(b) FROM t1", "Row 3 of a.csv has more cells"),
        ('a,b\n"x,5\ny,7\n', "SELECT sum(b) FROM t1", "broken_quotes.*'line': 2"),
    ],
)
def test_a_query_that_cannot_be_answered_rightly_says_why(ask, content, sql, told):
    with pytest.raises(Problem, match=told):
        ask(content, sql)


def test_the_user_can_settle_what_is_ambiguous(ask):
    answer = ask('a,b,c\nx,"1,234",01/02/2026\n', "SELECT b, c FROM t1", decimal=".", first="day")
    assert answer.lines[1:] == ["1234 | 2026-02-01"]


async def test_tables_are_joined_and_a_hidden_one_is_not_read(agent, computer):
    computer.save(
        {
            "a.csv": GOODS,
            "b.xlsx": workbook(("Товар", "Скидка"), ("стол", 5)),
            "c.csv": GOODS,
            ".kodaignore": "c.csv",
        }
    )
    joined, hidden = await agent.results(
        tool(
            "query_tables",
            tables=["a.csv", "b.xlsx#Прайс"],
            sql="SELECT Штук * Скидка AS n FROM t1 JOIN t2 USING (Товар)",
        ),
        tool("query_tables", table="c.csv", query="SELECT * FROM t1"),
    )
    assert joined.startswith("n\n35\n[t1 is a.csv: 3 rows.") and "hidden" in hidden


@pytest.mark.parametrize(
    ("limit", "value", "grown"),
    [("MAX_SECONDS", 1, "count(*)"), ("MAX_MEBIBYTES", 150, "count(DISTINCT randomblob(9999))")],
)
async def test_time_and_memory_are_capped(agent, computer, monkeypatch, limit, value, grown):
    monkeypatch.setattr(own_process, limit, value)
    computer.save({"a.csv": GOODS})
    sql = f"WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) SELECT {grown} FROM n"
    assert "stopped at the limit" in (await agent.results(tool("query_tables", tables=["a.csv"], sql=sql)))[0]


@pytest.mark.parametrize(
    ("rows", "total"),
    [
        ("А;10\nБ;20\nTotal expenses;30", "30"),
        ("А;10\nИтого материалы;10\nБ;25\nИтого работы;25\nИТОГО РАСХОДОВ;35", "35"),
        ("А;100\nБ;200\nИтого;300\nНДС 20%;60\nВсего к оплате;360", "300"),
        ("Остаток на 1 мая;1000\nА;500\nБ;300\nОбороты за период;800", "800"),
        ("Аренда;10\nСумма по договору 5;20\nСумма за доставку;7\nМасло Total;40\nСвязь;1", "78"),
    ],
)
def test_totals_are_left_out_and_rows_that_only_sound_like_them_are_not(ask, rows, total):
    assert ask(f"Статья;Сумма\n{rows}\n", "SELECT sum(Сумма) FROM t1").lines[1:] == [total]


def test_a_day_takes_in_its_hours_and_may_be_written_the_russian_way(ask):
    table = "Дата;Сумма\n01.05.2026;1\n15.05.2026;10\n31.05.2026 12:00;20\n01.06.2026;100\n"
    assert ask(table, "SELECT sum(Сумма) FROM t1 WHERE Дата BETWEEN '15.05.2026' AND '2026-05-31'").lines[
        1:
    ] == ["30"]
