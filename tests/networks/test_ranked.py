from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.stats import truncnorm

from tests.support.network_user import NetworkUser
from workbench.analyses.networks.sample import SAMPLE, SampleInputs, SampleSettings
from workbench.engine.progress import Progress
from workbench.formats.networks import NETWORKS, NetworkFile
from workbench.models.networks import edits
from workbench.models.networks.definitions.ranked import Ranked
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.discrete_form import full_table
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.domains import States
from workbench.models.networks.layout import placed
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node, same_step

GRADES = ("low", "medium", "high")
LEVELS = {"low": 1 / 6, "medium": 1 / 2, "high": 5 / 6, "no": 1 / 4, "yes": 3 / 4}
PARENTS = (Node.uniform("Skill", GRADES), Node.uniform("Tools", ("yes", "no")), Node.uniform("Haste", GRADES[::-1]))


def quality(blend="mean", weights=(3.0, 1.0, -2.0), spread=0.2, states=GRADES):
    definition = Ranked(weights, (False, True, True), states != GRADES, blend, spread)
    child = Node("Quality", States(states), same_step(parent.name for parent in PARENTS), definition)
    return Network("quality", (*PARENTS, child))


def table(network):
    return full_table(network, network["Quality"])


@pytest.mark.parametrize("states", [GRADES, GRADES[::-1]])
@pytest.mark.parametrize("blend", ["mean", "min", "max"])
def test_each_row_is_the_truncated_normal_of_the_manual(blend, states):
    random = np.random.default_rng(5)
    for _ in range(3):
        weights = random.normal(size=3)
        spread = random.uniform(0.03, 0.6)
        rows = table(quality(blend, tuple(weights), spread, states)).reshape(-1, 3)
        shares = np.abs(weights) / np.abs(weights).max()
        for row, given in zip(rows, product(*(parent.states for parent in PARENTS)), strict=True):
            levels = np.array([LEVELS[state] for state in given])
            levels = np.where(weights < 0, 1 - levels, levels)
            centre = {
                "mean": np.average(levels, weights=shares),
                "min": min(1 - shares * (1 - levels)),
                "max": max(shares * levels),
            }[blend]
            below = truncnorm.cdf([0, 1 / 3, 2 / 3, 1], -centre / spread, (1 - centre) / spread, centre, spread)
            assert [row[states.index(grade)] for grade in GRADES] == pytest.approx(np.diff(below), abs=1e-12)


@pytest.mark.parametrize("blend", ["mean", "min", "max"])
def test_edits_keep_the_probabilities(blend):
    network = quality(blend)
    before = table(network)
    backwards = [("c", 2), ("b", 1), ("a", 0)]
    assert table(edits.set_states(network, "Skill", backwards)) == pytest.approx(before[::-1])
    assert table(edits.set_states(network, "Quality", backwards)) == pytest.approx(before[..., ::-1])
    assert table(edits.set_states(network, "Tools", [("no", 0), ("yes", 1)])) == pytest.approx(before)
    wider = edits.add_arcs(edits.add_nodes(network, [Node.uniform("Luck", GRADES)]), [("Luck", "Quality")])
    assert table(wider)[..., 2, :] == pytest.approx(before)
    assert table(edits.remove_nodes(wider, ["Luck"])) == pytest.approx(before)
    assert isinstance(edits.remove_nodes(network, network.names[:3])["Quality"].definition, Table)


def test_the_weights_are_found_again_from_their_table():
    network = quality(spread=0.12)
    found = Ranked.resembling(table(network), network.family(network["Quality"]))
    assert found.weights == pytest.approx([1, 1 / 3, -2 / 3], abs=0.05)


@pytest.mark.parametrize("suffix", ["xdsl", "bif", "net", "dne"])
def test_a_file_holds_the_table_and_gives_the_weights_back(suffix, tmp_path):
    path = tmp_path / f"quality.{suffix}"
    warnings = NETWORKS.write(NetworkFile(NetworkDocument(quality("min"))), path, Progress())
    assert "weights of ranked nodes" in " ".join(warnings)
    assert vars(NETWORKS.read(path, Progress()).document.network["Quality"].definition) == vars(
        quality("min")["Quality"].definition
    )
    path.write_text(path.read_text().replace('"min"', '"max"'))
    reread = NETWORKS.read(path, Progress()).document.network
    assert isinstance(reread["Quality"].definition, Table)
    assert table(reread) == pytest.approx(table(quality("min")))


def test_a_ranked_node_is_typed_fitted_round_and_saved(user, tmp_path):
    blank = edits.set_kind(quality(weights=(0.0, 0.0, 0.0), spread=10.0), "Quality", Table)
    blank = blank.with_nodes([replace(blank["Quality"], definition=Table(np.full((3, 2, 3, 3), 1 / 3)))])
    cases = SAMPLE(SampleInputs(blank), SampleSettings(rows=200), Progress()).outputs.table
    user.workspace.add_item("Add", cases)
    user.workspace.add_item("Add", placed(NetworkDocument(blank)))
    analyst = NetworkUser(user)
    analyst.select("Quality")
    editor = analyst.panel.editor
    editor.kind.setCurrentText("Ranked")
    editor.kind.activated.emit(editor.kind.currentIndex())
    user.click_cell(editor.current.sheet.body, 0, 2)
    for text in ("3", "1", "-2", "0", "0.2"):
        user.type(text)
        user.keys("Return")
        assert ("The spread runs from" in analyst.panel.notice.text) == (text == "0")
    user.choose(editor.current.blend, "Lowest parent")
    effects = [editor.current.sheet.model.text(line, 1) for line in range(3)]
    assert effects == ["high → high", "yes → high", "high → low"]
    expected = table(quality("min"))
    assert editor.current.outcome.cells == pytest.approx(expected.reshape(-1, 3))
    assert analyst.belief("Quality", "high") == pytest.approx(expected[..., 2].mean())
    analyst.fit()
    user.save_and_reopen(tmp_path / "ranked.wbench")
    reopened = NetworkUser(user).network
    assert reopened["Quality"].definition.weights == (3, 1, -2)
    assert reopened["Skill"].definition.cases is not None
