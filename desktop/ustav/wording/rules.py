"""How rules are named and described."""

from ustav.core.rules.rule import Kind, Rule, State, Trigger
from ustav.wording.language import tr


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
        Trigger.FOLDER: tr("in the folder {name}", name=rule.path.parent.name),
    }[rule.trigger]
    if not rule.condition:
        return when
    return tr("on a condition") if rule.trigger is Trigger.ALWAYS else tr("{when}, on a condition", when=when)
