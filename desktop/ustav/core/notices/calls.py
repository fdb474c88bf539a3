"""These notices are about tool calls, commands and their approval."""

from ustav.core.notices.notice import AboutName, AboutPath, Notice, marked


class UnknownTool(AboutName, tag="unknown_tool"):
    available: str
    says = marked("The model asked for a tool that it does not have: {name}.")
    advice = "There is no tool {name!r}. Available: {available}."


class BadArguments(Notice, tag="bad_arguments"):
    says = marked("The model made a mistake in calling a tool.")
    advice = "Invalid arguments: {detail}. Call the tool again with valid JSON."


class TextNotFound(AboutPath, tag="text_not_found"):
    says = marked("The text to replace was not found in {path}.")
    advice = "old_string is not in {path}. Copy the text exactly from the file. {detail}"


class TextCountDiffers(AboutPath, tag="text_count_differs"):
    found: int
    expected: int
    says = marked("Matches for the text to replace in {path}: {found}, not {expected}.")
    advice = (
        "old_string occurs {found} time(s) in {path}, not {expected}. Include more of the text around it,"
        " or set expected_replacements.\n{detail}"
    )


class NothingToChange(AboutPath, tag="nothing_to_change"):
    says = marked("{path} already has this text.")
    advice = "{path} already has this content."


class PlanTwoActive(Notice, tag="plan_two_active"):
    says = marked("The plan was not updated: only one step can be in progress.")
    advice = "The plan was kept as it was: only one step may be in_progress."


class RulesNotSeen(AboutPath, tag="rules_not_seen"):
    rules: str
    says = marked("The agent has to see these rules before it edits {path}, and can then try again: {rules}.")
    advice = "Rules that you have not seen govern {path}. {detail} Then repeat the edit."


class EditDenied(AboutPath, tag="denied"):
    says = marked("You declined the edit of {path}.")
    advice = "The user denied this. {detail}"


class EditNobodyToAsk(AboutPath, tag="nobody_to_ask"):
    says = marked("The edit of {path} needs approval, and there is nobody to ask.")
    advice = "This needs the user's approval, and nobody can give it in this run. {detail}"


class CallStopped(Notice, tag="stopped"):
    says = marked("Stopped.")
    advice = "The turn was stopped before this call gave a result. It may or may not have run."


class ToolForbidden(AboutName, tag="tool_forbidden"):
    says = marked("Your settings forbid the tool {name}.")
    advice = "The user's settings forbid {name}. Do without it."


class NotWhilePlanning(AboutName, tag="not_while_planning"):
    says = marked("The agent tried to change something, which Plan mode does not allow.")
    advice = "{name} is not available in Plan mode. Put this step into the plan."


class PlanNotPending(Notice, tag="plan_not_pending"):
    says = marked("The plan was not updated: in Plan mode no step can be started.")
    advice = "The plan was kept as it was: in Plan mode every step must be pending."


class BadSearch(Notice, tag="bad_search"):
    pattern: str
    says = marked("The search pattern “{pattern}” cannot be used.")
    advice = "The pattern cannot be used: {detail}. Correct it."


class CommandForbidden(Notice, tag="command_forbidden"):
    prefix: str
    says = marked("The command was not run: your settings forbid “{prefix}”.")
    advice = "The user's settings forbid `{prefix}`. Do not work around this."


class CommandDenied(Notice, tag="command_denied"):
    says = marked("You declined the command.")
    advice = "The user denied this command. {detail}"


class CommandNobodyToAsk(Notice, tag="command_nobody_to_ask"):
    says = marked("The command needs approval, and there is nobody to ask.")
    advice = "This needs the user's approval, and nobody can give it in this run."


class CommandNotStarted(Notice, tag="command_not_started"):
    says = marked("The command could not be started.")
    advice = "The command could not be started: {detail}. Tell the user."


class NoSandbox(Notice, tag="no_sandbox"):
    says = marked("No command can run: the settings demand a sandbox, and this computer cannot make one.")
    advice = "Commands must run in a sandbox, and there is none: {detail}. Tell the user."


class CallDenied(Notice, tag="call_denied"):
    says = marked("You declined this.")
    advice = "The user denied this. {detail}"


class CallNobodyToAsk(Notice, tag="call_nobody_to_ask"):
    says = marked("This needs approval, and there is nobody to ask.")
    advice = "This needs the user's approval, and nobody can give it in this run."


class CallInterrupted(Notice, tag="call_interrupted"):
    says = marked("Ustav closed while this was being done.")
    advice = "Ustav closed during this call. It may or may not have taken effect: look before you repeat it."


class OverLimit(AboutName, tag="over_limit"):
    limit: int
    says = marked("The call was refused: its “{name}” is longer than the limit of {limit}.")
    advice = "`{name}` is longer than the limit of {limit}. Shorten it, or split the work."


class CorrectedByUser(Notice, tag="corrected_by_user"):
    says = marked("It was saved with your correction.")
