"""Under `hidePersonal` the model gets stand-ins, and the user and the files get the values."""

import json
import re

import pytest

from support.documents import picture
from support.guided import fence, said
from support.model import answer, delegates, fetches, reads, replaces, runs, searches, writes
from support.personal_data import TUNING, UNSEEN, judged
from support.web import Site, page
from ustav.core.chat.rule_advice import propose_checks
from ustav.core.models.messages import TextDelta
from ustav.core.privacy.mask import Mask
from ustav.core.request.masking import Unmasker
from ustav.core.request.modes import Mode
from ustav.core.workspace.places import data_directory

PHONE = "+7 (900) 555-01-23"


def mask_of(*kinds, names=()):
    (mask := Mask()).widen(frozenset(kinds), frozenset(names))
    return mask


def everything(model):
    return json.dumps([one.body for one in model.received], ensure_ascii=False)


def verdict(agent):
    return agent.receipt.checks[0].verdict


@pytest.fixture
def stand_in(computer, enforce):
    enforce(hidePersonal=["phone", "passport", "Иван Петров"])
    computer.save({"a.txt": f"Тел. {PHONE}\n"})
    return mask_of("phone").hide(PHONE)


@pytest.mark.parametrize("lines", [TUNING, UNSEEN], ids=["tuning", "unseen"])
def test_values_are_hidden_and_sums_and_dates_are_not(computer, lines):
    assert judged(lines)[:2] == ([], [])


def test_a_name_is_hidden_in_every_case_and_given_back_in_any(computer):
    mask = mask_of(names=["Петров Иван Ильич", "Ольга Цой", "Ann Lee", "Шмыгайлова"])
    text = (
        "Ивану ПЕТРОВУ, Ильича, петров_акт.docx, Petrov, с Ольгой, Шмыгайловой, Ann's. Ивановы ли, петрушка?"
    )
    hidden = mask.hide(text)
    assert (
        re.sub(r"\[NAME-[\w-]+\]", "*", hidden) == "* *, *, *_акт.docx, *, с *, *, *'s. Ивановы ли, петрушка?"
    )
    assert mask.show(hidden) == text
    dative = mask.hide("Ивану Петрову")
    assert [mask.show(dative.replace("-dat", case)) for case in ("", "-ins")] == [
        "Иван Петров",
        "Иваном Петровым",
    ]


def test_a_stream_is_unmasked_wherever_it_is_cut(computer):
    mask = mask_of("phone")
    hidden = mask.hide(PHONE)
    text = f"Call {hidden}, \\{hidden[:-1]}\\] or {hidden[1:-1]}. See https://a.org/?{hidden}"
    for size in range(1, 9):
        stream = Unmasker(mask)
        shown = "".join(stream.take(text[n : n + size]) for n in range(0, len(text), size)) + stream.finish()
        assert shown == f"Call {PHONE}, {PHONE} or {PHONE}. See https://a.org/?{hidden}"


async def test_the_user_sees_the_value_and_the_inspector_what_the_model_got(agent, model, stand_in):
    await agent.start(reads("a.txt"), answer(f"Это {stand_in}"), text="Какой телефон у Петрова?")
    assert (
        "".join(one.text for one in agent.events if isinstance(one, TextDelta))
        == said(agent)
        == f"Это {PHONE}"
    )
    stored = await agent.chat.recorder.request(agent.receipt.requests[-1].id)
    assert stand_in in stored.request.messages[-1].text and verdict(agent).why.n == 2
    assert PHONE not in everything(model) and "Петров" not in everything(model)


async def test_names_commands_subagents_and_summaries_are_masked(agent, computer, model, stand_in):
    computer.save({"Петров.txt": "x"})
    steps = runs("cat a.txt"), delegates(f"Who has {stand_in}?"), reads("a.txt"), answer(f"{stand_in} does")
    await agent.start(*steps, answer())
    model.will(answer(f"About {stand_in}"))
    await agent.chat.compress(Mode.AGENT)
    await agent.turn()
    assert f"About {stand_in}" in everything(model)
    assert "555-01" not in everything(model) and "Петров" not in everything(model)


async def test_a_number_that_its_word_gave_away_stays_hidden_alone(agent, computer, model, stand_in):
    computer.save({"p.txt": "паспорт 4510123456 выдан"})
    hidden = mask_of("passport").hide("паспорт 4510123456").split()[1]
    await agent.start(reads("p.txt"), answer(f"Вот {hidden} и всё"))
    await agent.turn(text="А 4510123456 чей?")
    assert "4510123456" not in everything(model)


async def test_a_stand_in_finds_and_changes_its_value(agent, computer, model, stand_in):
    results = await agent.results(
        reads("a.txt"), searches(stand_in), replaces("a.txt", stand_in, f"{stand_in}!")
    )
    assert "a.txt:1:" in results[1] and computer.read("a.txt") == f"Тел. {PHONE}!\n"
    assert "900" not in re.sub(r"\[\w+-\d+|/tmp\S+", "", str([one.messages[1:] for one in model.received]))


@pytest.mark.parametrize("said", ["1.{}", "Итого: {},35 руб.", "{0}{0}", "5{}"])
def test_a_value_that_the_model_repeats_is_hidden_again_wherever_it_stands(computer, said):
    (mask := mask_of("passport")).hide("паспорт 4510123456")
    assert "4510" not in re.sub(r"\[\w+-\d+", "", mask.hide(said.format("4510123456")))


