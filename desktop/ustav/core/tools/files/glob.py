"""`glob` finds files by name."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from ustav.core.notices.notice import marked
from ustav.core.settings.schema import Settings
from ustav.core.tools.files.access import FileAccess
from ustav.core.tools.files.matches import Glob, anchored, matching_files, starting_points
from ustav.core.tools.results import CallSummary, Done, ToolResult
from ustav.core.tools.size_limit import SizeLimit
from ustav.core.tools.tool import Action, Tool
from ustav.core.workspace.patterns import MAX_PATTERN_LENGTH


class GlobArguments(Struct):
    pattern: Annotated[str, Meta(min_length=1, max_length=MAX_PATTERN_LENGTH, description="Such as **/*.py")]
    path: str = ""
    case_sensitive: bool = False
    respect_git_ignore: bool = True


class FilesFound(CallSummary, tag="files_found"):
    count: str
    says = marked("Files found by name: {count} ·")
    icon = "search"


def prepare(arguments: GlobArguments, files: FileAccess, settings: Settings) -> Action:
    pattern, place = anchored(arguments.pattern, arguments.path)
    glob = Glob([pattern], arguments.case_sensitive)
    tops = starting_points(place, files, even_ignored=not arguments.respect_git_ignore)
    ignore = settings.ignore_filter(files.workspace, arguments.respect_git_ignore)

    def run(limit: SizeLimit) -> ToolResult:
        paths = (path for top in tops for path in matching_files(top, glob, files, ignore))
        kept, more = limit.fit(files.workspace.for_model(Path(path)) + "\n" for path in paths)
        text = "".join(kept) + "[There are more. Narrow `pattern` or `path`.]" * more
        advice = "" if "**" in pattern else " Start the pattern with **/ to look in subdirectories."
        found = FilesFound(count=str(len(kept)) + "+" * more, subject=pattern)
        return ToolResult(text or f"[No file matches.{advice}]", Done(found))

    return Action((), run)


GLOB = Tool("glob", marked("Find files by name"), "Find files by name.", prepare)
