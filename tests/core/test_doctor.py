import threading

import pytest

from ustav.core.changes.apply import apply_changes
from ustav.core.notices.doctor import (
    DeadPattern,
    DoubledHeader,
    DuplicateRule,
    InvisibleCharacter,
    LooksLikeKey,
    MergeConflict,
    MissingPath,
    MisspeltField,
    NearDuplicateRule,
    NotUtf8,
    ShadowedFile,
    StrayHeader,
    UnknownId,
    VagueLine,
)
from ustav.core.notices.rules import RuleMendedHeader
from ustav.core.rules.catalogue import Catalogue
from ustav.core.rules.doctor.doctor import Doctor
from ustav.core.rules.doctor.fixes import can_fix, fix
from ustav.core.settings.reader import load_settings
from ustav.core.workspace.folders import Workspace

RULE = ".veai/rules/a.md"
LONG = "Keep each function under forty lines and give every public one a docstring with its units and errors"


def findings(computer, context=0):
    catalogue, settings = Catalogue(Workspace((computer.folder,))), load_settings(computer.config)
    catalogue.search(settings, threading.Event())
    rules = Doctor(catalogue.snapshot(settings), settings, catalogue.inventories, context).examined()
    return [(rule, finding) for rule in rules for finding in rule.problems]


@pytest.fixture(autouse=True)
def project(computer):
    computer.save({"app/src/main.py": "", "docs/руководство.md": "", ".gitignore": "build", "build/x": ""})


@pytest.mark.parametrize(
    ("content", "code", "line", "fixed"),
    [
        ("---\nfilePattern: *.py\n---\nA", RuleMendedHeader, 2, '---\nfilePattern: "*.py"\n---\nA'),
        ("---\na: 1\n---\n\n---\na: 2\nb: 3\n---\nA", DoubledHeader, 5, "---\na: 1\nb: 3\n---\nA"),
        (
            "---\nfilePattern: src/*.py\n---\nA",
            DeadPattern,
            2,
            '---\nfilePattern: "**/src/*.py"\n---\nA',
        ),
        ("---\nfilePattern: '*.kt'\n---\nA", DeadPattern, 2, None),
        ("---\nfilePattern: ['*.py', gone/**]\n---\nA", DeadPattern, 2, None),
        ("---\nchecks:\n  protect: [migratoins/**]\n---\nA", DeadPattern, 3, None),
        ("A\r\nСм. `old/руководство.md`\r\n", MissingPath, 2, "A\r\nСм. `docs/руководство.md`\r\n"),
        ("`app/main.py`, `app/src/main.py`", MissingPath, 1, "`app/src/main.py`, `app/src/main.py`"),
        ("[A](old/руководство.md)", MissingPath, 1, "[A](../../docs/руководство.md)"),
        ("---\na:\n---\n---\na: 2\n---\nA", DoubledHeader, 4, "---\na: 2\n---\nA"),
        ("Be careful\n```\nBe careful\n```", VagueLine, 1, "```\nBe careful\n```"),
        ("---\nchecks:\n  protect: [a]\n---\nBe careful", VagueLine, 5, None),
        ("---\nfilePatern: app/**\n---\nA", MisspeltField, 2, "---\nfilePattern: app/**\n---\nA"),
        ("---\napplyTo: app/**\n---\nA", MisspeltField, 2, "---\nfilePattern: app/**\n---\nA"),
        ("A\n<<<<<<< HEAD\nB\n=======\nC\n>>>>>>> theirs\n", MergeConflict, 2, None),
        ("See [this](gone.md).", MissingPath, 1, None),
        ("A\nB\u202eC\U000e0041\U000e0042", InvisibleCharacter, 2, "A\nBC"),
        ("Use ghp_" + "Zq9" * 12, LooksLikeKey, 1, None),
        ("A\nПароль от базы: Zq9rT7wLp", LooksLikeKey, 2, None),
        ("Цены указывай в рублях".encode("cp1251"), NotUtf8, None, "Цены указывай в рублях"),
        ("- A\n- Follow best practices.\n- B", VagueLine, 2, "- A\n- B"),
        ("---\na: 1\n---\nA\nПиши чистый и понятный код!", VagueLine, 5, "---\na: 1\n---\nA\n"),
    ],
)
def test_a_fault_is_found_at_its_line_and_its_fix_mends_it(computer, content, code, line, fixed):
    computer.save({RULE: content})
    ((rule, finding),) = findings(computer)
    assert (type(finding), finding.values["line"] or None, can_fix(rule, finding)) == (
        code,
        line,
        fixed is not None,
    )
    assert "Zq9" not in str(finding)
    if fixed:
        apply_changes(fix(rule, finding, Workspace((computer.folder,))))
        assert computer.read(RULE) == fixed and not findings(computer)


