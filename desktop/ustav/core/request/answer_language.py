"""A small model answers in English unless it is told otherwise, in that language and at the last moment."""

import re
from collections.abc import Iterable
from functools import lru_cache

from ustav.core.checks.kinds.answer_language import AnswerLanguage
from ustav.core.rules.rule import Rule

_OF_LANGUAGES = re.compile(r"(?i)\b(?:по-\w+ски|(?:на|в) \w+ск(?:ом|ий)\b|язык|language|english|russian)")


def is_russian(text: str) -> bool:
    """A Russian message may hold many Latin names, and an English one a few Russian ones."""
    russian, latin = (len(re.findall(word, text.lower())) for word in ("[а-яё]+", "[a-z]+"))
    return russian > latin / 2 and not re.search("[іїєґўјњљћђәқңұ]", text.lower())


@lru_cache(maxsize=2000)
def _speaks_of_languages(text: str) -> bool:
    return bool(_OF_LANGUAGES.search(text))


def language_remark(message: str, rules: Iterable[Rule]) -> str:
    """Say nothing where the message or a rule may want another language."""
    if not is_russian(message) or _speaks_of_languages(message):
        return ""
    for rule in (rule for rule in rules if rule.active):
        if _speaks_of_languages(rule.text) or any(isinstance(one, AnswerLanguage) for one in rule.checks):
            return ""
    return "Ответь по-русски."
