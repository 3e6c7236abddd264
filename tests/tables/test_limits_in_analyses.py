"""Every analysis uses a limit as a limit, or names the cell."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import softmax

from tests.support.tables import table_of, written
from workbench.analyses.networks.binding import bind, case_codes
from workbench.analyses.networks.fit import FIT, FitInputs
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.models.tables.dataset import Dataset

ON_DEPTH = ("--predictors", "depth", "--scale", "log")


@pytest.fixture
def wells():
    random = np.random.default_rng(1)
    depth = random.uniform(0, 30, 300).round(1)
    lead = np.exp(1 - 0.08 * depth + random.normal(0, 0.7, 300)).round(2)
    unsafe = np.where(random.random(300) < np.where(lead > 1, 0.9, 0.1), "yes", "no")
    return {"depth": depth, "lead": lead, "unsafe": unsafe}


def censored(wells, spelling, limit=0.5):
    return {**wells, "lead": [spelling if value < limit else value for value in wells["lead"]]}


@pytest.mark.parametrize("spelling", ["<0.5", "0.5 U", "ND (<0.5)"])
def test_regression_reads_each_spelling_as_two_columns_of_ends(command, tmp_path, wells, spelling):
    lead = wells["lead"]
    ends = {"depth": wells["depth"], "lower": np.where(lead < 0.5, "", lead), "upper": np.maximum(lead, 0.5)}
    expected = command.json("regress", written(tmp_path, ends), "--lower", "lower", "--upper", "upper", *ON_DEPTH)
    found = command.json("regress", written(tmp_path, censored(wells, spelling)), "--response", "lead", *ON_DEPTH)
    assert found["coefficients"] == pytest.approx(expected["coefficients"])


def test_bands_enter_a_regression_as_categories(command, tmp_path, wells):
    bands = np.array(["<10", "10-19", "20+"])[np.digitize(wells["depth"], [10, 20])]
    table = written(tmp_path, {**wells, "depth": bands})
    found = command.json("regress", table, "--response", "lead", "--predictors", "depth")
    assert list(found["coefficients"]) == ["Intercept", "depth=10-19", "depth=20+"]


def test_classifiers_and_structure_do_as_well_with_limits(command, tmp_path, wells):
    plain = written(tmp_path, censored(wells, 0.49), "plain")
    limited = written(tmp_path, censored(wells, "<0.5"))
    errors = [command.json("classify", table, "--target", "unsafe")["error"] for table in (plain, limited)]
    assert errors[1] == pytest.approx(errors[0], abs=0.01)
    assert errors[1] < 0.15
    assert {"lead", "unsafe"} in map(set, command.json("structure", limited)["arcs"])


@pytest.mark.parametrize(
    "words",
    [
        ("hmm", "--columns", "lead"),
        ("kalman", "--columns", "lead"),
        ("regress", "--response", "depth", "--predictors", "lead"),
    ],
)
def test_an_analysis_that_needs_exact_numbers_names_the_cell(command, tmp_path, wells, words):
    row = int(np.argmax(wells["lead"] < 0.5)) + 1
    refusal = command.refusal(words[0], written(tmp_path, censored(wells, "0.5 U")), *words[1:])
    assert f"“0.5 U” in row {row} of column “lead” is a limit" in refusal


SPANNING = {"0.5": 30, "<1": 10, "1.5": 20, "3": 15, "<2": 25, ">1": 12}


def ranged_network():
    ranges = ((-np.inf, 1.0), (1.0, 2.0), (2.0, np.inf))
    return Network("wells", (Node.uniform("lead", ("low", "middle", "high"), ranges),))


def test_a_fit_uses_a_limit_that_spans_several_ranges(tmp_path):
    def minus_log_likelihood(logits):
        low, middle, high = softmax(logits)
        return -np.log([low, middle, high, low + middle, middle + high]) @ [40, 20, 15, 25, 12]

    best = minimize(minus_log_likelihood, np.zeros(3))
    table = table_of(lead=np.repeat(list(SPANNING), list(SPANNING.values())))
    settings = FIT.settings(pseudo_count=0, tolerance=1e-12)
    result = FIT.run(FitInputs(ranged_network(), table), settings, Progress())
    assert result.values["log_likelihood"] == pytest.approx(-best.fun)
    assert result.outputs.network["lead"].definition.probabilities == pytest.approx(softmax(best.x), abs=1e-4)
    with pytest.raises(InputError, match="“<2”"):
        case_codes(bind(ranged_network(), table, {}, {}, Progress()), table, Progress())


def test_the_window_fits_and_keeps_limits(user, tmp_path, command, wells):
    columns = censored(wells, "0.5 U")
    columns["lead"][0] = "<50"
    table = written(tmp_path, columns)
    command.text("structure", table, "--numbers", "ranges", "--out", tmp_path / "wells.xdsl")
    user.open(table, tmp_path / "wells.xdsl")
    user.menu("Network", "Fit")
    dialog = user.dialog()
    user.wait_until(dialog.confirm.isEnabled)
    user.click(dialog.confirm)
    user.settle()
    user.save_and_reopen(tmp_path / "wells.wbench")
    (fit,) = (result for result in user.state.results.values() if result.analysis == "fit")
    assert any("span several states" in warning for warning in fit.warnings)
    assert user.state.shown("data", Dataset)[1].column("lead").cell(0) == "<50"


@pytest.fixture
def shapes(reference):
    return reference / "faults" / "shapes"


@pytest.mark.parametrize(
    ("name", "response", "slope", "counts"),
    [
        ("lab_U", "conc", -0.07630, "105 exact and 15 below"),
        ("lab_ndparen", "conc", -0.07630, "105 exact and 15 below"),
        ("lab_U_few", "conc", -0.0782, "118 exact and 2 below"),
        ("lab_thousands", "ecoli", 0.02156, "107 exact and 13 above"),
    ],
)
def test_reference_laboratory_results(command, shapes, name, response, slope, counts):
    words = ("regress", shapes / f"{name}.csv", "--response", response, *ON_DEPTH)
    assert command.json(*words)["coefficients"]["depth"] == pytest.approx(slope, abs=5e-5)
    assert counts in command.text(*words)


@pytest.mark.parametrize(("name", "response", "open_bands"), [("agebands", "age", 28), ("income", "income", 9)])
def test_reference_bands(command, shapes, name, response, open_bands):
    text = command.text("regress", shapes / f"{name}.csv", "--response", response, "--predictors", "edu")
    assert f"{200 - open_bands} binned and {open_bands} above a limit" in text


def test_reference_marker_with_limits(command, shapes):
    limited, plain = (
        command.json("classify", shapes / name, "--target", "sick")
        for name in ("lab_classify.csv", "lab_classify_ref.csv")
    )
    assert limited["error"] == plain["error"] and limited["leaderboard"][0]["error"] == pytest.approx(0.12)
    assert list(map(set, command.json("structure", shapes / "lab_classify.csv")["arcs"])) == [{"marker", "sick"}]
    for name in ("hmm", "kalman"):
        assert "“<0.41” in row 42" in command.refusal(name, shapes / "lab_series.csv", "--columns", "conc")
