"""These notices are about skills, roles and subagents."""

from ustav.core.notices.notice import AboutName, AboutPath, Notice, marked


class UnknownSkill(AboutName, tag="unknown_skill"):
    available: str
    says = marked("The agent asked for a skill that it does not have: {name}.")
    advice = "There is no skill {name!r}. Available: {available}."


class SkillNoFile(AboutPath, tag="skill_no_file"):
    says = marked("There is no SKILL.md in {path}.")


class SkillNoDescription(Notice, tag="skill_no_description"):
    says = marked("It has no description, so the agent cannot tell when to use it.")


class SkillNoText(Notice, tag="skill_no_text"):
    says = marked("It has no instructions.")


class SkillBadName(Notice, tag="skill_bad_name"):
    limit: int
    says = marked("Choose another name: letters and digits, up to {limit} characters.")


class SkillNameTaken(AboutName, tag="skill_name_taken"):
    says = marked("The name “{name}” is taken already.")


class SkillShadowed(AboutPath, tag="skill_shadowed"):
    says = marked("Another of this name comes first: {path}.")


class SkillUnsafeArchive(AboutPath, tag="skill_unsafe_archive"):
    says = marked("{path} would write outside its own folder, so nothing was imported.")


class SkillTooLarge(Notice, tag="skill_too_large"):
    mebibytes: int
    limit: int
    says = marked("An import may have up to {mebibytes} MB and {limit} files.")


class UnknownRole(AboutName, tag="unknown_role"):
    available: str
    says = marked("The agent asked for a role that does not exist: {name}.")
    advice = "There is no role {name!r}. Available: {available}. You may leave `agent` out."


class UnknownTask(AboutName, tag="unknown_task"):
    available: str
    says = marked("The agent asked about a subagent that does not exist.")
    advice = "There is no task_id {name!r}. Known: {available}."


class NotForSubagent(AboutName, tag="not_for_subagent"):
    says = marked("A subagent may not use the tool {name}.")
    advice = "A subagent cannot use {name}. Say in your answer what is left to do."


class NoSubagentModel(AboutName, tag="no_subagent_model"):
    says = marked("The subagents' model “{name}” is not set up. Choose one in the settings.")
    advice = "The subagents' model {name!r} is not set up. Do the work yourself."
