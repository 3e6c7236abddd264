"""Finds the controls that are on view, whatever the panel, and works them with mouse and key events."""

from itertools import takewhile

import numpy as np
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QImage, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QApplication,
    QComboBox,
    QGraphicsView,
    QHeaderView,
    QLineEdit,
    QPlainTextEdit,
    QScrollArea,
    QSlider,
    QTabBar,
    QTextEdit,
    QWidget,
)
from shiboken6 import isValid

LEFT, NO_KEY = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
SHIFT, BELOW_AN_EDGE = Qt.KeyboardModifier.ShiftModifier, QPointF(0, 12)
_NUMBERS = ("0", "1", "2", "2", "3", "3", "5", "12", "0.5", "0.1", "0,25", "-1", "50", "1e-9", "")
_ODD_TEXTS = ("1e308", "nan", "inf", "-inf", " ", "<b>x", "a&b", "Größe 大", "yes", "a, b", "=1+1", "?", "1, 0; 0, 1")
_KEYS = ("Delete", "Return", "Space", "F2", "Up", "Down", "Left", "Right", "Tab", "Escape", "Ctrl+A", "Ctrl+C",
         "Ctrl+V", "Ctrl+X", "Home", "End", "Backspace")  # fmt: skip
_MODIFIERS = (NO_KEY, NO_KEY, NO_KEY, SHIFT, Qt.KeyboardModifier.ControlModifier)


def _is_canvas(widget):
    own = takewhile(lambda kind: not kind.__module__.startswith("PySide6"), type(widget).__mro__)
    return isinstance(widget, QGraphicsView) or any("mousePressEvent" in vars(kind) for kind in own)


def _way_to_work(widget):
    ways = (
        (QAbstractButton, _press), (QComboBox, _choose), ((QLineEdit, QPlainTextEdit, QTextEdit), _fill),
        (QTabBar, _turn_to), (QSlider, _handle), (QAbstractItemView, _handle),
    )  # fmt: skip
    return next((way for kind, way in ways if isinstance(widget, kind)), _handle if _is_canvas(widget) else None)


def controls_in(*places):
    """A canvas, which has many things to work on it, is listed several times."""
    found = []
    for widget in (widget for place in places for widget in place.findChildren(QWidget)):
        usable = widget.isVisible() and widget.isEnabled() and not widget.size().isEmpty()
        if (
            usable
            and _way_to_work(widget)
            and not widget.testAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        ):
            found += [widget] * (6 if _is_canvas(widget) and not isinstance(widget, QGraphicsView) else 1)
    return found


def caption_of(widget):
    return (widget.text() if isinstance(widget, QAbstractButton) else "") or widget.accessibleName()


def name_of(widget):
    return f"{type(widget).__name__} “{caption_of(widget)[:50]}”"


def work(widget, random, say):
    """`say(kind, what)` is told of each action before it happens."""
    parent = widget
    while (parent := parent.parentWidget()) is not None:
        if isinstance(parent, QScrollArea):
            parent.ensureWidgetVisible(widget)
    activate(widget.window())
    if isValid(widget) and widget.isVisible():
        _way_to_work(widget)(widget, random, say)


def open_dialog():
    return QApplication.activePopupWidget() or QApplication.activeModalWidget()


def activate(window):
    if not window.isActiveWindow():
        window.activateWindow()
        QApplication.processEvents()


def press_keys(sequence, fallback):
    """An open popup gets the keys, as it would from a real keyboard."""
    popup = QApplication.activePopupWidget()
    receiver = (popup.focusWidget() or popup) if popup else QApplication.focusWidget()
    QTest.keySequence(receiver or fallback, QKeySequence(sequence))


def right_click(surface, place):
    QTest.mouseClick(surface, Qt.MouseButton.RightButton, NO_KEY, place)
    by_mouse = QContextMenuEvent.Reason.Mouse
    QApplication.sendEvent(surface, QContextMenuEvent(by_mouse, place, surface.mapToGlobal(place)))


def type_text(text):
    for letter in text:
        if (field := QApplication.focusWidget()) is not None:
            key = Qt.Key(ord(letter.upper())) if letter.isascii() else Qt.Key.Key_unknown
            QTest.sendKeyEvent(QTest.KeyAction.Click, field, key, letter, NO_KEY)


def some_text(random):
    return random.choice(_NUMBERS if random.random() < 0.7 else _ODD_TEXTS)


def pick_from_menu(menu, random, say, wanted=""):
    """Goes down through submenus to an entry, at random unless one starts with `wanted`."""
    while True:
        entries = [entry for entry in menu.actions() if entry.isEnabled() and entry.isVisible() and entry.text()]
        named = [entry for entry in entries if wanted and entry.iconText().startswith(wanted)]
        if not (entries := named or [entry for entry in entries if entry.iconText() != "Quit"]):
            break
        menu.setActiveAction(entry := random.choice(entries))
        if (inner := entry.menu()) is None:
            say("export" if "Export" in entry.text() or ": " in entry.text() else "menu", entry.iconText())
            QTest.keyClick(menu, Qt.Key.Key_Return)
            return
        if not inner.isVisible():
            QTest.keyClick(menu, Qt.Key.Key_Right)
        menu = inner
    while (popup := QApplication.activePopupWidget()) is not None:
        popup.close()


