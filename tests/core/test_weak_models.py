"""A weak model's mistakes cost nothing and lose nothing, and it is told what it cannot find out."""

import json
import unicodedata
from datetime import date
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace as amended

from support.model import Step, answer, plans, reads, replaces, searches, tool, writes
from ustav.core.calls.approvals import Level
from ustav.core.history.entries import Answer
from ustav.core.history.events import ApprovalAsked
from ustav.core.models.messages import TextDelta
from ustav.core.notices.chat import AgentLooping, ModelRepeats
from ustav.core.request.modes import Mode
from ustav.core.request.thinking import ThinkingSplitter
from ustav.core.settings.schema import ModelSettings
from ustav.core.tools.common_results import NOT_CHANGED

LEDGER = "".join(f"запись {n}\n" for n in range(3000))
# The guide leaves such a message to the model and its tools.
FREE = "Continue"


@pytest.fixture
def small(computer, model):
    computer.configure(model, {"small": True})


async def test_the_date_and_the_map_stay_as_they_first_were(agent, computer):
    computer.save({"цены.csv": "", "письма/май.md": "", "secret.txt": "", ".kodaignore": "secret.txt"})
    first, _ = await agent.turn(writes("new.txt"))
    (later,) = await agent.turn()
    assert "Files in the folder:\nписьма/май.md\nцены.csv" in first.system
    assert later.everything.count(str(date.today())) == 1 and str(date.today()) not in first.system
    assert later.everything.startswith(first.everything)
    assert "secret" not in first.everything and later.system == first.system


async def test_a_later_day_is_told_with_its_message(agent):
    await agent.turn()
    agent.chat.history[0] = amended(agent.chat.history[0], date="2020-02-02")
    (sent,) = await agent.turn()
    assert "2020-02-02" in sent.texts[1] and sent.everything.endswith(f"[Today is {date.today()}.]\n\nhello")


async def test_chat_mode_names_no_file(agent, computer):
    computer.save({"цены.csv": ""})
    assert "цены" not in (await agent.turn(mode=Mode.CHAT))[0].everything


async def test_the_map_of_a_large_folder_is_short_and_says_so(agent, computer):
    computer.save({f"папка {n % 30}/документ {n}.txt": "" for n in range(600)})
    (sent,) = await agent.turn()
    assert (
        len(json.dumps(sent.body, ensure_ascii=False).encode()) < 12_000 and "There are more" in sent.system
    )


def test_a_built_in_model_is_small_unless_the_settings_say_otherwise():
    assert ModelSettings("a", "builtin", "a").is_small and not ModelSettings("a", "openai", "a").is_small
    assert not ModelSettings("a", "builtin", "a", small=False).is_small


async def test_a_small_model_is_told_of_a_few_tools_and_can_call_any(agent, computer, small):
    computer.save({"a.txt": ""})
    first, last = await agent.turn(tool("glob", pattern="*.txt"), text=FREE)
    assert len(first.tools) == 7 and "glob" not in first.tools and last.results == ["a.txt\n"]
    assert first.tools["read_file"]["parameters"]["properties"] == {"path": {"type": "string"}}


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("Запусти сборку", "run_shell_command"),
        ("Запомни: я из Твери", "save_memory"),
        ("Continue, and use read_many_files", "read_many_files"),
        ("Что на https://a.example?", "web_fetch"),
    ],
)
async def test_a_small_model_is_told_of_a_tool_from_the_message_that_asks_for_it(agent, small, text, told):
    before, asking, after = [set((await agent.turn(text=one))[0].tools) for one in (FREE, text, FREE)]
    assert asking - before == {told} and after == asking


async def test_each_request_to_a_small_model_only_adds_to_the_last(agent, computer, model):
    rules = [{"rule": one, "strictness": one} for one in ("user-message", "tool-call")]
    computer.configure(model, {"small": True}, rules=[*rules, {"rule": "BY NAME", "filePattern": "*.md"}])
    computer.save({"a.md": "a"})
    sent = await agent.turn(reads("a.md"), plans(("a step", "pending")), reads("a.md"), text=FREE)
    sent += await agent.turn(plans(("a step", "completed")), text=FREE)
    assert all(now.messages[: len(was.messages)] == was.messages for was, now in pairwise(sent))
    assert (
        "user-message" in sent[-2].last and "tool-call" in sent[-1].last and "BY NAME" in sent[-1].everything
    )


@pytest.mark.parametrize(
    ("rules", "text", "is_told"),
    [
        ([], "Привет", True),
        ([], "Hello", False),
        ([], "Скажи по-английски", False),
        (["Use English."], "Привет", False),
    ],
)
async def test_a_small_model_is_told_the_language(agent, computer, model, rules, text, is_told):
    computer.configure(model, {"small": True}, rules=rules)
    assert (await agent.turn(text=text))[0].last.endswith("Ответь по-русски.") is is_told


