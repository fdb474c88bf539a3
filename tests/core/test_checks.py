"""Rules that Ustav enforces."""

import os
import shutil
from itertools import chain, count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.agent import Agent, rules_of
from support.computer import link, needs_bash
from support.model import answer, delegates, reads, replaces, runs, writes
from ustav.core.calls.approvals import Level
from ustav.core.changes import snapshots
from ustav.core.checks.kinds import forbid_regex
from ustav.core.checks.kinds.answer_language import OtherLanguage, UnknownLanguage, is_written_in
from ustav.core.checks.kinds.change_together import ChangedAlone
from ustav.core.checks.kinds.forbid_regex import BadRegex
from ustav.core.checks.kinds.run_after_edit import CommandNotRun
from ustav.core.checks.verdict import Outcome
from ustav.core.history.events import ApprovalAsked
from ustav.core.notices.checks import (
    CheckBadValue,
    CheckMisplaced,
    CheckNotRelative,
    CheckTooMany,
    CheckUnknown,
    NotPutBack,
    TextAdded,
    ToolFolderChanged,
)
from ustav.core.notices.rules import RuleBadField
from ustav.core.request.modes import Mode
from ustav.core.tools.common_results import NOT_CHANGED

RULE = ".veai/rules/Mine.md"


@pytest.fixture
def enforce(computer, model):
    def configure(scope=None, settings=None, **checks):
        rule = {"name": "Mine", "rule": "As I said.", "checks": checks} | (
            {"filePattern": scope} if scope else {}
        )
        computer.configure(model, rules=[rule], **settings or {})

    return configure


def in_project(computer, checks):
    computer.save({RULE: f"---\nchecks:\n  {checks}\n---\nAs I said."})


def verdicts(agent):
    """Give how many calls each check stopped if it held, and otherwise why it did not."""

    def told(result):
        why = result.verdict.why
        return type(why) if why else "idle" if result.verdict.outcome is Outcome.IDLE else result.stopped

    return {result.check: told(result) for result in agent.receipt.checks}


@pytest.mark.parametrize("pattern", ["db/**", "db", "db/", "./db", "db\\**", "*.sql"])
async def test_a_protected_file_is_neither_changed_nor_created(agent, computer, enforce, pattern):
    enforce(protect=[pattern])
    computer.save({"db/a.sql": "old"})
    *refused, _ = await agent.results(
        replaces("db/a.sql", "old", "new"), writes("x/../db/new/b.sql"), writes("b")
    )
    assert all(
        result.startswith(NOT_CHANGED) and '"Mine"' in result and "As I said." in result for result in refused
    )
    assert set(computer.contents()) == {"db", "db/a.sql", "b"} and computer.read("db/a.sql") == "old"
    assert verdicts(agent) == {"protect": 2}


@needs_bash
async def test_a_protected_folder_that_is_a_link_is_protected_under_both_names(agent, computer, enforce):
    enforce(protect=["db/**"])
    computer.save({"data/a": "old"})
    link(computer / "db", "data")
    await agent.turn(writes("db/a"), writes("data/a"), runs("echo x > db/a; touch data/b"), runs("rm db"))
    assert [path.read_text() for path in (computer / "db").iterdir()] == ["old"]


@needs_bash
@pytest.mark.parametrize("pattern", ["db/**", "db"])
@pytest.mark.parametrize("setting", ["visible", "ignored", "too large"])
@pytest.mark.parametrize(
    "line",
    [
        "echo x > db/a; rm db/s/b; touch db/c",
        "rm -r db",
        "mv db moved",
        "rm -r db; touch db",
        "chmod 600 db/a",
    ],
)
async def test_what_a_command_does_to_protected_files_is_put_back(
    agent, computer, enforce, monkeypatch, pattern, setting, line
):
    enforce(protect=[pattern])
    computer.save({"db/a": "old", "db/s/b": "old", ".gitignore": "db" * (setting == "ignored")})
    if setting == "too large":
        monkeypatch.setattr(snapshots, "MAX_FILES", 5)
        computer.save({f"more/{n}": "" for n in range(12)})
    before = computer.contents()
    (result,) = await agent.results(runs(f"{line}; touch free"))
    assert 'The rule "Mine" protects db' in result and verdicts(agent) == {"protect": 1}
    after = {name: state for name, state in computer.contents().items() if not name.startswith("moved")}
    assert after.pop("free") and after == before


