"""What a chat has recorded. All else about it, such as the plan or what is loaded, is derived from this."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ustav.core.models.messages import ToolCall
from ustav.core.rules.rule import Rule
from ustav.core.store.copies import Changed
from ustav.core.tools.results import FileChange, FileRead, Plan, ToolResult
from ustav.core.workspace.folders import real


@dataclass(frozen=True)
class UserMessage:
    text: str
    # Dropped or pasted, and so possibly from outside the folders.
    files: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Answer:
    text: str
    calls: tuple[ToolCall, ...] = ()


@dataclass(frozen=True)
class CallRecord:
    call: ToolCall
    result: ToolResult
    # The nested instructions that came with the result, as they were then.
    instructions: tuple[Rule, ...] = ()
    # The user asked for this read with `@`, and its call's id is the path as typed.
    attached: bool = False
    changes: tuple[Changed, ...] = ()
    # The settings and ignore files that a command changed without approval.
    taken_back: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Restored:
    """The user undid or redid changes of the turn that starts at this place in the history."""

    turn: int
    undone: bool
    changes: tuple[Changed, ...]


Entry = UserMessage | Answer | CallRecord | Restored


def turn_start(history: Sequence[Entry]) -> int:
    """The place of the latest message of the user."""
    places = (n for n in range(len(history) - 1, -1, -1) if isinstance(history[n], UserMessage))
    return next(places, 0)


def records_after(history: Sequence[Entry], index: int) -> list[CallRecord]:
    """The results of an answer's calls, or the attachments of a user's message."""
    records = []
    for place in range(index + 1, len(history)):
        if not isinstance(entry := history[place], CallRecord):
            break
        records.append(entry)
    return records


def current_plan(history: Sequence[Entry]) -> Plan:
    shown = (entry.result.shown for entry in reversed(history) if isinstance(entry, CallRecord))
    return next((plan for plan in shown if isinstance(plan, Plan)), Plan())


def files_seen(history: Sequence[Entry]) -> dict[Path, str]:
    """The digest of each file as the model last read or wrote it."""
    results = (entry.result for entry in history if isinstance(entry, CallRecord))
    files = (file for result in results for file in result.reads or [result.shown])
    return {
        file.path: file.digest for file in files if isinstance(file, FileRead | FileChange) and file.digest
    }


def files_read(history: Sequence[Entry]) -> set[Path]:
    return {file.path for entry in history if isinstance(entry, CallRecord) for file in entry.result.reads}


def files_handed_over(history: Sequence[Entry]) -> set[Path]:
    return {real(path) for entry in history if isinstance(entry, UserMessage) for path in entry.files}