@pytest.mark.parametrize(
    "typed",
    ["аренда.txt", "dogovory/arenda.txt", "ДОГОВОРЫ/Аренда.doc", "/home/me/docs/аренда.txt", "аренда"],
)
async def test_a_wrong_path_is_answered_with_the_near_one(agent, computer, typed):
    computer.save(
        {"договоры/аренда.txt": "", "прайс.csv": "", "тайное/аренда.txt": "", ".kodaignore": "тайное/"}
    )
    for result in await agent.results(reads(typed), replaces(typed, "a", "b")):
        assert result.endswith('Try again with "договоры/аренда.txt".')


async def test_a_tilde_is_the_home_folder(agent, computer):
    (result,) = await agent.results(writes("~/a.txt"))
    await agent.turn(writes("~$a.txt"))
    assert "outside" in result and [path.name for path in computer.folder.iterdir()] == ["~$a.txt"]


async def test_a_missed_edit_shows_the_nearest_text_and_several_matches_their_lines(agent, computer):
    computer.save({"a.md": "яблоко 100\nСрок оплаты: десять рабочих дней.\nгруша 100\n"})
    missed, several = await agent.results(
        replaces("a.md", "Срок: десять дней", "x"), replaces("a.md", "100", "1")
    )
    assert missed.endswith("\nСрок оплаты: десять рабочих дней.")
    assert several.endswith("\nLine 1: яблоко 100\nLine 3: груша 100")


@pytest.mark.parametrize(
    ("text", "old", "new", "expected"),
    [
        ("Счёт на 15\u00a0000 ₽", "Счет на 15 000", "Счет на 20 000", "Счёт на 20\u00a0000 ₽"),
        ("все и всё", "всё", "ничто", "все и ничто"),
        (unicodedata.normalize("NFD", "за май"), "май", "июнь", "за июнь"),
    ],
)
async def test_an_edit_finds_the_files_own_spelling_and_keeps_it(agent, computer, text, old, new, expected):
    computer.save({"a": text})
    await agent.turn(replaces("a", old, new))
    assert computer.read("a") == expected


@pytest.mark.parametrize(
    ("pattern", "found"),
    [
        ("счет", "a"),
        ("ЁЛК|нет такого", "b"),
        (r"15 0+\b", "a"),
        ("плата по договору", "b"),
        ("арендной", "b"),
        ("invoice_total", ""),
        (r"плат\d", ""),
    ],
)
async def test_search_forgives_spelling_and_falls_back_on_words(agent, computer, pattern, found):
    computer.save(
        {"a": "Счёт: 15\u00a0000\n", "b": "Договор. Арендная плата за елку\n", "c": "invoice, зарплата"}
    )
    (result,) = await agent.results(searches(pattern))
    assert "".join(line[0] for line in result.splitlines() if line[1] == ":") == found


@pytest.mark.parametrize("paths", ['["a"]', "a"])
async def test_a_list_may_come_as_a_string(agent, computer, paths):
    computer.save({"a": "TEXT"})
    assert "TEXT" in (await agent.results(tool("read_many_files", paths=paths)))[0]


@pytest.mark.parametrize(("old", "new"), [("a\r\n", "a\r\nb\r\nc\r\n"), ("a", "a\nb\nc"), ("", "b\nc\n")])
async def test_lines_are_appended_as_the_file_ends_its_own(agent, computer, old, new):
    computer.save({"list": old})
    await agent.turn(tool("append_to_file", path="list", content="b\nc\n"))
    assert computer.read("list") == new


PRINTED = json.dumps({"name": "write_file", "arguments": {"file_path": "a", "content": "x"}})


@pytest.mark.parametrize("wrap", ["{}", "<tool_call>\n{}\n</tool_call>", "So:\n```json\n{}\n```\n"])
async def test_a_printed_call_meets_the_usual_approval(agent, computer, wrap):
    agent.chat.approvals.set_level(Level.NONE)
    asked = agent.answers(True)
    await agent.turn(answer(wrap.format(PRINTED)))
    assert len(asked) == 1 and computer.read("a") == "x"
    assert not any("write_file" in entry.text for entry in agent.chat.history if isinstance(entry, Answer))


@pytest.mark.parametrize(
    "text",
    [
        f"```json\n{PRINTED}\n```\nThat is how one could do it.",
        f"<tool_call>{PRINTED[:-5]}",
        "I have updated the price.",
        "Файл прайс.csv обновлён.",
        "Хорошо. Сейчас я изменю цену.",
        "Let me read the file first.",
    ],
)
async def test_talk_without_a_call_is_asked_about_once(agent, computer, model, text):
    assert (await agent.start(answer(text), answer(text))).problem is None
    assert len(model.received) == 2 and "call" in model.received[1].last
    assert agent.receipt.only_talked and not list(computer.folder.iterdir())


