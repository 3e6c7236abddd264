import gc

import pytest

from tests.journeys.walk.invariants import assert_saved_whole
from tests.journeys.walk.itinerary import every_panel
from tests.journeys.walk.walk import Walk
from workbench.engine.progress import Progress
from workbench.features.catalogue import PANELS
from workbench.models.tables.dataset import Dataset
from workbench.projects.archive import load_project, save_project
from workbench.ui.shell.window import MainWindow


def test_a_short_walk_finds_no_fault(qapp, tmp_path, monkeypatch):
    # The examples are large, and have tests of their own.
    monkeypatch.setattr(MainWindow, "open_example", lambda window, example: None)
    walk = Walk(2, tmp_path, steady=True)
    try:
        walk.take(8 * len(PANELS), route=every_panel)
    finally:
        gc.collect()
        gc.enable()
    assert not walk.faults, "\n".join([*walk.log, walk.account()])
    assert walk.covered.keys() >= {entry.name for entry in PANELS if not entry.at_side}
    assert walk.mid_job.total() and walk.freshness.recomputed


def test_a_file_may_lack_only_the_fitted_cases_of_a_table_that_is_gone(user, tmp_path):
    user.open_example("Candy from unlabelled bags")
    (table,) = user.state.of_kind(Dataset)
    without_table = user.state.without_item(table)
    save_project(without_table, path := tmp_path / "fit.wbench", Progress())
    in_file = load_project(path, Progress())
    assert_saved_whole(without_table, in_file)
    with pytest.raises(AssertionError, match="cases"):
        assert_saved_whole(*(state.with_item(table, user.state.items[table]) for state in (without_table, in_file)))
