"""A small model misreports its own work, so the answer to a guided job is made from the results."""

import re
from collections.abc import Iterator, Sequence

from ustav.core.changes.diff import FileDiff
from ustav.core.checks.kinds.answer_language import AnswerLanguage
from ustav.core.history.entries import CallRecord
from ustav.core.models.messages import Form
from ustav.core.request.answer_language import is_russian, language_remark
from ustav.core.request.inputs import Inputs
from ustav.core.request.question import Question
from ustav.core.rules.blocks import defused
from ustav.core.rules.rule import Trigger
from ustav.core.tools.results import Edited

MAX_LINES, QUOTED_LINES, LINE_LETTERS = 12, 2, 160
# These follow the language of the message, and not that of the window.
_ENGLISH = {
    "done": "Done.",
    "failed": "That did not work out. The reason is given above.",
    "partly": "Only a part of that was done.",
    "changed": "Changed {name}",
    "created": "Created {name}",
    "deleted": "Deleted {name}",
    "moved": "{source} is now {name}",
    "more": "And {count} more",
}
_RUSSIAN = {
    "done": "Готово.",
    "failed": "Сделать это не получилось. Причина указана выше.",
    "partly": "Сделана только часть.",
    "changed": "Изменён файл {name}",
    "created": "Создан файл {name}",
    "deleted": "Удалён файл {name}",
    "moved": "{source} теперь {name}",
    "more": "И ещё {count}",
}
_OF_ANSWERS = re.compile(
    r"(?i)\b(?:ответ(?!ств)|отвеча|обращайся|answer|repl(?:y|ies)|respon[ds](?!ib)|address me)"
)


def report_on(records: Sequence[CallRecord], is_whole: bool, request: str, inputs: Inputs) -> str | Question:
    """Return the answer or, where a rule says how to answer, the question that has the model word it."""
    words = _RUSSIAN if is_russian(request) else _ENGLISH
    diffs = [diff for one in records if isinstance(shown := one.result.shown, Edited) for diff in shown.diffs]
    lines = list(dict.fromkeys(_lines(diffs, words, inputs)))
    more = [words["more"].format(count=len(lines) - MAX_LINES)] * (len(lines) > MAX_LINES)
    listed = "\n".join(f"- {line}" for line in (*lines[:MAX_LINES], *more))
    report = f"{words['done' if is_whole else 'partly' if diffs else 'failed']}\n\n{listed}".strip()
    if not any(isinstance(check, AnswerLanguage) for _, check in inputs.enforced) and not any(
        rule.active
        and rule.trigger in (Trigger.ALWAYS, Trigger.EACH_MESSAGE)
        and _OF_ANSWERS.search(rule.text)
        for rule in inputs.rules.all
    ):
        return report
    order = f"Tell the user this result in a sentence. {language_remark(request, inputs.rules.all)}".strip()
    return Question(f"The result: {defused(report)}\n\n{order}", Form(), request=request)


def _quoted(text: str) -> str:
    clipped = text.strip()[:LINE_LETTERS] + "…" * (len(text.strip()) > LINE_LETTERS)
    return "`" + re.sub(r"[`\r\n]", "'", clipped) + "`"


def _lines(diffs: Sequence[FileDiff], words: dict[str, str], inputs: Inputs) -> Iterator[str]:
    short = inputs.rules.workspace.short
    for diff in diffs:
        what = (
            "moved"
            if diff.source
            else "created"
            if diff.created
            else "deleted"
            if diff.deleted
            else "changed"
        )
        added = [
            line.text
            for line in diff.lines
            if line.kind == "added" and line.text.strip() and what == "changed"
        ]
        quotes = ": " + ", ".join(map(_quoted, added)) if 0 < len(added) <= QUOTED_LINES else ""
        names = {"name": _quoted(short(diff.path)), "source": _quoted(short(diff.source or diff.path))}
        yield words[what].format_map(names) + quotes
