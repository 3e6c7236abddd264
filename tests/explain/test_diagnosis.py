"""Diagnose and Drivers, against the whole joint distribution and by real clicks."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench as wb
from tests.explain.test_panels import turn_to
from tests.support.network_user import NetworkUser
from tests.support.random_networks import joint, marginal, random_network
from tests.support.scripts import held
from workbench.analyses.explain.diagnose import read_cost
from workbench.api.things import item_from
from workbench.examples.networks import faults_and_tests
from workbench.models.networks.diagnostic_parts import Fault, Observable
from workbench.models.networks.document import NetworkDocument

LIVER = {"jaundice": "present", "ascites": "present", "spiders": "present", "spleen": "present", "itching": "present"}


def case_of(seed):
    """A network, one finding that is possible, and the joint distribution before and after it."""
    network = random_network(seed, states=(2, 2, 3))
    before = joint(network)
    state = int(marginal(before, [0]).argmax())
    after = np.zeros(before.shape)
    after[state] = before[state]
    return network, {network.names[0]: network.nodes[0].states[state]}, before, after


def information(distribution, one, other):
    both = marginal(distribution, [one, other])
    apart = np.outer(both.sum(axis=1), both.sum(axis=0))
    return (both[both > 0] * np.log(both[both > 0] / apart[both > 0])).sum()


@given(st.integers(0, 10_000))
def test_faults_and_tests_match_the_joint_distribution(seed):
    network, evidence, before, after = case_of(seed)
    names = network.names
    costs = {names[3]: "4", names[4]: "0.5"}
    faults = [f"{names[1]}=s1", f"{names[2]}=s0"]
    found = wb.run("diagnose", network=held(network), evidence=evidence, faults=faults, costs=costs).values
    for fault in found["faults"]:
        at, state = network.index[fault["node"]], int(fault["state"][1:])
        assert fault["probability"] == pytest.approx(marginal(after, [at])[state], abs=1e-10)
        assert fault["prior"] == pytest.approx(marginal(before, [at])[state], abs=1e-10)
    assert [each["probability"] for each in found["faults"]] == sorted(f["probability"] for f in found["faults"])[::-1]
    assert {test["node"] for test in found["tests"]} == set(names[3:])
    for test in found["tests"]:
        at = network.index[test["node"]]
        assert test["information"] == pytest.approx(information(after, 1, at) + information(after, 2, at), abs=1e-9)
        assert test["cost"] == float(costs.get(test["node"], 1))
    worth = [test["information"] / test["cost"] for test in found["tests"]]
    assert worth == sorted(worth, reverse=True)


@given(st.integers(0, 10_000))
def test_drivers_match_the_joint_distribution(seed):
    network, evidence, _, after = case_of(seed)
    found = wb.run("drivers", network=held(network), evidence=evidence, target=network.names[1], state="s0").values
    listed = {each["node"]: each for each in found["drivers"]}
    for at in range(2, 6):
        both = marginal(after, [at, 1])
        possible = both[both.sum(axis=1) > 1e-12]
        chances = possible[:, 0] / possible.sum(axis=1)
        driver = listed.get(network.names[at], {"lowest": found["now"], "highest": found["now"]})
        assert (driver["lowest"], driver["highest"]) == pytest.approx((chances.min(), chances.max()), abs=1e-8)


def test_drivers_lead_with_a_cause_though_a_sign_tells_more():
    (document,) = faults_and_tests().items.values()
    result = wb.run("drivers", network=held(document.network), target="Lung cancer", state="yes")
    assert result.headline.startswith("“Smoker” is the cause")
    assert "up to 10.0% when it is yes, and down to 1.0% when it is no" in result.headline


def test_hepar_points_to_cirrhosis_and_advises_no_disease(reference, command):
    (path,) = reference.rglob("hepar2_genie.xdsl")
    findings = [word for name, state in LIVER.items() for word in ("--evidence", f"{name}={state}")]
    found = command.json("diagnose", path, *findings)
    assert "Cirrhosis" in [fault["node"] for fault in found["faults"][:2]]
    assert not {test["node"] for test in found["tests"]} & {*(fault["node"] for fault in found["faults"]), *LIVER}
    advice = wb.run("next observation", network=wb.network(path), evidence=LIVER, target="Cirrhosis")
    assert "fibrosis" not in advice.headline.casefold()


@pytest.mark.parametrize("suffix", ["xdsl", "net", "bif", "dne"])
def test_faults_and_costs_survive_a_file(tmp_path, suffix):
    (document,) = faults_and_tests().items.values()
    wb.save(held(document.network), tmp_path / f"chest.{suffix}")
    reopened = item_from(wb.network(tmp_path / f"chest.{suffix}")).network
    assert [reopened[node.name].diagnostic for node in document.network.nodes] == [
        node.diagnostic for node in document.network.nodes
    ]


def test_refusals_name_the_way_out(tmp_path, command):
    (document,) = faults_and_tests().items.values()
    plain = document.network.with_nodes(replace(node, diagnostic=None) for node in document.network.nodes)
    path = tmp_path / "chest.xdsl"
    wb.save(held(plain), path)
    assert "--faults" in command.refusal("diagnose", path)
    assert "both a fault and a test" in command.refusal("diagnose", path, "--faults", "Smoker", "--tests", "Smoker")
    assert "0 or more" in command.refusal("diagnose", path, "--faults", "Bronchitis", "--cost", "Smoker=-1")
    assert "Bronchitis = yes" in command.text("diagnose", path, "--faults", "Bronchitis")


def test_a_click_enters_a_result_and_both_lists_follow(user, tmp_path):
    user.open_example("Diagnose a breathless patient")
    page = user.panel("explain").page
    before = page.faults.rows
    assert before[0].key == "Bronchitis"
    place = [row.key for row in page.tests.rows].index("Abnormal X-ray")
    user.click(page.tests.viewport(), dict(page.tests.answer_boxes(place))["yes"].center())
    user.settle()
    assert "Abnormal X-ray" not in [row.key for row in page.tests.rows]
    assert next(row.length for row in page.faults.rows if row.key == "Lung cancer") == pytest.approx(0.6213, abs=1e-4)
    first = page.tests.rows[0].key
    user.keys("2")
    user.settle()
    assert page.result.settings["evidence"][first] == "no"
    for _ in range(2):
        user.menu("Edit", "Undo")
    user.settle()
    assert page.faults.rows == before

    user.tick(page.marked.widget, "Tuberculosis")
    user.settle()
    user.save_and_reopen(tmp_path / "chest.wbench")
    page = turn_to(user, user.go_to("explain"), "Diagnose")
    assert {row.key for row in page.faults.rows} == {"Bronchitis", "Lung cancer"}


def test_faults_and_tests_are_marked_on_the_canvas(user, tmp_path):
    drawing = NetworkUser.on_wet_grass(user, tmp_path)
    for name, part in (("Sprinkler", "A fault: something that may be wrong"), ("Rain", "A test: something to observe")):
        drawing.select(name)
        user.keys("M")
        dialog = user.dialog()
        user.choose(dialog.part, part)
        if dialog.cost.isVisible():
            user.fill(dialog.cost, "cheap")
            user.click(dialog.confirm)
            assert "not a cost" in dialog.notice.text
            user.fill(dialog.cost, "2.5")
        user.click(dialog.confirm)
        user.activate(user.window)
    (document,) = user.state.of_kind(NetworkDocument).values()
    assert (document.network["Sprinkler"].diagnostic, document.network["Rain"].diagnostic) == (
        Fault((0,)),
        Observable(2.5),
    )
    user.menu("Network", "Diagnose")
    user.settle()
    assert [row.key for row in user.panel("explain").page.tests.rows] == ["Rain"]


def test_a_cost_may_be_typed_as_money():
    assert read_cost("$1,200").cost == 1200
