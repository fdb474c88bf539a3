"""A file that takes another's place keeps what the system knew of that one: owner, rights, tags and birth."""

import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

# Elsewhere no file is only a stand-in for one in the cloud, and a look at each would slow a search.
HAS_CLOUD_FILES = sys.platform in ("win32", "darwin")
# These are Windows' OFFLINE, RECALL_ON_OPEN and RECALL_ON_DATA_ACCESS, and macOS's SF_DATALESS.
_RECALLED, _DATALESS = 0x1000 | 0x40000 | 0x400000, 0x40000000
_COPYFILE_ACL_AND_XATTR = 0b101
_IGNORE_MERGE_ERRORS = 0b110


def is_in_the_cloud(path: str) -> bool:
    """Reading such a file of OneDrive or iCloud downloads it."""
    if not HAS_CLOUD_FILES:
        return False
    with suppress(OSError):
        status = os.lstat(path)
        return bool(
            getattr(status, "st_file_attributes", 0) & _RECALLED or getattr(status, "st_flags", 0) & _DATALESS
        )
    return False


def take_attributes(target: Path, old: os.stat_result, spare: Path) -> None:
    # Some disks, such as memory sticks and network shares, have none of these.
    with suppress(OSError):
        if sys.platform != "win32":
            os.chown(spare, old.st_uid, old.st_gid)
    with suppress(OSError):
        shutil.copystat(target, spare)
        if sys.platform == "darwin":
            import ctypes

            ctypes.CDLL(None).copyfile(bytes(target), bytes(spare), None, _COPYFILE_ACL_AND_XATTR)
            os.utime(spare, (old.st_birthtime,) * 2)  # A date before a file's birth moves its birth.
        os.utime(spare)


def swap_in(spare: Path, target: Path) -> None:
    """On Windows a rename would lose the old file's rights and date of creation."""
    if sys.platform == "win32":
        import ctypes

        if ctypes.WinDLL("kernel32").ReplaceFileW(
            str(target), str(spare), None, _IGNORE_MERGE_ERRORS, None, None
        ):
            return
    # Whatever kept Windows from it, the spare is still there under its own name.
    spare.replace(target)
