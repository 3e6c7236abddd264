import json
import subprocess
import sys

import numpy as np
import pytest

from tests.support.network_user import WET_GRASS


@pytest.fixture
def garden(tmp_path):
    """Makes the command line that fits the garden network to typed rows."""
    (tmp_path / "garden.bif").write_text(WET_GRASS)

    def arguments(rows, *flags):
        (tmp_path / "days.csv").write_text("\n".join(rows.split()) + "\n")
        return ("fit", tmp_path / "garden.bif", tmp_path / "days.csv", "--out", tmp_path / "out.bif", *flags)

    return arguments


def rain(command, tmp_path):
    return command.json("infer", tmp_path / "out.bif")["posteriors"]["Rain"]["yes"]


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ((), 2 / 3),
        (("--pseudo-count", 0), 1.0),
        (("--prior", "current", "--prior-weight", 4), 1.8 / 5),
        (("--weight", "n", "--pseudo-count", 1), 9 / 10),
        (("--lock", "rain"), 0.2),
    ],
)
def test_one_case_under_each_kind_of_prior(garden, command, tmp_path, flags, expected):
    assert command.json(*garden("Rain,Sprinkler,Grass,n yes,on,wet,8", *flags))["converged"]
    assert rain(command, tmp_path) == pytest.approx(expected)


def test_rows_that_zeros_rule_out_are_counted_and_can_be_freed(garden, command):
    rows = "Rain,Sprinkler,Grass yes,on,wet no,off,wet ,off,wet"
    answer = command.json(*garden(rows))
    assert answer["rows_used"] == 2 and "data row 2" in answer["warnings"][0]
    assert command.json(*garden(rows, "--start", "random"))["rows_used"] == 3


def test_an_unmatched_value_is_refused_until_it_is_mapped(garden, command, tmp_path):
    rows = "Rain,Grass yes,wet pouring,wet no,dry"
    message = command.refusal(*garden(rows))
    assert "“pouring”" in message and "row 2" in message and "--map" in message
    assert not (tmp_path / "out.bif").exists()
    command.json(*garden(rows, "--map", "Rain:pouring=yes", "--pseudo-count", 1))
    assert rain(command, tmp_path) == pytest.approx(3 / 5)


@pytest.mark.parametrize(
    ("rows", "flags", "cause"),
    [
        ("p,q a,1 b,2", (), "No column"),
        ("Rain,n yes,1 no,-1", ("--weight", "n"), "row 2"),
        ("Rain,n yes,1", ("--pseudo-count", "-1"), "at least 0"),
        ("Rain,n yes,1", ("--starts", "many"), "whole number"),
        ("Rain,n yes,1", ("--lock", "Snow"), "no node “Snow”"),
    ],
)
def test_bad_input_names_its_cause(garden, command, rows, flags, cause):
    assert cause in command.refusal(*garden(rows, *flags))


def test_a_seed_repeats_a_sample_and_a_fit_of_exactly_n_passes(garden, command, tmp_path):
    words = garden("", "--start", "random", "--tolerance", 0, "--max-iterations", 7, "--starts", 2)
    traces = []
    for seed in (1, 1, 2):
        command.json("sample", words[1], "--rows", 300, "--missing", 0.4, "--out", words[2], "--seed", seed)
        traces.append(command.json(*words, "--seed", seed)["trace"])
    assert traces[0] == traces[1] != traces[2]
    assert len(traces[0]) == 7 and (np.diff(traces[0]) > -1e-9).all()


@pytest.mark.parametrize("index", [0, 1], ids=["naive Bayes", "TAN"])
def test_house_votes_reach_the_reference_likelihoods(reference, command, tmp_path, index):
    fit = json.loads((reference / "tables" / "em.answers.json").read_text())["fits"][index]
    table, lines = reference / "tables" / fit["file"], []
    for column in command.json("describe", table)["columns"]:
        family = [column["name"], *(parent for parent, child in fit["arcs"] if child == column["name"])]
        lines.append(f"variable {family[0]} {{ type discrete [ 2 ] {{ {', '.join(column['states'])} }}; }}")
        lines.append(f"probability ( {' '.join(family)} ) {{ default 0.5, 0.5; }}")
    (tmp_path / "votes.bif").write_text("\n".join(lines))
    answer = command.json("fit", tmp_path / "votes.bif", table, "--out", tmp_path / "out.bif", "--pseudo-count", 0)
    assert answer["rows_used"] == 435
    assert answer["log_likelihood"] == pytest.approx(fit["log_likelihood"], abs=1e-4)


def test_no_command_imports_qt():
    program = (
        "import sys; from workbench.features.catalogue import ANALYSES; import workbench.cli.command;"
        "from workbench.lazy import resolve; [resolve(entry.reference) for entry in ANALYSES.values()];"
        "sys.exit('PySide6' in sys.modules)"
    )
    assert subprocess.call([sys.executable, "-c", program]) == 0


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lacks these libraries")
def test_missing_system_libraries_are_named(command, monkeypatch):
    monkeypatch.setattr("workbench.ui.launch._loads", lambda library: library != "libEGL.so.1")
    assert "apt install libegl1\n" in command.refusal()
