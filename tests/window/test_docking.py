import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from tests.support.cramped import cramped
from workbench.features.catalogue import PANELS
from workbench.models.figures.figure import Axis, Figure
from workbench.ui.jobs import Job
from workbench.ui.widgets.foldable import Foldable
from workbench.ui.widgets.panel import USABLE_WIDTH
from workbench.ui.widgets.plot import Plot

FULL_PROJECT = "tests/projects/fixtures/version-1.wbench"


def narrow(user, name):
    """Leaves the panel exactly the width at which it must be usable."""
    user.window.setMinimumWidth(USABLE_WIDTH)
    user.window.resize(USABLE_WIDTH + 50, 720)
    panel = user.window.docks.show(name)
    user.wait_until(lambda: panel.width() == USABLE_WIDTH, 10)
    return panel


def from_its_menu(user, name, entry):
    buttons = user.panel(name).header.findChildren(type(user.panel("monitor").pause_button))
    menu = next(button.menu() for button in buttons if button.accessibleName().startswith("Float"))
    next(action for action in menu.actions() if action.text().startswith(entry)).trigger()
    QApplication.processEvents()


def widths(user, *names):
    return [user.panel(name).width() * user.panel(name).isVisible() for name in names]


def test_every_tab_of_every_panel_is_usable_at_480_pixels(user, pytestconfig):
    user.open(pytestconfig.rootpath / FULL_PROJECT)
    user.window.docks.close("monitor")
    found = {}
    for entry in (entry for entry in PANELS if not entry.at_side):
        panel, dock = narrow(user, entry.name), user.window.docks.docks[entry.name]
        for index in range(tabs.count() if (tabs := panel.page_tabs()) else 1):
            if tabs:
                tabs.setCurrentIndex(index)
            user.settle()
            found[entry.name, index] = cramped(dock)
            if page := getattr(panel, "page", None):
                was_folded = page.foldable.is_folded
                page.foldable.set_folded(False)
                user.settle()
                found[entry.name, index] += cramped(dock)
                page.foldable.set_folded(was_folded)
                assert page.result_side.width() >= USABLE_WIDTH - 20
    assert {place: controls for place, controls in found.items() if controls} == {}
    assert user.window.width() == USABLE_WIDTH + 50


@pytest.mark.parametrize("example", ["Project risk", "Oil wildcatter", "Pump wear", "Diagnose a breathless patient"])
def test_what_only_some_networks_show_is_usable_at_480_pixels(user, example):
    user.open_example(example)
    user.window.docks.close("monitor")
    dock = narrow(user, user.window.docks.current).parentWidget()
    user.settle()
    user.wait_until(lambda: not cramped(dock), 10)
    for folded in dock.findChildren(Foldable):
        if folded.handle.isVisible():
            user.click(folded.handle)
            user.wait_until(lambda: not cramped(dock), 10)


def test_a_large_network_gives_a_narrow_panel_to_its_drawing(user, file):
    nodes = (
        f"variable n{at} {{ type discrete [2] {{a, b}}; }} probability (n{at}) {{ table 0.5, 0.5; }}"
        for at in range(30)
    )
    user.open(file("\n".join(["network many {}", *nodes]), "many.bif"))
    panel = user.panel("network")
    assert panel.side_bar.isVisible()
    narrow(user, "network")
    user.wait_until(lambda: panel.canvas.width() >= USABLE_WIDTH - 20, 10)
    user.keys("Ctrl+B")
    user.wait_until(lambda: panel.side_bar.isVisible() and not cramped(panel.parentWidget()), 10)


def test_a_narrow_panel_lists_its_tabs_and_opens_its_options_over_the_result(user):
    panel = narrow(user, "bounds")
    user.click(panel.tabs)
    user.click_entry(panel.tabs.tabText(2))
    assert panel.page is panel.pages[2]
    user.settle()
    assert not panel.page.sidebar.isVisible()
    user.click(panel.page.foldable.handle)
    assert panel.page.sidebar.isVisible() and panel.page.result_side.width() == 460
    user.click(panel.page.foldable.handle)
    user.window.resize(1280, 720)
    user.wait_until(lambda: panel.page.sidebar.isVisible() and not panel.tabs.is_list, 10)
    user.wait_until(lambda: panel.page.result_side.x() > panel.page.sidebar.width(), 10)


