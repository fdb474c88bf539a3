"""A value in a web address leaves the computer with the next click, or with none in a picture."""

import re
from collections.abc import Iterator

from ustav.core.late_patterns import late_pattern

_START = r"(?:\b[a-z][a-z\d+]{1,9}://|\bwww\.|(?<=[(\"'=<])//|(?<![@\w.-])(?:[a-z\d-]{1,63}\.){1,5}[a-z]{2,12}(?=/\S*\?))"
# The end of a link or of a quoted address is known. A bare host also ends at a CSV file's separator.
_ADDRESS = late_pattern(
    rf"(?<=\]\(<){_START}[^>\n]*|(?<=\]\(){_START}(?:[^()\n]|\([^()\n]*\))*"
    rf"|(?<==\"){_START}[^\"\n]*|(?<=='){_START}[^'\n]*"
    rf"|(?:HYPERLINK|WEBSERVICE|ГИПЕРССЫЛКА|IMAGE)\(.*|{_START}[^\s\"'<>«»|/?#;,]*(?:[/?#][^\s\"'<>«»|]*)?",
    re.IGNORECASE,
)


def addresses_in(text: str) -> Iterator[re.Match[str]]:
    return _ADDRESS.finditer(text) if "/" in text or "(" in text or "www." in text else iter(())
