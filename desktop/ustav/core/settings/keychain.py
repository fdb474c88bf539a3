"""Keys for outside services live in the system's keychain or in memory, never in a file."""

import os
from contextlib import suppress

from ustav.core.notices.models import KeyNotAscii
from ustav.core.notices.notice import Problem

SERVICE = "Ustav"


def _account(address: str) -> str:
    # A key belongs to an address, so that changing a model's address cannot send it elsewhere.
    return address.strip().rstrip("/")


def require_sendable(key: str) -> None:
    """It goes into a header. Copying brings in quotes and letters of another layout."""
    if not (key.isascii() and key.isprintable()):
        raise Problem(KeyNotAscii())


class Keychain:
    """Its methods may wait for the user to unlock the keychain: call them on a worker thread.

    Back ends raise errors of their own kinds, and each means the same here: no keychain.
    """

    def __init__(self) -> None:
        self._known: dict[str, str] = {}

    def key_for(self, address: str, variable: str = "") -> str:
        if variable and (key := os.environ.get(variable, "").strip()):
            return key
        account = _account(address)
        if account not in self._known:
            import keyring

            with suppress(Exception):
                self._known[account] = keyring.get_password(SERVICE, account) or ""
        return self._known.get(account, "")

    def store(self, address: str, key: str) -> bool:
        """Store the key, and return False if it could be kept for this run only."""
        import keyring

        account = _account(address)
        self._known[account] = key
        with suppress(Exception):
            keyring.set_password(SERVICE, account, key)
            # Some back ends accept a key and keep nothing.
            return keyring.get_password(SERVICE, account) == key
        return False

    def forget(self, address: str) -> None:
        import keyring

        self._known.pop(_account(address), None)
        with suppress(Exception):
            keyring.delete_password(SERVICE, _account(address))
