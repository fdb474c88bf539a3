"""`requireText` wants a text, such as a signature, in each file that is written."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from ustav.core.checks.parameters import Input, Texts
from ustav.core.checks.subjects import ChangedFile, Finding, StoredFile
from ustav.core.checks.text_check import TextCheck
from ustav.core.checks.verdict import HELD, IDLE, Outcome, Verdict, broken
from ustav.core.notices.checks import AnswerBreach, Breach, WasSoAlready
from ustav.core.notices.notice import Notice, marked
from ustav.core.workspace.words import folded

_ALIKE = str.maketrans(
    dict.fromkeys("«»“”„", '"') | dict.fromkeys("–—‑−", "-") | dict.fromkeys("*_\\\u00ad", None) | {"’": "'"}
)


class TextMissing(Breach, tag="text_missing"):
    path: Path
    text: str
    says = marked("The rule “{rule}” wants “{text}” in {path}.")
    advice = 'The user\'s rule "{rule}" wants this exact text in {path}: {text!r}. Put it in.'


class TextMissingInAnswer(AnswerBreach, tag="text_missing_in_answer"):
    text: str
    says = marked("The answer lacks “{text}”.")
    advice = "Your answer must have this exact text: {text!r}. Write all of it again with that."


class TextLacking(Notice, tag="text_lacking"):
    text: str
    says = marked("Lacks “{text}”")


def _plain(text: str) -> str:
    """A reader sees the same text in bold, in capitals, on two lines or with other quotation marks."""
    return " ".join(folded(text).translate(_ALIKE).split())


def _has(plain: str, wanted: str) -> bool:
    wanted = _plain(wanted) or wanted
    edges = r"(?<!\w)" * wanted[0].isalnum(), r"(?!\w)" * wanted[-1].isalnum()
    return wanted in plain and bool(re.search(re.escape(wanted).join(edges), plain))


class RequireText(TextCheck, frozen=True):
    key = "requireText"
    title = marked("Always include this text")
    hint = marked("Such as a signature, one to a line. A new file without it is refused.")
    does = (
        "Refuses a new or wholly rewritten file without the text, and an edit that "
        "takes it out. Letter case, line breaks, bold type "
        "and the kind of quotation marks do not count"
    )
    does_not = "Say where the text stands, or refuse an edit of a file that lacked it already"

    texts: Annotated[Texts, Input("exact texts that every written file must contain", marked("Kind regards"))]

    def missing(self, text: str) -> list[str]:
        plain = _plain(text)
        return [wanted for wanted in self.texts if not _has(plain, wanted)]

    def check_change(self, file: ChangedFile) -> Verdict:
        if file.deleted or (file.same_content and file.was_moved) or file.is_service():
            return IDLE
        if not (missing := self.missing(file.new_text)):
            return HELD
        old, new = set(file.old_text.split()), file.new_text.split()
        is_rewritten = 3 * sum(word in old for word in new) < min(len(new), len(file.old_text.split()) + 1)
        lacked = [] if is_rewritten or not old else self.missing(file.old_text)
        lost = [wanted for wanted in missing if wanted not in lacked]
        return (
            broken(TextMissing(path=file.path, text=lost[0].strip()))
            if lost
            else Verdict(Outcome.IDLE, WasSoAlready(path=file.path))
        )

    def check_answer(self, answer: str) -> Verdict:
        missing = self.missing(answer)
        return broken(TextMissingInAnswer(text=missing[0].strip())) if missing else HELD

    def check_stored(self, file: StoredFile) -> Iterator[Finding]:
        for wanted in () if file.is_service else self.missing(file.text()):
            yield Finding(TextLacking(text=wanted.strip()))

    def mended(self, text: str, old: str | None) -> str:
        if old is not None or not (missing := self.missing(text)):
            return text
        # The model's own closing starts as the wanted one does, and gives way to it with the name below it.
        start = re.escape(missing[0].split(",")[0].strip())
        name = r"(?:\[[^\]\n]*\]|(?-i:[A-ZА-ЯЁ])[^\W\d]*\.?(?: [^\W\d]+\.?){0,2})"
        closing = re.compile(rf"(?im)^{start}, *(?:\n? *{name} *$)?(?:\n\[[^\]\n]*\] *$)*$")
        if found := [one for one in closing.finditer(text) if one.start()]:
            before, after = text[: found[-1].start()], text[found[-1].end() :]
            return before.rstrip() + "\n\n" + "\n".join(missing) + after.rstrip()
        return text.rstrip() + "\n\n" + "\n".join(missing)
