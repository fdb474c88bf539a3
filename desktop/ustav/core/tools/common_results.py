"""The pipeline gives these results for any tool: that of a refused call, and that of an edit."""

from itertools import islice
from pathlib import Path

from ustav.core.changes.diff import FileDiff
from ustav.core.notices.calls import CallDenied, CommandDenied, EditDenied
from ustav.core.notices.notice import Notice
from ustav.core.tools.results import Edited, Refusal, ToolResult
from ustav.core.tools.size_limit import SizeLimit
from ustav.core.workspace.folders import Workspace

NOT_CHANGED = "File was not changed"
MAX_REFUSAL_LENGTH, MAX_CELLS_TOLD = 2000, 20
DECLINED = (EditDenied, CommandDenied, CallDenied)


def refuse(why: Notice, edit: bool = False, paths: tuple[Path, ...] = ()) -> ToolResult:
    unforeseen = f"The call failed ({why.tag.replace('_', ' ')}). Tell the user. {{detail}}"
    sentence = (why.advice or unforeseen).format(detail=why.detail, **why.values).strip()
    text = f"{NOT_CHANGED if edit else 'Error'}. {sentence}"
    # The user's comment is kept whole; anything else this long is the model's own input coming back.
    return ToolResult(
        text if isinstance(why, DECLINED) else text[:MAX_REFUSAL_LENGTH], Refusal(why, edit, paths)
    )


def _cells(diff: FileDiff) -> str:
    """The model gets the new figures, totals first, so that it need not work them out."""
    cells = sorted(diff.cells, key=lambda cell: not cell.is_recalculated)
    sheet = cells[-1].sheet
    told = (
        f"{f'{c.sheet}!' * (c.sheet != sheet)}{c.address} = {c.new[:80] or 'empty'}"
        for c in cells
        if c.new or not c.new_formula
    )
    rest = len(cells) + diff.more - MAX_CELLS_TOLD
    return f" Now {', '.join(islice(told, MAX_CELLS_TOLD))}{f', and {rest} more changed' * (rest > 0)}."


def edit_result(edited: Edited, workspace: Workspace, limit: SizeLimit) -> ToolResult:
    def line(diff: FileDiff) -> str:
        verb = "Created" if diff.created else "Deleted" if diff.deleted else "Changed"
        verb = "Sent to the trash:" if diff.trashed else verb
        verb = f"Moved {workspace.for_model(diff.source)} to" if diff.source else verb
        how = ", with tracked changes" * diff.is_tracked
        return f"{verb} {workspace.for_model(diff.path)}{how}.{_cells(diff) if diff.cells else ''}\n"

    remarks = " ".join(one.advice.format(**one.values) for one in edited.remarks)
    kept, more = limit.less(remarks).fit(map(line, edited.diffs))
    rest = f"[And {len(edited.diffs) - len(kept)} more.]" * more
    return ToolResult(("".join(kept) + rest + remarks).strip(), edited)
