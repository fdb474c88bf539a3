"""An agent passes over an unknown field in silence, so a slip in a field's name is looked for."""

import re
from collections.abc import Iterator

from ustav.core.notices.doctor import MisspeltField
from ustav.core.notices.notice import Notice
from ustav.core.rules.doctor.prose import line_at
from ustav.core.rules.rule import Rule, Trigger
from ustav.core.rules.sources.header import split_header
from ustav.core.rules.sources.table import style_of

LEAST_LIKENESS = 80
_FOR_PATTERNS = (
    "filepattern",
    "globs",
    "glob",
    "paths",
    "path",
    "applyto",
    "appliesto",
    "files",
    "pattern",
    "patterns",
    "filematchpattern",
)


def misspelt_fields(rule: Rule, content: str) -> Iterator[Notice]:
    from rapidfuzz import fuzz, process

    style = style_of(rule)
    own = (
        (style.patterns, style.selector, style.switch, style.excluded)
        if style
        else ("filePattern", "strictness", "globs")
    )
    known = {name.lower(): name for name in (*own, "description", "checks") if name}
    given = {str(name).lower(): (str(name), value) for name, value in split_header(content).fields.items()}
    for plain, (name, value) in given.items():
        if plain in known or not value:
            continue
        near = process.extractOne(
            re.sub("[-_ ]", "", plain), list(known), scorer=fuzz.ratio, score_cutoff=LEAST_LIKENESS
        )
        # It is another agent's name for the same thing.
        borrowed = own[0].lower() * (plain in _FOR_PATTERNS and rule.trigger is not Trigger.PATTERN)
        meant, found = near[0] if near else borrowed, re.search(rf"(?m)^{re.escape(name)}(?= *:)", content)
        if meant and meant not in given and found:
            yield MisspeltField(name=name[:40], instead=known[meant], line=line_at(content, found.start()))
