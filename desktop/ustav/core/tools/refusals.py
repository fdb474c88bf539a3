"""What the model is told when a call fails: what happened, and what to do next."""

from pathlib import Path

from ustav.core.notices.calls import CallDenied, CommandDenied, EditDenied
from ustav.core.notices.notice import Notice
from ustav.core.tools.results import Refusal, ToolResult

NOT_CHANGED = "File was not changed"
MAX_REFUSAL_LENGTH = 2000
DECLINED = (EditDenied, CommandDenied, CallDenied)


def refuse(why: Notice, edit: bool = False, path: Path | None = None) -> ToolResult:
    unforeseen = f"The call failed ({why.tag.replace('_', ' ')}). Tell the user. {{detail}}"
    sentence = (why.advice or unforeseen).format(detail=why.detail, **why.values)
    text = f"{NOT_CHANGED if edit else 'Error'}. {sentence.strip()}"
    # The user's comment is kept whole; anything else this long is the model's own input coming back.
    return ToolResult(
        text if isinstance(why, DECLINED) else text[:MAX_REFUSAL_LENGTH], Refusal(why, edit, path)
    )
