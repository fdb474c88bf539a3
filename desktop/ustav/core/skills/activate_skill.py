"""`activate_skill` gives the model a skill's instructions."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ustav.core.notices.notice import marked
from ustav.core.notices.skills import UnknownSkill
from ustav.core.rules.blocks import SKILL_BLOCK, block
from ustav.core.skills.library import Library, named
from ustav.core.tools.effects import ExternalCall
from ustav.core.tools.files.access import FileAccess
from ustav.core.tools.needs import ActiveSkills
from ustav.core.tools.results import SkillLoaded, ToolResult
from ustav.core.tools.size_limit import SizeLimit
from ustav.core.tools.tool import Action, Tool
from ustav.core.workspace.folders import real
from ustav.core.workspace.text import split_lines

MAX_LISTED_FILES = 30


class SkillArguments(Struct):
    name: str


def _own_files(directory: Path, files: FileAccess) -> Iterator[str]:
    for place, directories, names in os.walk(directory):
        directories[:] = sorted(
            n for n in directories if n[0] != "." and n not in ("node_modules", "__pycache__")
        )
        paths = (Path(place, name).relative_to(directory) for name in sorted(names))
        yield from (path.as_posix() for path in paths if not files.ignore.is_private(path.parts))


def prepare(arguments: SkillArguments, library: Library, active: ActiveSkills, files: FileAccess) -> Action:
    skill = named(library.skills, arguments.name, UnknownSkill)
    loaded = SkillLoaded(skill.name, real(skill.path.parent), skill.digest)
    if active.get(skill.name) == loaded:
        return Action((), lambda _: ToolResult("It is active already.", replace(loaded, again=True)))

    def run(limit: SizeLimit) -> ToolResult:
        others = (name for name in _own_files(loaded.directory, files) if name != skill.path.name)
        names = ", ".join(islice(others, MAX_LISTED_FILES))[:1000]
        note = (
            f"\nIts files; for read_file put {loaded.directory}{os.sep} before each: {names}" if names else ""
        )
        kept, more = limit.less(note + 2 * str(skill.path)).fit(split_lines(skill.text))
        rest = f"[For the rest, read_file {skill.path} with offset={skill.first_line + len(kept)}.]" * more
        text = block(
            SKILL_BLOCK, ("".join(kept) + rest).strip(), name=skill.name, directory=str(loaded.directory)
        )
        return ToolResult(text + note, loaded)

    return Action((ExternalCall("skill", skill.name, str(skill.path), skill.description),), run)


ACTIVATE_SKILL = Tool(
    "activate_skill",
    marked("Take up a skill"),
    "Get the instructions of a skill that the system message lists.",
    prepare,
    asks=True,
)
