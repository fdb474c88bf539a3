"""activate_skill."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ustav.core.notices.skills import UnknownSkill
from ustav.core.rules.blocks import SKILL_BLOCK, block
from ustav.core.skills.library import Guide, named
from ustav.core.tools.results import ExternalCall, SkillLoaded, ToolResult
from ustav.core.tools.tool import Prepared, SizeLimit, Tool, ToolContext
from ustav.core.workspace.folders import real
from ustav.core.workspace.text import split_lines

MAX_LISTED_FILES = 30


class SkillArguments(Struct):
    name: str


def _own_files(directory: Path, context: ToolContext) -> Iterator[str]:
    for place, directories, names in os.walk(directory):
        directories[:] = sorted(
            n for n in directories if n[0] != "." and n not in ("node_modules", "__pycache__")
        )
        paths = (Path(place, name).relative_to(directory) for name in sorted(names))
        yield from (path.as_posix() for path in paths if not context.ignore.is_private(path.parts))


def _prepare_skill(skills: Sequence[Guide], arguments: SkillArguments, context: ToolContext) -> Prepared:
    skill = named(skills, arguments.name, UnknownSkill)
    loaded = SkillLoaded(skill.name, real(skill.path.parent), skill.digest)
    if context.skills.get(skill.name) == loaded:
        return Prepared((), lambda _: ToolResult("It is active already.", replace(loaded, again=True)))

    def action(room: SizeLimit) -> ToolResult:
        others = (name for name in _own_files(loaded.directory, context) if name != skill.path.name)
        names = ", ".join(islice(others, MAX_LISTED_FILES))[:1000]
        note = (
            f"\nIts files; for read_file put {loaded.directory}{os.sep} before each: {names}" if names else ""
        )
        kept, more = room.less(note + 2 * str(skill.path)).fit(split_lines(skill.text))
        rest = f"[For the rest, read_file {skill.path} with offset={skill.first_line + len(kept)}.]" * more
        text = block(
            SKILL_BLOCK, ("".join(kept) + rest).strip(), name=skill.name, directory=str(loaded.directory)
        )
        return ToolResult(text + note, loaded)

    external = ExternalCall("skill", skill.name, str(skill.path), skill.description)
    return Prepared((external,), action, external)


def skill_tool(skills: Sequence[Guide] = ()) -> Tool:
    about = "Get the instructions of a skill that the system message lists."
    return Tool("activate_skill", about, SkillArguments, partial(_prepare_skill, skills), asks=True)
