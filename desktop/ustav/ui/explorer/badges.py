"""This module decides which badge a file or folder carries, and says why."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from ustav.core.rules.rule import Kind, Rule, State, Trigger
from ustav.core.workspace.folders import Workspace, way_down
from ustav.core.workspace.patterns import folder_in, holds
from ustav.ui.state.conversation import Conversation
from ustav.wording.language import tr
from ustav.wording.notices import word
from ustav.wording.rules import describe_checks, rule_in_words, state_word, when_it_applies

MAX_EXPLAINED = 8


@dataclass(frozen=True)
class Badge:
    """Its icon and text tell it from the others, so that colour is never the only sign."""

    # A folder shows the badge of the lowest rank among those inside it.
    rank: int
    icon: str
    text: str
    tone: str
    why: str
    # A rule for the folder itself has no file inside it that would show the badge.
    is_folders_own: bool = False


def _badge_of(rule: Rule, conversation: Conversation, workspace: Workspace) -> Badge:
    # The doctor reports a shadowed file too, but that state has a badge of its own.
    if rule.problems and rule.state is not State.SHADOWED:
        why = " ".join(word(problem, workspace) for problem in rule.problems)
        return Badge(0, "triangle-alert", state_word(State.INVALID), "warning", why)
    if rule.reason:
        icon = "layers" if rule.state is State.SHADOWED else "power"
        return Badge(
            4 + (icon == "layers"), icon, state_word(rule.state), "muted", word(rule.reason, workspace)
        )
    if rule.trigger is not Trigger.FOLDER:
        why = tr("The model gets it {when}.", when=when_it_applies(rule))
        if not conversation.mode.uses(rule):
            why = tr("Not used in Chat mode.")
        if rule.checks:
            return Badge(
                1, "shield-check", tr("enforced"), "accent", "\n".join([why, *describe_checks(rule.checks)])
            )
        return Badge(2, "check", state_word(State.ACTIVE), "good", why)
    if conversation.is_loaded(rule):
        return Badge(1, "check-check", tr("in this chat"), "good", tr("The model has it in this chat."))
    return Badge(
        3, "clock", tr("waiting"), "muted", tr("The model gets it when the agent looks into this folder.")
    )


def shield(path: Path, rules: list[Rule], workspace: Workspace) -> Badge | None:
    """Return the badge for what a check guards. `rules` are those that are enforced."""
    for rule in rules:
        folder = rule.folder or workspace.folder_of(path)
        if rule.checks and folder and folder in path.parents:
            name = path.relative_to(folder).as_posix()
            guards = (
                guard for check in rule.checks if (guard := check.guard) and holds(guard.patterns, name)
            )
            asks = {guard.asks for guard in guards}
            if False in asks:
                why = tr("The rule “{name}” keeps the agent from changing it.", name=rule.title)
                return Badge(1, "shield-check", tr("protected"), "accent", why)
            if asks:
                why = tr("The rule “{name}” makes the agent ask before it changes this.", name=rule.title)
                return Badge(1, "shield-question-mark", tr("asks"), "accent", why)
    return None


def badges(
    rules: list[Rule], conversation: Conversation, workspace: Workspace, rest: Callable[[], None]
) -> dict[Path, Badge]:
    """Return a badge for each rule's file, each folder above it, and a folder that a rule is for."""
    found: dict[Path, Badge] = {}
    inside: defaultdict[Path, list[tuple[Path, Badge]]] = defaultdict(list)
    folders: dict[Path, list[Path]] = {}
    for rule in rules:
        rest()
        if rule.kind in (Kind.CONFIG, Kind.FOREIGN_CONFIG) or rule.path in found:
            continue
        if (parent := rule.path.parent) not in folders:
            top = workspace.folder_of(parent)
            folders[parent] = way_down(top, parent)[1:] if top else []
        found[rule.path] = _badge_of(rule, conversation, workspace)
        for directory in folders[parent]:
            inside[directory].append((rule.path, found[rule.path]))
    for directory, held in inside.items():
        rest()
        held.sort(key=lambda pair: pair[1].rank)
        why = "\n".join(
            f"{path.relative_to(directory).as_posix()}: {b.why}" for path, b in held[:MAX_EXPLAINED]
        )
        first = held[0][1]
        problems = sum(badge.rank == 0 for _, badge in held)
        text = str(problems) if problems else first.text
        found[directory] = replace(first, text=text, why=why + "\n…" * (len(held) > MAX_EXPLAINED))
    for rule in rules:
        if rule.active and rule.folder and (name := folder_in(rule.patterns)):
            badge = Badge(
                2, "check", tr("has a rule"), "good", rule_in_words(rule)[:200], is_folders_own=True
            )
            found.setdefault(rule.folder / name, badge)
    return found
