"""A saved task is a request with blanks to fill in. Other agents' saved commands are read as tasks too."""

import re
import shlex
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

from msgspec import Struct

from ustav.core.changes.change import ChangeSet, file_change
from ustav.core.late_patterns import late_pattern
from ustav.core.notices.notice import Notice, Problem, marked
from ustav.core.rules.edit.operations import usable_name
from ustav.core.rules.sources.disk import MAX_RULE_BYTES
from ustav.core.rules.sources.header import split_header
from ustav.core.settings.schema import Settings
from ustav.core.workspace.files import read_if_present, read_text
from ustav.core.workspace.folders import Workspace, find_root, real, way_down
from ustav.core.workspace.words import folded

OWN_DIRECTORY, MAX_IN_A_DIRECTORY = ".ustav/tasks", 500
# Each has its directory, the ending of its files, and its family.
_PLACES = (
    (OWN_DIRECTORY, ".md", ""),
    (".claude/commands", ".md", "claude"),
    (".cursor/commands", ".md", "cursor"),
    (".github/prompts", ".prompt.md", "copilot"),
)
ARGUMENTS = "$ARGUMENTS"
_OWN_BLANK = late_pattern(r"\[\[([^\[\]\n]{1,60})\]\]")
_OTHER_BLANK = late_pattern(
    r"(\$ARGUMENTS)\b|\$\{input:(\w{1,60})(?::[^}\n]*)?\}|(?<![\w\\])(\$[1-9])(?![\d.,]\d|\d)"
)


class TaskNameTaken(Notice, tag="task_name_taken"):
    name: str
    says = marked("There is a task named “{name}” already.")


class BlanksLeft(Notice, tag="task_blanks_left"):
    names: str
    says = marked("This task needs more after its name, with semicolons between: {names}.")


class SavedTask(Struct, frozen=True):
    title: str
    text: str
    path: Path
    family: str = ""
    # Its file could not be read.
    problem: Notice | None = None

    @property
    def command(self) -> str:
        return "/" + "-".join(folded(self.title).split())

    @property
    def _blank(self) -> re.Pattern[str]:
        return _OTHER_BLANK if self.family else _OWN_BLANK

    @property
    def blanks(self) -> list[str]:
        names = dict.fromkeys(found[found.lastindex or 0] for found in self._blank.finditer(self.text))
        # With no `$1`, a `$5` is a price.
        return [name for name in names if "$1" in names or not (self.family and name[1:].isdigit())]

    def filled(self, values: Mapping[str, str]) -> str:
        given = {name: values[name] for name in self.blanks if name in values}
        return self._blank.sub(lambda found: given.get(found[found.lastindex or 0], found[0]), self.text)

    def values_in(self, rest: str) -> dict[str, str]:
        """Read what follows the command's name."""
        named = [one for one in self.blanks if not one.startswith("$")]
        pieces = filter(None, map(str.strip, rest.split(";", len(named) - 1)))
        words = rest.split()
        with suppress(ValueError):
            words = shlex.split(rest.replace("\\", "\\\\"))
        return (
            {ARGUMENTS: rest}
            | {f"${n}": word for n, word in enumerate(words, 1)}
            | dict(zip(named, pieces, strict=False))
        )

    def request(self, rest: str) -> str:
        if self.problem:
            raise Problem(self.problem)
        values = self.values_in(rest)
        if missing := [one for one in self.blanks if one not in values and not one.startswith("$")]:
            raise Problem(BlanksLeft(names=", ".join(missing)))
        # Words that no blank takes are still a part of the request.
        if all(self.family and name[1:].isdigit() for name in self.blanks):
            unused = (word for name, word in values.items() if name[1:].isdigit() and name not in self.blanks)
            return f"{self.filled(values)}\n\n{' '.join(unused) if self.blanks else rest}".strip()
        return self.filled(values)


def _tasks_in(top: Path, root: Path | None, settings: Settings, workspace: Workspace) -> Iterator[SavedTask]:
    for directory, ending, family in (
        place for place in _PLACES if settings.rule_sources.get(place[2], True)
    ):
        paths = sorted(islice((top / directory).rglob(f"[!.]*{ending}"), MAX_IN_A_DIRECTORY))
        names = Counter(path.name for path in paths)
        for path in paths:
            title = f"{path.parent.name}:" * (names[path.name] > 1) + path.name.removesuffix(ending)
            try:
                if root:
                    settings.ignore_filter(workspace).require_harmless_link(real(path), root)
                content = read_text(path, MAX_RULE_BYTES)[1].content
                if text := (split_header(content).body if family else content).strip():
                    yield SavedTask(title, text, path, family)
            except Problem as problem:
                yield SavedTask(title, "", path, family, problem.notice)


def may_hold_tasks(path: Path) -> bool:
    return any(directory.partition("/")[0] in path.parts for directory, *_ in _PLACES)


def saved_tasks(workspace: Workspace, settings: Settings) -> list[SavedTask]:
    """Of two with one name, the nearer to the opened folder counts, and the home's last."""
    roots = ((find_root(folder, settings.project_root_markers), folder) for folder in workspace.folders)
    tops: list[tuple[Path, Path | None]] = [
        (step, root) for root, folder in roots for step in way_down(root, folder)[::-1]
    ]
    found: dict[str, SavedTask] = {}
    for top, root in (*tops, (Path.home(), None)):
        for task in _tasks_in(top, root, settings, workspace):
            found.setdefault(task.command, task)
    return list(found.values())


def task_called(message: str, tasks: Callable[[], Iterable[SavedTask]]) -> tuple[SavedTask, str] | None:
    """Return the task that a message starts with, and the words after its name.

    Only a message with a slash asks for `tasks`, which may read the disk.
    """
    word, rest, *_ = *message.strip().split(maxsplit=1), "", ""
    known = tasks() if word.startswith("/") else ()
    return next(((task, rest) for task in known if task.command == folded(word)), None)


def save_task(title: str, text: str, folder: Path | None) -> ChangeSet:
    path = (folder or Path.home()) / OWN_DIRECTORY / f"{usable_name(title).lstrip('.')}.md"
    if read_if_present(path) is not None:
        raise Problem(TaskNameTaken(name=path.stem))
    return (file_change(path, None, f"{text.strip()}\n".encode(errors="replace")),)


def delete_task(task: SavedTask) -> ChangeSet:
    return (file_change(task.path, read_if_present(task.path), None),)
