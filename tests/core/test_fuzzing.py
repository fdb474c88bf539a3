"""Ustav's own parsers, on text made of the pieces that they look for. Only a `Problem` may come of it."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.agent import Agent
from support.model import Raw
from support.web import Site
from ustav.core.checks.kinds.answer_language import is_written_in
from ustav.core.mcp.entries import pasted_entries
from ustav.core.mcp.schemas import plain_schema
from ustav.core.notices.chat import InternalError
from ustav.core.notices.notice import Problem
from ustav.core.rules.catalogue import Catalogue
from ustav.core.rules.condition import Facts, holds, parse_condition
from ustav.core.rules.doctor.doctor import Doctor
from ustav.core.rules.doctor.fixes import can_fix, fix
from ustav.core.rules.doctor.inventory import Inventory
from ustav.core.settings.schema import Settings
from ustav.core.workspace.folders import Workspace
from ustav.core.workspace.pattern_files import held_files
from ustav.core.workspace.patterns import matches, read_patterns

SIGNS = [*"[]{}()*?!,:#|>&\\/.@`'\"- \t\n", "\n  ", "**", "..", "a", "я", "1", "\u202e", "\0", "😀", "---\n"]
FIELDS = [
    "filePattern",
    "globs",
    "strictness",
    "checks",
    "  protect",
    "  forbidRegex",
    "alwaysApply",
    "description",
]


def made_of(*words, most=12):
    return st.lists(st.sampled_from([*SIGNS, *words]), max_size=most).map("".join)


def json_of(*keys):
    leaves = st.sampled_from([None, True, 0, -1, 1.5, "", "a", *keys])
    return st.recursive(
        leaves,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(keys), inner, max_size=3),
        max_leaves=10,
    )


@pytest.mark.parametrize("name", [".veai/rules/a.md", ".cursor/rules/a.mdc", "CLAUDE.md"])
def test_any_rule_file_is_listed_examined_and_fixed(computer, name):
    workspace, lines = Workspace((computer.folder,)), st.tuples(st.sampled_from(FIELDS), made_of(most=6))

    @settings(max_examples=150)
    @given(st.lists(lines, max_size=3), made_of("`a/b.md`", "](../", "\nBe careful\n", "a: 1\n", "`./../`"))
    def check(fields, body):
        computer.save(
            {name: "---\n" + "".join(f"{key}: {value}\n" for key, value in fields) + f"---\n{body}"}
        )
        rules = Catalogue(workspace).snapshot(Settings())
        (rule,) = Doctor(rules, Settings(), {computer.folder: Inventory("\nx/b.md")}).examined()
        assert rule.active or rule.reason
        for finding in (finding for finding in rule.problems if can_fix(rule, finding)):
            with suppress(Problem):
                assert fix(rule, finding, workspace)

    check()


def test_the_quick_look_at_an_inventory_agrees_with_the_pattern(computer):
    @settings(max_examples=400)
    @given(made_of("src", "b.py", "{a,b}", "[ab]", most=5))
    def check(typed):
        paths = ["a", "b.py", "src/a", "src/b.py", "src/[ab]/я", "a/1", "{a}"]
        with suppress(Problem):
            for pattern in read_patterns(typed):
                assert Inventory("\n" + "\n".join(paths)).has_match(pattern) == any(
                    matches([pattern], p) for p in paths
                )
                assert list(held_files(computer.folder, [pattern])) == []

    check()


@settings(max_examples=400)
@given(
    made_of(
        "glob(", "contains(", " and ", " or ", "not ", "==", "!=", '"a"', "current.model.model", "${{", "}}"
    )
)
def test_any_condition_is_judged_or_refused(text):
    with suppress(Problem):
        assert holds(parse_condition(text), Facts("a", ["a"])) in (True, False)


@given(made_of('"command"', '"url"', '"a"', "//", "/*", "*/", '"C:\\', '"args"', most=16))
def test_any_pasted_json_is_read_or_refused(text):
    with suppress(Problem):
        assert pasted_entries(text)


@given(
    json_of(
        "type",
        "properties",
        "items",
        "anyOf",
        "allOf",
        "$ref",
        "#/items",
        "enum",
        "const",
        "required",
        "array",
    )
)
def test_any_schema_becomes_a_plain_one(value):
    assert plain_schema({"properties": {"a": value}, "items": value})["properties"]["a"]["type"]


@given(made_of("слово ", "the ", "```"))
def test_an_answer_in_one_alphabet_passes_for_that_language(text):
    assert is_written_in("ru", text.replace("the", "").replace("a", ""))


@pytest.mark.parametrize("provider", ["openai-compatible", "openai", "anthropic"])
def test_any_stream_ends_the_turn_with_a_known_cause(computer, model, runner, provider):
    keys = (
        "choices",
        "delta",
        "content",
        "tool_calls",
        "function",
        "name",
        "arguments",
        "id",
        "index",
        "finish_reason",
    )
    keys += (
        "type",
        "usage",
        "error",
        "response",
        "item",
        "text",
        "content_block",
        "content_block_start",
        "message_stop",
    )
    keys += ("response.completed", "output", "content_block_delta", "message_start", "message")
    chunks = json_of(*keys) | json_of(*keys).map(
        lambda delta: {"choices": [{"delta": delta, "finish_reason": "stop"}]}
    )

    async def play(stream):
        with Site() as site:
            reply = Raw(
                [f"data: {json.dumps(chunk)}\n\n".encode() for chunk in stream] + [b"data: [DONE]\n\n"]
            )
            site.pages |= dict.fromkeys(("/v1/chat/completions", "/v1/responses", "/v1/messages"), reply)
            computer.configure(
                model, {"provider": provider, "apiBase": f"{site.origin}/v1", "contextLength": 10**6}
            )
            agent = Agent(computer, None)
            ended = await agent.start()
            await agent.close()
        assert site.visits and (not ended.problem or not isinstance(ended.problem, InternalError)), (
            ended.problem
        )

    @settings(max_examples=25)
    @given(st.lists(chunks, max_size=3))
    def check(stream):
        runner.run(play(stream))

    check()
