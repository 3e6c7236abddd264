import numpy as np
import pytest

from workbench.engine.progress import Progress
from workbench.examples.structure import commuters, customer_table
from workbench.formats.tables import TABLES
from workbench.models.tables.column import Column


def test_structure_leaves_out_identifiers_and_constants_and_writes_the_network(command, saved, tmp_path):
    extra = Column.of_numbers("customer", np.arange(2000) + 7000), Column.of_numbers("year", np.full(2000, 2020))
    answer = command.json("structure", saved("a", customer_table(2000, 0), *extra), "--out", tmp_path / "a.bif")
    assert {
        "Left out as an identifier: “customer”. To use such a column, tick it under “Also use”, in Advanced.",
        "Left out as constant: “year”.",
    } <= set(answer["warnings"])
    assert answer["optimal"] and ["Outages", "Complained"] in answer["arcs"]
    assert answer["confidence"][answer["arcs"].index(["Outages", "Complained"])] == 1
    assert len(command.json("infer", tmp_path / "a.bif")["posteriors"]) == 10


@pytest.mark.parametrize("search", ["hill-climbing", "exact"])
def test_structure_obeys_its_constraints(command, saved, search):
    rules = (
        "--require",
        "left->Rural",
        "--forbid",
        "Family->Streams TV",
        "--tier",
        "Complained=1",
        "--tier",
        "Outages=2",
    )
    table = saved("a", customer_table(600, 0.05))
    arcs = command.json("structure", table, *rules, "--max-parents", 1, "--search", search, "--resamples", 0)["arcs"]
    assert ["Left", "Rural"] in arcs and ["Family", "Streams TV"] not in arcs and ["Outages", "Complained"] not in arcs
    assert len({child for _, child in arcs}) == len(arcs) > 5


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("structure", "--require", "Left->Rural,Rural->Left"), "form a cycle"),
        (("structure", "--require", "Left->Rural", "--forbid", "Left->Rural"), "is forbidden"),
        (("structure", "--forbid", "Left->Nowhere"), "does not join two of the columns"),
        (("structure", "--tier", "Left=soon"), "a whole number"),
        (("cluster", "--classes", 90), "only 50 rows"),
        (("classify", "--target", "Gone"), "no column “Gone”"),
        (("classify", "--target", "Left", "--positive", "maybe"), "no class “maybe”"),
        (("classify", "--target", "Left", "--model", "network"), "No network is chosen"),
    ],
)
def test_refusals_name_the_cause(command, saved, words, message):
    assert message in command.refusal(words[0], saved("a", customer_table(50, 0)), *words[1:])


def test_review_suggests_the_missing_arc_and_ranks_the_networks(command, saved, tmp_path):
    table, poor, good = saved("a", customer_table(1500, 0)), tmp_path / "poor.bif", tmp_path / "good.bif"
    best = command.json("structure", table, "--out", good, "--resamples", 0)["score"]
    command.json("structure", table, "--out", poor, "--resamples", 0, "--forbid", "Rural->Old line,Old line->Rural")
    answer = command.json("review", poor, table, "--rival", good)
    assert answer["changes"][0][0] == "add" and set(answer["changes"][0][1:3]) == {"Rural", "Old line"}
    assert answer["scores"][1] == pytest.approx(best)
    assert answer["held_out"][1] > answer["held_out"][0] > answer["held_out"][2]


def test_cluster_finds_the_classes_and_reports_their_true_likelihood(command, saved, tmp_path):
    (table,) = commuters().items.values()
    answer = command.json("cluster", saved("a", table), "--out", tmp_path / "out.csv", "--network", tmp_path / "a.bif")
    assert (answer["classes"], answer["converged"]) == (3, True)
    assert answer["weights"] == pytest.approx([0.5, 0.3, 0.2], abs=0.03)
    memberships = TABLES.read(tmp_path / "out.csv", Progress()).column("P(Hidden class: class 1)").numbers()
    assert memberships.mean() == pytest.approx(answer["weights"][0], abs=1e-3)
    one = command.json("cluster", tmp_path / "a.csv", "--classes", 1, "--pseudo-count", 0)
    counts = [np.bincount(column.values[column.values >= 0]) for column in table.columns]
    assert one["log_likelihood"] == pytest.approx(sum(count @ np.log(count / count.sum()) for count in counts))
