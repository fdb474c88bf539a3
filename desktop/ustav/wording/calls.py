"""What a tool call did, in a line."""

from ustav.core.tools.results import FileChange, FileRead, Listing, Plan, Refusal, Shown
from ustav.core.workspace.folders import Workspace
from ustav.wording.language import tr
from ustav.wording.notices import word


def describe_call(shown: Shown, workspace: Workspace) -> tuple[str, str]:
    """The words, and the path that follows them."""
    match shown:
        case FileRead():
            return tr("Read"), workspace.short(shown.path)
        case Listing():
            return tr("Looked into"), workspace.short(shown.path)
        case FileChange():
            return tr("Created") if shown.created else tr("Changed"), workspace.short(shown.path)
        case Plan():
            return tr("Updated the plan"), ""
        case Refusal():
            sentence = word(shown.why, workspace)
            return f"{sentence} {tr('The file was not changed.')}" if shown.edit else sentence, ""
