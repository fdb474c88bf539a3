"""Command lines are checked against the `allowTools` and `excludeTools` lists."""

import re
from collections.abc import Iterable

from ustav.core.shell.parser import UNKNOWN, Dialect, Words, parse, split_words
from ustav.core.shell.programs import program_name, programs

SHELL_TOOL = "run_shell_command"


def entry_for(prefix: str) -> str:
    return f"{SHELL_TOOL}({prefix})"


def prefixes(entries: Iterable[str]) -> list[str]:
    found = (re.fullmatch(rf"\s*{SHELL_TOOL}\s*\((.*)\)\s*", entry) for entry in entries)
    return [match[1].strip() for match in found if match]


def banned_prefix(entry: str) -> str:
    """In `excludeTools`, people also write a bare `rm` and mean the program."""
    return next(iter(prefixes([entry])), entry.strip())


def names_tool(entries: Iterable[str], tool: str) -> bool:
    return tool.lower() in (entry.strip().lower() for entry in entries)


def is_allowed(line: str, entries: Iterable[str], dialect: Dialect) -> bool:
    def spelled(words: Words) -> Words:
        return tuple(map(str.lower, words)) if dialect is Dialect.POWERSHELL else words

    allowed = [spelled(words) for prefix in prefixes(entries) if (words := split_words(prefix, dialect))]
    parsed = parse(line, dialect)
    covered = (any(spelled(part[: len(words)]) == words for words in allowed) for part in parsed.parts)
    return parsed.plain and not parsed.writes_file and bool(parsed.parts) and all(covered)


def forbidding(line: str, entries: Iterable[str], dialect: Dialect) -> str | None:
    """Return the prefix that forbids the line."""
    forbidden = list(map(banned_prefix, entries))
    found = programs(line, dialect) if forbidden else set()
    return next((prefix for prefix in forbidden if any(runs(w, prefix, dialect) for w in found)), None)


def hides_its_program(line: str, dialect: Dialect) -> bool:
    return any(words[0] == UNKNOWN for words in programs(line, dialect))


def runs(words: Words, prefix: str, dialect: Dialect) -> bool:
    """Options count in any order and place, so `rm -rf` is also `rm x -f -r`."""
    program, *wanted = split_words(prefix, dialect) or ("",)
    if words[0] != program_name(program, dialect):
        return False
    given = list(words[1:])
    if dialect is Dialect.POWERSHELL:
        wanted, given = [word.lower() for word in wanted], [word.lower() for word in given]
    # Each option of `find` is a whole word after one dash.
    joins = dialect is Dialect.BASH and words[0] != "find"
    if not _options(wanted, joins) <= _options(given, joins):
        return False
    operands = [word for word in wanted if not word.startswith("-")]
    for before, word in zip(["", *given], given, strict=False):
        if operands and word == operands[0]:
            del operands[0]
        elif not (word.startswith("-") or before.startswith("-")):  # In `git -C x push`, x is -C's value.
            break
    return not operands


def _options(words: Iterable[str], joins: bool) -> set[str]:
    options: set[str] = set()
    for word in words:
        if joins and re.fullmatch(r"-[a-zA-Z]+", word):
            options.update(word[1:])
        elif word.startswith("-"):
            options.add(word.partition("=")[0])
    return options
