"""A plain sentence for each notice of the core: the cause, and the cure where there is one."""

from pathlib import Path

from ustav.core.notice import Code, Notice
from ustav.core.workspace.folders import Workspace
from ustav.wording.language import marked, size, tr
from ustav.wording.rule_notices import RULE_SENTENCES

SENTENCES = {
    Code.FOLDER_GONE: marked("The folder {path} is not there. It may have been moved, renamed or deleted."),
    Code.FILE_MISSING: marked("{path} does not exist."),
    Code.FILE_READ_ONLY: marked("{path} is read-only. Allow writing in the file's properties and try again."),
    Code.FILE_NO_ACCESS: marked("There is no access to {path}. Another program may be using it."),
    Code.FILE_FAILED: marked("{path} could not be read or written."),
    Code.FILE_NOT_TEXT: marked("{path} is not a text file."),
    Code.FILE_TOO_LARGE: marked("{path} is larger than the limit of {mebibytes} MB."),
    Code.FILE_CHANGED: marked("{path} was changed in the meantime, so it was left as it is."),
    Code.DISK_FULL: marked("The disk is full, so {path} was not saved. Free some space and try again."),
    Code.NOT_A_FILE: marked("{path} is not a file."),
    Code.NOT_A_FOLDER: marked("{path} is not a folder."),
    Code.BAD_PATH: marked("{path} cannot be used as a path."),
    Code.ENCODING_TOO_NARROW: marked("{path} is saved in the {encoding} encoding, which has no “{letter}”."),
    Code.OUTSIDE_FOLDER: marked("{path} is outside the opened folder."),
    Code.IGNORED: marked("{path} is hidden from the agent by “{pattern}” ({source}, line {line})."),
    Code.SECRET: marked("{path} is hidden from the agent, as it may hold passwords or keys ({pattern})."),
    Code.GIT_DIRECTORY: marked("The agent never touches the .git folder."),
    Code.DOCUMENT_DAMAGED: marked("{path} is damaged, or is not the kind of file that its name says."),
    Code.DOCUMENT_LOCKED: marked("{path} has a password or an old format. Save a plain copy for the agent."),
    Code.DOCUMENT_TOO_LARGE: marked("{path} unpacks to more than the limit of {mebibytes} MB."),
    Code.PICTURE_TOO_LARGE: marked("{path} is larger than the limit of {limit} megapixels."),
    Code.NO_VISION: marked(
        "“{model}” was not shown {path}. If it can see pictures, switch that on in the model's settings."
    ),
    Code.SETTINGS_SYNTAX: marked("{path}, line {line}: there is a mistake here, so the file cannot be read."),
    Code.SETTINGS_VALUE: marked("{path}, line {line}: “{name}” has a missing or unsuitable value."),
    Code.SETTINGS_DOUBLED_KEY: marked("{path}, line {line}: “{name}” is set a second time. Keep only one."),
    Code.SETTINGS_NEWER: marked("{path} was saved by a newer Ustav. Update Ustav to use it."),
    Code.SETTINGS_NOT_EDITABLE: marked("{path} cannot be changed safely from here. Edit the file itself."),
    Code.NO_MODEL: marked("No model is set up yet. Add one in the settings."),
    Code.UNKNOWN_TOOL: marked("The model asked for a tool that it does not have: {name}."),
    Code.BAD_ARGUMENTS: marked("The model made a mistake in calling a tool."),
    Code.TEXT_NOT_FOUND: marked("The text to replace was not found in {path}."),
    Code.TEXT_COUNT_DIFFERS: marked("Matches for the text to replace in {path}: {found}, not {expected}."),
    Code.NOTHING_TO_CHANGE: marked("{path} already has this text."),
    Code.PLAN_TWO_ACTIVE: marked("The plan was not updated: only one step can be in progress."),
    Code.RULES_NOT_SEEN: marked(
        "The agent has to see these rules before it edits {path}, and can then try again: {rules}."
    ),
    Code.DENIED: marked("You declined the edit of {path}."),
    Code.NOBODY_TO_ASK: marked("The edit of {path} needs approval, and there is nobody to ask."),
    Code.STOPPED: marked("Stopped."),
    Code.TOOL_FORBIDDEN: marked("Your settings forbid the tool {name}."),
    Code.NOT_WHILE_PLANNING: marked("The agent tried to change something, which Plan mode does not allow."),
    Code.PLAN_NOT_PENDING: marked("The plan was not updated: in Plan mode no step can be started."),
    Code.BAD_SEARCH: marked("The search pattern “{pattern}” cannot be used."),
    Code.COMMAND_FORBIDDEN: marked("The command was not run: your settings forbid “{prefix}”."),
    Code.COMMAND_DENIED: marked("You declined the command."),
    Code.COMMAND_NOBODY_TO_ASK: marked("The command needs approval, and there is nobody to ask."),
    Code.COMMAND_NOT_STARTED: marked("The command could not be started."),
    Code.NO_SANDBOX: marked(
        "No command can run: the settings demand a sandbox, and this computer cannot make one."
    ),
    Code.CALL_DENIED: marked("You declined this."),
    Code.CALL_NOBODY_TO_ASK: marked("This needs approval, and there is nobody to ask."),
    Code.NO_NETWORK_IN_SANDBOX: marked("The sandbox allows no network, so the agent cannot use the web."),
    Code.WEB_BAD_ADDRESS: marked("“{address}” is not the address of a web page."),
    Code.WEB_LINK_LOCAL: marked("{address} is a service address of the network, which Ustav never opens."),
    Code.WEB_UNREACHABLE: marked("{address} cannot be reached. Check the internet connection."),
    Code.WEB_TOO_SLOW: marked("{address} did not answer in full within {seconds} s."),
    Code.WEB_TOO_LARGE: marked("The page at {address} is larger than the limit of {megabytes} MB."),
    Code.WEB_REDIRECT_LOOP: marked("{address} redirects from page to page without end."),
    Code.WEB_REFUSED: marked("{address} answered with error {status}."),
    Code.WEB_NOT_TEXT: marked("{address} is not a page, a text or a document."),
    Code.WEB_RATE_LIMITED: marked("{address} has had too many requests. Try again later."),
    Code.SEARCH_NO_ADDRESS: marked("SearXNG needs the address of your server. Enter it in the settings."),
    Code.SEARCH_BAD_KEY: marked("The search service needs a valid key. Enter it in the settings."),
    Code.SEARCH_NO_JSON: marked(
        "{address} does not answer like a search service. Check the address. SearXNG has to allow JSON."
    ),
    Code.SEARCH_EMPTY: marked(
        "Nothing was found, or the search engines refused. If this goes on, choose another search service."
    ),
    Code.UNKNOWN_SKILL: marked("The agent asked for a skill that it does not have: {name}."),
    Code.SKILL_NO_FILE: marked("There is no SKILL.md in {path}."),
    Code.SKILL_NO_DESCRIPTION: marked("It has no description, so the agent cannot tell when to use it."),
    Code.SKILL_NO_TEXT: marked("It has no instructions."),
    Code.SKILL_BAD_NAME: marked("Choose another name: letters and digits, up to {limit} characters."),
    Code.SKILL_NAME_TAKEN: marked("The name “{name}” is taken already."),
    Code.SKILL_SHADOWED: marked("Another of this name comes first: {path}."),
    Code.SKILL_UNSAFE_ARCHIVE: marked("{path} would write outside its own folder, so nothing was imported."),
    Code.SKILL_TOO_LARGE: marked("An import may have up to {mebibytes} MB and {limit} files."),
    Code.UNKNOWN_ROLE: marked("The agent asked for a role that does not exist: {name}."),
    Code.UNKNOWN_TASK: marked("The agent asked about a subagent that does not exist."),
    Code.NOT_FOR_SUBAGENT: marked("A subagent may not use the tool {name}."),
    Code.NO_SUBAGENT_MODEL: marked(
        "The subagents' model “{name}” is not set up. Choose one in the settings."
    ),
    Code.MCP_BAD_ENTRY: marked(
        "The settings of the server “{name}” are wrong: it needs either a command or an http(s) address."
    ),
    Code.MCP_BAD_JSON: marked("This is not the JSON of an MCP server (line {line}). Copy the whole block."),
    Code.MCP_BAD_LINE: marked("The line “{text}” is incomplete: it lacks a name, an = or a closing quote."),
    Code.MCP_NO_SECRET: marked(
        "The server “{name}” has no value for {reference}. Edit the server and enter the value."
    ),
    Code.MCP_NO_PROGRAM: marked(
        "The server “{name}” needs the program {program}, which is not on this computer. Install it first."
    ),
    Code.MCP_SIGN_IN: marked(
        "The server “{name}” refused access. Add its key as a header: Ustav cannot sign in through a browser."
    ),
    Code.MCP_FAILED: marked("The server “{name}” failed."),
    Code.MCP_SILENT: marked("The server “{name}” gave no answer in {seconds} s."),
    Code.MCP_STILL_STARTING: marked("The server “{name}” is still starting."),
    Code.NEEDS_AGENT_MODE: marked("Describing the project writes a file, so it needs Agent mode."),
    Code.MEMORY_USAGE: marked("Use /memory show, /memory refresh, or /memory add with a text."),
    Code.FACT_TOO_LONG: marked("A fact may have up to {limit} characters. A longer text suits a rule."),
    Code.UNDO_NOT_SAVED: marked(
        "A copy for undo could not be saved in {path}. Check that the disk has free space."
    ),
    Code.UNDO_CONFLICT: marked(
        "Nothing was restored: {path} has been changed since, or came from elsewhere."
    ),
    Code.UNDO_COPY_GONE: marked("The copy of {path} is no longer kept."),
    Code.UNDO_WOULD_LOSE: marked(
        "{path} was left in place: there is no copy of it, so it would be lost for good."
    ),
    Code.NOTHING_TO_UNDO: marked("There are no changes to undo in this chat."),
    Code.LOOPING: marked("The agent did the same thing {limit} times in a row, so it was paused."),
    Code.TOO_MANY_STEPS: marked("The agent has taken {limit} steps, so it was paused."),
    Code.ANSWER_CUT: marked("The answer broke off: the model ran out of room."),
    Code.ANSWER_REFUSED: marked(
        "The service's own filter stopped this answer. Reword the message or choose another model."
    ),
    Code.INTERRUPTED: marked("Ustav closed before this answer was finished."),
    Code.RULES_FILL_CONTEXT: marked(
        "The rules and tools alone take about {tokens} tokens, which leaves no room in the model's context. "
        "Switch some rules off, or choose a model with a larger context."
    ),
    Code.MESSAGE_FILLS_CONTEXT: marked(
        "Your message with its attachments takes about {tokens} tokens and does not fit the model's "
        "context. Shorten it, or choose a model with a larger context."
    ),
    Code.NOTHING_TO_COMPRESS: marked("There is nothing new to compress."),
    Code.STORE_DAMAGED: marked(
        "The file of chats was damaged, and is kept aside as {path}. Chats rescued from it: {count}."
    ),
    Code.STORE_NEWER: marked(
        "Your chats were saved by a newer Ustav and are left untouched. Until you update, new chats last "
        "only while Ustav is open."
    ),
    Code.STORE_FAILED: marked("Chats cannot be read or saved in {path}. Check that the disk has free space."),
    Code.CHAT_GONE: marked("This chat has been deleted."),
    Code.CHAT_DAMAGED: marked("This chat cannot be read. It is left as it is."),
    Code.REQUEST_GONE: marked("This request was not saved."),
    Code.ADDRESS_WITH_PASSWORD: marked("A server address cannot hold a name or password. Use the key field."),
    Code.BAD_CERTIFICATE: marked("{path} is not a certificate."),
    Code.NO_FOLDER_ID: marked(
        "This service also needs the ID of your cloud folder. Enter it in the model's settings."
    ),
    Code.ANSWER_EMPTY: marked("The model gave an empty answer."),
    Code.INTERNAL: marked("Something went wrong inside Ustav."),
    Code.SERVER_DOWN: marked(
        "The server at {address} does not answer. Check that it is running and that the address is right."
    ),
    Code.SERVER_SILENT: marked("The server at {address} took too long to answer."),
    Code.SERVER_DROPPED: marked("The connection to {address} broke before the answer was complete."),
    Code.SERVER_BUSY: marked("The server at {address} is busy. Wait a little and try again."),
    Code.SERVER_ERROR: marked("The server at {address} reported an error."),
    Code.SERVER_CERTIFICATE: marked(
        "This computer does not trust the certificate of {address}. If the service has its own, add it in "
        "the model's settings."
    ),
    Code.SERVER_NOT_COMPATIBLE: marked(
        "{address} does not answer like a model server. Check the address: it usually ends with /v1."
    ),
    Code.BAD_ADDRESS: marked(
        "“{address}” is not a server address. It should look like https://example.com/v1."
    ),
    Code.BAD_KEY: marked(
        "The server at {address} did not accept the key. Enter it again in the model's settings."
    ),
    Code.KEY_NOT_ASCII: marked(
        "The key has a character that keys never have. Check the keyboard layout, or paste it again."
    ),
    Code.NO_FUNDS: marked("Your account at {address} is out of funds. Top it up or choose another model."),
    Code.REGION_REFUSED: marked("{address} does not serve your region. Choose another model."),
    Code.UNKNOWN_MODEL: marked("The server at {address} has no model “{model}”. Check the model's settings."),
    Code.CONTEXT_FULL: marked(
        "The chat no longer fits the model's context. Start a new chat, or switch some rules off."
    ),
    Code.NO_TOOL_SUPPORT: marked(
        "“{model}” cannot use tools, so it cannot work with files. Use Chat mode or another model."
    ),
    Code.MODEL_FILE_MISSING: marked("The model's file {path} is missing. Download or choose it again."),
    Code.MODEL_DAMAGED: marked(
        "{path} is damaged or is not a model that Ustav can run. Download it again or choose another."
    ),
    Code.MODEL_NO_MEMORY: marked(
        "There is not enough memory for this model. Close other programs or choose a smaller model."
    ),
    Code.MODEL_OLD_PROCESSOR: marked(
        "This processor is too old for the built-in model. Connect a server instead."
    ),
    Code.MODEL_CRASHED: marked(
        "The built-in model stopped unexpectedly. It will start again when you retry."
    ),
    Code.DOWNLOAD_FAILED: marked(
        "The download from {address} failed. Check the internet connection; what has arrived is kept."
    ),
    Code.DOWNLOAD_NO_SPACE: marked(
        "The model needs {needed_bytes} of disk space, and {path} has {free_bytes} free."
    ),
    Code.DOWNLOAD_DAMAGED: marked("The downloaded file was damaged and has been deleted. Download it again."),
    **RULE_SENTENCES,
}


def word(notice: Notice, workspace: Workspace | None = None) -> str:
    """With a workspace, paths inside it are shortened."""
    values: dict[str, object] = {
        name: size(int(value)) if name.endswith("_bytes") else value for name, value in notice.values.items()
    }
    path = Path(str(values.get("path", "")))  # It may be a web address.
    if workspace and path.is_absolute() and notice.code is not Code.FOLDER_GONE:
        values["path"] = workspace.short(path)
    return tr(SENTENCES[notice.code], **values)
