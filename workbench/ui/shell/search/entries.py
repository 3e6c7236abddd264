"""Everything that the command search can find."""

from collections.abc import Collection, Iterator
from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QAbstractButton, QMenu, QPushButton, QTabBar, QToolButton, QWidget

from workbench.features.catalogue import EXAMPLES, PANELS, panel_for
from workbench.ui.shell.frame import WindowFrame
from workbench.ui.shell.help.manual import GUIDES, manual
from workbench.ui.shell.menus import Menus
from workbench.ui.shell.search.matching import Entry

_COMMAND_ICON = "chevron-right"
_IN_EDIT_MENU = ("Copy as command", "Copy as Python", "Add to report")


def places(window: WindowFrame, menus: Menus) -> Iterator[Entry]:
    """Panels and their pages, from the catalogue, so that none of them is built."""
    for panel in PANELS:
        keys = _keys(menus.panels[panel.name])
        show = partial(window.show_panel, panel.name)
        yield Entry(panel.title, "Panel", panel.icon, show, panel.words, keys=keys, weight=1.1)
        for number, page in enumerate(panel.pages):
            show_page = partial(window.show_page, panel.name, number)
            yield Entry(page.title, panel.title, panel.icon, show_page, page.words, weight=1.1)


def contents(window: WindowFrame) -> Iterator[Entry]:
    """The project's items, the examples and the manual."""
    for key, item in window.workspace.state.items.items():
        yield Entry(item.name, "In this project", panel_for(item).icon, partial(window.workspace.show_item, key))
    for example in EXAMPLES:
        title = next(panel.title for panel in PANELS if panel.name == example.panel)
        start = partial(window.open_example, example)
        yield Entry(example.title, f"Example for {title}", "play-circle-outline", start, text=example.blurb, weight=0.9)
    for page in manual().values():
        weight = 0.75 if page.part == GUIDES else 0.6
        for section in page.sections:
            place = "Help" if section is page.sections[0] else f"Help: {page.title}"
            show = partial(window.show_help, section.topic)
            yield Entry(section.title, place, "help-circle-outline", show, text=section.text, weight=weight)


def menu_commands(menus: Menus, menu: QMenu) -> Iterator[Entry]:
    """Less those that are found as a panel or an example."""
    known = {*menus.panels.values(), menus.examples.menuAction(), menus.search}
    return _commands(menu, menu.menuAction().iconText(), known)


def controls_on_view(window: WindowFrame) -> Iterator[Entry]:
    """The buttons of the panels that are showing, and what their menus hold."""
    for panel in PANELS:
        if (dock := window.docks.docks[panel.name]).isVisible() and panel.name != "welcome":
            for control in dock.findChildren(QAbstractButton):
                if control.isVisible() and control.isEnabled() and not isinstance(control.parent(), QTabBar):
                    yield from (entry for entry in _control(control, panel.title) if entry.title not in _IN_EDIT_MENU)


def _control(control: QWidget, place: str) -> Iterator[Entry]:
    if not isinstance(control, QPushButton | QToolButton):
        return
    name = _plain(control.text()) or control.accessibleName()
    if (menu := control.menu()) is not None:
        yield from _commands(menu, f"{place} ▸ {name.rstrip('…')}", ())
    elif name:
        shown = control.defaultAction() if isinstance(control, QToolButton) else None
        yield Entry(name, place, _COMMAND_ICON, control.click, keys=_keys(shown) if shown else "")


def _commands(menu: QMenu, place: str, known: Collection[QAction]) -> Iterator[Entry]:
    """A menu is filled, and its commands enabled, only as it opens."""
    menu.aboutToShow.emit()
    commands = [(command, command.isEnabled()) for command in menu.actions() if command.text() and command not in known]
    menu.aboutToHide.emit()
    for command, enabled in commands:
        title = _plain(command.text().partition("\t")[0])
        if isinstance(inner := command.menu(), QMenu):
            yield from _commands(inner, f"{place} ▸ {title}", known)
        else:
            words, keys = command.whatsThis(), _keys(command)
            yield Entry(title, place, _COMMAND_ICON, command.trigger, words, keys=keys, enabled=enabled)


def _keys(command: QAction) -> str:
    return command.text().partition("\t")[2] or command.shortcut().toString(QKeySequence.SequenceFormat.NativeText)


def _plain(caption: str) -> str:
    return "&".join(part.replace("&", "") for part in caption.split("&&"))
