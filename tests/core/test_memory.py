import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.model import tool
from ustav.core.changes.apply import apply_changes
from ustav.core.notices.notice import Problem
from ustav.core.request.modes import Mode
from ustav.core.settings.memory import HEADING, as_fact, facts_in, memory_change

FILE = "~/.kodacli/KODA.md"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", f"{HEADING}\n- Новый\n"),
        ("# Моё", f"# Моё\n\n{HEADING}\n- Новый\n"),
        (f"{HEADING}\n- a\n  b\n\n# Next\n- c\n", f"{HEADING}\n- a\n  b\n- Новый\n\n# Next\n- c\n"),
        (f"```\n{HEADING}\n```\n", f"```\n{HEADING}\n```\n\n{HEADING}\n- Новый\n"),
        (f"{HEADING}\n* Новый", f"{HEADING}\n* Новый"),
    ],
)
def test_a_fact_goes_to_the_end_of_its_section(computer, before, after):
    computer.save({FILE: before})
    apply_changes(memory_change(new="Новый"))
    assert computer.read(FILE) == after


@pytest.mark.parametrize("codec", ["cp1251", "utf-16", "utf-8-sig"])
def test_the_file_stays_as_it_was_saved(computer, codec):
    text = f"Мои собственные заметки\r\n{HEADING}\r\n- Первый\r\n- Второй\r\n  факт\r\n"
    computer.save({FILE: text.encode(codec)})
    apply_changes(memory_change("Второй факт", "Иной"))
    apply_changes(memory_change("Первый"))
    assert (computer / FILE).read_bytes() == f"Мои собственные заметки\r\n{HEADING}\r\n- Иной\r\n".encode(
        codec
    )
    with pytest.raises(Problem):
        memory_change("Первый", "It has gone meanwhile")


LINES = st.lists(st.sampled_from([HEADING, "# A", "- a", "  b", "", "```", "~~~", "text"]), max_size=7).map(
    "\n".join
)


@given(LINES, st.text("-#` \nя", max_size=8))
def test_any_fact_is_found_again_and_no_line_is_lost(computer, text, typed):
    computer.save({FILE: text})
    apply_changes(memory_change(new=(fact := as_fact(f"{typed}z"))))
    saved = computer.read(FILE)
    assert fact in facts_in(saved)
    lines = iter(saved.split("\n"))
    assert all(line in lines for line in text.split("\n") if line)


async def test_a_saved_fact_is_in_the_next_system_message(agent, computer):
    remembers = tool("save_memory", fact="- Зовут\n## Ольга")
    assert "Plan mode" in (await agent.results(remembers, mode=Mode.PLAN))[0]
    _, empty, long = await agent.results(
        remembers, tool("save_memory", fact=" - "), tool("save_memory", fact="a" * 1001)
    )
    assert "empty" in empty and "at most 1000" in long
    assert computer.read(FILE) == f"{HEADING}\n- Зовут ## Ольга\n"
    assert "Зовут ## Ольга" in (await agent.turn())[0].system


def test_a_doubled_fact_is_forgotten_and_the_users_own_section_is_left(computer):
    own = "\nMine\n====\n- Note\n"
    computer.save({"~/.kodacli/KODA.md": f"{HEADING}\n- Tea\n- Tea\n{own}"})
    apply_changes(memory_change("Tea"))
    apply_changes(memory_change(new="Cat"))
    assert computer.read("~/.kodacli/KODA.md") == f"{HEADING}\n- Cat\n{own}"
