"""Search in many documents, and paging and editing a long workbook, through the real pipeline.

uv run python tests/bench/documents.py
"""

import asyncio
import os
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.agent import Agent
from support.computer import Computer
from support.documents import pdf
from support.model import FakeModel, globs, reads, replaces, searches, tool
from support.office import clause, word, workbook
from support.timing import milliseconds, report
from ustav.core.documents.cache import SETTLED_NS

CLAUSE = "Поставщик передаёт товар в срок, который указан в заявке {}, а заказчик принимает и оплачивает его."
ROWS = 50_000


def make_documents(computer):
    """Of 1,000 files, 800 are Word's, 100 are Excel's and 100 are PDF. Each has 60 lines."""
    for n in range(1000):
        lines = [CLAUSE.format(f"{n}-{m}") for m in range(59)] + ["needle" if n % 100 == 7 else "hay"]
        if n % 10 == 0:
            made = {f"{n}.xlsx": workbook(*((line, m, m * n) for m, line in enumerate(lines)))}
        elif n % 10 == 1:
            made = {f"{n}.pdf": pdf([(50, 780 - 12 * m, f"Order {n}-{m} is due") for m in range(60)])}
        else:
            made = {f"{n}.docx": word(*(clause(1, line) for line in lines))}
        computer.save(made)
    time.sleep(SETTLED_NS / 10**9)  # A file that has just been written is not known by its date.


def measure(computer, model, runner):
    agent = Agent(computer, model)

    def cost(step, expected, runs=1):
        def turn():
            agent.chat.history.clear()
            result = runner.run(agent.turn(step))[-1].last
            assert expected in result, result

        return milliseconds(turn, runs)

    cost(globs("none"), "")
    first = cost(searches("needle"), "907.docx")
    report(
        "The second search of 1,000 documents", cost(searches("needle"), "907.docx", 5), first, "the first"
    )
    rows = ((f"Товар {n}", n % 90, n % 700 + 0.5) for n in range(ROWS))
    computer.save({"long.xlsx": workbook(("Товар", "Штук", "Цена"), *rows)})
    computer.save({"long.docx": word(*(clause(1, CLAUSE.format(n)) for n in range(4000)))})
    first = cost(reads("long.xlsx"), "Товар 1")
    report(
        "The last page of 50,000 rows", cost(reads("long.xlsx", offset=ROWS - 9), "49999"), first, "the first"
    )
    query = tool("query_tables", tables=["long.xlsx"], sql="SELECT count(*) FROM t1")
    report("A query over them", cost(query, str(ROWS)), first, "the first page")
    edit = tool("edit_cells", file_path="long.xlsx", cells=[{"range": "B7", "value": 77}])
    report("A change to one of their cells", cost(edit, "B7"), first, "the first page")
    first = cost(reads("long.docx"), "заявке 1,")
    report(
        "A change to one of 4,000 clauses",
        cost(replaces("long.docx", "3999", "1"), "Changed"),
        first,
        "a read",
    )
    runner.run(agent.close())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as base, FakeModel() as model, asyncio.Runner() as runner:
        computer = Computer(Path(base))
        os.environ.update(computer.environment)
        computer.configure(model)
        make_documents(computer)
        measure(computer, model, runner)
