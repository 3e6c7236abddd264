"""Makes a page follow its fit, while that runs or is replayed in the monitor."""

import time
from collections.abc import Callable
from functools import cache
from typing import Any

from PySide6.QtCore import QObject

from workbench.ui.jobs import Job
from workbench.ui.widgets.analysis_page import AnalysisPage

Preview = Callable[[Any], object]
_SECONDS_BETWEEN_AT_FULL_SPEED = 0.7


class MovingFit(QObject):
    """`prepare(inputs, settings)` gives what turns parameters into something to see; both run off the GUI thread.

    `show` gets that, and None at the end. By default it is a result, which the page shows in place of its own.
    """

    def __init__(
        self, page: AnalysisPage, prepare: Callable[[Any, Any], Preview], show: Callable[[Any], None] | None = None
    ) -> None:
        super().__init__(page)
        self._page, self._prepare, self._jobs = page, prepare, page.workspace.jobs
        self._show: Callable[[Any], None] = show or page.preview
        self._is_showing = False
        self._key = f"{page.key} preview"
        self._subject: object = None
        self._preview: Callable[[], Preview] | None = None
        self._newest: object = None
        self._drawn_at = 0.0
        page.workspace.previewed.connect(self._follow)
        self._jobs.changed.connect(self._note_subject)

    def _note_subject(self) -> None:
        """The options are taken as a fit begins, since the form can be edited while it runs."""
        page, job = self._page, self._jobs.running.get(self._page.key)
        subject = job or page.result
        if subject is not self._subject:
            self._subject, self._preview = subject, None
            self._end()
            if job is not None:
                self._take_options()

    def _take_options(self) -> None:
        inputs, settings = self._page.inputs(), self._page.settings()
        self._preview = cache(lambda: self._prepare(inputs, settings))

    def _follow(self, key: str, parameters: object) -> None:
        if key != self._page.key:
            return
        self._note_subject()
        if self._preview is None and parameters is not None and self._page.is_current():
            self._take_options()
        if parameters is None or self._preview is None:
            self._end()
            return
        self._newest = parameters
        if self._key not in self._jobs.running:
            self._draw()

    def _draw(self) -> None:
        """Drawing competes with the fit for Python's lock, so a fit at full speed is shown only now and then."""
        preview, parameters, fit = self._preview, self._newest, self._jobs.running.get(self._page.key)
        assert preview is not None
        at_full_speed = fit is not None and not (fit.progress.watched or fit.progress.paused)
        if fit and at_full_speed and time.monotonic() - max(fit.began, self._drawn_at) < _SECONDS_BETWEEN_AT_FULL_SPEED:
            return

        def show(seen: object) -> None:
            self._is_showing = True
            self._show(seen)
            self._drawn_at = time.monotonic()
            if self._newest is not None and self._newest is not parameters:
                self._draw()

        # Whatever is wrong with the data, the fit itself reports.
        self._jobs.start(Job(self._key, "", lambda _: preview()(parameters), show, lambda error: None))

    def _end(self) -> None:
        self._newest = None
        self._jobs.cancel(self._key)
        if self._is_showing:
            self._is_showing = False
            self._show(None)
