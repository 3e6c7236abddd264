"""Diagrams against published answers, exhaustive search and closed forms."""

import json
from dataclasses import replace

import numpy as np
import pytest

from tests.decisions.diagrams import Exhaustive, decide, decision, machine, pigs, random_diagram, utility
from tests.support.nodes import chance_node, table_of
from tests.support.random_networks import infer
from workbench.analyses.networks.fit import FIT, FitInputs, FitSettings
from workbench.engine.decisions import outcomes, solving
from workbench.engine.decisions.rules import rules
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.examples.decisions import wildcatter
from workbench.models.decisions.nodes import is_decision, is_utility, with_memory
from workbench.models.networks.network import Network
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset

OIL = wildcatter().network


def close(value):
    return pytest.approx(value, rel=1e-8, abs=1e-8)


def test_every_reference_answer(reference, command):
    folder = reference / "decisions"
    for name, entry in json.loads((folder / "answers.json").read_text())["files"].items():
        for case in entry["cases"]:
            found = command.json("decide", folder / name, *case["arguments"])
            assert found["order"] == entry["order"] and found["exact"], name
            for key, expected in case["expected"].items():
                assert found[key] == (expected if key == "decision" else close(expected)), (name, case["arguments"])


@pytest.mark.parametrize(
    ("make", "memory", "expected"),
    [
        (lambda: pigs(4), "limited", 702.56347),
        (lambda: pigs(6), "limited", 673.7076003),
        (lambda: pigs(8), "full", 663.277759664),
        (lambda: machine(6, 20), "full", 448.242684949405),
        (lambda: machine(1000, 20), "limited", 86675.42006458431),
        (lambda: machine(1000, 20), "full", 86675.42006458431),
    ],
)
def test_long_diagrams(make, memory, expected):
    values = decide(make(), memory=memory).values
    assert values["exact"] and values["expected_utility"] == close(expected)


@pytest.mark.parametrize("memory", ["full", "limited"])
def test_random_diagrams_match_exhaustive_search(memory):
    checked = 0
    for seed in range(120):
        random = np.random.default_rng(seed)
        network = with_memory(random_diagram(random), memory)
        seen = [network.nodes[at] for at in random.permutation(5)[: seed % 3]]
        evidence = {node.name: node.states[0] for node in seen}
        search = Exhaustive(network, evidence)
        try:
            values = decide(network, evidence=evidence, all_information=True, outcomes=True).values
        except InputError as error:
            assert (
                "still open" in str(error)
                or ("Impossible" in str(error) and not search.weight.any())
                or search.limited() == -np.inf
            )
            continue

        def best(evidence, told=(), network=network, order=values["order"]):
            search = Exhaustive(network, evidence, told)
            return search.full(order) if memory == "full" else search.limited()

        value = values["expected_utility"]
        assert values["exact"] and value == close(best(evidence)), seed
        for option, worth in values["options"].items():
            assert (-np.inf if worth is None else worth) == close(best({**evidence, values["decision"]: option})), seed
        for name, gain in list(values["information_value"].items())[: len(search.open) < 3]:
            assert value + gain == close(best(evidence, [name])), seed
        weight = search.following(values["policies"])
        assert search.expected(weight) == close(value), seed
        for row in (row for rows in values["policies"].values() for row in rows if row["probability"]):
            here = weight * search.meets(row["given"])
            assert (row["probability"], row["options"][row["choose"]]) == close((here.sum(), search.expected(here)))
        chances = {total: weight[search.total == total].sum() for total in search.total[weight > 0]}
        assert {row["utility"]: row["probability"] for row in values["outcomes"]} == close(chances), seed
        checked += 1
    assert checked > 60


def test_limited_memory_escapes_local_optima():
    for seed in range(25):
        network = pigs(3, np.random.default_rng(seed))
        assert decide(network, memory="limited").values["expected_utility"] == close(Exhaustive(network).limited())


def test_a_search_that_cannot_be_finished_says_so(monkeypatch):
    monkeypatch.setattr(solving, "_MOST_CELLS_SEARCHED", 200_000)
    result = decide(pigs(6), memory="limited")
    assert not result.values["exact"] and result.values["ceiling"] == close(676.9541136)
    assert "A better strategy may exist" in result.warnings[0] and "676.95" in result.warnings[0]


def test_the_policy_names_only_what_matters():
    result = decide(OIL)
    assert result.headline == "For “Test”, choose “yes”. The expected utility is 22.5, against 20 for “no”."
    assert [row[:3] for row in result.tables[1].rows] == [
        ("Test", "always", "yes"),
        ("Drill", "Result = closed or open", "yes"),
        ("Drill", "Result = diffuse", "no"),
    ]
    rows = result.values["policies"]["Drill"]
    assert sum(row["possible"] for row in rows) == 4
    untested = next(row for row in rows if row["given"] == {"Test": "no", "Result": "none"})
    assert untested["probability"] == 0 and untested["options"] == close({"yes": 20, "no": 0})


