"""The licences of all that a build carries, in one file."""

import re
import sys
import sysconfig
import urllib.request
from pathlib import Path

from making.pins import carried_packages
from making.places import MADE

OPENING = """Third-party software in Ustav

Qt and PySide6 are used unmodified under the GNU Lesser General Public License, version 3, whose text is at
the end. They are separate files in the PySide6 folder of the program, and you may replace them with builds
of your own. Their source is at https://download.qt.io/official_releases/, and the notices of the code that
Qt holds are at https://doc.qt.io/qt-6/licenses-used-in-qt.html.

xllamacpp holds these. The terms of the MIT License are in its section below, and the Apache License is at the
end.
- llama.cpp: MIT License, copyright the ggml authors, https://github.com/ggml-org/llama.cpp
- llguidance: MIT License, copyright Microsoft Corporation, https://github.com/guidance-ai/llguidance
- cpp-httplib: MIT License, copyright Yuji Hirose, https://github.com/yhirose/cpp-httplib
- JSON for Modern C++: MIT License, copyright Niels Lohmann, https://github.com/nlohmann/json
- stb_image: public domain, by Sean Barrett, https://github.com/nothings/stb
- miniaudio: public domain, by David Reid, https://github.com/mackron/miniaudio
- BoringSSL: Apache License 2.0, copyright the BoringSSL authors and the OpenSSL Project,
  https://boringssl.googlesource.com/boringssl

The icons are Lucide's (ISC License, copyright the Lucide contributors and Cole Bemis,
https://lucide.dev/license).

The Russian dictionary in pymorphy3-dicts-ru is made from OpenCorpora's (https://opencorpora.org), and is used
unmodified under CC BY-SA 3.0 (https://creativecommons.org/licenses/by-sa/3.0/).
"""
_COMMON_LICENCES = {
    "LGPL-3": "https://www.gnu.org/licenses/lgpl-3.0.txt",
    "GPL-3": "https://www.gnu.org/licenses/gpl-3.0.txt",
    "Apache-2.0": "https://www.apache.org/licenses/LICENSE-2.0.txt",
}
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)


def _section(title, text):
    return f"\n{'=' * 78}\n{title}\n{'=' * 78}\n\n{text.strip()}\n"


def _of_package(package):
    about = package.metadata
    classified = (
        line.rpartition(":: ")[2] for line in about.get_all("Classifier", ()) if "License ::" in line
    )
    name = about.get("License-Expression") or ", ".join(classified) or about.get("License", "")
    files = (f for f in package.files or () if ".dist-info" in f.parts[0] and _LICENCE_FILE.search(str(f)))
    texts = (file.locate().read_text(encoding="utf-8", errors="replace") for file in files)
    return _section(f"{package.name} {package.version}", "\n\n".join((name, *texts)))


def _common_licence(name):
    """The wheels that it is for do not carry it."""
    if (local := Path("/usr/share/common-licenses", name)).exists():
        return local.read_text(encoding="utf-8")
    with urllib.request.urlopen(_COMMON_LICENCES[name], timeout=60) as reply:
        return reply.read().decode()


def write_notices():
    places = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix))
    python = next(file for place in places for file in place.glob("LICENSE*.txt"))
    sections = [
        OPENING,
        _section(f"Python {sys.version.split()[0]}", python.read_text(encoding="utf-8")),
        *map(_of_package, carried_packages()),
        *(_section(name, _common_licence(name)) for name in _COMMON_LICENCES),
    ]
    (MADE / "THIRD-PARTY.txt").write_text("".join(sections), encoding="utf-8")


def add_system_notices(notices, packages):
    """For the libraries that a Linux build took from those Debian packages."""
    with notices.open("a", encoding="utf-8") as file:
        for name in sorted(packages):
            file.write(_section(name, Path("/usr/share/doc", name, "copyright").read_text(encoding="utf-8")))
