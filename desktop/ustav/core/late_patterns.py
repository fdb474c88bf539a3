"""A pattern with Cyrillic classes takes a millisecond to compile, and a launch uses few of them."""

import re
from typing import Any, cast


class _Late:
    def __init__(self, text: str, flags: int) -> None:
        self._source = text, flags

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, found := getattr(re.compile(*self._source), name))
        return found


def late_pattern(text: str, flags: int = 0) -> re.Pattern[str]:
    """It is compiled at the first use of one of its methods. It cannot be passed to a function of `re`."""
    return cast(re.Pattern[str], _Late(text, flags))
