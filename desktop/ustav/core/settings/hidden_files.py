"""A path is hidden from the agent, or shown again, through the folder's .kodaignore."""

import re
from pathlib import Path

from ustav.core.changes.change import ChangeSet, file_change
from ustav.core.notices.files import OutsideFolder
from ustav.core.notices.notice import Problem
from ustav.core.workspace.files import read_text
from ustav.core.workspace.folders import real
from ustav.core.workspace.ignore import KODA_IGNORE


def set_hidden(folder: Path, path: Path, is_directory: bool, hidden: bool) -> ChangeSet:
    source = folder / KODA_IGNORE
    if not real(source).is_relative_to(folder):
        raise Problem(OutsideFolder(path=source))
    before, text = read_text(source)
    literal = re.sub(r"[\\*?\[\]]| $", r"\\\g<0>", path.relative_to(folder).as_posix()).replace("\n", "?")
    hiding = f"/{literal}{'/' if is_directory else ''}"
    wanted, opposite = (hiding, f"!{hiding}") if hidden else (f"!{hiding}", hiding)
    lines = text.content.removesuffix("\n").split("\n") if text.content else []
    lines = [line for line in lines if line != opposite] if opposite in lines else [*lines, wanted]
    return (file_change(source, before, text.rewritten("".join(f"{line}\n" for line in lines))),)
