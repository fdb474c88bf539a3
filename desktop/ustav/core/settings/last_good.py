"""The last config.yaml that could be read is kept in UTF-8, for a window that starts while it is broken."""

from contextlib import suppress
from pathlib import Path

from ustav.core.notices.notice import Problem
from ustav.core.settings.reader import MAX_SETTINGS_BYTES, load_settings, parse_settings
from ustav.core.settings.schema import Settings
from ustav.core.workspace.files import PRIVATE, read_if_present, write_bytes
from ustav.core.workspace.places import config_path, data_directory
from ustav.core.workspace.text import decode, with_lf


def _path() -> Path:
    return data_directory() / "last-good-config.yaml"


def load_and_keep() -> Settings:
    path, kept = config_path(), b""
    data = read_if_present(path, MAX_SETTINGS_BYTES) or b""
    with suppress(Problem):
        kept = read_if_present(_path()) or b""
    text = decode(data, path).exact
    settings = parse_settings(with_lf(text), path)
    if text.encode() != kept:
        with suppress(Problem):
            write_bytes(_path(), text.encode(), PRIVATE)
    return settings


def last_good() -> Settings:
    with suppress(Problem):
        return load_settings(_path())
    return Settings()
