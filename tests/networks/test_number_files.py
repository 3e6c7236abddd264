"""Number nodes in Hugin's, GeNIe's and the JSON layout's files."""

import json
from dataclasses import replace

import numpy as np
import pytest

from tests.support.mixed_networks import number_node, random_mixed_network
from tests.support.network_user import NetworkUser
from tests.support.nodes import chance_node
from tests.support.random_networks import infer
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.networks import NETWORKS, NetworkFile
from workbench.models.networks import edits
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.domains import Real
from workbench.models.networks.network import Network
from workbench.models.tables.dataset import Dataset

ANSWERED = [
    "amidst_mixed.net",
    "arth150.json",
    "continuous_hugin.net",
    "ecoli70.json",
    "gauss_genie.xdsl",
    "health_insurance.json",
    "sachs_linear.xdsl",
    "sangiovese.json",
    "waste_incinerator.net",
]
ZONE = '<cpt id="zone"><state id="Mild"/><state id="Desert"/><probabilities>0.5 0.5</probabilities></cpt>'


def opened(path):
    return NETWORKS.read(path, Progress())


def genie(file, formula):
    nodes = (
        f'{ZONE}<equation id="A"><definition>A=Normal(1,2)</definition></equation>'
        f'<equation id="Y"><parents>A zone</parents><definition>{formula}</definition></equation>'
    )
    return file(f"<smile><nodes>{nodes}</nodes></smile>", "model.xdsl")


@pytest.mark.parametrize("name", ANSWERED)
def test_other_programs_networks_give_the_reference_answers(reference, command, name):
    folder = reference / "continuous" / "networks"
    answers = json.loads((folder / f"{name}.answers.json").read_text())
    for case in answers["cases"]:
        flags = (word for node, value in case["evidence"].items() for word in ("--evidence", f"{node}={value}"))
        found = command.json("infer", folder / answers["file"], *flags)
        assert found["exact"]
        assert found["log_probability"] == pytest.approx(case["log_probability"], rel=1e-8, abs=1e-10)
        for node, posterior in case["posteriors"].items():
            assert found["posteriors"][node] == pytest.approx(posterior, abs=1e-8)
        for node, belief in case["numbers"].items():
            assert set(found["numbers"][node]) == {"mean", "sd", "lower_90", "upper_90"}
            if (name, node, case["evidence"]) == ("waste_incinerator.net", "E", {}):
                # Exactly 95% of it lies below -3.1 and the rest above -0.6, so any point between is its 95% quantile.
                assert -3.2 < found["numbers"][node]["upper_90"] < belief.pop("upper_90") < -0.6
            for key, value in belief.items():
                assert found["numbers"][node][key] == pytest.approx(value, abs=1e-8 * belief["sd"])


@pytest.mark.parametrize("suffix", [".net", ".xdsl", ".json"])
@pytest.mark.parametrize("seed", range(4))
def test_a_mixed_network_comes_back_as_it_was_saved(tmp_path, suffix, seed):
    network = random_mixed_network(seed)
    many = chance_node("Many", [f"{at} or so" for at in range(6)], (), np.full(6, 1 / 6))
    fixed = number_node("Fixed", ["X0", "Many"], [[at, -1e-7, 0] for at in range(6)], logarithmic=seed > 1)
    network = edits.add_nodes(network.with_nodes([replace(network["X0"], domain=Real(True))]), [many, fixed])
    network = edits.rename_nodes(network, {"X1": "weight (kg)"})
    warnings = NETWORKS.write(NetworkFile(NetworkDocument(network)), tmp_path / f"n{suffix}", Progress())
    assert any("natural logarithms of “X0”" in warning for warning in warnings) == (suffix == ".net")
    again = opened(tmp_path / f"n{suffix}")
    assert not again.warnings and again.document.network.names == network.names
    before, after = (infer(each, evidence={"X2": "1"}).values for each in (network, again.document.network))
    for name, belief in before["numbers"].items():
        assert after["numbers"][name] == pytest.approx(belief, rel=1e-8)


