"""The delegate draws a row of the tree: chevron, icon, name and badge."""

from pathlib import Path

from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QHelpEvent, QPainter
from PySide6.QtWidgets import QAbstractItemView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QToolTip

from ustav.core.rules.catalogue import covers
from ustav.core.rules.rule import Rule
from ustav.ui.explorer.badges import Badge, shield
from ustav.ui.explorer.file_icons import icon_of_file
from ustav.ui.explorer.tree import Node, ProjectTree
from ustav.ui.kit.icons import paint_icon
from ustav.ui.kit.labels import PILL_HEIGHT, paint_pill, pill_width, tip
from ustav.ui.kit.theme import colour, font
from ustav.ui.state.application import AppState
from ustav.wording.language import tr
from ustav.wording.notices import word
from ustav.wording.rules import rule_title

Index = QModelIndex | QPersistentModelIndex
INDENT = 14


class RowPainter(QStyledItemDelegate):
    def __init__(self, tree: ProjectTree, state: AppState) -> None:
        super().__init__(tree)
        self._tree, self._state = tree, state
        self.badges: dict[Path, Badge] = {}
        self.enforced: list[Rule] = []
        self.marked_rule: Rule | None = None

    def badge(self, node: Node) -> Badge | None:
        workspace = self._state.folders.workspace
        if node.problem:
            return Badge(0, "triangle-alert", "", "danger", word(node.problem, workspace))
        changed = Badge(0, "pencil", tr("changed"), "accent", tr("The agent changed it in this chat."))
        if own := self.badges.get(node.path):
            return own
        if node.path in self._state.conversation.changed_files:
            return changed
        return shield(node.path, self.enforced, workspace)

    def is_covered(self, node: Node) -> bool:
        rule = self.marked_rule
        if rule is None or node.hidden or (node.is_directory and rule.patterns):
            return False
        return covers(rule, node.path, self._state.folders.workspace)

    def explanation(self, node: Node) -> str:
        workspace = self._state.folders.workspace
        lines = [node.path.name]
        if badge := self.badge(node):
            lines.append(badge.why)
        if node.hidden:
            lines.append(word(node.hidden.but(path=node.path), workspace))
        if self.marked_rule and self.is_covered(node):
            lines.append(tr("Covered by “{name}”.", name=rule_title(self.marked_rule)))
        return "\n".join(lines)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, option.fontMetrics.height() + 12)

    def helpEvent(
        self, event: QHelpEvent, view: QAbstractItemView, option: QStyleOptionViewItem, index: Index
    ) -> bool:
        node = self._tree.node_of(self._tree.itemFromIndex(index))
        if node and event.type() == QEvent.Type.ToolTip:
            QToolTip.showText(event.globalPos(), tip(self.explanation(node)), view)
        return True

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        item, rect = self._tree.itemFromIndex(index), option.rect.adjusted(6, 0, -6, 0)
        node, depth = self._tree.node_of(item), _depth(index)
        painter.save()
        self._paint_background(painter, option, rect, node)
        left, right = rect.left() + 4 + depth * INDENT, rect.right() - 6
        tone = "accent" if node is None else "faint" if node.hidden else "text"
        if node:
            icon_tone = "faint" if node.hidden else "muted"
            if node.is_directory:
                chevron = "chevron-down" if item.isExpanded() else "chevron-right"
                paint_icon(painter, QRect(left, rect.top(), 13, rect.height()), chevron, icon_tone)
            icon_name, own_tone = self._icon(node)
            paint_icon(
                painter,
                QRect(left + 17, rect.top(), 16, rect.height()),
                icon_name,
                "faint" if node.hidden else own_tone,
            )
        left += 39
        painter.setFont(font(bold=depth == 0))
        name = index.data()
        # An expanded folder leaves the badges to the files inside it.
        if (
            node
            and (badge := self.badge(node))
            and (not item.isExpanded() or node.problem or badge.is_folders_own)
        ):
            fits = (
                left + min(painter.fontMetrics().horizontalAdvance(name), 110) + pill_width(badge.text)
                < right
            )
            text = badge.text if fits else ""
            pill = QRect(right - pill_width(text), rect.center().y() - 8, pill_width(text), PILL_HEIGHT)
            paint_pill(painter, pill, badge.icon, text, badge.tone)
            right = pill.left() - 2
        painter.setPen(colour(tone))
        shown = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, right - left)
        painter.drawText(
            QRect(left, rect.top(), right - left, rect.height()), Qt.AlignmentFlag.AlignVCenter, shown
        )
        painter.restore()

    def _paint_background(
        self, painter: QPainter, option: QStyleOptionViewItem, rect: QRect, node: Node | None
    ) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        selected = option.state & QStyle.StateFlag.State_Selected
        if selected or option.state & QStyle.StateFlag.State_MouseOver:
            painter.setBrush(colour("accent_soft" if selected else "hover"))
            painter.drawRoundedRect(rect, 6, 6)
        if node and self.is_covered(node):
            painter.setBrush(colour("accent"))
            painter.drawRoundedRect(QRect(rect.left() - 3, rect.top() + 4, 3, rect.height() - 8), 1.5, 1.5)
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(colour("accent"))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(rect.toRectF().adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)

    def _icon(self, node: Node) -> tuple[str, str]:
        if node.is_directory:
            return "folder-open" if node.item.isExpanded() else "folder", "muted"
        return ("scroll-text", "muted") if node.path in self.badges else icon_of_file(node.path)


def _depth(index: Index) -> int:
    return 1 + _depth(index.parent()) if index.parent().isValid() else 0
