"""Random trees and random work, judged against a separate, plain account of which rules govern what."""

import itertools
import re
import shutil

from hypothesis import given, settings
from hypothesis import strategies as st

from support.agent import Agent
from support.model import Step, lists, reads, writes

DIRECTORIES = ["", "a/", "a/b/", "a/b/c/", "d/"]
FILES = [f"{directory}{name}" for directory in DIRECTORIES for name in ("f.py", "g.md")]
PATTERNS = {"*.py": r".*\.py", "a/**": r"a/.*", "d/*.md": r"d/g\.md"}
PLACES = [f"{directory}{name}" for directory in DIRECTORIES for name in ("KODA.md", "AGENTS.md")]
PLACES += [f".veai/rules/{n}.md" for n in range(len(PATTERNS))]

CALLS = st.one_of(
    st.tuples(st.just("read"), st.sampled_from(FILES)),
    st.tuples(st.just("list"), st.sampled_from(DIRECTORIES)),
    st.tuples(st.just("write"), st.sampled_from([*FILES, "a/new/f.py"])),
)
EDITS = st.dictionaries(st.sampled_from(PLACES), st.sampled_from(["on", "on", "off", "gone"]), max_size=5)
TURNS = st.lists(
    st.tuples(EDITS, st.lists(st.lists(CALLS, min_size=1, max_size=3), max_size=4)), min_size=1, max_size=4
)


class Account:
    """Each version of each rule has a marker of its own."""

    def __init__(self, computer):
        self.computer, self.markers, self.serial = computer, {}, itertools.count()

    def edit(self, place, how):
        self.markers.pop(place, None)
        (self.computer / place).unlink(missing_ok=True)
        if how == "gone" or (how == "off" and place.startswith(".veai")):
            return
        marker = f"MARK{next(self.serial)}X"
        above = "# [DISABLED]\n" if how == "off" else ""
        if place.startswith(".veai"):
            above = f"---\nfilePattern: {list(PATTERNS)[int(place[-4])]}\n---\n"
        self.computer.save({place: above + marker})
        self.markers[place] = marker if how == "on" else None

    def governing(self, path):
        for directory in (d for d in DIRECTORIES if path.startswith(d)):
            winner = next(
                (p for p in (f"{directory}KODA.md", f"{directory}AGENTS.md") if p in self.markers), None
            )
            yield self.markers.get(winner)
        for n, regex in enumerate(PATTERNS.values()):
            yield self.markers.get(f".veai/rules/{n}.md") if re.fullmatch(regex, path) else None

    def call(self, kind, path):
        if kind == "write":
            return writes(path, f"content {next(self.serial)}")
        return reads(path) if kind == "read" else lists(path or ".")


async def play(computer, model, first_rules, turns):
    account, agent = Account(computer), Agent(computer, model)
    try:
        for place, how in first_rules.items():
            account.edit(place, how)
        for edits, steps in turns:
            for place, how in edits.items():
                account.edit(place, how)
            agent.events.clear()
            script = [sum_of([account.call(*call) for call in step]) for step in steps]
            model.script.clear()
            before = len(model.received)
            await agent.start(*script, Step("end"))
            stored = [await agent.chat.recorder.request(asked.id) for asked in agent.receipt.requests]
            judge(account, steps, model.received[before:], [request.rule_lines for request in stored])
    finally:
        await agent.close()


def sum_of(steps):
    return Step(calls=[call for step in steps for call in step.calls])


def judge(account, steps, requests, receipts):
    for request, receipt in zip(requests, receipts, strict=True):
        held = re.findall(r"MARK\d+X", request.everything)
        assert len(held) == len(set(held)), "an instruction stands twice"
        assert set(held) == {account.markers[line.rule.id.partition(":")[2]] for line in receipt if line.sent}
        assert set(held) <= set(account.markers.values()), "a rule that is off or outdated was sent"
    for step, request, following in zip(steps, requests, requests[1:], strict=False):
        for (kind, path), result in zip(step, following.results[-len(step) :], strict=True):
            if kind == "write":
                informed = all(marker in request.everything for marker in account.governing(path) if marker)
                assert result.startswith(("Created", "Changed")) == informed


@settings(max_examples=80)
@given(st.sets(st.sampled_from(FILES), min_size=3), EDITS, TURNS)
def test_no_blind_write_no_repeat_and_an_exact_receipt(computer, model, runner, files, first_rules, turns):
    shutil.rmtree(computer.folder)
    computer.save(dict.fromkeys(files, "old"))
    runner.run(play(computer, model, first_rules, turns))
