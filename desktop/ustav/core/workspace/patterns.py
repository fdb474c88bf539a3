"""File patterns as rules write them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from ustav.core.notices.notice import Problem
from ustav.core.notices.rules import RuleBadField, RuleBadPattern, RuleEmptyPattern
from ustav.core.workspace.ignore import DISK_IGNORES_CASE

MAX_PATTERN_LENGTH, MAX_ALTERNATIVES = 1000, 500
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


def with_backslashes(value: str) -> str:
    """In double quotes, YAML takes the `\\t` of `src\\tests` for a tab."""
    return value.translate(_ESCAPES)


def read_patterns(value: object) -> tuple[str, ...]:
    """The patterns in a `filePattern` field, each known to be usable."""
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str | None) for item in items):
        raise Problem(RuleBadField(name="filePattern"))
    patterns = tuple(
        pattern for item in items for pattern in split_patterns(with_backslashes(str(item or "").strip()))
    )
    if not patterns or not all(patterns):
        raise Problem(RuleEmptyPattern())
    for pattern in patterns:
        _matcher(pattern)
    return patterns


def literal_pattern(name: str) -> str:
    """A pattern for a name that has brackets or commas in it, such as `[id]`."""
    return re.sub(r"[\[\]{}]", r"\\\g<0>", name).replace(",", "?")


def pattern_for(parts: Iterable[str], directory: bool) -> str:
    """For one file, or all in one directory, named from the folder."""
    pattern = "/".join([*map(literal_pattern, parts), *["**"] * directory])
    return pattern if "/" in pattern or directory else f"/{pattern}"


def matches(patterns: Iterable[str], relative: str) -> bool:
    # macOS stores «й» as two characters.
    relative = unicodedata.normalize("NFC", relative)
    return any(_matcher(pattern).match(relative) for pattern in patterns)


def holds(patterns: Iterable[str], relative: str) -> bool:
    """Whether they match the path or a directory above it, in any letter case if the disk ignores that."""
    relative = unicodedata.normalize("NFC", relative)
    return any(_matcher(pattern, True, DISK_IGNORES_CASE).match(relative) for pattern in patterns)


def from_the_folder(typed: str) -> str:
    """The pattern with all that it leaves implied."""
    # A backslash is Windows' separator, unless it takes the meaning from a bracket.
    pattern = re.sub(r"\\(?![\[\](){}])", "/", unicodedata.normalize("NFC", typed))
    pattern = re.sub(r"^(\.?/)+", "", pattern) if "/" in pattern else f"**/{pattern}"
    return pattern + "**" if not pattern or pattern.endswith("/") else pattern


def spelled_out(pattern: str) -> list[str]:
    """Return the pattern's alternatives without braces. Raise ValueError if it cannot be used."""
    import bracex

    if len(pattern) > MAX_PATTERN_LENGTH or "\0" in pattern:
        raise ValueError("the pattern is too long")
    try:
        plain = bracex.expand(pattern, keep_escapes=True, limit=MAX_ALTERNATIVES)
    except (bracex.ExpansionLimitException, RecursionError) as error:
        raise ValueError(str(error)) from error
    # `app/[id]/` is far more often a folder of that name than a choice of two letters.
    return [
        *plain,
        *(re.sub(r"(?<!\\)[\[\]]", r"\\\g<0>", one) for one in plain if re.search(r"[\[\]]", one)),
    ]


def glob_regex(spellings: Sequence[str], any_case: bool) -> re.Pattern[str]:
    """Make one expression that matches a relative path. Raise ValueError if that cannot be done."""
    from wcmatch import glob

    try:
        expressions, _ = glob.translate(
            spellings, flags=glob.GLOBSTAR | glob.DOTGLOB | glob.FORCEUNIX, limit=0
        )
        return re.compile("|".join(expressions) or "(?!)", re.IGNORECASE if any_case else re.NOFLAG)
    except (re.error, RecursionError) as error:
        raise ValueError(str(error)) from error


@lru_cache(maxsize=4096)
def _matcher(typed: str, with_contents: bool = False, any_case: bool = False) -> re.Pattern[str]:
    try:
        spellings = spelled_out(from_the_folder(typed))
        if with_contents:
            spellings = [s.removesuffix("/**") + below for s in spellings for below in ("", "/**")]
        return glob_regex(spellings, any_case)
    except ValueError as error:
        raise Problem(RuleBadPattern(pattern=typed[:80], detail=str(error))) from error
