"""This is the one filter that decides which files the agent may see. It needs no git."""

import os
import re
import sys
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby
from pathlib import Path

from msgspec import Struct

from ustav.core.notices.files import BadPath, GitDirectory, IgnoredFile, NotAFile, SecretFile
from ustav.core.notices.notice import Notice, Problem
from ustav.core.notices.rules import RuleLinkOutside, RuleLinkPrivate
from ustav.core.workspace.files import read_text
from ustav.core.workspace.folders import Workspace, find_root

GIT_IGNORE, KODA_IGNORE = ".gitignore", ".kodaignore"
_AGENTS = "cursor", "ai", "cline", "roo", "codeium", "windsurf", "continue", "gemini", "kiro", "codeassistant"
OTHER_AGENTS_IGNORES = (*(f".{name}ignore" for name in _AGENTS), ".aiexclude")
IGNORE_FILES = (GIT_IGNORE, KODA_IGNORE, *OTHER_AGENTS_IGNORES)
DEFAULT_SECRETS = (".env", ".env.*", "!.env.example", "*.pem", "*.key", "id_rsa*", "id_ed25519*")
# Programs fill these with dependencies and caches, and nobody gives such a name to a folder of their own.
TOOL_DIRECTORIES = frozenset(
    {"node_modules", "bower_components", ".venv", "venv", "__pycache__", ".mypy_cache", ".pytest_cache"}
    | {".ruff_cache", ".tox", ".gradle", ".next", ".nuxt", ".cache"}
)
# These others usually hold a build's output, but may be anything.
DEFAULT_EXCLUDES = TOOL_DIRECTORIES | {"vendor", "dist", "build", "target", "out", "coverage", ".idea"}
# Where disks ignore letter case, another spelling must not get past a pattern.
DISK_IGNORES_CASE = sys.platform in ("win32", "darwin")
_STAR = "[^/]*"
# Git knows these within brackets, and pathspec does not. None of the ranges takes in a slash.
_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": " \t",
    "cntrl": "\x01-\x1f\x7f",
    "digit": "0-9",
    "graph": '"-.!0-~',
    "lower": "a-z",
    "print": " -.0-~",
    "punct": '"-.!:-@[-`{-~',
    "space": " \t-\r",
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}


class _Line(Struct, frozen=True):
    regex: re.Pattern[str]
    ignores_case: bool
    hides: bool
    number: int
    text: str

    def matches(self, relative: str) -> bool:
        """pathspec also matches all that is below a directory, but here each level is judged by itself."""
        relative = relative.lower() if self.ignores_case else relative
        return any(found.end() == len(relative) for found in self.regex.finditer(relative))

    @property
    def clue(self) -> str:
        """Return text that must be in every name that the line matches."""
        name = self.text.removeprefix("!").rstrip("/").rpartition("/")[2]
        return max(re.split(r"[*?]", re.split(r"[\\\[]", name)[0]), key=len)


@dataclass(frozen=True)
class _Layer:
    """A layer is one ignore file. `depth` is how far below the root its patterns start."""

    source: Path
    depth: int
    lines: tuple[_Line, ...]

    @cached_property
    def clues(self) -> re.Pattern[str]:
        """Trying each line on each of 100,000 names takes seconds; most names hold no line's clue."""
        clues = sorted({line.clue.casefold() for line in self.lines})
        # Grouped by their start, so that a name's dot is not tried against every extension.
        groups = ("|".join(map(re.escape, group)) for _, group in groupby(clues, lambda clue: clue[:2]))
        return re.compile("|".join(f"(?:{group})" for group in groups))


def _without_backtracking(regex: re.Pattern[str]) -> re.Pattern[str]:
    """Between two stars of one name, the first match is as good as any, and trying the others takes years."""
    first, *rest = regex.pattern.split(_STAR)
    return re.compile(
        first
        + "".join(
            _STAR + piece
            if place == len(rest) or "/" in piece.replace("[^/]", "")
            else f"(?>{_STAR}?{piece})"
            for place, piece in enumerate(rest, 1)
        )
    )


