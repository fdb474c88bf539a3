"""What PyInstaller would take along and Ustav does not use."""

import re
import sys
from pathlib import Path

from PyInstaller.depend.bindepend import get_imports

# Libraries import these if they can, and the development environment has them.
UNUSED_MODULES = [
    *("numpy", "tkinter", "PIL.ImageTk", "PIL.ImageQt", "PIL._avif", "PIL._imagingft", "readline", "curses"),
    *("setuptools", "pkg_resources", "pytest", "_pytest", "hypothesis", "mypy", "rich", "gguf", "requests"),
    *("PySide6.QtNetwork", "PySide6.QtDBus", "PySide6.QtOpenGL", "PySide6.QtTest"),
]
_PLUGINS = re.compile(
    r"platforms/(lib)?q(xcb|wayland|windows|cocoa|offscreen)\.|platformthemes/|wayland-shell-integration/libxdg"
    r"|wayland-decoration-client/|platforminputcontexts/lib(compose|ibus)|iconengines/"
    r"|imageformats/(lib)?q(svg|jpeg|gif|webp|tiff)\."
)
# Of a Linux system's own libraries: Python's, and the small ones that a desktop may lack. The rest have to
# be the user's, since graphics drivers and themes load them too.
_CARRIED = re.compile(
    r"lib(python|ssl|crypto|ffi|sqlite3|lzma|bz2|expat|uuid|mpdec|xcb-(cursor|icccm|image|keysyms|render-util|util))"
)


def package_files(directory, name):
    """As plain files, with those whose names start with a dot."""
    files = (path for path in directory.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return [(str(path), str(Path(name, path.parent.relative_to(directory)))) for path in files]


def microsoft_runtime():
    """The built-in model's process needs these and loads no Qt, whose wheel brings them."""
    import shiboken6

    return [(str(Path(shiboken6.__file__).with_name(name)), ".") for name in ("msvcp140.dll", "vcomp140.dll")]


def _is_from_the_system(source):
    return sys.platform == "linux" and bool(re.match(r"(/usr)?/lib(64)?/(?!python)", source))


def _wanted(target, source):
    if "PySide6" in target and "/plugins/" in target:
        return bool(_PLUGINS.search(target))
    if "PySide6" in target and "/translations/" in target:
        return target.endswith("qtbase_ru.qm")
    if _is_from_the_system(source):
        return bool(_CARRIED.match(Path(target).name))
    # Windows has these itself. A copy of the one that stands in for it under Wine must never ship.
    return not re.match(r"opengl32sw|icu(uc|dt)\d*\.dll|ucrtbase|api-ms-win", Path(target).name.lower())


def _qt_library(target):
    """Its name, if the file is one of Qt's libraries or a part of one."""
    found = re.search(r"(?:^|/)(?:lib)?Qt6?(\w+)\.(?:so\.6|dll|framework)|^Qt(\w+)$", target)
    return found and (found[1] or found[2])


def trimmed(binaries, datas):
    def kept(entries, wanted):
        return [entry for entry in entries if wanted(Path(entry[0]).as_posix(), entry[1])]

    binaries, datas = kept(binaries, _wanted), kept(datas, _wanted)
    needed, unread = set(), [source for target, source, _ in binaries if "PySide6" in target]
    libraries = {_qt_library(Path(source).as_posix()): source for source in unread}
    unread = [source for source in unread if not _qt_library(Path(source).as_posix())]
    while unread:
        names = {_qt_library(name) for name, _ in get_imports(unread.pop())} - needed - {None}
        needed |= names
        unread += (libraries[name] for name in names if name in libraries)

    def is_needed(target, _):
        return _qt_library(target) in (None, *needed)

    return kept(binaries, is_needed), kept(datas, is_needed)
