"""The user can correct the text of an edit before allowing it."""

import json

from msgspec.structs import replace as amended

from ustav.core.changes.change import ChangeSet, are_alike
from ustav.core.models.messages import ToolCall
from ustav.core.notices.files import FileChanged
from ustav.core.notices.notice import Problem
from ustav.core.tools.arguments import as_object
from ustav.core.tools.files.append_to_file import APPEND
from ustav.core.tools.files.replace import REPLACE
from ustav.core.tools.files.write_file import WRITE_FILE

MAX_LETTERS = 100_000
_ARGUMENTS = {WRITE_FILE.name: "content", APPEND.name: "content", REPLACE.name: "new_string"}


def new_text_of(call: ToolCall) -> str:
    text = as_object(call.arguments).get(_ARGUMENTS[call.name]) if call.name in _ARGUMENTS else ""
    return text if isinstance(text, str) and len(text) <= MAX_LETTERS else ""


def with_new_text(call: ToolCall, text: str) -> ToolCall:
    return amended(
        call,
        arguments=json.dumps(as_object(call.arguments) | {_ARGUMENTS[call.name]: text}, ensure_ascii=False),
    )


def require_same_files(approved: ChangeSet, now: ChangeSet) -> None:
    """The file may have changed while its card was open, and the user has not seen that."""
    for old, new in zip(approved, now, strict=True):
        if old.path != new.path or not are_alike(old.before, new.before):
            raise Problem(FileChanged(path=new.path))
