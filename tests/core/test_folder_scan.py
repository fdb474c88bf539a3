"""The files that exist are checked with no model."""

import json
import os
import threading

import pytest

from support.documents import pdf, pdf_with_password, picture
from support.guided import fence, said
from support.model import answer
from support.office import p, text_of, word, workbook
from ustav.cli.commands import run_command
from ustav.core.calls.folder_scan import Scanner
from ustav.core.rules.catalogue import Catalogue
from ustav.core.settings.reader import load_settings
from ustav.core.workspace.folders import Workspace
from ustav.wording.scans import request_to_fix


@pytest.fixture
def check(computer, capsys):
    def run(code):
        assert run_command(["check", "--folder", str(computer.folder), "--json"]) == code
        return json.loads(capsys.readouterr().out)

    return run


def scanner(computer, stop=None):
    rules = Catalogue(Workspace((computer.folder,))).snapshot(settings := load_settings(computer.config))
    return Scanner(rules, settings, stop or threading.Event())


def test_a_finding_has_its_line_page_or_cell(computer, enforce, check):
    enforce(forbidWords=["скидка", "discount"])
    computer.save(
        {
            "a.txt": "Привет.\r\nСкидок нет, цена прежняя.\r\n".encode("cp1251"),
            "b.docx": word(p("Раз"), p("со скидкой")),
            "c.pdf": pdf("Hello", "Discounts"),
            "d.xlsx": workbook(("Товар", "Что"), (), ("Стол", "скидка")),
            "AGENTS.md": "Без скидок",
            ".env": "скидка",
            "~$b.docx": b"\0",
        }
    )
    found = [(one["path"], one["found"], one["cell"] or one["page"] or one["line"]) for one in check(1)]
    assert found == [
        ("a.txt", "Скидок", 2),
        ("b.docx", "скидкой", 2),
        ("c.pdf", "Discounts", 2),
        ("d.xlsx", "скидка", "Прайс!B3"),
    ]


def test_what_could_not_be_read_is_neither_a_finding_nor_fine(computer, enforce, check):
    enforce(requireText=["Hello"])
    computer.save(
        {
            "a.pdf": pdf_with_password(),
            "b.docx": b"junk",
            "c.txt": b"\0\1",
            "logo.png": picture(),
            "ok.md": "Hello",
        }
    )
    assert [(one["path"], one["verdict"]) for one in check(4)] == [
        (name, "unchecked") for name in ("a.pdf", "b.docx", "c.txt")
    ]


def test_only_the_rules_files_and_its_checks_on_files_count(computer, enforce, check):
    enforce(
        "письма/**", fileNames="2026-05-01_акт", requireText="Липа", maxWords={"limit": 1, "where": "answers"}
    )
    computer.save({"письма/а.md": "Раз два", "письма/2026-01-01_б.md": "Ваша Липа", "в.md": "Раз"})
    assert [(one["path"], one["check"], one["line"]) for one in check(1)] == [
        ("письма/а.md", "requireText", None),
        ("письма/а.md", "fileNames", None),
    ]


def test_a_rule_with_a_slip_does_not_pass(computer, check):
    computer.save({".veai/rules/a.md": "---\nchecks:\n  forbidWord: [x]\n---\nText"})
    assert [one["path"] for one in check(4)] == [".veai/rules/a.md"]


def test_what_is_remembered_gives_way_to_a_changed_file_or_rule(computer, enforce, check, monkeypatch):
    monkeypatch.setattr("ustav.core.calls.scan_memory.SETTLED_NS", 0)
    enforce(forbidWords=["скидка"])
    computer.save({"a.md": "скидка"})
    assert check(1) == check(1)
    status = (computer / "a.md").stat()
    computer.save({"a.md": "акция!!"})
    os.utime(computer / "a.md", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert check(0) == []
    enforce(forbidWords=["акция"])
    assert len(check(1)) == 1


def test_a_stopped_scan_does_not_pass_for_a_whole_one(computer, enforce):
    enforce(forbidWords=["скидка"])
    computer.save({"a.md": "скидка"})
    (stop := threading.Event()).set()
    assert not scanner(computer, stop).run().is_whole


async def test_a_small_model_mends_what_was_found(job, agent, computer, model):
    rules = [
        {
            "name": "Слова",
            "rule": "Так.",
            "checks": {"forbidWords": ["клиент → заказчик", "скидка"], "requireText": "Липа"},
        }
    ]
    computer.configure(model, rules=rules)
    computer.save({"a.docx": word(p("Клиенту отгружено."), p("Липа")), "b.md": "Цена 5, со скидкой.\n"})
    request = request_to_fix(scanner(computer).run().spotted, Workspace((computer.folder,)))
    await job(request, {}, answer("a.docx"), answer("b.md"), fence("Цена 5."), rules=rules)
    assert text_of((computer / "a.docx").read_bytes()).split() == ["Заказчику", "отгружено.", "Липа"]
    assert computer.read("b.md") == "Цена 5.\n\nЛипа\n" and not scanner(computer).run().spotted
    assert "may still need" not in said(agent)
