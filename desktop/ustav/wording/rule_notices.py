"""A sentence for each notice about rules."""

from ustav.core.notice import Code
from ustav.wording.language import marked

RULE_SENTENCES = {
    Code.RULE_EMPTY: marked("The rule has no text."),
    Code.RULE_LINK_OUTSIDE: marked("It links to a place outside the project, so it is not read."),
    Code.RULE_LINK_PRIVATE: marked("It links to a private file, so it is not sent."),
    Code.RULE_LINK_RENAMED: marked("This rule is a link to another file. Rename it in the file manager."),
    Code.RULE_BAD_FIELD: marked("The field “{name}” has an unsuitable value."),
    Code.RULE_BAD_HEADER: marked("The header between the --- lines cannot be read (line {line})."),
    Code.RULE_MENDED_HEADER: marked(
        "Line {line} is not valid YAML. Ustav understood it, but other programs may drop the rule."
    ),
    Code.RULE_BAD_STRICTNESS: marked(
        "“{value}” is not a known strictness. Use system, user-message or tool-call."
    ),
    Code.RULE_EMPTY_PATTERN: marked("A file pattern is empty."),
    Code.RULE_BAD_PATTERN: marked("The file pattern “{pattern}” is too complex."),
    Code.RULE_BAD_CONDITION: marked("The condition cannot be understood near “{near}”."),
    Code.RULE_UNFINISHED_CONDITION: marked("A condition is not filled in. Fill it in or remove it."),
    Code.IMPORT_CUT: marked(
        "The files that it pulls in with @ are cut: a project's instructions may take {limit_bytes} in all."
    ),
    Code.IMPORT_SUSPECT: marked(
        "{name}, which it pulls in with @, holds an invisible character or what looks like a key or password."
    ),
    Code.RULE_CUT: marked(
        "It is cut before line {line}: a project's instructions may take {limit_bytes} in all."
    ),
    Code.RULE_BAD_NAME: marked(
        "The name is also the file's name: use up to {limit} characters and none of \\ / : * ? \" < > |"
    ),
    Code.RULE_NAME_TAKEN: marked("There is already a rule named “{name}”."),
    Code.RULE_CHANGED: marked("This rule was changed outside Ustav in the meantime."),
    Code.OFF_BY_SWITCH: marked("Switched off."),
    Code.OFF_BY_MARK: marked("Switched off: the file starts with # [DISABLED]."),
    Code.OFF_BY_ID: marked("Switched off in {path}."),
    Code.OFF_BY_BUDGET: marked("Switched off: the size limit for instructions is set to 0."),
    Code.LOST_ITS_PLACE: marked("A folder has one instruction file, and {other} comes first."),
    Code.SAME_FILE: marked("It is the same file as {other}."),
    Code.SAME_TEXT: marked("It says the same as “{other}”."),
    Code.SENT_ALWAYS: marked("In the system message."),
    Code.SENT_WITH_MESSAGE: marked("After your message."),
    Code.SENT_AFTER_TOOLS: marked("After the results of tools."),
    Code.SENT_FOR_FILE: marked("When the agent came to {path}."),
    Code.SENT_FOR_FOLDER: marked("When the agent looked into {path}."),
    Code.UNUSED_IN_MODE: marked("Not used in Chat mode."),
    Code.CONDITION_FALSE: marked("Its condition was not met."),
    Code.NO_TOOL_YET: marked("The agent used no tool for this message."),
    Code.NO_MATCHING_READ: marked("The agent read no matching file for this message."),
    Code.FOLDER_NOT_VISITED: marked("The agent had not looked into its folder."),
    Code.CHECK_UNKNOWN: marked(
        "There is no check “{name}”, so nothing in this rule is enforced. The checks are {known}."
    ),
    Code.CHECK_MISPLACED: marked(
        "“{name}” is not enforced where it stands. Indent each check under the line “checks:”."
    ),
    Code.CHECK_UNFILLED: marked("“{name}” is ticked and not filled in."),
    Code.CHECK_BAD_VALUE: marked("The check “{name}” needs a text. In a file, put it in quotes."),
    Code.CHECK_TOO_MANY: marked("The check “{name}” has too many values: it takes up to {limit}."),
    Code.CHECK_BAD_LANGUAGE: marked(
        "Ustav can check answers in Russian (ru) and English (en), but not in “{value}”."
    ),
    Code.CHECK_BAD_REGEX: marked("“{pattern}” is not a usable regular expression."),
    Code.CHECK_PROTECTED: marked("The rule “{rule}” protects {path}."),
    Code.CHECK_COMMAND: marked("The rule “{rule}” forbids “{prefix}”, so the command did not run."),
    Code.CHECK_TEXT: marked("The rule “{rule}” forbids adding “{text}” to {path}."),
    Code.CHECK_REGEX: marked("The rule “{rule}” forbids adding “{text}” to {path}."),
    Code.CHECK_RAN_AWAY: marked(
        "The expression “{pattern}” of the rule “{rule}” was stopped after {seconds} s. Simplify it."
    ),
    Code.CHECK_TOO_MUCH: marked(
        "Commands cannot run: rules protect over {limit} files or {limit_bytes}, more than Ustav "
        "can copy and put back."
    ),
    Code.BROKE_LANGUAGE: marked("The answer is in another language."),
    Code.BROKE_TOGETHER: marked("{path} was changed, and no file matching {patterns} was."),
    Code.BROKE_TEXT: marked("A command added “{text}” to {path}."),
    Code.CHECK_NOT_RELATIVE: marked("“{pattern}” must be written from the project's folder, as in docs/**."),
    Code.BROKE_COMMAND: marked("“{command}” failed."),
    Code.BROKE_NOT_RUN: marked("“{command}” was not allowed to run, or could not."),
    Code.BROKE_PROTECTION: marked("A command changed {path}, and Ustav could not put it back."),
    Code.OFF_BY_HEADER: marked("Switched off in its header."),
    Code.OFF_BY_FAMILY: marked("The rules of {name} are switched off in the settings."),
    Code.SENT_ON_REQUEST: marked("The agent read its file, or you attached it."),
    Code.ONLY_LISTED: marked("The model was told that it exists, and did not read it."),
    Code.DOUBLED_HEADER: marked(
        "A second header starts at line {line}. It has no effect, and goes to the model as text."
    ),
    Code.STRAY_HEADER: marked(
        "This kind of file has no header, so the patterns and checks in it have no effect."
    ),
    Code.DEAD_PATTERN: marked("No file in the project matches “{pattern}”."),
    Code.DUPLICATE: marked("It says the same as “{other}”, so one of them can go."),
    Code.NEAR_DUPLICATE: marked("It says nearly the same as “{other}”, and the model gets both."),
    Code.SHADOWED: marked(
        "The model never gets this file: a folder has one instruction file, and {other} comes first."
    ),
    Code.TOO_COSTLY: marked(
        "The rules of each request take {percent}% of the model's context. This is the largest of them."
    ),
    Code.MISSING_PATH: marked("It mentions {name}, which does not exist."),
    Code.INVISIBLE: marked(
        "It holds an invisible character ({name}), which can hide text from you but not from the model."
    ),
    Code.LOOKS_LIKE_KEY: marked(
        "It holds what looks like a key or password, which would go to the model. Remove it."
    ),
    Code.NOT_UTF8: marked("It is saved in {encoding}. Ustav reads that, but other programs expect UTF-8."),
    Code.UNKNOWN_ID: marked("It switches off “{name}”, but there is no such rule for it to switch off."),
    Code.VAGUE: marked("“{text}” is too vague to change what the model does. Say exactly what you want."),
    Code.NO_FIX: marked("This has to be mended by hand."),
    Code.ADVICE_UNCLEAR: marked(
        "The model's answer could not be understood. Try again, or choose another model."
    ),
}