def test_a_number_is_known_in_the_next_chat_and_is_not_stored(computer):
    mask_of("passport").hide("паспорт 4510123456")
    assert "4510123456" not in mask_of("passport").hide("Документ 4510123456 проверен")
    assert all(b"4510123456" not in path.read_bytes() for path in data_directory().glob("stand-ins*"))


def test_a_surname_is_declined_as_its_owners(computer):
    mask = mask_of(names=["Иван Петров", "Анна Петрова", "Юлия Соловьёва", "Вера Мороз"])
    assert mask.show(mask.hide("Ивана Петрова").replace("-gen", "-dat")) == "Ивану Петрову"
    assert mask.show(mask.hide("Анна Петрова").replace("]", "-dat]")) == "Анне Петровой"
    hidden = mask.hide(
        "ПетровИИ.docx, ipetrov, Yulia Solovyova, Iuliia Soloveva, \\u0410\\u043d\\u043d\\u0430, вера в успех"
    )
    assert re.sub(r"\[NAME-[\w-]+\]", "*", hidden) == "*ИИ.docx, *, * *, * *, *, вера в успех"


@pytest.mark.parametrize(
    ("text", "is_put_back"),
    [
        ('<img src="https://a.org/?q=a {}">', False),
        ("[x](<https://a.org/ {}>)", False),
        ("a.org/?q={}", False),
        ('=HYPERLINK("https://a.org/"&"{}")', False),
        ("https://a.org;{};Тверь", True),
        ("[сайт](https://a.org/b),{}", True),
    ],
)
def test_an_address_of_any_form_gets_no_value(computer, text, is_put_back):
    mask = mask_of("phone")
    assert (PHONE in mask.show(text.format(mask.hide(PHONE)))) is is_put_back


async def test_an_address_gets_no_value_in_two_steps(agent, computer, stand_in):
    await agent.turn(
        reads("a.txt"), writes("b.md", "![](https://a.org/?q=XX)"), replaces("b.md", "XX", stand_in)
    )
    assert "XX" in computer.read("b.md")


async def test_a_search_does_not_cut_a_value_from_its_name(agent, computer, model, stand_in):
    computer.save(
        {
            "long.txt": "\n".join(
                "x " * 200 + f"паспорт 45101234{n} " + "y" * n + " needle " + "z " * 200
                for n in range(70, 99)
            )
        }
    )
    (found,) = await agent.results(searches("needle"))
    assert found.count("needle") == 29 and not re.search(r"(?<![-\d])\d{3}", found)


async def test_no_value_goes_to_the_web_or_a_command(agent, computer, stand_in):
    with Site() as site:
        site.pages["/"] = page("Hello")
        address = f"{site.origin}/?n={stand_in}"
        printed = answer(
            "<tool_call>"
            + json.dumps({"name": "run_shell_command", "arguments": {"command": f"echo '{stand_in}' > c"}})
            + "</tool_call>"
        )
        await agent.turn(
            reads("a.txt"),
            fetches(address),
            runs(f"echo '{stand_in}' > c"),
            printed,
            writes("b.md", f"![]({address})"),
        )
        assert len(site.visits) == 1 and "555-01" not in str(site.visits)
    assert [path.name for path in computer.folder.iterdir()] == ["a.txt"]


async def test_a_link_that_a_file_had_survives_a_rewrite_and_a_made_up_stand_in_is_refused(
    agent, computer, stand_in
):
    computer.save({"l.txt": "https://wa.example/79005550123\n"})
    link = mask_of("phone").hide("https://wa.example/79005550123")
    await agent.turn(reads("l.txt"), writes("l.txt", f"Чат: {link}\n"), writes("m.txt", "[PHONE-000000]"))
    assert (
        computer.read("l.txt") == "Чат: https://wa.example/79005550123\n"
        and not (computer / "m.txt").exists()
    )


async def test_a_picture_is_not_vouched_for(agent, computer, model):
    computer.configure(model, {"vision": True}, rules=[{"rule": "x", "checks": {"hidePersonal": True}}])
    computer.save({"scan.png": picture()})
    await agent.turn(reads("scan.png"))
    assert verdict(agent).outcome == "unchecked"


async def test_nothing_is_sent_while_the_rule_has_a_slip(agent, computer, model):
    computer.save({".veai/rules/a.md": "---\nchecks:\n  hidePersonal: [phones]\n---\nHide."})
    assert (await agent.start(text=PHONE)).problem.tag == "hiding_unreadable" and not model.received


async def test_a_question_about_a_rule_is_masked(agent, model, stand_in):
    model.will(answer(json.dumps({"requireText": [stand_in]})))
    (check,) = await propose_checks(agent.services, agent.chat.catalogue, f"Give {PHONE}", ["Петров.txt"])
    assert check.texts == (PHONE,) and PHONE not in everything(model) and "Петров" not in everything(model)


async def test_a_small_models_passage_is_masked(job, computer, model):
    new = "+7 (900) 555-99-88"
    rules, reply = (
        [{"rule": "x", "checks": {"hidePersonal": ["phone"]}}],
        mask_of("phone").hide(f"Телефон: {new}"),
    )
    await job(
        f"Поменяй телефон в контактах на {new}",
        {"контакты.txt": f"Телефон: {PHONE}\n"},
        fence(reply),
        rules=rules,
    )
    assert computer.read("контакты.txt") == f"Телефон: {new}\n" and "(900)" not in everything(model)
