"""This module names and describes rules."""

from collections.abc import Mapping, Sequence
from itertools import chain

from ustav.core.checks.check import Checks
from ustav.core.checks.parameters import parameters_of
from ustav.core.checks.registry import KINDS, WHERE
from ustav.core.checks.verdict import Outcome
from ustav.core.history.entries import CheckResult, Judged
from ustav.core.notices.notice import Notice
from ustav.core.rules.rule import Kind, Rule, RuleRef, State, Trigger
from ustav.core.rules.sources.table import KODARULES
from ustav.core.workspace.folders import Workspace
from ustav.core.workspace.patterns import folder_in
from ustav.wording.language import share, tr, trn
from ustav.wording.notices import word

MAX_NAMED = 5


def rule_title(rule: Rule | RuleRef) -> str:
    return tr("Project rules") if rule.id == f"project:{KODARULES}" else rule.title


def state_word(state: State) -> str:
    return {
        State.ACTIVE: tr("active"),
        State.DISABLED: tr("off"),
        State.SHADOWED: tr("shadowed"),
        State.INVALID: tr("problem"),
    }[state]


def folder_of_rule(rule: Rule) -> str:
    """Return the name of the one folder that the rule is for, if there is one."""
    if rule.trigger is Trigger.FOLDER:
        return (rule.directory or rule.path.parent).name
    return folder_in(rule.patterns).rpartition("/")[2]


def rule_in_words(rule: Rule) -> str:
    """Return where the rule holds and how it begins, as in «Письма: Подписывай каждое…»."""
    lines = (line.strip() for line in rule.text[:1000].split("\n"))
    text = " ".join(" ".join(line.lstrip("-*• ") for line in lines if not line.startswith("#")).split())
    text = text.replace("`", "").replace("**", "")
    if rule.kind is Kind.KODARULES or not text:
        return " ".join(rule_title(rule).split())
    return f"{folder}: {text}" if (folder := folder_of_rule(rule)) else text


def describe_cost(tokens: int, context_length: int) -> str:
    if not context_length:
        return trn("Takes about {n} token", "Takes about {n} tokens", tokens)
    return tr("Takes {percent}% of the model's memory", percent=max(1, share(tokens, context_length)))


def describe_patterns(patterns: Sequence[str]) -> str:
    if folder := folder_in(patterns).rpartition("/")[2]:
        return tr("in the folder {name}", name=folder)
    return tr("for {patterns}", patterns=", ".join(patterns))


def when_it_applies(rule: Rule) -> str:
    when = {
        Trigger.ALWAYS: tr("always"),
        Trigger.EACH_MESSAGE: tr("always"),
        Trigger.EACH_TOOL_CALL: tr("always"),
        Trigger.PATTERN: describe_patterns(rule.patterns),
        Trigger.ON_REQUEST: tr("on request"),
        Trigger.FOLDER: tr("in the folder {name}", name=folder_of_rule(rule)),
    }[rule.trigger]
    if not rule.condition:
        return when
    return tr("on a condition") if rule.trigger is Trigger.ALWAYS else tr("{when}, on a condition", when=when)


def word_finding(finding: Notice, workspace: Workspace) -> str:
    """Word the finding with its line, unless the sentence already has it."""
    line, sentence = finding.values.get("line"), word(finding, workspace)
    named = not line or "{line}" in finding.says
    return sentence if named else tr("Line {line}: {sentence}", line=line, sentence=sentence)


def describe_check(key: str, values: Mapping[str, Sequence[str]]) -> str:
    """Return a check's line, for the rules panel and for the receipt."""
    if not (kind := KINDS.get(key)):
        return key or tr("The rule cannot be read")
    names = {value: name for one in parameters_of(kind) for value, name in one.input.choices}
    own = chain(*(texts for key, texts in values.items() if key != WHERE))
    ticked = {value for one in parameters_of(kind) if one.key != WHERE for value, _ in one.input.choices}
    shown = ", ".join(tr(names[value]) if value in ticked else value for value in own)
    where = "".join(f" ({tr(names[value])})" for value in values.get(WHERE, ()))
    return tr(kind.title) + where + f": {shown}" * bool(shown)


def describe_checks(checks: Checks) -> list[str]:
    return [describe_check(check.key, check.values) for check in checks]


def describe_verdict(result: CheckResult, workspace: Workspace) -> str:
    verdict = result.verdict
    sentences = [word(verdict.why, workspace)] if verdict.why else []
    named = verdict.why.values.get("path") if verdict.why and verdict.outcome is Outcome.UNCHECKED else None
    if any(str(path) != named for path in verdict.files):
        names = ", ".join(map(workspace.short, verdict.files[:MAX_NAMED])) + "…" * (
            len(verdict.files) > MAX_NAMED
        )
        sentences.append(
            trn(
                "{n} file was not examined: {names}",
                "{n} files were not examined: {names}",
                len(verdict.files),
                names=names,
            )
        )
    if verdict.outcome is Outcome.IDLE:
        return " ".join(sentences) or tr("There was nothing to check.")
    if verdict.outcome is Outcome.HELD:
        stopped = trn("Held: {n} attempt was stopped.", "Held: {n} attempts were stopped.", result.stopped)
        return " ".join((stopped if result.stopped else tr("Held."), *sentences))
    return " ".join(sentences)


def describe_failures(judged: Judged, workspace: Workspace) -> list[tuple[Outcome, str]]:
    """Return a sentence for each broken check and, once the turn has ended, for each unchecked one."""
    sent_back, ended = tr("The agent was sent back by the rule “{name}”."), tr("The rule “{name}” is broken.")
    heads = {Outcome.BROKEN: sent_back if judged.text else ended}
    if not judged.text:
        heads[Outcome.UNCHECKED] = tr("The rule “{name}” could not be checked.")
    lines = (
        (outcome, f"{head.format(name=result.rule.title)} {describe_verdict(result, workspace)}")
        for outcome, head in heads.items()
        for result in judged.with_outcome(outcome)
    )
    return list(dict.fromkeys(lines))
