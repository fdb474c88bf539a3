"""This module defines the arguments and exit codes of the subcommands."""

import argparse
import io
import logging
import sys
from pathlib import Path

from ustav.cli.console import BAD_INPUT, FAILED, INTERRUPTED, report
from ustav.core.notices.chat import InternalError
from ustav.core.notices.notice import Problem
from ustav.core.settings.error_log import logging_errors
from ustav.core.settings.reader import load_settings
from ustav.core.workspace.folders import Workspace
from ustav.core.workspace.places import config_path
from ustav.wording.language import system_language, use_language


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="ustav")
    commands = parser.add_subparsers(dest="command", required=True)
    ask = commands.add_parser(
        "ask", description="Chat with the agent. Answers go to stdout, all else to stderr."
    )
    rules = commands.add_parser("rules", description="List every rule with its state.")
    check = commands.add_parser("check", description="Run the rules' checks over the files, with no model.")
    for command in (ask, rules, check):
        command.add_argument(
            "--folder", action="append", type=Path, metavar="DIR", help="may repeat; default: the current one"
        )
    ask.add_argument("--mode", choices=("chat", "plan", "agent"), default="agent", help="default: agent")
    ask.add_argument(
        "--approve",
        choices=("none", "edits", "all"),
        default="none",
        help="what goes through unasked; the rest is denied (default: none)",
    )
    ask.add_argument(
        "--continue", dest="resume", action="store_true", help="go on with the folder's latest chat"
    )
    ask.add_argument("--receipt", type=Path, metavar="FILE", help="write each turn's receipt there as JSON")
    ask.add_argument("messages", nargs="+", metavar="MESSAGE", help="each is one turn of the same chat")
    for command in (rules, check):
        command.add_argument("--json", action="store_true", help="print a JSON array")
    rules.add_argument("--check", action="store_true", help="exit 1 if any rule has a problem")
    return parser


def run_command(words: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        # On Windows a pipe gets the system's code page, which cannot hold every answer.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    arguments = _parser().parse_args(words)
    use_language(system_language())
    with logging_errors():
        return _exit_code(arguments)


def _exit_code(arguments: argparse.Namespace) -> int:
    try:
        return _run(arguments)
    except Problem as problem:
        report(problem.notice)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        logging.getLogger(__name__).exception("A command failed")
        report(InternalError(detail=f"{type(error).__name__}: {error}"))
        return FAILED


def _run(arguments: argparse.Namespace) -> int:
    settings = load_settings(config_path())
    if settings.language != "system":
        use_language(settings.language)
    workspace = Workspace.open(arguments.folder or [Path()])
    if arguments.command == "rules":
        from ustav.cli.rules import list_rules

        has_problems = list_rules(workspace, settings, arguments.json)
        return FAILED if has_problems and arguments.check else 0
    if arguments.command == "check":
        from ustav.cli.check import check_folder

        return check_folder(workspace, settings, arguments.json)

    from ustav.cli.ask import ScriptedChat
    from ustav.core.calls.approvals import Level
    from ustav.core.request.modes import Mode

    mode, level = Mode(arguments.mode), Level(arguments.approve)
    chat = ScriptedChat(workspace, settings, mode, level, arguments.resume, arguments.receipt)
    return chat.run(arguments.messages)
