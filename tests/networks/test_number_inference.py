"""Beliefs in networks with number nodes, against enumeration, closed forms and rejection sampling."""

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.stats import lognorm, norm, truncnorm

from tests.support.mixed_networks import enumerated, number_node, random_mixed_network
from tests.support.nodes import chance_node
from tests.support.random_networks import infer
from workbench.analyses.explain.everything import EXPLAIN, ExplainSettings
from workbench.analyses.explain.scenarios import SCENARIOS, ScenarioSettings
from workbench.analyses.networks.infer import NetworkInputs
from workbench.analyses.networks.sample import SAMPLE, SampleInputs, SampleSettings
from workbench.engine.networks.numbers import case
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.networks import edits
from workbench.models.networks.network import Network

COIN = chance_node("Coin", ("heads", "tails"), (), [0.3, 0.7])
CHAIN = Network(
    "chain", (COIN, number_node("X", ["Coin"], [[0, 1], [2, 0.25]]), number_node("Y", ["X"], [1, 0.5, 0.16]))
)


def beliefs(network, **settings):
    return infer(network, **settings).outputs.beliefs


def sampled(network, rows):
    table = SAMPLE(SampleInputs(network), SampleSettings(rows=rows), Progress()).outputs.table
    return {column.name: column.values for column in table.columns}


@pytest.mark.parametrize("seed", range(25))
def test_beliefs_agree_with_enumeration(seed):
    network = random_mixed_network(seed, discrete=seed % 4)
    random = np.random.default_rng(seed)
    states = {node.name: 1 for node in network.nodes if not node.is_number and random.random() < 0.3}
    values = {node.name: random.normal() * 2 for node in network.nodes if node.is_number and random.random() < 0.4}
    evidence = dict.fromkeys(states, "s1") | {name: repr(value) for name, value in values.items()}
    found = beliefs(network, evidence=evidence)
    log_probability, parts, numbers = enumerated(network, states, values)
    assert found.exact and found.log_probability == pytest.approx(log_probability, abs=1e-10)
    for name, posterior in found.posteriors.items():
        assert posterior["s0"] == pytest.approx(sum(weight for own, weight, *_ in parts if own[name] == 0), abs=1e-10)
    weights = np.array([part[1] for part in parts])
    for place, name in enumerate(numbers):
        belief = found.numbers[name]
        if name in values:
            assert (belief.mean, belief.sd, belief.lower_90) == (values[name], 0, values[name])
            continue
        means, variances = np.array([(mean[place], covariance[place, place]) for _, _, mean, covariance in parts]).T
        assert belief.mean == pytest.approx(weights @ means, abs=1e-9)
        assert belief.sd**2 == pytest.approx(weights @ (variances + means**2) - belief.mean**2, abs=1e-8)
        below = weights @ norm.cdf([belief.lower_90, belief.upper_90], means[:, None], np.sqrt(variances)[:, None])
        assert below == pytest.approx([0.05, 0.95], abs=1e-9)
        assert sum(belief.shares) == pytest.approx(0.998, abs=1e-6)


@pytest.mark.parametrize(("text", "lower", "upper"), [("<0.5", -30, 0.5), ("> 2.6", 2.6, 30), ("1..1.5", 1, 1.5)])
def test_a_limit_is_exact_in_the_parents_too(text, lower, upper):
    found = beliefs(CHAIN, evidence={"Y": text})

    def integral(of, until=12):
        def density(x):
            chance = np.diff(norm.cdf([lower, upper], 1 + 0.5 * x, 0.4))[0]
            return of(x) * chance * (0.3 * norm.pdf(x) + 0.7 * norm.pdf(x, 2, 0.5))

        return quad(density, -12, until, points=[-3, -1], epsabs=1e-13)[0]

    total = integral(lambda x: 1)
    belief = found.numbers["X"]
    assert found.exact and not found.is_density and found.log_probability == pytest.approx(np.log(total))
    assert belief.mean == pytest.approx(integral(lambda x: x) / total, abs=1e-8)
    assert belief.sd**2 == pytest.approx(integral(lambda x: (x - belief.mean) ** 2) / total, abs=1e-8)
    assert integral(lambda x: 1, belief.upper_90) / total == pytest.approx(0.95, abs=1e-7)
    assert lower < found.numbers["Y"].lower_90 < found.numbers["Y"].upper_90 < upper


