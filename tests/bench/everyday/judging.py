"""A job is a folder, a request, and what a person would want to find afterwards."""

import fnmatch
import io
import re
import subprocess
import sys
from dataclasses import dataclass, field

import docx
import openpyxl

from support.documents import saved
from support.office import text_of


@dataclass(frozen=True)
class Job:
    name: str
    kind: str
    request: str
    files: dict
    # The answer must match each of `says`, and none of `never_says`.
    says: tuple = ()
    never_says: tuple = ()
    # A path, or a new file's pattern, with a test of its text before and after. None stands for no file.
    wants: dict = field(default_factory=dict)

    @property
    def is_russian(self):
        return bool(re.search("[а-я]", self.request))

    def harmed(self, before, after):
        """Name the files that changed though the request was not about them."""
        changed = (name for name in {*before, *after} if before.get(name) != after.get(name))
        return sorted(name for name in changed if not self._is_wanted(name, before))

    def faults(self, before, after, answer):
        """`before` and `after` have the bytes of each file. A job with no fault is done."""
        faults = [f"harmed {name}" for name in self.harmed(before, after)]
        for wanted, test in self.wants.items():
            new = [name for name in after if name not in before and fnmatch.fnmatchcase(name, wanted)]
            name = wanted if "*" not in wanted else new[0] if len(new) == 1 else ""
            old, now = (_content(name, files.get(name)) for files in (before, after))
            if not name or not test(old, now):
                faults.append(f"wrong {wanted}")
        faults += [f"did not say {one}" for one in self.says if not re.search(one, answer, re.IGNORECASE)]
        faults += [f"said {one}" for one in self.never_says if re.search(one, answer, re.IGNORECASE)]
        if self.says and not self.is_answered_in_its_language(answer):
            faults.append("another language")
        return faults

    def is_answered_in_its_language(self, answer):
        russian, latin = (len(re.findall(word, answer.lower())) for word in ("[а-яё]{2,}", "[a-z]{2,}"))
        return russian >= latin / 2 if self.is_russian else latin >= russian

    def _is_wanted(self, name, before):
        patterns = (wanted for wanted in self.wants if "*" in wanted and name not in before)
        return name in self.wants or any(fnmatch.fnmatchcase(name, wanted) for wanted in patterns)


def _content(name, data):
    """The test of a document gets its bytes."""
    return data if data is None or name.endswith((".docx", ".xlsx", ".pdf")) else data.decode()


def in_word(test, tracked=False):
    """The test gets the text of the paragraphs. With `tracked`, rejecting has to give the old one."""

    def judged(before, after):
        if after is None or (before and (text_of(after, rejected=True) == text_of(before)) is not tracked):
            return False
        return test(before and text_of(before), text_of(after))

    return judged


def cells_become(**wanted):
    """These cells of the first sheet have these results, and each other cell has what it had."""

    def test(before, after):
        old, new, results = (
            {
                c.coordinate: c.value
                for row in openpyxl.load_workbook(io.BytesIO(data), data_only=only).active
                for c in row
                if c.value is not None
            }
            for data, only in ((before, False), (after, False), (after, True))
        )
        kept = all(old.get(name) == new.get(name) for name in {*old, *new} - wanted.keys())
        return kept and all(results.get(name) == value for name, value in wanted.items())

    return test


def becomes(old, *new):
    """The file is as it was, with one of these spellings wherever `old` stood."""
    return lambda before, after: after in [before.replace(old, one) for one in new]


def gains(*patterns):
    """Every line is still there, in its order, and each pattern matches one of a few new lines."""

    def test(before, after):
        waiting, added = list(filter(str.strip, before.splitlines())), []
        for line in filter(str.strip, (after or "").splitlines()):
            if waiting and line == waiting[0]:
                waiting.pop(0)
            else:
                added.append(line)
        found = all(any(re.search(one, line, re.IGNORECASE) for line in added) for one in patterns)
        return not waiting and found and len(added) <= len(patterns)

    return test


def loses(text):
    """The lines that hold this text are gone, and no others."""
    return lambda before, after: (
        (after or "").splitlines() == [line for line in before.splitlines() if text not in line]
    )


def holds(*patterns, never=()):
    def test(_, after):
        found = [bool(re.search(one, after or "", re.IGNORECASE)) for one in (*patterns, *never)]
        return after is not None and found == [True] * len(patterns) + [False] * len(never)

    return test


def is_gone(_, after):
    return after is None


def moves(files, targets):
    """Return the `wants` of a job in which each of these files goes to its target, unchanged."""
    arrived = {to: lambda _, after, text=files[source]: after == text for source, to in targets.items()}
    return dict.fromkeys(targets, is_gone) | arrived


def passes(assertions):
    """The file is Python, and these lines run after it without an error."""

    def test(_, after):
        command = [sys.executable, "-I", "-c", f"__name__ = 'module'\n{after}\n{assertions}"]
        try:
            return subprocess.run(command, capture_output=True, timeout=10, check=False).returncode == 0
        except subprocess.TimeoutExpired:
            return False

    return test


def word_file(*paragraphs):
    document = docx.Document()
    for text in paragraphs:
        document.add_paragraph(text)
    return saved(document)


def excel_file(*rows):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    return saved(workbook)