@pytest.mark.parametrize(
    "text",
    [
        "I'll update it if you like.",
        "Назовите цену, и я изменю её.",
        "Договор изменён в мае. Срок продлён.",
        "The contract has been updated twice, it says.",
        '{"name": "Anna", "arguments": {}}',
    ],
)
async def test_an_ordinary_answer_is_left_alone(agent, model, text):
    assert (await agent.start(answer(text), text="What about it?")).problem is None
    assert len(model.received) == 1 and not agent.receipt.only_talked


async def test_a_true_claim_is_left_alone(agent, model):
    await agent.start(writes("a"), answer("I have created a."))
    assert len(model.received) == 2


async def test_a_small_model_that_gives_up_is_asked_to_try_again(agent, computer, small):
    computer.save({"цены.csv": "1"})
    sent = await agent.turn(reads("ceny.csv"), answer("There is no such file."), reads("цены.csv"), text=FREE)
    assert "corrected call" in sent[2].last and sent[3].results[-1] == "1"


async def test_a_small_model_that_goes_round_is_stopped(agent, computer, model, small):
    endless = tool("write_file", path="a", content="и так далее, " * 500)
    assert isinstance((await agent.start(endless, endless, text=FREE)).problem, ModelRepeats)
    computer.save({"b": ""})
    assert isinstance((await agent.start(*[reads("b")] * 3, text=FREE)).problem, AgentLooping)
    twice = tool("append_to_file", path="b", content="x")
    await agent.turn(twice & twice, text=FREE)
    assert computer.read("b") == "x\n" and not (computer / "a").exists()


async def test_a_call_that_is_cut_off_is_refused_and_the_turn_goes_on(agent):
    cut = Step(calls=[("write_file", '{"file_path": "a", "content": "ab')], finish="length")
    assert (await agent.results(cut))[0].startswith(NOT_CHANGED)


async def test_thinking_in_tags_is_not_the_answer(agent):
    await agent.start(answer("\n<think>I muse.</think>\n\nThe tag is <think>."))
    said = agent.chat.history[-2]
    assert (said.reasoning, said.text) == ("I muse.", "The tag is <think>.")


@given(
    st.lists(st.sampled_from(["<think>", "</think>", "<", "a", " ", "</th"]), max_size=8), st.integers(1, 9)
)
def test_thinking_is_split_alike_however_the_stream_is_cut(pieces, size):
    def split(chunks):
        splitter = ThinkingSplitter()
        deltas = [*(delta for chunk in chunks for delta in splitter.take(chunk)), *splitter.finish()]
        return [
            "".join(d.text for d in deltas if isinstance(d, TextDelta) is shown) for shown in (True, False)
        ]

    text = "".join(pieces)
    assert split([text]) == split([text[n : n + size] for n in range(0, len(text), size)])


@pytest.mark.parametrize(
    ("before", "asks"),
    [([], True), ([replaces("a", "old", "older")], True), ([reads("a")], False)],
)
async def test_overwriting_an_unread_file_asks_even_under_edit_freely(agent, computer, before, asks):
    computer.save({"a": "old"})
    agent.chat.approvals.set_level(Level.EDITS)
    agent.answers(False)
    await agent.turn(*before, writes("a", "new"), writes("b", "1"), writes("b", "2"))
    assert [event.is_blind for event in agent.events if isinstance(event, ApprovalAsked)] == [True] * asks
    assert (computer.read("a") == "new") is not asks and computer.read("b") == "2"


@pytest.mark.parametrize(
    ("text", "steps", "lands"),
    [
        (LEDGER, [reads("a")], False),
        (LEDGER, [reads("a", offset=2000)], False),
        (LEDGER, [reads("a"), replaces("a", "запись 0\n", "")], False),
        ("x" * 60_000, [reads("a")], False),
        (LEDGER, [reads("a"), reads("a", offset=1500)], True),
    ],
    ids=["start", "end", "then edited", "clipped line", "all pages"],
)
async def test_a_file_read_in_part_is_not_overwritten(agent, computer, text, steps, lands):
    computer.save({"a": text})
    result = (await agent.results(*steps, writes("a", "new\n")))[-1]
    assert (computer.read("a") == "new\n") is lands and ("Change it with replace" in result) is not lands


@pytest.mark.parametrize(
    ("line", "lands"),
    [
        ("… (остальное без изменений)", False),
        ("[Остальной текст остаётся прежним]", False),
        ("    # ... rest of the code", False),
        ("<!-- existing content -->", False),
        ("Пункт 2 … (далее без изменений)", False),
        ("...", False),
        ("Остальные условия договора остаются без изменений.", True),
        ("# Other remarks", True),
        ("Он задумался…", True),
    ],
)
async def test_a_placeholder_does_not_take_the_place_of_text(agent, computer, line, lands):
    computer.save({"a": LEDGER[:500]})
    _, result = await agent.results(reads("a"), writes("a", f"Начало\n{line}\n"))
    assert (computer.read("a") != LEDGER[:500]) is lands and ("with replace" in result) is not lands