@lru_cache(maxsize=1024)
def _compile(text: str, ignore_case: bool) -> tuple[_Line, ...]:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    lines = []
    for number, line in enumerate(unicodedata.normalize("NFC", text).split("\n"), 1):
        # To git, a closing `**` is what the directory holds and not the directory itself.
        meant = re.sub(r"/\*\*(/?) *$", r"/**/*\1", line)
        meant = re.sub(r"\[:(\w+):\]", lambda found: _CLASSES.get(found[1], found[0]), meant)
        meant = meant.lower() if ignore_case else meant
        with suppress(ValueError, re.error):  # Git also passes over a line that it cannot read.
            if (pattern := GitIgnoreSpecPattern(meant)).regex is not None:
                regex = _without_backtracking(pattern.regex)
                lines.append(_Line(regex, ignore_case, bool(pattern.include), number, line.strip()))
    return tuple(reversed(lines))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _deciding(layers: Iterable[_Layer], parts: Sequence[str], slash: str) -> tuple[_Layer, _Line] | None:
    name = _folded(parts[-1])
    for layer in layers:
        if not layer.clues.search(name):
            continue
        relative = unicodedata.normalize("NFC", "/".join(parts[layer.depth :])) + slash
        for line in layer.lines:
            if line.matches(relative):
                return layer, line
    return None


def _hiding(layers: Sequence[_Layer], parts: Sequence[str], slash: str) -> tuple[_Layer, _Line] | None:
    """Each agent's files decide by themselves: a `!` in one shows nothing that another, or git, hides."""
    names = dict.fromkeys(layer.source.name for layer in layers)
    decided = (_deciding([one for one in layers if one.source.name == name], parts, slash) for name in names)
    return next((one for one in decided if one and one[1].hides), None)


def _other_ignores(location: str, names: Collection[str] | None = None) -> list[str]:
    if names is not None:
        return [name for name in OTHER_AGENTS_IGNORES if name in names]
    return [name for name in OTHER_AGENTS_IGNORES if os.path.lexists(f"{location}{os.sep}{name}")]


@dataclass(frozen=True)
class Level:
    """A level is a directory as the filter sees it.

    It holds the ignore files in force, nearest first, and its own verdict.
    """

    location: str
    parts: tuple[str, ...]
    git: tuple[_Layer, ...]
    koda: tuple[_Layer, ...]
    others: tuple[_Layer, ...]
    hidden: Notice | None = None
    # Only what git hides can be brought back by `!` in a .kodaignore.
    final: bool = False

    @cached_property
    def path(self) -> Path:
        """It is made on demand: a `Path` for each directory would cost a walk as much as listing them."""
        return Path(self.location)


