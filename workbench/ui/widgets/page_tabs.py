"""A row of tabs that turns into a drop-down list where there is no room for them all."""

from functools import partial

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QMenu, QTabBar

from workbench.ui.theme import colour, font, icon

_LEAST_WIDTH, _PADDING, _ARROW = 120, 8, 18


class PageTabs(QTabBar):
    def __init__(self) -> None:
        super().__init__(expanding=False, drawBase=False, usesScrollButtons=False)
        self.setElideMode(Qt.TextElideMode.ElideNone)

    @property
    def is_list(self) -> bool:
        return self.width() < self.sizeHint().width()

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint().boundedTo(QSize(_LEAST_WIDTH, self.sizeHint().height()))

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.is_list:
            super().paintEvent(event)
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(font())
            room = self.width() - 2 * _PADDING - _ARROW
            text = painter.fontMetrics().elidedText(
                self.tabText(self.currentIndex()), Qt.TextElideMode.ElideRight, room
            )
            width = painter.fontMetrics().horizontalAdvance(text) + 2 * _PADDING + _ARROW
            box = QRect(1, self.height() // 2 - 13, width - 2, 26)
            painter.setPen(colour("accent" if self.hasFocus() else "border"))
            painter.drawRoundedRect(box, 5, 5)
            painter.setPen(colour("text"))
            painter.drawText(box.adjusted(_PADDING, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)
            icon("chevron-down", "muted").paint(painter, QRect(box.right() - _ARROW - 1, box.top() + 5, 16, 16))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.is_list:
            super().mousePressEvent(event)
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for index in filter(self.isTabVisible, range(self.count())):
            entry = menu.addAction(self.tabText(index), partial(self.setCurrentIndex, index))
            entry.setCheckable(True)
            entry.setChecked(index == self.currentIndex())
            entry.setEnabled(self.isTabEnabled(index))
        menu.popup(self.mapToGlobal(QPoint(0, self.height())))