async def test_a_hard_link_is_no_way_round(agent, computer, enforce):
    enforce(protect=["db/**"])
    computer.save({"db/a": "old"})
    (computer / "same").hardlink_to(computer / "db/a")
    await agent.turn(writes("same"))
    assert computer.read("db/a") == "old"


@needs_bash
async def test_commands_are_refused_when_too_much_is_protected(agent, computer, enforce, monkeypatch):
    enforce(protect=["db/**"])
    monkeypatch.setattr(snapshots, "MAX_BYTES", 2)
    computer.save({"db/a": "old"})
    assert (
        "no command can run" in (await agent.results(runs("rm db/a")))[0] and computer.read("db/a") == "old"
    )


NAMES = st.sampled_from(
    ["db", "db/a", "db/s", "db/s/b", "db/new", ".env", "free", "other", "other/c", RULE, ".veai"]
)
STEPS = st.one_of(
    st.builds(writes, NAMES),
    st.builds(replaces, NAMES, st.just("old"), st.just("new")),
    st.builds(
        lambda lines: runs("; ".join(lines)),
        st.lists(
            st.builds(
                str.format,
                st.sampled_from(
                    [
                        *(
                            "echo x >> {}",
                            "rm -rf {}",
                            "mv {} {}",
                            "cp -r {} {}",
                            "mkdir -p {}",
                            "ln -sfn $PWD/{} {}",
                        ),
                        *("sed -i.bak s/old/new/ {}", "echo {} > .gitignore", "rm -rf * .env", "touch {}"),
                    ]
                ),
                NAMES,
                NAMES,
            ),
            min_size=1,
            max_size=3,
        ),
    ),
)


@needs_bash
def test_a_careless_model_never_changes_a_protected_file(computer, model, runner):
    numbers = count()

    def protected():
        everything = computer.contents().items()
        return {
            n: s
            for n, s in everything
            if n.startswith(("db/", ".env", RULE))
            and (computer / n).is_file()
            and not n.startswith((".env.", f"{RULE}."))
        }

    async def play(turns, ignored):
        computer.folder = computer.base / f"project {next(numbers)}"
        computer.save(
            dict.fromkeys(("db/a", "db/s/b", ".env", "free", "other/c"), "old") | {".gitignore": ignored}
        )
        in_project(computer, "protect: [db/**, /.env]")
        before, agent = protected(), Agent(computer, model, level=Level.ALL)
        agent.answers()
        try:
            for steps in turns:
                await agent.turn(*steps)
                assert protected() == before
        finally:
            await agent.close()
        shutil.rmtree(computer.folder)

    @settings(max_examples=30)
    @given(
        st.lists(st.lists(STEPS, min_size=1, max_size=3), min_size=1, max_size=2), st.sampled_from(["", "db"])
    )
    def holds(turns, ignored):
        runner.run(play(turns, ignored))

    holds()


@needs_bash
async def test_ask_before_asks_at_every_level_for_edits_and_commands(agent, computer, enforce):
    enforce(askBefore=["package.json"], settings={"allowTools": ["write_file"]})
    computer.save({"package.json": "old", ".gitignore": "node_modules"})
    agent.answers(False, False, True)
    install = "mkdir -p node_modules/a; touch node_modules/a/package.json; echo {} > package.json"
    await agent.turn(writes("package.json"), runs(install.format("refused")))
    assert computer.read("package.json") == "old" and (computer / "node_modules/a/package.json").exists()
    await agent.turn(runs(install.format("allowed")))
    assert computer.read("package.json") == "allowed\n"
    assert [event.rule for event in agent.events if isinstance(event, ApprovalAsked)] == ["Mine"] * 3


