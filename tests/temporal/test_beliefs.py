"""Beliefs over time, against unrolling, closed forms and other programs' answers."""

import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.temporal_networks import beliefs, chain, constant, over_time, random_network
from workbench.engine.temporal import passes
from workbench.errors import InputError
from workbench.models.networks.network import Network
from workbench.models.temporal.form import timings, unrolled


def assert_same(found, expected, names=None):
    for name in names or expected:
        assert found[name] == pytest.approx(expected[name], abs=1e-9), name


@given(st.integers(0, 10**6), st.integers(1, 6))
def test_beliefs_are_those_of_the_unrolled_network(seed, steps):
    random = np.random.default_rng(seed)
    network = random_network(random)
    plain = unrolled(network, steps)
    evidence = {node.name: str(random.choice(node.states)) for node in plain.nodes if random.random() < 0.3}
    weighed = (node for node in plain.nodes if random.random() < 0.15)
    likelihoods = {node.name: ",".join(map(str, random.random(len(node.states)))) for node in weighed}
    expected = beliefs(plain, evidence=evidence, likelihoods=likelihoods)
    found = beliefs(network, steps=steps, evidence=evidence, likelihoods=likelihoods)
    assert found.log_probability == pytest.approx(expected.log_probability, abs=1e-9)
    assert set(found.posteriors) == set(plain.names)
    assert_same(found.posteriors, expected.posteriors)

    filtered = beliefs(network, steps=steps, evidence=evidence, likelihoods=likelihoods, filter=True)
    step = int(random.integers(steps))
    constants = [name for name, timing in zip(network.names, timings(network), strict=True) if timing == "constant"]
    so_far = {*constants, *(f"{name}@{at}" for name in "xyz" for at in range(step + 1))}
    evidence, likelihoods = ({key: of[key] for key in of.keys() & so_far} for of in (evidence, likelihoods))
    then = beliefs(plain, evidence=evidence, likelihoods=likelihoods)
    assert_same(filtered.posteriors, then.posteriors, [f"{name}@{step}" for name in "xyz"])
    assert_same(filtered.posteriors, expected.posteriors, [*"cdfg"])


def test_every_reference_case_is_met_also_from_a_written_file(reference, command, tmp_path, monkeypatch):
    from workbench.engine.progress import Progress
    from workbench.formats.networks import NETWORKS, NetworkFile
    from workbench.models.networks.document import NetworkDocument
    from workbench.models.temporal.slices import folded

    folder = reference / "temporal"
    monkeypatch.chdir(folder)
    for name, answers in json.loads((folder / "answers.json").read_text())["files"].items():
        network = folded(NETWORKS.read(folder / name, Progress()).document.network)
        NETWORKS.write(NetworkFile(NetworkDocument(network)), tmp_path / "again.xdsl", Progress())
        for case in answers["cases"]:
            for path in (name, tmp_path / "again.xdsl"):
                found = command.json("infer", path, *case["arguments"])
                expected = case["expected"]
                assert found["log_probability"] == pytest.approx(expected["log_probability"], rel=1e-9, abs=1e-9)
                assert_same(found["posteriors"], expected["posteriors"])


def test_a_belief_too_small_for_a_float_can_still_come_back():
    sign = over_time("Sign", (["Site"], [[0.9, 0.1], [0.1, 0.9]]))
    network = Network("n", (constant("Site", [0.5, 0.5]), sign))
    evidence = {f"Sign@{step}": "a" if step < 500 else "b" for step in range(1001)}
    found = beliefs(network, evidence=evidence)
    assert found.posteriors["Site"]["b"] == pytest.approx(0.9)
    assert found.log_probability == pytest.approx(500 * math.log(0.09) + math.log(0.5))
    assert beliefs(network, evidence=evidence, filter=True).posteriors["Site"]["b"] == pytest.approx(0.9)


def test_steps_that_are_worked_out_twice_to_save_memory_give_the_same_beliefs(monkeypatch):
    network = random_network(np.random.default_rng(3))
    expected = beliefs(network, evidence={"z@5": "a"})
    monkeypatch.setattr(passes, "_MOST_CELLS_KEPT", 0)
    assert_same(beliefs(network, evidence={"z@5": "a"}).posteriors, expected.posteriors)


def test_a_long_forecast_reaches_the_stationary_distribution():
    found = beliefs(chain(), steps=20_000, evidence={"State@0": "b"})
    assert found.series["State"][[1, -1], 0] == pytest.approx([0.2, 2 / 3])


def test_an_intervention_leaves_the_past_alone():
    found = beliefs(chain(), steps=4, interventions={"State@2": "b"}, filter=True)
    assert found.series["State"][:, 0] == pytest.approx([0.6, 0.62, 0, 0.2])


def test_wide_unchanging_nodes_are_unrolled(monkeypatch):
    monkeypatch.setenv("WORKBENCH_MEMORY_MB", "50")
    causes = [constant(f"c{at}", np.full(6, 1 / 6)) for at in range(10)]
    signs = [over_time(f"s{at}", ([f"c{at}"], np.eye(6))) for at in range(10)]
    found = beliefs(Network("n", (*causes, *signs)), steps=3, evidence={"s4@0": "e"})
    assert found.exact and found.posteriors["s4@2"]["e"] == pytest.approx(1)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"evidence": {"State@x": "a"}}, "names no step"),
        ({"evidence": {"State@7": "a"}, "steps": 3}, "Ask for 8 steps"),
        ({"evidence": {"State@1": "q"}}, "no state “q”"),
        ({"evidence": {"State": "a", "State@1": "b"}}, "“State@1” is observed in two"),
    ],
)
def test_bad_findings_are_named(options, words):
    with pytest.raises(InputError, match=words):
        beliefs(chain(), **options)


def test_impossible_findings_are_narrowed_to_those_that_clash():
    stuck = over_time("State", ((), [0.5, 0.5]), ([("State", 1)], [[0.5, 0.5], [0, 1]]))
    network = chain().with_nodes([stuck])
    evidence = {f"Sign@{step}": "a" for step in range(40)} | {"State@3": "a", "State@20": "b", "State@25": "a"}
    with pytest.raises(InputError, match=r"evidence: State@20 = b and State@25 = a cannot"):
        beliefs(network, evidence=evidence)
