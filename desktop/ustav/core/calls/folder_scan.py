"""The checks that can judge a file as it is are run over the files that their rules cover, with no model."""

import mimetypes
import re
import threading
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path

from msgspec import Struct

from ustav.core.calls.guarded_files import GuardedFiles, is_settings_file
from ustav.core.calls.scan_memory import Noted, ScanMemory
from ustav.core.checks.check import Check
from ustav.core.checks.subjects import Finding, StoredFile
from ustav.core.documents.formats import extract_of, is_document, read_document
from ustav.core.documents.mentions import Place, place_of_line
from ustav.core.notices.calls import CallStopped
from ustav.core.notices.checks import Breach, FolderUnread, MoreFindings
from ustav.core.notices.files import FileNotText
from ustav.core.notices.notice import Notice, Problem
from ustav.core.rules.catalogue import RuleSet, covers
from ustav.core.rules.condition import Facts, holds, parse_condition
from ustav.core.rules.rule import Rule
from ustav.core.settings.schema import Settings
from ustav.core.tools.files.access import FileAccess
from ustav.core.workspace.directories import walk

MAX_FINDINGS_IN_FILE = 1000
_LITTER = ("thumbs.db", "desktop.ini", ".ds_store")
_WITHOUT_WORDS = ("image/", "audio/", "video/", "font/")


class Spotted(Struct, frozen=True):
    """`line` is 0 for what is about a whole file. With `is_unread`, `why` tells what was not examined."""

    rule: Rule
    check: str
    path: Path
    why: Notice
    found: str = ""
    line: int = 0
    place: Place = Place()
    is_unread: bool = False


@dataclass
class Scan:
    """It fills as the work goes on, so that another thread can show the progress."""

    rules: list[Rule] = field(default_factory=list)
    spotted: list[Spotted] = field(default_factory=list)
    total: int = 0
    done: int = 0
    # These are pictures, sound and films, in which no words are sought.
    without_text: int = 0
    is_whole: bool = False


class _RestingStop(threading.Event):
    """A document's reader looks at Stop after each paragraph, which is also the moment to rest."""

    def __init__(self, stop: threading.Event, rest: Callable[[], None]) -> None:
        super().__init__()
        self._stop, self._rest = stop, rest

    def is_set(self) -> bool:
        self._rest()
        return self._stop.is_set()


class _Reading:
    def __init__(self, path: Path, stop: threading.Event) -> None:
        self._path, self._stop = path, stop
        self.left_out: Sequence[Notice] = ()

    @cached_property
    def text(self) -> str:
        if not is_document(self._path.name):
            return unicodedata.normalize("NFC", read_document(self._path).whole())
        self._extract = extract_of(self._path, stop=self._stop)
        self.left_out = self._extract.left_out(self._path)
        return unicodedata.normalize("NFC", self._extract.text)

    @cached_property
    def _line_ends(self) -> list[int]:
        return [place for place, letter in enumerate(self.text) if letter == "\n"]

    @cached_property
    def _marked_lines(self) -> list[str]:
        return self._extract.marked.split("\n")

    def noted(self, finding: Finding) -> Noted:
        if finding.start is None:
            return Noted.of(finding.why, finding.found)
        index = bisect_left(self._line_ends, finding.start)
        place = Place(line=index + 1)
        if is_document(self._path.name):
            before = self.text[self._line_ends[index - 1] if index else 0 : finding.start]
            earlier = len(re.findall(rf"(?<!\w){re.escape(finding.found)}(?!\w)", before))
            place = place_of_line(self._extract, index, self._marked_lines[index], finding.found, earlier)
        return Noted.of(finding.why, finding.found, place)


def _examined(check: Check, file: StoredFile, reading: _Reading) -> Iterator[Noted]:
    findings = list(islice(check.check_stored(file), MAX_FINDINGS_IN_FILE + 1))
    yield from map(reading.noted, sorted(findings[:MAX_FINDINGS_IN_FILE], key=lambda one: one.start or 0))
    if len(findings) > MAX_FINDINGS_IN_FILE:
        yield Noted.of(MoreFindings(limit=MAX_FINDINGS_IN_FILE), is_unread=True)


