"""File patterns as rules write them."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache

from ustav.core.notice import Code, Problem

MAX_PATTERN_LENGTH = 1000
_ESCAPES = {ord(code): f"\\{name}" for code, name in zip("\a\b\t\n\v\f\r\x1b", "abtnvfre", strict=True)}


def split_patterns(typed: str) -> list[str]:
    """Split at commas outside braces. A comma left at the end is no empty pattern."""
    patterns, depth = [""], 0
    for letter in typed.strip().removesuffix(","):
        depth = max(0, depth + (letter == "{") - (letter == "}"))
        if letter == "," and not depth:
            patterns.append("")
        else:
            patterns[-1] += letter
    return [pattern.strip().strip("\"'`«»“”") for pattern in patterns]


def _as_typed(value: str) -> str:
    """In double quotes, YAML takes the `\\t` of `src\\tests` for a tab."""
    return value.strip().translate(_ESCAPES)


def read_patterns(value: object) -> tuple[str, ...]:
    """The patterns in a `filePattern` field, each known to be usable."""
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str | None) for item in items):
        raise Problem(Code.RULE_BAD_FIELD, name="filePattern")
    patterns = tuple(pattern for item in items for pattern in split_patterns(_as_typed(str(item or ""))))
    if not patterns or not all(patterns):
        raise Problem(Code.RULE_EMPTY_PATTERN)
    for pattern in patterns:
        _matcher(pattern)
    return patterns


def literal_pattern(name: str) -> str:
    """A pattern for a name that has brackets or commas in it, such as `[id]`."""
    return re.sub(r"[\[\]{}]", r"\\\g<0>", name).replace(",", "?")


def matches(patterns: Iterable[str], relative: str) -> bool:
    # macOS stores «й» as two characters.
    relative = unicodedata.normalize("NFC", relative)
    return any(_matcher(pattern)(relative) for pattern in patterns)


@lru_cache(maxsize=4096)
def _matcher(typed: str) -> Callable[[str], bool]:
    from wcmatch import glob
    from wcmatch._wcparse import PatternLimitException

    # A backslash is Windows' separator, unless it takes the meaning from a bracket.
    pattern = re.sub(r"\\(?![\[\](){}])", "/", unicodedata.normalize("NFC", typed))
    pattern = re.sub(r"^(\.?/)+", "", pattern) if "/" in pattern else f"**/{pattern}"
    if not pattern or pattern.endswith("/"):
        pattern += "**"
    flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.CASE | glob.FORCEUNIX
    try:
        if len(pattern) > MAX_PATTERN_LENGTH:
            raise PatternLimitException
        # `app/[id]/` is far more often a folder of that name than a choice of two letters.
        literal = re.sub(r"(?<!\\)[\[\]]", r"\\\g<0>", pattern)
        expressions, _ = glob.translate([pattern, literal], flags=flags)
        regex = re.compile("|".join(f"(?:{expression})" for expression in expressions))
    except (PatternLimitException, re.error, RecursionError) as error:
        raise Problem(Code.RULE_BAD_PATTERN, str(error), pattern=typed[:80]) from error
    return lambda relative: regex.match(relative) is not None
