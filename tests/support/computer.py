"""A user's computer in a temporary directory: a home and a project folder."""

import ctypes
import os
import time
from contextlib import suppress

import psutil
import pytest
import yaml


class Computer:
    def __init__(self, base):
        self.base = base.resolve()
        self.home, self.folder = self.base / "дом", self.base / "мой проект"
        self.config = self.home / ".ustav" / "config.yaml"
        self.home.mkdir(parents=True)
        self.folder.mkdir()

    @property
    def environment(self):
        """What makes a process, on any system, live in this home and have no keychain."""
        home = str(self.home)
        return {
            "HOME": home,
            "USERPROFILE": home,
            "XDG_DATA_HOME": os.fspath(self.home / "data"),
            "XDG_CONFIG_HOME": os.fspath(self.home / "config"),
            "WIN_PD_OVERRIDE_LOCAL_APPDATA": os.fspath(self.home / "data"),
            "WIN_PD_OVERRIDE_PERSONAL": os.fspath(self.home / "Documents"),
            "PYTHON_KEYRING_BACKEND": "keyring.backends.null.Keyring",
            "LANGUAGE": "en",
            # A closed port on loopback, so that no test can reach the real hub by accident.
            "HF_ENDPOINT": "http://127.0.0.1:9",
        }

    def __truediv__(self, name):
        return self.home / name[2:] if name.startswith("~/") else self.folder / name

    def save(self, files):
        for name, content in files.items():
            (self / name).parent.mkdir(parents=True, exist_ok=True)
            (self / name).write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, name):
        return (self / name).read_bytes().decode()

    def configure(self, server=None, model=None, **settings):
        settings = {"language": "en", **settings}
        if server:
            entry = {
                "name": "Fake",
                "provider": "openai-compatible",
                "model": "fake-1",
                "apiBase": server.address,
            }
            settings["models"] = [entry | (model or {}), *settings.get("models", [])]
        self.save({"~/.ustav/config.yaml": yaml.safe_dump(settings, allow_unicode=True, sort_keys=False)})

    @property
    def settings(self):
        return yaml.safe_load(self.config.read_bytes())

    def contents(self):
        """All that is in the folder, to compare with a later state."""

        def state(path):
            if path.is_symlink():
                return path.readlink()
            return path.is_file() and path.read_bytes(), path.stat().st_mode

        return {path.relative_to(self.folder).as_posix(): state(path) for path in self.folder.rglob("*")}


def link(path, target):
    """Windows lets few users make one, and Wine only pretends to."""
    with suppress(OSError):
        path.symlink_to(target)
    if os.name == "nt" and not path.is_symlink():
        pytest.skip("links cannot be made here")


def not_under_wine(reason):
    under_wine = os.name == "nt" and hasattr(ctypes.windll.ntdll, "wine_get_version")
    return pytest.mark.skipif(under_wine, reason=reason)


def has_ended(pid, seconds=5):
    deadline = time.monotonic() + seconds
    with suppress(psutil.NoSuchProcess):
        while psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.01)
    return True


needs_bash = pytest.mark.skipif(os.name == "nt", reason="the commands are written for bash")
needs_certificates = not_under_wine("Wine cannot check a certificate against a root of one's own")
