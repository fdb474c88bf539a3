"""HTTP clients that use the system's certificates and proxy."""

import asyncio
import ipaddress
import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

import httpx
import truststore

from ustav.core.notice import Code, Problem

CONNECT_SECONDS = 15


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def base_address(typed: str) -> str:
    """A server's address as people paste it, made into the base of its endpoints."""
    address = re.sub(r"/(chat/completions|models)$", "", typed.strip().rstrip("/"))
    try:
        if "://" not in address:
            local = is_loopback(urlsplit(f"//{address}").hostname or "")
            address = f"{'http' if local else 'https'}://{address}"
        parts = urlsplit(address)
        usable = parts.scheme in ("http", "https") and parts.port != 0 and httpx.URL(address).host
    except (ValueError, httpx.InvalidURL) as error:
        raise Problem(Code.BAD_ADDRESS, str(error), address=typed) from error
    if not usable or re.search(r"\s", address):
        raise Problem(Code.BAD_ADDRESS, address=typed)
    return address


async def open_client(address: str, key: str = "", read_seconds: float | None = None) -> httpx.AsyncClient:
    if not (key.isascii() and key.isprintable()):
        raise Problem(Code.KEY_NOT_ASCII)
    local = is_loopback(httpx.URL(address).host)

    def build() -> httpx.AsyncClient:
        return httpx.AsyncClient(
            headers={"Authorization": f"Bearer {key}"} if key else {},
            verify=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            trust_env=not local,
            timeout=httpx.Timeout(read_seconds, connect=CONNECT_SECONDS),
            # llama.cpp closes the connection after a stream, and the next request on it would fail.
            limits=httpx.Limits(max_keepalive_connections=0) if local else httpx.Limits(),
        )

    try:
        # The first client imports half of the network stack.
        return await asyncio.to_thread(build)
    except (ValueError, ImportError) as error:  # A proxy of a kind that httpx cannot use.
        raise Problem(Code.SERVER_DOWN, str(error), address=address) from error


@contextmanager
def network_explained(address: str) -> Iterator[None]:
    try:
        yield
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
        code = Code.SERVER_CERTIFICATE if "certificate" in str(error).lower() else Code.SERVER_DOWN
        raise Problem(code, str(error), address=address) from error
    except httpx.TimeoutException as error:
        raise Problem(Code.SERVER_SILENT, address=address) from error
    except httpx.HTTPError as error:
        raise Problem(Code.SERVER_DROPPED, str(error), address=address) from error
