"""The disk image. PyInstaller has signed the app, with MACOS_SIGNING_IDENTITY or else ad hoc."""

import os
import platform
import shutil
import subprocess

from making.places import BUILD, DIST, FROZEN, VERSION

_NOTARY = {"--apple-id": "APPLE_ID", "--team-id": "APPLE_TEAM_ID", "--password": "APPLE_APP_PASSWORD"}


def _run(*command):
    # Not `check`, whose error would print the command with its password.
    if status := subprocess.run(command).returncode:
        raise SystemExit(f"{command[0]} {command[1]} exited with {status}.")


def finish():
    _run("codesign", "--verify", "--deep", "--strict", FROZEN)


def package():
    volume, image = BUILD / "volume", DIST / f"ustav-{VERSION}-macos-{platform.machine()}.dmg"
    shutil.rmtree(volume, ignore_errors=True)
    _run("ditto", FROZEN, volume / FROZEN.name)
    (volume / "Applications").symlink_to("/Applications")
    _run("hdiutil", "create", "-ov", "-volname", "Ustav", "-srcfolder", volume, "-format", "ULMO", image)
    if identity := os.environ.get("MACOS_SIGNING_IDENTITY"):
        _run("codesign", "--sign", identity, "--timestamp", image)
        if all(os.environ.get(variable) for variable in _NOTARY.values()):
            account = [
                word for option, variable in _NOTARY.items() for word in (option, os.environ[variable])
            ]
            _run("xcrun", "notarytool", "submit", image, *account, "--wait")
            _run("xcrun", "stapler", "staple", image)
    return [image]
