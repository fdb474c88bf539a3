"""A question's request offers no tools. The calls of the history are told in words, or left out with it."""

from dataclasses import replace

from ustav.core.history.entries import Answer, UserMessage, file_list, records_after
from ustav.core.history.requests import Part
from ustav.core.notices.rules import SentAfterTools, SentOnRequest, SentWithMessage
from ustav.core.request.build import Builder, BuiltRequest
from ustav.core.request.inputs import Inputs
from ustav.core.request.modes import prompt
from ustav.core.request.question import Question
from ustav.core.request.toolbox import Toolbox
from ustav.core.rules.blocks import ATTACHMENT_BLOCK, block, defused
from ustav.core.rules.rule import Trigger
from ustav.core.workspace.words import speaks_of


def build_question(inputs: Inputs, question: Question) -> BuiltRequest:
    return _PlainBuilder(replace(inputs, toolbox=Toolbox(library=inputs.toolbox.library))).ask(question)


class _PlainBuilder(Builder):
    def ask(self, question: Question) -> BuiltRequest:
        self._system(prompt("plain"))
        if question.request:
            if not question.is_aside:  # The report on a job should not take its rules for the result.
                self._rules_for(question.about)
            self._parts += [Part("user", "attachment", question.material)] * bool(question.material)
            self._parts.append(Part("user", "history", f"Request: {question.request}"))
            self._send_all(Trigger.EACH_MESSAGE, "user", SentWithMessage())
        else:
            self._talk()
        # The model cannot ask for a rule here, so the user's words do.
        said = getattr(self._history[self._turn_start], "text", "")
        for rule in self._rules.all:
            if rule.trigger is Trigger.ON_REQUEST and speaks_of(said, f"{rule.title} {rule.description}"):
                self._send(rule, SentOnRequest(), Part("user", "rule", ""))
        if question.about:
            self._send_all(Trigger.EACH_TOOL_CALL, "user", SentAfterTools())
        # A rule that came earlier is repeated: a small model follows it only if it is this near.
        self._rules_for(question.about, again=question.is_aside)
        self._parts += [Part("user", "remark", question.text)] * bool(question.text)
        return self._finished((), question.form)

    def _surroundings(self) -> None:
        """In the user's message, these English lines would have the model answer in English."""
        self._date = next((e.date for e in self._inputs.history if isinstance(e, UserMessage) and e.date), "")
        lines = (self._date and f"Today is {self._date}.", file_list(self._inputs.history))
        self._parts.append(Part("system", "files", "\n".join(filter(None, lines))))

    def _step(self, answer: Answer, index: int) -> None:
        if not answer.calls:
            super()._step(answer, index)
            return
        for record in (records := records_after(self._history, index)):
            text, names = record.result.text, [self._workspace.for_model(r.path) for r in record.result.reads]
            told = block(ATTACHMENT_BLOCK, text, path=", ".join(names)) if names else f"[{defused(text)}]"
            self._result(record, Part("user", "attachment" if names else "remark", told))
        self._pictures(records)
        self._patterns(records)
