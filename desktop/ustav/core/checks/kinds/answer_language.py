"""`answerLanguage` wants the answer in Russian or in English. The alphabet of its prose decides."""

import re
from typing import Annotated

from ustav.core.checks.check import Check
from ustav.core.checks.parameters import Input, OneText
from ustav.core.checks.subjects import FinishedTurn
from ustav.core.checks.verdict import HELD, IDLE, Verdict, broken
from ustav.core.documents.markdown import without_code
from ustav.core.notices.checks import AnswerBreach, UnreadableCheck
from ustav.core.notices.notice import Problem, marked

LANGUAGE_NAMES = {"ru": "Russian", "en": "English"}
_CODES = {"ru": "ru", "russian": "ru", "русский": "ru", "en": "en", "english": "en", "английский": "en"}
_CHOICES = (("ru", "Русский"), ("en", "English"))
_ALPHABETS = {"ru": re.compile("[а-яё]+"), "en": re.compile("[a-z]+")}
# Quotations, indented code, and words with the signs of an address, a path or an identifier.
_NOT_PROSE = re.compile(
    r"^(?:[ \t]*>|(?: {4}|\t)(?![ \t]*(?:[-*+]|\d+\.) )).*|«[^»\n]*»|“[^”\n]*”|\"[^\"\n]*\"|\]\([^)\s]*\)"
    r"|(?<!\S)(?=\S*?(?:\w[/\\_.@(=]\w|\d|[a-z][A-Z]))\S+",
    re.MULTILINE,
)
_ENGLISH_GLUE = frozenset(
    ["the", "is", "are", "was", "and", "of", "to", "i", "it", "you", "have", "this", "now"]
)
# Names and terms keep their own alphabet, and in a short technical answer they can outnumber the rest.
LEAST_SHARE = 1 / 3


def is_written_in(code: str, answer: str) -> bool:
    words = re.findall(r"[^\W\d_]+", _NOT_PROSE.sub(" ", without_code(answer)))
    # With none of these, Latin words in a Russian answer are names of programs and packages.
    only_names = code == "ru" and _ENGLISH_GLUE.isdisjoint(map(str.lower, words))
    own = foreign = 0.0
    for word in (word for word in words if not word.isupper()):
        if _ALPHABETS[code].fullmatch(word.lower()):
            own += 1
        else:
            foreign += 0.2 if only_names else 1 if word.islower() else 0.5
    return own >= LEAST_SHARE * (own + foreign)


class UnknownLanguage(UnreadableCheck, tag="check_bad_language"):
    value: str
    says = marked("Ustav can check answers in Russian (ru) and English (en), but not in “{value}”.")


class OtherLanguage(AnswerBreach, tag="broke_language"):
    language: str
    says = marked("The answer is in another language.")
    advice = "Your answer must be in {language}. Write all of it again in that language."


def _code_of(typed: str) -> str:
    if not (code := _CODES.get(typed.strip().lower().replace("_", "-").partition("-")[0])):
        raise Problem(UnknownLanguage(value=typed[:40]))
    return code


class AnswerLanguage(Check, frozen=True):
    key = "answerLanguage"
    title = marked("Answer in this language")
    hint = marked("An answer in another language goes back to the model, twice at most.")
    does = (
        "Judges the final answer's prose, without code, quotations and paths: a third of it must be in the "
        "alphabet of `ru` or `en`"
    )
    does_not = "Tell English from German, or Russian from Bulgarian"
    scoped = False

    language: Annotated[OneText, Input('"ru" or "en"', clean=_code_of, choices=_CHOICES)]

    def check_turn(self, turn: FinishedTurn) -> Verdict:
        if not is_written_in(self.language, turn.answer):
            return broken(OtherLanguage(language=LANGUAGE_NAMES[self.language]))
        return HELD if turn.answer else IDLE