def test_a_limit_far_out_keeps_its_shape():
    belief = beliefs(Network("n", (number_node("X", [], [0, 1]),)), evidence={"X": ">40"}).numbers["X"]
    assert [belief.lower_90, belief.upper_90] == pytest.approx(truncnorm.ppf([0.05, 0.95], 40, np.inf), abs=1e-8)


def test_limits_that_bear_on_each_other_are_close_and_said_to_be_approximate():
    result = infer(CHAIN, evidence={"X": "0 to 2", "Y": "<1.6"})
    cases = sampled(CHAIN, 600_000)
    kept = (cases["X"] > 0) & (cases["X"] < 2) & (cases["Y"] < 1.6)
    assert not result.values["exact"] and "“X” and “Y” bear on each other" in result.warnings[0]
    assert result.values["log_probability"] == pytest.approx(np.log(kept.mean()), abs=0.01)
    for name in "XY":
        expected = [cases[name][kept].mean(), cases[name][kept].std(), *np.quantile(cases[name][kept], [0.05, 0.95])]
        assert list(result.values["numbers"][name].values()) == pytest.approx(expected, abs=0.012)


def test_a_log_scale_answers_in_the_nodes_own_units():
    network = Network("n", (number_node("Size", [], [1, 0.49], True), number_node("Y", ["Size"], [0, 2, 1])))
    size = lognorm(0.7, scale=np.e)
    assert list(beliefs(network).numbers["Size"].as_values().values()) == pytest.approx(
        [size.mean(), size.std(), *size.ppf([0.05, 0.95])]
    )
    found = beliefs(network, evidence={"Size": "3"})
    assert found.log_probability == pytest.approx(size.logpdf(3)) and found.is_density
    assert found.numbers["Y"].mean == pytest.approx(2 * np.log(3))
    below = beliefs(network, evidence={"Size": "-1..2"}).numbers["Size"]
    assert below.mean == pytest.approx(size.expect(lambda x: x, ub=2, conditional=True))
    with pytest.raises(InputError, match="always above 0"):
        infer(network, evidence={"Size": "0"})


def test_a_variance_of_zero_is_exact():
    parts = (number_node("A", [], [1, 4]), number_node("B", [], [0, 1]), number_node("Sum", "AB", [0, 1, 1, 0]))
    network = Network("n", (*parts, COIN, number_node("Fee", ["Coin"], [[0, 0], [0, 1]])))
    assert beliefs(network, evidence={"Sum": "6"}).numbers["A"].mean == pytest.approx(5)
    found = beliefs(network, evidence={"Sum": "0.3", "B": "0.1"})
    assert (found.numbers["A"].mean, found.numbers["A"].sd) == (pytest.approx(0.2), 0)
    assert beliefs(network, evidence={"Sum": "0.3", "B": "0.1", "A": "0.2"}).log_probability == pytest.approx(
        norm.logpdf(0.2, 1, 2) + norm.logpdf(0.1)
    )
    with pytest.raises(InputError, match="Sum = 1, B = 1 and A = 1 cannot hold together"):
        infer(network, evidence={"Sum": "1", "Coin": "heads", "B": "1", "A": "1"})
    found = beliefs(network, evidence={"Fee": "0"})
    assert (found.posteriors["Coin"]["heads"], found.log_probability) == pytest.approx((1, np.log(0.3)))
    assert beliefs(network, evidence={"Fee": ">0.5"}).posteriors["Coin"]["heads"] == 0


def test_far_evidence_is_not_impossible_even_when_it_conflicts():
    copy = chance_node("Copy", ("heads", "tails"), ("Coin",), np.eye(2))
    gauges = (number_node(name, [parent], [[0, 1], [100, 1]]) for name, parent in (("A", "Coin"), ("B", "Copy")))
    network = Network("n", (COIN, copy, *gauges))
    found = beliefs(network, evidence={"A": "0", "B": "100.01"})
    log_probability, parts, _ = enumerated(network, {}, {"A": 0, "B": 100.01})
    assert found.log_probability == pytest.approx(log_probability)
    assert found.posteriors["Coin"]["heads"] == pytest.approx(parts[0][1])


