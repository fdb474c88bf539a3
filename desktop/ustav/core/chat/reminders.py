"""A model that ends its turn too soon is asked once more. This module says when, and in what words."""

import re
from collections.abc import Sequence

from ustav.core.history.entries import CallRecord, Entry, Reminder, UserMessage, turn_start
from ustav.core.late_patterns import late_pattern
from ustav.core.notices.calls import BadArguments, RulesNotSeen, TextCountDiffers, TextNotFound
from ustav.core.notices.chat import CallUnreadable, GaveUpEarly, NothingCalled
from ustav.core.notices.files import FileMissing, OutsideFolder
from ustav.core.notices.notice import Notice
from ustav.core.request.inputs import Inputs
from ustav.core.request.printed_calls import looks_like_a_call
from ustav.core.tools.files.write_file import PlaceholderWritten, ReadInPart
from ustav.core.tools.results import Refusal

_DONE = "changed|updated|replaced|added|created|renamed|moved|deleted|removed|saved|fixed|edited"
_CLAIM = late_pattern(
    rf"\bI(?:'ve| have)? (?:\w+ly |now )?(?:{_DONE})\b"
    rf"|(?:\bfiles?|\w\.[a-z]{{2,4}}\W?) ha(?:s|ve) been (?:\w+ly )?(?:{_DONE})\b"
    rf"|\bsuccessfully (?:{_DONE})\b"
    r"|(?:\bя (?:уже )?|^|\bготово[.!,] )"
    r"(?:измени|замени|обнови|добави|созда|переименова|перемести|удали|сохрани|исправи)ла?\b"
    r"|\b(?:файлы?|изменения|успешно)(?: \S+){0,2} "
    r"(?:измен[её]|замен[её]|обновл[её]|добавле|созда|переименова|перемещ[её]|удал[её]|сохран[её]|внесе)н[аоы]?\b",
    re.IGNORECASE,
)
# Only the last sentence counts, and an offer such as "I'll change it if you like" does not.
_PROMISE = late_pattern(
    r"(?:\b(?:I will|I'll|I am going to|I'm going to|let me) (?:now |first )?"
    r"(?:change|update|replace|add|create|rename|move|delete|save|fix|edit|write|read|check|look|search|open|use|call)"
    r"|\b(?:изменю|заменю|обновлю|добавлю|создам|переименую|перемещу|удалю|сохраню|исправлю|прочитаю|проверю|поищу|открою))"
    r"\b(?:(?![.!?]\s).){0,200}[.:…!]*\s*\Z",
    re.IGNORECASE,
)
_OFFER = late_pattern(
    r"(?i)\?\s*\Z|\b(?:if|once|when|and I|если|когда|и я)\b(?:(?![.!?]\s).){0,300}[.!]?\s*\Z"
)
_MENDABLE = (TextNotFound, TextCountDiffers, BadArguments, RulesNotSeen, ReadInPart, PlaceholderWritten)


def reminder_of(why: Notice) -> Reminder:
    return Reminder(f"[{why.advice}]", why)


def was_reminded(history: Sequence[Entry], why: Notice) -> bool:
    return any(isinstance(entry, Reminder) and entry.why == why for entry in history[turn_start(history) :])


def reminder_for(answer: str, inputs: Inputs) -> Reminder | None:
    """`answer` came with no call. Each reminder is given once in a turn."""
    why = _fault(answer, inputs)
    return reminder_of(why) if why and not was_reminded(inputs.history, why) else None


def _fault(answer: str, inputs: Inputs) -> Notice | None:
    tools, start = inputs.toolbox.tools, turn_start(inputs.history)
    if looks_like_a_call(answer, [tool.name for tool in tools]):
        return CallUnreadable()
    records = [
        entry for entry in inputs.history[start:] if isinstance(entry, CallRecord) and not entry.attached
    ]
    refusal = shown.why if records and isinstance(shown := records[-1].result.shown, Refusal) else None
    has_near_path = isinstance(refusal, FileMissing | OutsideFolder) and refusal.detail.startswith(
        "Try again"
    )
    if inputs.model.is_small and (has_near_path or isinstance(refusal, _MENDABLE)):
        return GaveUpEarly()
    if refusal or not any(tool.edits for tool in tools):
        return None
    if _PROMISE.search(answer[-400:]) and not _OFFER.search(answer[-400:]):
        return NothingCalled()
    # A question may be about what an earlier turn did.
    is_question = isinstance(asked := inputs.history[start], UserMessage) and asked.text.rstrip().endswith(
        "?"
    )
    earlier = inputs.history if is_question else records
    has_acted = any(isinstance(entry, CallRecord) and entry.acted for entry in earlier)
    did_more_than_read = any(tool.name == one.call.name and tool.asks for one in records for tool in tools)
    return NothingCalled() if _CLAIM.search(answer) and not (has_acted or did_more_than_read) else None
