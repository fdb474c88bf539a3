"""Writes the table of checks in checks.md from their declarations.

uv run python docs/make_reference.py
"""

import re
from pathlib import Path

from ustav.core.checks.registry import KINDS

PAGE = Path(__file__).with_name("checks.md")


def with_reference(page: str) -> str:
    rows = (f"| `{key}` | {kind.does} | {kind.does_not} |\n" for key, kind in KINDS.items())
    return re.sub(r"(\| Check \| Ustav .*\n.*\n)(?:\|.*\n)*", lambda table: table[1] + "".join(rows), page)


if __name__ == "__main__":
    PAGE.write_text(with_reference(PAGE.read_text(encoding="utf-8")), encoding="utf-8", newline="\n")