def test_setting_a_number_cuts_it_from_its_causes():
    found = beliefs(CHAIN, interventions={"X": "4"})
    assert found.posteriors["Coin"]["heads"] == pytest.approx(0.3)
    assert (found.numbers["Y"].mean, found.numbers["Y"].sd, found.log_probability) == pytest.approx((3, 0.4, 0))
    assert beliefs(CHAIN, interventions={"Coin": "tails"}).numbers["Y"].mean == pytest.approx(2)
    with pytest.raises(InputError, match="one value only"):
        infer(CHAIN, interventions={"X": "<4"})


def test_too_many_discrete_parents_are_sampled_and_said_to_be(monkeypatch):
    network = random_mixed_network(3)
    evidence = {"X3": "1.5", "X1": "<0"}
    exact = beliefs(network, evidence=evidence)
    monkeypatch.setattr(case, "_MOST_CONFIGURATIONS", 1)
    found = beliefs(network, evidence=evidence)
    assert not found.exact and found.log_probability == pytest.approx(exact.log_probability, abs=0.02)
    for name, belief in exact.numbers.items():
        assert found.numbers[name].mean == pytest.approx(belief.mean, abs=0.03 * belief.sd)
    assert found.posteriors["D0"] == pytest.approx(exact.posteriors["D0"], abs=0.01)


@pytest.mark.parametrize("text", ["high", "", "1..", "nan", "<inf", "3..2", "1e200"])
def test_text_that_is_no_finding_is_refused_by_node(text):
    with pytest.raises(InputError, match="“X”"):
        infer(CHAIN, evidence={"X": text})


def test_reversing_an_arc_between_numbers_keeps_the_distribution():
    random = np.random.default_rng(1)
    cause = number_node("X", ["W", "Coin"], random.uniform(0.5, 2, (2, 3)))
    effect = number_node("Y", ["Coin", "X", "W"], random.uniform(0.5, 2, (2, 4)))
    network = Network("n", (COIN, number_node("W", [], [1, 2]), cause, effect))
    turned = edits.reverse_arc(network, ("X", "Y"))
    assert ("Y", "X") in turned.arcs
    values = {"W": 0.3, "X": 2.0, "Y": -1.0}
    assert enumerated(turned, {}, values)[0] == pytest.approx(enumerated(network, {}, values)[0])


def test_explanations_take_numbers_as_findings_candidates_and_targets():
    def explained(**settings):
        return EXPLAIN(NetworkInputs(CHAIN), ExplainSettings.parse(settings), Progress())

    heads = beliefs(CHAIN, evidence={"Y": "1"}).posteriors["Coin"]["heads"]
    values = explained(target="Coin", evidence={"Y": "1"}, joint=["Coin"]).values
    assert values["findings"]["Y"]["shift"] == pytest.approx(heads - 0.3)
    assert values["most_probable"] == {"Coin": "heads"}
    assert values["most_probable_log_probability"] == pytest.approx(np.log(heads))
    assert {entry["node"] for entry in values["sensitivity"]} == {"Coin"}

    def entropy_left(x):
        both = np.array([0.3 * norm.pdf(x), 0.7 * norm.pdf(x, 2, 0.5)])
        return -both @ np.log(both / both.sum())

    values = explained(target="Coin").values
    assert values["information"]["X"] == pytest.approx(values["entropy"] - quad(entropy_left, -8, 8)[0], abs=1e-3)
    result = explained(target="Y", evidence={"X": "4"})
    assert result.values["findings"]["X"]["shift"] == pytest.approx(3 - 1.7)
    assert result.values["separated"] == ["Coin"] and "“Y” is a number node" in result.headline
    with pytest.raises(InputError, match="“Y” holds numbers"):
        explained(joint=["Y"])
    settings = ScenarioSettings.parse({"target": "Y", "scenarios": {"As is": {}, "Set": {"interventions": {"X": "4"}}}})
    result = SCENARIOS(NetworkInputs(CHAIN), settings, Progress())
    assert result.headline == "The mean of Y runs from 1.7 in “As is” to 3 in “Set”."
