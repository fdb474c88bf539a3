"""A user who clicks at random, beside a model and a disk that behave at random too."""

import asyncio
import random
import shutil
from contextlib import suppress

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QTabBar,
)

from support.model import (
    Step,
    answer,
    delegates,
    lists,
    plans,
    reads,
    refusal,
    replaces,
    runs,
    searches,
    writes,
)

FILES = {
    "a.md": "old text\n",
    "db/b.csv": "old;1\n",
    "db/AGENTS.md": "Keep the columns",
    "AGENTS.md": "Be careful\nSee `docs/gone.md`",
    ".kodarules": "Пиши кратко",
    ".veai/rules/guard.md": "---\nchecks:\n  protect: [db/**]\n  answerLanguage: en\n---\nHands off",
    ".cursor/rules/c.mdc": "---\nglobs: *.md\n---\nShort lines\u202e",
    ".gitignore": "*.log",
    ".agents/skills/s/SKILL.md": "---\nname: s\ndescription: d\n---\nText",
}
TEXTS = [
    "Привет",
    "@a.md ",
    "/undo",
    "/compress",
    "/memory add x",
    "*.md",
    "<b>",
    "(",
    "",
    "7",
    "/new",
    "/help",
]
# They reach other hosts or programs, or take the scripted model away.
AVOIDED_PAGES = ("models", "mcp", "web")


class Monkey:
    def __init__(self, user, computer, model, seed):
        self._user, self._computer = user, computer
        self._chance, self._models_chance = random.Random(seed), random.Random(-seed)
        self._model, self._other = model, computer.base / "другой"
        self._other.mkdir()
        computer.save(FILES)
        model.will(*[self._reply] * 100_000)

    def _reply(self, _):
        self._model.received.clear()
        name = self._models_chance.choice(list(FILES))
        calls = [
            reads(name),
            writes(name),
            replaces(name, "old", "new"),
            lists("db"),
            searches("old"),
            delegates("a"),
        ]
        calls += [runs("echo x > db/b.csv"), runs("sleep 0.3"), plans(("Step", "pending"))]
        faults = [refusal(500, "oops"), refusal(401, "no"), Step("half", finish=None)]
        answers = [answer("Done, **really**:\n\n```python\nx = 1\n```"), answer("Готово, всё сделано")] * 4
        return self._models_chance.choice(calls + faults + answers)

    async def act(self):
        actions = {
            self._click: 40,
            self._say: 10,
            self._type: 8,
            self._pick_row: 12,
            self._change_a_file: 8,
            self._escape: 6,
            self._change_folders: 2,
            self._resize: 1,
            self._restart: 1,
        }
        if not self._leave_what_is_avoided() and not self._answer_popup():
            await self._chance.choices(list(actions), list(actions.values()))[0]()
        await asyncio.sleep(0.02)
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def _leave_what_is_avoided(self):
        front = self._user.front
        if front.property("page") in AVOIDED_PAGES:
            pages = front.findChild(QAbstractItemView)
            pages.setCurrentRow(self._chance.randrange(pages.count()))
        elif isinstance(front, QFileDialog):
            front.reject()
        else:
            return False
        return True

    def _answer_popup(self):
        if not (popup := QApplication.activePopupWidget()):
            return False
        if isinstance(popup, QMenu) and (actions := popup.actions()):
            QTest.mouseClick(
                popup,
                Qt.MouseButton.LeftButton,
                pos=popup.actionGeometry(self._chance.choice(actions)).center(),
            )
        popup.close()
        return True

    def _one(self, *kinds):
        widgets = [widget for kind in kinds for widget in self._user.visible(kind) if widget.isEnabled()]
        # The first-run page would download a model or look for servers.
        widgets = [widget for widget in widgets if not _is_in(widget, "ModelChooser")]
        return self._chance.choice(widgets) if widgets else None

    async def _click(self):
        if isinstance(widget := self._one(QAbstractButton, QComboBox, QTabBar), QComboBox):
            widget.setCurrentIndex(place := self._chance.randrange(max(1, widget.count())))
            widget.activated.emit(place)
        elif widget:
            QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=QPoint(8, widget.height() // 2))

    async def _type(self, box=None):
        if box := box or self._one(QLineEdit, QPlainTextEdit):
            text = self._chance.choice(TEXTS)
            QApplication.sendEvent(
                box, QKeyEvent(QEvent.Type.KeyPress, 0, Qt.KeyboardModifier.NoModifier, text)
            )

    async def _say(self):
        for box in self._user.visible(QPlainTextEdit):
            if type(box).__name__ == "MessageBox":
                await self._type(box)
                QTest.keyClick(box, Qt.Key.Key_Return)
                return

    async def _pick_row(self):
        if view := self._one(QAbstractItemView):
            point = QPoint(60, self._chance.randrange(1, max(2, min(300, view.height()))))
            if self._chance.random() < 0.3:
                view.customContextMenuRequested.emit(point)
            else:
                QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=point)
                if self._chance.random() < 0.4 and view is self._user.tree:
                    QTest.mouseDClick(view.viewport(), Qt.MouseButton.LeftButton, pos=point)

    async def _escape(self):
        if self._user.front is not self._user.window:
            self._user.front.reject()
        else:
            self._user.shell.state.conversation.stop()

    async def _change_a_file(self):
        name = self._chance.choice(list(FILES))
        content = self._chance.choice(
            [FILES[name], FILES[name], "---\n[", "Текст".encode("cp1251"), b"\0\1", None]
        )
        with suppress(OSError):
            if content is not None:
                self._computer.save({name: content})
            elif "/" in name:
                shutil.rmtree((self._computer / name).parent)
            else:
                (self._computer / name).unlink()

    async def _change_folders(self):
        if self._user.front is self._user.window:
            folder = self._computer.folder
            await self._user.shell.state.folders.open(
                self._chance.choice([[folder], [folder], [folder, self._other], [self._other], []])
            )

    async def _resize(self):
        self._user.window.resize(self._chance.randrange(1024, 1400), self._chance.randrange(640, 900))

    async def _restart(self):
        await self._user.quit()
        await self._user.launch(self._computer.folder)


def _is_in(widget, class_name):
    return widget is not None and (
        type(widget).__name__ == class_name or _is_in(widget.parentWidget(), class_name)
    )
