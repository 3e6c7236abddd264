import json
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from scipy import optimize


@pytest.fixture
def table(tmp_path):
    def write(name="data", **columns):
        pd.DataFrame(columns).to_csv(path := tmp_path / f"{name}.csv", index=False)
        return path

    return write


def regimes(steps=300, seed=0):
    path = np.arange(steps) // 25 % 2
    return path, np.random.default_rng(seed).normal(6.0 * path, 1).round(3)


def assert_valid(answer):
    assert np.isfinite(np.array([answer["log_likelihood"], *np.ravel(answer["means"])], dtype=float)).all()
    np.testing.assert_allclose(np.sum(answer["transitions"], axis=1), 1)


@pytest.mark.parametrize("index", range(5))
def test_reference_fits(command, reference, index):
    folder = reference / "sequences"
    fit = json.loads((folder / "hmm.answers.json").read_text())["fits"][index]
    flags = ("--columns", fit["column"], "--states", fit["states"], "--emission", fit["emission"])
    answer = command.json("hmm", folder / fit["file"], *flags)
    assert answer["log_likelihood"] == pytest.approx(fit["log_likelihood"], abs=1e-3)
    # Two equal waiting times in a row make an exact tie between two paths.
    assert sum(str(ours) != theirs for ours, theirs in zip(answer["path"], fit["viterbi_path"], strict=True)) <= 2
    assert answer["path_log_probability"] == pytest.approx(fit["viterbi_log_probability"], abs=1e-2)
    np.testing.assert_allclose(answer["transitions"], fit["transitions"], atol=1e-3)


@pytest.mark.parametrize("acceleration", ["--accelerate", "--no-accelerate"])
def test_the_nile_as_a_local_level(command, reference, acceleration):
    answer = command.json("kalman", reference / "sequences" / "nile.csv", "--columns", "value", acceleration)
    assert answer["observation_covariance"] == [[pytest.approx(15_099, rel=1e-3)]]
    assert answer["state_covariance"] == [[pytest.approx(1469, rel=1e-3)]]
    assert answer["log_likelihood"] == pytest.approx(-632.5456, abs=1e-3)


def test_bic_finds_the_states_and_skipped_times_are_gaps(command, table, tmp_path):
    path, y = regimes()
    kept = np.random.default_rng(1).permutation(np.delete(np.arange(300), np.s_[30:40]))
    y[30:40] = np.nan
    days = np.datetime64("2024-01-01") + np.arange(300)
    empty = command.json("hmm", table(day=days, y=y), "--columns", "y", "--time", "day")
    flags = ("--columns", "y", "--time", "day", "--names", "low,high", "--out", tmp_path / "out.csv")
    skipped = command.json("hmm", table(day=days[kept], y=y[kept]), *flags)
    assert empty["path"] == skipped["path"] == path.tolist()
    assert skipped["log_likelihood"] == pytest.approx(empty["log_likelihood"])
    assert skipped["warnings"] == ["“day” goes in steps of 1 day, with 10 skipped times kept as gaps."]
    assert pd.read_csv(tmp_path / "out.csv").loc[35, ["day", "State"]].tolist() == ["2024-02-05", "high"]


def test_irregular_duplicate_and_absent_times_are_pointed_out(command, table):
    times = [1, 2, 3, 3, 4, 5.4, 6.4, 7.4, None, 8.4, 9.4, 10.4, 11.4, 12.4, 13.4]
    warnings = command.json("kalman", table(t=times, y=regimes(15)[1]), "--columns", "y", "--time", "t")["warnings"]
    assert [warning[:24] for warning in warnings[:3]] == [
        "Left out 1 row with no “", "Duplicate times in 1 row", "Irregular times in 1 row",
    ]  # fmt: skip


def test_month_ends_are_regular_and_the_forecast_continues_them(command, table, tmp_path):
    data = table(t=pd.date_range("2020-01-31", periods=25, freq="ME"), y=regimes(25)[1])
    answer = command.json("kalman", data, "--columns", "y", "--time", "t", "--forecast-out", tmp_path / "next.csv")
    assert answer["warnings"] == []
    assert pd.read_csv(tmp_path / "next.csv")["t"][:2].tolist() == ["2022-02-28", "2022-03-31"]


