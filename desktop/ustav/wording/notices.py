"""A plain sentence for each notice of the core: the cause, and the cure where there is one."""

from pathlib import Path

from ustav.core.notices.files import FolderGone
from ustav.core.notices.notice import Notice
from ustav.core.workspace.folders import Workspace
from ustav.wording.language import size, tr


def word(notice: Notice, workspace: Workspace | None = None) -> str:
    """With a workspace, paths inside it are shortened."""
    values: dict[str, object] = {
        name: size(int(value)) if name.endswith("_bytes") else value for name, value in notice.values.items()
    }
    path = Path(str(values.get("path", "")))  # It may be a web address.
    if workspace and path.is_absolute() and not isinstance(notice, FolderGone):
        values["path"] = workspace.short(path)
    return tr(notice.says, **values)
