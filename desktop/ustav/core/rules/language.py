"""Whether the prose of an answer is in Russian or in English. The alphabet decides."""

import re

from ustav.core.rules.imports import without_code

LANGUAGE_NAMES = {"ru": "Russian", "en": "English"}
_ALPHABETS = {"ru": re.compile("[а-яё]+"), "en": re.compile("[a-z]+")}
# Quotations, indented code, and words with the signs of an address, a path or an identifier.
_NOT_PROSE = re.compile(
    r"^(?:[ \t]*>|(?: {4}|\t)(?![ \t]*(?:[-*+]|\d+\.) )).*|«[^»\n]*»|“[^”\n]*”|\"[^\"\n]*\"|\]\([^)\s]*\)"
    r"|(?<!\S)(?=\S*?(?:\w[/\\_.@(=]\w|\d|[a-z][A-Z]))\S+",
    re.MULTILINE,
)
# Names and terms keep their own alphabet, and in a short technical answer they can outnumber the rest.
LEAST_SHARE = 1 / 3


def is_written_in(code: str, answer: str) -> bool:
    own = foreign = 0.0
    for word in re.findall(r"[^\W\d_]+", _NOT_PROSE.sub(" ", without_code(answer))):
        weight = 0 if word.isupper() else 1 if word.islower() else 0.5
        if _ALPHABETS[code].fullmatch(word.lower()):
            own += bool(weight)
        else:
            foreign += weight
    return own >= LEAST_SHARE * (own + foreign)
