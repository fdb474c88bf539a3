"""The pipeline gives these results for any tool: that of a refused call, and that of an edit."""

from pathlib import Path

from ustav.core.changes.diff import FileDiff
from ustav.core.notices.calls import CallDenied, CommandDenied, EditDenied
from ustav.core.notices.notice import Notice
from ustav.core.tools.results import Edited, Refusal, ToolResult
from ustav.core.tools.size_limit import SizeLimit
from ustav.core.workspace.folders import Workspace

NOT_CHANGED = "File was not changed"
MAX_REFUSAL_LENGTH = 2000
DECLINED = (EditDenied, CommandDenied, CallDenied)


def refuse(why: Notice, edit: bool = False, paths: tuple[Path, ...] = ()) -> ToolResult:
    unforeseen = f"The call failed ({why.tag.replace('_', ' ')}). Tell the user. {{detail}}"
    sentence = (why.advice or unforeseen).format(detail=why.detail, **why.values).strip()
    text = f"{NOT_CHANGED if edit else 'Error'}. {sentence}"
    # The user's comment is kept whole; anything else this long is the model's own input coming back.
    return ToolResult(
        text if isinstance(why, DECLINED) else text[:MAX_REFUSAL_LENGTH], Refusal(why, edit, paths)
    )


def edit_result(diffs: tuple[FileDiff, ...], workspace: Workspace, limit: SizeLimit) -> ToolResult:
    def line(diff: FileDiff) -> str:
        verb = "Created" if diff.created else "Deleted" if diff.deleted else "Changed"
        verb = "Sent to the trash:" if diff.trashed else verb
        verb = f"Moved {workspace.for_model(diff.source)} to" if diff.source else verb
        return f"{verb} {workspace.for_model(diff.path)}.\n"

    kept, more = limit.fit(map(line, diffs))
    return ToolResult(("".join(kept) + f"[And {len(diffs) - len(kept)} more.]" * more).strip(), Edited(diffs))
