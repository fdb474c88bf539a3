"""A model is downloaded from Hugging Face. A cancelled or broken download goes on where it stopped."""

from __future__ import annotations

import asyncio
import hashlib
import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from msgspec import Struct

from ustav.core.lazy_imports import httpx
from ustav.core.models import retries
from ustav.core.models.builtin.catalogue import Offer
from ustav.core.models.http import open_client
from ustav.core.notices.models import DownloadDamaged, DownloadFailed, DownloadNoSpace
from ustav.core.notices.notice import Problem
from ustav.core.workspace.files import MIB, explained

SILENCE_SECONDS = 60
# Left free for the system and the user's other programs.
SPARE_BYTES = 200 * MIB


class DownloadProgress(Struct, frozen=True):
    stage: Literal["fetching", "checking"]
    done: int
    total: int


Report = Callable[[DownloadProgress], None]


def _parts(offer: Offer) -> list[Path]:
    return list(offer.path.parent.glob(f"{offer.file}.*.part"))


def bytes_on_disk(offer: Offer) -> int:
    """Return how much of an unfinished download is kept."""
    with explained(offer.path):
        return sum(part.stat().st_size for part in _parts(offer))


async def download(offer: Offer, report: Report) -> None:
    # Hugging Face's own variable for a mirror.
    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
    try:
        async with await open_client(hub, read_seconds=SILENCE_SECONDS) as client:
            size, sha256 = await _describe(client, hub, offer)
            # The hash in the name keeps a part of a replaced file from being continued.
            part = offer.path.with_name(f"{offer.file}.{sha256[:16]}.part")
            with explained(offer.path):
                kept = await asyncio.to_thread(_make_room, offer, part, size)
                url = f"{hub}/{offer.repository}/resolve/main/{offer.file}"
                await _fetch_patiently(client, url, part, kept, size, report)
                await _verify(part, size, sha256, report)
                await asyncio.to_thread(part.replace, offer.path)
    except httpx.HTTPError as error:
        raise Problem(DownloadFailed(address=hub, detail=str(error) or type(error).__name__)) from error


async def _describe(client: httpx.AsyncClient, hub: str, offer: Offer) -> tuple[int, str]:
    response = await client.get(f"{hub}/api/models/{offer.repository}/tree/main", follow_redirects=True)
    response.raise_for_status()
    try:
        (stored,) = (entry["lfs"] for entry in response.json() if entry["path"] == offer.file)
        if not re.fullmatch(r"[0-9a-f]{64}", stored["oid"]):
            raise ValueError("not a SHA-256")
        return int(stored["size"]), stored["oid"]
    except (ValueError, TypeError, KeyError) as error:
        raise Problem(DownloadFailed(address=hub, detail=f"{offer.file} is not listed")) from error


def _make_room(offer: Offer, part: Path, size: int) -> int:
    part.parent.mkdir(parents=True, exist_ok=True)
    for other in _parts(offer):
        if other != part:
            other.unlink()
    kept = bytes_on_disk(offer)
    needed, free = size - kept + SPARE_BYTES, shutil.disk_usage(part.parent).free
    if kept < size and free < needed:
        raise Problem(DownloadNoSpace(path=part.parent, needed_bytes=needed, free_bytes=free))
    return kept


async def _fetch_patiently(
    client: httpx.AsyncClient, url: str, part: Path, kept: int, size: int, report: Report
) -> None:
    """A broken connection is made again, until several tries in a row have brought nothing new."""
    pauses, furthest = iter(retries.PAUSES), kept
    while kept < size:
        try:
            await _fetch(client, url, part, kept, size, report)
            return
        except httpx.TransportError:
            if (
                kept := await asyncio.to_thread(lambda: part.stat().st_size if part.exists() else 0)
            ) > furthest:
                pauses, furthest = iter(retries.PAUSES), kept
            if (pause := next(pauses, None)) is None:
                raise
            await asyncio.sleep(pause)


async def _fetch(
    client: httpx.AsyncClient, url: str, part: Path, done: int, size: int, report: Report
) -> None:
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={done}-"} if done else {})
    async with client.stream("GET", url, headers=headers, follow_redirects=True) as response:
        response.raise_for_status()
        if response.status_code != httpx.codes.PARTIAL_CONTENT:
            done = 0
        with await asyncio.to_thread(part.open, "ab" if done else "wb") as file:
            report(DownloadProgress("fetching", done, size))
            async for chunk in response.aiter_bytes():
                done += await asyncio.to_thread(file.write, chunk)
                report(DownloadProgress("fetching", done, size))
                if done > size:
                    return
    if done < size:
        raise httpx.ReadError("the file ended early")


async def _verify(part: Path, size: int, sha256: str, report: Report) -> None:
    hashed, done = hashlib.sha256(), 0
    with await asyncio.to_thread(part.open, "rb") as file:
        while block := await asyncio.to_thread(file.read, 16 * MIB):
            await asyncio.to_thread(hashed.update, block)
            done += len(block)
            report(DownloadProgress("checking", done, size))
    if hashed.hexdigest() != sha256:
        await asyncio.to_thread(part.unlink)
        raise Problem(DownloadDamaged())
