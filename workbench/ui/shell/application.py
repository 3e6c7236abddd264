"""The process around the window: Qt's application object, the log, and safe garbage collection."""

import gc
import logging
import signal
import sys
from collections.abc import Sequence
from itertools import count
from logging.handlers import RotatingFileHandler
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from workbench.locations import resource
from workbench.ui.shell.override_guard import guard_overrides
from workbench.ui.shell.window import MainWindow, log_file

# The GUI thread needs the interpreter many times a frame, and waits this long each time a job holds it.
_SWITCH_SECONDS = 0.0002
_TICKS_BETWEEN_FULL_COLLECTIONS = 600


def collect_garbage_on_this_thread(parent: QObject) -> None:
    """A collection that happens to run on a worker thread would destroy widgets there, and crash."""

    ticks = count(1)

    def collect() -> None:
        if next(ticks) % _TICKS_BETWEEN_FULL_COLLECTIONS == 0:
            gc.collect()
        elif gc.get_count()[0] > 2000:
            gc.collect(0)

    gc.disable()
    timer = QTimer(parent, interval=100)
    timer.timeout.connect(collect)
    timer.start()


def create_window() -> MainWindow:
    """Needs a QApplication."""
    guard_overrides()
    sys.setswitchinterval(_SWITCH_SECONDS)
    QApplication.setApplicationName("Inference Workbench")
    QApplication.setDesktopFileName("inference-workbench")
    QApplication.setWindowIcon(QIcon(str(resource("icon.svg"))))
    window = MainWindow()
    collect_garbage_on_this_thread(window)
    return window


def run_application(files: Sequence[Path]) -> int:
    application = QApplication(sys.argv[:1])
    handler = RotatingFileHandler(log_file(), maxBytes=1_000_000, backupCount=1, encoding="utf-8", delay=True)
    logging.basicConfig(handlers=[handler], format="%(asctime)s %(levelname)s %(message)s")
    window = create_window()
    sys.excepthook = window.report_exception
    signal.signal(signal.SIGINT, lambda *_: window.close())
    window.show()
    QTimer.singleShot(0, lambda: window.begin(files))
    return application.exec()
