# The one PyInstaller spec. Run it through build.py, which makes the icons and notices that it takes.
import os
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

sys.path.insert(0, SPECPATH)
from making import trimming
from making.places import APP_ID, MADE, PROJECT, VERSION

analysis = Analysis(
    [str(PROJECT / "desktop/ustav/__main__.py")],
    pathex=[str(PROJECT / "desktop")],
    binaries=trimming.microsoft_runtime() if sys.platform == "win32" else [],
    hiddenimports=["httpx", "httpx_sse", "psutil", "truststore", "ustav.ui.printing", *collect_submodules("ddgs.engines"), *collect_submodules("ustav.core")],
    datas=[
        *trimming.package_files(PROJECT / "resources", "ustav_resources"),
        *trimming.package_files(PROJECT / "docs/guide", "ustav_guide"),
        (str(MADE / "THIRD-PARTY.txt"), "."),
        *collect_data_files("anyascii", include_py_files=True),
        *collect_data_files("lucide", include_py_files=True),
        *copy_metadata("mcp"),
    ],
    excludes=trimming.UNUSED_MODULES,
)
binaries, datas = trimming.trimmed(analysis.binaries, analysis.datas)
archive = PYZ(analysis.pure)


def program(name, console):
    return EXE(
        archive,
        analysis.scripts,
        exclude_binaries=True,
        name=name,
        console=console,
        icon=str(MADE / "ustav.ico") if sys.platform == "win32" else None,
        version=str(MADE / "version.txt") if sys.platform == "win32" else None,
        codesign_identity=os.environ.get("MACOS_SIGNING_IDENTITY") or None,
        entitlements_file=str(Path(SPECPATH, "macos/entitlements.plist")),
    )


programs = [program("ustav", console=sys.platform == "linux")]
if sys.platform == "win32":
    # It becomes ustav.com, which a terminal prefers to ustav.exe: only a console program can print there.
    programs.append(program("ustav-console", console=True))
folder = COLLECT(*programs, binaries, datas, name="ustav")

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Ustav.app",
        icon=str(MADE / "ustav.icns"),
        bundle_identifier=APP_ID,
        version=VERSION,
        info_plist={
            "CFBundleVersion": VERSION,
            "CFBundleLocalizations": ["en", "ru"],
            "LSMinimumSystemVersion": "13.3",
            "LSApplicationCategoryType": "public.app-category.productivity",
        },
    )
