"""Keeps the answer to a changing request up to date, in the background."""

from collections.abc import Callable
from typing import Generic, TypeVar

from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.ui.jobs import Job, JobRunner

Answer = TypeVar("Answer")


class Follower(Generic[Answer]):
    """`answer` or `error` is the newest outcome, and `is_current` says whether it is that of the last `request`.

    `on_change` is called when an outcome lands, and when the work is cancelled. A request that was cancelled is
    worked on again when it is next asked, if `retries`.
    """

    def __init__(
        self, jobs: JobRunner, key: str, title: str, on_change: Callable[[], object], retries: bool = False
    ) -> None:
        self._jobs = jobs
        self._key = key
        self._title = title
        self._on_change = on_change
        self._retries = retries
        self.request: object = None
        self.answer: Answer | None = None
        self.error: InputError | None = None
        self.is_current = False

    @property
    def is_busy(self) -> bool:
        return self._key in self._jobs.running

    @property
    def current(self) -> Answer | None:
        return self.answer if self.is_current else None

    def ask(self, request: object, work: Callable[[Progress], Answer], again: bool = False) -> bool:
        """Starts the work, and says so, unless the request is the same as the last."""
        if request == self.request and not again:
            return False

        def cancelled() -> None:
            if self._retries and self.request is request:
                self.request = None
            self._on_change()

        self.request = request
        self.is_current = False
        self._jobs.start(Job(self._key, self._title, work, self._answered, self._failed, cancelled))
        return True

    def clear(self) -> None:
        self.request = self.answer = self.error = None
        self.is_current = False
        self._jobs.cancel(self._key)

    def _answered(self, answer: Answer) -> None:
        self._land(answer, None)

    def _failed(self, error: InputError) -> None:
        self._land(None, error)

    def _land(self, answer: Answer | None, error: InputError | None) -> None:
        self.answer = answer
        self.error = error
        self.is_current = True
        self._on_change()
