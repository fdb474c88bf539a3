"""Works the window as a person does: finds things by the text on them, and clicks."""

import asyncio
import os
import time

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLabel,
    QLineEdit,
    QListWidget,
    QMenu,
    QPlainTextEdit,
    QTextBrowser,
    QTreeWidget,
    QTreeWidgetItemIterator,
    QWidget,
)

from ustav.ui.app import Shell

# Under Wine, starting an MCP server alone takes a quarter of a minute.
PATIENCE_SECONDS = 45 if os.name == "nt" else 15
LEFT = Qt.MouseButton.LeftButton


class User:
    shell = None

    async def launch(self, *folders, size=(1360, 840)):
        self.shell = Shell(QApplication.instance())
        await self.shell.start(folders)
        self.window.resize(*size)
        await asyncio.sleep(0.02)

    async def quit(self):
        if self.shell:
            shell, self.shell = self.shell, None
            await shell.close()
            await asyncio.sleep(0.01)
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    @property
    def window(self):
        return self.shell.window

    @property
    def front(self):
        """The dialog on top, or else the window."""
        dialogs = [dialog for dialog in self.window.findChildren(QDialog) if dialog.isVisible()]
        return dialogs[-1] if dialogs else self.window

    async def until(self, condition, what="", seconds=PATIENCE_SECONDS):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, f"never came: {what or condition}\n{self.screen_text()}"
            await asyncio.sleep(0.01)
        return result

    def visible(self, kind=QWidget, inside=None):
        return [widget for widget in (inside or self.front).findChildren(kind) if widget.isVisible()]

    def screen_text(self, inside=None):
        texts = [w.text() for w in self.visible(QLabel, inside) + self.visible(QAbstractButton, inside)]
        return "\n".join(texts + [w.toPlainText() for w in self.visible(QTextBrowser, inside)])

    async def sees(self, text, inside=None, **options):
        await self.until(lambda: text in self.screen_text(inside), text, **options)

    async def no_longer_sees(self, text, inside=None):
        await self.until(lambda: text not in self.screen_text(inside), f"the end of {text}")

    def named(self, name, kind=QAbstractButton, inside=None):
        def names(widget):
            return widget.accessibleName(), widget.text().strip() if kind is QAbstractButton else None

        return [widget for widget in self.visible(kind, inside) if name in names(widget)]

    async def find(self, name, kind=QAbstractButton, inside=None):
        """The last one of that name that can be used."""
        usable = await self.until(lambda: [w for w in self.named(name, kind, inside) if w.isEnabled()], name)
        return usable[-1]

    def panel(self, name):
        return self.named(name, QWidget, self.window)[0]

    async def click(self, name, inside=None):
        widget = await self.find(name, inside=inside)
        await self.until(widget.height, f"the layout of {name}")
        QTest.mouseClick(widget, LEFT, pos=QPoint(min(10, widget.width() // 2), widget.height() // 2))
        await asyncio.sleep(0.01)

    async def choose(self, text):
        """An item of the open menu."""
        (menu,) = await self.until(lambda: self.visible(QMenu, self.window), "a menu")
        action = next(action for action in menu.actions() if action.text() == text)
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
        await asyncio.sleep(0.01)

    def menu_items(self):
        return [action.text() for menu in self.visible(QMenu, self.window) for action in menu.actions()]

    async def select(self, name, text):
        combo = await self.find(name, QComboBox)
        combo.showPopup()
        view = combo.view()
        index = view.model().index(combo.findText(text), 0)
        # QTest.mouseMove would process events, and so step other tasks from inside this one.
        point, none = QPointF(view.visualRect(index).center()), Qt.MouseButton.NoButton
        place = view.viewport().mapToGlobal(point)
        move = QMouseEvent(QEvent.Type.MouseMove, point, place, none, none, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(view.viewport(), move)
        await self._click_row(view, index)

    async def select_row(self, name, text):
        view = await self.find(name, QListWidget)
        items = await self.until(lambda: view.findItems(text, Qt.MatchFlag.MatchExactly), text)
        await self._click_row(view, view.indexFromItem(items[0]))

    async def _click_row(self, view, index):
        view.scrollTo(index)
        QTest.mouseClick(view.viewport(), LEFT, pos=view.visualRect(index).center())
        await asyncio.sleep(0.01)

    async def field(self, name):
        kinds = (QLineEdit, QPlainTextEdit, QComboBox)
        found = await self.until(lambda: [w for kind in kinds for w in self.named(name, kind)], name)
        return found[-1].lineEdit() if isinstance(found[-1], QComboBox) else found[-1]

    async def type(self, name, text, replace=True):
        widget = await self.field(name)
        if replace:
            widget.selectAll()
            QTest.keyClick(widget, Qt.Key.Key_Delete)
        # QTest can type only ASCII.
        QApplication.sendEvent(
            widget, QKeyEvent(QEvent.Type.KeyPress, 0, Qt.KeyboardModifier.NoModifier, text)
        )
        return widget

    async def say(self, text, box="Message"):
        QTest.keyClick(await self.type(box, text), Qt.Key.Key_Return)
        await asyncio.sleep(0.01)

    async def turn_ends(self, **options):
        await self.until(
            lambda: not self.named("Stop") and not self.named("Стоп"), "the turn's end", **options
        )

    async def pick(self, path):
        """Answers the file dialog."""
        (dialog,) = await self.until(lambda: self.visible(QFileDialog, self.window), "a file dialog")
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        await asyncio.sleep(0.01)

    @property
    def tree(self):
        return self.window.findChild(QTreeWidget)

    def row(self, path):
        walker = QTreeWidgetItemIterator(self.tree)
        while item := walker.value():
            if (node := self.tree.node_of(item)) and node.path == path:
                return node
            walker += 1
        return None

    def badge(self, path):
        badge = (node := self.row(path)) and self.tree.itemDelegate().badge(node)
        return badge and badge.text

    async def click_file(self, path, how="once"):
        item = (await self.until(lambda: self.row(path), path)).item
        self.tree.scrollToItem(item)
        point, viewport = self.tree.visualItemRect(item).center(), self.tree.viewport()
        if how == "right":
            reason = QContextMenuEvent.Reason.Mouse
            QApplication.sendEvent(viewport, QContextMenuEvent(reason, point, viewport.mapToGlobal(point)))
        else:
            QTest.mouseClick(viewport, LEFT, pos=point)
        if how == "twice":
            QTest.mouseDClick(viewport, LEFT, pos=point)
        await asyncio.sleep(0.01)
