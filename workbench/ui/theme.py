"""The light and dark themes: colours by role, fonts and icons."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict, dataclass
from functools import cache
from string import Template

import qtawesome
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from workbench.locations import resource


@dataclass(frozen=True)
class Colours:
    window: str
    surface: str
    canvas: str
    track: str
    border: str
    faint: str
    muted: str
    text: str
    accent: str
    accent_soft: str
    on_accent: str
    evidence: str
    evidence_soft: str
    good: str
    bad: str
    bad_soft: str
    series: tuple[str, ...]


_THEMES = {
    "light": Colours(
        "#f4f5f8", "#ffffff", "#fafbfd", "#ebeef3", "#dde1e8", "#b4bcca", "#5f6b7e", "#1b2230",
        "#2563c9", "#e3ecfb", "#ffffff", "#c96a08", "#fff4e6", "#14805a", "#c0352b", "#fdeceb",
        ("#2563c9", "#d9730d", "#14906a", "#b8529b", "#4aa8de", "#8a6d1d", "#6f57c4", "#5f6b7e"),
    ),
    "dark": Colours(
        "#191c23", "#21252e", "#1c2027", "#2f3542", "#373e4c", "#5a6477", "#9da8ba", "#e7eaf0",
        "#6ea2f7", "#293955", "#10151f", "#f2a444", "#3a2e1e", "#52c79b", "#f58a80", "#432829",
        ("#6ea2f7", "#f2a444", "#52c79b", "#e08cc6", "#9ad8f7", "#d8ca62", "#ab98f2", "#9da8ba"),
    ),
}  # fmt: skip


class _Theme(QObject):
    changed = Signal()
    colours = _THEMES["light"]
    style_sheet = ""


@cache
def theme() -> _Theme:
    return _Theme()


@contextmanager
def painting_in(colours: Colours) -> Iterator[None]:
    """Swaps the colours for a moment, without telling the window."""
    usual, theme().colours = theme().colours, colours
    try:
        yield
    finally:
        theme().colours = usual


def on_paper() -> AbstractContextManager[None]:
    """What is exported is light, whatever the theme."""
    return painting_in(_THEMES["light"])


def colour(role: str | int, opacity: float = 1.0) -> QColor:
    """A role of the current theme, or a place in its colour-blind-safe series palette."""
    colours = theme().colours
    chosen = QColor(getattr(colours, role) if isinstance(role, str) else colours.series[role % len(colours.series)])
    chosen.setAlphaF(opacity)
    return chosen


def font(pixels: int = 13, bold: bool = False) -> QFont:
    chosen = QFont(QApplication.font())
    chosen.setPixelSize(pixels)
    chosen.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return chosen


def icon(name: str, role: str = "text") -> QIcon:
    """A Material Design icon. It keeps its colour, so see `set_icon` for one that follows the theme."""
    return _icon(name, getattr(theme().colours, role), theme().colours.faint)


@cache
def _icon(name: str, tint: str, disabled_tint: str) -> QIcon:
    return _icon_font().icon(f"mdi6.{name}", color=tint, color_disabled=disabled_tint)


@cache
def _icon_font() -> qtawesome.IconicFont:
    """`qtawesome.icon` would load eleven more fonts, which the bundle leaves out."""
    name = next(name for name in qtawesome.get_fonts_info()[1] if name.startswith("materialdesignicons6"))
    return qtawesome.IconicFont(("mdi6", name, name.replace("webfont", "webfont-charmap").replace(".ttf", ".json")))


def apply_theme(name: str) -> None:
    """`light`, `dark` or `system`."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    if name not in _THEMES:
        name = "dark" if application.styleHints().colorScheme() == Qt.ColorScheme.Dark else "light"
    if not theme().style_sheet:
        application.setStyle("Fusion")
        base = font()
        base.setFamilies(["Inter", *base.families()])
        application.setFont(base)
    elif theme().colours is _THEMES[name]:
        return
    theme().colours = _THEMES[name]
    application.setPalette(_palette())
    values = {**asdict(theme().colours), "resources": resource("").as_posix()}
    theme().style_sheet = Template(resource("style.qss").read_text(encoding="utf-8")).substitute(values)
    for window in application.topLevelWidgets():
        if window.property("themed"):
            window.setStyleSheet(theme().style_sheet)
    theme().changed.emit()


def follow_theme(window: QWidget) -> None:
    """For each window that has no parent.

    A style sheet on the whole application would restyle a panel's widgets at every level of their assembly.
    """
    window.setProperty("themed", True)
    window.setStyleSheet(theme().style_sheet)


def _palette() -> QPalette:
    roles, palette = QPalette.ColorRole, QPalette(colour("surface"), colour("surface"))
    for name, painted in {
        "surface": (roles.Window, roles.Base, roles.Button, roles.ToolTipBase),
        "window": (roles.AlternateBase,),
        "text": (roles.WindowText, roles.Text, roles.ButtonText, roles.ToolTipText),
        "muted": (roles.PlaceholderText,),
        "accent": (roles.Highlight, roles.Link, roles.Accent),
        "on_accent": (roles.HighlightedText,),
    }.items():
        for role in painted:
            palette.setColor(role, colour(name))
    for role in (roles.WindowText, roles.Text, roles.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, colour("faint"))
    return palette
