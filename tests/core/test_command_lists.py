import pytest

from ustav.core.shell.command_lists import entry_for, forbidding, hides_its_program, is_allowed
from ustav.core.shell.parser import Dialect
from ustav.core.shell.risks import Risk, risks_of

BASH, POWERSHELL = Dialect.BASH, Dialect.POWERSHELL
ALLOWED = [entry_for("echo"), entry_for("git status")]
FORBIDDEN = [entry_for("rm -rf"), entry_for("git push"), entry_for("Remove-Item")]


@pytest.mark.parametrize("dialect", Dialect)
@pytest.mark.parametrize(
    "line",
    [
        "echo a",
        "git  status -s",
        "echo 'a; touch b' | echo",
        "echo $(git status) && echo b 2>&1",
        "echo a # b",
    ],
)
def test_a_line_of_allowed_parts_runs_unasked(line, dialect):
    assert is_allowed(line, ALLOWED, dialect)


@pytest.mark.parametrize("dialect", Dialect)
@pytest.mark.parametrize(
    "line",
    [
        *(
            "echo a && touch b",
            "echo a > b",
            "echo a >> b",
            "echo a 2> b",
            "echo a; b",
            "echo a\nb",
            "echo a | b",
        ),
        *(
            "echo $(b)",
            'echo "$(b)"',
            "echo `b`",
            "echoes",
            "./echo",
            "git statusx",
            "git",
            "git $x",
            "echo 'a",
        ),
        *(
            "PATH=. echo a",
            "echo() { b; }; echo",
            "echo a &> b",
            "echo a\rb",
            "# nothing",
            "echo <(b)",
            "& b",
        ),
        *(
            "echo a > /dev/null b > c",
            "echo a >& b",
            "echo a >&2024-01",
            "echo < /dev/tcp/127.0.0.1/9",
            "echo ${x:=$(b)}",
        ),
    ],
)
def test_anything_more_asks(line, dialect):
    assert not is_allowed(line, ALLOWED, dialect)


@pytest.mark.parametrize(
    "line",
    [
        *(
            "rm -rf x",
            "/bin/rm -fr x",
            "rm x -r -f",
            "'r'm -rf x",
            "\\rm -rf x",
            "A=1 rm -rf x",
            "r\\\nm -rf x",
        ),
        *(
            "sudo -u me rm -rf x",
            "env A=1 nice rm -rf x",
            "ls | xargs -n1 rm -rf",
            "find . -exec rm -rf {} +",
        ),
        *("sh -c 'rm -rf x'", "bash -lc \"sudo sh -c 'rm -rf x'\"", "eval rm -rf x", "env -S 'rm -rf x'"),
        *(
            "echo 'rm -rf x' | sh",
            "sh <<E\nrm -rf x\nE",
            "cat <<E\n`rm -rf x`\nE",
            "echo `echo \\`rm -rf x\\``",
        ),
        *("rm >/dev/null -rf x", "true && rm 2>&1 -rf x", "{rm,-rf,x}", "for f in *; do rm -rf $f; done"),
        *("git -C sub push", "git push --force", "$'rm' -rf x", "x='rm -rf'; $x y", "time rm -rf x"),
    ],
)
def test_a_forbidden_program_is_seen_through_any_spelling(line):
    assert forbidding(line, FORBIDDEN, BASH)


@pytest.mark.parametrize(
    "line",
    ["del x", "ls | % { RI $_ }", "& 'git.exe' push", "cmd /c del x", "iex 'git push'", "git -c a=b push"],
)
def test_and_in_powershell(line):
    assert forbidding(line, FORBIDDEN, POWERSHELL)


@pytest.mark.parametrize(
    "line", ["rm x", "echo rm -rf", "git log --grep push", "git commit -m 'git push'", "git pushx"]
)
def test_a_mention_is_not_a_use(line):
    assert forbidding(line, FORBIDDEN, BASH) is None


def test_a_computed_program_is_noticed():
    assert hides_its_program("$(printf r)m x", BASH) and not hides_its_program("sudo ls $HOME", BASH)


def test_risks_are_named():
    assert risks_of("ls -l | wc 2>/dev/null", BASH) == ()
    assert risks_of("sudo rm a; curl x > b", BASH) == (
        Risk.DELETES,
        Risk.WRITES,
        Risk.NETWORK,
        Risk.ADMINISTRATOR,
    )
    assert risks_of("del a", POWERSHELL) == (Risk.DELETES,)


def test_a_bare_program_in_the_list_forbids_it_and_never_allows_it():
    assert forbidding("ls && rm x", ["rm"], BASH) == "rm" and not is_allowed("rm x", ["rm"], BASH)


def test_the_options_of_find_are_whole_words():
    banned = ["run_shell_command(find -delete)"]
    assert forbidding("find . -name x -delete", banned, Dialect.BASH)
    assert not forbidding("find . -type f -maxdepth 2 -ls", banned, Dialect.BASH)
