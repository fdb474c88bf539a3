"""This module finds every program that a command line may start.

It also looks behind wrappers such as `sudo` and `sh -c`.
"""

import re
from collections.abc import Iterator
from itertools import dropwhile

from ustav.core.shell.parser import UNKNOWN, Dialect, Words, parse

MAX_DEPTH = 4
# Any later word of these may be a program. Their options are too many to tell which.
_WRAPPERS = (
    "env sudo doas su runuser pkexec xargs parallel find nohup setsid time timeout nice ionice stdbuf "
    "command builtin exec busybox watch flock chroot caffeinate npx uvx wsl start-process coproc"
)
# These take a command line as a word, or from their input.
_SHELLS = {
    **dict.fromkeys(("sh", "bash", "zsh", "dash", "ksh", "fish", "eval", "trap"), Dialect.BASH),
    **dict.fromkeys(("powershell", "pwsh", "cmd", "invoke-expression"), Dialect.POWERSHELL),
}
_POWERSHELL_ALIASES = {
    "remove-item": "rm del erase rd ri rmdir",
    "move-item": "mv move mi",
    "copy-item": "cp copy cpi",
    "rename-item": "ren rni",
    "get-content": "cat type gc",
    "invoke-webrequest": "iwr curl wget",
    "invoke-restmethod": "irm",
    "invoke-expression": "iex",
    "start-process": "start saps",
    "stop-process": "kill spps",
}


def program_name(word: str, dialect: Dialect) -> str:
    name = re.sub(r"\.(exe|cmd|bat|com|ps1)$", "", re.split(r"[/\\]", word)[-1].lower())
    aliases = _POWERSHELL_ALIASES if dialect is Dialect.POWERSHELL else {}
    return next((full for full, short in aliases.items() if name in short.split()), name)


def programs(line: str, dialect: Dialect) -> set[Words]:
    """Each starts with the program's base name. Where the line is unclear, it errs towards too many."""
    return {(program_name(words[0], dialect), *words[1:]) for words in _within(line, dialect, 0, set())}


def _within(line: str, dialect: Dialect, depth: int, seen: set[str]) -> Iterator[Words]:
    if line in seen:
        return
    seen.add(line)
    parsed = parse(line, dialect)
    unclear = not parsed.understood or depth >= MAX_DEPTH
    for part in parsed.parts:
        wrapped = program_name(part[0], dialect) in _WRAPPERS.split()
        for words in _endings(part) if wrapped else [part]:
            # What is computed after a wrapper is nearly always an argument.
            if words is part or words[0] != UNKNOWN:
                yield words
            inner = _SHELLS.get(program_name(words[0], dialect))
            given = [word for word in words[1:] if not word.startswith("-")]
            unclear |= words[0] == UNKNOWN or bool(inner and (not given or UNKNOWN in given))
            rest = " ".join(dropwhile(lambda word: word[:1] in "-/", words[1:]))
            scripts = [*given, rest] if inner else [w for w in words[:1] if wrapped and " " in w]
            for script in scripts if depth < MAX_DEPTH else ():
                yield from _within(script, inner or dialect, depth + 1, seen)
    if unclear:
        bare = re.sub(r"\\\n|`\n|[\"']", "", line)
        bare = bare.replace("\\" if dialect is Dialect.BASH else "`", "")
        for piece in re.split(r"[;&|\n()`]", bare):
            yield from _endings(tuple(re.findall(r"[^\s{},$=]+", piece)))


def _endings(words: Words) -> list[Words]:
    # No entry of a list is longer than this, and a line of thousands of words must stay quick.
    return [words, *(words[start : start + 40] for start in range(1, len(words)))] if words else []
