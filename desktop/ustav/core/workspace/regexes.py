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


@lru_cache(maxsize=256)
def compiled(pattern: str, ignore_case: bool = False) -> "regex.Pattern[str]":
    """Compile the pattern, or raise ValueError if it cannot be used. Its methods then take a `timeout`."""
    import regex

    repeats = re.findall(r"(\)?)\{(\d+)[\d,]*\}", pattern)
    counts = [max(1, int(count)) for group, count in repeats if group]
    counts.append(1 + sum(int(count) for group, count in repeats if not group))
    if len(pattern) > MAX_LENGTH or math.prod(counts) > MAX_REPEATS:
        raise ValueError("the pattern is too large")
    try:
        return regex.compile(unicodedata.normalize("NFC", pattern), regex.M | regex.I * ignore_case)
    except (regex.error, RecursionError, OverflowError) as error:
        raise ValueError(str(error)) from error
