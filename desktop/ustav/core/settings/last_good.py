"""A copy of the last config.yaml that could be read, for a window that starts while it is broken."""

from contextlib import suppress
from pathlib import Path

from ustav.core.notice import Problem
from ustav.core.settings.loading import load_settings
from ustav.core.settings.places import config_path, data_directory
from ustav.core.settings.schema import Settings
from ustav.core.workspace.files import read_if_present, write_bytes


def _path() -> Path:
    return data_directory() / "last-good-config.yaml"


def load_and_keep() -> Settings:
    data = read_if_present(config_path())
    settings = load_settings(config_path())
    with suppress(Problem):
        # Only what was just parsed is kept, not what was saved a moment later.
        if (data or b"") != (read_if_present(_path()) or b"") and data == read_if_present(config_path()):
            write_bytes(_path(), data or b"")
    return settings


def last_good() -> Settings:
    with suppress(Problem):
        return load_settings(_path())
    return Settings()