@pytest.mark.parametrize(
    "content",
    [
        "---\nfilePattern: ['*.{py,pyi}', '*.kt']\nchecks:\n  protect: [build/**, docs]\n---\nA",
        "See `src/main.py`, `./docs/`, `build/out.js`, `and/or`, `https://a.org/b.md` and `src/<name>.py`.",
        "Create `notes/today.md`. For example `a/b.py`.\n```\n`gone/a.md`\n```",
        "**Script**, `app/hooks/gate.sh`:\n```\nexit 0\n```",
        "A family: 👩\u200d👩\u200d👧 🏴\U000e0067\U000e0062\U000e007f",
        "API_KEY=your-key-123, token: ${TOKEN}, password = os.environ.PASSWORD, sk-xxxxxxxxxxxxxxxxxxxx1",
        "Follow best practices for SQL.\n- Write clean code\n  - short lines\n# Follow best practices",
        "Tokenizer: cl100k_base. Token hashing: argon2id. Use `feature/`, `lodash/fp.js` and `sys/types.h`.",
        "A\n\n---\nNote: a line\n---\n",
    ],
)
def test_a_sound_rule_raises_no_alarm(computer, content):
    computer.save({RULE: content})
    assert findings(computer) == []


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({RULE: LONG, ".veai/rules/b.md": LONG}, DuplicateRule),
        ({RULE: LONG, ".cursorrules": f"{LONG} too"}, NearDuplicateRule),
        ({".veai/settings.json": '{"rules": {"disabledRules": ["project:gone.md"]}}'}, UnknownId),
        ({RULE: "Пиши хороший код."}, VagueLine),
        ({"~/.ustav/config.yaml": "rules:\n  - Do your best"}, VagueLine),
    ],
)
def test_a_fault_of_a_whole_rule_has_a_fix(computer, files, code):
    computer.save(files)
    ((rule, finding),) = findings(computer)
    apply_changes(fix(rule, finding, Workspace((computer.folder,))))
    assert type(finding) is code and not findings(computer)


def test_only_an_instruction_file_that_is_lost_by_mistake_is_a_finding(computer):
    computer.save({"KODA.md": "One", "AGENTS.md": "Two", ".cursorrules": LONG, ".windsurfrules": LONG})
    computer.save(
        {"a/AGENTS.override.md": "3", "a/AGENTS.md": "4", "b/AGENTS.md": "5", "b/CLAUDE.md": "@AGENTS.md"}
    )
    assert [(rule.id, type(finding)) for rule, finding in findings(computer)] == [
        ("project:AGENTS.md", ShadowedFile)
    ]


def test_the_largest_rule_is_named_when_rules_take_over_a_quarter_of_the_context(computer):
    computer.save({RULE: "x" * 400, ".kodarules": "y" * 4})
    assert findings(computer, 404) == []
    assert [(rule.title, finding.values) for rule, finding in findings(computer, 400)] == [
        ("a", {"line": 0, "percent": 26})
    ]


def test_checks_in_a_file_that_has_no_header_are_not_passed_over_in_silence(computer):
    computer.save({"AGENTS.md": "---\nchecks:\n  protect: [docs]\n---\nText"})
    assert [type(finding) for _, finding in findings(computer)] == [StrayHeader]


@pytest.mark.parametrize(("text", "suspect"), [("Use \u202etabs.", True), ("Use tabs.", False)])
def test_an_imported_file_is_examined_too(computer, text, suspect):
    computer.save({"CLAUDE.md": "@style.md\n", "style.md": text})
    assert ("style.md" in str(findings(computer)).partition("import_suspect")[2]) == suspect
