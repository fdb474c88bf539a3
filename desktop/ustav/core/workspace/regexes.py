"""This module handles regular expressions that a model or a user wrote."""

import math
import re
import unicodedata
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import regex

MAX_LENGTH = 1000
# The regex package writes counted repeats out in memory.
MAX_REPEATS = 100_000
_SPACES = " \u00a0\u202f"
_ALIKE = dict.fromkeys("её", "[её]") | dict.fromkeys((*_SPACES, "\\ "), f"[{_SPACES}]")
_ESCAPE_SET_OR_LETTER = re.compile(rf"\\N\{{.*?}}|\\.|\[\^?\]?(?:\\.|[^\]])*\]|\(\?P?<\w+>|[еёЕЁ{_SPACES}]")


@lru_cache(maxsize=256)
def compiled(pattern: str, loosely: bool = False) -> "regex.Pattern[str]":
    """Compile the pattern, or raise ValueError if it cannot be used. Its methods then take a `timeout`.

    `loosely` ignores letter case, and takes «е» for «ё» and a space for a no-break one, both ways.
    """
    import regex

    repeats = re.findall(r"(\)?)\{(\d+)[\d,]*\}", pattern)
    counts = [max(1, int(count)) for group, count in repeats if group]
    counts.append(1 + sum(int(count) for group, count in repeats if not group))
    if len(pattern) > MAX_LENGTH or math.prod(counts) > MAX_REPEATS:
        raise ValueError("the pattern is too large")
    pattern = unicodedata.normalize("NFC", pattern)
    if loosely:
        pattern = _ESCAPE_SET_OR_LETTER.sub(lambda one: _ALIKE.get(one[0].lower(), one[0]), pattern)
    try:
        return regex.compile(pattern, regex.M | regex.I * loosely)
    except (regex.error, RecursionError, OverflowError) as error:
        raise ValueError(str(error)) from error
