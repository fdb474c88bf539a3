"""Pictures from the clipboard become files, so that they are attached like any other."""

import time
from contextlib import suppress
from pathlib import Path

from ustav.core.workspace.files import digest, write_bytes
from ustav.core.workspace.places import pasted_directory

# A chat keeps its own copy of a picture once it is sent; this one serves only the draft.
KEPT_SECONDS = 30 * 24 * 3600


def save_pasted(png: bytes) -> Path:
    path = pasted_directory() / f"image-{digest(png)[:8]}.png"
    write_bytes(path, png)
    with suppress(OSError):
        for old in pasted_directory().iterdir():
            if old.stat().st_mtime < time.time() - KEPT_SECONDS:
                old.unlink()
    return path
