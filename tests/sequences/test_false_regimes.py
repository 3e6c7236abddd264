import numpy as np
import pytest
from scipy import stats

from tests.sequences.seasonal import monthly, seasonal, with_gaps
from tests.sequences.simulations import SKEWED, false_regimes, hidden_states
from workbench.analyses.sequences.hmm_drift import NotRegimesError
from workbench.analyses.sequences.hmm_use import USE_HMM, UseInputs, UseSettings
from workbench.engine.progress import Progress


def switching(random, steps=200):
    return np.cumsum(random.random(steps) < 0.06) % 2


@pytest.mark.parametrize("name", SKEWED)
def test_independent_skewed_draws_give_one_state(name):
    assert false_regimes(name, 2) == 0


def test_a_mixture_has_regimes_only_in_its_own_order():
    random = np.random.default_rng(0)
    values = with_gaps(random, random.normal(4.0 * switching(random)))
    assert len(hidden_states(values).values["states"]) == 2
    shuffled = hidden_states(random.permutation(values))
    assert len(shuffled.values["states"]) == 1 and "mixture without memory" in shuffled.detail


def test_a_few_steps_upwards_are_regimes_and_no_trend():
    assert len(hidden_states(np.random.default_rng(0).normal(3.0 * (np.arange(100) // 34))).values["states"]) == 3


@pytest.mark.parametrize(
    ("make", "finding"),
    [
        (lambda random: random.normal(0.08 * np.arange(100)), "a trend"),
        (lambda random: random.normal(2 * np.sin(np.arange(120) * np.pi / 6)), "a season of 12 steps"),
        (lambda random: random.normal(size=150).cumsum(), "a level that drifts"),
    ],
)
def test_what_drifts_is_sent_to_kalman(make, finding):
    random = np.random.default_rng(0)
    with pytest.raises(NotRegimesError, match=f"has {finding}, which"):
        hidden_states(with_gaps(random, make(random)))


def test_air_passengers_are_sliced_only_on_request(command, reference):
    words = ("hmm", reference / "sequences" / "air_passengers.csv", "--columns", "value")
    assert "a trend and a season of 12 months" in command.refusal(*words)
    assert len(command.json(*words, "--allow-trend")["states"]) > 1
    assert len(command.json(*words, "--states", 2)["states"]) == 2


def test_the_backtest_is_that_of_a_plain_forward_filter():
    random = np.random.default_rng(1)
    values = random.normal(3.0 * switching(random, 90))
    model = hidden_states(values, states=2).outputs.model
    hmm = model.hmm
    belief = hmm.start
    guesses = []
    for value in values:
        guesses.append(belief @ hmm.emission.means[:, 0])
        belief = belief * stats.norm.pdf(value, hmm.emission.means[:, 0], hmm.emission.variances[:, 0] ** 0.5)
        belief = belief / belief.sum() @ hmm.transitions
    backtest = USE_HMM(UseInputs(model, monthly(values)), UseSettings(forecast=1), Progress()).values["backtest"]
    assert backtest["error"] == pytest.approx(np.abs(values - guesses)[60:].mean())
    assert backtest["naive_error"] == pytest.approx(np.abs(np.diff(values))[59:].mean())


def test_the_backtest_learns_nothing_from_the_hidden_steps():
    values = np.random.default_rng(0).normal(size=90) + 10 * (np.arange(90) >= 60)
    backtest = hidden_states(values, states=1, forecast=1).values["backtest"]
    assert backtest["error"] == pytest.approx(np.abs(values[60:] - values[:60].mean()).mean())
    assert backtest["coverage"] == 0


def test_the_window_leads_to_kalman_or_goes_on(user):
    user.workspace.add_item("Add", monthly(seasonal(np.random.default_rng(0), 96)))
    panel = user.go_to("sequences")
    user.click(panel.hmm.run_button)
    user.settle()
    assert "a season of 12 months" in panel.hmm.view.notice.text and panel.hmm.result is None
    user.press_button("Use Kalman", panel)
    user.settle()
    assert panel.page is panel.kalman and panel.kalman.is_current() and panel.kalman.result.values["period"] == 12
    user.click(panel.tabs, panel.tabs.tabRect(0).center())
    user.press_button("Find regimes anyway", panel)
    user.settle()
    assert panel.hmm.is_current() and not panel.hmm.view.notice.text
