"""A seeded random walk through the real window."""

import sys
import traceback
from collections import Counter
from contextlib import ExitStack
from random import Random
from unittest.mock import patch

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QMenu, QMessageBox
from shiboken6 import isValid

from tests.journeys.walk import errands, hands, invariants, itinerary
from tests.journeys.walk.surroundings import Desk, HeldThreads, wait_for
from tests.support.pages import pages_of
from tests.support.plain import plain
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.features.catalogue import PANELS
from workbench.models.tables.dataset import Dataset
from workbench.projects.archive import load_project
from workbench.projects.withholding import loss_of
from workbench.ui.shell.application import create_window

_USUAL = {
    "work_a_control": 50, "go_to_panel": 2, "turn_page": 4, "go_to_item": 1.5, "use_menu_bar": 4, "undo": 4, "redo": 2,
    "run": 7, "export": 2, "add_to_report": 3, "remove_input": 0.5, "rename_input": 0.7, "change_input": 1,
    "move_panel": 1.5, "reset_layout": 1, "resize": 0.3, "save": 0.5, "reopen": 0.4, "undo_everything": 0.5,
    "replace_project": 0.4, "search": 1, "keep": 5, "use_kept": 7, "reopen_block": 4, "edit_figure": 4,
}  # fmt: skip
_IN_A_NETWORK = {**_USUAL, "select_nodes": 15, "change_nodes": 20, "change_kind": 12}
_MID_JOB = {
    "cancel": 4, "undo": 3, "remove_input": 1.5, "rename_input": 1, "change_input": 1.5, "move_panel": 1.5,
    "replace_project": 1, "save": 1, "go_to_panel": 2, "run": 1, "work_a_control": 12, "use_kept": 1.5,
}  # fmt: skip
_PATIENCE_SECONDS = 6
_LINES_SHOWN = 40
_LEAST_STEPS_IN_A_ROUND = 8
_EXAMPLES_IN_A_PROJECT = 3


