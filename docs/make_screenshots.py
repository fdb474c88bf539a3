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
from support.model import FakeModel, answer, reads, replaces  # noqa: E402
from support.screen import use_offscreen_display  # noqa: E402
from support.user import User  # noqa: E402
from ustav.core.workspace.sample import unpack_sample  # noqa: E402
from ustav.ui.app import prepare_application  # noqa: E402
from ustav.ui.chat.receipt import ReceiptView  # noqa: E402
from ustav.ui.kit.controls import RowButton  # noqa: E402
from ustav.wording.language import tr  # noqa: E402

SCENES = {
    "en": {
        "theme": "light",
        "names": ("bakery", "contract.docx"),
        "guard": ("Contracts", "Change a contract only with tracked changes."),
        "task": "In the contract, extend the time to pay to 15 working days",
        "edit": ("10 working days", "15 working days"),
        "answer": "The time to pay is now 15 working days. Accept the change in Word.",
        "rule": "Say “customer”, not “client”.",
    },
    "ru": {
        "theme": "dark",
        "names": ("пекарня", "договор.docx"),
        "guard": ("Договоры", "Меняй договоры только в режиме правки."),
        "task": "Продли срок оплаты в договоре до 15 рабочих дней",
        "edit": ("10 рабочих дней", "15 рабочих дней"),
        "answer": "Срок оплаты теперь 15 рабочих дней. Правку можно принять в Word.",
        "rule": "Пиши «заказчик», а не «клиент».",
    },
}


async def shoot(language, scene, computer, model):
    (project, contract), (name, text) = scene["names"], scene["guard"]
    unpack_sample(language, folder := computer.base / project)
    header = f"---\nfilePattern: {contract}\nchecks:\n  trackChanges: true\n---\n"
    (folder / ".veai/rules" / f"{name}.md").write_text(header + text, encoding="utf-8")
    shown_model = {"name": "Demo", "contextLength": 16384}
    computer.configure(model, shown_model, language=language, theme=scene["theme"])
    model.will(reads(contract), replaces(contract, *scene["edit"]), answer(scene["answer"]))

    user = User()
    await user.launch(folder, size=(1500, 860))
    await user.say(scene["task"], tr("Message"))
    await user.click(tr("Allow"))
    await user.turn_ends()
    await user.click_file(folder / contract)
    (receipt,) = user.visible(ReceiptView)
    receipt.findChild(RowButton).click()
    await asyncio.sleep(1.5)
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
