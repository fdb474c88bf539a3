"""Where rules come from, in the order of the system message."""

from dataclasses import dataclass

from ustav.core.rules.rule import Block, Kind

KODARULES = ".kodarules"
RULES_DIRECTORY = ".veai/rules"
SWITCHES_FILE = ".veai/settings.json"
INSTRUCTION_NAMES = ("AGENTS.override.md", "KODA.md", "AGENTS.md", "agents.md", "AGENT.md")
# The name that most other agents read too.
NEW_INSTRUCTIONS_NAME = "AGENTS.md"


@dataclass(frozen=True)
class Source:
    """`directory` is below each opened folder for `project` rules, and below the home for the others.

    Of several `names`, the first that exists is used.
    """

    kind: Kind
    block: Block
    prefix: str
    directory: str = ""
    names: tuple[str, ...] = ()
    off_with_zero_budget: bool = False


SOURCES = (
    Source(Kind.KODARULES, Block.IMPORTANT, "project", names=(KODARULES,)),
    Source(Kind.CONFIG, Block.IMPORTANT, "config"),
    Source(Kind.FOREIGN_CONFIG, Block.IMPORTANT, "koda", ".koda", ("config.yaml",)),
    Source(Kind.RULE_FILE, Block.IMPORTANT, "global", RULES_DIRECTORY),
    Source(Kind.RULE_FILE, Block.IMPORTANT, "project", RULES_DIRECTORY),
    Source(Kind.PLAIN_FILE, Block.USER, "user", "Documents/Kodik", ("agents.md", "AGENTS.md"), True),
    Source(Kind.PLAIN_FILE, Block.USER, "user", ".claude", ("CLAUDE.md",)),
    Source(Kind.PLAIN_FILE, Block.USER, "user", ".kodacli", ("KODA.md",)),
    INSTRUCTIONS := Source(Kind.INSTRUCTIONS, Block.PROJECT, "project", "", INSTRUCTION_NAMES, True),
    Source(Kind.PLAIN_FILE, Block.PROJECT, "project", "", ("CLAUDE.md",), True),
    Source(Kind.PLAIN_FILE, Block.PROJECT, "project", ".claude", ("CLAUDE.md",), True),
    Source(Kind.PLAIN_FILE, Block.PROJECT, "project", "", ("CLAUDE.local.md",), True),
)
