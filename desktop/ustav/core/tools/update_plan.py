"""`update_plan` replaces the plan that the user sees."""

import re
from typing import Annotated

from msgspec import Meta, Struct

from ustav.core.notices.calls import PlanNotPending, PlanTwoActive
from ustav.core.notices.notice import Problem, marked
from ustav.core.tools.needs import Planning
from ustav.core.tools.results import Plan, PlanStep, ToolResult
from ustav.core.tools.tool import Action, Tool

MAX_PLAN_STEPS = 100


class PlanArguments(Struct):
    plan: Annotated[tuple[PlanStep, ...], Meta(max_length=MAX_PLAN_STEPS)]
    explanation: str = ""


def prepare(arguments: PlanArguments, planning: Planning) -> Action:
    if sum(step.status == "in_progress" for step in arguments.plan) > 1:
        raise Problem(PlanTwoActive())
    if planning.is_on and any(step.status != "pending" for step in arguments.plan):
        raise Problem(PlanNotPending())
    return Action((), lambda _: ToolResult("Plan updated.", Plan(arguments.plan, arguments.explanation)))


UPDATE_PLAN = Tool(
    "update_plan",
    marked("Keep a plan"),
    "Show the user your plan. Each call replaces it; one step at most is in_progress.",
    prepare,
    cue=re.compile(r"(?i)\b(steps?\b|по шагам|шаг[иа]?\b)"),
)
