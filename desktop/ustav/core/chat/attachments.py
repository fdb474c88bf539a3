"""`@path` in a message attaches that file, or a folder's files."""

import json
import os
import re

from ustav.core.history.entries import UserMessage
from ustav.core.models.messages import ToolCall
from ustav.core.tools.files.read_file import READ_FILE
from ustav.core.tools.files.read_many_files import READ_MANY
from ustav.core.workspace.folders import Workspace, is_directory

MAX_ATTACHMENTS = 20
_MENTION = re.compile(r'(?<![^\s(«])@(?:"([^"\n]+)"|(\S+))')


def mention(path: str) -> str:
    return f'@"{path}"' if re.search(r"\s", path) else f"@{path}"


def attachment_calls(message: UserMessage, workspace: Workspace) -> list[ToolCall]:
    """Return the reads that a message asks for. A word that names no file, such as `@team`, stays text."""
    named = [workspace.for_model(path) for path in message.files]
    for quoted, bare in _MENTION.findall(message.text):
        spellings = (quoted or bare, quoted or bare.rstrip(".,;:!?)»"))
        named += [s for s in spellings if s and os.path.lexists(workspace.start / s)][:1]
    return [_read_of(typed, workspace) for typed in list(dict.fromkeys(named))[:MAX_ATTACHMENTS]]


def _read_of(typed: str, workspace: Workspace) -> ToolCall:
    if is_directory(workspace.start / typed):
        return ToolCall(typed, READ_MANY.name, json.dumps({"paths": [typed]}))
    return ToolCall(typed, READ_FILE.name, json.dumps({"absolute_path": typed}))
