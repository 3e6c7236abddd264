import subprocess
import sys
import threading

import pytest
from PySide6.QtCore import QMimeData, QPoint, QTimer, QUrl
from PySide6.QtWidgets import QApplication

from tests.projects.crashing import crash_with_unsaved_work
from tests.support.network_user import WET_GRASS, NetworkUser
from workbench.features.catalogue import PANELS
from workbench.projects.recovery import abandoned_work
from workbench.ui.jobs import Job
from workbench.ui.theme import colour
from workbench.ui.widgets.foldable import Foldable
from workbench.ui.widgets.tab_order import tab_stops


@pytest.fixture
def editor(user, tmp_path):
    return NetworkUser.on_wet_grass(user, tmp_path)


def names(user):
    return [item.name for item in user.state.items.values()]


@pytest.mark.parametrize("entry", PANELS, ids=lambda entry: entry.name)
def test_every_panel_opens_empty_and_fits_a_small_screen_beside_the_monitor(user, entry):
    user.go_to("monitor")
    assert user.go_to(entry.name).isVisible()
    user.settle()
    assert (user.window.width(), user.window.height()) == (1280, 720)
    assert not user.workspace.project.modified
    for stop in tab_stops(user.window):
        assert stop.accessibleName() or getattr(stop, "text", str)() or stop.parent() is user.window, stop


def test_tab_goes_through_the_window_in_reading_order(user):
    panel = user.go_to("bounds")
    user.settle()
    user.window.navigator.setFocus()
    visited = []
    while not visited or visited[-1] is not user.window.navigator:
        user.keys("Tab")
        visited.append(QApplication.focusWidget())
        assert len(visited) < 60
    fields = [field.control for field in panel.page.form.fields.values() if field.isVisible()]
    plot = panel.page.view.plots[0]
    wanted = [panel.tabs, *sorted(fields, key=lambda field: field.mapTo(panel, QPoint()).y()), plot]
    assert [stop for stop in visited if stop in wanted] == wanted

    plot.setFocus()
    whole = plot.area.vb.viewRect()
    user.keys("+", "Right")
    assert plot.area.vb.viewRect().width() < whole.width() and plot.area.vb.viewRect().center().x() > whole.center().x()


def test_the_monitor_stays_with_the_panel_that_fitted(user):
    user.open_example("Candy from unlabelled bags")
    user.go_to("data")
    assert not user.panel("monitor").isVisible() and user.window.width() == 1280
    user.go_to("network")
    user.window.resize(1400, 800)
    user.wait_until(lambda: user.panel("monitor").isVisible() and user.panel("monitor").width() == 322, 20)
    assert user.panel("network").width() > 800
    for size, width in (((1920, 1080), 442), ((1280, 720), 310)):
        user.window.resize(*size)
        user.wait_until(lambda width=width: user.panel("monitor").width() == width, 5)


def test_the_navigator_folds_for_the_monitor_and_its_entries_stay_in_place(user):
    navigator = user.window.navigator
    unfolded = navigator.width(), navigator.visualItemRect(navigator.entry("stemma")).top()
    user.open_example("Candy from unlabelled bags")
    user.wait_until(lambda: user.panel("network").width() > 900, 20)
    assert navigator.visualItemRect(navigator.entry("stemma")).top() == unfolded[1]
    user.press_button("Close the EM monitor")
    assert navigator.width() == unfolded[0] and not user.panel("monitor").isVisible()


def test_the_keys_run_the_page_on_view_and_add_its_result_to_the_report(user):
    user.open_example("Signals too weak to hear")
    user.keys("Ctrl+1", "Ctrl+8")
    before = user.panel("regression").page.result
    user.keys("Ctrl+Return")
    user.settle()
    assert user.panel("regression").page.result is not before
    user.keys("Ctrl+Shift+R")
    user.settle()
    assert len(user.state.report.blocks) == 1
    narrow = user.panel("regression").page.view.width()
    user.click(user.panel("regression").page.findChild(Foldable).handle)
    user.wait_until(lambda: narrow > 600 and user.panel("regression").page.view.width() > narrow + 250, 5)


def test_undo_returns_to_the_panel_of_the_change(user, editor):
    editor.observe("Rain", "yes")
    user.go_to("bounds")
    user.menu("Edit", "Undo observe")
    assert editor.panel.isVisible() and not editor.document.scenario.observed_states


def test_closing_asks_before_losing_changes(user, editor, tmp_path):
    user.answers = ["Cancel"]
    user.window.close()
    user.settle()
    assert user.window.isVisible()
    user.answers = ["Save"]
    user.will_pick(tmp_path / "kept")
    user.window.close()
    user.wait_until(lambda: not user.window.isVisible())
    assert (tmp_path / "kept.wbench").exists()


def test_a_failed_save_keeps_the_window_and_the_work(user, editor, tmp_path):
    user.answers = ["Save"]
    user.will_pick(tmp_path / "no such folder" / "a.wbench")
    user.window.close()
    user.settle()
    assert "Cannot write" in user.window.notice.text
    assert user.window.isVisible() and user.workspace.project.modified


