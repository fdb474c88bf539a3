"""Which files a pattern finds."""

import threading
from collections.abc import Sequence
from pathlib import Path

from ustav.core.rules.patterns import matches
from ustav.core.workspace.ignore import IgnoreFilter
from ustav.core.workspace.listing import walk


def matching_files(
    folders: Sequence[Path], patterns: Sequence[str], ignore: IgnoreFilter, stop: threading.Event
) -> list[Path]:
    """Only those that the agent may see, since only they can bring the rule."""
    found = []
    for folder in folders:
        for level, names in walk(folder, ignore, stop):
            prefix = "".join(f"{part}/" for part in level.path.parts[len(folder.parts) :])
            for name in sorted(names):
                if matches(patterns, prefix + name) and not ignore.judge(level, name, is_directory=False)[0]:
                    found.append(level.path / name)
    return found
