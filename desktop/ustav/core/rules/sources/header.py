"""The YAML header of a rule file is read as people type it."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import yaml

from ustav.core.notices.notice import Problem
from ustav.core.notices.rules import RuleBadHeader
from ustav.core.settings.yaml_loaders import WaryLoader

MAX_HEADER_LENGTH = 16384
_OPENING = re.compile(r"\s*^---[ \t]*\n", re.MULTILINE)
_CLOSING = re.compile(r"^---[ \t]*(\n|\Z)", re.MULTILINE)
_FIELD = re.compile(r"( *[A-Za-z][\w-]*:)\s*(\S.*?)[ \t]*")
_QUOTED = r"""(?:"(?:[^"\\]|\\.)*"|'[^']*')"""
_VALUE = re.compile(rf"({_QUOTED}|\[.*\]|.*?)(\s+#.*)?")
_LISTED = re.compile(rf"\s*({_QUOTED}(?=\s*(?:,|$))|(?:\{{[^}}]*\}}|[^,\s])(?:\{{[^}}]*\}}|[^,])*)")
_ITEM = re.compile(r"( *-) +(\S.*?)[ \t]*")


@dataclass(frozen=True)
class RuleFile:
    """`opening + header + closing + body` is the file, but for what was mended in `header`."""

    body: str
    opening: str = ""
    header: str = ""
    closing: str = ""
    fields: dict[str, Any] = field(default_factory=dict)
    mended_line: int = 0
    typed_header: str = ""


def split_header(content: str) -> RuleFile:
    opening = _OPENING.match(content)
    if not opening:
        return RuleFile(content)
    closing = _CLOSING.search(content, opening.end())
    first_line = opening[0].count("\n") + 1
    if not closing:
        if re.match(r"\s*(strictness|filePattern|globs|checks):", content[opening.end() :], re.IGNORECASE):
            raise Problem(RuleBadHeader(line=first_line, detail="the closing --- is missing"))
        return RuleFile(content)  # A horizontal line.
    typed = content[opening.end() : closing.start()]
    header, fields, mended_line = _read_header(typed, first_line)
    return RuleFile(content[closing.end() :], opening[0], header, closing[0], fields, mended_line, typed)


def with_fields(header: str, fields: Mapping[str, object], unquoted: str = "") -> str:
    """Set fields or, with None, drop them. Other lines stay as typed, since their agent may want no YAML."""
    for name, value in fields.items():
        text = yaml.safe_dump({name: value}, allow_unicode=True, sort_keys=False, width=1 << 20)
        text = "" if value is None else f"{name}: {value}\n" if name == unquoted else text
        old = re.search(rf"(?im)^{re.escape(name)}:.*\n(?:\n*[ \t-].*\n)*", header)
        header = header[: old.start()] + text + header[old.end() :] if old else header + text
    return header


def _load(text: str) -> Any:
    try:
        return yaml.load(text, WaryLoader)
    except (yaml.YAMLError, RecursionError) as error:
        return error


@lru_cache(maxsize=2048)
def _read_header(header: str, first_line: int) -> tuple[str, dict[str, Any], int]:
    if len(header) > MAX_HEADER_LENGTH:
        raise Problem(RuleBadHeader(line=first_line, detail=f"over {MAX_HEADER_LENGTH} characters"))
    fields, mended_line = _load(header), 0
    if not isinstance(fields, dict | None):
        lines = header.split("\n")
        mended = [_mend(line) for line in lines]
        header, fields = "\n".join(mended), _load("\n".join(mended))
        changed = (n for n, pair in enumerate(zip(lines, mended, strict=True)) if pair[0] != pair[1])
        mended_line = first_line + next(changed, 0)
    if not isinstance(fields, dict | None):
        mark = getattr(fields, "problem_mark", None)
        detail = getattr(fields, "problem", None) or "expected `name: value` lines"
        raise Problem(RuleBadHeader(line=first_line + (mark.line if mark else 0), detail=detail))
    return header, fields or {}, mended_line


def _mend(line: str) -> str:
    """Quote a value that YAML cannot read as it stands, such as `**/*.kt` or text with a colon."""
    line = re.sub(r"^\t+", lambda tabs: "  " * len(tabs[0]), line)
    found = _FIELD.fullmatch(line) or _ITEM.fullmatch(line)
    if not found or isinstance(_load(line), dict | list):
        return line
    lead, value = found[1], found[2]
    if isinstance(_load(f"{lead} {value}"), dict | list) or value.count("[") > value.count("]"):
        return f"{lead} {value}"  # Only the space was missing, or a list goes on below.
    value, comment = _VALUE.fullmatch(value).groups("")  # type: ignore[union-attr]
    if value.startswith("[") and value.endswith("]"):
        items = [_unquoted(item.strip()) for item in _LISTED.findall(value[1:-1])]
        return f"{lead} {json.dumps(items, ensure_ascii=False)}{comment}"
    return f"{lead} {json.dumps(_unquoted(value), ensure_ascii=False)}{comment}"


def _unquoted(value: str) -> str:
    """YAML refuses `"a\\.b"` for its backslash, which its author meant as it stands."""
    return value[1:-1] if re.fullmatch(_QUOTED, value) else value
