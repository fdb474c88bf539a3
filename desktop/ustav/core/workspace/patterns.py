"""This module handles file patterns as rules write them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate

from ustav.core.notices.notice import Problem
from ustav.core.notices.rules import RuleBadField, RuleBadPattern, RuleEmptyPattern
from ustav.core.workspace.folders import as_typed
from ustav.core.workspace.ignore import DISK_IGNORES_CASE

MAX_PATTERN_LENGTH, MAX_ALTERNATIVES, MAX_IN_A_FIELD = 1000, 500, 2000
# Each star multiplies the ways in which a long name can fail to match.
MAX_STARS = 4
_ESCAPES = {ord(code): f"\\{name}" for code, name in zip("\a\b\t\n\v\f\r\x1b", "abtnvfre", strict=True)}


_QUOTED = r""""[^"]*"|'[^']*'|`[^`]*`|«[^«»]*»|“[^“”]*”"""
_LISTED = re.compile(rf"\s*({_QUOTED}|(?:\{{(?:[^{{}}]|\{{[^{{}}]*\}})*\}}|[^,])*)\s*,")


def split_patterns(typed: str) -> list[str]:
    """Split at commas outside braces and quoted names. A comma left at the end is no empty pattern."""
    pieces = (found[1].strip() for found in _LISTED.finditer(typed.strip().removesuffix(",") + ","))
    return [piece[1:-1] if re.fullmatch(_QUOTED, piece) else piece for piece in pieces]


def joined_patterns(patterns: Iterable[str], between: str = ", ") -> str:
    """Write patterns on one line, so that `split_patterns` gives them back."""
    return between.join(one if split_patterns(one) == [one] else f'"{one}"' for one in patterns)


def _of_list_item(typed: str) -> list[str]:
    """A list's item is one name, commas and all, unless what precedes each comma is whole by itself."""
    pieces = split_patterns(typed)
    return pieces if all(re.search(r"\*|/$|\.[A-Za-z0-9]+$", piece) for piece in pieces[:-1]) else [typed]


def with_backslashes(value: str) -> str:
    """In double quotes, YAML takes the `\\t` of `src\\tests` for a tab."""
    return value.translate(_ESCAPES)


def read_patterns(value: object) -> tuple[str, ...]:
    """Return the patterns in a `filePattern` field, each known to be usable."""
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str | None) for item in items):
        raise Problem(RuleBadField(name="filePattern"))
    split = _of_list_item if isinstance(value, list) else split_patterns
    patterns = tuple(
        pattern for item in items for pattern in split(with_backslashes(str(item or "").strip()))
    )
    if not patterns or not all(patterns):
        raise Problem(RuleEmptyPattern())
    for count in accumulate(len(_spellings(pattern)) for pattern in patterns):
        if count > MAX_IN_A_FIELD:
            raise Problem(
                RuleBadPattern(pattern=patterns[0][:80], detail=f"over {MAX_IN_A_FIELD} patterns in all")
            )
    for pattern in patterns:
        _matcher(pattern)
    return patterns


def literal_pattern(name: str) -> str:
    """Make a pattern for a name that has brackets or commas in it, such as `[id]`."""
    return re.sub(r"[\[\]{}]", r"\\\g<0>", name).replace(",", "?")


def pattern_for(parts: Iterable[str], directory: bool) -> str:
    """Make a pattern for one file, or for all files in one directory, named from the folder."""
    pattern = "/".join([*map(literal_pattern, parts), *["**"] * directory])
    return pattern if ("/" in pattern or directory) and not pattern.startswith("!") else f"/{pattern}"


def folder_in(patterns: Sequence[str]) -> str:
    """Return the folder's path if the patterns are those that `pattern_for` makes for one."""
    found = re.fullmatch(r"((?:[^*?{}\[\]\\]|\\[\[\]{}])+)/\*\*", patterns[0]) if len(patterns) == 1 else None
    return found[1].replace("\\", "").lstrip("/") if found and found[1][0] != "!" else ""


def matches(patterns: Iterable[str], relative: str) -> bool:
    return _decides(patterns, as_typed(relative), False, False)


