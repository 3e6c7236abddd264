import gc

from tests.journeys.walk.itinerary import every_panel
from tests.journeys.walk.walk import Walk
from workbench.features.catalogue import PANELS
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
