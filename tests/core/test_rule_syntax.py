"""Headers, patterns and conditions."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.agent import rules_of
from ustav.core.notices.notice import Problem
from ustav.core.notices.rules import (
    RuleBadCondition,
    RuleBadField,
    RuleBadHeader,
    RuleBadPattern,
    RuleBadStrictness,
    RuleEmpty,
    RuleEmptyPattern,
    RuleMendedHeader,
)
from ustav.core.rules.condition import Facts, holds, parse_condition
from ustav.core.rules.edit.clauses import Clause, Clauses, clauses_of
from ustav.core.rules.edit.clauses import Test as Kind
from ustav.core.rules.rule import Trigger
from ustav.core.rules.sources.header import split_header
from ustav.core.workspace.patterns import literal_pattern, matches, read_patterns

TEXT = "Отвечай на русском языке и не добавляй зависимости."


def read(computer, content):
    computer.save({".veai/rules/r.md": content})
    return rules_of(computer)["project:.veai/rules/r.md"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
@pytest.mark.parametrize("above", ["", "\r\n  \r\n"])
def test_a_file_saved_on_windows_is_the_same_rule(computer, encoding, above):
    rule = read(computer, f"{above}--- \r\nstrictness: User-Message\r\n---\r\n{TEXT}\r\n".encode(encoding))
    assert (rule.text, rule.trigger, rule.problems) == (f"{TEXT}\n", Trigger.EACH_MESSAGE, ())


@pytest.mark.parametrize("end", ["", "\n"])
def test_a_file_that_ends_at_the_closing_fence_sends_no_header(computer, end):
    rule = read(computer, f"---\nfilePattern: a\n---{end}")
    assert (rule.text, rule.patterns, type(rule.reason)) == ("", ("a",), RuleEmpty)


@pytest.mark.parametrize(
    ("header", "patterns"),
    [
        ("filePattern: **/*.ts", ["**/*.ts"]),
        ("filePattern: *.ts  # scripts", ["*.ts"]),
        ("filePattern:*.ts", ["*.ts"]),
        ("filePattern:\u00a0src/*.ts", ["src/*.ts"]),
        ("globs: {a,b}/**, *.md,", ["{a,b}/**", "*.md"]),
        ('filePattern: "*.ts", "*.tsx"', ["*.ts", "*.tsx"]),
        ("filePattern: [**/*.ts, '*.md']", ["**/*.ts", "*.md"]),
        ("filePattern:\n  - **/*.ts\n  - docs/**", ["**/*.ts", "docs/**"]),
        ("filePattern:\n\t- '*.ts'", ["*.ts"]),
        ('filePattern: "src\\**\\*.kt"', ["src\\**\\*.kt"]),
        ("description: Шаги: собрать\nfilePattern: a", ["a"]),
        ("paths: **/*.ts\nfilePattern: a", ["a"]),
    ],
)
def test_a_header_that_is_not_yaml_is_read_as_meant_and_noted(computer, header, patterns):
    rule = read(computer, f"---\n{header}\n---\ntext")
    assert (rule.active, list(rule.patterns), rule.text) == (True, patterns, "text")
    assert [type(problem) for problem in rule.problems] == [RuleMendedHeader]


@pytest.mark.parametrize(
    ("content", "code"),
    [
        ("---\n- a list\n---\nx", RuleBadHeader),
        ("---\nfilePattern: a\nno closing line", RuleBadHeader),
        ("---\nstrictness: loud\n---\nx", RuleBadStrictness),
        ("---\nfilePattern:\n---\nx", RuleEmptyPattern),
        ("---\nfilePattern: [a, '']\n---\nx", RuleEmptyPattern),
        ("---\nfilePattern: {a: b}\n---\nx", RuleBadField),
        ("---\nfilePattern: '{1..99999}'\n---\nx", RuleBadPattern),
    ],
)
def test_an_invalid_header_gives_its_reason(computer, content, code):
    rule = read(computer, content)
    assert (rule.active, type(rule.reason)) == (False, code)


def test_a_horizontal_line_at_the_top_is_text(computer):
    assert read(computer, "---\nJust text.").text == "---\nJust text."


@pytest.mark.parametrize(
    ("pattern", "found", "missed"),
    [
        ("*.kt", "x/.y/a.kt", "a.KT"),
        ("src/*.kt", "src/a.kt", "src/x/a.kt"),
        ("src/**/*.{ts,tsx}", "src/a.tsx", "lib/src/a.ts"),
        ("./docs/", "docs/a/b", "x/docs/a"),
        ("/README.md", "README.md", "sub/README.md"),
        ("src\\**\\*.kt", "src/x/a.kt", "a.kt"),
        ("«мой*.md»", "мои\u0306 план.md", "твой.md"),
        (f"{literal_pattern('[id]')}/**", "[id]/page.tsx", "i/page.tsx"),
    ],
)
def test_patterns(pattern, found, missed):
    patterns = read_patterns(pattern)
    assert (matches(patterns, found), matches(patterns, missed)) == (True, False)


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ('${{ glob("server/**") and not contains(current.model.model, "mini") }}', False),
        ("glob('*.py')", True),
        ('"a" == "b" and "a" == "b" or "a" != "b"', True),
        ('"a" == "b" and ("a" == "b" or "a" != "b")', False),
        ('not current.model.model == "big"', True),
    ],
)
def test_conditions(condition, expected):
    assert holds(parse_condition(condition), Facts("gpt-mini", ["server/a.py"])) == expected


@pytest.mark.parametrize(
    "condition", ['__import__("os")', "glob(", '"a"', 'glob("a") x', "(" * 500, "not " * 400]
)
def test_what_is_no_condition_is_refused(condition):
    with pytest.raises(Problem) as raised:
        parse_condition(condition)
    assert isinstance(raised.value.notice, RuleBadCondition)


@given(
    st.lists(st.builds(Clause, st.sampled_from(Kind), st.sampled_from(["a/**", 'я "б" в'])), min_size=2),
    st.booleans(),
)
def test_what_the_pickers_build_they_can_show_again(items, any_of):
    built = Clauses(tuple(items[:5]), any_of)
    assert clauses_of(str(built)) == built


PIECES = [
    "---",
    "\n",
    "filePattern",
    "globs",
    ": ",
    "- ",
    "*",
    "[",
    "]",
    "{",
    "}",
    ",",
    '"',
    "'",
    "!",
    "&",
    "\\",
    "\t",
]
PIECES += ["glob(", ")", "not ", " and ", "==", "2026-13-45", "!!int ", "!!timestamp ", "<<", "? ", "я"]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_no_text_makes_a_parser_crash(text):
    with suppress(Problem):
        assert split_header(f"---\n{text}\n---\nbody").body.endswith("body")
    with suppress(Problem):
        assert matches(read_patterns(text), "a/b") in (True, False)
    with suppress(Problem):
        assert holds(parse_condition(text), Facts("m", ["a"])) in (True, False)


@pytest.mark.parametrize(
    ("value", "path"), [(r'"src\tests\a.kt"', "src/tests/a.kt"), ("app/[id]/**", "app/[id]/page.tsx")]
)
def test_a_pattern_matches_the_path_that_it_spells(value, path):
    fields = split_header(f"---\nfilePattern: {value}\n---\ntext").fields
    assert matches(read_patterns(fields["filePattern"]), path)
