"""`list_directory` names what one directory holds."""

import fnmatch
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from ustav.core.notices.files import IgnoredFile
from ustav.core.notices.notice import Problem, marked
from ustav.core.settings.schema import Settings
from ustav.core.tools.effects import Read
from ustav.core.tools.files.access import FileAccess, PathArgument
from ustav.core.tools.needs import ActiveSkills
from ustav.core.tools.results import CallSummary, Done, ToolResult
from ustav.core.tools.size_limit import SizeLimit
from ustav.core.tools.tool import Action, Tool
from ustav.core.workspace.directories import list_entries
from ustav.core.workspace.folders import Workspace
from ustav.core.workspace.ignore import IgnoreFilter


class ListArguments(Struct):
    path: PathArgument
    ignore: Annotated[tuple[str, ...], Meta(description="Glob patterns to leave out")] = ()
    respect_ignore_files: bool = True


class Listed(CallSummary, tag="listed"):
    path: Path
    says = marked("Looked into")
    icon = "folder-search"


def prepare(arguments: ListArguments, files: FileAccess, skills: ActiveSkills, settings: Settings) -> Action:
    location, ignore = files.locate(arguments.path), files.ignore
    try:
        files.require_visible(location, is_directory=True)
    except Problem as problem:
        if files.is_in_skill(location.path, skills):
            ignore = IgnoreFilter(Workspace((location.path,)), (), settings.file_filtering.secrets, False)
        elif arguments.respect_ignore_files or not isinstance(problem.notice, IgnoredFile):
            raise

    def run(limit: SizeLimit) -> ToolResult:
        entries = list_entries(location.path, ignore)
        patterns = [pattern.removeprefix("**/").rstrip("/") for pattern in arguments.ignore]
        lines = [
            entry.name + ("/\n" if entry.is_directory else "\n")
            for entry in entries
            if not (entry.hidden and arguments.respect_ignore_files)
            and not any(fnmatch.fnmatchcase(entry.name, pattern) for pattern in patterns)
        ]
        kept, more = limit.fit(lines)
        text = "".join(kept) or "[Nothing to list.]\n"
        if more:
            text += f"[{len(lines) - len(kept)} more not shown. Narrow the list with `ignore`.]"
        elif len(lines) < len(entries):
            text += f"[{len(entries) - len(lines)} ignored]"
        return ToolResult(text, Done(Listed(path=location.path)))

    return Action((Read((location.path,)),), run)


LIST_DIRECTORY = Tool(
    "list_directory", marked("Look into a folder"), "List a directory.", prepare, for_small_models=True
)
