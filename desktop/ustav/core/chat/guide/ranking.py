"""Files and their lines are ranked by the words that they share with a message. A rare word tells more."""

import math
import re
import threading
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

from msgspec import Struct

from ustav.core.documents.formats import is_document, read_document
from ustav.core.notices.files import FileNotText
from ustav.core.notices.notice import Problem
from ustav.core.request.inputs import Inputs
from ustav.core.workspace.attributes import is_in_the_cloud
from ustav.core.workspace.files import MIB, size_of
from ustav.core.workspace.folders import is_directory, real
from ustav.core.workspace.path_suggestions import visible_paths
from ustav.core.workspace.pictures import is_picture
from ustav.core.workspace.words import folded, stem_pattern, telling_stems

MAX_LISTED, MAX_BYTES, READING_SECONDS = 3000, 2 * MIB, 1.5
# Words of one root part ways after about this many letters, as «ответственный» and «ответственность» do.
ROOT_LETTERS, MAX_WORDS = 6, 40
NAME_WEIGHT, NEW_NUMBER_WEIGHT = 2, 0.3
# In «поменяй на 150», a file that has 150 already is hardly the one that is meant.
_NEW_NUMBER = re.compile(r"\b(?:на|до|теперь|to|now) (?:по )?[$+]?(\d[\d ().,:-]*)")
# These stand for one thing wherever they are written.
EMAIL, PHONE = (
    r"[\w.+-]{1,64}@[\w-]{1,64}(?:\.[\w-]{1,64})+",
    r"\+?\d[\d ()-]{5,14}\d-\d\d\b|\+\d[\d ()-]{8,16}\d",
)
# A new value shares no word with the old one, but it has its shape.
_SHAPES = tuple(map(re.compile, (EMAIL, PHONE, r"\b\d\d?:\d\d\b", r"\b\d\d\.\d\d\.\d{4}\b", r"\d ?%")))

Word = re.Pattern[str]


class UserFile(Struct, frozen=True):
    path: Path
    name: str
    # These are the lines as `read_file` numbers them. There are none if it has no text, or if it `is_unread`.
    lines: list[str]
    is_unread: bool = False


def words_of(text: str) -> list[Word]:
    roots = (stem if stem.isdigit() else stem[:ROOT_LETTERS] for stem in telling_stems(text)[:MAX_WORDS])
    return [re.compile(stem_pattern(root)) for root in dict.fromkeys(roots)]


def user_files(inputs: Inputs, message: str) -> tuple[list[UserFile], list[str]]:
    """Return the visible files but for rule files and dot files, and the names of the directories."""
    workspace, rules, words = inputs.rules.workspace, inputs.rules, words_of(message)
    found = visible_paths(workspace, ignore := inputs.settings.ignore_filter(workspace), threading.Event())
    paths = list(islice((p for p in found if not re.search(r"(?:^|/)\.", workspace.short(p))), MAX_LISTED))
    directories = dict.fromkeys(filter(is_directory, paths))

    def is_the_users(path: Path) -> bool:
        if path.is_symlink() and (not workspace.folder_of(real(path)) or ignore.why_hidden(real(path))):
            return False
        return not rules.holds_file(path) and all(rule.path != path for rule in rules.on_the_way(path.parent))

    names = {
        path: workspace.for_model(path) for path in paths if path not in directories and is_the_users(path)
    }
    hits = {path: sum(bool(word.search(folded(name))) for word in words) for path, name in names.items()}
    deadline, lines = time.monotonic() + READING_SECONDS, {}
    for path in sorted(names, key=lambda path: (-hits[path], is_document(path.name))):
        is_at_hand = hits[path] or not is_in_the_cloud(str(path))
        lines[path] = lines_of_file(path) if is_at_hand and time.monotonic() < deadline else None
    files = [UserFile(path, name, lines[path] or [], lines[path] is None) for path, name in names.items()]
    return files, list(map(workspace.for_model, directories))


def lines_of_file(path: Path) -> list[str] | None:
    """Return None for a file that may hold text and could not be read."""
    try:
        if is_picture(path.name):
            return []
        if size_of(path) > MAX_BYTES:
            return None
        return read_document(path).whole(for_model=True).removesuffix("\n").split("\n")
    except Problem as problem:
        return [] if isinstance(problem.notice, FileNotText) else None


class Ranking:
    def __init__(self, message: str, files: Sequence[UserFile]) -> None:
        typed = folded(message)
        shapes = [shape for shape in _SHAPES if shape.search(typed)]
        self.words = words = words_of(re.sub(EMAIL, " ", typed))
        names = {file.name: folded(file.name.rpartition(".")[0] or file.name) for file in files}
        texts = ((file.name, folded("\n".join(file.lines))) for file in files)
        self.in_name = {name: [word for word in words if word.search(text)] for name, text in names.items()}
        self.in_text = {
            name: [word for word in (*words, *shapes) if word.search(text)] for name, text in texts
        }
        holders = Counter(word for name in names for word in {*self.in_name[name], *self.in_text[name]})
        self.weights = {word: math.log(1 + len(files) / count) for word, count in holders.items()}
        for word in words_of(" ".join(_NEW_NUMBER.findall(typed))):
            if word in self.weights:
                self.weights[word] *= NEW_NUMBER_WEIGHT
        self.typed_out = {file.name for file in files if _is_typed_out(file.path, typed)}
        self.scores = {name: self._score(name) for name in names}
        # These are the files that match at all, the best first.
        self.files = sorted((f for f in files if self.scores[f.name]), key=lambda f: -self.scores[f.name])

    def _score(self, name: str) -> float:
        named = NAME_WEIGHT * self._sum(self.in_name[name]) + 10 * (name in self.typed_out)
        return named + self._sum(self.in_text[name])

    def _sum(self, words: Iterable[Word]) -> float:
        return sum(self.weights[word] for word in words)

    def best_named(self) -> list[UserFile]:
        """Return the files whose names the message speaks of most."""
        if self.typed_out:
            return [file for file in self.files if file.name in self.typed_out]
        most = max(map(len, self.in_name.values()), default=0)
        return [file for file in self.files if most and len(self.in_name[file.name]) == most]

    def best_lines(self, lines: Sequence[str], count: int) -> list[int]:
        """Return the places of the best line and of those nearly as good, `count` at most."""
        plain, scores = list(map(folded, lines)), Counter[int]()
        for word, weight in self.weights.items():
            places = [place for place, line in enumerate(plain) if word.search(line)]
            scores.update(dict.fromkeys(places, round(1000 * weight / (1 + math.log(len(places) or 1)))))
        best = scores.most_common(count)
        return [place for place, score in best if 2 * score >= best[0][1]]


def _is_typed_out(path: Path, typed: str) -> bool:
    """The message has the file's whole name, with its ending or, if it is of several words, without."""
    name = folded(path.stem if " " in path.stem.strip() else path.name)
    return bool(path.suffix and name in typed and re.search(rf"(?<![\w.-]){re.escape(name)}(?!\w)", typed))


def spans(places: Iterable[int]) -> list[tuple[int, int]]:
    """Join neighbouring places into spans, each with its end left out."""
    shown = set(places)
    starts, ends = (sorted(place for place in shown if place + step not in shown) for step in (-1, 1))
    return [(start, end + 1) for start, end in zip(starts, ends, strict=True)]
