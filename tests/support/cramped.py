"""Finds what a panel has no room for."""

from PySide6.QtWidgets import QAbstractButton, QAbstractScrollArea, QComboBox, QLabel, QLineEdit, QTabBar, QWidget

_CONTROLS = (QAbstractButton, QComboBox, QLineEdit, QLabel, QTabBar, QAbstractScrollArea)


def cramped(dock):
    """The controls on view that are squeezed, or cut off at either side."""
    return [
        f"{type(control).__name__} “{control.accessibleName() or getattr(control, 'text', str)()[:40]}”"
        for control in dock.findChildren(QWidget)
        if isinstance(control, _CONTROLS) and control.isVisible() and control.window() is dock.window()
        if _is_squeezed(control) or _is_cut_off(control, dock)
    ]


def _is_squeezed(control):
    return control.width() + 1 < min(
        control.minimumWidth() or control.minimumSizeHint().width(), control.maximumWidth()
    )


def _is_cut_off(control, dock):
    inner = control
    while inner is not dock:
        outer = inner.parentWidget()
        area = outer.parentWidget()
        if isinstance(area, QAbstractScrollArea) and area.horizontalScrollBar().isVisible():
            return False
        left = control.mapTo(outer, control.rect().topLeft()).x()
        if left < -1 or left + control.width() > outer.width() + 1:
            return True
        inner = outer
    return False
