"""What the model is told when a call fails: what happened, and what to do next."""

from pathlib import Path

from ustav.core.notice import Code, Notice
from ustav.core.tools.results import Refusal, ToolResult

NOT_CHANGED = "File was not changed"
MAX_REFUSAL_LENGTH = 2000
DECLINED = (Code.DENIED, Code.COMMAND_DENIED, Code.CALL_DENIED)
_NOBODY = "This needs the user's approval, and nobody can give it in this run."
_RULE_SAYS = "Do not work around this. The rule says: {detail}"

_SENTENCES = {
    Code.FOLDER_GONE: "The folder {path} no longer exists. Tell the user.",
    Code.FILE_MISSING: "{path} does not exist. Find the right path with list_directory.",
    Code.FILE_READ_ONLY: "{path} is read-only. Tell the user.",
    Code.FILE_NO_ACCESS: "Access to {path} is denied, or another program holds it. Tell the user.",
    Code.FILE_NOT_TEXT: "{path} is not a text file.",
    Code.FILE_TOO_LARGE: "{path} is over the limit of {mebibytes} MiB.",
    Code.FILE_CHANGED: "{path} has changed since you saw it. Read it again first.",
    Code.DISK_FULL: "The disk is full. Tell the user.",
    Code.NOT_A_FILE: "{path} is not a file. For a directory, use list_directory.",
    Code.NOT_A_FOLDER: "{path} is a file. Use read_file.",
    Code.BAD_PATH: "{path} is not a usable path.",
    Code.ENCODING_TOO_NARROW: "{path} is saved in {encoding}, which cannot hold {letter!r}. Do without it.",
    Code.OUTSIDE_FOLDER: "{path} is outside the opened folders. {detail}",
    Code.IGNORED: "{path} is hidden from you by `{pattern}` ({source}, line {line}).",
    Code.SECRET: "{path} may hold secrets (`{pattern}` in fileFiltering.secrets) and is hidden from you.",
    Code.GIT_DIRECTORY: ".git is never read or changed.",
    Code.UNKNOWN_TOOL: "There is no tool {name!r}. Available: {available}.",
    Code.BAD_ARGUMENTS: "Invalid arguments: {detail}. Call the tool again with valid JSON.",
    Code.TEXT_NOT_FOUND: "old_string is not in {path}. Read the file and copy the text exactly.",
    Code.TEXT_COUNT_DIFFERS: (
        "old_string occurs {found} time(s) in {path}, not {expected}. "
        "Include more of the text around it, or set expected_replacements."
    ),
    Code.NOTHING_TO_CHANGE: "{path} already has this content.",
    Code.PLAN_TWO_ACTIVE: "The plan was kept as it was: only one step may be in_progress.",
    Code.RULES_NOT_SEEN: "Rules that you have not seen govern {path}. {detail} Then repeat the edit.",
    Code.CHECK_PROTECTED: 'The user\'s rule "{rule}" protects {path}. ' + _RULE_SAYS,
    Code.CHECK_COMMAND: 'The user\'s rule "{rule}" forbids `{prefix}`. ' + _RULE_SAYS,
    Code.CHECK_TEXT: 'The user\'s rule "{rule}" forbids adding {text!r} to {path}. ' + _RULE_SAYS,
    Code.CHECK_REGEX: 'The user\'s rule "{rule}" forbids adding {text!r} to {path}. ' + _RULE_SAYS,
    Code.CHECK_RAN_AWAY: 'The rule "{rule}" took over {seconds} s to check. Tell the user.',
    Code.CHECK_TOO_MUCH: "Rules protect more than Ustav can copy, so no command can run. Tell the user.",
    Code.DENIED: "The user denied this. {detail}",
    Code.NOBODY_TO_ASK: _NOBODY,
    Code.STOPPED: "The turn was stopped before this call gave a result. It may or may not have run.",
    Code.DOCUMENT_DAMAGED: "{path} is damaged, or is not what its name says. Tell the user.",
    Code.DOCUMENT_LOCKED: "{path} has a password, or is in an old format. Ask the user for a plain copy.",
    Code.DOCUMENT_TOO_LARGE: "{path} unpacks to more than the limit of {mebibytes} MiB.",
    Code.PICTURE_TOO_LARGE: "{path} is over the limit of {limit} megapixels.",
    Code.NO_VISION: "{path} is an image, and you cannot see images. Tell the user.",
    Code.TOOL_FORBIDDEN: "The user's settings forbid {name}. Do without it.",
    Code.NOT_WHILE_PLANNING: "{name} is not available in Plan mode. Put this step into the plan.",
    Code.PLAN_NOT_PENDING: "The plan was kept as it was: in Plan mode every step must be pending.",
    Code.BAD_SEARCH: "The pattern cannot be used: {detail}. Correct it.",
    Code.COMMAND_FORBIDDEN: "The user's settings forbid `{prefix}`. Do not work around this.",
    Code.COMMAND_DENIED: "The user denied this command. {detail}",
    Code.COMMAND_NOBODY_TO_ASK: _NOBODY,
    Code.COMMAND_NOT_STARTED: "The command could not be started: {detail}. Tell the user.",
    Code.NO_SANDBOX: "Commands must run in a sandbox, and there is none: {detail}. Tell the user.",
    Code.CALL_DENIED: "The user denied this. {detail}",
    Code.CALL_NOBODY_TO_ASK: _NOBODY,
    Code.NO_NETWORK_IN_SANDBOX: "The user's sandbox allows no network. Do without {name}.",
    Code.WEB_BAD_ADDRESS: "{address!r} is not a plain http or https address.",
    Code.WEB_LINK_LOCAL: "{address} is a link-local address, which is never fetched.",
    Code.WEB_UNREACHABLE: "{address} cannot be reached: {detail}. There may be no network. Tell the user.",
    Code.WEB_TOO_SLOW: "{address} did not finish within {seconds} s. Try another source.",
    Code.WEB_TOO_LARGE: "{address} is over the limit of {megabytes} MB. Try another source.",
    Code.WEB_REDIRECT_LOOP: "{address} redirects without end. Try another source.",
    Code.WEB_REFUSED: "{address} answered with HTTP {status}. Try another source.",
    Code.WEB_NOT_TEXT: "{address} is not a page, a text or a document ({detail}).",
    Code.WEB_RATE_LIMITED: "{address} limits how often it is asked. {detail} Go on without it for now.",
    Code.SEARCH_NO_ADDRESS: "The search service has no address in the settings. Tell the user.",
    Code.SEARCH_BAD_KEY: "The search service needs a valid key in the settings. Tell the user.",
    Code.SEARCH_NO_JSON: "{address} does not answer like a search service. Tell the user.",
    Code.SEARCH_EMPTY: "Nothing was found, or the search engines refused. {detail} Try other words once.",
    Code.UNKNOWN_SKILL: "There is no skill {name!r}. Available: {available}.",
    Code.FACT_TOO_LONG: "A fact has at most {limit} characters. Shorten it.",
    Code.UNKNOWN_ROLE: "There is no role {name!r}. Available: {available}. You may leave `agent` out.",
    Code.UNKNOWN_TASK: "There is no task_id {name!r}. Known: {available}.",
    Code.NOT_FOR_SUBAGENT: "A subagent cannot use {name}. Say in your answer what is left to do.",
    Code.NO_SUBAGENT_MODEL: "The subagents' model {name!r} is not set up. Do the work yourself.",
    Code.MCP_FAILED: "The server {name} failed: {detail}. The call may or may not have run.",
    Code.MCP_SILENT: "The server {name} gave no answer in {seconds} s. The call may or may not have run.",
    Code.MCP_STILL_STARTING: "The server {name} is starting again, and the call did not run. Try it later.",
    Code.MCP_SIGN_IN: "The server {name} needs a valid key in the settings. Tell the user.",
    Code.UNDO_NOT_SAVED: "Nothing was done, as no copy for undo could be saved: {detail}. Tell the user.",
}


def refuse(why: Notice, edit: bool = False, path: Path | None = None) -> ToolResult:
    unforeseen = f"The call failed ({why.code.replace('_', ' ')}). Tell the user. {{detail}}"
    sentence = _SENTENCES.get(why.code, unforeseen).format(detail=why.detail, **why.values)
    text = f"{NOT_CHANGED if edit else 'Error'}. {sentence.strip()}"
    # The user's comment is kept whole; anything else this long is the model's own input coming back.
    return ToolResult(text if why.code in DECLINED else text[:MAX_REFUSAL_LENGTH], Refusal(why, edit, path))
