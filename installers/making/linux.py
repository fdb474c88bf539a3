"""The .deb and the portable archive."""

import platform
import re
import shutil
import subprocess
import tarfile
from datetime import date

from making.notices import add_system_notices
from making.places import APP_ID, BUILD, DIST, FROZEN, INSTALLERS, MADE, PROJECT, VERSION

LIBRARIES = FROZEN / "_internal"


def _output(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout.strip()


def finish():
    # Only these: stripping breaks the libraries that a wheel's maker has patched.
    for pattern in ("libpython*", "stringzilla*.so", "*__mypyc*.so", "python3*/lib-dynload/*.so"):
        for path in LIBRARIES.glob(pattern):
            _output("strip", "--strip-debug", path)
    carried = [f"*-linux-gnu/{path.name}" for path in LIBRARIES.glob("lib*.so*") if not path.is_symlink()]
    owners = subprocess.run(["dpkg", "--search", *carried], capture_output=True, text=True).stdout
    add_system_notices(LIBRARIES / "THIRD-PARTY.txt", {line.split(":")[0] for line in owners.splitlines()})


def _filled(name, **values):
    return (INSTALLERS / "linux" / name).read_text(encoding="utf-8").format(version=VERSION, **values)


def _oldest_libc():
    """Return the newest glibc that any of the files asks for. It may be older than this system's."""
    told = _output(
        "objdump", "-p", FROZEN / "ustav", *(path for path in LIBRARIES.rglob("*.so*") if path.is_file())
    )
    return f"2.{max(map(int, re.findall(r'GLIBC_2[.]([0-9]+)', told)))}"


def package():
    root, architecture = BUILD / "deb", _output("dpkg", "--print-architecture")
    shutil.rmtree(root, ignore_errors=True)
    shutil.copytree(FROZEN, root / "opt/ustav", symlinks=True)
    size = _output("du", "-sk", root).split()[0]
    control = _filled("control", architecture=architecture, size=size, libc=_oldest_libc())
    files = {
        "DEBIAN/control": control.encode(),
        "usr/share/applications/ustav.desktop": (INSTALLERS / "linux/ustav.desktop").read_bytes(),
        f"usr/share/metainfo/{APP_ID}.metainfo.xml": _filled(
            "metainfo.xml", id=APP_ID, date=date.today()
        ).encode(),
        "usr/share/icons/hicolor/scalable/apps/ustav.svg": (PROJECT / "resources/icon.svg").read_bytes(),
        "usr/share/icons/hicolor/256x256/apps/ustav.png": (MADE / "ustav.png").read_bytes(),
        "usr/share/doc/ustav/copyright": (LIBRARIES / "THIRD-PARTY.txt").read_bytes(),
    }
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    (root / "usr/bin").mkdir()
    (root / "usr/bin/ustav").symlink_to("/opt/ustav/ustav")
    _output("chmod", "-R", "u+w,go-w,a+rX", root)
    deb = DIST / f"ustav_{VERSION}_{architecture}.deb"
    _output("dpkg-deb", "--root-owner-group", "-Zxz", "-z3", "--build", root, deb)

    def unowned(member):
        member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
        return member

    portable = DIST / f"ustav-{VERSION}-linux-{platform.machine()}.tar.xz"
    with tarfile.open(portable, "w:xz", preset=3) as archive:
        archive.add(root / "opt/ustav", "ustav", filter=unowned)
    return [deb, portable]
