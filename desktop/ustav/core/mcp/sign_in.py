"""A server may want a sign-in through the browser. Its tokens are encrypted with a key from the keychain."""

from __future__ import annotations

import asyncio
import secrets
from pathlib import Path
from typing import TYPE_CHECKING

from ustav.core.models.http import proxy_for, trusting
from ustav.core.settings.keychain import Keychain
from ustav.core.workspace.files import digest
from ustav.core.workspace.places import data_directory

if TYPE_CHECKING:
    import httpx2
    from mcp.client.oauth import UserAuth

_KEY_ACCOUNT = "mcp sign-ins"


def http_client(url: str) -> httpx2.AsyncClient:
    import httpx2

    return httpx2.AsyncClient(verify=trusting(""), trust_env=False, proxy=proxy_for(url), timeout=15)


def _directory(url: str) -> Path:
    return data_directory() / "sign-ins" / digest(url.encode(errors="replace"))[:16]


def has_tried(url: str) -> bool:
    """Only then is the keychain asked, which may have to be unlocked."""
    return _directory(url).exists()


def _key(keychain: Keychain) -> str:
    if not (key := keychain.key_for(_KEY_ACCOUNT)):
        keychain.store(_KEY_ACCOUNT, key := secrets.token_hex(32))
    return key


async def account_at(url: str, keychain: Keychain) -> UserAuth:
    """It renews its token by itself, and never opens a browser by itself."""
    from mcp.client.oauth import FileOAuthStore, OAuthApp

    store = FileOAuthStore(_directory(url), encryption_key=await asyncio.to_thread(_key, keychain))
    return OAuthApp("Ustav", store=store, http_client_factory=lambda: http_client(url)).auth(
        url, user_id="local"
    )
