"""What must hold whenever the window is at rest."""

import gc
import threading
from collections import Counter
from collections.abc import Mapping
from dataclasses import fields

import numpy as np
from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication, QDialog

from tests.support.plain import plain
from workbench.analyses.inputs import revisions
from workbench.analyses.networks.evidence import evidence_options
from workbench.analyses.networks.infer import INFER, InferSettings, NetworkInputs
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.networks.document import NetworkDocument
from workbench.models.revision import Excerpt
from workbench.models.tables.dataset import Dataset
from workbench.projects.state import ProjectState
from workbench.ui.widgets.analysis_page import AnalysisPage
from workbench.ui.widgets.result_view import ResultView

_MOST_NEW_OF_A_KIND = 60
_MOST_TICKING = 4
_LASTING_THREADS = ("Main", "job", "kernel", "arc routes_0")
_MOST_OLD_STATES = 10
_DOCK_SEPARATOR = "qt_qmainwindow_extended_splitter"
"""Qt makes one whenever a side area comes back, and holds on to the old ones, so they cannot be deleted."""


def cells_in(state):
    return {key: (table.revision, plain(table.columns)) for key, table in state.of_kind(Dataset).items()}


def work_in(state):
    """The user's work: all but what is on view and the results, which a live page may recompute."""
    return {
        part.name: plain(getattr(state, part.name)) for part in fields(state) if part.name not in ("view", "results")
    }


def assert_saved_whole(state, in_file):
    """All but the cells that a model holds of a table which has since changed, which are left out on purpose."""
    revisions = {item.revision for item in state.items.values()}
    for place, held, read in _differences(plain(state), plain(in_file), "project"):
        is_excerpt = isinstance(held, tuple) and isinstance(held[0], type) and issubclass(held[0], Excerpt)
        is_left_out = is_excerpt and read is None and held[1]["table_revision"] not in revisions
        assert is_left_out, f"the file differs at {place}: {held!r:.300} came back as {read!r:.300}"


def _differences(one, other, place):
    if one == other:
        return
    if isinstance(one, dict) and isinstance(other, dict) and one.keys() == other.keys():
        for name in one:
            yield from _differences(one[name], other[name], f"{place}.{name}")
    elif isinstance(one, list | tuple) and type(one) is type(other) and len(one) == len(other):
        for index, parts in enumerate(zip(one, other, strict=True)):
            yield from _differences(*parts, f"{place}[{index}]")
    else:
        yield place, one, other


def _numbers(value):
    """Names are left out, since renaming an input leaves a result current. So are timings."""
    if isinstance(value, Mapping):
        value = [item for key, item in value.items() if "second" not in str(key)]
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [number for item in value for number in _numbers(item)]
    return [float(value)] if isinstance(value, int | float | np.number) else []


def _assert_same(shown, fresh, where):
    first, second = _numbers(shown.values), _numbers(fresh.values)
    same = len(first) == len(second) and np.allclose(first, second, rtol=1e-6, atol=1e-9, equal_nan=True)
    assert same, f"stale result in {where}: it shows “{shown.headline}”, and a new run gives “{fresh.headline}”"


class Freshness:
    """Computes again whatever is presented as current."""

    def __init__(self):
        self.recomputed, self._checked, self.from_fixtures = 0, {}, set()

    def check(self, window):
        for page in window.findChildren(AnalysisPage):
            if page.isVisible() and page.view.isVisible() and page.view.result is not None and page.previewed is None:
                self._check_page(page)
        state = window.workspace.state
        if window.docks.docks["network"].isVisible() and (shown := state.shown("network", NetworkDocument)):
            self._check_beliefs(window.docks.panel("network"), shown[1])
        if window.docks.docks["data"].isVisible() and (shown := state.shown("data", Dataset)):
            model = window.docks.panel("data").table.model()
            assert model.columnCount() == len(shown[1].columns), "stale result in data: another table's columns"

    def _is_new(self, where, request):
        known, self._checked[where] = self._checked.get(where), request
        self.recomputed += known != request
        return known != request

    def _check_page(self, page):
        if page.view._veil.isVisible():
            assert not page.is_current(), f"{page.key} dims a result that is current"
            return
        if not (shown := page.view.result).headline or (page.view.notice.text and not page.is_current()):
            return
        try:
            inputs, settings = page.inputs(), page.settings()
        except (InputError, LookupError) as error:
            raise AssertionError(f"stale result in {page.key}: it shows one although {error!r}") from None
        stopped = (shown.history and shown.history.stopped) or "stopped" in " ".join(shown.warnings).lower()
        models = [getattr(model, "revision", None) for model in (vars(inputs) if inputs else {}).values()]
        # A fixture's result comes from an earlier release, whose methods may have differed.
        if shown.seconds in self.from_fixtures:
            asked = (revisions(inputs), settings)
            assert (shown.inputs, type(settings).parse(shown.settings)) == asked, f"stale result in {page.key}"
        elif not stopped and self._is_new(page.key, (shown, settings, models)):
            _assert_same(shown, page.analysis(inputs, settings, Progress()), page.key)

    def _check_beliefs(self, panel, document):
        shown = panel.beliefs.result
        if shown is None or panel.beliefs.stale or panel._preview() is not None:
            return
        if self._is_new("network", (shown, document)):
            settings = InferSettings.parse(evidence_options(document.scenario))
            _assert_same(shown, INFER(NetworkInputs(document.network), settings, Progress()), "network")


def assert_nothing_left_running(window):
    strays = [thread.name for thread in threading.enumerate() if not thread.name.startswith(_LASTING_THREADS)]
    assert not strays, f"leaked threads: {strays}"
    ticking = [timer for timer in window.findChildren(QTimer) if timer.isActive() and not timer.isSingleShot()]
    assert len(ticking) <= _MOST_TICKING, f"leaked timers of {[type(timer.parent()).__name__ for timer in ticking]}"
    closed = Counter(type(w).__name__ for w in QApplication.allWidgets() if isinstance(w, QDialog) and w.isHidden())
    assert max(closed.values(), default=0) <= 1, f"leaked dialogs: {closed}"


def census(window):
    """Qt objects by their kind and their parent's."""
    gc.collect()
    everything = {*QApplication.allWidgets(), *window.findChildren(QObject)}
    everything = {thing for thing in everything if QObject.objectName(thing) != _DOCK_SEPARATOR}
    # A view keeps the plots that its last result did not need, for its next.
    for view in window.findChildren(ResultView):
        for spare in view.plots[len(view.result.figures) if view.result else 0 :]:
            # pyqtgraph gives each a menu that has no parent.
            for part in (spare, spare.area.ctrlMenu):
                everything -= {part, *part.findChildren(QObject)}
    return Counter(f"{type(thing).__name__} in {type(QObject.parent(thing)).__name__}" for thing in everything)


def assert_no_growth(before, after):
    grown = {kind: count for kind, count in (after - before).items() if count > max(_MOST_NEW_OF_A_KIND, before[kind])}
    assert not grown, f"leaked objects: {grown}"


def live_states():
    gc.collect()
    return sum(type(thing) is ProjectState for thing in gc.get_objects())


def assert_old_projects_are_freed(states_before):
    """Call on an empty project. A few panels may still hold the last state that they showed."""
    assert (kept := live_states() - states_before) <= _MOST_OLD_STATES, f"leaked memory: {kept} states of old projects"
