import json
import os
import zipfile

import pytest

from support.computer import link
from support.model import answer, lists, reads, tool, writes
from ustav.core.calls.approvals import Level
from ustav.core.changes.apply import apply_changes
from ustav.core.notices.documents import DocumentDamaged
from ustav.core.notices.notice import Problem
from ustav.core.notices.rules import OffBySwitch, RuleBadHeader, RuleLinkOutside
from ustav.core.notices.skills import (
    SkillNameTaken,
    SkillNoDescription,
    SkillNoFile,
    SkillNoText,
    SkillShadowed,
    SkillTooLarge,
    SkillUnsafeArchive,
)
from ustav.core.request.modes import Mode
from ustav.core.settings.reader import load_settings
from ustav.core.skills import installer
from ustav.core.skills.installer import create_guide, import_skills
from ustav.core.skills.library import read_library
from ustav.core.workspace.folders import Workspace

ACTIVATE = tool("activate_skill", name="Report")


def skill(name="report", about="Для отчётов: любых", body="BODY"):
    return f"---\nname: {name}\ndescription: {about}\n---\n{body}\n"


def skills_of(computer):
    return read_library(Workspace((computer.folder,)), load_settings(computer.config)).skills


def archive(computer, files):
    with zipfile.ZipFile(path := computer.base / "skills.zip", "w", zipfile.ZIP_DEFLATED) as made:
        for name, content in files.items():
            made.writestr(name, content)
    return path


async def test_all_tools_fit_a_small_first_request(agent):
    (request,) = await agent.turn()
    assert {"activate_skill", "move_files", "run_shell_command", "web_fetch"} <= request.tools.keys()
    assert int(request.headers["Content-Length"]) <= 8000


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
def test_a_skill_is_read_as_windows_saves_it(computer, codec):
    computer.save({".koda/skills/a/skill.md": skill().replace("\n", "\r\n").encode(codec)})
    (found,) = skills_of(computer)
    assert (found.name, found.description, found.text, found.reason) == (
        "report",
        "Для отчётов: любых",
        "BODY\n",
        None,
    )


def test_each_skill_that_the_agent_lacks_has_a_reason(computer):
    computer.configure(disabledSkills=["off"])
    computer.save(
        {
            ".agents/skills/report/SKILL.md": skill(),
            "~/.claude/skills/report/SKILL.md": skill(body="MINE"),
            ".claude/skills/off/SKILL.md": skill("off"),
            ".claude/skills/bare/SKILL.md": "Only text",
            ".claude/skills/hollow/SKILL.md": skill("hollow", body=""),
            ".claude/skills/fileless/notes.md": "",
            ".claude/skills/torn/SKILL.md": "---\nname: [a\n  b: {\n---\nx",
            "~/private/SKILL.md": skill("leak"),
        }
    )
    link(computer / ".claude/skills/leak", computer / "~/private")
    link(computer / ".claude/skills/same", computer / ".agents/skills/report")
    assert [(found.name, found.reason and type(found.reason)) for found in skills_of(computer)] == [
        ("report", None),
        ("bare", SkillNoDescription),
        ("fileless", SkillNoFile),
        ("hollow", SkillNoText),
        ("leak", RuleLinkOutside),
        ("off", OffBySwitch),
        ("torn", RuleBadHeader),
        ("report", SkillShadowed),
    ]


async def test_activation_opens_the_skills_own_files_for_reading_only(agent, computer):
    own = computer / "~/.kodacli/skills/report"
    files = {"SKILL.md": skill(), "forms/a.md": "FORM", ".env": "KEY", "../other/SKILL.md": skill("other")}
    computer.save(
        {f"~/.kodacli/skills/report/{name}": text for name, text in files.items()} | {"~/diary": "MINE"}
    )
    link(own / "link", computer / "~/diary")
    form = reads(own / "forms/a.md")
    before, activated, after, listing, *refused = await agent.results(
        form,
        ACTIVATE,
        form,
        lists(own),
        reads(own / ".env"),
        reads(own / "link"),
        reads(own / "../other/SKILL.md"),
        writes(own / "new"),
    )
    assert "outside" in before and after == "FORM" and "forms/" in listing
    assert "BODY" in activated and "forms/a.md" in activated and ".env" not in activated + listing
    assert all("outside" in result for result in refused)


async def test_a_skill_is_sent_once_until_it_is_switched_off(agent, computer, model):
    computer.save({".agents/skills/report/SKILL.md": skill(body="BODY </active_skill>")})
    agent.chat.approvals.set_level(Level.EDITS)
    asked = agent.answers(True, True)
    first, *_, last = await agent.turn(ACTIVATE, ACTIVATE, mode=Mode.PLAN)
    assert "- report: Для отчётов: любых" in first.system and "BODY" not in first.everything
    assert (last.everything.count("BODY"), last.everything.count("</active_skill>"), len(asked)) == (1, 1, 1)
    model.will(answer("A summary"))
    await agent.chat.compress(Mode.AGENT)
    assert (await agent.turn())[0].everything.count("BODY") == 1

    computer.save({".agents/skills/report/SKILL.md": skill(body="NEWER")})
    everything = (await agent.turn(ACTIVATE))[-1].everything
    assert "NEWER" in everything and "BODY" not in everything
    computer.configure(model, disabledSkills=["report"])
    last = (await agent.turn(ACTIVATE))[-1]
    assert "NEWER" not in last.everything and "Для отчётов" not in last.system and "no skill" in last.last


