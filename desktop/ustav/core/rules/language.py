"""Whether the prose of an answer is in Russian or in English. The alphabet decides."""

import re

from ustav.core.rules.sources.imports import without_code

LANGUAGE_NAMES = {"ru": "Russian", "en": "English"}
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
