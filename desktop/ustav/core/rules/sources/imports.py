"""In CLAUDE.md and GEMINI.md, `@path` pulls another file in."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from ustav.core.documents.markdown import without_code
from ustav.core.rules.rule import Rule

MAX_HOPS, MAX_FILES = 4, 50
_HEADING = "\n\n[The file @"
_MENTION = re.compile(r"(?<![^\s(«*])@((?:\\ |[^\s\0])+)")

# Where a path leads and its text, if the rule may have it.
Fetch = Callable[[Path], tuple[Path, str] | None]


def imported_files(text: str) -> Iterator[tuple[str, str]]:
    """Give the name and the text of each imported file."""
    for part in text.split(_HEADING)[1:]:
        name, _, content = part.partition(":]\n")
        yield name, content


def with_imports(rule: Rule, fetch: Fetch, seen: set[Path]) -> Rule:
    """The files follow the rule's own text, so that its lines keep their numbers. They join `seen`."""
    limit = len(seen) + MAX_FILES

    def pulled(text: str, holder: Path, hops: int) -> Iterator[str]:
        for mention in dict.fromkeys(_MENTION.findall(without_code(text)) if "@" in text else ()):
            name = mention.rstrip(".,;:!?)»*").replace("\\ ", " ").replace("\\", "/")
            path = Path.home() / name[2:] if name.startswith("~/") else holder.parent / name
            if len(seen) < limit and (found := fetch(path)) and found[0] not in seen:
                seen.add(found[0])
                yield f"{_HEADING}{name}:]\n{found[1].strip()}"
                yield from pulled(found[1], found[0], hops + 1) if hops < MAX_HOPS else ()

    added = "".join(pulled(rule.text, rule.path, 1))
    return replace(rule, text=rule.text.rstrip("\n") + added) if added else rule
