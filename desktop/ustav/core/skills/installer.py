"""New skills and roles are written from a form, or imported from a folder or a zip archive."""

import os
import re
import shutil
import stat
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO

import yaml
from msgspec import Struct

from ustav.core.changes.change import ChangeSet, file_change
from ustav.core.notices.documents import DocumentDamaged
from ustav.core.notices.notice import Notice, Problem
from ustav.core.notices.skills import (
    SkillBadName,
    SkillNameTaken,
    SkillNoFile,
    SkillTooLarge,
    SkillUnsafeArchive,
)
from ustav.core.skills.library import (
    MAX_NAME_LENGTH,
    PROJECT_ROLES,
    SKILL_DIRECTORIES,
    SKILL_FILE,
    USER_ROLES,
    Guide,
    parse_guide,
)
from ustav.core.workspace.files import MIB, explained
from ustav.core.workspace.folders import RESERVED_ON_WINDOWS, is_directory
from ustav.core.workspace.text import codec_of

MAX_SKILL_BYTES, MAX_SKILL_FILES = 100 * MIB, 5000
_LEFT_OUT = (".git", "__MACOSX", ".DS_Store")
_NAMES_IN_UTF8 = 0x800


def _file_name(typed: str) -> str:
    name = "-".join(re.findall(r"[^\W_]+", typed.lower()))
    if not 0 < len(name) <= MAX_NAME_LENGTH or RESERVED_ON_WINDOWS.fullmatch(name):
        raise Problem(SkillBadName(limit=MAX_NAME_LENGTH))
    return name


def _skills_directory(folder: Path | None) -> Path:
    return (folder or Path.home()) / SKILL_DIRECTORIES[0]


def create_guide(role: bool, folder: Path | None, name: str, description: str, text: str) -> ChangeSet:
    """Make the change that creates a skill or role in that opened folder or, with none, for all projects."""
    name = _file_name(name)
    roles = folder / PROJECT_ROLES[0] if folder else Path.home() / USER_ROLES[0]
    path = roles / f"{name}.md" if role else _skills_directory(folder) / name / SKILL_FILE
    if os.path.lexists(path):
        raise Problem(SkillNameTaken(name=name))
    fields = {"name": name, "description": " ".join(description.split())}
    header = yaml.safe_dump(fields, allow_unicode=True, sort_keys=False, width=1 << 20)
    data = f"---\n{header}---\n\n{text.strip()}\n".encode()
    if reason := parse_guide(Guide(name, path, folder), data).reason:
        raise Problem(reason)
    return (file_change(path, None, data),)


class _File(Struct, frozen=True):
    parts: tuple[str, ...]
    size: int
    mode: int
    open: Callable[[], IO[bytes]]


def _in_folder(source: Path) -> Iterator[_File]:
    for place, directories, names in os.walk(source):
        directories[:] = [name for name in directories if name not in _LEFT_OUT]
        for path in (Path(place, name) for name in names):
            status = path.lstat()
            if stat.S_ISREG(status.st_mode):  # A link could bring in any file of this computer.
                yield _File(
                    path.relative_to(source).parts, status.st_size, status.st_mode, partial(_open, path)
                )


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _portable(name: str) -> str:
    """macOS stores «й» as two characters, and Windows forbids some names."""
    name = re.sub(r'[:*?"<>|]', "-", unicodedata.normalize("NFC", name))
    return f"_{name}" if os.name == "nt" and RESERVED_ON_WINDOWS.fullmatch(name) else name


def _in_archive(archive: zipfile.ZipFile, source: Path) -> Iterator[_File]:
    # Windows writes names in the system's code page and macOS in UTF-8, and neither says so.
    members = archive.infolist()
    unmarked = {m: m.filename.encode("cp437") for m in members if not m.flag_bits & _NAMES_IN_UTF8}
    codec = codec_of(b" ".join(unmarked.values()).replace(b"/", b" ")) or "cp437"
    for member in members:
        name = unmarked[member].decode(codec, "replace") if member in unmarked else member.filename
        parts = tuple(part for part in re.split(r"[/\\]", name) if part not in ("", "."))
        if re.match(r"[/\\]|[A-Za-z]:", name) or not all(part.strip(". ") for part in parts):
            raise Problem(SkillUnsafeArchive(path=source, detail=name[:200]))
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise zipfile.BadZipFile("unknown compression")  # Others are unpacked without a bound.
        mode = member.external_attr >> 16
        if parts and not name.endswith(("/", "\\", ":Zone.Identifier")) and not stat.S_ISLNK(mode):
            yield _File(tuple(map(_portable, parts)), member.file_size, mode, partial(archive.open, member))


class Imported(Struct, frozen=True):
    names: list[str]
    # Why each other skill of the collection was not taken, with its file as the detail.
    left_out: list[Notice]


def import_skills(source: Path, folder: Path | None) -> Imported:
    """Import the skills in a folder or an archive."""
    with explained(source):
        if source.name.lower() == SKILL_FILE.lower():
            source = source.parent
        if is_directory(source):
            return _install(_in_folder(source), source, folder)
        try:
            with zipfile.ZipFile(source) as archive:
                return _install(_in_archive(archive, source), source, folder)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError) as error:
            raise Problem(DocumentDamaged(path=source, detail=str(error))) from error


def _install(found: Iterator[_File], source: Path, folder: Path | None) -> Imported:
    files, size = [], 0
    for file in (file for file in found if not set(file.parts).intersection(_LEFT_OUT)):
        files.append(file)
        if (size := size + file.size) > MAX_SKILL_BYTES or len(files) > MAX_SKILL_FILES:
            raise Problem(SkillTooLarge(mebibytes=MAX_SKILL_BYTES // MIB, limit=MAX_SKILL_FILES))
    tops, left_out = _tops(files, source, home := _skills_directory(folder))
    home.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".ustav-", dir=home) as spare:
        for name, top in tops.items():
            for file in (file for file in files if file.parts[: len(top)] == top):
                target = Path(spare, name, *file.parts[len(top) :])
                target.parent.mkdir(parents=True, exist_ok=True)
                with file.open() as content, target.open("wb") as copy:
                    shutil.copyfileobj(content, copy)
                if file.mode & stat.S_IXUSR:
                    target.chmod(0o755)
        for name in tops:
            Path(spare, name).rename(home / name)
    return Imported(list(tops), left_out)


def _tops(files: list[_File], source: Path, home: Path) -> tuple[dict[str, tuple[str, ...]], list[Notice]]:
    """Return each skill's name, and where it starts among the files."""
    tops: dict[str, tuple[str, ...]] = {}
    left_out = []
    for file in sorted(files, key=lambda file: (len(file.parts), file.parts)):
        top = file.parts[:-1]
        if file.parts[-1].lower() != SKILL_FILE.lower() or any(top[: len(t)] == t for t in tops.values()):
            continue
        try:
            with file.open() as content:
                blank = Guide(top[-1] if top else source.stem, source.joinpath(*file.parts), None)
                skill = parse_guide(blank, content.read(MIB))
            if skill.reason:
                raise Problem(skill.reason)
            if (name := _file_name(skill.name)) in tops or os.path.lexists(home / name):
                raise Problem(SkillNameTaken(name=name))
            tops[name] = top
        except Problem as problem:
            left_out.append(problem.notice.but(detail="/".join(file.parts)))
    if not tops:
        raise Problem(left_out[0]) if left_out else Problem(SkillNoFile(path=source))
    return tops, left_out
