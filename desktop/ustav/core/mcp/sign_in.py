"""A server may want a sign-in through the browser. Its tokens are encrypted with a key from the keychain."""

from __future__ import annotations

import asyncio
import secrets
import shutil
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ustav.core.models.http import proxy_for, trusting
from ustav.core.settings.keychain import Keychain
from ustav.core.workspace.files import digest
from ustav.core.workspace.places import data_directory

if TYPE_CHECKING:
    import httpx2
    from mcp.client.oauth import UserAuth


def http_client(url: str) -> httpx2.AsyncClient:
    import httpx2

    return httpx2.AsyncClient(verify=trusting(""), trust_env=False, proxy=proxy_for(url), timeout=15)


def _directory(url: str) -> Path:
    return data_directory() / "sign-ins" / digest(url.encode(errors="replace"))[:16]


def _key_name(url: str) -> str:
    return f"mcp sign-in:{_directory(url).name}"


async def account_at(url: str, keychain: Keychain, is_signing_in: bool = False) -> UserAuth | None:
    """It renews its token by itself, and never opens a browser by itself.

    The keychain, which may have to be unlocked, is asked only about a server that was signed in to.
    """
    from mcp.client.oauth import FileOAuthStore, OAuthApp

    def key() -> str:
        kept = keychain.key_for(_key_name(url)) if _directory(url).exists() else ""
        if is_signing_in and not kept:
            keychain.store(_key_name(url), kept := secrets.token_hex(32))
        return kept

    if not (secret := await asyncio.to_thread(key)):
        return None
    store = FileOAuthStore(_directory(url), encryption_key=secret)
    return OAuthApp("Ustav", store=store, http_client_factory=lambda: http_client(url)).auth(
        url, user_id="local"
    )


async def sign_out(url: str, keychain: Keychain) -> None:
    if account := await account_at(url, keychain):
        with suppress(Exception):  # The tokens go from here even if the server cannot be told.
            await account.delete_tokens()
        await asyncio.to_thread(keychain.forget, _key_name(url))
    await asyncio.to_thread(shutil.rmtree, _directory(url), ignore_errors=True)
