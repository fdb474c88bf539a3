"""The `ustav` command as a process."""

import json
import os
import re
import subprocess
import sys
import tomllib
from itertools import chain
from pathlib import Path

import psutil
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from support.computer import has_ended, needs_bash
from support.model import Step, answer, refusal, runs, writes
from support.tiny_model import builtin, write_tiny_model
from ustav.core.settings.window_state import load_state
from ustav.core.workspace.places import logs_directory

USTAV = [sys.executable, "-m", "ustav"]


def run(computer, *arguments, **environment):
    done = subprocess.run(
        [*USTAV, *map(str, arguments)], cwd=computer.folder, capture_output=True, env=os.environ | environment
    )
    assert b"Traceback" not in done.stderr
    return done.returncode, done.stdout.decode().replace("\r\n", "\n"), done.stderr.decode()


def test_answers_go_to_stdout_and_the_rest_to_stderr(computer, model):
    model.will(writes("a.txt"), answer("Готово 😀\x1b]0;title\x07"), answer("two"))
    code, out, err = run(computer, "ask", "--approve", "edits", "one", "two", PYTHONIOENCODING="cp1251")
    assert (code, out, err.strip()) == (0, "Готово 😀]0;title\ntwo\n", "Created a.txt")


def test_what_would_ask_is_denied_and_the_turn_goes_on(computer, model):
    model.will(writes("a.txt"), answer())
    code, _, err = run(computer, "ask", "go")
    assert (code, (computer / "a.txt").exists()) == (0, False) and "nobody to ask" in err


def test_the_receipt_of_each_turn_is_written_also_when_one_fails(computer, model):
    waiting = {"name": "Later", "rule": "For tables.", "filePattern": "*.csv"}
    computer.configure(
        model, rules=[{"name": "Mine", "rule": "No.", "checks": {"forbidText": ["TODO"]}}, waiting]
    )
    model.will(writes("письмо.txt"), writes("b.txt", "TODO"), answer(), answer(), refusal(400, "bad"))
    code, _, _ = run(
        computer, "ask", "--approve", "edits", "--receipt", computer / "~/r.json", "one", "two", "three"
    )
    first, second, failed = json.loads(computer.read("~/r.json"))
    assert (code, first["changed"], first["notChanged"]) == (1, ["письмо.txt"], ["b.txt"])
    assert [
        [(c["rule"], c["check"], c["verdict"]) for c in turn["checks"]] for turn in (first, second, failed)
    ] == [
        [("Mine", "forbidText", "held")],
        [("Mine", "forbidText", "idle")],
        [],
    ]
    assert [[line["rule"] for line in first[key]] for key in ("rulesSent", "rulesNotSent")] == [
        ["Mine"],
        ["Later"],
    ]


def test_a_receipt_that_cannot_be_written_is_refused_before_any_work(computer, model):
    code, _, err = run(computer, "ask", "--receipt", "no/such/r.json", "go")
    assert (code, model.received) == (2, []) and "r.json" in err


def test_a_failed_turn_exits_1_and_prints_no_half_answer(computer, model):
    model.will(Step("half", finish=None), refusal(400, "oops"))
    code, out, err = run(computer, "ask", "one", "never sent")
    assert (code, out, len(model.received)) == (1, "", 2) and model.address in err
    assert "The connection broke. Try 2 of 6" in err


@pytest.mark.parametrize(
    ("config", "arguments", "told"),
    [
        ("language: ru\nrules:\n  - a\n - b\n", ["rules"], "line 4"),
        ("language: ru", ["ask", "go"], "Нейросеть ещё не выбрана"),
        ("", ["rules", "--folder", "missing"], "is not there"),
        ("", ["ask"], "MESSAGE"),
    ],
)
def test_bad_settings_or_arguments_exit_2(computer, config, arguments, told):
    computer.save({"~/.ustav/config.yaml": config})
    code, out, err = run(computer, *arguments)
    assert (code, out) == (2, "") and told in err


def test_rules_are_listed_and_checked(computer):
    computer.save({"sub/AGENTS.md": "text"})
    assert run(computer, "rules", "--check")[0] == 0
    computer.save({".veai/rules/r.md": "---\nfilePattern: *.kt\n---\ntext"})
    code, out, _ = run(computer, "rules", "--json", "--check")
    first, second = json.loads(out)
    assert code == 1 and "Line 2" in first.pop("problems")[0]
    assert first == {
        "id": "project:.veai/rules/r.md",
        "title": "r",
        "path": str(computer / ".veai/rules/r.md"),
        "trigger": "pattern",
        "patterns": ["*.kt"],
        "state": "active",
        "reason": "",
    }
    assert (second["id"], second["trigger"]) == ("project:sub/AGENTS.md", "folder")


