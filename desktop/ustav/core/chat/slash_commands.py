"""These commands are typed into the chat. Any other message that starts with `/` is sent as it is."""

from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path

from msgspec import Struct

from ustav.core.checks.kinds.answer_language import LANGUAGE_NAMES
from ustav.core.notices.chat import MemoryUsage
from ustav.core.notices.notice import Problem
from ustav.core.request.modes import prompt
from ustav.core.rules.rule import Kind, Rule
from ustav.core.settings.memory import as_fact

NEW_DESCRIPTION = "KODA.md"


class Slash(StrEnum):
    DESCRIBE = "/kodamd"
    RULES = "/rules"
    TOOLS = "/tools"
    SKILLS = "/skills"
    SUBAGENTS = "/subagents"
    MEMORY = "/memory"
    COMPRESS = "/compress"
    UNDO = "/undo"
    NEW = "/new"
    HELP = "/help"


NEEDS_IDLE_CHAT = (Slash.COMPRESS, Slash.UNDO, Slash.NEW)
SPELLINGS = {**{command.value: command for command in Slash}, "/init": Slash.DESCRIBE}


class Typed(Struct, frozen=True):
    command: Slash
    rest: str = ""

    @property
    def fact(self) -> str:
        """Return what `/memory add` is to remember. It is empty for `show` and `refresh`."""
        word, text, *_ = *self.rest.split(maxsplit=1), "", ""
        if word.lower() == "add" and (fact := as_fact(text)):
            return fact
        if word.lower() not in ("", "show", "refresh") or text:
            raise Problem(MemoryUsage())
        return ""


def slash_command(text: str) -> Typed | None:
    word, rest, *_ = *text.strip().split(maxsplit=1), "", ""
    command = SPELLINGS.get(word.lower())
    takes_words = command in (Slash.DESCRIBE, Slash.MEMORY)
    return Typed(command, rest) if command and (takes_words or rest.lower() in ("", "list")) else None


def describing_task(typed: Typed, rules: Iterable[Rule], folder: Path, language: str) -> str:
    """A new KODA.md would silently take the place of the team's AGENTS.md."""
    files = (r.path for r in rules if r.kind is Kind.INSTRUCTIONS and r.active and r.path.parent == folder)
    if file := next(files, None):
        target = (
            f"Read {file.name} and update it with `replace`: keep all that people wrote in it, "
            "and add only what is missing."
        )
    else:
        target = f"Write it to {NEW_DESCRIPTION} in the first folder. If that file exists, keep what it says."
    task = prompt("describe").replace("{language}", LANGUAGE_NAMES[language]).replace("{target}", target)
    return f"{task}\n\nThe user's words: {typed.rest}" if typed.rest else task
