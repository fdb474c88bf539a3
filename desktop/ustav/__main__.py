"""The `ustav` command opens the window, or runs a subcommand that needs no Qt."""

import argparse
import gc
import sys
from pathlib import Path

from ustav import __version__
from ustav.core.models.builtin.server import SERVE_FLAG, serve
from ustav.core.shell.environment import leave_bundle
from ustav.core.workspace.own_process import JOB_FLAG, serve_job

SUBCOMMANDS = ("ask", "rules", "check")
# The core has these run in a process of their own. One of them needs Qt, which the core may not import.
JOBS = {
    "cells": "ustav.core.documents.excel.edit:edited_workbook",
    "query": "ustav.core.documents.tables.query:answered",
    "sheets": "ustav.core.documents.excel.old_formats:read_apart",
    "sieve": "ustav.core.tools.files.search_sieve:likely_places",
    "pdf": "ustav.ui.printing:pdf_of",
}


def main() -> int:
    words = sys.argv[1:]
    leave_bundle()
    if words == ["--self-check"]:
        from ustav.ui.self_check import check_parts

        return check_parts()
    if words == [SERVE_FLAG]:
        serve()
    if len(words) == 2 and words[0] == JOB_FLAG:
        serve_job(JOBS[words[1]])
    if words and words[0] in SUBCOMMANDS:
        from ustav.cli.commands import run_command

        return run_command(words)
    parser = argparse.ArgumentParser(
        prog="ustav",
        description="Open the window.",
        epilog="Without the window: `ustav ask --help`, `ustav rules --help`, `ustav check --help`.",
    )
    parser.add_argument(
        "folders", nargs="*", type=Path, metavar="FOLDER", help="default: the last one opened"
    )
    parser.add_argument("--version", action="version", version=f"Ustav {__version__}")
    folders = parser.parse_args(words).folders

    gc.disable()  # Until the window is up: all that loading makes is there to stay.
    from ustav.ui.app import run_window

    return run_window(folders)


if __name__ == "__main__":
    sys.exit(main())
