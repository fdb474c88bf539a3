"""`move_files` moves or renames files and directories of any size."""

import os
from pathlib import Path, PurePath
from typing import Annotated

from msgspec import Meta, Struct, field

from ustav.core.changes.apply import are_twins, spelling
from ustav.core.changes.change import Change, ChangeSet, move_change
from ustav.core.notices.files import FileMissing, IgnoredFile, PathTaken
from ustav.core.notices.notice import AboutPath, Problem, marked
from ustav.core.tools.files.access import FileAccess, Location
from ustav.core.tools.tool import Tool
from ustav.core.workspace.folders import is_directory

MAX_MOVES = 5000


class Move(Struct):
    source: Annotated[str, Meta(min_length=1)] = field(name="from")
    to: Annotated[str, Meta(min_length=1, description="The new path")]


class MoveArguments(Struct):
    moves: Annotated[tuple[Move, ...], Meta(min_length=1, max_length=MAX_MOVES)]


class MovedIntoItself(AboutPath, tag="moved_into_itself"):
    says = marked("{path} cannot be moved into itself.")
    advice = "{path} cannot be moved into itself, or to where it is already."


class MovedTwice(AboutPath, tag="moved_twice"):
    says = marked("{path} cannot be filled and then moved in one step.")
    advice = "An earlier move of this call puts something into {path}. Move that folder in a call of its own."


class MoveWouldReveal(AboutPath, tag="move_would_reveal"):
    says = marked("{path} holds files that are hidden from the agent, and the move would show them.")
    advice = "{path} holds hidden files, which the move would reveal. Ask the user to move it."


def _target(move: Move, source: Path, files: FileAccess, vacated: set[Path]) -> Path:
    """As with `mv`, a directory that exists or that ends with a slash is moved into."""
    location = files.locate(move.to)
    is_respelling = spelling(location.entry) == spelling(source)
    if move.to.endswith(("/", "\\")) or (
        is_directory(location.path) and not is_respelling and location.path not in vacated
    ):
        return location.path / source.name
    # Where only the spelling changes, it is the typed one that is wanted.
    return (
        source.with_name(PurePath(move.to).name)
        if is_respelling and location.entry.parent == source.parent
        else location.entry
    )


def _require_nothing_revealed(source: Path, target: Path, files: FileAccess) -> None:
    for path, why in files.hidden_below(source):
        # An ignore file that is inside the directory goes along with it.
        goes_along = isinstance(why, IgnoredFile) and why.source.startswith(
            f"{files.workspace.short(source)}/"
        )
        if not goes_along and not files.ignore.why_hidden(
            target / path.relative_to(source), is_directory(path)
        ):
            raise Problem(MoveWouldReveal(path=source))


def prepare(arguments: MoveArguments, files: FileAccess) -> ChangeSet:
    changes: list[Change] = []
    vacated: set[Path] = set()
    taken: set[str] = set()
    filled: set[Path] = set()
    for move in arguments.moves:
        source = files.existing_entry(move.source)
        if not vacated.isdisjoint((source, *source.parents)):
            raise Problem(FileMissing(path=source))
        if source in filled:  # The checks see what it holds now, and would miss what is yet to arrive.
            raise Problem(MovedTwice(path=source))
        target = _target(move, source, files, vacated)
        if source in target.parents or str(source) == str(target):
            raise Problem(MovedIntoItself(path=source))
        is_free = not os.path.lexists(target) or target in vacated or are_twins(target, source)
        # A teammate's disk may ignore letter case even if this one does not.
        if not is_free or spelling(target) in taken:
            raise Problem(PathTaken(path=target))
        files.require_inside(Location(target, target))
        _require_nothing_revealed(source, target, files)
        vacated.add(source)
        filled.update(target.parents)
        taken.add(spelling(target))
        changes.append(move_change(source, target))
    return tuple(changes)


MOVE_FILES = Tool(
    "move_files",
    marked("Move or rename files"),
    "Move or rename files and folders, all or none. Makes missing folders, overwrites nothing.",
    prepare,
    edits=True,
    for_small_models=True,
)
