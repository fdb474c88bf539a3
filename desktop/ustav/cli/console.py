"""This module writes to a terminal."""

import re
import sys

from ustav.core.notices.notice import Notice
from ustav.wording.notices import word

FAILED, BAD_INPUT, RULE_BROKEN, UNCHECKED, INTERRUPTED = 1, 2, 3, 4, 130


def harmless(text: str) -> str:
    """Remove control characters, through which a model or a file could command the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)


def remark(text: str) -> None:
    print(harmless(text), file=sys.stderr, flush=True)


def report(problem: Notice) -> None:
    remark(f"{word(problem)}\n{problem.detail}".strip())
