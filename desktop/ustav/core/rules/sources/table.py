"""This table lists where rules come from, in the order of the system message."""

from dataclasses import replace
from typing import Any

from msgspec import Struct

from ustav.core.rules.rule import Block, Kind, Rule
from ustav.core.rules.sources.styles import ALWAYS, ON_REQUEST, PATTERN, Style

KODARULES = ".kodarules"
RULES_DIRECTORY = ".veai/rules"
RULE_SET_ENDING = ".ustav-rules"
SWITCHES_FILE = ".veai/settings.json"
INSTRUCTION_NAMES = ("AGENTS.override.md", "KODA.md", "AGENTS.md", "agents.md", "AGENT.md")
# Other agents' instruction files, the last candidates in a directory. Only these may import files.
FOREIGN_INSTRUCTIONS = {"GEMINI.md": "gemini", "CLAUDE.md": "claude"}
FAMILIES = {
    "cursor": "Cursor",
    "copilot": "GitHub Copilot",
    "claude": "Claude Code",
    "cline": "Cline",
    "windsurf": "Windsurf",
    "continue": "Continue",
    "kiro": "Kiro",
    "gigacode": "GigaCode",
    "roo": "Roo Code",
    "sourcecraft": "SourceCraft",
    "junie": "Junie",
    "gemini": "Gemini",
}
# The name that most other agents read too.
NEW_INSTRUCTIONS_NAME = "AGENTS.md"


class Source(Struct, frozen=True):
    """`directory` is below each opened folder for `project` rules, and below the home for the others.

    Of several `names`, the first that exists is used. With none, all files with those `endings` are.
    """

    kind: Kind
    block: Block
    prefix: str
    directory: str = ""
    names: tuple[str, ...] = ()
    off_with_zero_budget: bool = False
    family: str = ""
    style: Style | None = None
    endings: tuple[str, ...] = (".md",)
    deep: bool = True
    skipped: tuple[str, ...] = ()
    # Its agent also looks for this directory in subfolders.
    nested: bool = False


def _files(family: str, directory: str, style: Style, prefix: str = "project", **more: Any) -> Source:
    return Source(Kind.FOREIGN_FILE, Block.IMPORTANT, prefix, directory, family=family, style=style, **more)


def _plain(family: str, directory: str, name: str) -> Source:
    return Source(Kind.PLAIN_FILE, Block.IMPORTANT, "project", directory, (name,), family=family)


_BY_PATHS, _GIGACODE = Style("paths"), Style(switch="apply")
_CONTINUE = Style("globs", "alwaysApply", {True: ALWAYS, False: PATTERN}, expressions="regex")
_CURSOR = replace(_CONTINUE, otherwise=ON_REQUEST, listed=False, unquoted=True, expressions="")
_CLINE = Style("paths", empty_is_never=True)
_WINDSURF = Style(
    "globs",
    "trigger",
    {"always_on": ALWAYS, "glob": PATTERN, "model_decision": ON_REQUEST, "manual": ON_REQUEST},
    listed=False,
    unquoted=True,
)
_KIRO = Style(
    "fileMatchPattern",
    "inclusion",
    {"always": ALWAYS, "fileMatch": PATTERN, "manual": ON_REQUEST, "auto": ON_REQUEST},
    implied=ALWAYS,
)
_COPILOT = Style("applyTo", otherwise=ON_REQUEST, listed=False, excluded="excludeAgent")

SOURCES = (
    Source(Kind.KODARULES, Block.IMPORTANT, "project", names=(KODARULES,)),
    Source(Kind.CONFIG, Block.IMPORTANT, "config"),
    Source(Kind.FOREIGN_CONFIG, Block.IMPORTANT, "koda", ".koda", ("config.yaml",)),
    Source(Kind.RULE_FILE, Block.IMPORTANT, "global", RULES_DIRECTORY),
    Source(Kind.RULE_FILE, Block.IMPORTANT, "project", RULES_DIRECTORY),
    _files("cursor", ".cursor/rules", _CURSOR, endings=(".mdc",), nested=True),
    _plain("cursor", "", ".cursorrules"),
    _plain("copilot", ".github", "copilot-instructions.md"),
    _files("copilot", ".github/instructions", _COPILOT, endings=(".instructions.md",)),
    _files("claude", ".claude/rules", _BY_PATHS, "user"),
    _files("claude", ".claude/rules", _BY_PATHS, nested=True),
    _files("cline", "Documents/Cline/Rules", _CLINE, "user", endings=(".md", ".txt")),
    _files("cline", "", _CLINE, names=(".clinerules",)),
    _files("cline", ".clinerules", _CLINE, endings=(".md", ".txt"), skipped=("workflows", "hooks", "skills")),
    _files("cline", ".cline/rules", _CLINE, endings=(".md", ".txt")),
    _files("windsurf", ".windsurf/rules", _WINDSURF, deep=False, nested=True),
    _files("windsurf", ".devin/rules", _WINDSURF, deep=False),
    _plain("windsurf", "", ".windsurfrules"),
    _files("continue", ".continue/rules", _CONTINUE, "user"),
    _files("continue", ".continue/rules", _CONTINUE),
    _files("kiro", ".kiro/steering", _KIRO, "user", deep=False),
    _files("kiro", ".kiro/steering", _KIRO, deep=False),
    _files("gigacode", ".gigacode/rules", _GIGACODE, "user", deep=False),
    _files("gigacode", ".gigacode/rules", _GIGACODE, deep=False),
    _files("roo", ".roo/rules", Style()),
    _files("sourcecraft", ".codeassistant/rules", Style()),
    _plain("junie", ".junie", "guidelines.md"),
    Source(Kind.PLAIN_FILE, Block.USER, "user", "Documents/Kodik", ("agents.md", "AGENTS.md"), True),
    Source(Kind.PLAIN_FILE, Block.USER, "user", ".claude", ("CLAUDE.md",)),
    Source(Kind.PLAIN_FILE, Block.USER, "user", ".kodacli", ("KODA.md",)),
    INSTRUCTIONS := Source(Kind.INSTRUCTIONS, Block.PROJECT, "project", "", INSTRUCTION_NAMES, True),
    Source(Kind.PLAIN_FILE, Block.PROJECT, "project", "", ("CLAUDE.md",), True),
    Source(Kind.PLAIN_FILE, Block.PROJECT, "project", ".claude", ("CLAUDE.md",), True),
    Source(Kind.PLAIN_FILE, Block.PROJECT, "project", "", ("CLAUDE.local.md",), True),
)
NESTED_SOURCES = tuple(source for source in SOURCES if source.nested)


def style_of(rule: Rule) -> Style | None:
    styles = (source.style for source in SOURCES if (source.kind, source.family) == (rule.kind, rule.family))
    return next(styles, None)
