"""Takes every example to its result in the window, visits each tab and the help, and saves it all with a report."""

import sys
import time
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QTabWidget

from workbench.engine.progress import Progress
from workbench.features.catalogue import EXAMPLES
from workbench.locations import kernel_cache_folder, manual_folder, resource
from workbench.projects.archive import load_project, save_project
from workbench.ui.shell.application import create_window
from workbench.ui.shell.help.manual import manual
from workbench.ui.shell.help.window import HelpWindow
from workbench.ui.widgets.result_buttons import ResultButtons

application = QApplication([])
window = create_window()
window.show()
workspace, problems = window.workspace, []
sys.excepthook = lambda *exception: (problems.append(exception), sys.__excepthook__(*exception))
workspace.notified.connect(lambda message, level: level == "error" and problems.append(message))


def settle():
    quiet_since = time.monotonic()
    while time.monotonic() - quiet_since < 0.2:
        loop = QEventLoop()
        QTimer.singleShot(20, loop.quit)
        loop.exec()
        if workspace.jobs.running:
            quiet_since = time.monotonic()
        if workspace.monitored is not None:
            workspace.monitored.progress.set_watched(False)


def kernels():
    return {path.name for path in kernel_cache_folder().rglob("*.nbc")}


def outcomes():
    return {id(outcome): outcome for outcome in (*workspace.state.results.values(), *workspace.state.report.blocks)}


prepared = kernels()
for example in EXAMPLES:
    earlier = outcomes()
    window.open_example(example)
    settle()
    for buttons in window.findChildren(ResultButtons):
        if buttons.isVisible():
            buttons.add_button.click()
    for tabs in window.docks.panel(example.panel).findChildren(QTabWidget):
        for index in [*range(tabs.count()), tabs.currentIndex()]:
            tabs.setCurrentIndex(index)
            application.processEvents()
            window.grab()
    settle()
    # A network that is not fitted has only its beliefs, which count once they are in the report.
    if example.panel != "data" and outcomes().keys() <= earlier.keys():
        problems.append(f"{example.title} gave no result")

for page in manual():
    HelpWindow(window.size()).go_to(page)
assert {"reference/options/data.md", "methods/fitting.md"} <= manual().keys()
assert workspace.state.report.blocks
icon = QImage(str(resource("icon.svg")))
assert icon.save("icon.png") and icon.save("icon.jpg")
assert all(not QImage(str(path)).isNull() for path in manual_folder().glob("images/*"))
save_project(workspace.state, Path("all.wbench"), Progress())
assert load_project(Path("all.wbench"), Progress()).results.keys() == workspace.state.results.keys()
window.close_now()
assert not problems, problems
print(f"{len(EXAMPLES)} examples give results, which save and reopen; compiled late: {sorted(kernels() - prepared)}")
