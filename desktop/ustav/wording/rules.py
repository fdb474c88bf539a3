"""How rules are named and described."""

from ustav.core.history.entries import Checked
from ustav.core.notices.notice import Notice
from ustav.core.rules.checks import Checks, Values
from ustav.core.rules.rule import Kind, Rule, State, Trigger
from ustav.core.workspace.folders import Workspace
from ustav.wording.language import LANGUAGES, tr, trn
from ustav.wording.notices import word


def rule_title(rule: Rule) -> str:
    return tr("Project rules") if rule.kind is Kind.KODARULES else rule.title


def state_word(state: State) -> str:
    return {
        State.ACTIVE: tr("active"),
        State.DISABLED: tr("off"),
        State.SHADOWED: tr("shadowed"),
        State.INVALID: tr("problem"),
    }[state]


def when_it_applies(rule: Rule) -> str:
    when = {
        Trigger.ALWAYS: tr("always"),
        Trigger.EACH_MESSAGE: tr("with each message"),
        Trigger.EACH_TOOL_CALL: tr("after each tool"),
        Trigger.PATTERN: tr("for {patterns}", patterns=", ".join(rule.patterns)),
        Trigger.ON_REQUEST: tr("on request"),
        Trigger.FOLDER: tr("in the folder {name}", name=rule.path.parent.name),
    }[rule.trigger]
    if not rule.condition:
        return when
    return tr("on a condition") if rule.trigger is Trigger.ALWAYS else tr("{when}, on a condition", when=when)


def word_finding(finding: Notice, workspace: Workspace) -> str:
    """With its line, unless the sentence has it."""
    line, sentence = finding.values.get("line"), word(finding, workspace)
    named = not line or "{line}" in finding.says
    return sentence if named else tr("Line {line}: {sentence}", line=line, sentence=sentence)


def check_title(name: str) -> str:
    return {
        "protect": tr("Never change these files"),
        "askBefore": tr("Ask before changing these files"),
        "forbidCommand": tr("Never run these commands"),
        "answerLanguage": tr("Answer in this language"),
        "forbidText": tr("Never add this text"),
        "forbidRegex": tr("Never add a match of an expression"),
        "changeTogether": tr("Also change one of these files"),
        "runAfterEdit": tr("Check changes with this command"),
    }[name]


def describe_check(name: str, values: Values) -> str:
    shown = ", ".join(LANGUAGES[value] if name == "answerLanguage" else value for value in values)
    return f"{check_title(name)}: {shown}" if shown else check_title(name)


def describe_checks(checks: Checks | None) -> list[str]:
    return [describe_check(name, values) for name, values in (checks.named if checks else {}).items()]


def describe_outcome(checked: Checked, workspace: Workspace) -> str:
    if checked.broken:
        return word(checked.broken, workspace)
    if checked.stopped:
        return trn("Held: {n} attempt was stopped.", "Held: {n} attempts were stopped.", checked.stopped)
    return tr("No file that it is about was changed.") if checked.idle else tr("Held.")


def describe_broken(checked: Checked, sent_back: bool, workspace: Workspace) -> str:
    head = (
        tr("The agent was sent back by the rule “{name}”.")
        if sent_back
        else tr("The rule “{name}” is broken.")
    )
    return f"{head.format(name=checked.rule)} {describe_outcome(checked, workspace)}"
