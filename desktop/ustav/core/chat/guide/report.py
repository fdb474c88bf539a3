"""A small model misreports its own work, so the answer to a guided job is made from the results."""

import re
from collections.abc import Iterator, Sequence

from ustav.core.changes.diff import FileDiff
from ustav.core.chat.guide.interview import Interview
from ustav.core.checks.kinds.answer_language import AnswerLanguage
from ustav.core.models.messages import Form
from ustav.core.request.answer_language import is_russian, language_remark
from ustav.core.request.inputs import Inputs
from ustav.core.request.question import Question
from ustav.core.rules.blocks import defused
from ustav.core.tools.results import Edited

MAX_LINES, QUOTED_LINES, QUOTED_CELLS, LINE_LETTERS = 12, 2, 6, 160
# These follow the message's language, not the window's. None says "done": nothing has checked that.
_ENGLISH = {
    "done": "This is what changed:",
    "left": "These may still need the change:",
    "document": "I cannot do that with {name}. "
    "Open it in its own program, and save it in the format that you need. "
    "I can change .docx and .xlsx.",
    "now": ": ",
    "gone": ", taking out ",
    "failed": "That did not work out. The reason is given above.",
    "partly": "Only a part of that was done.",
    "changed": "Changed {name}",
    "created": "Created {name}",
    "deleted": "Deleted {name}",
    "moved": "{source} is now {name}",
    "more": "And {count} more",
}
_RUSSIAN = {
    "done": "Вот что изменилось:",
    "left": "Эти файлы, возможно, ещё нужно изменить:",
    "document": "С файлом {name} я так не умею. "
    "Откройте его в своей программе и сохраните в нужном формате. "
    "Менять я могу .docx и .xlsx.",
    "now": ": ",
    "gone": ", убрано ",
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


def report_on(interview: Interview, is_whole: bool, request: str) -> str | Question:
    words, inputs = _RUSSIAN if is_russian(request) else _ENGLISH, interview.asker.inputs()
    shown = (record.result.shown for record in interview.records)
    diffs = [diff for one in shown if isinstance(one, Edited) for diff in one.diffs]
    left = [quoted(name) for name in dict.fromkeys(interview.left)]
    head = "done" if is_whole and not left else "partly" if diffs else "failed"
    parts = [words[head], _listed(list(_lines(diffs, words, inputs)), words)] if interview.records else []
    parts += [words["document"].format(name=quoted(name)) for name in interview.documents]
    report = "\n\n".join([*parts, *[words["left"], _listed(left, words)] * bool(left)]).strip()
    return as_answer(report, inputs, request)


def as_answer(report: str, inputs: Inputs, request: str) -> str | Question:
    """Return the report or, where a rule says how to answer, the question that has the model word it."""
    if not _has_rule_on_answers(inputs):
        return report
    order = f"Tell the user this result in a sentence. {language_remark(request, inputs.rules.all)}".strip()
    return Question(f"The result: {defused(report)}\n\n{order}", Form(), request=request)


def _has_rule_on_answers(inputs: Inputs) -> bool:
    texts = (rule.text for rule in inputs.rules.general)
    return any(map(_OF_ANSWERS.search, texts)) or any(
        isinstance(c, AnswerLanguage) for _, c in inputs.enforced
    )


def _listed(lines: Sequence[str], words: dict[str, str]) -> str:
    more = [words["more"].format(count=len(lines) - MAX_LINES)] * (len(lines) > MAX_LINES)
    return "\n".join(f"- {line}" for line in (*lines[:MAX_LINES], *more))


def quoted(text: str) -> str:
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
        added, removed = (
            [
                line.text
                for line in diff.lines
                if line.kind == kind and line.text.strip() and what == "changed"
            ]
            for kind in ("added", "removed")
        )
        told = added or removed
        quotes = words["now" if added else "gone"] + ", ".join(map(quoted, told))
        quotes *= 0 < len(told) <= QUOTED_LINES
        if cells := [cell for cell in diff.cells if not cell.is_recalculated]:
            texts = (f"{cell.address} → {quoted(cell.new or '—')}" for cell in cells[:QUOTED_CELLS])
            quotes = words["now"] + ", ".join(texts) + "…" * (len(cells) > QUOTED_CELLS)
        names = {"name": quoted(short(diff.path)), "source": quoted(short(diff.source or diff.path))}
        yield words[what].format_map(names) + quotes