def test_the_built_in_model_ends_when_ustav_is_killed(computer):
    computer.configure(models=builtin(write_tiny_model(computer / "~/m.gguf")))
    with subprocess.Popen([*USTAV, "ask", "--mode", "chat", *"x" * 200], stdout=subprocess.PIPE) as process:
        assert process.stdout.readline().strip() == b"OK"
        children = psutil.Process(process.pid).children(recursive=True)
        process.kill()
    _, alive = psutil.wait_procs(children, timeout=5)
    assert children and all(child.status() == psutil.STATUS_ZOMBIE for child in alive)


QUIT_ONCE_SHOWN = """
import sys
from PySide6.QtCore import QCoreApplication, QTimer
from ustav.__main__ import main
from ustav.ui.main_window import MainWindow
MainWindow.showEvent = lambda *_: QTimer.singleShot(0, QCoreApplication.quit)
sys.exit(main())
"""


def test_the_window_opens_and_the_systems_quit_ends_it_in_order(computer):
    command = [sys.executable, "-c", QUIT_ONCE_SHOWN, str(computer.folder)]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"QT_QPA_PLATFORM": "offscreen"})
    assert (done.returncode, b"Traceback" in done.stderr) == (0, False)
    assert load_state().folders == [str(computer.folder)]


@needs_bash
def test_a_commands_tree_ends_when_ustav_is_killed(computer, model):
    model.will(runs("sleep 600 & echo $! > ../pid; kill -9 $PPID; wait"))
    assert run(computer, "ask", "--approve", "all", "go")[0] == -9
    assert has_ended(computer.read("../pid"))


def test_a_kill_in_mid_write_leaves_the_old_file_whole(computer):
    computer.save({"a.txt": "old"})
    script = """
import io, os, pathlib
from ustav.core.workspace.files import write_whole

class Dying(io.BytesIO):
    def read(self, size):
        return super().read(size) if not self.tell() else os._exit(9)

write_whole(pathlib.Path("a.txt"), Dying(bytes(1 << 22)))
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=computer.folder).returncode == 9
    assert computer.read("a.txt") == "old"


def test_listing_commands_answer_without_the_model(computer, model):
    computer.save(
        {".koda/skills/a/SKILL.md": "---\nname: letters\ndescription: For letters\n---\nBe polite."}
    )
    commands = ("/tools", "/skills", "/subagents", "/memory add Likes tea", "/memory show", "/help")
    code, out, _ = run(computer, "ask", *commands)
    assert (code, model.received) == (0, [])
    for line in ("docs_search", "For letters", "No subagent has run", "- Likes tea", "/kodamd, /init"):
        assert line in out


def test_a_turn_that_does_not_use_the_web_or_mcp_does_not_load_their_libraries(computer, model):
    model.will(answer())
    code, _, err = run(computer, "ask", "go", PYTHONPROFILEIMPORTTIME="1")
    loaded = {line.rpartition("|")[2].strip() for line in err.splitlines()}
    assert code == 0 and "httpx._client" in loaded
    assert not {name.partition(".")[0] for name in loaded} & {
        "mcp",
        "pydantic",
        "ddgs",
        "markdownify",
        "bs4",
        "lxml",
        "PySide6",
    }


FAIL_TO_START = """
import sys
from PySide6.QtCore import QTimer
from ustav.__main__ import main
from ustav.ui import app
app.load_state = lambda: 1 / 0
app.TroubleDialog.showEvent = lambda dialog, _: QTimer.singleShot(0, dialog.accept)
sys.exit(main())
"""


def test_a_start_that_fails_shows_a_dialog_and_is_logged():
    done = subprocess.run(
        [sys.executable, "-c", FAIL_TO_START], env=os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    )
    assert done.returncode == 1 and "ZeroDivisionError" in (logs_directory() / "errors.log").read_text()


@needs_bash
@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("echo fine > a", 0),
        ("echo TODO > a", 3),
        ("echo no > a.docx", 4),
        ("echo no > a.docx; echo TODO > a", 3),
    ],
)
def test_the_exit_code_tells_broken_from_unchecked(computer, model, command, code):
    computer.configure(model, rules=[{"rule": "No.", "checks": {"forbidText": ["TODO"]}}])
    model.will(runs(command), *[answer()] * 3)
    assert run(computer, "ask", "--approve", "all", "Go")[0] == code


def test_the_pins_meet_every_requirement_and_name_no_host():
    root = Path(__file__).parents[2]
    text = (root / "requirements.lock").read_text(encoding="utf-8")
    pins = dict(re.findall(r"(?m)^([\w.-]+)==(\S+)", text))
    project = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))
    for line in chain(project["project"]["dependencies"], *project["dependency-groups"].values()):
        assert pins[canonicalize_name((wanted := Requirement(line)).name)] in wanted.specifier, line
    assert "://" not in text
