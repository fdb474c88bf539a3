"""`@path` in a message attaches that file, or the list of a folder's files."""

import json
import os
import re

from ustav.core.models.messages import ToolCall
from ustav.core.tools.reading import LIST_DIRECTORY, READ_FILE
from ustav.core.workspace.folders import Workspace, is_directory

MAX_ATTACHMENTS = 20
_MENTION = re.compile(r'(?<![^\s(«])@(?:"([^"\n]+)"|(\S+))')


def mention(path: str) -> str:
    return f'@"{path}"' if re.search(r"\s", path) else f"@{path}"


def attachment_calls(text: str, workspace: Workspace) -> list[ToolCall]:
    """The reads that a message asks for. A word that names no file, such as `@team`, stays text."""
    calls: dict[str, ToolCall] = {}
    for quoted, bare in _MENTION.findall(text):
        spellings = (quoted or bare, quoted or bare.rstrip(".,;:!?)»"))
        typed = next((s for s in spellings if s and os.path.lexists(workspace.folders[0] / s)), None)
        if typed and len(calls) < MAX_ATTACHMENTS:
            listing = is_directory(workspace.folders[0] / typed)
            tool, argument = (LIST_DIRECTORY, "path") if listing else (READ_FILE, "absolute_path")
            calls[typed] = ToolCall(typed, tool.name, json.dumps({argument: typed}))
    return list(calls.values())
