"""What a walk has in place of a desktop: file dialogs, questions, and the pace of jobs."""

import re
import shutil
import time
from concurrent.futures import Future, wait
from pathlib import Path

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

FIXTURES = Path(__file__).parents[2] / "projects" / "fixtures"
_CASES = "Smoker;Größe;<b>;when\n" + "".join(
    f"{('yes', 'no', '')[row % 3]};{row * 7 % 11},5;{'ab'[row % 2]};2024-01-{row + 1:02}\n" for row in range(25)
)


class Desk:
    """Answers file dialogs and questions at random, unless told what to say. What is exported may be opened later."""

    def __init__(self, folder, random):
        self.folder, self._random = folder / "Työpöytä 机", random
        self.folder.mkdir()
        self.path = self.answer = None
        (self.folder / "mesurés.csv").write_text(_CASES, "utf-8")
        (self.folder / "empty.csv").touch()
        for fixture in FIXTURES.glob("*.wbench"):
            shutil.copy(fixture, self.folder)

    def to_open(self, parent, title, folder, patterns, **_):
        suffixes = tuple(re.findall(r"\*(\.\w+)", patterns))
        fitting = sorted(path for path in self.folder.iterdir() if path.name.endswith(suffixes))
        path = self.path or self._random().choice([*fitting, *fitting, self.folder / "gone.csv", None])
        return [str(path)] if path else [], ""

    def to_save(self, parent, title, suggestion, patterns, **_):
        random = self._random()
        name = random.choice(["é", "é", "é", "結果", "結果", "結果", "no such folder/a", ""])
        return str(self.path or (name and self.folder / name)), random.choice(patterns.split(";;"))

    def question(self, box):
        buttons = box.buttons()
        told = [button for button in buttons if button.text().replace("&", "") in (self.answer or ())]
        self._random().choice(told or buttons).click()


class HeldThreads:
    """Stands in for the job runner's threads. Work waits until it is released, and then runs one job at a time."""

    def __init__(self, threads):
        self._threads, self._held = threads, []

    def submit(self, work, *arguments):
        self._held.append((future := Future(), work, arguments))
        return future

    def release(self, runner):
        while self._held:
            for job in runner.running.values():
                job.progress.set_paused(False)
                job.progress.set_watched(False)
            future, work, arguments = self._held.pop(0)
            done = self._threads.submit(work, *arguments)
            # A job may ask the window to draw for it.
            while not wait([done], 0.005).done:
                QApplication.sendPostedEvents(None, QEvent.Type.MetaCall)
            future.set_exception(done.exception()) if done.exception() else future.set_result(done.result())
            QApplication.processEvents()

    def shutdown(self):
        self._threads.shutdown()


def wait_for(condition, seconds):
    deadline = time.monotonic() + seconds
    QApplication.processEvents()
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.003)
        QApplication.processEvents()
    return condition()
