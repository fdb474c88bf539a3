"""The keys in a server's entry: telling them from other values, keeping them, and filling them in."""

import os
import re
import secrets
from collections.abc import Mapping
from typing import Any

import msgspec

from ustav.core.mcp.entries import Entry
from ustav.core.notice import Code, Problem
from ustav.core.settings.keychain import Keychain

_SECRET_NAME = re.compile(
    r"(key|token|secret|password|passwd|authorization|cookie)(?![a-z])|(?<![a-z])(auth|pat|pass)$",
    re.IGNORECASE,
)
_SECRET_VALUE = re.compile(r"://[^/\s:@]*:[^/\s@]+@|\bBearer \S")
_REFERENCE = re.compile(r"\$\{(keychain:|env:|input:)?([\w-]+)(?::-([^}]*))?\}")


def is_secret(name: str, value: str) -> bool:
    return bool(value and (_SECRET_NAME.search(name) or _SECRET_VALUE.search(value)))


def _unmistakable(word: str) -> bool:
    """Masking a password such as `postgres` would damage ordinary results, which the model may write back."""
    return len(word) >= 20 or (len(word) >= 8 and not word.isalpha() and not word.isdigit())


def without_secrets(entry: Entry, keychain: Keychain) -> tuple[Entry, bool]:
    """Keys go to the keychain and leave a reference. Also tells whether it kept them all for good."""
    lasting = []

    def hidden(values: Mapping[str, str]) -> dict[str, str]:
        kept = dict(values)
        for name, value in values.items():
            if is_secret(name, value) and not _REFERENCE.search(value):
                lasting.append(keychain.store(f"mcp:{(account := secrets.token_hex(4))}", value))
                kept[name] = f"${{keychain:{account}}}"
        return kept

    return msgspec.structs.replace(entry, env=hidden(entry.env), headers=hidden(entry.headers)), all(lasting)


def forget_secrets(value: object, keychain: Keychain, kept_in: object = "") -> None:
    """Of an entry that is gone, but for those that are still referred to in `kept_in`."""
    for kind, account, _ in _REFERENCE.findall(str(value)):
        if kind == "keychain:" and account not in str(kept_in):
            keychain.forget(f"mcp:{account}")


def with_secrets(
    name: str, entry: Entry, keychain: Keychain, environment: Mapping[str, str]
) -> tuple[Entry, set[str]]:
    """With its references filled in. Also returns what must not be shown."""
    private = set()

    def value_of(found: re.Match[str]) -> str:
        if found[1] == "keychain:":
            value = keychain.key_for(f"mcp:{found[2]}")
        else:
            value = environment.get(found[2]) or os.environ.get(found[2], "")
        if not value and found[3] is None:
            raise Problem(Code.MCP_NO_SECRET, name=name, reference=found[0])
        if found[1] == "keychain:" or is_secret(found[2], value):
            private.add(value)
        return value or found[3]

    def filled(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: filled(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return list(map(filled, value))
        return _REFERENCE.sub(value_of, value) if isinstance(value, str) else value

    entry = msgspec.convert(filled(msgspec.to_builtins(entry)), Entry)
    private.update(value for key, value in (entry.env | entry.headers).items() if is_secret(key, value))
    # A value may be `Bearer` and the key, or JSON that holds it.
    words = (word for value in private for word in re.split(r"[\s\"]+", value))
    return entry, set(filter(_unmistakable, words))