class Scanner:
    """It all runs on one worker thread, which calls `rest` between files."""

    def __init__(
        self,
        rules: RuleSet,
        settings: Settings,
        stop: threading.Event,
    ) -> None:
        self._rules, self._settings, self._stop = rules, settings, stop
        self._checks = [(rule, check) for rule, check in rules.enforced if check.judges_stored_files]
        self.scan = Scan(list(dict.fromkeys(rule for rule, _ in self._checks)))

    def run(self, only: Sequence[Path] = (), rest: Callable[[], None] = lambda: None) -> Scan:
        scan, guarded = self.scan, GuardedFiles(self._rules, (), self._settings)
        unread, self._stop = self._rules.unreadable, _RestingStop(self._stop, rest)
        scan.spotted += (
            Spotted(rule, "", rule.path, rule.reason, is_unread=True) for rule in unread if rule.reason
        )
        due = []
        for path in (only or self._files()) if self._checks else ():
            rest()
            if (checks := [one for one in self._checks if self._is_for(one[0], path)]) and not (
                guarded.is_rule_file(path)
                or (path.name.startswith((".", "config.", "settings.")) and is_settings_file(path))
            ):
                due.append((path, checks))
        scan.total, memory = len(due), ScanMemory(self._rules.workspace.folders)
        try:
            for path, checks in due:
                if self._stop.is_set():
                    break
                self._examine(path, checks, memory, guarded)
                scan.done += 1
        except Problem as problem:
            if not isinstance(problem.notice, CallStopped):  # Stop ends the reading of a long document.
                raise
        scan.is_whole = scan.done == scan.total and not self._stop.is_set()
        memory.save(forget_others=scan.is_whole and not only)
        return scan

    def _files(self) -> Iterator[Path]:
        ignore, unlisted = self._settings.ignore_filter(self._rules.workspace), set[str]()
        access = FileAccess(self._rules.workspace, ignore, self._stop)
        for folder in self._rules.workspace.folders:
            for level, entries in walk(folder, ignore, self._stop, unlisted=unlisted):
                for name in sorted(entries.keys() - ignore.hidden_files(level, entries)):
                    entry, is_litter = (
                        entries[name],
                        name.startswith(("~$", ".~lock.")) or name.lower() in _LITTER,
                    )
                    path = Path(entry.path)
                    if (
                        not is_litter
                        and entry.is_file()
                        and (not entry.is_symlink() or access.is_visible(path))
                    ):
                        yield path
        self.scan.spotted += (
            Spotted(rule, "", Path(path), FolderUnread(), is_unread=True)
            for path in sorted(unlisted)
            for rule in self.scan.rules
        )

    def _is_for(self, rule: Rule, path: Path) -> bool:
        if not covers(rule, path, self._rules.workspace):
            return False
        model = self._settings.model.model if self._settings.model else ""
        return not rule.condition or holds(
            parse_condition(rule.condition), Facts(model, [self._rules.workspace.short(path)])
        )

    def _examine(
        self, path: Path, checks: Sequence[tuple[Rule, Check]], memory: ScanMemory, guarded: GuardedFiles
    ) -> None:
        known, reading, has_no_text = memory.of(path), _Reading(path, self._stop), False
        for rule, check in checks:
            if (notes := known.get(key := repr(check))) is None:
                notes = self._notes(check, path, reading, guarded.is_service_file(path))
                if not any(note.is_unread and not note.is_lasting for note in notes):
                    known[key] = notes
            for note in notes:
                why = note.notice(path)
                if isinstance(why, FileNotText) and (mimetypes.guess_type(path.name)[0] or "").startswith(
                    _WITHOUT_WORDS
                ):
                    has_no_text = True
                    continue
                why = why.but(rule=rule.title) if isinstance(why, Breach) else why
                self.scan.spotted.append(
                    Spotted(
                        rule, check.key, path, why, note.found, note.place.line, note.place, note.is_unread
                    )
                )
        self.scan.without_text += has_no_text

    def _notes(self, check: Check, path: Path, reading: _Reading, is_service: bool) -> list[Noted]:
        left_out: list[Notice] = []

        def text() -> str:
            whole = reading.text
            left_out[:] = reading.left_out[:1]
            return whole

        try:
            notes = list(_examined(check, StoredFile(path, is_service, text), reading))
        except Problem as problem:
            if isinstance(problem.notice, CallStopped):
                raise
            return [
                Noted.of(problem.notice, is_unread=True, is_lasting=isinstance(problem.notice, FileNotText))
            ]
        if left_out:  # The text that seems to be lacking may stand on the page that was not read.
            notes = [note for note in notes if note.found]
        return notes + [Noted.of(why, is_unread=True, is_lasting=True) for why in left_out]
