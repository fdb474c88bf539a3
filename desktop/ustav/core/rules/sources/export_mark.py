"""An exported file ends with a mark, by which Ustav knows its own text as long as nobody has changed it."""

import re
from urllib.parse import quote, unquote

from ustav.core.workspace.files import digest

_MARK = re.compile(r"\n<!-- Exported by Ustav from (\S+) ([0-9a-f]{12}) -->\s*\Z")


def _sum_of(content: str) -> str:
    return digest(content.encode(errors="replace"))[:12]


def with_mark(content: str, rule_id: str) -> str:
    return (
        f"{content}\n<!-- Exported by Ustav from "
        f"{quote(rule_id, ':/', errors='replace')} {_sum_of(content)} -->\n"
    )


def split_mark(content: str) -> tuple[str, str]:
    """Return the content without its mark, and the ID of the rule that it came from if it is unchanged."""
    if not (found := _MARK.search(content, max(0, len(content) - 3000))):
        return content, ""
    own = content[: found.start()]
    return own, unquote(found[1]) * (_sum_of(own) == found[2])
