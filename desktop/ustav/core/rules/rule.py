"""Every rule has this one model, whatever its source."""

import dataclasses
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from functools import cached_property
from pathlib import Path

from msgspec import Struct, field

from ustav.core.checks.check import Checks
from ustav.core.notices.notice import Notice

DISABLED_MARK = "# [DISABLED]"

RuleKey = tuple[Path | None, str]


class Trigger(StrEnum):
    ALWAYS = "always"
    EACH_MESSAGE = "each-message"
    EACH_TOOL_CALL = "each-tool-call"
    PATTERN = "pattern"
    FOLDER = "folder"
    ON_REQUEST = "on-request"


class State(StrEnum):
    ACTIVE = "active"
    DISABLED = "disabled"
    SHADOWED = "shadowed"
    INVALID = "invalid"


class Block(StrEnum):
    IMPORTANT = "important_rules"
    USER = "user_context"
    PROJECT = "project_context"


class Kind(StrEnum):
    """The kind says how a rule is stored, which decides how it is read, switched and edited."""

    KODARULES = auto()
    CONFIG = auto()
    FOREIGN_CONFIG = auto()
    RULE_FILE = auto()
    # Another agent's rule file, with a header in that agent's style.
    FOREIGN_FILE = auto()
    PLAIN_FILE = auto()
    INSTRUCTIONS = auto()
    # Not a rule: a settings file with a fault, listed so that its problem is seen.
    BROKEN_SETTINGS = auto()


def estimate_tokens(text: str) -> int:
    """Count four bytes of UTF-8 as a token. Each model has a tokenizer of its own, so this is approximate."""
    return -(-len(text.encode(errors="replace")) // 4)


def _without_comments(text: str) -> str:
    """Claude Code keeps a comment on lines of its own from the model, except in a block of code."""
    kept, is_code, is_comment = [], False, False
    for line in text.split("\n"):
        is_code ^= not is_comment and line.lstrip().startswith(("```", "~~~"))
        if is_comment or (not is_code and line.lstrip().startswith("<!--")):
            _, end, rest = line.partition("-->")
            is_comment = not end
            kept += [rest] * bool(rest.strip())
        else:
            kept.append(line)
    return text if is_comment else "\n".join(kept)


class RuleRef(Struct, frozen=True, omit_defaults=True):
    """This is how a chat names a rule, which may since have been changed or deleted."""

    id: str = field(name="id")
    title: str = field(name="title")
    folder: Path | None = field(default=None, name="folder")

    @property
    def key(self) -> RuleKey:
        return self.folder, self.id


@dataclass(frozen=True)
class Rule:
    id: str
    title: str
    kind: Kind
    block: Block
    path: Path
    # The opened folder that the rule belongs to, and the subtree that it governs. None: all of them.
    folder: Path | None = None
    directory: Path | None = None
    text: str = ""
    trigger: Trigger = Trigger.ALWAYS
    patterns: tuple[str, ...] = ()
    condition: str = ""
    state: State = State.ACTIVE
    reason: Notice | None = None
    problems: tuple[Notice, ...] = ()
    # How many lines fit the byte budget, if not all do.
    kept_lines: int | None = None
    # What the rule was read from, by which an outside change is noticed: a file, or an item of a list.
    real_path: Path | None = None
    digest: str = ""
    entry: object = dataclasses.field(default=None, hash=False)
    checks: Checks = ()
    # The other agent whose rule this is, and what tells the model when to read one that is on request.
    family: str = ""
    description: str = ""
    # It is for files whose text matches one of these.
    expressions: tuple[str, ...] = ()
    # It belongs to a folder above or below the opened one, and its patterns were rewritten for that.
    is_rebased: bool = False
    # Ustav exported it from the rule with this ID, and nobody has changed it since.
    exported_from: str = ""

    @property
    def key(self) -> RuleKey:
        """IDs repeat from folder to folder; this does not."""
        return self.folder, self.id

    @cached_property
    def ref(self) -> RuleRef:
        return RuleRef(self.id, self.title, self.folder)

    @property
    def active(self) -> bool:
        return self.state is State.ACTIVE

    @property
    def enforced(self) -> bool:
        return self.active and bool(self.checks)

    @property
    def sent_text(self) -> str:
        text = self.text if self.kept_lines is None else "\n".join(self.text.split("\n")[: self.kept_lines])
        is_claudes = self.family == "claude" or self.path.name.startswith("CLAUDE.")
        return _without_comments(text) if is_claudes and "<!--" in text else text

    @cached_property
    def tokens(self) -> int:
        return estimate_tokens(self.sent_text.strip())

    def governs(self, path: Path) -> bool:
        return self.directory is None or path.is_relative_to(self.directory)

    def put_aside(self, state: State, reason: Notice) -> "Rule":
        return replace(self, state=state, reason=reason)

    def invalid(self, problem: Notice) -> "Rule":
        return replace(self, state=State.INVALID, reason=problem, problems=(*self.problems, problem))
