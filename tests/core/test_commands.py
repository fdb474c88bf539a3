import os
import re
import shutil
import socket
import subprocess
import sys
import threading

import psutil
import pytest

from support.computer import has_ended, needs_bash
from support.model import answer, plans, reads, runs, writes
from ustav.core.calls.approvals import Decision, Level
from ustav.core.history.events import ApprovalAsked, CommandProgress, TurnEnded
from ustav.core.request.modes import Mode
from ustav.core.settings.schema import Settings
from ustav.core.shell.environment import command_environment, leave_bundle
from ustav.core.shell.output import legible
from ustav.core.shell.parser import Dialect
from ustav.core.shell.runner import Runner


def bubblewrap_works():
    words = ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"]
    return shutil.which("bwrap") and subprocess.run(words, capture_output=True).returncode == 0


@needs_bash
async def test_nothing_waits_for_a_pager_input_or_a_background_child(agent, computer):
    history = (
        "git init -q && git -c user.name=a -c user.email=a@a commit -q --allow-empty -m first && git log"
    )
    logged, empty, background = await agent.results(runs(history), runs("cat"), runs("sleep 600 & echo $!"))
    assert "first" in logged and empty == "Exit code: 0.\n[No output.]"
    pid = background.split()[-1]
    assert "background" in background and not has_ended(pid, seconds=0)
    await agent.chat.close()
    assert has_ended(pid)


@needs_bash
@pytest.mark.parametrize(
    "start", ["sh -c 'sleep 600 & echo $!; wait'", "(setsid sleep 600 & echo $!); sleep 600"]
)
async def test_stop_ends_the_whole_tree_and_keeps_output_and_changes(agent, computer, start):
    ended = agent.start(runs(f"touch made; {start}"))
    pid = (await agent.event(CommandProgress, lambda event: event.output)).output
    agent.chat.stop()
    assert (await ended).stopped and has_ended(pid)
    assert (await agent.turn())[0].results == [f"The user stopped it.\n{pid}"]
    await agent.undo()
    assert computer.contents() == {}


@needs_bash
async def test_the_time_limit_ends_the_tree(agent, computer, model):
    computer.configure(model, shellTimeoutSeconds=1)
    (result,) = await agent.results(runs("sleep 600 & echo $!; wait"))
    assert "limit of 1 s" in result and has_ended(result.split()[-1])


@needs_bash
async def test_two_encodings_colours_and_progress_bars_are_legible(agent, computer):
    computer.save({"dos": "Файл не найден\r\n".encode("cp866"), "new": "\x1b[31mОшибка\x1b[0m\n10%\r100%\n"})
    assert await agent.results(runs("cat dos new; exit 3")) == [
        "Exit code: 3.\nФайл не найден\nОшибка\n100%\n"
    ]


@needs_bash
async def test_the_middle_of_long_output_can_be_paged(agent):
    (result,) = await agent.results(runs("seq 100000"))
    assert "\n1\n2\n" in result and result.endswith("\n100000\n") and len(result.splitlines()) <= 2000
    path = re.search(r"is in (.+) for read_file", result)[1]
    assert (await agent.results(reads(path, offset=50_000, limit=1)))[0].startswith("50001\n")


@needs_bash
async def test_a_key_does_not_reach_a_command(agent, computer, model, monkeypatch):
    monkeypatch.setenv("WORK_KEY", "hunter2")
    monkeypatch.setenv("OTHER", "kept")
    computer.configure(model, {"apiKeyEnv": "WORK_KEY"})
    assert await agent.results(runs("echo $WORK_KEY$OTHER")) == ["Exit code: 0.\nkept\n"]


@needs_bash
def test_a_desktop_launch_gets_the_shells_path_and_not_the_bundles(computer, monkeypatch):
    computer.save({"~/.bash_profile": "echo Welcome; export PATH=/my/tools:$PATH"})
    monkeypatch.delenv("TERM", raising=False)
    monkeypatch.setenv("SHELL", shutil.which("bash"))
    monkeypatch.setenv("LD_LIBRARY_PATH", "/bundle/lib:/mine")
    monkeypatch.setattr(sys, "_MEIPASS", "/bundle", raising=False)
    monkeypatch.setenv("QT_PLUGIN_PATH", "/bundle/plugins")
    leave_bundle()
    environment = command_environment([])
    assert "QT_PLUGIN_PATH" not in environment
    assert environment["PATH"].startswith("/my/tools:") and environment["LD_LIBRARY_PATH"] == "/mine"


@pytest.mark.skipif(not (shutil.which("pwsh") or shutil.which("powershell")), reason="no PowerShell")
@pytest.mark.parametrize(
    ("line", "code", "text"),
    [
        ("echo 'Привет, \"мир\"' # c", 0, 'Привет, "мир"\n'),
        ("exit 7", 7, ""),
        ("gc none", 1, "none"),
        (f"& '{sys.executable}' nope", 2, "nope"),
    ],
)
def test_powershell_gives_text_and_exit_codes(computer, line, code, text):
    runner = Runner(Dialect.POWERSHELL)
    outcome = runner.run(
        runner.plan(line, computer.folder, Settings(), []), threading.Event(), lambda _: None
    )
    runner.close()
    assert outcome.exit_code == code and text in legible(outcome.output.head)


