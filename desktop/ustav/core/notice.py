"""What the core has to tell a person, as a code with values. `ustav.wording` puts it into words."""

from dataclasses import dataclass, field
from enum import StrEnum, auto


class Code(StrEnum):
    """Chats store these by name, so a name is never changed or removed."""

    # Files
    FOLDER_GONE = auto()
    FILE_MISSING = auto()
    FILE_READ_ONLY = auto()
    FILE_NO_ACCESS = auto()
    FILE_FAILED = auto()
    FILE_NOT_TEXT = auto()
    FILE_TOO_LARGE = auto()
    FILE_CHANGED = auto()
    DISK_FULL = auto()
    NOT_A_FILE = auto()
    NOT_A_FOLDER = auto()
    BAD_PATH = auto()
    ENCODING_TOO_NARROW = auto()
    OUTSIDE_FOLDER = auto()
    IGNORED = auto()
    SECRET = auto()
    GIT_DIRECTORY = auto()
    DOCUMENT_DAMAGED = auto()
    DOCUMENT_LOCKED = auto()
    DOCUMENT_TOO_LARGE = auto()
    PICTURE_TOO_LARGE = auto()
    NO_VISION = auto()

    # Settings
    SETTINGS_SYNTAX = auto()
    SETTINGS_VALUE = auto()
    SETTINGS_DOUBLED_KEY = auto()
    SETTINGS_NEWER = auto()
    SETTINGS_NOT_EDITABLE = auto()
    NO_MODEL = auto()

    # Tool calls
    UNKNOWN_TOOL = auto()
    BAD_ARGUMENTS = auto()
    TEXT_NOT_FOUND = auto()
    TEXT_COUNT_DIFFERS = auto()
    NOTHING_TO_CHANGE = auto()
    PLAN_TWO_ACTIVE = auto()
    RULES_NOT_SEEN = auto()
    DENIED = auto()
    NOBODY_TO_ASK = auto()
    STOPPED = auto()
    TOOL_FORBIDDEN = auto()
    NOT_WHILE_PLANNING = auto()
    PLAN_NOT_PENDING = auto()
    BAD_SEARCH = auto()
    # Commands
    COMMAND_FORBIDDEN = auto()
    COMMAND_DENIED = auto()
    COMMAND_NOBODY_TO_ASK = auto()
    COMMAND_NOT_STARTED = auto()
    NO_SANDBOX = auto()
    CALL_DENIED = auto()
    CALL_NOBODY_TO_ASK = auto()
    # The web
    NO_NETWORK_IN_SANDBOX = auto()
    WEB_BAD_ADDRESS = auto()
    WEB_LINK_LOCAL = auto()
    WEB_UNREACHABLE = auto()
    WEB_TOO_SLOW = auto()
    WEB_TOO_LARGE = auto()
    WEB_REDIRECT_LOOP = auto()
    WEB_REFUSED = auto()
    WEB_NOT_TEXT = auto()
    WEB_RATE_LIMITED = auto()
    SEARCH_NO_ADDRESS = auto()
    SEARCH_BAD_KEY = auto()
    SEARCH_NO_JSON = auto()
    SEARCH_EMPTY = auto()
    # Skills and roles
    UNKNOWN_SKILL = auto()
    SKILL_NO_FILE = auto()
    SKILL_NO_DESCRIPTION = auto()
    SKILL_NO_TEXT = auto()
    SKILL_BAD_NAME = auto()
    SKILL_NAME_TAKEN = auto()
    SKILL_SHADOWED = auto()
    SKILL_UNSAFE_ARCHIVE = auto()
    SKILL_TOO_LARGE = auto()
    # Subagents
    UNKNOWN_ROLE = auto()
    UNKNOWN_TASK = auto()
    NOT_FOR_SUBAGENT = auto()
    NO_SUBAGENT_MODEL = auto()
    # MCP
    MCP_BAD_ENTRY = auto()
    MCP_BAD_JSON = auto()
    MCP_BAD_LINE = auto()
    MCP_NO_SECRET = auto()
    MCP_NO_PROGRAM = auto()
    MCP_SIGN_IN = auto()
    MCP_FAILED = auto()
    MCP_SILENT = auto()
    MCP_STILL_STARTING = auto()
    # Slash commands
    NEEDS_AGENT_MODE = auto()
    MEMORY_USAGE = auto()
    FACT_TOO_LONG = auto()
    # Undo
    UNDO_NOT_SAVED = auto()
    UNDO_CONFLICT = auto()
    UNDO_COPY_GONE = auto()
    UNDO_WOULD_LOSE = auto()
    NOTHING_TO_UNDO = auto()

    # The turn
    LOOPING = auto()
    TOO_MANY_STEPS = auto()
    ANSWER_CUT = auto()
    ANSWER_EMPTY = auto()
    ANSWER_REFUSED = auto()
    INTERRUPTED = auto()
    RULES_FILL_CONTEXT = auto()
    MESSAGE_FILLS_CONTEXT = auto()
    NOTHING_TO_COMPRESS = auto()
    INTERNAL = auto()
    # Stored chats
    STORE_DAMAGED = auto()
    STORE_NEWER = auto()
    STORE_FAILED = auto()
    CHAT_GONE = auto()
    CHAT_DAMAGED = auto()
    REQUEST_GONE = auto()

    # Model servers
    SERVER_DOWN = auto()
    SERVER_SILENT = auto()
    SERVER_DROPPED = auto()
    SERVER_BUSY = auto()
    SERVER_ERROR = auto()
    SERVER_CERTIFICATE = auto()
    SERVER_NOT_COMPATIBLE = auto()
    BAD_ADDRESS = auto()
    ADDRESS_WITH_PASSWORD = auto()
    BAD_KEY = auto()
    BAD_CERTIFICATE = auto()
    NO_FOLDER_ID = auto()
    KEY_NOT_ASCII = auto()
    NO_FUNDS = auto()
    REGION_REFUSED = auto()
    UNKNOWN_MODEL = auto()
    CONTEXT_FULL = auto()
    NO_TOOL_SUPPORT = auto()

    # The built-in model
    MODEL_FILE_MISSING = auto()
    MODEL_DAMAGED = auto()
    MODEL_NO_MEMORY = auto()
    MODEL_OLD_PROCESSOR = auto()
    MODEL_CRASHED = auto()
    DOWNLOAD_FAILED = auto()
    DOWNLOAD_NO_SPACE = auto()
    DOWNLOAD_DAMAGED = auto()

    # A rule's problems
    RULE_EMPTY = auto()
    RULE_LINK_OUTSIDE = auto()
    RULE_LINK_PRIVATE = auto()
    RULE_LINK_RENAMED = auto()
    RULE_BAD_FIELD = auto()
    RULE_BAD_HEADER = auto()
    RULE_MENDED_HEADER = auto()
    RULE_BAD_STRICTNESS = auto()
    RULE_EMPTY_PATTERN = auto()
    RULE_BAD_PATTERN = auto()
    RULE_BAD_CONDITION = auto()
    RULE_UNFINISHED_CONDITION = auto()
    RULE_CUT = auto()
    IMPORT_CUT = auto()
    IMPORT_SUSPECT = auto()
    RULE_BAD_NAME = auto()
    RULE_NAME_TAKEN = auto()
    RULE_CHANGED = auto()

    # Why a rule is not active
    OFF_BY_SWITCH = auto()
    OFF_BY_MARK = auto()
    OFF_BY_ID = auto()
    OFF_BY_BUDGET = auto()
    LOST_ITS_PLACE = auto()
    SAME_FILE = auto()
    SAME_TEXT = auto()

    # Why an active rule was sent, or was not
    SENT_ALWAYS = auto()
    SENT_WITH_MESSAGE = auto()
    SENT_AFTER_TOOLS = auto()
    SENT_FOR_FILE = auto()
    SENT_FOR_FOLDER = auto()
    UNUSED_IN_MODE = auto()
    CONDITION_FALSE = auto()
    NO_TOOL_YET = auto()
    NO_MATCHING_READ = auto()
    FOLDER_NOT_VISITED = auto()

    # Checks
    CHECK_UNKNOWN = auto()
    CHECK_MISPLACED = auto()
    CHECK_BAD_VALUE = auto()
    CHECK_UNFILLED = auto()
    CHECK_TOO_MANY = auto()
    CHECK_BAD_LANGUAGE = auto()
    CHECK_BAD_REGEX = auto()
    CHECK_PROTECTED = auto()
    CHECK_COMMAND = auto()
    CHECK_TEXT = auto()
    CHECK_REGEX = auto()
    CHECK_RAN_AWAY = auto()
    CHECK_TOO_MUCH = auto()
    BROKE_LANGUAGE = auto()
    BROKE_TOGETHER = auto()
    BROKE_TEXT = auto()
    CHECK_NOT_RELATIVE = auto()
    BROKE_COMMAND = auto()
    BROKE_NOT_RUN = auto()
    BROKE_PROTECTION = auto()

    # Other agents' rules
    OFF_BY_HEADER = auto()
    OFF_BY_FAMILY = auto()
    SENT_ON_REQUEST = auto()
    ONLY_LISTED = auto()

    # The doctor's findings
    DOUBLED_HEADER = auto()
    STRAY_HEADER = auto()
    DEAD_PATTERN = auto()
    DUPLICATE = auto()
    NEAR_DUPLICATE = auto()
    SHADOWED = auto()
    TOO_COSTLY = auto()
    MISSING_PATH = auto()
    INVISIBLE = auto()
    LOOKS_LIKE_KEY = auto()
    NOT_UTF8 = auto()
    UNKNOWN_ID = auto()
    VAGUE = auto()
    NO_FIX = auto()
    ADVICE_UNCLEAR = auto()


@dataclass(frozen=True)
class Notice:
    """`values` fill the sentence; `detail` is a library's or server's own text, shown on demand."""

    code: Code
    values: dict[str, str | int] = field(default_factory=dict, hash=False)
    detail: str = ""


def notice(code: Code, detail: str = "", **values: object) -> Notice:
    return Notice(code, {k: v if isinstance(v, int) else str(v) for k, v in values.items()}, detail)


class Problem(Exception):
    """An expected failure: bad input, or a fault outside the program."""

    def __init__(self, code: Code, detail: str = "", **values: object) -> None:
        self.notice = notice(code, detail, **values)
        self.code = code
        super().__init__(self.notice)

    @classmethod
    def of(cls, known: Notice) -> "Problem":
        return cls(known.code, known.detail, **known.values)
