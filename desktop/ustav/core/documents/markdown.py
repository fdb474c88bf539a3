"""The prose of a Markdown text is told from its code."""

import re

_CODE = re.compile(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|(`+)[^`\n]+\2", re.MULTILINE | re.DOTALL)


def without_code(text: str) -> str:
    return _CODE.sub(lambda code: "\n" * code[0].count("\n") or " ", text)
