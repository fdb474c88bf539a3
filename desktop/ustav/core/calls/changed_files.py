"""A list of changes is turned into the files that checks examine."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path

from msgspec import Struct

from ustav.core.calls.guarded_files import GuardedFiles
from ustav.core.changes.change import Change, Version, are_alike
from ustav.core.changes.diff import document_of, extract_in
from ustav.core.changes.tracing import Trace
from ustav.core.checks.subjects import ChangedFile, Extract
from ustav.core.documents.formats import read_document
from ustav.core.notices.checks import TooManyToCheck
from ustav.core.notices.notice import Problem
from ustav.core.rules.catalogue import covers
from ustav.core.rules.rule import Rule
from ustav.core.workspace.folders import is_directory

MAX_FILES_READ = 500
MAX_KEPT_LETTERS = 50 * 10**6
_UNREAD = Version("file")


class _File(Struct, frozen=True):
    change: Change
    names: Collection[Path]
    # A file that was moved here has the change that took it from its first place.
    left: Change | None = None
    # A file that was only moved has no copy, and is read here.
    on_disk: Path | None = None
    # If somebody else wrote in the file between its changes, these are those changes.
    steps: Sequence[Change] = ()


def _moved(
    old: Path, new: Path, before: Version | None, after: Version | None, on_disk: Path | None = None
) -> Iterator[_File]:
    left = Change(old, before, None) if before else None
    if left:
        yield _File(left, {old}, on_disk=on_disk)
    if after:
        yield _File(Change(new, None, after), {new}, left, on_disk)


def _ends_below(top: Path) -> list[Path]:
    """Return the files and the empty directories at or below a path."""
    if top.is_symlink() or not is_directory(top):
        return [top] if os.path.lexists(top) else []
    return [
        Path(directory, name)
        for directory, below, names in os.walk(top)
        for name in names or [""] * (not below)
    ]


def _to_be_changed(
    changes: Sequence[Change], guarded: GuardedFiles, entries: Mapping[Path, Path]
) -> Iterator[_File]:
    for change in changes:
        if source := change.source:
            for path in _ends_below(source):
                yield from _moved(path, change.path / path.relative_to(source), _UNREAD, _UNREAD, path)
        elif not (change.is_directory and change.after):
            yield _File(change, guarded.names_of(change.path, entries.get(change.path, change.path)))


def _changed(changes: Sequence[Change]) -> Iterator[_File]:
    """Compare each file's first version with its last, wherever it has been moved in between."""
    trace, histories = Trace(changes), defaultdict[tuple[Path, Path], list[Change]](list)
    for place, change in enumerate(changes):
        if not change.source and not change.is_directory:
            histories[trace.first_path(change.path, place), trace.last_path(change.path, place)].append(
                change
            )
    for (old, new), steps in histories.items():
        before, after = steps[0].before, steps[-1].after
        if old != new:
            yield from _moved(old, new, before, after)
        elif not are_alike(before, after):
            is_whole = all(are_alike(one.after, following.before) for one, following in pairwise(steps))
            yield _File(Change(new, before, after), {new}, steps=() if is_whole else steps)
    tops = (trace.last_path(change.path, place) for place, change in enumerate(changes) if change.source)
    for new in dict.fromkeys(path for top in tops for path in _ends_below(top)):
        old = trace.first_path(new, len(changes))
        if old != new and (old, new) not in histories and not is_directory(new):
            yield from _moved(old, new, _UNREAD, _UNREAD, new)


def _untracked_texts(path: Path, before: Version | None, after: Version | None) -> tuple[str, str]:
    assert before and after
    return extract_in(before, path).untracked, extract_in(after, path).untracked


class ChangedFiles:
    """`entries` has the names that led to the paths. A text is read once, however many checks want it."""

    def __init__(
        self,
        changes: Sequence[Change],
        guarded: GuardedFiles,
        landed: bool,
        entries: Mapping[Path, Path] = {},
    ) -> None:
        self._guarded, self._landed = guarded, landed
        self._texts: dict[tuple[Path, Version | None], Extract] = {}
        self._read: set[Path] = set()
        self._files = list(_changed(changes) if landed else _to_be_changed(changes, guarded, entries))

    @property
    def names(self) -> list[Path]:
        return [name for file in self._files for name in file.names]

    def of_rule(self, rule: Rule, scoped: bool, stepwise: bool = False) -> list[ChangedFile]:
        """With `scoped`, give only the files that the rule is for.

        With `stepwise`, give each single change of those that somebody else also wrote in.
        """
        reach = self._guarded.rules.reach
        files = [f for f in self._files if not scoped or any(covers(rule, name, reach) for name in f.names)]
        gone = {file.change.path for file in files if not file.change.after}
        contents = {file.change.before.content for file in files if file.change.before} - {""}

        def subject(file: _File, change: Change) -> ChangedFile:
            # What it held in its first place is old text only if that place is in scope too.
            was = file.left.before if file.left and file.left.path in gone else change.before
            return ChangedFile(
                path=file.change.path,
                created=change.before is None,
                deleted=change.after is None,
                landed=self._landed,
                same_content=bool(
                    change.after and (change.after.content in contents or (file.on_disk and was))
                ),
                was_moved=bool(file.left),
                had_content=bool(
                    was and change.after and not file.on_disk and not are_alike(was, change.after)
                ),
                keeps_name=bool(file.left and file.left.path.name == change.path.name)
                or bool(file.on_disk and is_directory(file.on_disk)),
                is_service=partial(self._guarded.is_service_file, change.path),
                untracked_texts=partial(_untracked_texts, change.path, was, change.after),
                matches=partial(self._matches, rule, file.names),
                _old=partial(self._text, file, was),
                _new=partial(self._text, file, change.after),
            )

        return [
            subject(file, change) for file in files for change in (file.steps if stepwise else [file.change])
        ]

    def _matches(self, rule: Rule, names: Iterable[Path], patterns: Sequence[str]) -> bool:
        return any(self._guarded.matches(rule, patterns, name) for name in names)

    def _text(self, file: _File, version: Version | None) -> Extract:
        if version is None:
            return "", ()
        if (extract := self._texts.get((path := file.change.path, version))) is None:
            if path not in self._read and len(self._read) >= MAX_FILES_READ:
                raise Problem(TooManyToCheck(limit=MAX_FILES_READ))
            self._read.add(path)
            document = read_document(path, file.on_disk) if file.on_disk else document_of(version, path)
            extract = unicodedata.normalize("NFC", document.whole()), document.left_out
            if sum(len(text) for text, _ in self._texts.values()) < MAX_KEPT_LETTERS:
                self._texts[path, version] = extract
        return extract