def test_known_states_are_counted(command, table):
    path, y = regimes()
    answer = command.json(
        "hmm", table(y=y, state=np.array(["calm", "wild"])[path]), "--columns", "y", "--labels", "state"
    )
    assert answer["states"] == ["calm", "wild"]
    np.testing.assert_allclose(answer["transitions"], [[144 / 150, 6 / 150], [5 / 149, 144 / 149]])
    np.testing.assert_allclose(np.ravel(answer["variances"]), [y[path == 0].var(), y[path == 1].var()])


@pytest.mark.parametrize("training", ["baum-welch", "viterbi"])
def test_left_to_right_keeps_its_order_and_its_zeros(command, table, training):
    phase = np.tile(np.repeat([0, 1, 2], [4, 9, 7]), 10)
    y = np.random.default_rng(0).normal(np.array([9, 0, 18])[phase])
    flags = ("--sequence", "run", "--states", 3, "--left-to-right", "--training", training)
    answer = command.json("hmm", table(run=np.arange(200) // 20, y=y), "--columns", "y", *flags)
    assert answer["path"] == phase.tolist()
    np.testing.assert_allclose(answer["transitions"], [[3 / 4, 1 / 4, 0], [0, 8 / 9, 1 / 9], [0, 0, 1]], rtol=1e-4)


def test_a_saved_model_scores_adapts_and_simulates(command, table, tmp_path):
    y, model, drawn = regimes()[1], tmp_path / "model.json", tmp_path / "drawn.csv"
    first = command.json("hmm", table(y=y), "--columns", "y", "--states", 2, "--save-model", model)
    again = command.json("hmm-use", model, table(y=y))
    assert (again["log_likelihood"], again["rows_seen_in_training"]) == (pytest.approx(first["log_likelihood"]), 300)
    shifted = table("shifted", y=y + 1)
    assert command.json("hmm-use", model, shifted)["rows_seen_in_training"] == 0
    adapted = command.json("hmm", shifted, "--columns", "y", "--adapt", model, "--prior-weight", 150)
    np.testing.assert_allclose(adapted["means"], np.add(first["means"], 0.5), atol=0.02)
    command.text("hmm-use", model, "--steps", 4000, "--out", drawn)
    np.testing.assert_allclose(pd.read_csv(drawn).groupby("State")["y"].mean(), np.ravel(first["means"]), atol=0.1)
    model.write_text(model.read_text().replace('"start": [', '"start": [0.5,'))
    assert "start must hold 2 numbers" in command.refusal("hmm-use", model, shifted)


def test_categories_are_matched_by_name_in_another_table(command, table, tmp_path):
    events, model = np.array(["buy", "look", "quit"])[np.arange(90) // 15 % 3], tmp_path / "model.json"
    fitted = command.json("hmm", table(e=events), "--columns", "e", "--states", 3, "--save-model", model)
    assert fitted["path"][:45:15] == [0, 1, 2]
    assert command.json("hmm-use", model, table(E=["Look"] * 9 + ["Quit"] * 9))["path"][-1] == 2
    assert "“sell”, which" in command.refusal("hmm-use", model, table(e=["buy", "sell"]))


AWKWARD = {
    "constant stretches": np.repeat([1.5, 4.0, 1.5, 7.25], 20),
    "one huge outlier": np.where(np.arange(100) == 60, 1e15, regimes(100)[1]),
    "a state never left": regimes(50)[1],
    "mostly gaps": np.where(np.arange(100) % 30 == 5, regimes(100)[1], np.nan),
    "a straight line": np.arange(40.0),
}


@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_series_give_valid_models(command, table, case):
    data = table(y=AWKWARD[case], twin=2 * AWKWARD[case])
    assert_valid(command.json("hmm", data, "--columns", "y", "--states", 3, "--starts", 3))
    assert_valid(command.json("hmm", data, "--columns", "y,twin", "--states", 2, "--covariance", "full", "--starts", 2))
    for model in ("level", "trend", "velocity", "free"):
        answer = command.json("kalman", data, "--columns", "y", "--model", model, "--starts", 1, "--max-iterations", 60)
        assert None not in [answer["log_likelihood"], *np.ravel(answer["state_covariance"])]
        assert answer["observation_covariance"][0][0] > 0


def test_one_step_sequences(command, table):
    data = table(id=np.arange(60), y=regimes(60)[1])
    answer = command.json("hmm", data, "--columns", "y", "--sequence", "id", "--states", 2)
    assert_valid(answer)
    assert "nothing about moves" in answer["warnings"][0]
    assert "never changes within a sequence" in command.refusal("kalman", data, "--columns", "y", "--sequence", "id")
    events = table(id=np.arange(60), e=["a", "b"] * 30)
    assert "no move is ever seen" in command.refusal("markov", events, "--column", "e", "--sequence", "id")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("hmm --columns y --states 3", "Ask for at most 2"),
        ("hmm --columns flat --states 2", "never changes"),
        ("hmm --columns y --emission poisson", "0.5 in data row 1 of “y” is not a count"),
        ("hmm --columns y,word", "columns of one kind"),
        ("hmm --columns y --time far", "Look for a mistyped time"),
        ("kalman --columns word", "does not hold numbers"),
        ("kalman --columns y --transition 1", "only to --model free"),
        ("kalman --columns y --model free --transition 1,1", "it is 1 × 2, but must be 2 × 2"),
        ("kalman --columns y --model free --transition one", "“one” is not"),
        ("kalman --columns y --model free --state-covariance 0", "EM cannot learn row 1"),
        ("kalman --columns y --model free --observation-covariance 0", "above 0"),
        ("kalman --columns y --model free --state-covariance 1,?;?,1", "whole square blocks"),
    ],
)
def test_refusals_name_the_cause(command, table, words, cause):
    data = table(y=[0.5, 2] * 6, flat=[1] * 12, word=["a", "b"] * 6, far=[*range(11), 10**12])
    name, *flags = words.split()
    assert cause in command.refusal(name, data, *flags)


def test_a_free_model_reaches_the_likelihood_of_statsmodels(command, table):
    from statsmodels.tsa.statespace.structural import UnobservedComponents

    random, state = np.random.default_rng(0), np.zeros(400)
    for step in range(1, 400):
        state[step] = 0.8 * state[step - 1] + random.normal()
    y = np.where(random.random(400) < 0.1, np.nan, state + random.normal(size=400))
    answer = command.json("kalman", table(t=range(400), y=y), "--columns", "y", "--model", "free", "--transition", "?")
    peer = UnobservedComponents(y, irregular=True, autoregressive=1)
    peer.initialize_known(y[:1], np.eye(1) * 1e7)
    peer.loglikelihood_burn = 1
    ours = np.ravel([answer[key] for key in ("observation_covariance", "state_covariance", "transition")])
    best = optimize.minimize(lambda values: -peer.loglike(values), ours * 1.05, method="Nelder-Mead")
    assert answer["log_likelihood"] == pytest.approx(-best.fun, abs=1e-3)
    assert np.diff(answer["trace"]).min() > -1e-7


def test_kalman_fills_gaps_and_marks_a_spike(command, table, tmp_path):
    truth = 0.5 * np.arange(200)
    y = truth + np.random.default_rng(3).normal(0, 0.3, 200)
    y[50:60], y[120] = np.nan, 66
    answer = command.json(
        "kalman", table(t=range(200), y=y), "--columns", "y", "--model", "trend", "--out", tmp_path / "o.csv"
    )
    assert answer["converged"] and answer["outlier_rows"] == [121]
    np.testing.assert_allclose(pd.read_csv(tmp_path / "o.csv")["y filled"][50:60], truth[50:60], atol=0.2)


def test_a_chain_bridges_gaps_at_the_maximum_likelihood(command, table):
    events = [*"aabbbaaab", None, *"abbb", None, None, *"baab"]
    answer = command.json("markov", table(t=range(20), e=events), "--column", "e")
    known = [(step, "ab".index(event)) for step, event in enumerate(events) if event]

    def loss(leaving):
        moves = np.array([[1 - leaving[0], leaving[0]], [leaving[1], 1 - leaving[1]]])
        pairs = pairwise(known)
        return -sum(np.log(np.linalg.matrix_power(moves, t - s)[i, j]) for (s, i), (t, j) in pairs)

    best = optimize.minimize(loss, [0.5, 0.5], bounds=[(0.01, 0.99)] * 2)
    assert answer["log_likelihood"] == pytest.approx(-best.fun)
    np.testing.assert_allclose(answer["stationary"], best.x[::-1] / best.x.sum(), atol=1e-4)


def test_the_order_of_a_chain_is_found(command, table):
    assert command.json("markov", table(e=[*"aabb"] * 100), "--column", "e")["order"] == 2
    coin = np.random.default_rng(0).choice(["heads", "tails"], 400)
    assert command.json("markov", table(e=coin), "--column", "e")["order"] == 0
    ended = command.json(
        "markov", table(e=["new", "paid", "gone"] * 5, id=np.arange(15) // 3), "--column", "e", "--sequence", "id"
    )
    assert dict(zip(ended["states"], ended["stationary"], strict=True))["gone"] == pytest.approx(1)


def test_a_clear_time_column_is_used_unless_row_order_is_asked_for(command, table, reference):
    nile = pd.read_csv(reference / "sequences" / "nile.csv").query("not 1900 <= time <= 1909")
    words = ("kalman", table(**nile), "--columns", "value")
    found, chosen, rows = (command.json(*words, *more) for more in ((), ("--time", "time"), ("--spacing", "rows")))
    assert found["log_likelihood"] == chosen["log_likelihood"] != rows["log_likelihood"]
    assert "“time” was taken as the time" in found["warnings"][0] and rows["warnings"] == []


@pytest.mark.parametrize(
    "times",
    [
        {"year": np.arange(40) // 2},
        {"t": [*range(39), 10**12]},
        {"t": [None, *range(39)]},
        {"day": np.arange(40) % 7},
    ],
)
def test_a_doubtful_time_column_is_only_pointed_out(command, table, times):
    words = ("kalman", table(**times, y=regimes(40)[1]), "--columns", "y")
    answer = command.json(*words)
    assert "may hold the time" in answer["warnings"][0]
    assert answer["log_likelihood"] == command.json(*words, "--spacing", "rows")["log_likelihood"]


@pytest.mark.parametrize(
    "times", [{"time": np.random.default_rng(0).random(40)}, {"t": np.arange(40), "time": np.arange(40)[::-1]}]
)
def test_a_doubtful_time_that_would_reorder_the_rows_is_asked_about(command, table, times):
    words = ("kalman", table(**times, y=regimes(40)[1]), "--columns", "y")
    assert "add --time time; if not, --time none" in command.refusal(*words)
    declined = command.json(*words, "--time", "none")
    assert declined["log_likelihood"] == command.json(*words, "--spacing", "rows")["log_likelihood"]


def test_a_chain_refuses_measurements_but_takes_numbered_states(command, table, reference):
    assert "Cut into states" in command.refusal(
        "markov", reference / "sequences" / "earthquakes.csv", "--column", "count"
    )
    assert len(command.json("markov", table(e=np.arange(400) % 15), "--column", "e")["states"]) == 15


def test_whole_numbers_get_the_emission_that_fits(command, table, reference):
    quakes, path = reference / "sequences" / "earthquakes.csv", regimes()[0]
    rare = table(count=np.random.default_rng(0).poisson(0.1 + 2 * path))
    for words in ((quakes,), (quakes, "--states", 2), (rare, "--states", 2)):
        assert "counts (Poisson)" in command.text("hmm", *words, "--columns", "count")
    precise = table(y=(100 + 3 * regimes()[1]).round())
    assert "measurements (Gaussian)" in command.text("hmm", precise, "--columns", "y", "--states", 2)


def test_uneven_visits_are_said_to_count_as_one_step_each(command, file):
    visits = [(patient, week) for patient in range(30) for week in (0, 2, 4, 6, 11)]
    lines = (f"P{patient},{week},{'yn'[(patient + week) % 3 % 2]}" for patient, week in visits)
    table = file("\n".join(["patient,week,ill", *lines]), "visits.csv")
    assert "steps of “week” are uneven" in command.json("markov", table, "--column", "ill")["warnings"][-1]
    assert "skipped" in " ".join(command.json("markov", table, "--column", "ill", "--time", "week")["warnings"])
