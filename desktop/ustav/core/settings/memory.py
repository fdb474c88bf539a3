"""The facts that the agent remembers are a list in one section of a file that is otherwise the user's."""

import re
from pathlib import Path

from ustav.core.changes.change import ChangeSet, file_change
from ustav.core.notices.chat import FactTooLong
from ustav.core.notices.files import FileChanged
from ustav.core.notices.notice import Problem
from ustav.core.workspace.files import MIB, read_text
from ustav.core.workspace.text import split_lines

HEADING = "## Koda Added Memories"
MAX_FACT_LENGTH = 1000
_BULLET = re.compile(r"[-*+][ \t]+")


def memory_path() -> Path:
    return Path.home() / ".kodacli" / "KODA.md"


def as_fact(typed: str) -> str:
    """Make the fact one line, so that it can start no section or item of its own."""
    fact = re.sub(r"^([-*+]( |$))+", "", " ".join(typed.split()))
    if len(fact) > MAX_FACT_LENGTH:
        raise Problem(FactTooLong(limit=MAX_FACT_LENGTH))
    return fact


def _is_underlined(lines: list[str], number: int) -> bool:
    below = "".join(lines[number + 1 : number + 2])
    return bool(re.match(r"\w", lines[number]) and re.fullmatch(r"(={3,}|-{3,})\s*", below))


def _section(lines: list[str]) -> tuple[int, list[int]] | None:
    """Return the end of the section's text, and where its items start."""
    end, items, fenced = 0, [], False
    fences = [number for number, line in enumerate(lines) if line.lstrip().startswith(("```", "~~~"))]
    paired = set(fences[: len(fences) // 2 * 2])  # One that is left open would hide every later fact.
    for number, line in enumerate(lines):
        fenced ^= number in paired
        if not end:
            end = number + 1 if not fenced and line.casefold().split() == HEADING.casefold().split() else 0
        elif not fenced and (re.match(r"#{1,6}\s|-{3,}\s*$", line) or _is_underlined(lines, number)):
            break
        elif line.strip():
            end = number + 1
            items += [number] * bool(not fenced and _BULLET.match(line))
    return (end, items) if end else None


def _places(lines: list[str]) -> dict[str, slice]:
    """Return each fact with its lines. An item that was typed by hand may go on in indented ones."""
    places = {}
    for start in (_section(lines) or (0, []))[1]:
        end = start + 1
        while end < len(lines) and re.match(r"[ \t]+\S", lines[end]):
            end += 1
        places[" ".join("".join(lines[start:end])[1:].split())] = slice(start, end)
    return places


def facts_in(text: str) -> list[str]:
    return [fact for fact in _places(split_lines(text)) if fact]


def memory_change(old: str = "", new: str = "") -> ChangeSet:
    """Add `new`, remove `old`, or put one in the place of the other."""
    path = memory_path()
    before, text = read_text(path, MIB)
    lines = split_lines(text.content)
    places = _places(lines)
    item = [f"- {new}\n"] if new and (new == old or new not in places) else []
    if old:
        if old not in places:
            raise Problem(FileChanged(path=path))
        lines[places[old]] = item
        while new != old and (copy := _places(lines).get(old)):
            del lines[copy]
    elif item:
        end = section[0] if (section := _section(lines)) else len(lines)
        if end and not lines[end - 1].endswith("\n"):
            lines[end - 1] += "\n"
        heading = [] if section else ["\n" * bool(lines and lines[-1].strip()), f"{HEADING}\n"]
        lines[end:end] = [*heading, *item]
    return (file_change(path, before, text.rewritten("".join(lines))),)