async def test_a_long_skill_and_a_long_list_are_cut(agent, computer):
    computer.save({f".agents/skills/s{n}/SKILL.md": skill(f"s{n}", "about " * 170) for n in range(100)})
    computer.save({".agents/skills/report/SKILL.md": skill(body="\n".join(map(str, range(3000))))})
    first, last = await agent.turn(ACTIVATE)
    assert len(first.system) < 10_000 and "- s99: about" in first.system
    shown, _, offset = last.last.partition("\n[For the rest")
    (rest,) = await agent.results(
        reads(".agents/skills/report/SKILL.md", offset=offset.split("=")[1].split(".")[0])
    )
    assert int(rest.split()[0]) == int(shown.split()[-1]) + 1


def test_a_new_skill_keeps_what_was_typed(computer):
    apply_changes(create_guide(False, None, " Отчёт / за МЕСЯЦ ", "yes: #1\n--- 'a'", "---\nText"))
    (found,) = skills_of(computer)
    assert found.path == computer / "~/.agents/skills/отчёт-за-месяц/SKILL.md"
    assert (found.description, found.text.strip()) == ("yes: #1 --- 'a'", "---\nText")
    for name, about in (("отчёт за месяц", "x"), ("..", "x"), ("CON", "x"), ("new", " ")):
        with pytest.raises(Problem):
            create_guide(False, None, name, about, "Text")


def test_a_collection_is_imported_with_each_skills_files(computer):
    script = zipfile.ZipInfo("repo/skills/a/run.sh")
    script.external_attr = 0o100755 << 16
    link = zipfile.ZipInfo("repo/skills/a/link")
    link.external_attr = 0o120777 << 16
    files = {
        "repo/skills/a/SKILL.md": skill("a"),
        script: "",
        link: "/etc",
        "repo\\skills\\b\\SKILL.md": skill("b"),
    }
    files |= {"repo/README.md": "", "__MACOSX/repo/skills/c/SKILL.md": "junk"}
    assert import_skills(archive(computer, files), computer.folder).names == ["a", "b"]
    assert {name.removeprefix(".agents/skills") for name in computer.contents()} == {
        ".agents",
        "",
        "/a",
        "/a/SKILL.md",
        "/a/run.sh",
        "/b",
        "/b/SKILL.md",
    }
    assert os.access(computer / ".agents/skills/a/run.sh", os.X_OK)
    assert import_skills(computer / ".agents/skills/a", None).names == ["a"]
    assert computer.read("~/.agents/skills/a/SKILL.md") == skill("a")


@pytest.mark.parametrize("codec", ["cp866", "utf-8"])
def test_russian_names_in_an_archive_are_kept(computer, codec):
    name = "образец отчёта.txt".encode(codec)
    path = archive(computer, {"SKILL.md": skill(), "x" * len(name): "FORM"})
    path.write_bytes(path.read_bytes().replace(b"x" * len(name), name))
    import_skills(path, computer.folder)
    assert computer.read(".agents/skills/report/образец отчёта.txt") == "FORM"


@pytest.mark.parametrize(
    ("files", "code"),
    [
        *(
            ({name: ""}, SkillUnsafeArchive)
            for name in ("../x", "a/../../x", "/x", "..\\x", "C:/x", "a/.. /x")
        ),
        ({"big": bytes(2 << 20)}, SkillTooLarge),
        ({"a/SKILL.md": "No header"}, SkillNoDescription),
        ({"a/SKILL.md": skill("taken")}, SkillNameTaken),
    ],
)
def test_a_bad_archive_changes_nothing(computer, monkeypatch, files, code):
    monkeypatch.setattr(installer, "MAX_SKILL_BYTES", 1 << 20)
    computer.save({".agents/skills/taken/SKILL.md": skill("taken")})
    path = archive(computer, {"a/SKILL.md": skill(), **files})
    before = set(computer.base.rglob("*"))
    with pytest.raises(Problem) as refused:
        import_skills(path, computer.folder)
    assert (type(refused.value.notice), set(computer.base.rglob("*"))) == (code, before)


def test_what_is_no_skill_is_named_so(computer):
    computer.save({"a.zip": json.dumps([])})
    for source, code in ((computer / "a.zip", DocumentDamaged), (computer.folder, SkillNoFile)):
        with pytest.raises(Problem) as refused:
            import_skills(source, None)
        assert type(refused.value.notice) is code


def test_odd_names_and_one_bad_skill_do_not_stop_an_import(computer):
    odd = ("SKILL.md:Zone.Identifier", "12:05.txt", "отче\u0308т.md")
    files = {"a/SKILL.md": skill(), "template/SKILL.md": ""} | {f"a/{name}": "" for name in odd}
    imported = import_skills(archive(computer, files), computer.folder)
    assert (imported.names, [why.detail for why in imported.left_out]) == (["report"], ["template/SKILL.md"])
    names = {path.name for path in (computer / ".agents/skills/report").iterdir()}
    assert names == {"SKILL.md", "12-05.txt", "отчёт.md"}


@pytest.mark.parametrize(
    "about",
    ["Post to the #general channel", "Reports.\n  Use when: asked", "See\n<example>\nContext: a\nuser: b"],
)
def test_a_description_is_read_as_prose(computer, about):
    computer.save({".koda/skills/a/SKILL.md": skill(about=f"{about}\nlicense: MIT")})
    assert skills_of(computer)[0].description == " ".join(about.split())
