"""Finds and shows the analysis pages of any panel."""

import time

from PySide6.QtWidgets import QApplication


def pages_of(window, panel):
    return getattr(window.docks.panel(panel), "pages", ())


def show_page(window, panel, key):
    window.show_panel(panel)
    pages = pages_of(window, panel)
    index = [page.key for page in pages].index(key)
    window.docks.panel(panel).tabs.setCurrentIndex(index)
    settle(window)
    return pages[index]


def settle(window):
    for _ in range(3):
        QApplication.processEvents()
        while window.workspace.jobs.running:
            time.sleep(0.002)
            QApplication.processEvents()
