"""Undo asks before it overwrites what was changed since."""

from collections.abc import Awaitable, Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from ustav.core.notices.notice import Problem
from ustav.core.notices.undo import UndoConflict
from ustav.core.workspace.folders import Workspace
from ustav.ui.kit.dialogs import ask
from ustav.wording.language import tr

MAX_NAMED = 8


async def restore_asking(
    parent: QWidget, restore: Callable[[bool], Awaitable[None]], workspace: Workspace
) -> None:
    """`restore` is told whether it may overwrite."""
    try:
        await restore(False)
    except Problem as problem:
        if not isinstance(problem.notice, UndoConflict):
            raise
        paths = problem.notice.detail.split("\n")
        names = [workspace.short(Path(path)) for path in paths[:MAX_NAMED]] + ["…"] * (len(paths) > MAX_NAMED)
        question = tr(
            "These files have been changed since, or came from elsewhere. Overwrite or remove them? You can "
            "bring them back afterwards."
        )
        if await ask(parent, "\n".join([question, "", *names]), [tr("Overwrite")]):
            await restore(True)