def holds(patterns: Iterable[str], relative: str) -> bool:
    """Tell whether the patterns match the path or a directory above it.

    Letter case does not count if the disk ignores it.
    """
    return _decides(patterns, as_typed(relative), True, DISK_IGNORES_CASE)


def including(patterns: Sequence[str]) -> Sequence[str]:
    """Leave out those that exclude. If all start with `!`, it is a part of a name, as in «!Важное»."""
    return [pattern for pattern in patterns if not pattern.startswith("!")] or patterns


def _decides(patterns: Iterable[str], relative: str, with_contents: bool, any_case: bool) -> bool:
    taking = including(given := tuple(patterns))
    if not any(_matcher(pattern, with_contents, any_case).match(relative) for pattern in taking):
        return False
    return len(taking) == len(given) or not any(
        _matcher(pattern[1:], True, any_case).match(relative) for pattern in given if pattern.startswith("!")
    )


def from_the_folder(typed: str) -> str:
    """Write the pattern out with all that it leaves implied."""
    # A backslash is Windows' separator, unless it takes the meaning from a bracket.
    pattern = re.sub(r"\\(?![\[\](){}])", "/", as_typed(typed))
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


def _spellings(typed: str) -> list[str]:
    try:
        spellings = spelled_out(from_the_folder(typed))
        for names in (spelling.split("/") for spelling in spellings):
            if max(names.count("**"), *(len(re.findall(r"\*+", name)) for name in names)) > MAX_STARS:
                raise ValueError(f"over {MAX_STARS} stars in one name")
    except ValueError as error:
        raise Problem(RuleBadPattern(pattern=typed[:80], detail=str(error))) from error
    return spellings


def _below(names: list[str], way: Sequence[str], any_case: bool) -> Iterator[list[str]]:
    if not way:
        yield names or ["**"]
    elif not names:  # It has named a folder above, and so means all of it.
        yield ["**"]
    elif names[0] == "**":
        yield from (
            *_below(names, way[1:], any_case),
            *(_below(names[1:], way, any_case) if names[1:] else ()),
        )
    elif _matcher(f"/{names[0]}", False, any_case).match(as_typed(way[0])):
        yield from _below(names[1:], way[1:], any_case)


def seen_from_below(patterns: Sequence[str], way: Sequence[str], held: bool = False) -> tuple[str, ...]:
    """Rewrite the patterns of a folder for the one that these names lead down to. None may be left.

    Those that are `held` are meant for `holds`, and the others for `matches`.
    """
    taking, made = including(patterns), list[str]()
    for pattern in patterns:
        mark = "!" * (pattern not in taking)
        for spelling in _spellings(pattern.removeprefix(mark)):
            rests = (
                "/".join(rest)
                for rest in _below(spelling.split("/"), way, held and DISK_IGNORES_CASE)
                if held or rest != ["**"] or not re.search(r"\*[^/]*[^*/]$", spelling)
            )
            made += (mark + (rest if rest.startswith("**") else f"/{rest}") for rest in rests)
    return tuple(dict.fromkeys(made)) if any(not one.startswith("!") for one in made) else ()


def seen_from_above(patterns: Sequence[str], way: Sequence[str]) -> tuple[str, ...]:
    start, taking = "/" + "/".join(map(literal_pattern, way)), including(patterns)
    return tuple(
        f"{start}/{from_the_folder(one)}" if one in taking else f"!{start}/{from_the_folder(one[1:])}"
        for one in patterns
    )


@lru_cache(maxsize=4096)
def _matcher(typed: str, with_contents: bool = False, any_case: bool = False) -> re.Pattern[str]:
    try:
        spellings = _spellings(typed)
        # A name with no wildcard may be a folder's, and then it means what is in it.
        if with_contents or not re.search(r"[*?]", typed):
            spellings = [s.removesuffix("/**") + below for s in spellings for below in ("", "/**")]
        return glob_regex(spellings, any_case)
    except ValueError as error:
        raise Problem(RuleBadPattern(pattern=typed[:80], detail=str(error))) from error
