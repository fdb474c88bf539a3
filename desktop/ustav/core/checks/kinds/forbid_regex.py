"""`forbidRegex` keeps matches of regular expressions from being added to files."""

from collections import Counter
from collections.abc import Iterator
from typing import Annotated

from ustav.core.checks.parameters import Input, Texts
from ustav.core.checks.subjects import ChangedFile, Finding, StoredFile
from ustav.core.checks.text_check import TextCheck
from ustav.core.checks.verdict import HELD, Verdict, broken
from ustav.core.notices.checks import Breach, TextAdded, TextFound, TextInAnswer, TextRefused, UnreadableCheck
from ustav.core.notices.notice import Problem, marked
from ustav.core.workspace.patterns import with_backslashes
from ustav.core.workspace.regexes import compiled

REGEX_SECONDS = 1


class BadRegex(UnreadableCheck, tag="check_bad_regex"):
    pattern: str
    says = marked("“{pattern}” is not a usable regular expression.")


class RegexRanAway(Breach, tag="check_ran_away"):
    pattern: str
    seconds: int
    says = marked(
        "The expression “{pattern}” of the rule “{rule}” was stopped after {seconds} s. Simplify it."
    )
    advice = 'The rule "{rule}" took over {seconds} s to check. Tell the user.'


def _expressions(typed: tuple[str, ...]) -> tuple[str, ...]:
    patterns = tuple(with_backslashes(pattern.rstrip("\n")) for pattern in typed)
    for pattern in patterns:
        try:
            compiled(pattern)
        except ValueError as error:
            raise Problem(BadRegex(pattern=pattern[:80], detail=str(error))) from error
    return patterns


def _places(pattern: str, text: str) -> list[tuple[int, str]]:
    try:
        return [
            (match.start(), match[0]) for match in compiled(pattern).finditer(text, timeout=REGEX_SECONDS)
        ]
    except (TimeoutError, MemoryError) as error:
        raise Problem(RegexRanAway(pattern=pattern[:80], seconds=REGEX_SECONDS)) from error


def _matches(pattern: str, text: str) -> Counter[str]:
    return Counter(found for _, found in _places(pattern, text))


class ForbidRegex(TextCheck, frozen=True):
    key = "forbidRegex"
    title = marked("Never add a match of an expression")
    is_for_programmers = True
    hint = marked("One to a line. An edit is refused; after a command, the agent is sent back.")
    does = "Refuses an edit after which the file has a match more often than before. Letter case counts"
    does_not = "Stop a command from adding one. That is found when the turn would end"

    patterns: Annotated[
        Texts,
        Input("regular expressions whose matches must never be added to a file", r"\d{16}", _expressions),
    ]

    def check_change(self, file: ChangedFile) -> Verdict:
        if file.deleted or file.same_content:
            return HELD
        for pattern in self.patterns:
            if added := (found := _matches(pattern, file.new_text)) and found - _matches(
                pattern, file.old_text
            ):
                text = next(iter(added))[:100]
                return broken((TextAdded if file.landed else TextRefused)(path=file.path, text=text))
        return HELD

    def check_answer(self, answer: str) -> Verdict:
        found = [text for pattern in self.patterns for text in _matches(pattern, answer)]
        return broken(TextInAnswer(text=found[0][:100])) if found else HELD

    def check_stored(self, file: StoredFile) -> Iterator[Finding]:
        for pattern in self.patterns:
            for start, text in _places(pattern, file.text()):
                yield Finding(TextFound(text=text[:100]), text[:100], start)