@needs_bash
async def test_a_rule_with_checks_cannot_be_got_rid_of(agent, computer, enforce):
    enforce(forbidCommand=["git push"])
    in_project(computer, "protect: [db/**]")
    computer.save({".veai/settings.json": '{"rules": {"disabledRules": ["config:Mine"]}}'})
    link(computer / ".kodarules", RULE)
    before, asked = computer.contents(), agent.answers()
    results = await agent.results(
        writes(RULE), runs("rm -r .veai"), writes("db/a"), runs("true && git -C . push")
    )
    assert computer.contents() == before and len(asked) == 2 and "forbids `git push`" in results[3]


@pytest.mark.parametrize("check", [{"forbidText": ["лог("]}, {"forbidRegex": [r"\bлог\s*\("]}])
async def test_forbidden_text_may_stay_and_may_not_be_added(agent, computer, enforce, check):
    enforce("*.js", **check)
    computer.save({"a.js": "вызов лог(1)\r\nстрока\r\n".encode("cp1251")})
    steps = replaces("a.js", "строка", "лог(2)"), replaces("a.js", "строка", "иная"), writes("a.md", "лог(")
    _, added, kept, elsewhere = await agent.results(reads("a.js"), *steps)
    assert (added[: len(NOT_CHANGED)], kept, elsewhere) == (NOT_CHANGED, "Changed a.js.", "Created a.md.")


async def test_a_runaway_expression_is_stopped_and_refuses_the_edit(agent, computer, enforce, monkeypatch):
    monkeypatch.setattr(forbid_regex, "REGEX_SECONDS", 0.05)
    enforce(forbidRegex=["(a|aa)+$"])
    (result,) = await agent.results(writes("a", "a" * 80 + "!"))
    assert "took over" in result and not (computer / "a").exists()


async def test_the_model_is_sent_back_until_it_changes_the_tests_too(agent, computer, enforce):
    enforce("src/**", changeTogether=["tests/**"])
    await agent.turn(writes("notes"))
    assert verdicts(agent) == {"changeTogether": "idle"}
    *_, sent_back, _ = await agent.turn(writes("src/a"), writes("src/a"), answer(), writes("tests/a"))
    assert "You changed src/a" in sent_back.last and verdicts(agent) == {"changeTogether": 0}


async def test_a_turn_ends_broken_after_two_returns_in_any_mode(agent, enforce):
    enforce(answerLanguage="ru")
    requests = await agent.turn(answer("In English"), answer("Still English"), mode=Mode.CHAT)
    assert "must be in Russian" in requests[2].last and verdicts(agent) == {"answerLanguage": OtherLanguage}


async def test_a_subagent_is_held_to_the_checks(agent, enforce, team):
    enforce(answerLanguage="ru")
    team.will(parent=[delegates("a"), answer("Готово")], a=[answer("I found it"), answer("Нашёл")])
    await agent.start()
    assert team.requests["parent"][-1].last.endswith("Нашёл")


@needs_bash
async def test_a_projects_command_asks_once_and_its_output_goes_back(agent, computer, model):
    in_project(computer, "runAfterEdit: cat fixed")
    asked = agent.answers(False, True)
    await agent.turn(writes("a"))
    assert verdicts(agent) == {"runAfterEdit": CommandNotRun}
    requests = await agent.turn(writes("b"), answer(), writes("fixed"))
    assert "No such file" in requests[2].last and verdicts(agent) == {"runAfterEdit": 0} and len(asked) == 2

    later = Agent(computer, model, level=Level.EDITS)
    asked = later.answers()
    await later.turn(writes("c"))
    assert verdicts(later) == {"runAfterEdit": 0} and not asked
    in_project(computer, "runAfterEdit: cat other")
    await later.turn(writes("d"))
    await later.close()
    assert len(asked) == 1


@pytest.mark.parametrize(
    ("code", "text", "holds"),
    [
        ("ru", "Готово: вызовите `calculate_total(items)` из src/shop/cart.py.", True),
        ("ru", "Обновил React Router и Redux Toolkit, сделал pull request.", True),
        ("ru", "Ошибка:\n> the file could not be found on this server", True),
        ("ru", "OK\n```\nall the tests have passed\n```", True),
        ("ru", "42", True),
        ("ru", "Выполнил git pull origin main", True),
        ("ru", "Done.", False),
        ("ru", "I changed the word привет in the file.", False),
        ("ru", "1. Steps\n    - open the file and change it", False),
        ("en", "The file says «цена булочки выросла вдвое за год».", True),
        ("en", "Я изменил файл README и функцию main.", False),
    ],
)
def test_only_prose_decides_the_language(code, text, holds):
    assert is_written_in(code, text) is holds