@pytest.mark.skipif(not bubblewrap_works(), reason="bubblewrap cannot run here")
@pytest.mark.parametrize("network", [False, True])
async def test_the_sandbox_confines_writing_and_the_network(agent, computer, model, network):
    computer.configure(model, sandbox=True, sandboxNetwork=network)
    connect = f"echo > /dev/tcp/127.0.0.1/{model.server_port}"
    inside, _, _, connected = await agent.results(
        runs("echo a > $TMPDIR/t && cp $TMPDIR/t inside"),
        runs("touch ~/outside"),
        runs("touch ../up"),
        runs(connect),
    )
    assert inside.startswith("Exit code: 0") and computer.read("inside") == "a\n"
    assert not (computer / "~/outside").exists() and not (computer / "../up").exists()
    assert connected.startswith("Exit code: 0") == network


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS always has its sandbox")
async def test_with_no_sandbox_to_be_had_nothing_runs(agent, computer, model, monkeypatch):
    computer.configure(model, sandbox=True)
    monkeypatch.setenv("PATH", str(computer.home))
    assert "there is none" in (await agent.results(runs("echo a > a")))[0]
    assert computer.contents() == {}


async def test_allowing_a_command_for_the_chat_covers_only_that_command(agent, computer):
    agent.chat.approvals.set_level(Level.EDITS)
    ended = agent.start(runs("mkdir a"), runs("mkdir a"), runs("mkdir b"), answer())
    agent.chat.approvals.answer((await agent.event(ApprovalAsked)).id, Decision(True, for_this_chat=True))
    second = await agent.event(ApprovalAsked, lambda event: event.id == 2)
    assert second.subject.command.line == "mkdir b"
    agent.chat.approvals.answer(second.id, Decision(False, comment="Enough"))
    await ended
    assert list(computer.contents()) == ["a"] and "Enough" in agent.model.received[-1].last


async def test_a_forbidden_tool_is_neither_offered_nor_run_and_an_allowed_one_does_not_ask(
    agent, computer, model
):
    computer.configure(
        model, excludeTools=["run_shell_command"], allowTools=["run_shell_command", "write_file"]
    )
    agent.chat.approvals.set_level(Level.NONE)
    sent = await agent.turn(runs("mkdir a"), writes("b"))
    assert "run_shell_command" not in str(sent[0].body["tools"]) and "forbid" in sent[1].last
    assert list(computer.contents()) == ["b"]


@needs_bash
@pytest.mark.parametrize(
    ("entry", "ran"), [("run_shell_command(mkdir)", False), ("mkdir", False), ("write_file", True)]
)
async def test_a_computed_program_asks_while_any_command_is_forbidden(agent, computer, model, entry, ran):
    computer.configure(model, excludeTools=[entry])
    agent.start(runs("$(printf mk)dir a"), answer())
    await agent.event(ApprovalAsked | TurnEnded)
    assert (computer / "a").exists() is ran


async def test_plan_mode_only_plans(agent, computer):
    steps = writes("a"), runs("mkdir b"), plans(("One", "in_progress")), plans(("One", "pending"))
    written, ran, started, planned = await agent.results(*steps, mode=Mode.PLAN)
    assert written.startswith("File was not changed") and "Plan mode" in ran and "pending" in started
    assert planned == "Plan updated." and computer.contents() == {}


@pytest.mark.skipif(sys.platform != "linux", reason="it stands for a window as Linux shows one")
@pytest.mark.parametrize("start", ["", "setsid"])
async def test_a_program_with_a_window_outlives_the_chat_and_the_rest_does_not(agent, computer, start):
    connect = "link = socket.socket(socket.AF_UNIX); link.connect(chr(0) + sys.argv[1])"
    program = f"import socket, sys, time; {connect}; open(sys.argv[1][-1], 'w'); time.sleep(600)"
    with socket.socket(socket.AF_UNIX) as display, socket.socket(socket.AF_UNIX) as database:
        line = ""
        for server, name in ((display, "wayland-0"), (database, "database-1")):
            server.bind(address := f"\0/{os.getpid()}/{name}")
            server.listen()
            line += f'{start} {sys.executable} -c "{program}" {address[1:]} >/dev/null 2>&1 & echo $!; '
        (result,) = await agent.results(runs(line + "until [ -e 0 -a -e 1 ]; do sleep 0.05; done"))
        editor, other = result.split()[-2:]
        with display.accept()[0], database.accept()[0]:
            await agent.chat.close()
    try:
        assert has_ended(other) and not has_ended(editor, seconds=0.3)
    finally:
        psutil.Process(int(editor)).kill()
