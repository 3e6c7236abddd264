"""How soon the command search and the help answer."""

from PySide6.QtWidgets import QApplication

from tests.benchmarks.timing import seconds
from tests.benchmarks.window_timing import opened_window, wait
from workbench.ui.shell.help.manual import manual

_TYPED = "how do I fill in mising values"


def row(what, milliseconds):
    return what, f"{milliseconds:.0f} ms", "100 ms"


def run():
    with opened_window() as window:
        for time in ("first", "second"):
            opening = seconds(lambda: (window.menus.search.trigger(), QApplication.activePopupWidget().repaint()))
            yield row(f"Search: open, {time} time", 1000 * opening)
            popup = QApplication.activePopupWidget()
            filling = wait(window, until=lambda popup=popup: not popup.pending)[1]
            yield row(f"Search: longest stall adding the panels' menus, {time} time", filling)
            typing = (seconds(lambda popup=popup, key=key: popup.field.insert(key)) for key in _TYPED)
            yield row(f"Search: slowest keystroke, {time} time", 1000 * max(typing))
            popup.close()
        yield row("Help: open", wait(window, lambda: window.show_help(""))[1])
        pages = (wait(window, lambda page=page: window.help.go_to(page))[1] for page in manual())
        yield row("Help: slowest page", max(pages))
