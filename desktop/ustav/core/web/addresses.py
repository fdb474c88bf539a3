"""This module decides which web addresses may be fetched, and which deserve a warning. It never connects."""

from __future__ import annotations

import ipaddress
import re
import socket
from typing import Literal

from ustav.core.lazy_imports import httpx
from ustav.core.notices.notice import Problem
from ustav.core.notices.web import WebBadAddress, WebLinkLocal

Reach = Literal["public", "private", "link-local"]
MAX_ADDRESS_LENGTH = 4000
# Many VPN clients answer every name with an address from this range.
_VPN_PLACEHOLDERS = ipaddress.ip_network("198.18.0.0/15")
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_LOCAL_ENDINGS = (".localhost", ".local", ".internal", ".lan", ".home.arpa")


def web_address(typed: str) -> httpx.URL:
    bad = Problem(WebBadAddress(address=typed[:200]))
    try:
        url = httpx.URL(typed.strip())
        usable = url.scheme in ("http", "https") and re.fullmatch(rb"[\w.:-]+", url.raw_host) and url.host
    except (httpx.InvalidURL, ValueError) as error:
        raise bad from error
    # `trusted.example@other.example` reads as one host and leads to another.
    if not usable or not 0 < (url.port or 1) < 1 << 16 or url.userinfo or len(typed) > MAX_ADDRESS_LENGTH:
        raise bad
    if reach_of(url.host) == "link-local":
        raise Problem(WebLinkLocal(address=url.host))
    return url.copy_with(fragment=None)


def as_raw_file(url: httpx.URL) -> httpx.URL:
    """GitHub's page about a file is mostly menus."""
    found = re.fullmatch(r"(/[^/]+/[^/]+)/blob(/[^?]+)(\?.*)?", url.raw_path.decode())
    if found and url.host in ("github.com", "www.github.com"):
        return httpx.URL(f"https://raw.githubusercontent.com{found[1]}{found[2]}")
    return url


def party_of(url: httpx.URL) -> str:
    """Return the host as it is sent: a name in other letters could pass for a well-known one."""
    return url.netloc.decode()


def reach_of(host: str) -> Reach:
    """The reach of a name is judged only as far as its spelling tells."""
    host = host.lower().rstrip(".").partition("%")[0]
    try:
        # The system also takes `2130706433` and `0x7f.1` for addresses.
        address = ipaddress.ip_address(host if ":" in host else socket.inet_aton(host))
    except (OSError, ValueError):
        return "private" if "." not in host or host.endswith(_LOCAL_ENDINGS) else "public"
    if isinstance(address, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    if address.is_link_local:
        return "link-local"
    return "public" if address.is_global or address in _VPN_PLACEHOLDERS else "private"
