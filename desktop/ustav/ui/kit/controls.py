"""These are the buttons, switches and pickers.

Menus open with `popup`, since a nested event loop would hang running tasks.
"""

from collections.abc import Callable

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QAction, QKeyEvent, QPainter, QPaintEvent, QRegularExpressionValidator, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QLayout,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionButton,
    QVBoxLayout,
    QWidget,
)

from ustav.ui.kit.icons import icon, paint_icon
from ustav.ui.kit.labels import SMALL, hint, label, tip
from ustav.ui.kit.layout import column, row
from ustav.ui.kit.theme import colour, font
from ustav.wording.language import number, tr

Action = Callable[[], object]


def literal(text: str) -> str:
    """Buttons, tabs and menus take `&` for the mark of a shortcut."""
    return " ".join(text.split()).replace("&", "&&")


class _Button(QPushButton):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Qt would ignore Enter or, in a dialog, press Save in the place of the button that has the focus.
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not event.isAutoRepeat():
            self.click()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        """A text that does not fit, such as a rule's title, ends in an ellipsis."""
        if not self.text() or (lacking := self.sizeHint().width() - self.width()) <= 0:
            super().paintEvent(event)
            return
        self.initStyleOption(option := QStyleOptionButton())
        room = self.fontMetrics().horizontalAdvance(self.text()) - lacking
        option.text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, room)
        with QPainter(self) as painter:
            self.style().drawControl(QStyle.ControlElement.CE_PushButton, option, painter, self)
        self.setToolTip(self.toolTip() or tip(self.accessibleName()))


def button(text: str, action: Action | None = None, look: str = "plain", icon_name: str = "") -> QPushButton:
    """`look` is plain, primary, flat or link; with icon, primary-icon or quiet the text is only a tooltip."""
    widget = _Button()
    _dress(widget, look)
    widget.setAccessibleName(text)
    if look in ("icon", "primary-icon", "quiet"):
        widget.setToolTip(tip(text))
    else:
        widget.setText(" " * bool(icon_name and text) + literal(text))
    if icon_name:
        tones = {"primary": "on_accent", "primary-icon": "on_accent", "icon": "muted", "quiet": "faint"}
        widget.setIcon(icon(icon_name, tones.get(look, "text")))
    if look == "quiet":
        widget.setIconSize(QSize(14, 14))
    if look == "link":
        widget.setFont(font(SMALL))
    if action:
        widget.clicked.connect(lambda: action())
    return widget


def more_link(count: int, action: Action) -> QPushButton:
    """Make the link that goes under a list that is shown a page at a time."""
    return button(tr("{n} more", n=number(count)), action, "link")


def _dress(widget: QPushButton, look: str) -> None:
    widget.setProperty("look", look)
    widget.setAutoDefault(False)
    widget.setCursor(Qt.CursorShape.PointingHandCursor)
    # A click leaves the focus in the composer; Tab still reaches every button.
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)


class RowButton(_Button):
    """This is a whole row of other widgets that can be clicked."""

    def __init__(self, name: str, content: QLayout) -> None:
        super().__init__()
        _dress(self, "row")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.setAccessibleName(name)
        self.setLayout(content)
        self._content = content

    def sizeHint(self) -> QSize:
        return self._content.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self._content.sizeHint().height())