def test_a_format_without_numbers_names_the_node(tmp_path):
    content = NetworkFile(NetworkDocument(Network("n", (number_node("Age", [], [0, 1]),))))
    for suffix in (".bif", ".dne", ".xmlbif", ".uai", ".dsc"):
        with pytest.raises(InputError, match=r"“Age” is a number node.*\.xdsl, \.net or \.json"):
            NETWORKS.write(content, tmp_path / f"n{suffix}", Progress())


@pytest.mark.parametrize(
    ("formula", "rows"),
    [
        ("Y=A*2+Normal(2,0.5)-A/4", [[2, 1.75, 0.25]] * 2),
        ('Y=If(zone="Desert",Normal(22,5),Normal(11+A,10))', [[11, 1, 100], [22, 0, 25]]),
        ("Y=Normal(3*zone+A,1+zone)", [[0, 1, 1], [3, 1, 4]]),
        ("Y=-(A-1)*zone+2*Normal(0,1)+Normal(0,Sqrt(2^2))", [[0, 0, 8], [1, -1, 8]]),
        ('Y=Switch(zone,"Mild",1e-3,"Desert",Choose(zone,A*A,24))', [[1e-3, 0, 0], [24, 0, 0]]),
    ],
)
def test_a_formula_is_evaluated_for_each_state(file, formula, rows):
    np.testing.assert_allclose(opened(genie(file, formula)).document.network["Y"].definition.rows, rows)


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        ("Y=Bernoulli(0.5)*0.8", "uses Bernoulli"),
        ("Y=A*A", "multiplies numbers"),
        ("Y=Normal(0,A)", "size depends on a number"),
        ("Y=If(A>0,1,2)", "compares a number"),
        ('Y=If(zone="Wet",1,2)', "not a state"),
        ("Y=B+1", "not one of its parents"),
        ("Y=1/0", "no value"),
        ("Y=Normal(1)", "no value"),
        ("Y=(A+", "ends too early"),
        ("Y=Exp(A)+1", "exponential"),
        ("Y=" + "(" * 500 + "A" + ")" * 500, "nested so deeply"),
        ("Y=1e99*1e99", "not a number"),
    ],
)
def test_a_formula_outside_the_model_is_refused_by_node_and_reason(file, formula, reason):
    with pytest.raises(InputError, match=f"“Y”.*{reason}"):
        opened(genie(file, formula))


def test_ignored_bounds_are_mentioned(reference):
    assert "bounds of “B” are ignored" in opened(reference / "continuous/networks/gauss_genie.xdsl").warnings[0]


@pytest.mark.parametrize(
    ("node", "problem"),
    [
        ({"id": "Y", "rows": [{"intercept": 0, "variance": -1}]}, "“Y”, a variance is negative"),
        ({"id": "Y", "rows": []}, "“Y” needs 1 equation"),
        ({"id": "Y", "numeric_parents": ["X"], "rows": [{"intercept": 0, "variance": 1}]}, "one slope for each"),
        ({"id": "Y", "states": ["a", "b"], "parents": ["X"], "table": [[1, 0]]}, "cannot depend on the number “X”"),
        ({"id": "Y", "rows": [{"intercept": "low"}]}, "nodes 2 rows 1 intercept"),
    ],
)
def test_a_faulty_json_file_says_where(file, node, problem):
    nodes = [{"id": "X", "rows": [{"intercept": 0, "variance": 1}]}, node]
    with pytest.raises(InputError, match=problem):
        opened(file(json.dumps({"nodes": nodes}), "n.json"))


def test_json_opens_as_a_network_or_a_table_by_what_it_holds(user, command, file, tmp_path):
    network = file('{"nodes": [{"id": "X", "rows": [{"intercept": 3, "variance": 1}]}]}', "model.json")
    records = file('[{"a": 1}, {"a": 2}]', "records.json")
    user.open(network)
    assert NetworkUser(user).number("X").mean == 3
    user.open(records)
    assert len(user.state.of_kind(Dataset)) == 1
    command.text("convert", network, tmp_path / "model.net")
    command.text("convert", records, tmp_path / "records.csv")
    assert "normal ( 3.0, 1.0 )" in (tmp_path / "model.net").read_text()
