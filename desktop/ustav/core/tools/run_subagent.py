"""`run_subagent` hands a question to a subagent. The turn that owns the subagents does the work."""

import re
from typing import Annotated

from msgspec import Meta, Struct

from ustav.core.notices.calls import BadArguments
from ustav.core.notices.notice import Problem, marked
from ustav.core.notices.skills import NotForSubagent
from ustav.core.tools.arguments import schema_of
from ustav.core.tools.needs import Delegator
from ustav.core.tools.tool import AsyncAction, Tool

ACTIONS = ["status", "resume"]


class Delegation(Struct):
    # Models leave out the first two when they ask for a status, so only the schema demands them.
    description: Annotated[str, Meta(description="A few words, in the user's language")] = ""
    prompt: Annotated[str, Meta(description="The whole task: it sees nothing of this chat")] = ""
    agent: Annotated[str, Meta(description="A role that the system message lists")] = ""
    task_id: Annotated[str, Meta(description="Of an earlier task, with `action`")] = ""
    action: Annotated[str, Meta(extra_json_schema={"enum": ACTIONS})] = ""


def prepare(arguments: Delegation, subagents: Delegator) -> AsyncAction:
    if arguments.action not in ("", *ACTIONS):
        raise Problem(BadArguments(detail="`action` is status or resume; leave it out for a new task"))
    if not (delegate := subagents.delegate):
        raise Problem(NotForSubagent(name=RUN_SUBAGENT.name))
    return AsyncAction((), lambda limit, _: delegate(arguments, limit))


RUN_SUBAGENT = Tool(
    "run_subagent",
    marked("Start a subagent"),
    "Have a read-only subagent do a large search or study, and answer. Calls in one step run at once.",
    prepare,
    cue=re.compile(r"(?i)\b(sub-?agent|субагент|подагент)"),
    schema=schema_of(Delegation) | {"required": ["description", "prompt"]},
)