class Menu(QMenu):
    """A menu is made for one showing."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, toolTipsVisible=True)
        self.aboutToHide.connect(self.deleteLater)

    def add(self, text: str, action: Action, icon_name: str = "", about: str = "") -> QAction:
        item = self.addAction(literal(text))
        item.setToolTip(tip(about))
        if icon_name:
            item.setIcon(icon(icon_name, "muted"))
        item.triggered.connect(lambda: action())
        return item

    def choice(self, text: str, action: Action, chosen: bool, about: str = "") -> None:
        self.add(text, action, "check" if chosen else "", about)

    def open_at(self, anchor: QWidget) -> None:
        """Open the menu below the widget, or above it near the bottom of the window."""
        below = anchor.mapToGlobal(QPoint(0, anchor.height() + 2))
        if below.y() + self.sizeHint().height() > anchor.window().geometry().bottom():
            below.setY(below.y() - anchor.height() - self.sizeHint().height() - 4)
        self.popup(below)


class Picker(_Button):
    """A picker is a button with a menu, which `fill` makes anew each time."""

    def __init__(self, name: str, fill: Callable[[Menu], None], look: str = "flat") -> None:
        super().__init__(literal(name))
        _dress(self, look)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.setProperty("picker", True)
        self.setAccessibleName(name)
        self.setToolTip(tip(name))
        self._fill = fill
        self.clicked.connect(self._open)

    def show_value(self, text: str, icon_name: str = "") -> None:
        self.setText(" " * bool(icon_name) + literal(text))
        self.setAccessibleDescription(text)
        if icon_name:
            self.setIcon(icon(icon_name))

    def minimumSizeHint(self) -> QSize:
        return QSize(min(64, self.sizeHint().width()), self.sizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            paint_icon(painter, QRect(self.width() - 20, 0, 13, self.height()), "chevron-down")

    def _open(self) -> None:
        menu = Menu(self)
        self._fill(menu)
        menu.open_at(self)


class Combo(QComboBox):
    def __init__(self, name: str, choices: dict[str, str] | None = None) -> None:
        """`choices` maps each value to its text."""
        super().__init__()
        self.setAccessibleName(name)
        self.setItemDelegate(QStyledItemDelegate(self))  # The default one ignores the style sheet's padding.
        for value, text in (choices or {}).items():
            self.addItem(text, value)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling a page must not change a value on the way.

    def choose(self, value: str) -> None:
        self.setCurrentIndex(self.findData(value))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            paint_icon(painter, QRect(self.width() - 21, 0, 13, self.height()), "chevron-down")


class Switch(QCheckBox):
    def __init__(self, name: str, on: bool) -> None:
        super().__init__()
        self.setChecked(on)
        self.setAccessibleName(name)
        self.setFixedSize(34, 22)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def hitButton(self, pos: QPoint) -> bool:
        return self.rect().contains(pos)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(1 if self.isEnabled() else 0.4)
            painter.setPen(colour("text") if self.hasFocus() else Qt.GlobalColor.transparent)
            painter.setBrush(colour("accent_fill" if self.isChecked() else "outline"))
            painter.drawRoundedRect(QRectF(3, 3, 28, 16), 8, 8)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour("on_accent"))
            painter.drawEllipse(QRectF(17 if self.isChecked() else 5, 5, 12, 12))


def labelled(switch: Switch) -> QHBoxLayout:
    name = label(switch.accessibleName(), wrap=True)
    return row(switch, name, grow=name)


def line_edit(name: str, text: str = "", example: str = "") -> QLineEdit:
    edit = QLineEdit(text, placeholderText=example)
    edit.setAccessibleName(name)
    return edit


class NumberEdit(QLineEdit):
    """This field takes digits only. Left empty, it stands for `default`."""

    def __init__(self, name: str, value: int, default: int, example: str = "") -> None:
        super().__init__(str(value) if value or default else "", placeholderText=example or str(default))
        self.setAccessibleName(name)
        self.setValidator(QRegularExpressionValidator("[0-9 ]{0,11}", self))
        self._default = default

    def value(self) -> int:
        return int(self.text().replace(" ", "") or self._default)


def text_edit(name: str, text: str = "", example: str = "") -> QPlainTextEdit:
    edit = QPlainTextEdit(text, placeholderText=example, tabChangesFocus=True)
    edit.setAccessibleName(name)
    return edit


def typed_text(edit: QPlainTextEdit) -> str:
    """`toPlainText` would turn no-break spaces into ordinary ones."""
    return edit.document().toRawText().replace("\u2029", "\n").replace("\u2028", "\n")


def field(widget: QWidget, about: str = "") -> QVBoxLayout:
    """Lay out an input under its own accessible name."""
    name = label(widget.accessibleName(), scale=SMALL, bold=True, wrap=True)
    return column(name, widget, *([hint(about)] if about else []), spacing=4, grow=widget)


def progress_bar(name: str) -> QProgressBar:
    bar = QProgressBar(textVisible=False)
    bar.setAccessibleName(name)
    return bar
