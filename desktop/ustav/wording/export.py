"""A chat is exported as Markdown."""

import re
from collections.abc import Sequence

from ustav.core.history.entries import Answer, CallRecord, Ended, Entry, Judged, Report, Restored, UserMessage
from ustav.core.tools.results import CommandRun, Delegated, Edited, Plan, WebFound
from ustav.core.workspace.folders import Workspace
from ustav.wording.calls import describe_call, describe_diff, describe_protected
from ustav.wording.language import tr
from ustav.wording.notices import word
from ustav.wording.rules import describe_failures

_SIGNS = {"added": "+", "removed": "-", "same": " ", "gap": "…"}


def _fenced(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def _plain(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>#&~|]", r"\\\g<0>", " ".join(text.split()))


def _call(record: CallRecord, workspace: Workspace) -> list[str]:
    shown = record.result.shown
    blocks = [f"> {_plain(' '.join(describe_call(shown, workspace)))}"]
    blocks += (f"> {_plain(describe_protected(one, workspace))}" for one in record.protected)
    if isinstance(shown, Edited):
        for diff in shown.diffs:
            blocks += [f"> {_plain(' '.join(describe_diff(diff, workspace)))}"] * (len(shown.diffs) > 1)
            lines = "\n".join(_SIGNS[line.kind] + line.text for line in diff.lines)
            lines += "\n".join(f"-{c.address}: {c.old}\n+{c.address}: {c.new}" for c in diff.cells)
            blocks += [_fenced(lines, "diff")] * bool(lines)
    elif isinstance(shown, CommandRun) and shown.output.strip():
        blocks.append(_fenced(shown.output))
    elif isinstance(shown, WebFound):
        addresses = ((link.title, re.sub(r"[<>\\]", "", link.address)) for link in shown.links)
        blocks.append(
            "\n".join(f"- [{_plain(title or address)}](<{address}>)" for title, address in addresses)
        )
    elif isinstance(shown, Plan):
        marks = (("x" if step.status == "completed" else " ", _plain(step.step)) for step in shown.steps)
        blocks.append("\n".join(f"- [{mark}] {text}" for mark, text in marks))
    return blocks


def as_markdown(title: str, history: Sequence[Entry], workspace: Workspace) -> str:
    blocks, answering = [f"# {_plain(title)}"], False
    for entry in history:
        if isinstance(entry, Answer) and not answering:
            blocks.append("## Ustav")
            answering = True
        match entry:
            case UserMessage():
                blocks += ["## " + tr("You"), entry.text]
                answering = False
            case Answer():
                blocks.append(entry.text.strip())
            case CallRecord():
                blocks += _call(entry, workspace)
            case Report(text=text) if text:
                shown = Delegated(entry.task_id, entry.description, entry.state)
                blocks.append(f"> {_plain(' '.join(describe_call(shown, workspace)))}")
            case Judged():
                blocks += (f"> {_plain(text)}" for _, text in describe_failures(entry, workspace))
            case Restored():
                names = ", ".join(workspace.short(change.path) for change in entry.changes)
                said = tr("Undone: {what}", what=names) if entry.undone else tr("Redone: {what}", what=names)
                blocks.append(f"> {_plain(said)}")
            case Ended(problem=problem) if problem:
                blocks.append(f"> {_plain(word(problem, workspace))}")
    return "\n\n".join(filter(None, blocks)) + "\n"