class Walk:
    """A `steady` walk holds each job until it chooses to let it run, so that it takes the same path every time.

    Otherwise jobs race the actions as they do for a user. Call `take`; `faults` then holds what went wrong.
    """

    def __init__(self, seed, folder, steady=False, log=lambda line: None):
        self.seed, self.steady, self._write = seed, steady, log
        self.log, self.faults = [], []
        self.kinds, self.covered, self.mid_job = Counter(), Counter(), Counter()
        self.random, self.desk = Random(seed), Desk(folder, lambda: self.random)
        self.freshness, self.wanted, self._step = invariants.Freshness(), "", 0
        self._rounds = self._examples = 0

    def take(self, steps, keep_going=False, route=itinerary.every_example_and_page):
        """Each round of steps begins at the route's next stop, so that none is left out."""
        self._stops = route(Random(self.seed))
        self._round_length = max(_LEAST_STEPS_IN_A_ROUND, steps // len(self._stops))
        with ExitStack() as stack:
            self._begin(stack)
            for self._step in range(steps):
                self.random = Random(f"{self.seed} {self._step}")
                self._guarded(self._act)
                self._guarded(self._rest)
                if self.faults and not keep_going:
                    return
            for last_check in (self.undo_everything, self.reopen, self._check_for_leaks):
                self._guarded(self._close_dialogs)
                self._guarded(last_check)

    def account(self):
        """Each different fault, after the actions that led to it."""
        different = {tuple(fault.splitlines()[-3:]): (place, fault) for place, fault in reversed(self.faults)}
        parts = [
            "\n".join([*self.log[max(0, place - _LINES_SHOWN) : place], fault]) for place, fault in different.values()
        ]
        counts = f"{len(self.log)} actions, {self.freshness.recomputed} results checked, {len(different)} faults"
        missed = ", ".join(place for place in itinerary.places_to_cover() if not self.covered[place])
        return "\n".join([*reversed(parts), f"Seed {self.seed}: {counts}. Not reached: {missed or 'nothing'}."])

    def say(self, kind, what=""):
        panel = self.window.docks.current
        self.kinds[kind] += 1
        self.covered.update(itinerary.places_on_view(self.window, QApplication.activeModalWidget()))
        self.mid_job[kind] += self._is_busy
        self.log.append(f"{self._step} [{panel}{', mid-job' * self._is_busy}] {kind} {what}".strip())
        self._write(self.log[-1])

    def work_a_control(self):
        all_docks = self.window.docks.docks
        docks = [dock for dock in all_docks.values() if dock.isVisible()]
        others = self._other_windows()
        if all_docks[self.window.docks.current] in docks and self.random.random() < 0.7:
            docks = [all_docks[self.window.docks.current]]
        if others and self.random.random() < 0.2:
            self.say("close window", others[0].windowTitle())
            others[0].close()
            return
        # What the status bar and the notices offer depends on the clock.
        timed = [] if self.steady else [self.window.status, self.window.notice]
        controls = hands.controls_in(*docks, *timed, *others)
        if controls := [control for control in controls if not control.accessibleName().startswith("Float")]:
            hands.work(self.random.choice(controls), self.random, self.say)

    def go_to_panel(self, name=None):
        self.click_entry("go to", name or self.random.choice(PANELS[1:]).name)

    def turn_page(self):
        if (tabs := self.panel.page_tabs()) is not None and tabs.isVisible():
            hands.work(tabs, self.random, self.say)

    def go_to_item(self):
        if self.state.items:
            self.click_entry("go to", self.random.choice(list(self.state.items)))

    def use_menu_bar(self, title=None, wanted=""):
        bar = self.window.menu_bar
        entry = self.random.choice([entry for entry in bar.actions() if title in (None, entry.iconText())])
        hands.activate(self.window)
        self.wanted = wanted
        QTest.mouseClick(bar, hands.LEFT, hands.NO_KEY, bar.actionGeometry(entry).center())
        self._serve_popup()

    def search(self):
        self._shortcut("search", "Ctrl+K")
        QApplication.processEvents()
        hands.type_text(self.random.choice(("ex", "re", "fit", "da", "o", "zz")))
        for _ in range(self.random.randrange(6)):
            hands.press_keys("Down", self.window)
        hands.press_keys("Return", self.window)

    def undo(self):
        self._shortcut("undo", "Ctrl+Z", self.project.undo_label)

    def redo(self):
        self._shortcut("redo", "Ctrl+Y", self.project.redo_label)

    def run(self):
        self.press("Run", "Fit to data…")

    def cancel(self):
        self.press("Cancel", place=self.panel if self.steady else self.window)

    def export(self):
        self.press("Export…")

    def add_to_report(self):
        self.press("Add to report")

    def remove_input(self):
        if key := self._input():
            self.click_entry("remove", key)
            hands.press_keys("Delete", self.window)

    def rename_input(self):
        if key := self._input():
            self.click_entry("rename", key)
            self.type_a_name()

    def type_a_name(self):
        hands.press_keys("F2", self.window)
        QApplication.processEvents()
        hands.type_text(hands.some_text(self.random))
        hands.press_keys("Return", self.window)

    def change_input(self):
        if key := self._input(Dataset):
            self.click_entry("change table", key)
            self.use_menu_bar("Data")

    def move_panel(self):
        if (panel := self.panel).isVisible():
            (button,) = (b for b in hands.controls_in(panel.header) if b.accessibleName().startswith("Float"))
            self.wanted = "" if self.covered["floating panel"] else "Float"
            hands.work(button, self.random, lambda _, what: self.say("float, split or close"))

    def reset_layout(self):
        self.use_menu_bar("View", "Reset layout")

    def resize(self):
        self.say("resize", size := self.random.choice([(1280, 720), (1000, 640), (1600, 900)]))
        self.window.resize(*size)

    def save(self):
        self._shortcut("save", "Ctrl+S")

    def replace_project(self):
        if self.random.random() < 0.25:
            self._shortcut("replace project", "Ctrl+N")
        else:
            self._open("replace project", self.random.choice(sorted(self.desk.folder.glob("*.wbench"))))

    def reopen(self):
        self.settle()
        self._close_dialogs()
        self.desk.path = self.desk.folder / "kept.wbench"
        self._shortcut("save and reopen", "Ctrl+Shift+S")
        saved = self.state
        self.settle()
        assert not self.project.modified, f"the project was not saved: {self.window.notice.text}"
        in_file = load_project(self.desk.path, Progress())
        if any(map(loss_of, saved.of_kind(Dataset).values())):
            assert invariants.cells_in(in_file) == invariants.cells_in(saved), "the file has other cells"
            saved = in_file
        invariants.assert_saved_whole(saved, in_file)
        self._shortcut("close project", "Ctrl+N")
        self._open("open", self.desk.folder / "kept.wbench")
        self.settle()
        assert self.project.path is not None, f"the project did not reopen: {self.window.notice.text}"
        assert invariants.work_in(self.state) == invariants.work_in(in_file), "reopening gave another project"
        assert self.state.results.keys() >= saved.results.keys(), "reopening lost results"

    def undo_everything(self):
        self.settle()
        self._close_dialogs()
        self.say("undo everything")
        hands.activate(self.window)
        self.window.navigator.setFocus()
        QApplication.processEvents()
        end, steps = self.state, 0
        while self.project.undo_label is not None:
            # Undo may show a panel whose field has typing of its own to undo first.
            self.window.navigator.setFocus()
            before = self.project.step.version
            hands.press_keys("Ctrl+Z", self.window)
            assert self.project.step.version is not before, f"Ctrl+Z did nothing in {QApplication.focusWidget()}"
            steps += 1
        assert plain(self.state.items) == self._items_at_start, "undoing everything did not restore the items"
        assert invariants.work_in(self.state) == invariants.work_in(self._start), "undoing did not restore the start"
        for _ in range(steps):
            self.window.navigator.setFocus()
            hands.press_keys("Ctrl+Y", self.window)
        assert invariants.work_in(self.state) == invariants.work_in(end), "redoing everything did not restore the end"

    def settle(self):
        """A job that takes long is cancelled, as an impatient user would."""
        jobs = self.window.workspace.jobs
        for _ in range(50):
            if self.steady:
                jobs._threads.release(jobs)
            for job in jobs.running.values():
                job.progress.set_paused(False)
                job.progress.set_watched(False)
            if not self.steady and not wait_for(lambda: not jobs.running, _PATIENCE_SECONDS):
                for key in [key for key in jobs.running if not key.startswith(("save", "open project"))]:
                    self.say("give up on", key)
                    jobs.cancel(key)
            for _ in range(3):
                QApplication.processEvents()
            if not jobs.running:
                return
        raise AssertionError(f"jobs never end: {list(jobs.running)}")

    @property
    def state(self):
        return self.project.state

    @property
    def panel(self):
        return self.window.docks.panel(self.window.docks.current)

    @property
    def _is_busy(self):
        return any(job.title for job in self.window.workspace.jobs.running.values())

    def _other_windows(self):
        own = (self.window, *self.window.docks.docks.values())
        return [other for other in QApplication.topLevelWidgets() if other.isVisible() and other not in own]

    def _begin(self, stack):
        for owner, name, stand_in in (
            (QFileDialog, "getOpenFileNames", self.desk.to_open),
            (QFileDialog, "getSaveFileName", self.desk.to_save),
            (QMessageBox, "exec", lambda box: self.desk.question(box)),
            (QDesktopServices, "openUrl", lambda url: True),
            (sys, "excepthook", lambda kind, error, trace: self._note(error)),
        ):
            stack.enter_context(patch.object(owner, name, stand_in))
        self._states_before = invariants.live_states()
        self.window = window = create_window()
        self.project = window.workspace.project
        stack.callback(self._end)
        if self.steady:
            stack.enter_context(patch("workbench.projects.project._MERGE_SECONDS", float("inf")))
            window.workspace.jobs._threads = HeldThreads(window.workspace.jobs._threads)
            window.files._recovery_timer.setInterval(0)
        # A button's menu may run an event loop of its own, in which only a timer can act.
        self._popups = QTimer(interval=0)
        self._popups.timeout.connect(self._serve_popup)
        self._first_version = None
        self.project.subscribe(self._note_the_start)
        window.resize(1280, 720)
        window.show()
        self._census = self._tour()
        self.freshness.from_fixtures = {result.seconds for result in self._opened.results.values()}

    def _end(self):
        self._popups.stop()
        self._close_dialogs()
        self.window.close_now()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        QApplication.clipboard().clear()

    def _note_the_start(self):
        """Without a step to undo, a page may still pin its inputs; the items must stay as they were opened."""
        if self.project.undo_label is None:
            if self.project.step.version is not self._first_version:
                self._first_version, self._items_at_start = self.project.step.version, plain(self.state.items)
                self._start = self.state
            elif self._was_at_start:
                self._start = self.state
        self._was_at_start = self.project.undo_label is None

    def _tour(self):
        """Opens the first fixture and shows all of it, then counts what exists."""
        self.desk.answer = ("Don't save",)
        self.window.files.open(self.desk.folder / "version-1.wbench")
        self.settle()
        self._opened = self.state
        self.window.docks.reset()
        for entry in reversed(PANELS):
            self.window.show_panel(entry.name)
            for index in range(len(pages_of(self.window, entry.name))):
                self.panel.tabs.setCurrentIndex(index)
            self.settle()
        for menu in self.window.findChildren(QMenu):
            if isValid(menu):
                menu.aboutToShow.emit()
                menu.aboutToHide.emit()
        self.window.show_panel(Random(self.seed).choice(PANELS[1:-1]).name)
        self.settle()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        return invariants.census(self.window)

    def _check_for_leaks(self):
        invariants.assert_no_growth(self._census, self._tour())
        self.window.files.new()
        self.settle()
        invariants.assert_old_projects_are_freed(self._states_before)

    def _act(self):
        self.desk.path = self.desk.answer = None
        self.wanted = ""
        self._popups.start()
        try:
            if (dialog := hands.open_dialog()) is not None:
                self._work_in(dialog)
            elif not self.state.items and self.random.random() < 0.2:
                self.desk.answer = ("Don't save",)
                self._open("replace project", self.random.choice(sorted(self.desk.folder.glob("version-*"))))
            elif self._step >= self._round_length * self._rounds:
                self._rounds += 1
                self._begin_round(self._stops[self._rounds % len(self._stops)])
            else:
                at_rest = _IN_A_NETWORK if self.window.docks.current == "network" else _USUAL
                weights = _MID_JOB if self._is_busy else at_rest
                (name,) = self.random.choices(list(weights), weights.values())
                (getattr(Walk, name, None) or getattr(errands, name))(self)
            QApplication.processEvents()
            self._serve_popup()
        finally:
            self._popups.stop()

    def _begin_round(self, stop):
        self.settle()
        self._close_dialogs()
        for other in self._other_windows():
            other.close()
        if stop.example is not None:
            self._open_example(stop.example)
        self.go_to_panel(stop.panel)
        if stop.page:
            self.say("turn to", stop.page)
            tabs = self.panel.page_tabs()
            tabs.setCurrentIndex([tabs.tabText(index) for index in range(tabs.count())].index(stop.page))

    def _open_example(self, example):
        """Examples pile up in a project, so it is checked and closed after a few."""
        self._examples += 1
        if self._examples % _EXAMPLES_IN_A_PROJECT == 0:
            self._guarded(self.undo_everything)
            self._guarded(self.reopen)
            self.desk.answer = ("Don't save",)
            self._shortcut("replace project", "Ctrl+N")
        self.say("example", example.title)
        self.window.open_example(example)
        self.settle()

    def _rest(self):
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if self._is_busy and self.random.random() < 0.45:
            if not self.steady:
                wait_for(lambda: False, self.random.choice((0, 0, 0.01, 0.06)))
            return
        self.settle()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if not self.window.workspace.jobs.running:
            self.freshness.check(self.window)
            if self._step % 10 == 0:
                invariants.assert_nothing_left_running(self.window)

    def _work_in(self, dialog):
        chance, confirm = self.random.random(), getattr(dialog, "confirm", None)
        if chance < 0.4 and confirm is not None and confirm.isEnabled():
            hands.work(confirm, self.random, lambda _, what: self.say("confirm", dialog.windowTitle()))
        elif chance > 0.85 or not (controls := hands.controls_in(dialog)):
            self.say("cancel", dialog.windowTitle())
            hands.activate(dialog)
            hands.press_keys("Escape", dialog)
        else:
            hands.work(self.random.choice(controls), self.random, self.say)

    def _close_dialogs(self):
        while (window := hands.open_dialog()) is not None:
            window.close()

    def _serve_popup(self):
        if isinstance(popup := QApplication.activePopupWidget(), QMenu):
            hands.pick_from_menu(popup, self.random, self.say, self.wanted)

    def _shortcut(self, kind, keys, what=""):
        self.say(kind, what or "")
        hands.activate(self.window)
        hands.press_keys(keys, self.window)

    def _open(self, kind, path):
        self.desk.path = path
        self._shortcut(kind, "Ctrl+O", path.name)
        self.desk.path = None

    def press(self, *texts, place=None):
        controls = hands.controls_in(place or self.window.docks.docks[self.window.docks.current])
        if buttons := [it for it in controls if isinstance(it, QAbstractButton) and hands.caption_of(it) in texts]:
            hands.work(buttons[0], self.random, self.say)
        else:
            self.work_a_control()

    def _input(self, kind=object):
        """An item that the page on view uses, or else any."""
        page, items = getattr(self.panel, "page", None), self.state.of_kind(kind)
        used = [key for key, item in items.items() if page and any(item is it for it in page.items().values())]
        return self.random.choice(used or list(items) or [None])

    def click_entry(self, kind, key):
        navigator = self.window.navigator
        self.say(kind, getattr({**self.state.items, **self.state.kept}.get(key), "name", key))
        hands.activate(self.window)
        if navigator.entry(key).isHidden():
            self.window.menus.panels[key].trigger()
        navigator.scrollToItem(entry := navigator.entry(key))
        QTest.mouseClick(navigator.viewport(), hands.LEFT, hands.NO_KEY, navigator.visualItemRect(entry).center())

    def _guarded(self, action):
        try:
            action()
        except Exception as error:
            self._note(error)

    def _note(self, error):
        if isinstance(error, InputError):
            self.window.notify(str(error), "error")
        else:
            self.faults.append((len(self.log), "".join(traceback.format_exception(error))))
            self._write(f"FAULT {self.faults[-1][1]}")
