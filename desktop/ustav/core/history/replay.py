"""A stored chat is replayed as the events that a live one gave."""

from collections.abc import Iterator, Sequence

from ustav.core.history import events
from ustav.core.history.entries import (
    Answer,
    Asked,
    CallRecord,
    Ended,
    Entry,
    Judged,
    Reminder,
    Report,
    Summary,
    UserMessage,
    turn_start,
)
from ustav.core.history.interrupted import is_ahead
from ustav.core.models.messages import ReasoningDelta, TextDelta
from ustav.core.notices.chat import TurnInterrupted


def page_start(history: Sequence[Entry], end: int, size: int) -> int:
    """Find where to begin to show about `size` entries before `end`: at a turn or, in a long one, a step."""
    nearest = range(max(0, end - size), max(-1, end - 2 * size), -1)
    at_turn = next((n for n in nearest if n < end and isinstance(history[n], UserMessage)), None)
    at_step = (n for n in range(max(0, end - size), 0, -1) if isinstance(history[n], Asked))
    return next(at_step, 0) if at_turn is None else at_turn


def replay(history: Sequence[Entry], start: int, end: int, running: bool) -> Iterator[events.Event]:
    ending: Ended | None = None
    after_ending: list[events.Event] = []
    if start < end and not isinstance(history[start], UserMessage):
        yield events.TurnStarted(None, turn_start(history[:start]))
    for place in range(start, end):
        entry = history[place]
        if isinstance(entry, UserMessage) and place > start:
            yield _turn_ended(ending)
            yield from after_ending
            ending, after_ending = None, []
        match entry:
            case UserMessage():
                yield events.TurnStarted(entry, place)
            case Asked():
                yield events.StepStarted(entry)
            case Answer():
                yield from [ReasoningDelta(entry.reasoning)] * bool(entry.reasoning)
                yield from (TextDelta(entry.text), events.StepAnswered())
            case CallRecord() if not (running and place == len(history) - 1 and is_ahead(entry)):
                yield events.CallFinished(entry)
            case Judged():
                yield events.TurnJudged(entry)
            case Reminder():
                yield events.Reminded(entry)
            case Report():
                yield events.Reported(entry)
            case Summary() if ending:
                after_ending.append(events.Compacted(entry))
            case Summary():
                yield events.Compacted(entry)
            case Ended():
                ending = entry
    goes_on = not isinstance(history[end], UserMessage) if end < len(history) else running and not ending
    if start < end and not goes_on:
        yield _turn_ended(ending)
    yield from after_ending


def _turn_ended(ending: Ended | None) -> events.TurnEnded:
    if ending is None:
        return events.TurnEnded(TurnInterrupted())
    return events.TurnEnded(ending.problem, ending.stopped)
