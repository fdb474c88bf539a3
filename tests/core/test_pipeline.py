"""What the pipeline does for any tool, shown on tools that are made here."""

import pytest
from msgspec import Struct

from support.model import tool
from ustav.core.calls.approvals import Level
from ustav.core.calls.policy import Need, need_of_call
from ustav.core.changes.change import file_change, move_change
from ustav.core.history.undo import Restoration
from ustav.core.request import toolbox
from ustav.core.settings.schema import Settings
from ustav.core.shell.parser import NATIVE
from ustav.core.tools.common_results import NOT_CHANGED
from ustav.core.tools.effects import Edit, ExternalCall
from ustav.core.tools.files.access import FileAccess
from ustav.core.tools.results import Plan, ToolResult
from ustav.core.tools.tool import Action, Tool


class Nothing(Struct):
    pass


@pytest.fixture
def offer(monkeypatch):
    def add_tool(prepare, **more):
        monkeypatch.setattr(
            toolbox, "TOOLS", (*toolbox.TOOLS, Tool("own", "Own", "A tool.", prepare, **more))
        )
        return tool("own")

    return add_tool


@pytest.mark.parametrize("order", [1, -1])
async def test_a_call_needs_what_the_strictest_of_its_effects_needs(agent, computer, offer, order):
    def prepare(_: Nothing):
        effects = Edit((file_change(computer / "a", None, b"1"),)), ExternalCall("search", "words")
        return Action(effects[::order], lambda _: ToolResult("Done.", Plan()))

    agent.chat.approvals.set_level(Level.EDITS)
    asked = agent.answers(True, False, True, True)
    await agent.turn(call := offer(prepare, acts=True))
    assert len(asked) == 2 and not computer.contents()
    await agent.turn(call)
    assert computer.read("a") == "1" and agent.receipt.changed == (computer / "a",)


def test_an_effect_that_the_policy_does_not_know_is_not_let_through():
    with pytest.raises(AssertionError):
        need_of_call("own", [object()], Settings(), NATIVE, Need.NOTHING)


@pytest.mark.parametrize("name", ["../outside", ".env", ".git/config", "db/a"])
async def test_a_careless_tool_cannot_change_what_is_outside_hidden_or_protected(
    agent, computer, model, offer, name
):
    def prepare(_: Nothing):
        return file_change(computer / "free", None, b"1"), file_change(computer / name, b"old", b"new")

    computer.configure(model, rules=[{"rule": "Keep it.", "checks": {"protect": ["db"]}}])
    computer.save({name: "old"})
    (result,) = await agent.results(offer(prepare, edits=True))
    assert (
        result.startswith(NOT_CHANGED) and computer.read(name) == "old" and not (computer / "free").exists()
    )


async def test_a_tools_change_set_is_undone_and_redone_whole(agent, computer, offer):
    def prepare(_: Nothing, files: FileAccess):
        a, b = files.writable("a"), files.writable("b")
        return file_change(a, b"1", b"x"), move_change(a, computer / "new/c"), file_change(b, b"2", None)

    computer.save({"a": "1", "b": "2"})
    before = computer.contents()
    assert await agent.results(offer(prepare, edits=True)) == ["Changed a.\nMoved a to new/c.\nDeleted b."]
    after = computer.contents()
    assert set(after) == {"new", "new/c"} and computer.read("new/c") == "x"
    await agent.undo()
    assert computer.contents() == before
    await agent.chat.restore(Restoration(0, undo=False))
    assert computer.contents() == after
