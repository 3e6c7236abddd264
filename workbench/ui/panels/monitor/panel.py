"""Watches and steers the running fit, whatever its model, and replays the last one."""

import math
import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QButtonGroup, QProgressBar, QSlider, QStackedWidget

from workbench.engine.em_history import EmHistory
from workbench.engine.progress import Progress
from workbench.models.figures.em_figures import gain_figure, objective_figure, starts_table
from workbench.models.figures.figure import Figure
from workbench.models.report import View
from workbench.models.result import Result
from workbench.projects.requests import inputs_are_unchanged
from workbench.ui.jobs import Job
from workbench.ui.panels.monitor.exports import fill_export_menu
from workbench.ui.widgets.controls import (
    action,
    as_tooltip,
    boxed,
    button,
    column,
    delayed,
    label,
    row,
    scrolling,
    set_icon,
    set_role,
    tool_button,
)
from workbench.ui.widgets.notice import Notice
from workbench.ui.widgets.panel import Panel, empty_state
from workbench.ui.widgets.plot import Plot
from workbench.ui.widgets.progress_bar import show_progress
from workbench.ui.widgets.result_buttons import ResultButtons
from workbench.ui.widgets.result_view import ResultTable
from workbench.ui.workspace import Workspace
from workbench.wording import number

_LEAST_GAIN_SHOWN = 0.001
_REST_SECONDS_AT_FULL_SPEED = 0.3


def _gain_text(gain: float) -> str:
    return f"<{_LEAST_GAIN_SHOWN}" if gain < _LEAST_GAIN_SHOWN else number(gain, 2)


def _meaning(history: EmHistory) -> str:
    meaning, best = "How well the model fits so far: higher is better.", history.best_start
    if math.isnan(best.log_likelihood) or not history.has_prior:
        return meaning
    return f"{meaning} It counts the prior as well as the data. The log-likelihood alone is {best.log_likelihood:,.2f}."


