"""This module says where Ustav keeps things."""

from pathlib import Path

from platformdirs import user_data_path


def config_path() -> Path:
    return Path.home() / ".ustav" / "config.yaml"


def data_directory() -> Path:
    return user_data_path("ustav", appauthor=False)


def models_directory() -> Path:
    return data_directory() / "models"


def outputs_directory() -> Path:
    return data_directory() / "outputs"


def extracts_directory() -> Path:
    return data_directory() / "extracts"


def pasted_directory() -> Path:
    return data_directory() / "pasted"


def logs_directory() -> Path:
    return data_directory() / "logs"
