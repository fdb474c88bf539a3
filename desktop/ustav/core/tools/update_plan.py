"""`update_plan` replaces the plan that the user sees."""

from msgspec import Struct

from ustav.core.notices.calls import BadArguments, PlanNotPending, PlanTwoActive
from ustav.core.notices.notice import Problem, marked
from ustav.core.tools.needs import Planning
from ustav.core.tools.results import Plan, PlanStep, ToolResult
from ustav.core.tools.tool import Action, Tool

MAX_PLAN_STEPS = 100


class PlanArguments(Struct):
    plan: tuple[PlanStep, ...]
    explanation: str = ""


def prepare(arguments: PlanArguments, planning: Planning) -> Action:
    if len(arguments.plan) > MAX_PLAN_STEPS:
        raise Problem(BadArguments(detail=f"a plan has at most {MAX_PLAN_STEPS} steps"))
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
)
