"""Makes a seeded edit in each Word and Excel file below a folder, and judges the result by its XML.

uv run python tests/bench/public_documents.py FOLDER [--seed 1]

The files themselves are not touched. If LibreOffice is installed, it has to open every result.
"""

import argparse
import asyncio
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from lxml import etree

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.agent import Agent
from support.computer import Computer
from support.model import FakeModel, replaces, tool
from support.office import letters_of, parts_of
from ustav.core.documents.excel.book import address
from ustav.core.documents.excel.text import open_book
from ustav.core.notices.notice import Problem

NEW = "Проба42"
# An edit of cells also has Excel recalculate, and drops its chain of calculation.
BOOKKEEPING = re.compile(r"(?i)workbook\.xml|calcchain|content_types")


def word_edit(name, data, chance, tracked):
    """Change one word, of any part, wherever it stands. A file with no word gets a paragraph."""
    parts = [
        xml for part, xml in parts_of(data).items() if re.search(r"word/(doc|head|foot|end|comments\.)", part)
    ]
    texts = [
        "".join(letter for letter, _ in letters_of(xml)) for xml in parts if b"<Relationships" not in xml
    ]
    if not (words := re.findall(r"[^\W\d]{4,}", "\n".join(texts))):
        return tool("append_to_file", file_path=name, content=NEW, tracked=tracked), ""
    word = chance.choice(words)
    return replaces(
        name, word, NEW, expected_replacements="\n".join(texts).count(word), tracked=tracked
    ), word


def word_faults(before, after, word, tracked):
    old, new = parts_of(before), parts_of(after)
    if old.keys() != new.keys():
        yield "other parts"
    for part in (part for part in old if old[part] != new.get(part)):
        was, now = letters_of(old[part]), letters_of(new[part])
        text, result = ("".join(letter for letter, _ in letters) for letters in (was, now))
        if not word:
            yield from ["wrong text"] * (result.replace(NEW, "").split() != text.split() or NEW not in result)
            continue
        if word not in text or result != text.replace(word, NEW):
            yield f"wrong text in {part}"
        kept = [
            [
                look
                for n, (_, look) in enumerate(letters)
                if not any(found.start() <= n < found.end() for found in re.finditer(rf"\w*{one}\w*", whole))
            ]
            for letters, whole, one in ((was, text, word), (now, result, NEW))
        ]
        if kept[0] != kept[1]:
            yield f"other formatting in {part}"
        if tracked and letters_of(new[part], rejected=True) != letters_of(old[part], rejected=True):
            yield f"rejecting does not restore {part}"


def cell_edit(name, data, chance):
    book = open_book(data, Path(name))
    sheet = chance.choice([sheet for sheet in book.sheets if sheet.rows] or book.sheets[:1])
    headings = {table.area.top for table in sheet.tables}
    places = [
        (r, c)
        for r, c, _ in sheet.cells()
        if r not in headings and not any((r, c) in a for a in (*sheet.merged, *sheet.arrays))
    ]
    place = address(*chance.choice(places or [(sheet.last_row + 9, 1)]))
    return tool(
        "edit_cells", file_path=name, sheet=sheet.name, cells=[{"range": place, "value": 4242.5}]
    ), place


def cells_and_rest(xml):
    """Return each cell's XML but for a formula's result and sharing, and the XML around the cells."""
    root, cells, number = etree.fromstring(xml), {}, 0
    for row in list(root.iterfind("{*}sheetData/{*}row")):
        number = int(row.get("r") or number + 1)
        for count, cell in enumerate(row.iterchildren("{*}c"), 1):
            content = (
                "formula" if cell.find("{*}f") is not None else (cell.get("t"), "".join(cell.itertext()))
            )
            cells[cell.get("r") or address(number, count)] = cell.get("s"), content
    etree.strip_elements(root, "{*}sheetData", "{*}dimension")
    return cells, etree.tostring(root, method="c14n")


def cell_faults(before, after, place):
    old, new, changed = parts_of(before), parts_of(after), []
    for part in (
        part for part in {*old, *new} if old.get(part) != new.get(part) and not BOOKKEEPING.search(part)
    ):
        if "worksheets" not in part.lower():
            yield f"{part} differs"
            continue
        (was, around), (now, new_around) = cells_and_rest(old[part]), cells_and_rest(new[part])
        yield from [f"{part} differs around its cells"] * (around != new_around)
        changed += ((name, now[name][1]) for name in {*was, *now} if was.get(name) != now.get(name))
        yield from ["another style"] * (place in was and was[place][0] != now[place][0])
    if changed != [(place, (None, "4242.5"))]:
        yield f"changed {changed[:3]}"


async def attempt(source, tracked, computer, model, chance, results):
    """Return the faults of the edit, or its refusal."""
    name, before = f"file{source.suffix}", source.read_bytes()
    try:
        call, target = (
            word_edit(name, before, chance, tracked)
            if tracked is not None
            else cell_edit(name, before, chance)
        )
    except Problem as problem:
        return problem.notice.tag
    computer.save({name: before})
    agent = Agent(computer, model)
    try:
        told = (await agent.turn(call))[-1].results[-1]
        if (after := (computer / name).read_bytes()) == before:
            return told
        (results / f"{source.stem}-{tracked}{source.suffix}").write_bytes(after)
        faults = (
            cell_faults(before, after, target)
            if tracked is None
            else word_faults(before, after, target, tracked)
        )
        await agent.undo()
        return [*faults, *["undo gave other bytes"] * ((computer / name).read_bytes() != before)]
    finally:
        await agent.close()


def not_opened(results):
    files = sorted(results.iterdir())
    profile = f"-env:UserInstallation={(results.parent / 'office').as_uri()}"
    for ending, kind in ((".docx", "odt"), (".xlsx", "ods")):
        own = [file for file in files if file.suffix == ending]
        subprocess.run(
            ["soffice", profile, "--headless", "--convert-to", kind, "--outdir", results, *own],
            capture_output=True,
            check=False,
        )
        yield from (file.name for file in own if not file.with_suffix(f".{kind}").exists())


async def main(options, base):
    os.environ.update((computer := Computer(base)).environment)
    (results := base / "results").mkdir()
    counts, chance = Counter(), random.Random(options.seed)
    with FakeModel() as model:
        computer.configure(model)
        for source in sorted(path for path in options.folder.rglob("*") if path.suffix in (".docx", ".xlsx")):
            for tracked in (False, True) if source.suffix == ".docx" else (None,):
                outcome = await attempt(source, tracked, computer, model, chance, results)
                kind = {None: "Excel", False: "Word", True: "Word, tracked"}[tracked]
                counts[kind, "refused" if isinstance(outcome, str) else "WRONG" if outcome else "right"] += 1
                if outcome:
                    print(source.name, kind, outcome, flush=True)
    print(*(f"{kind}: {count} {outcome}" for (kind, outcome), count in sorted(counts.items())), sep="\n")
    if shutil.which("soffice"):
        print("LibreOffice did not open:", list(not_opened(results)) or "none")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    with tempfile.TemporaryDirectory() as directory:
        asyncio.run(main(parser.parse_args(), Path(directory)))
