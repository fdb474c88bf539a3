"""The installer for Windows."""

import os
import shutil
import subprocess

from making.places import BUILD, DIST, FROZEN, INSTALLERS, MADE, VERSION

NUMBERS = (*map(int, VERSION.split(".")), 0)


def write_version():
    """What Explorer and the task manager show of the program."""
    from PyInstaller.utils.win32 import versioninfo as info

    names = {
        "FileDescription": "Ustav",
        "ProductName": "Ustav",
        "FileVersion": VERSION,
        "ProductVersion": VERSION,
    }
    table = info.StringTable("040904B0", [info.StringStruct(*pair) for pair in names.items()])
    kids = [info.StringFileInfo([table]), info.VarFileInfo([info.VarStruct("Translation", [1033, 1200])])]
    version = info.VSVersionInfo(info.FixedFileInfo(NUMBERS, NUMBERS), kids)
    (MADE / "version.txt").write_text(str(version), encoding="utf-8")


def finish():
    (FROZEN / "ustav-console.exe").replace(FROZEN / "ustav.com")
    (BUILD / "version.nsh").write_text(f'!define VERSION "{VERSION}"\n', encoding="ascii")


def package():
    path = os.pathsep.join([os.environ["PATH"], os.path.expandvars(r"%ProgramFiles(x86)%\NSIS")])
    if not (makensis := shutil.which("makensis", path=path)):
        raise SystemExit("NSIS is not installed.")
    subprocess.run([makensis, "-V2", "-INPUTCHARSET", "UTF8", INSTALLERS / "windows/ustav.nsi"], check=True)
    return [DIST / f"ustav-{VERSION}-windows-setup.exe"]