@pytest.mark.parametrize("size", [(1366, 728), (1440, 860)])
def test_two_panels_and_the_monitor_fit_side_by_side(user, size):
    user.window.resize(*size)
    user.open_example("Candy from unlabelled bags")
    user.go_to("data")
    from_its_menu(user, "data", "Split off")
    user.wait_until(lambda: min(widths(user, "network", "data")) >= USABLE_WIDTH and widths(user, "monitor")[0], 10)
    user.go_to("bounds")
    from_its_menu(user, "bounds", "Split off")
    user.wait_until(lambda: min(widths(user, "network", "bounds")) >= USABLE_WIDTH, 10)
    assert user.window.size().toTuple() == size and not user.panel("data").isVisible()
    user.panel("network").canvas.setFocus()
    assert user.window.docks.current == "network"
    user.menu("View", "Reset layout")
    user.wait_until(lambda: widths(user, "network")[0] > 900 and 0 < widths(user, "monitor")[0] < 340, 10)


def test_a_floated_monitor_has_a_frame_and_comes_back_to_its_place(user):
    user.open_example("Candy from unlabelled bags")
    from_its_menu(user, "monitor", "Float")
    user.leave()
    user.start()
    dock = user.window.docks.docks["monitor"]
    user.go_to("monitor")
    user.wait_until(lambda: dock.isFloating() and not dock.windowFlags() & Qt.WindowType.FramelessWindowHint, 10)
    from_its_menu(user, "monitor", "Float")
    user.wait_until(lambda: not dock.isWindow() and dock.geometry().right() == 1279 and dock.width() == 310, 10)


def test_the_monitor_stays_closed_until_it_is_asked_for(user):
    user.open_example("Candy from unlabelled bags")
    user.press_button("Close the EM monitor")
    user.leave()
    user.start()
    user.open_example("Candy from unlabelled bags")
    assert not user.panel("monitor").isVisible()
    assert user.state.results[user.state.view["monitor"]].headline in user.window.notice.text
    user.press_button("Show the EM monitor")
    assert user.panel("monitor").isVisible()


def test_the_monitor_opens_for_a_slow_fit_and_not_for_a_quick_one(user):
    user.go_to("regression")
    user.workspace.monitored = Job("quick", "", lambda progress: None, lambda _: None)
    user.workspace.fit_began.emit("regression")
    user.workspace.fit_ended.emit("regression", "quick")
    assert not user.panel("monitor").isVisible()
    release = threading.Event()
    user.workspace.monitored = user.workspace.jobs.start(Job("slow", "", lambda _: release.wait(60), lambda _: None))
    user.workspace.fit_began.emit("regression")
    user.wait_until(user.panel("monitor").isVisible, 20)
    release.set()


@pytest.mark.parametrize("size", [(900, 420), (400, 600)])
def test_a_plot_of_one_share_against_another_is_square(user, size):
    plot, share = Plot(user.workspace), Axis("Share", limits=(0, 1))
    plot.setParent(user.window)
    plot.resize(*size)
    plot.show()
    plot.show_figure(Figure("ROC", share, share, equal_axes=True))
    user.wait_until(lambda: abs(plot.area.vb.width() - plot.area.vb.height()) < 2 and plot.area.vb.width() > 280, 10)


def test_options_left_open_over_a_narrow_page_are_closed_on_coming_back(user):
    user.open_example("Solvent in well water")
    user.window.docks.close("monitor")
    options = narrow(user, "regression").page.foldable
    user.click(options.handle)
    assert not options.is_folded
    user.go_to("data")
    user.go_to("regression")
    assert options.is_folded


def test_a_wide_table_takes_no_room_from_the_columns_beside_it(user):
    user.open_example("Tidy a messy table")
    foldables = [each for each in user.go_to("data").findChildren(Foldable) if not each.is_folded]
    assert [each.width() for each in foldables] == [each.sizeHint().width() for each in foldables] != []
