"""EM on panel data."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.temporal_networks import beliefs, chain, constant, over_time, random_network
from workbench.engine.networks.exact.propagation import Propagator
from workbench.engine.progress import Progress
from workbench.engine.temporal.passes import Sequences, expected_counts
from workbench.engine.temporal.plan import Plan
from workbench.formats.networks import NETWORKS, NetworkFile
from workbench.models.networks.discrete_form import discrete_form
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.domains import States
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.models.temporal.form import temporal_form, unrolled


@pytest.fixture
def written(tmp_path):
    def write(network):
        NETWORKS.write(NetworkFile(NetworkDocument(network)), tmp_path / "network.xdsl", Progress())
        return tmp_path / "network.xdsl"

    return write


def read(path):
    return NETWORKS.read(path, Progress()).document.network


@settings(max_examples=20)
@given(st.integers(0, 10**6))
def test_expected_counts_are_the_unrolled_families_pooled(seed):
    random = np.random.default_rng(seed)
    network = random_network(random)
    form = temporal_form(network)
    template = form.template
    lengths = np.array([1, 5, 3])
    firsts = np.cumsum(lengths) - lengths
    codes = random.integers(0, template.sizes, (lengths.sum(), 7)).astype(np.int16)
    codes[(random.random(codes.shape) < 0.5) & (np.arange(7) != 3)] = -1
    plan = Plan(template, False, Progress(), always_seen={3})
    counts, log_likelihoods = expected_counts(
        plan, form.tables, codes, Sequences(firsts, lengths, np.ones(3)), Progress()
    )

    pooled = np.zeros(len(counts))
    for first, length, found in zip(firsts, lengths, log_likelihoods, strict=True):
        plain = discrete_form(unrolled(network, length))
        places = [(network.index[node.name[0]], int(node.name[2:] or 0)) for node in plain.nodes]
        seen = {at: (node, codes[first + step, node]) for at, (node, step) in enumerate(places)}
        findings = {at: np.eye(template.sizes[node])[code] for at, (node, code) in seen.items() if code >= 0}
        expected, families = Propagator(plain.structure, Progress()).family_posteriors(
            plain.tables, findings, Progress()
        )
        assert found == pytest.approx(expected)
        for at, (node, step) in enumerate(places):
            template.tables.table(pooled, template.table_at(node, step))[...] += plain.structure.table(families, at)
    assert counts == pytest.approx(pooled, abs=1e-9)


@pytest.mark.parametrize("name", ["made_liver.xdsl", "made_liver_hmm.xdsl", "made_transplant.xdsl"])
def test_real_panels_reach_the_known_maxima(reference, command, tmp_path, name):
    folder = reference / "temporal"
    case = json.loads((folder / "answers.json").read_text())["fits"][name]
    files = (folder / name, folder / case["table"], "--out", tmp_path / "f.xdsl")
    found = command.json("fit", *files, *case["arguments"])
    assert case["log_likelihood_at_least"] <= found["log_likelihood"] <= case["expected"]["log_likelihood"] + 0.001
    assert (found["sequences"], found["steps"]) == (case["expected"]["sequences"], case["steps"])


def test_first_steps_are_counted_apart_and_rows_may_come_in_any_order(command, written, file, tmp_path):
    table = file("id,time,State\np,2,b\nq,5,b\np,0,a\nq,6,b\np,1,a\nr,0,a\nr,1,b\n")
    network = Network("n", chain().nodes[:1])
    options = ["--sequence", "id", "--time", "time", "--pseudo-count", 0, "--out", tmp_path / "f.xdsl"]
    assert command.json("fit", written(network), table, *options)["sequences"] == 3
    assert read(tmp_path / "f.xdsl").sheet("State").cells[:, 0] == pytest.approx([2 / 3, 1 / 3, 0])


def test_a_hidden_chain_is_found_from_blank_tables_through_gaps_and_skipped_steps(command, written, file, tmp_path):
    random = np.random.default_rng(1)
    lines = ["patient,visit,Sign,Echo"]
    for patient in range(600):
        state = random.random() < 0.4
        for visit in range(8):
            signs = ("ab"[int(state ^ (random.random() < 0.1))] if random.random() < 0.85 else "" for _ in range(2))
            if visit == 0 or random.random() < 0.8:
                lines.append(f"P{patient},{visit},{','.join(signs)}")
            state = random.random() < (0.8 if state else 0.1)
    even = np.full((2, 2), 0.5)
    state = over_time("State", ((), even[0]), ([("State", 1)], even))
    blank = Network("n", (state, *(over_time(name, (["State"], even)) for name in ("Sign", "Echo"))))
    found = command.json("fit", written(blank), file("\n".join(lines)), "--out", tmp_path / "f.xdsl")
    assert (found["sequences"], found["hidden"]) == (600, ["State"])
    fitted = read(tmp_path / "f.xdsl")
    assert sorted(fitted.sheet("State").cells[1:].diagonal()) == pytest.approx([0.8, 0.9], abs=0.04)
    assert beliefs(fitted, evidence={"Sign@0": "b", "Echo@0": "b"}).series["Sign"][1, 1] == pytest.approx(
        0.73, abs=0.05
    )


def test_a_column_that_changes_under_an_unchanging_node_is_refused(command, written, file, tmp_path):
    network = written(Network("n", (*chain().nodes, constant("Site", [0.5, 0.5]))))
    table = file("id,time,Sign,Site\np,0,a,a\np,1,a,b\n")
    refusal = command.refusal("fit", network, table, "--sequence", "id", "--time", "time", "--out", tmp_path / "f.xdsl")
    assert "“Site” does not repeat" in refusal and "data row 1" in refusal


def test_an_impossible_sequence_is_left_out_aloud(command, written, file, tmp_path):
    stuck = Network("n", (over_time("State", ((), [0.5, 0.5]), ([("State", 1)], [[0.5, 0.5], [0, 1]])),))
    table = file("id,time,State\np,0,b\np,1,a\nq,0,a\nq,1,b\n")
    found = command.json(
        "fit", written(stuck), table, "--sequence", "id", "--time", "time", "--out", tmp_path / "f.xdsl"
    )
    assert (found["rows_used"], found["rows_impossible"]) == (2, 2)


def test_one_subject_of_a_panel_gives_the_findings(command, written, file):
    table = file("patient,time,Sign\n" + "".join(f"P{at // 3},{2020 + at % 3},{'ab'[at % 2]}\n" for at in range(30)))
    found = command.json("infer", written(chain()), "--findings", table, "--of", "P1")
    expected = beliefs(chain(), evidence={"Sign@0": "b", "Sign@1": "a", "Sign@2": "b"})
    assert found["posteriors"]["State@4"] == pytest.approx(expected.posteriors["State@4"])
    assert "choose one" in command.refusal("infer", written(chain()), "--findings", table)


@pytest.mark.parametrize(
    "times",
    [range(0, 36, 6), [f"2024-{month:02}-15" for month in range(1, 7)], np.datetime64("2024-01-01") + 7 * np.arange(6)],
    ids=["numbers", "months", "weeks"],
)
@pytest.mark.parametrize("visits", [(0, 2, 4), (0, 2, 5), (0, 3)])
def test_a_new_subjects_visits_are_spaced_by_the_step_of_the_fit(command, written, file, tmp_path, times, visits):
    rows = (f"P{at // 6},{times[at % 6]},{'ab'[at % 5 < 2]}\n" for at in range(120))
    fitted = tmp_path / "f.xdsl"
    command.json("fit", written(chain()), file("patient,time,Sign\n" + "".join(rows)), "--out", fitted)
    newcomer = file("time,Sign\n" + "".join(f"{times[step]},b\n" for step in visits))
    expected = beliefs(read(fitted), evidence={f"Sign@{step}": "b" for step in visits})
    found = command.json("infer", fitted, "--findings", newcomer)
    for name, belief in expected.posteriors.items():
        assert found["posteriors"][name] == pytest.approx(belief), name


def test_empty_cells_can_be_a_state_while_skipped_steps_stay_unseen(command, written, file, tmp_path):
    table = file("id,time,State\np,0,a\np,1,\np,2,\nq,0,a\nq,1,b\nq,3,b\n")
    options = ["--sequence", "id", "--time", "time", "--pseudo-count", 0, "--missing-as-state", "State"]
    command.json("fit", written(Network("n", chain().nodes[:1])), table, *options, "--out", tmp_path / "f.xdsl")
    cells = read(tmp_path / "f.xdsl").sheet("State").cells
    assert cells[1:] == pytest.approx(np.array([[0, 0.5, 0.5], [0, 1, 0], [0, 0, 1]]), abs=0.01)


def test_one_row_without_a_time_does_not_close_the_gaps_of_the_others(command, written, file, tmp_path):
    rows = [f"P{subject},{time},{'ab'[subject % 2]}" for subject in range(30) for time in (0, 1, 2, 4)]
    table = file("\n".join(["patient,time,Sign", "P0,,a", *rows]))
    found = command.json("fit", written(chain()), table, "--out", tmp_path / "f.xdsl")
    assert (found["steps"], found["rows_used"]) == (150, 120)
    assert any("Left out 1 row with no “time”" in warning for warning in found["warnings"])


def test_the_subject_and_the_time_order_the_rows_although_they_are_nodes(command, written, file, tmp_path):
    random = np.random.default_rng(0)
    rows = [f"P{subject},{week},{'ab'[week > subject % 4]}" for subject in range(30) for week in range(5)]
    table = file("\n".join(["patient,week,State", *random.permutation(rows)]))
    patient = Node.uniform("patient", tuple(f"P{subject}" for subject in range(30)))
    week = replace(over_time("week", ((), [0.2] * 5)), domain=States(tuple("01234")))
    state = chain().nodes[0]
    tables = []
    for nodes in ((state,), (state, patient, week)):
        command.json("fit", written(Network("n", nodes)), table, "--pseudo-count", 0, "--out", tmp_path / "f.xdsl")
        tables.append(read(tmp_path / "f.xdsl").sheet("State").cells)
    assert tables[0] == pytest.approx(np.array([[1, 0], [43 / 73, 30 / 73], [0, 1]]))
    assert tables[1] == pytest.approx(tables[0])
    found = command.json("infer", tmp_path / "f.xdsl", "--findings", table, "--of", "P2")
    assert [found["posteriors"][f"State@{step}"]["b"] for step in range(5)] == [0, 0, 0, 1, 1]
