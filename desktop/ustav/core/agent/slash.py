"""Commands typed into the chat. A message that starts with `/` and is none of them is sent as it is."""

from enum import StrEnum


class Slash(StrEnum):
    UNDO = "/undo"
    COMPRESS = "/compress"
    NEW = "/new"


def slash_command(text: str) -> Slash | None:
    return next((command for command in Slash if command == text.strip().lower()), None)
