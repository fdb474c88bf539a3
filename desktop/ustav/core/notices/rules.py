"""These notices are about rules: their problems, their states, and why each was sent or not."""

from ustav.core.notices.notice import AboutName, AboutPath, Notice, marked


class RuleEmpty(Notice, tag="rule_empty"):
    says = marked("The rule has no text.")


class RuleLinkOutside(Notice, tag="rule_link_outside"):
    says = marked("It links to a place outside the project, so it is not read.")


class RuleLinkPrivate(Notice, tag="rule_link_private"):
    says = marked("It links to a private file, so it is not sent.")


class RuleLinkRenamed(Notice, tag="rule_link_renamed"):
    says = marked("This rule is a link to another file. Rename it in the file manager.")


class RuleBadField(AboutName, tag="rule_bad_field"):
    says = marked("The field “{name}” has an unsuitable value.")


class RuleBadHeader(Notice, tag="rule_bad_header"):
    line: int
    says = marked("The header between the --- lines cannot be read (line {line}).")


class RuleMendedHeader(Notice, tag="rule_mended_header"):
    line: int
    says = marked("Line {line} is not valid YAML. Ustav understood it, but other programs may drop the rule.")


class RuleBadStrictness(Notice, tag="rule_bad_strictness"):
    value: str
    says = marked("“{value}” is not a known strictness. Use system, user-message or tool-call.")


class RuleEmptyPattern(Notice, tag="rule_empty_pattern"):
    says = marked("A file pattern is empty.")


class RuleBadPattern(Notice, tag="rule_bad_pattern"):
    pattern: str
    says = marked("The file pattern “{pattern}” is too complex.")


class RuleBadCondition(Notice, tag="rule_bad_condition"):
    near: str
    says = marked("The condition cannot be understood near “{near}”.")


class RuleUnfinishedCondition(Notice, tag="rule_unfinished_condition"):
    says = marked("A condition is not filled in. Fill it in or remove it.")


class RuleCut(Notice, tag="rule_cut"):
    line: int
    limit_bytes: int
    says = marked("It is cut before line {line}: a project's instructions may take {limit_bytes} in all.")


class ImportCut(Notice, tag="import_cut"):
    limit_bytes: int
    says = marked(
        "The files that it pulls in with @ are cut: a project's instructions may take {limit_bytes} in all."
    )


class ImportSuspect(AboutName, tag="import_suspect"):
    says = marked(
        "{name}, which it pulls in with @, holds an invisible character or what looks like a key or password."
    )


class RuleBadName(Notice, tag="rule_bad_name"):
    limit: int
    says = marked(
        "The name is also the file's name: use up to {limit} characters and none of \\ / : * ? \" < > |"
    )


class RuleNameTaken(AboutName, tag="rule_name_taken"):
    says = marked("There is already a rule named “{name}”.")


class RuleChanged(Notice, tag="rule_changed"):
    says = marked("This rule was changed outside Ustav in the meantime.")


class OffBySwitch(Notice, tag="off_by_switch"):
    says = marked("Switched off.")


class OffByMark(Notice, tag="off_by_mark"):
    says = marked("Switched off: the file starts with # [DISABLED].")


class OffById(AboutPath, tag="off_by_id"):
    says = marked("Switched off in {path}.")


class OffByBudget(Notice, tag="off_by_budget"):
    says = marked("Switched off: the size limit for instructions is set to 0.")


class LostItsPlace(Notice, tag="lost_its_place"):
    other: str
    says = marked("A folder has one instruction file, and {other} comes first.")


class SameFile(Notice, tag="same_file"):
    other: str
    says = marked("It is the same file as {other}.")


class SameText(Notice, tag="same_text"):
    other: str
    says = marked("It says the same as “{other}”.")


class SentAlways(Notice, tag="sent_always"):
    says = marked("In the system message.")


class SentWithMessage(Notice, tag="sent_with_message"):
    says = marked("After your message.")


class SentAfterTools(Notice, tag="sent_after_tools"):
    says = marked("After the results of tools.")


class SentForFile(AboutPath, tag="sent_for_file"):
    says = marked("When the agent came to {path}.")


class SentForFolder(AboutPath, tag="sent_for_folder"):
    says = marked("When the agent looked into {path}.")


class UnusedInMode(Notice, tag="unused_in_mode"):
    says = marked("Not used in Chat mode.")


class ConditionFalse(Notice, tag="condition_false"):
    says = marked("Its condition was not met.")


class NoToolYet(Notice, tag="no_tool_yet"):
    says = marked("The agent used no tool for this message.")


class NoMatchingRead(Notice, tag="no_matching_read"):
    says = marked("The agent read no matching file for this message.")


class FolderNotVisited(Notice, tag="folder_not_visited"):
    says = marked("The agent had not looked into its folder.")


class OffByHeader(Notice, tag="off_by_header"):
    says = marked("Switched off in its header.")


class OffByFamily(AboutName, tag="off_by_family"):
    says = marked("The rules of {name} are switched off in the settings.")


class SentOnRequest(Notice, tag="sent_on_request"):
    says = marked("The agent read its file, or you attached it.")


class OnlyListed(Notice, tag="only_listed"):
    says = marked("The model was told that it exists, and did not read it.")


class NoFolderChosen(Notice, tag="no_folder_chosen"):
    says = marked("Pick the folder that the rule is for.")


class OffByAgentChoice(Notice, tag="off_by_agent_choice"):
    says = marked("Its header says that it is for no file, or not for an agent that changes files.")


class OwnExport(Notice, tag="own_export"):
    other: str
    says = marked("Ustav exported it from “{other}”, which is used in its place.")


class NestedChecks(Notice, tag="nested_checks"):
    says = marked(
        "The checks of a rule in a subfolder are not enforced. Move the rule to the project's own rules."
    )


class NoRoomForRule(Notice, tag="no_room_for_rule"):
    says = marked(
        "The rules do not all fit the model's memory, and this one was left out. Its checks still hold."
    )


class CutForRoom(Notice, tag="cut_for_room"):
    lines: int
    says = marked(
        "Only its start fits the model's memory (lines: {lines}). The model was told how to read the rest."
    )


class SwitchesBroken(AboutPath, tag="switches_broken"):
    says = marked(
        "{path} has a mistake, so Ustav cannot be sure which rules are switched off. "
        "Those whose names can still be read there stay off, and all others are on."
    )


class NotASetOfRules(AboutPath, tag="not_a_set_of_rules"):
    says = marked("{path} is not a set of rules that this version of Ustav can read.")
