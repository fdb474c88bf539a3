"""Freezes Ustav, proves the result, and writes this system's installers to dist/.

.ci/install && uv run --no-sync python installers/build.py
"""

import argparse
import shutil
import sys

import PyInstaller.__main__

from checks.frozen import check_frozen
from making import linux, macos, windows
from making.icons import make_icons
from making.notices import write_notices
from making.pins import require_pinned
from making.places import BUILD, DIST, INSTALLERS, MADE, PROGRAM

MAX_BYTES = 125_000_000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-package", action="store_true", help="stop at the proved folder in build/")
    arguments = parser.parse_args()
    system = {"linux": linux, "darwin": macos, "win32": windows}[sys.platform]
    require_pinned()
    shutil.rmtree(BUILD, ignore_errors=True)
    MADE.mkdir(parents=True)
    DIST.mkdir(exist_ok=True)
    make_icons()
    write_notices()
    if system is windows:
        windows.write_version()
    places = ["--distpath", str(BUILD), "--workpath", str(BUILD / "work")]
    PyInstaller.__main__.run([str(INSTALLERS / "ustav.spec"), "--noconfirm", "--log-level", "WARN", *places])
    system.finish()
    check_frozen(PROGRAM)
    for made in () if arguments.no_package else system.package():
        print(f"{made.name}: {(size := made.stat().st_size) / 1e6:.0f} MB")
        if size > MAX_BYTES:
            raise SystemExit(f"It is over {MAX_BYTES / 1e6:.0f} MB.")


if __name__ == "__main__":
    main()