class MonitorPanel(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "EM monitor")
        self._drawn: object = None
        self._rests_until = 0.0
        self._previewed_key: str | None = None
        self.pause = action(
            self, "Pause or resume", self._steering(lambda fit: fit.set_paused(not fit.paused)), "F6", "pause"
        )
        self.step = action(self, "Step one iteration", self._steering(Progress.step), "F7", "debug-step-over")
        for command in (self.pause, self.step):
            command.setShortcutContext(Qt.ShortcutContext.WindowShortcut)
        self.pause_button, self.step_button = tool_button(self.pause), tool_button(self.step)
        self.watch = button("Watch", lambda: self._set_pace("watch"), tip="Spreads the iterations over a few seconds.")
        self.full_speed = button("Full speed", lambda: self._set_pace("full"), tip="Never slows the fit.")
        paces = QButtonGroup(self)
        for pace in (self.watch, self.full_speed):
            pace.setCheckable(True)
            set_role(pace, "compact")
            paces.addButton(pace)
        self.fill_header(None, self.pause_button, self.step_button)

        self.headline, self.verdict = label(role="strong", wrap=True), label(role="muted", wrap=True)
        self.warnings, self._bar = Notice(), QProgressBar(textVisible=False)
        self._figures = [label(role="title") for _ in range(3)]
        self._captions = [label(text, "caption") for text in ("", "Last gain", "Elapsed")]
        figures = row(
            *(column(caption, value, spacing=2) for caption, value in zip(self._captions, self._figures, strict=True))
        )
        self.objective, self.gain, self.starts = Plot(workspace, 170), Plot(workspace, 145), ResultTable(most_rows=5)
        self._plots_due: list[tuple[Plot, Figure]] = []
        self._last_plot = self.gain
        self._plot_timer = delayed(self, 15, self._draw_next_plot)
        self._progress = boxed(column(figures, 2, self.objective, self.gain, self.starts))
        texts = column(self.headline, self.verdict, spacing=3)
        body = column(texts, self._bar, self.warnings, self._progress, margins=(16, 8, 10, 4))
        body.setStretchFactor(self._progress, 1)
        body.addStretch(0)

        self.stop = button("Stop and keep best", self._steering(Progress.stop_and_keep), "primary")
        self.discard = button("Discard", self._discard, tip="Ends the fit and leaves the model as it was.")
        self.slider, self._frame_label = QSlider(Qt.Orientation.Horizontal), label(role="caption")
        self.slider.setAccessibleName("Replay the iterations")
        self.slider.valueChanged.connect(self._replay)
        self._while_running = boxed(row(self.stop, self.discard, None))
        self._afterwards = boxed(row(label("Replay", "caption"), self.slider, self._frame_label))
        footer = column(self._while_running, self._afterwards, margins=(16, 6, 16, 10))
        self._pages = QStackedWidget()
        purpose = "When you fit a model, its progress shows here, and you can pause, step and replay it."
        self._pages.addWidget(empty_state(workspace, "No fit yet", purpose, "network"))
        self._pages.addWidget(boxed(column(scrolling(boxed(body)), footer, spacing=0)))
        self.result_buttons = ResultButtons(
            workspace, self._current_result, partial(fill_export_menu, self, self._current_result), compact=True
        )
        self.copy = self.result_buttons.copy
        pace_row = row(self.watch, self.full_speed, None, self.result_buttons, margins=(16, 8, 8, 0), spacing=4)
        column(pace_row, self._pages, spacing=0, on=self)
        self.setMinimumWidth(300)
        workspace.jobs.changed.connect(self.refresh)

    @property
    def _job(self) -> Job | None:
        return self.workspace.monitored if self.workspace.is_fitting else None

    @property
    def _key(self) -> str:
        return self.workspace.state.view.get("monitor", "")

    def refresh(self) -> None:
        job, result = self._job, self.workspace.state.results.get(self._key)
        result = result if result and result.history else None
        for control in (self.pause, self.step):
            control.setEnabled(job is not None)
        set_icon(self.pause, "play" if job and job.progress.paused else "pause")
        watching = job.progress.watched if job else self.workspace.preferences.value("pace") == "watch"
        (self.watch if watching else self.full_speed).setChecked(True)
        self.result_buttons.refresh()
        self._while_running.setVisible(job is not None)
        show_progress(self._bar, job)
        self._pages.setCurrentIndex(int(job is not None or result is not None))
        if job is not None:
            self._show_running(job)
        elif self.isVisible():
            self._show_finished(result)
        else:
            self._preview(None, None)

    def _show_running(self, job: Job) -> None:
        self.headline.setText(job.title)
        self.verdict.setText(("Paused. " if job.progress.paused else "") + job.progress.message)
        self.warnings.clear()
        self._afterwards.hide()
        history = job.progress.snapshot
        self._progress.setVisible(isinstance(history, EmHistory))
        # Drawing holds the interpreter, so at full speed it must leave the fit most of the time.
        is_due = job.progress.watched or job.progress.paused or time.monotonic() > self._rests_until
        if isinstance(history, EmHistory) and history is not self._drawn and is_due:
            self._drawn = history
            self._draw(history, len(history.starts) - 1, history.frames[-1][0])
            self._preview(job.key, history.frames[-1][1])
            self._rests_until = time.monotonic() + _REST_SECONDS_AT_FULL_SPEED

    def _show_finished(self, result: Result | None) -> None:
        drawn = (result, result is not None and self._is_current(result))
        if drawn == self._drawn:
            return
        self._drawn, self._rests_until = drawn, 0.0
        self._preview(None, None)
        if result is None or result.history is None:
            self._pages.setCurrentIndex(0)
            return
        self.headline.setText(result.headline)
        verdict = result.history.verdict()
        # Every other panel shows its result's details and warnings itself.
        shown_only_here = self._key == self.workspace.state.view.get("fit of network")
        if result.history.best_start.iterations <= 1 or (shown_only_here and verdict in result.detail):
            verdict = result.detail
        self.verdict.setText(verdict if drawn[1] else "Out of date: the model or its data has changed since.")
        self.warnings.warn([warning for warning in result.warnings if shown_only_here and warning not in verdict])
        self._progress.show()
        self._afterwards.setVisible(drawn[1])
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, len(result.history.frames) - 1)
            self.slider.setValue(self.slider.maximum())
        self._replay(self.slider.maximum())

    def _is_current(self, result: Result) -> bool:
        return inputs_are_unchanged(result, self.workspace.state)

    def report_view(self) -> View:
        return View(choices={"convergence": "shown"})

    def _current_result(self) -> Result | None:
        result = self.workspace.state.results.get(self._key)
        return result if self._job is None and result and result.history and self._is_current(result) else None

    def _replay(self, frame: int) -> None:
        history = self.workspace.state.results[self._key].history
        assert history is not None
        iteration, parameters = history.frames[frame]
        self._frame_label.setText(f"iteration {iteration:,} of {history.best_start.iterations:,}")
        self._draw(history, history.best, iteration)
        self._preview(self._key if frame < self.slider.maximum() else None, parameters)

    def _draw(self, history: EmHistory, start_index: int, iteration: int) -> None:
        start = history.starts[start_index]
        gain = _gain_text(start.trace[iteration] - start.trace[iteration - 1]) if iteration else "–"
        self._captions[0].setText(history.objective_name)
        self._figures[0].setToolTip(as_tooltip(_meaning(history)))
        texts = (f"{history.best_start.objective:,.2f}", gain, f"{history.seconds:,.2f} s")
        for figure, text in zip(self._figures, texts, strict=True):
            figure.setText(text)
        if self.isVisible():
            self._plots_due = [
                (self.objective, objective_figure(history, (start, iteration))),
                (self.gain, gain_figure(history, (start, iteration))),
            ]
            if not self._plot_timer.isActive():
                self._plot_timer.start()
            self.starts.show_table(starts_table(history))
            self.starts.setVisible(history.planned_starts > 1)

    def _draw_next_plot(self) -> None:
        """One plot in each turn of the event loop, the longest neglected first, so the window stays responsive."""
        self._plots_due.sort(key=lambda due: due[0] is not self._last_plot)
        self._last_plot, figure = self._plots_due.pop()
        self._last_plot.show_figure(figure, self._current_result() or Result(""))
        if self._plots_due:
            self._plot_timer.start()

    def _preview(self, key: str | None, parameters: object) -> None:
        if self._previewed_key not in (None, key):
            self.workspace.previewed.emit(self._previewed_key, None)
        self._previewed_key = key
        if key is not None:
            self.workspace.previewed.emit(key, parameters)

    def _steering(self, steer: Callable[[Progress], None]) -> Callable[[], None]:
        def steer_running_fit() -> None:
            if self._job is not None:
                steer(self._job.progress)
                self.refresh()

        return steer_running_fit

    def _set_pace(self, pace: str) -> None:
        self.workspace.preferences.setValue("pace", pace)
        self._steering(lambda fit: fit.set_watched(pace == "watch"))()

    def _discard(self) -> None:
        if self._job is not None:
            self.workspace.jobs.cancel(self._job.key)

    def hideEvent(self, event: QHideEvent) -> None:
        """A replay must not outlast the slider that explains it."""
        self._drawn = None
        if self._job is None:
            self._preview(None, None)
