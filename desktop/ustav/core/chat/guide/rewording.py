"""A small model that is sent back for its answer gets that answer alone to rewrite, with no tools."""

from ustav.core.checks.verdict import Outcome
from ustav.core.history.entries import Answer, Judged, UserMessage, turn_start
from ustav.core.models.messages import Form
from ustav.core.notices.checks import AnswerBreach
from ustav.core.request.answer_language import language_remark
from ustav.core.request.inputs import Inputs
from ustav.core.request.question import Question
from ustav.core.rules.blocks import defused


def rewording(judged: Judged, inputs: Inputs) -> Question | None:
    whys = [result.verdict.why for result in judged.with_outcome(Outcome.BROKEN)]
    message = inputs.history[turn_start(inputs.history)]
    if not (inputs.model.is_small and isinstance(message, UserMessage)):
        return None
    if not (breaches := [why for why in whys if isinstance(why, AnswerBreach)]) or breaches != whys:
        return None
    answer = next(
        (one.text for one in reversed(inputs.history) if isinstance(one, Answer) and one.text.strip()), ""
    )
    orders = [why.advice.format_map(why.values) for why in breaches]
    order = " ".join((*orders, "Give only the new answer.", language_remark(message.text, inputs.rules.all)))
    return Question(defused(f"Your answer:\n{answer}\n\n{order}"), Form(), request=message.text)