class IgnoreFilter:
    """A filter reads each ignore file once, so make a new one for each job."""

    def __init__(
        self, workspace: Workspace, markers: Sequence[str], secrets: Sequence[str], respect_git: bool
    ) -> None:
        self._workspace = workspace
        self._folders = frozenset(map(os.path.normcase, workspace.folders))
        self._markers = markers
        self._respect_git = respect_git
        self._secret_patterns = secrets
        self._levels: dict[str, Level] = {}

    @cached_property
    def _secrets(self) -> tuple[_Layer, ...]:
        """These are compiled on demand: a filter is often made on the interface's thread, for a worker."""
        return (_Layer(Path(), 0, _compile("\n".join(self._secret_patterns), ignore_case=True)),)

    def why_hidden(self, path: Path, is_directory: bool = False) -> Notice | None:
        """Tell why the agent may not see this path inside an opened folder. Return None if it may."""
        if path in self._workspace.folders:
            return None
        return self.judge(self.level(path.parent), path.name, is_directory)[0]

    def level(self, directory: Path) -> Level:
        key = os.path.normcase(directory)
        if key not in self._levels:
            if key in self._folders:
                self._levels[key] = self._folder_level(directory)
            else:
                self._levels[key] = self._below(self.level(directory.parent), directory.name, str(directory))
        return self._levels[key]

    def enter(self, parent: Level, entry: os.DirEntry[str], names: Collection[str]) -> Level:
        """Return the level of a subdirectory that was just listed. Its `names` spare disk probes."""
        key = os.path.normcase(entry.path)
        if key in self._folders:
            return self.level(Path(entry.path))
        if key not in self._levels:
            self._levels[key] = self._below(parent, entry.name, entry.path, names)
        return self._levels[key]

    def _below(self, parent: Level, name: str, location: str, names: Collection[str] | None = None) -> Level:
        parts = (*parent.parts, name)
        hidden, final = self.judge(parent, name, is_directory=True)

        def layer(file_name: str) -> tuple[_Layer, ...]:
            # In a hidden directory, a new ignore file could reveal the rest unnoticed.
            counts = (names is None or file_name in names) and not (
                hidden and self._workspace.folder_of(parent.path)
            )
            return _read(Path(location, file_name), len(parts)) if counts else ()

        git = layer(GIT_IGNORE) + parent.git if self._respect_git else ()
        others = tuple(one for name in _other_ignores(location, names) for one in layer(name))
        return Level(
            location, parts, git, layer(KODA_IGNORE) + parent.koda, others + parent.others, hidden, final
        )

    def may_show_below(self, level: Level, name: str) -> bool:
        """A directory that git hides is worth entering only if a `!` line spells out a path into it."""
        hidden, final = self.judge(level, name, is_directory=True)
        return not hidden or (
            not final
            and any(
                line.text.lstrip("!/").startswith("/".join((*level.parts[layer.depth :], name, "")))
                for layer in level.koda
                for line in layer.lines
                if not line.hides
            )
        )

    def hidden_files(self, level: Level, names: Collection[str]) -> set[str]:
        """Return the names that `judge` would call hidden, but find them quickly."""
        if self._plainly_visible(level, "/".join(names)):
            return set()
        return {name for name in names if self.judge(level, name, is_directory=False)[0]}

    def _plainly_visible(self, level: Level, names: str) -> bool:
        folded = _folded(names)
        for layer in self._secrets + level.koda + level.others + level.git:
            if layer.clues.search(folded):
                return False
        return not level.hidden and ".git" not in folded

    def judge(self, level: Level, name: str, is_directory: bool) -> tuple[Notice | None, bool]:
        """Tell why an entry is hidden, and whether that is final."""
        if level.final:
            return level.hidden, True
        if self._plainly_visible(level, name):
            return None, False
        parts, slash = (*level.parts, name), "/" if is_directory else ""
        if private := self.why_private(parts, slash):
            return private, True
        by_koda = _deciding(level.koda, parts, slash) or _hiding(level.others, parts, slash)
        if by_koda is None and level.hidden:
            return level.hidden, False
        decided = by_koda or _deciding(level.git, parts, slash)
        if decided is None or not decided[1].hides:
            return None, False
        layer, line = decided
        source = self._workspace.short(layer.source)
        return IgnoredFile(source=source, line=line.number, pattern=line.text), by_koda is not None

    def require_harmless_link(self, target: Path, root: Path) -> None:
        """A downloaded project must not be able to send the user's private files to a model."""
        if not target.is_relative_to(root):
            raise Problem(RuleLinkOutside())
        if self.is_private(target.relative_to(root).parts):
            raise Problem(RuleLinkPrivate())

    def is_private(self, parts: Sequence[str]) -> bool:
        """Tell whether a file, named from the root, is a secret or git's own."""
        return any(self.why_private(parts[: n + 1], "/" * (n + 1 < len(parts))) for n in range(len(parts)))

    def why_private(self, parts: Sequence[str], slash: str) -> Notice | None:
        if parts[-1].casefold() == ".git":
            return GitDirectory()
        secret = _deciding(self._secrets, parts, slash)
        return SecretFile(pattern=secret[1].text) if secret and secret[1].hides else None

    def _folder_level(self, folder: Path) -> Level:
        root = find_root(folder, self._markers)
        git = _read(root / GIT_IGNORE, 0) + _read(root / ".git/info/exclude", 0) if self._respect_git else ()
        others = tuple(one for name in _other_ignores(str(root)) for one in _read(root / name, 0))
        level = Level(str(root), (), git, _read(root / KODA_IGNORE, 0), others)
        for name in folder.relative_to(root).parts:
            level = self._below(level, name, str(level.path / name))
        # The user chose this folder, so a pattern above it does not hide it as a whole.
        return Level(str(folder), level.parts, level.git, level.koda, level.others)


def _read(source: Path, depth: int) -> tuple[_Layer, ...]:
    try:
        text = read_text(source)[1].content
    except Problem as problem:
        if isinstance(problem.notice, NotAFile | BadPath):
            return ()
        # What an unreadable file hides is unknown, so it hides all that it could.
        text = "*"
    return (_Layer(source, depth, _compile(text, DISK_IGNORES_CASE)),) if text else ()
