"""The keys in a server's entry are told from other values, kept, and filled in here."""

import os
import re
import secrets
from collections.abc import Mapping
from typing import Any

import msgspec

from ustav.core.mcp.entries import ServerEntry
from ustav.core.notices.mcp import McpNoSecret
from ustav.core.notices.notice import Problem
from ustav.core.settings.keychain import Keychain

_SECRET_NAME = re.compile(
    r"(key|token|secret|password|passwd|authorization|cookie)(?![a-z])|(?<![a-z])(auth|pat|pass)$",
    re.IGNORECASE,
)
_ENDS_AS_SECRET = re.compile(r"(key|token|secret|password)$", re.IGNORECASE)
_ASSIGNMENT = re.compile(r"(?<![\w-])([\w-]+)=([^&#\s]+)")
_SECRET_VALUE = re.compile(r"://[^/\s:@]*:[^/\s@]+@|\bBearer \S")
_REFERENCE = re.compile(r"\$\{(keychain:|env:|input:)?([\w-]+)(?::-([^}]*))?\}")


def is_secret(name: str, value: str) -> bool:
    return bool(value and (_SECRET_NAME.search(name) or _SECRET_VALUE.search(value)))


def _unmistakable(word: str) -> bool:
    """Masking a password such as `postgres` would damage ordinary results, which the model may write back."""
    return len(word) >= 20 or (len(word) >= 8 and not word.isalpha() and not word.isdigit())


def without_secrets(entry: ServerEntry, keychain: Keychain) -> tuple[ServerEntry, bool]:
    """Move keys to the keychain and leave references. Also tell whether it kept them all for good."""
    lasting = []

    def hidden(name: str, value: str) -> str:
        if not is_secret(name, value) or _REFERENCE.search(value):
            return value
        lasting.append(keychain.store(f"mcp:{(account := secrets.token_hex(4))}", value))
        return f"${{keychain:{account}}}"

    def in_line(name: str, value: str) -> str:
        """In a command or an address a name proves less: `--key-file` and `--no-auth` hold no key."""
        named = _ENDS_AS_SECRET.search(name) and _unmistakable(value) and not re.match(r"[-~./]|\w:", value)
        return hidden(name if named else "", value)

    def assigned(text: str) -> str:
        return _ASSIGNMENT.sub(lambda found: f"{found[1]}={in_line(found[1], found[2])}", text)

    flags = (before if re.fullmatch(r"-[\w-]+", before) else "" for before in ("", *entry.args))
    bare = msgspec.structs.replace(
        entry,
        env={name: hidden(name, value) for name, value in entry.env.items()},
        headers={name: hidden(name, value) for name, value in entry.headers.items()},
        args=tuple(assigned(in_line(flag, word)) for flag, word in zip(flags, entry.args, strict=False)),
        url=assigned(entry.url),
    )
    return bare, all(lasting)


def forget_secrets(value: object, keychain: Keychain, kept_in: object = "") -> None:
    """Forget the keys of an entry that is gone, except those that `kept_in` still refers to."""
    for kind, account, _ in _REFERENCE.findall(str(value)):
        if kind == "keychain:" and account not in str(kept_in):
            keychain.forget(f"mcp:{account}")


def with_secrets(
    name: str, entry: ServerEntry, keychain: Keychain, environment: Mapping[str, str]
) -> tuple[ServerEntry, set[str]]:
    """Return the entry with its references filled in, and also what must not be shown."""
    private = set()

    def value_of(found: re.Match[str]) -> str:
        if found[1] == "keychain:":
            value = keychain.key_for(f"mcp:{found[2]}")
        else:
            value = environment.get(found[2]) or os.environ.get(found[2], "")
        if not value and found[3] is None:
            raise Problem(McpNoSecret(name=name, reference=found[0]))
        if found[1] == "keychain:" or is_secret(found[2], value):
            private.add(value)
        return value or found[3]

    def filled(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: filled(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return list(map(filled, value))
        return _REFERENCE.sub(value_of, value) if isinstance(value, str) else value

    entry = msgspec.convert(filled(msgspec.to_builtins(entry)), ServerEntry)
    private.update(value for key, value in (entry.env | entry.headers).items() if is_secret(key, value))
    # A value may be `Bearer` and the key, or JSON that holds it.
    words = (word for value in private for word in re.split(r"[\s\"]+", value))
    return entry, set(filter(_unmistakable, words))
