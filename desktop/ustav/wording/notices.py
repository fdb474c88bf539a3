"""A notice of the core is put into the user's language."""

from pathlib import Path

from ustav.core.notices.files import FolderGone
from ustav.core.notices.notice import Notice
from ustav.core.workspace.folders import Workspace
from ustav.wording.language import size, tr, trn


def word(notice: Notice, workspace: Workspace | None = None) -> str:
    """With a workspace, paths inside it are shortened."""
    values: dict[str, object] = {
        name: size(int(value)) if name.endswith("_bytes") else value for name, value in notice.values.items()
    }
    path = Path(str(values.get("path", "")))  # It may be a web address.
    if workspace and path.is_absolute() and not isinstance(notice, FolderGone):
        values["path"] = workspace.short(path)
    if isinstance(notice.says, tuple):
        return trn(*notice.says, int(notice.values["n"]), **{k: v for k, v in values.items() if k != "n"})
    return tr(notice.says, **values)
