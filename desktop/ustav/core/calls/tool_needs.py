"""A tool gets only what the parameters of its `prepare` ask for, out of this table."""

import threading
from collections.abc import Callable
from pathlib import Path

from ustav.core.calls.step import Step
from ustav.core.checks.kinds.track_changes import TrackChanges
from ustav.core.history.entries import active_skills, files_attached, files_seen
from ustav.core.history.known_files import known_files, own_files
from ustav.core.request.modes import Mode
from ustav.core.rules.catalogue import covers
from ustav.core.settings.keychain import Keychain
from ustav.core.settings.schema import Settings
from ustav.core.skills.library import Library, usable
from ustav.core.tools.files.access import FileAccess
from ustav.core.tools.needs import (
    ActiveSkills,
    AttachedFiles,
    Delegator,
    KnownFiles,
    OwnFiles,
    Planning,
    RuleFiles,
    SeenFiles,
    Terminal,
    Tracking,
)
from ustav.core.tools.results import SkillLoaded
from ustav.core.tools.tool import Tool


def needs_of(tool: Tool, step: Step, files: FileAccess, show_output: Callable[[str], None]) -> list[object]:
    inputs, services = step.inputs, step.services

    def skills() -> dict[str, SkillLoaded]:
        offered = usable(inputs.toolbox.library.skills)
        return {name: skill for name, (skill, _) in active_skills(step.history).items() if name in offered}

    def is_tracked(path: Path) -> bool:
        rules = (rule for rule, check in inputs.enforced if isinstance(check, TrackChanges))
        return any(covers(rule, path, inputs.rules.reach) for rule in rules)

    suppliers: dict[object, Callable[[], object]] = {
        FileAccess: lambda: files,
        threading.Event: lambda: files.stop,
        Settings: lambda: inputs.settings,
        Keychain: lambda: services.keychain,
        Library: lambda: inputs.toolbox.library,
        SeenFiles: lambda: files_seen(step.history),
        KnownFiles: lambda: known_files(step.history),
        OwnFiles: lambda: own_files(step.history),
        AttachedFiles: lambda: files_attached(step.history),
        ActiveSkills: skills,
        RuleFiles: lambda: RuleFiles(inputs.rules.holds_file, step.instructions_fit),
        Terminal: lambda: Terminal(services.runner, inputs.rules.workspace.folders, show_output),
        Tracking: lambda: Tracking(is_tracked),
        Planning: lambda: Planning(inputs.mode is Mode.PLAN),
        Delegator: lambda: step.delegator,
    }
    return [suppliers[annotation]() for annotation in tool.annotations[1:]]