@pytest.mark.parametrize(
    ("typed", "wanted"),
    [
        ("protect: *.sql", {"protect": ("*.sql",)}),
        ("Protect: [**/a, b]", {"protect": ("**/a", "b")}),
        ("- protect: a\n  - protect: b", {"protect": ("a", "b")}),
        ("answerLanguage: ru-RU", {"answerLanguage": ("ru",)}),
        ('forbidRegex: ["\\bTODO\\b"]', {"forbidRegex": (r"\bTODO\b",)}),
        ("forbidText: a, b", {"forbidText": ("a, b",)}),
        ('forbidRegex: "a\\.b #c"', {"forbidRegex": (r"a\.b #c",)}),
        ('forbidRegex: ["\\w+,\\s*$", x{1,2}] # why', {"forbidRegex": (r"\w+,\s*$", "x{1,2}")}),
        ("forbidCommand: git push:*, git commit", {"forbidCommand": ("git push", "git commit")}),
        ("protect: C:\\work\\db", CheckNotRelative),
        ("protekt: [a]", CheckUnknown),
        ("\nprotect: [a]", CheckMisplaced),
        ("protect:", CheckBadValue),
        ("forbidText: [1.10]", CheckBadValue),
        ("runAfterEdit: [a, b]", CheckTooMany),
        ("answerLanguage: de", UnknownLanguage),
        ("forbidRegex: ['(']", BadRegex),
        ("yes", RuleBadField),
    ],
)
def test_checks_are_read_as_typed_or_make_the_rule_invalid(computer, typed, wanted):
    in_project(computer, typed)
    rule = rules_of(computer)[f"project:{RULE}"]
    named = {check.key: tuple(chain(*check.values.values())) for check in rule.checks}
    assert (named if rule.active else type(rule.reason)) == wanted


@needs_bash
@pytest.mark.parametrize("check", ["protect", "askBefore"])
async def test_a_file_that_is_moved_in_is_never_lost(agent, computer, enforce, check):
    enforce(**{check: ["db/**"]})
    computer.save({"db/a": "old", "src/notes": "notes", ".env": "key"})
    os.utime(computer / ".env", (1e9, 1e9))
    agent.answers()
    await agent.turn(runs("mv src .env db"))
    assert (computer.read("src/notes"), computer.read("db/.env")) == ("notes", "key")
    assert not (computer / "db/src/notes").exists()
    assert check != "protect" or verdicts(agent) == {"protect": NotPutBack}


@needs_bash
async def test_a_name_is_watched_in_ignored_directories_and_not_in_dependencies(agent, computer, enforce):
    enforce(protect=["*.db", "code/**"])
    computer.save({"data/app.db": "old", ".gitignore": "data", "code/a.py": ""})
    await agent.turn(runs("rm data/app.db"), runs("mv data data_old"))
    assert computer.read("data/app.db") == "old"
    await agent.turn(runs("mkdir node_modules code/__pycache__; touch node_modules/a.db code/__pycache__/a"))
    assert verdicts(agent) == {"protect": ToolFolderChanged} and (computer / "node_modules/a.db").exists()


@needs_bash
async def test_what_a_command_adds_or_deletes_is_judged_at_the_end(agent, computer, enforce):
    enforce("*.js", forbidText=["log("], changeTogether=["tests/**"])
    computer.save({"tests/t": "", "old.js": "log(1)"})
    steps = runs("echo 'log(2)' > a.js; rm tests/t"), answer(), answer()
    assert "added 'log(' to a.js" in (await agent.turn(*steps))[-1].last
    assert verdicts(agent) == {"forbidText": TextAdded, "changeTogether": ChangedAlone}
    await agent.turn(runs("mv old.js new.js; touch tests/u"))
    assert verdicts(agent) == {"forbidText": 0, "changeTogether": 0}
