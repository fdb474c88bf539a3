"""Skills and subagents' roles are Markdown files with a name and a description, read afresh for each turn."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import Struct

from ustav.core.notices.notice import Notice, Problem
from ustav.core.notices.rules import OffBySwitch
from ustav.core.notices.skills import (
    SkillNoDescription,
    SkillNoFile,
    SkillNoText,
    SkillShadowed,
    UnknownRole,
    UnknownSkill,
)
from ustav.core.rules.sources.disk import Disk
from ustav.core.rules.sources.header import split_header
from ustav.core.settings.schema import Settings
from ustav.core.workspace.files import digest
from ustav.core.workspace.folders import Workspace, find_root, real
from ustav.core.workspace.text import decode

SKILL_FILE = "SKILL.md"
# New ones are made in the first of each.
SKILL_DIRECTORIES = (".agents/skills", ".koda/skills", ".kodacli/skills", ".claude/skills")
PROJECT_ROLES, USER_ROLES = (".agents/agents", ".claude/agents"), (".ustav/agents",)
MAX_NAME_LENGTH, MAX_DESCRIPTION_LENGTH = 64, 1024
_DESCRIPTION = re.compile(
    r"""(\A\s*---[ \t]*\n(?:(?!---).*\n)*?description: +)"""
    r"""([^\s"'|>].*(?:\n(?!---|#|(?!user:|assistant:)[a-z][\w-]*:).*)*)"""
)


@dataclass(frozen=True)
class Guide:
    """A guide is a skill or a role. `folder` is None for the user's own, which serve every project."""

    name: str
    path: Path
    folder: Path | None
    description: str = ""
    text: str = ""
    digest: str = ""
    first_line: int = 0
    # Why the agent does not get it.
    reason: Notice | None = None

    @property
    def broken(self) -> bool:
        return bool(self.reason and not isinstance(self.reason, OffBySwitch | SkillShadowed))


class Library(Struct, frozen=True):
    skills: tuple[Guide, ...] = ()
    roles: tuple[Guide, ...] = ()


def usable(guides: Iterable[Guide]) -> dict[str, Guide]:
    return {guide.name: guide for guide in guides if not guide.reason}


def named(guides: Iterable[Guide], name: str, missing: type[UnknownSkill | UnknownRole]) -> Guide:
    offered = usable(guides)
    if guide := next((g for g in offered.values() if g.name.casefold() == name.strip().casefold()), None):
        return guide
    raise Problem(missing(name=name[:100], available=", ".join(offered) or "none"))


def _quoted(found: re.Match[str]) -> str:
    """A description is prose: YAML would cut it at a `#`, and refuse a colon in a later line."""
    return found[1] + json.dumps(found[2], ensure_ascii=False)


def parse_guide(blank: Guide, data: bytes) -> Guide:
    content = decode(data, blank.path).content
    parts = split_header(_DESCRIPTION.sub(_quoted, content, count=1))
    fields = {str(key).lower(): value for key, value in parts.fields.items()}
    name, description = (
        " ".join(str(value).split()) if type(value := fields.get(key)) in (str, int) else ""
        for key in ("name", "description")
    )
    guide = replace(
        blank,
        name=name[:MAX_NAME_LENGTH] or blank.name,
        description=description[:MAX_DESCRIPTION_LENGTH],
        text=parts.body,
        digest=digest(data),
        first_line=content.count("\n") - parts.body.count("\n"),
    )
    if not description or not parts.body.strip():
        return replace(guide, reason=(SkillNoText if description else SkillNoDescription)())
    return guide


def read_library(workspace: Workspace, settings: Settings) -> Library:
    """Call it on a worker thread."""
    reader, owners = _Reader(workspace, settings), (*workspace.folders, None)
    skills = (
        skill
        for owner in owners
        for directory in SKILL_DIRECTORIES
        for skill in reader.skills(owner, (owner or Path.home()) / directory)
    )
    roles = (
        role
        for owner in owners
        for directory in (PROJECT_ROLES if owner else USER_ROLES)
        for role in reader.roles(owner, (owner or Path.home()) / directory)
    )
    off = OffBySwitch()
    switched = (
        replace(skill, reason=off) if not skill.reason and skill.name in settings.disabled_skills else skill
        for skill in _settled(skills)
    )
    return Library(tuple(switched), tuple(_settled(roles)))


def _settled(guides: Iterable[Guide]) -> Iterator[Guide]:
    """The first of a name wins. A link to one that is listed already is not listed again."""
    winners: dict[str, Guide] = {}
    files = set()
    for guide in guides:
        if (file := real(guide.path)) in files and not guide.reason:
            continue
        if not guide.reason:
            files.add(file)
            if (winner := winners.setdefault(guide.name.casefold(), guide)) is not guide:
                guide = replace(guide, reason=SkillShadowed(path=winner.path))
        yield guide


class _Reader:
    def __init__(self, workspace: Workspace, settings: Settings) -> None:
        self._disk, self._settings = Disk(), settings
        self._ignore = settings.ignore_filter(workspace)

    def skills(self, owner: Path | None, directory: Path) -> Iterator[Guide]:
        for child, is_directory in self._disk.children(directory):
            if is_directory and not child.name.startswith((".", "__")):
                files = (p for p, _ in self._disk.children(child) if p.name.lower() == SKILL_FILE.lower())
                if path := next(files, None):
                    yield self._read(Guide(child.name, path, owner))
                else:
                    yield Guide(child.name, child / SKILL_FILE, owner, reason=SkillNoFile(path=child))

    def roles(self, owner: Path | None, directory: Path) -> Iterator[Guide]:
        for path, is_directory in self._disk.children(directory):
            if not is_directory and path.suffix.lower() == ".md" and not path.name.startswith("."):
                yield self._read(Guide(path.stem, path, owner))

    def _read(self, blank: Guide) -> Guide:
        target, data = self._disk.content(blank.path)
        try:
            if blank.folder and target != blank.path:
                root = find_root(blank.folder, self._settings.project_root_markers)
                for place in (real(blank.path.parent) / blank.path.name, target):
                    self._ignore.require_harmless_link(place, root)
            if isinstance(data, Notice):
                raise Problem(data)
            return parse_guide(blank, data)
        except Problem as problem:
            return replace(blank, reason=problem.notice)
