"""Runs work off the GUI thread, and brings its progress and its outcome back."""

import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from workbench.engine.progress import CancelledError, Progress
from workbench.errors import InputError

_POLL_MILLISECONDS = 40
_MOST_JOBS = 32


def _give_way_to_the_window() -> None:
    """On Linux a priority belongs to one thread and passes to those that it starts, here the kernels' pool."""
    if sys.platform == "linux":
        os.nice(5)


@dataclass(eq=False)
class Job:
    """`work` runs on a thread of its own; the other callbacks run on the GUI thread.

    A job ends in exactly one of `on_done`, `on_error` (for an `InputError`) and `on_cancelled`, unless a newer job of
    the same `key` supersedes it. One without a `title` stays out of the status bar.
    """

    key: str
    title: str
    work: Callable[[Progress], Any]
    on_done: Callable[[Any], object] = lambda outcome: None
    on_error: Callable[[InputError], None] | None = None
    on_cancelled: Callable[[], None] = lambda: None
    on_snapshot: Callable[[Any], None] = lambda snapshot: None
    progress: Progress = field(default_factory=Progress)
    began: float = field(default_factory=time.monotonic)
    last_snapshot: object = None


class JobRunner(QObject):
    changed = Signal()
    """A job began, ended or may have progressed."""
    failed = Signal(object)
    """An `InputError` from a job that has no `on_error`."""
    _ended = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.running: dict[str, Job] = {}
        self._threads = ThreadPoolExecutor(_MOST_JOBS, "job", _give_way_to_the_window)
        self._timer = QTimer(self, interval=_POLL_MILLISECONDS)
        self._timer.timeout.connect(self._poll)
        self._ended.connect(self._land, Qt.ConnectionType.QueuedConnection)

    def start(self, job: Job) -> Job:
        if superseded := self.running.get(job.key):
            superseded.progress.cancel()
        self.running[job.key], job.progress.is_shown = job, True
        self._threads.submit(job.work, job.progress).add_done_callback(lambda future: self._ended.emit(job, future))
        if not self._timer.isActive():
            self._timer.start()
        self.changed.emit()
        return job

    def cancel(self, key: str) -> None:
        """Takes effect in the window at once, while the work winds down behind it."""
        if job := self.running.pop(key, None):
            job.progress.cancel()
            job.on_cancelled()
            self.changed.emit()

    def cancel_all(self, sparing: tuple[str, ...] = ()) -> None:
        """Jobs whose keys begin with one of `sparing` go on."""
        for key in [key for key in self.running if not key.startswith(sparing)]:
            self.cancel(key)

    def close(self) -> None:
        self._timer.stop()
        self.cancel_all()
        self._threads.shutdown()

    def _poll(self) -> None:
        for job in list(self.running.values()):
            if (snapshot := job.progress.snapshot) is not job.last_snapshot:
                job.last_snapshot = snapshot
                job.on_snapshot(snapshot)
        if not self.running:
            self._timer.stop()
        self.changed.emit()

    def _land(self, job: Job, future: Future[Any]) -> None:
        if self.running.get(job.key) is not job:
            return
        del self.running[job.key]
        error = future.exception()
        if isinstance(error, MemoryError):
            error = InputError("The computer ran out of memory. Close other programs, or use a smaller input.")
        try:
            if error is None:
                job.on_done(future.result())
            elif isinstance(error, InputError):
                (job.on_error or self.failed.emit)(error)
            else:
                job.on_cancelled()
                if not isinstance(error, CancelledError):
                    raise error
        finally:
            self.changed.emit()
