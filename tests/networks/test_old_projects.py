"""Networks in projects of format version 1.

The fixture holds a fit that rechose the cut points of "age", from three states to two, and a deterministic node.
"""

from pathlib import Path

import pytest

from tests.projects.editing import Unpacked
from tests.support.network_user import NetworkUser
from workbench.engine.progress import Progress
from workbench.models.networks.definitions.noisy_max import NoisyMax
from workbench.models.networks.definitions.rule import Rule
from workbench.models.networks.findings import InState, Likelihood
from workbench.projects.archive import load_project

RECUT = Path(__file__).parents[1] / "projects" / "fixtures" / "version-1-recut.wbench"


def test_kinds_and_findings_arrive_as_types():
    assert isinstance(load_project(RECUT, Progress()).items["net"].network["lost"].definition, Rule)
    items = load_project(RECUT.with_name("version-1.wbench"), Progress()).items.values()
    diagnosis = next(item for item in items if item.name == "Chest diagnosis")
    assert isinstance(diagnosis.network["Cough"].definition, NoisyMax)
    assert diagnosis.scenario.findings["Smoker"] == InState("yes")
    assert diagnosis.scenario.findings["Cough"] == Likelihood((0.8, 0.2))


def test_a_saved_fit_replays(user):
    user.open(RECUT)
    editor = NetworkUser(user)
    user.window.docks.show_beside("monitor", "network")
    user.settle()
    user.panel("monitor").slider.setFocus()
    user.keys("Home")
    assert editor.belief("age", "below 12") == pytest.approx(0.5)
    user.keys("End")
    assert editor.belief("age", "below 12") == pytest.approx(0.1541, abs=1e-4)


def test_a_node_that_gained_a_parent_after_its_fit_opens(tmp_path):
    """It was saved without cases, but with the counts of those seen whole still in their old shape."""
    project = Unpacked(RECUT)
    age, saved, _ = (node["fields"] for node in project.keep_only("Ship")["network"]["fields"]["nodes"])
    saved.update(cases=None, seen=age["seen"])
    opened = load_project(project.saved(tmp_path / "ship.wbench"), Progress())
    assert opened.items["net"].network["saved"].definition.seen is None