def test_rules_cover_each_possible_situation_once_with_a_best_option():
    random = np.random.default_rng(0)
    for _ in range(100):
        shape = tuple(random.integers(2, 4, random.integers(1, 4)))
        utilities = random.integers(3, size=(3, *shape))
        are_best, possible = utilities == utilities.max(axis=0), random.random(shape) < 0.7
        found = rules(are_best, possible)
        for cell in map(tuple, np.argwhere(possible)):
            (choice,) = (choice for when, choice in found if all(cell[axis] in when[axis] for axis in when))
            assert are_best[choice][cell]


def test_flip_points_match_their_closed_forms():
    rain = chance_node("Rain", ("yes", "no"), (), [0.3, 0.7])
    nodes = (rain, decision("Coat", ("on", "off")), utility("Joy", ["Rain", "Coat"], [[70, 0], [20, 100]]))
    points = decide(Network("walk", nodes), all_flips=True).values["flip_points"]
    assert {point["choose"] for point in points} == {"on"}
    assert {point["entry"]: point["at"] for point in points} == pytest.approx(
        {
            "P(Rain = yes)": 80 / 150,
            "Joy if Rain = yes, Coat = on": 56 / 0.3,
            "Joy if Rain = yes, Coat = off": -35 / 0.3,
            "Joy if Rain = no, Coat = on": 70,
            "Joy if Rain = no, Coat = off": 50,
        },
        rel=1e-6,
    )


def test_at_each_flip_point_the_options_tie_after_later_decisions_adapt():
    points = decide(OIL, flips=["Profit"]).values["flip_points"]
    assert len(points) > 5
    profit = OIL["Profit"]
    for point in points:
        drill, oil = (part.split(" = ")[1] for part in point["entry"].split(", "))
        amounts = profit.definition.amounts[..., 0].copy()
        amounts[OIL["Drill"].states.index(drill), OIL["Oil"].states.index(oil)] = point["at"]
        options = decide(OIL.with_nodes([utility("Profit", profit.parent_names, amounts)])).values["options"]
        assert options["yes"] == pytest.approx(options["no"], abs=1e-3)


def test_simulated_outcomes_agree_with_exact_ones(monkeypatch):
    case = {"evidence": {"Test": "yes", "Result": "open"}, "outcomes": True}
    exact = decide(OIL, **case).values["outcomes"]
    monkeypatch.setattr(outcomes, "_MOST_CELLS", 0)
    drawn = decide(OIL, **case)
    assert "simulation" in drawn.detail and not drawn.values["outcomes_exact"]
    assert drawn.values["outcomes"] == [pytest.approx(row, abs=0.01) for row in exact]


def test_beliefs_follow_the_best_strategy():
    values = infer(OIL).values
    assert values["posteriors"]["Drill"]["yes"] == close(0.59)
    assert values["utilities"] == close({"Test cost": -10, "Profit": 32.5})


def test_an_option_can_be_ruled_out_and_a_chance_node_set():
    assert decide(OIL, ruled_out={"Test": "yes"}).values["expected_utility"] == close(20)
    assert decide(OIL, interventions={"Oil": "wet"}).values["options"] == close({"yes": 40, "no": 50})


@pytest.mark.parametrize(
    ("options", "refusal"),
    [
        ({"evidence": {"Result": "open"}}, "Choose an option of “Test” first"),
        ({"information": ["Result"]}, "“Result” cannot be known yet"),
        ({"information": ["Drill"]}, "not a chance node"),
        ({"evidence": {"Profit": "1"}}, "“Profit” is a utility"),
        ({"evidence": {"Test": "no", "Result": "open"}}, "Impossible evidence"),
        ({"likelihoods": {"Test": "0.3,0.7"}}, "takes no likelihood"),
    ],
)
def test_what_cannot_be_asked_is_refused(options, refusal):
    with pytest.raises(InputError, match=refusal):
        decide(OIL, **options)


def test_chance_nodes_are_fitted_through_gaps():
    random = np.random.default_rng(0)
    rows = 6000
    oil = random.choice(3, rows, p=table_of(OIL["Oil"]))
    tested = (random.random(rows) < 0.3).astype(int)
    result = (random.random(rows)[:, None] > table_of(OIL["Result"])[tested, oil].cumsum(axis=1)[:, :-1]).sum(axis=1)
    # Only wells that looked good were sure to be drilled, so complete cases would flatter the field.
    codes = {"Test": tested, "Result": result, "Oil": np.where((result == 2) & (random.random(rows) < 0.7), -1, oil)}
    columns = [Column.of_text(name, [(*OIL[name].states, None)[at] for at in own]) for name, own in codes.items()]
    blank = OIL.with_nodes([replace(OIL["Oil"], definition=OIL["Oil"].definition.uniform(3))])
    fitted = FIT(FitInputs(blank, Dataset("wells", tuple(columns))), FitSettings(), Progress()).outputs.network
    assert table_of(fitted["Oil"]) == pytest.approx([0.5, 0.3, 0.2], abs=0.02)
    assert all(fitted[node.name] is node for node in OIL.nodes if is_decision(node) or is_utility(node))
    assert decide(fitted).values["expected_utility"] == pytest.approx(22.5, abs=3)
    with pytest.raises(InputError, match="decision “Test”, which the table does not record"):
        FIT(FitInputs(blank, Dataset("wells", tuple(columns[1:]))), FitSettings(), Progress())
