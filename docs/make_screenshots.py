"""Makes the README's screenshots: the real window on the sample project, with a scripted model.

uv run python docs/make_screenshots.py
"""

import asyncio
import os
import sys
import tempfile
from pathlib import Path

DOCS = Path(__file__).parent
sys.path.insert(0, str(DOCS.parent / "tests"))

import qasync  # noqa: E402
from PySide6.QtWidgets import QApplication  # noqa: E402

from support.computer import Computer  # noqa: E402
from support.model import FakeModel, answer, lists, plans, reads, replaces  # noqa: E402
from support.screen import use_offscreen_display  # noqa: E402
from support.user import User  # noqa: E402
from ustav.core.changes.apply import apply_changes  # noqa: E402
from ustav.core.rules.edit.operations import create  # noqa: E402
from ustav.core.rules.edit.templates import hands_off, templates  # noqa: E402
from ustav.core.workspace.sample import unpack_sample  # noqa: E402
from ustav.ui.app import prepare_application  # noqa: E402
from ustav.wording.language import tr  # noqa: E402

SCENES = {
    "en": {
        "theme": "light",
        "names": ("bakery", "menu.md", "prices.csv", "letters"),
        "question": "Does the menu agree with the price list?",
        "answer": "Almost. The **croissant** costs 1.90 in the menu and 2.10 in the price list.",
        "task": "Fix it, and write to our customers",
        "plan": ("Read the earlier letters", "Correct the price in the menu", "Write the letter"),
        "edit": ("1.90", "2.10"),
        "rule": "Say “customer”, not “client”.",
    },
    "ru": {
        "theme": "dark",
        "names": ("пекарня", "меню.md", "цены.csv", "письма"),
        "question": "Меню совпадает с прайс-листом?",
        "answer": "Почти. **Круассан** в меню стоит 120 ₽, а в прайс-листе — 130 ₽.",
        "task": "Исправь и напиши покупателям",
        "plan": ("Посмотреть прежние письма", "Исправить цену в меню", "Написать письмо"),
        "edit": ("120", "130"),
        "rule": "Пиши «заказчик», а не «клиент».",
    },
}


async def shoot(language, scene, computer, model):
    project, menu, prices, letters = scene["names"]
    folder = computer.base / project
    unpack_sample(language, folder)
    apply_changes(create(protecting := hands_off(language, folder, folder / prices)))
    brief = templates(language, None)[1]
    rules = [{"name": brief.name, "rule": brief.text}]
    shown_model = {"name": "Demo", "contextLength": 16384}
    computer.configure(model, shown_model, language=language, theme=scene["theme"], rules=rules)
    plan = plans(*zip(scene["plan"], ("completed", "in_progress", "pending"), strict=True))
    model.will(
        reads(menu) & reads(prices),
        answer(scene["answer"]),
        lists(letters),
        plan,
        replaces(menu, *scene["edit"]),
    )

    user = User()
    await user.launch(folder, size=(1360, 800))
    await user.click_file(folder / letters)
    await user.click_file(folder / prices)
    await user.click(protecting.name, inside=user.panel(tr("Rules")))
    await user.say(scene["question"], tr("Message"))
    await user.turn_ends()
    await user.say(scene["task"], tr("Message"))
    await user.find(tr("Allow"))
    await asyncio.sleep(0.6)
    user.window.grab().save(str(DOCS / "guide" / f"window-{language}.png"))
    await user.click(tr("Add"))
    await user.type(tr("What the agent must do"), scene["rule"])
    await user.click(tr("Enforce it"))
    await asyncio.sleep(1.5)
    user.front.grab().save(str(DOCS / "guide" / f"rule-{language}.png"))
    user.front.done(0)
    await user.quit()


def main():
    use_offscreen_display()
    os.environ.setdefault("QT_SCALE_FACTOR", "1.5")
    prepare_application(QApplication([]))
    with asyncio.Runner(loop_factory=qasync.QEventLoop) as runner:
        for language, scene in SCENES.items():
            with tempfile.TemporaryDirectory() as base, FakeModel() as model:
                computer = Computer(Path(base))
                os.environ.update(computer.environment)
                runner.run(shoot(language, scene, computer, model))


if __name__ == "__main__":
    main()
