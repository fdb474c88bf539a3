"""`forbidText` keeps exact texts from being added to files."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Annotated

from ustav.core.checks.parameters import Input, Texts
from ustav.core.checks.subjects import ChangedFile, Finding, StoredFile
from ustav.core.checks.text_check import TextCheck
from ustav.core.checks.verdict import HELD, Verdict, broken
from ustav.core.notices.checks import TextAdded, TextFound, TextInAnswer, TextRefused
from ustav.core.notices.notice import marked


def _without_line_ends(typed: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(text.rstrip("\n") for text in typed)


class ForbidText(TextCheck, frozen=True):
    key = "forbidText"
    title = marked("Never add this text")
    hint = marked("One to a line. An edit is refused; after a command, the agent is sent back.")
    does = "Refuses an edit after which the file has that text more often than before. Letter case counts"
    does_not = "Stop a command from adding it. That is found when the turn would end"

    texts: Annotated[
        Texts, Input("exact texts that must never be added to a file", "TODO", _without_line_ends)
    ]

    def check_change(self, file: ChangedFile) -> Verdict:
        if file.deleted or file.same_content:
            return HELD
        for text in (unicodedata.normalize("NFC", text) for text in self.texts):
            if text in file.new_text and file.new_text.count(text) > file.old_text.count(text):
                return broken((TextAdded if file.landed else TextRefused)(path=file.path, text=text[:100]))
        return HELD

    def check_answer(self, answer: str) -> Verdict:
        found = next(self._found_in(unicodedata.normalize("NFC", answer)), None)
        return broken(TextInAnswer(text=found.found)) if found else HELD

    def check_stored(self, file: StoredFile) -> Iterator[Finding]:
        return self._found_in(file.text())

    def _found_in(self, whole: str) -> Iterator[Finding]:
        for text in (unicodedata.normalize("NFC", text) for text in self.texts):
            for found in re.finditer(re.escape(text), whole):
                yield Finding(TextFound(text=text[:100]), text[:100], found.start())
