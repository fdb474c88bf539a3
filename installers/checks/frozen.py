"""Uses each part of a frozen Ustav that loads late, from outside."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import docx
import openpyxl

from support import mcp_server
from support.computer import Computer
from support.documents import pdf, picture, saved
from support.model import FakeModel, answer, fetches, reads, replaces, runs, searches, tool, writes
from support.tiny_model import builtin, write_tiny_model
from support.web import Site, page

NEW_DOCUMENTS = ("docx", "xlsx", "pdf")


def run(program, computer, *arguments):
    environment = os.environ | computer.environment | {"QT_QPA_PLATFORM": "offscreen"}
    options = {"cwd": computer.folder, "env": environment, "stdin": subprocess.DEVNULL, "timeout": 600}
    done = subprocess.run([program, *arguments], capture_output=True, **options)
    assert done.returncode == 0, (arguments, done.stdout.decode(), done.stderr.decode())
    return done.stdout.decode()


def _check_tools(program, computer, model, site, with_mcp):
    document, book = docx.Document(), openpyxl.Workbook()
    document.add_paragraph("в документе")
    for row in (["в таблице", "n", "twice"], ["чай", 20, "=B2*2"]):
        book.active.append(row)
    computer.save({"a.rtf": rb"{\rtf1 in the RTF\par}", "a.eml": "Subject: Hello\n\nin the mail"})
    computer.save({"a.pdf": pdf("in the PDF"), "a.docx": saved(document), "a.xlsx": saved(book)})
    computer.save({"a.jpg": picture(kind="jpeg"), "a.txt": "Старая цена булочки".encode("cp1251")})
    site.pages["/"] = page("<h1>Страница</h1>")
    servers = {"notes": mcp_server.entry()} if with_mcp else {}
    computer.configure(model, {"vision": True}, language="ru", mcpServers=servers)
    listing = "Get-ChildItem env: | ForEach-Object { $_.Name + '=' + $_.Value }" if os.name == "nt" else "env"
    expected = [
        (reads("a.pdf"), "in the PDF"),
        (reads("a.docx"), "в документе"),
        (reads("a.xlsx"), "в таблице"),
        (reads("a.rtf"), "in the RTF"),
        (reads("a.eml"), "in the mail"),
        (replaces("a.docx", "документе", "договоре", tracked=True), "a.docx"),
        (tool("edit_cells", file_path="a.xlsx", cells=[{"range": "B2", "value": 21}]), "a.xlsx"),
        (tool("query_tables", tables=["a.xlsx"], sql="SELECT sum(twice) FROM t1"), "42"),
        *((writes(f"new.{ending}", "| Новое |\n|-|\n| 1 |"), "Created") for ending in NEW_DOCUMENTS),
        *((reads(f"new.{ending}"), "Новое") for ending in NEW_DOCUMENTS),
        (reads("a.jpg"), "image"),
        (searches("булочки", include="*.{txt,md}"), "Старая цена"),
        (replaces("a.txt", "Старая", "Новая"), "a.txt"),
        (fetches(site.origin), "# Страница"),
        (runs(listing), "PAGER=cat"),
    ]
    expected += [
        (tool("mcp__notes__add", a=20, b=22), "42"),
        (tool("mcp__notes__about", variable="PATH"), os.pathsep),
        (tool("mcp__notes__about", variable="LD_LIBRARY_PATH"), os.environ.get("LD_LIBRARY_PATH", "unset")),
    ] * with_mcp
    model.will(*(step for step, _ in expected), answer("Готово"))
    assert run(program, computer, "ask", "--approve", "all", "Проверка").strip() == "Готово"
    last = model.received[-1]
    for (_, wanted), result in zip(expected, last.results, strict=True):
        assert wanted in result, result
    assert last.pictures and (computer / "a.txt").read_bytes() == "Новая цена булочки".encode("cp1251")
    leaks = ("_internal", "Contents/Frameworks", "_PYI_")
    assert not [line for line in "\n".join(last.results).splitlines() if any(w in line for w in leaks)]


def check_frozen(program, with_mcp=True):
    """The MCP server is a Python program, which a tree without Python cannot run."""
    with tempfile.TemporaryDirectory() as base, FakeModel() as model, Site() as site:
        computer = Computer(Path(base))
        print(run(program, computer, "--self-check").strip())
        _check_tools(program, computer, model, site, with_mcp)
        print(f"files, documents, the web, {'MCP, ' * with_mcp}commands and their environment: ok")
        computer.configure(models=builtin(write_tiny_model(computer.base / "модель.gguf")))
        assert run(program, computer, "ask", "--mode", "chat", "hello").strip() == "OK"
        print("the built-in model: ok")


if __name__ == "__main__":
    check_frozen(sys.argv[-1], "--no-mcp" not in sys.argv)
