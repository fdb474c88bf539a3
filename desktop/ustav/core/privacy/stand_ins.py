"""A stand-in is made from its value with a key that stays on this computer, and is the same in each chat."""

import hmac
import re
import secrets
from functools import cache
from pathlib import Path

from ustav.core.late_patterns import late_pattern
from ustav.core.workspace.files import explained, read_if_present, write_bytes

NAME, DIGITS = "name", 6
_BODY = (
    r"(?:PHONE|EMAIL|PASSPORT|SNILS|INN|CARD|NAME)(?:[-‑–]"
    r"|\\?_)\d{4,}(?:-(?:nom|gen|dat|acc|ins|prep)[a-z]{0,9})?"
)
# A model may drop the brackets, or escape them for Markdown or for a regular expression.
STAND_IN = late_pattern(rf"\\?\[({_BODY})\\?\]|(?<![A-Za-z])({_BODY})")


@cache
def _key(directory: Path) -> bytes:
    from filelock import FileLock

    with explained(path := directory / "stand-ins.key"):
        directory.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{path}.lock"):
            if not (key := read_if_present(path)):
                write_bytes(path, key := secrets.token_bytes(32))
    return key


def digits_for(value: str, directory: Path) -> str:
    """Without the key, a service could try every phone number until one gave the same digits."""
    return str(int.from_bytes(hmac.digest(_key(directory), value.encode(errors="replace"), "sha256")))[1:]


def as_made(found: re.Match[str]) -> str:
    body = re.sub(r"[‑–]|\\?_", "-", found[1] or found[2])
    return "[" + re.sub(r"-nom[a-z]*|(-(?:gen|dat|acc|ins|prep))[a-z]*", r"\1", body) + "]"