def test_saving_over_another_windows_changes_asks_first(user, editor, tmp_path):
    user.save_and_reopen(path := tmp_path / "a.wbench")
    path.write_bytes(b"saved elsewhere")
    user.answers = ["Cancel"]
    user.keys("Ctrl+S")
    user.settle()
    assert "has been changed" in user.questions[0]
    assert path.read_bytes() == b"saved elsewhere"


@pytest.mark.parametrize(("name", "cause"), [("a.wbench", "damaged"), ("a.bif", "line 1"), ("a.docx", "not a kind")])
def test_a_bad_file_is_explained_and_costs_nothing(user, editor, tmp_path, name, cause):
    (tmp_path / name).write_text("nonsense")
    user.open(tmp_path / name)
    assert name in user.window.notice.text and cause in user.window.notice.text
    assert names(user) == ["garden"]


def test_a_dropped_file_opens_and_becomes_recent(user, tmp_path):
    (path := tmp_path / "R&D.bif").write_text(WET_GRASS)
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(path)])
    user.drop(user.window, content, QPoint(600, 500))
    user.settle()
    assert user.window.docks.current == "network"
    user.press_button("R&&D.bif", user.go_to("welcome"))
    user.settle()
    assert names(user) == ["R&D", "R&D 2"]


def test_the_navigator_renames_and_removes_with_undo(user, editor):
    user.go_to(editor.panel.editing.key)
    user.keys("F2")
    user.type("Lawn")
    user.keys("Return")
    user.settle()
    assert editor.panel.title.text() == "Lawn"
    user.go_to(editor.panel.editing.key)
    user.keys("Del")
    assert names(user) == []
    user.keys("Ctrl+Z", "Ctrl+Z")
    assert names(user) == ["garden"]


def test_work_is_recovered_from_two_crashed_windows(user):
    for name in ("first", "second"):
        crash_with_unsaved_work(name)
    user.leave()
    user.start()
    user.press_button("Recover")
    user.settle()
    assert names(user) == ["second"] and user.workspace.project.modified
    user.answers = ["Don't save"]
    user.press_button("Recover")
    user.settle()
    assert names(user) == ["first"]
    assert not abandoned_work()


def test_an_unexpected_exception_is_logged_and_shown_and_the_work_survives(user, editor, monkeypatch, caplog):
    monkeypatch.setattr(sys, "excepthook", user.window.report_exception)
    user.workspace.jobs.start(Job("faulty", "Faulty", lambda progress: 1 / 0))
    user.settle()
    assert "ZeroDivisionError" in user.window.notice.text and "Traceback" not in user.window.notice.text
    assert "Traceback" in caplog.text
    editor.observe("Rain", "yes")
    assert editor.belief("Grass", "wet") == pytest.approx(0.876)


def test_an_exception_inside_an_event_handler_does_not_crash(user, editor, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", user.window.report_exception)
    user.go_to("welcome")
    monkeypatch.setattr(editor.panel, "refresh", lambda: 1 / 0)
    QTimer.singleShot(0, user.window.docks.docks["network"].show)
    user.wait_until(lambda: "ZeroDivisionError" in user.window.notice.text, 20)
    monkeypatch.delattr(editor.panel, "refresh")


def test_a_job_shows_in_the_status_bar_and_is_cancelled_there(user):
    ended, landed = threading.Event(), []

    def work(progress):
        try:
            while not ended.wait(0.005):
                progress.report(0.5, "halfway")
        finally:
            ended.set()

    user.workspace.jobs.start(Job("slow", "Slow", work, landed.append))
    status = user.window.status.jobs[0]
    user.wait_until(lambda: status.isVisible() and status.text.text() == "Slow: halfway")
    user.click(status.cancel)
    user.wait_until(ended.is_set)
    user.settle()
    assert not landed and not status.isVisible()


def test_the_newest_request_wins(user):
    release, landed = threading.Event(), []
    user.workspace.jobs.start(Job("same", "", lambda progress: release.wait() and "old", landed.append))
    user.workspace.jobs.start(Job("same", "", lambda progress: "new", landed.append))
    user.settle()
    release.set()
    user.workspace.jobs.close()
    user.settle()
    assert landed == ["new"]


def test_theme_and_layout_are_remembered_and_the_layout_resets(user):
    user.menu("View", "Dark theme")
    user.go_to("network")
    user.window.docks.docks["network"].setFloating(True)
    user.leave()
    user.start()
    assert colour("surface").lightness() < 60
    assert user.window.docks.docks["network"].isFloating() and user.panel("network").isVisible()
    user.menu("View", "Reset layout")
    user.menu("View", "Light theme")
    assert colour("surface").lightness() > 200
    assert not user.window.docks.docks["network"].isFloating()


def test_every_panel_can_be_imported_after_the_window_has_started():
    program = (
        "from workbench.ui.shell.application import QApplication, create_window;"
        "from workbench.features.catalogue import PANELS; from workbench.lazy import resolve;"
        "application = QApplication([]); window = create_window(); [resolve(entry.build) for entry in PANELS]"
    )
    assert subprocess.call([sys.executable, "-c", program]) == 0
