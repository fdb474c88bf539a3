"""run_subagent. The turn that owns the subagents does the work."""

from typing import Annotated

from msgspec import Meta, Struct

from ustav.core.notices.calls import BadArguments
from ustav.core.notices.notice import Problem
from ustav.core.notices.skills import NotForSubagent
from ustav.core.tools.arguments import schema_of
from ustav.core.tools.tool import Awaited, Tool, ToolContext

ACTIONS = ["status", "resume"]


class Delegation(Struct):
    # Models leave out the first two when they ask for a status, so only the schema demands them.
    description: Annotated[str, Meta(description="A few words, in the user's language")] = ""
    prompt: Annotated[str, Meta(description="The whole task: it sees nothing of this chat")] = ""
    agent: Annotated[str, Meta(description="A role that the system message lists")] = ""
    task_id: Annotated[str, Meta(description="Of an earlier task, with `action`")] = ""
    action: Annotated[str, Meta(extra_json_schema={"enum": ACTIONS})] = ""


def _prepare_delegation(arguments: Delegation, context: ToolContext) -> Awaited:
    if arguments.action not in ("", *ACTIONS):
        raise Problem(BadArguments(detail="`action` is status or resume; leave it out for a new task"))
    if not (delegate := context.delegate):
        raise Problem(NotForSubagent(name=RUN_SUBAGENT.name))
    return Awaited((), lambda room, _: delegate(arguments, room))


RUN_SUBAGENT = Tool(
    "run_subagent",
    "Have a read-only subagent do a large search or study, and answer. Calls in one step run at once.",
    Delegation,
    _prepare_delegation,
    schema=schema_of(Delegation) | {"required": ["description", "prompt"]},
)