def _press(button, random, say):
    say({"Run": "run", "Cancel": "cancel"}.get(button.text(), "click"), name_of(button))
    QTest.mouseClick(button, LEFT, NO_KEY, QPoint(min(9, button.width() // 2), button.height() // 2))


def _choose(box, random, say):
    if box.count():
        choose_entry(box, random.randrange(box.count()), say)


def choose_entry(box, index, say):
    say("choose", f"{name_of(box)}: {box.itemText(index)}")
    box.setFocus()
    QTest.keyClick(box, Qt.Key.Key_F4)
    box.view().setCurrentIndex(box.model().index(index, 0))
    QTest.keyClick(box.view(), Qt.Key.Key_Return)
    if isValid(box):
        box.hidePopup()


def _fill(field, random, say):
    text, ending = some_text(random), random.choice(("Return", "Tab", "Tab", ""))
    say("type", f"{name_of(field)}: {text!r} {ending}")
    field.setFocus()
    field.selectAll()
    type_text(text) if text else QTest.keyClick(field, Qt.Key.Key_Backspace)
    if ending and (focus := QApplication.focusWidget()):
        press_keys(ending, focus)


def _turn_to(tabs, random, say):
    if shown := [index for index in range(tabs.count()) if tabs.isTabVisible(index)]:
        say("tab", tabs.tabText(index := random.choice(shown)))
        QTest.mouseClick(tabs, LEFT, NO_KEY, tabs.tabRect(index).center())


def _spots(surface, random):
    """Two places, most often where something is drawn."""
    image = surface.grab().toImage().convertToFormat(QImage.Format.Format_Grayscale8)
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1)[:, : image.width()]
    drawn = np.argwhere(pixels != np.bincount(pixels.ravel()).argmax())
    for _ in range(2):
        anywhere = random.randrange(image.height()), random.randrange(image.width())
        share, aimed = random.random(), random.random() < 0.75
        y, x = drawn[int(share * len(drawn))] if aimed and len(drawn) else anywhere
        yield QPoint(int(x), int(y))


def _handle(widget, random, say):
    """Lists, tables, plots and canvases."""
    surface = widget.viewport() if isinstance(widget, QAbstractScrollArea) else widget
    if surface.size().isEmpty():
        return
    (here, there), modifier = _spots(surface, random), random.choice(_MODIFIERS)
    gestures = ("click", "click", "double-click", "drag", "right-click", "wheel", "key", "key", "type")
    gesture = random.choice(gestures[:5] if isinstance(widget, QHeaderView) else gestures)
    shortcuts = [key.toString() for owner in _with_parents(widget) for a in owner.actions() for key in a.shortcuts()]
    shortcuts = [keys for keys in shortcuts if " " not in keys and keys != "Find"]
    entered = some_text(random) if gesture == "type" else random.choice([*_KEYS, *shortcuts])
    detail = {"drag": f"to {there.toTuple()}", "key": entered, "type": repr(entered)}.get(gesture, "")
    say(gesture, f"{name_of(widget)} at {here.toTuple()} {detail} {modifier.name if modifier != NO_KEY else ''}")
    if gesture == "wheel":
        turn, nowhere = QPoint(0, random.choice((-360, -120, 120, 360))), Qt.MouseButton.NoButton
        event = QWheelEvent(QPointF(here), QPointF(surface.mapToGlobal(here)), QPoint(), turn, nowhere, modifier,
                            Qt.ScrollPhase.NoScrollPhase, False)  # fmt: skip
        QApplication.sendEvent(surface, event)
    elif gesture == "right-click":
        right_click(surface, here)
    elif gesture == "drag":
        QTest.mousePress(surface, LEFT, modifier, here)
        for place in ((here + there) / 2, there):
            QTest.mouseMove(surface, place)
        QTest.mouseRelease(surface, LEFT, modifier, there)
    else:
        QTest.mouseClick(surface, LEFT, modifier, here)
        if (
            not isValid(surface)
            or not surface.isVisible()
            or QApplication.activeModalWidget() not in (None, widget.window())
        ):
            return
        if gesture == "double-click":
            QTest.mouseDClick(surface, LEFT, NO_KEY, here)
        elif gesture == "key":
            press_keys(entered, widget)
        elif gesture == "type":
            type_text(entered)
            press_keys("Return", widget)


def _with_parents(widget):
    """Short of the window, whose own shortcuts the walk presses for itself."""
    while not widget.isWindow():
        yield widget
        widget = widget.parentWidget()
