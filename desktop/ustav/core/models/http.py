"""These HTTP clients use the system's certificates and proxy."""

from __future__ import annotations

import asyncio
import ipaddress
import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

from ustav.core.lazy_imports import httpx, truststore
from ustav.core.models.failures import Passing
from ustav.core.notices.models import (
    AddressWithPassword,
    BadAddress,
    BadCertificate,
    ServerCertificate,
    ServerDown,
    ServerDropped,
    ServerSilent,
)
from ustav.core.notices.notice import Problem
from ustav.core.workspace.files import MIB, digest, read_bytes, write_bytes
from ustav.core.workspace.places import data_directory

CONNECT_SECONDS = 15


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _is_on_local_network(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_private
    except ValueError:
        return False


def base_address(typed: str) -> str:
    """Turn a server's address, as people paste it, into the base of its endpoints."""
    address = re.sub(r"/(chat/completions|models|responses|messages)$", "", typed.strip().rstrip("/"))
    if re.match(r"(\w+://)?[^/]*@", address):  # It would be shown in messages and stored with chats.
        raise Problem(AddressWithPassword())
    try:
        if "://" not in address:
            host = urlsplit(f"//{address}").hostname or ""
            local = is_loopback(host) or _is_on_local_network(host)
            address = f"{'http' if local else 'https'}://{address}"
        parts = urlsplit(address)
        usable = parts.scheme in ("http", "https") and parts.port != 0 and httpx.URL(address).host
    except (ValueError, httpx.InvalidURL) as error:
        raise Problem(BadAddress(address=typed, detail=str(error))) from error
    if not usable or re.search(r"\s", address):
        raise Problem(BadAddress(address=typed))
    return address


def trusting(certificate: str) -> ssl.SSLContext:
    """Trust the system's certificates and, for this client alone, those in the named file."""
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if certificate:
        data = read_bytes(Path(certificate).expanduser(), MIB)
        pem = re.findall(rb"-----BEGIN CERTIFICATE-----[\s\w+/=]+-----END CERTIFICATE-----", data)
        try:
            context.load_verify_locations(cadata=b"\n".join(pem).decode() if pem else data)
        except (ssl.SSLError, ValueError) as error:
            raise Problem(BadCertificate(path=Path(certificate), detail=str(error))) from error
    return context


def keep_certificate(path: Path) -> Path:
    """Keep a copy, since the original usually lies in Downloads and is soon cleared away."""
    trusting(str(path))
    data = read_bytes(path, MIB)
    write_bytes(copy := data_directory() / "certificates" / digest(data)[:12] / path.name, data)
    return copy


def _is_exempt(url: httpx.URL, listed: str) -> bool:
    """Python reads the system's list of exceptions, but not the networks and addresses in `no_proxy`."""
    for entry in (one.strip().rpartition("://")[2].rstrip("/") for one in listed.split(",")):
        if entry in (url.host, f"{url.host}:{url.port or {'http': 80, 'https': 443}.get(url.scheme)}"):
            return True
        with suppress(ValueError):
            if ipaddress.ip_address(url.host) in ipaddress.ip_network(entry.strip("[]"), strict=False):
                return True
    return False


def proxy_for(address: str) -> str | None:
    """httpx would fail on a setting that it cannot use, even where that one is not needed."""
    from urllib.request import getproxies, proxy_bypass

    url, proxies = httpx.URL(address), getproxies()
    proxy = next(filter(None, map(proxies.get, (url.scheme, "all", "socks"))), None)
    if (
        not proxy
        or is_loopback(url.host)
        or proxy_bypass(url.netloc.decode())
        or _is_exempt(url, proxies.get("no", ""))
    ):
        return None
    # GNOME and Windows name no version of SOCKS, and Python takes Windows' for 4, which httpx lacks.
    return re.sub(r"^socks4?://", "socks5h://", proxy if "://" in proxy else f"http://{proxy}")


async def open_client(
    address: str, read_seconds: float | None = None, certificate: str = ""
) -> httpx.AsyncClient:
    local = is_loopback(httpx.URL(address).host)

    def build() -> httpx.AsyncClient:
        return httpx.AsyncClient(
            verify=trusting(certificate),
            trust_env=False,
            proxy=proxy_for(address),
            timeout=httpx.Timeout(read_seconds, connect=CONNECT_SECONDS),
            # llama.cpp closes the connection after a stream, and the next request on it would fail.
            limits=httpx.Limits(max_keepalive_connections=0) if local else httpx.Limits(),
        )

    try:
        # The first client imports half of the network stack.
        return await asyncio.to_thread(build)
    except (ValueError, ImportError) as error:  # A proxy of a kind that httpx cannot use.
        raise Problem(ServerDown(address=address, detail=str(error))) from error


def _is_about_certificate(error: BaseException | None) -> bool:
    """The system words the message, in its own language."""
    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error is not None


@contextmanager
def network_explained(address: str) -> Iterator[None]:
    try:
        yield
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
        kind = ServerCertificate if _is_about_certificate(error) else ServerDown
        raise Problem(kind(address=address, detail=str(error))) from error
    except httpx.TimeoutException as error:
        raise Passing(ServerSilent(address=address)) from error
    except httpx.HTTPError as error:
        raise Passing(ServerDropped(address=address, detail=str(error))) from error
