"""A change set is turned into the files that checks examine."""

import os
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct

from ustav.core.calls.guarded_files import GuardedFiles
from ustav.core.changes.change import Change, ChangeSet, Version
from ustav.core.changes.diff import document_of
from ustav.core.checks.subjects import ChangedFile, Extract
from ustav.core.documents.formats import read_document
from ustav.core.notices.checks import TooManyToCheck
from ustav.core.notices.notice import Problem
from ustav.core.rules.catalogue import covers
from ustav.core.rules.rule import Rule

MAX_FILES_READ = 500
MAX_KEPT_LETTERS = 50 * 10**6


class _File(Struct, frozen=True):
    """A file that was moved here has its `source`, and its bytes are at `on_disk`."""

    change: Change
    names: Collection[Path]
    source: Path | None = None
    on_disk: Path | None = None


class ChangedFiles:
    """`entries` has the names that led to the paths. A text is read once, however many checks want it."""

    def __init__(
        self,
        changes: ChangeSet,
        guarded: GuardedFiles,
        landed: bool,
        entries: Mapping[Path, Path] = {},
    ) -> None:
        self._guarded, self._landed = guarded, landed
        self._texts: dict[tuple[Path, Version | None], Extract] = {}
        self._read: set[Path] = set()
        self._files: list[_File] = []
        for place, change in enumerate(changes):
            if change.source:
                self._files += self._moved(change.source, change.path, changes[place + 1 :])
            elif not change.is_directory:
                entry = entries.get(change.path, change.path)
                self._files.append(
                    _File(change, {change.path} if landed else guarded.names_of(change.path, entry))
                )

    @property
    def names(self) -> list[Path]:
        return [name for file in self._files for name in file.names]

    def of_rule(self, rule: Rule, scoped: bool) -> list[ChangedFile]:
        """With `scoped`, give only the files that the rule is for."""
        reach = self._guarded.rules.reach
        files = [f for f in self._files if not scoped or any(covers(rule, name, reach) for name in f.names)]
        gone = {file.change.path for file in files if not file.change.after}
        contents = {file.change.before.content for file in files if file.change.before} - {""}
        return [
            ChangedFile(
                path=(change := file.change).path,
                created=change.before is None,
                deleted=change.after is None,
                landed=self._landed,
                same_content=file.source in gone or bool(change.after and change.after.content in contents),
                matches=partial(self._matches, rule, file.names),
                _old=partial(self._text, file, change.before),
                _new=partial(self._text, file, change.after),
            )
            for file in files
        ]

    def _matches(self, rule: Rule, names: Iterable[Path], patterns: Sequence[str]) -> bool:
        return any(self._guarded.matches(rule, patterns, name) for name in names)

    def _moved(self, source: Path, target: Path, later: ChangeSet) -> Iterator[_File]:
        now = target if self._landed else source
        for move in later if self._landed else ():
            if move.source and now.is_relative_to(move.source):
                now = move.path / now.relative_to(move.source)
        below = () if now.is_symlink() else os.walk(now)
        paths = [Path(directory, name) for directory, _, names in below for name in names] or [now]
        for path in paths:
            old, new, unread = source / path.relative_to(now), target / path.relative_to(now), Version("file")
            yield _File(Change(old, unread, None), {old}, on_disk=path)
            yield _File(Change(new, None, unread), {new}, old, path)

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
