from dataclasses import replace

import numpy as np
import pytest

from workbench.engine.em import AllStartsFailedError, EmOptions, Pass, run_em
from workbench.engine.progress import CancelledError, Progress


class Crawl:
    """Creeps towards the nearer of two peaks, at 1 and at -1; the first is the higher."""

    objective_name = "Height"

    def __init__(self, rates=(0.99, 0.9, 0.3), starts=(3.0,), collapsed_above=np.inf):
        self.rates, self.starts, self.collapsed_above, self.passes = np.array(rates), starts, collapsed_above, 0

    def start(self, index, random):
        return self.starts[index] * (1 + random.random(len(self.rates)))

    def one_pass(self, parameters):
        self.passes += 1
        peak = np.sign(parameters.sum())
        height = peak - ((1 - self.rates) * (parameters - peak) ** 2).sum()
        improved = peak + self.rates * (parameters - peak)
        return Pass(parameters, height, height, improved, degenerate=peak > self.collapsed_above)

    def to_vector(self, parameters):
        return parameters

    def from_vector(self, vector):
        return vector if len(set(np.sign(vector))) == 1 else None


@pytest.mark.parametrize("accelerate", [True, False])
@pytest.mark.parametrize("seed", range(5))
def test_the_tolerance_is_about_the_distance_left(accelerate, seed):
    fit = run_em(Crawl(), EmOptions(1, 5000, 1e-6, seed, accelerate), Progress())
    assert fit.history.best_start.ending == "converged"
    assert np.abs(fit.best.parameters - 1).max() < 5e-6


def test_acceleration_saves_most_of_the_passes():
    plain, quick = (run_em(Crawl(), EmOptions(1, 5000, accelerate=flag), Progress()) for flag in (False, True))
    assert quick.history.best_start.iterations < plain.history.best_start.iterations / 10


def test_tolerance_zero_runs_exactly_the_iterations_asked_for_and_keeps_a_bounded_replay():
    model = Crawl()
    history = run_em(model, EmOptions(1, 700, 0.0), Progress()).history
    assert (history.best_start.iterations, model.passes) == (700, 701)
    assert history.verdict().startswith("Hit the limit of 700 iterations")
    iterations = [iteration for iteration, _ in history.frames]
    assert (iterations[0], iterations[-1]) == (0, 700) and 30 < len(iterations) <= 65


def test_the_best_start_wins_and_disagreement_is_reported():
    fit = run_em(Crawl(starts=(-2, 2, -3)), EmOptions(3), Progress())
    assert fit.history.best == 1 and fit.best.parameters == pytest.approx(1, abs=1e-4)
    assert "The starts disagree: 1 of 3" in fit.history.verdict()


def test_a_tie_goes_to_the_first_start_and_a_collapsed_start_loses():
    assert run_em(Crawl(starts=(2, 3, 4)), EmOptions(3), Progress()).history.best == 0
    assert run_em(Crawl(starts=(2, -2), collapsed_above=0), EmOptions(2), Progress()).history.best == 1


def test_stopping_keeps_the_best_and_cancelling_raises():
    stopped, cancelled = Progress(), Progress()
    stopped.stop_and_keep()
    cancelled.cancel()
    history = run_em(Crawl(starts=(2, 3)), EmOptions(2), stopped).history
    assert len(history.starts) == 1 and history.verdict().startswith("Stopped")
    with pytest.raises(CancelledError):
        run_em(Crawl(), EmOptions(), cancelled)


class Cliff(Crawl):
    """Starts below 0 reach the objective `bad` after so many passes, with nothing usable to go on from."""

    def __init__(self, starts, bad, after):
        super().__init__(starts=starts)
        self.bad, self.after = bad, after

    def start(self, index, random):
        self.passes = 0
        return super().start(index, random)

    def one_pass(self, parameters):
        done = super().one_pass(parameters)
        if parameters.sum() < 0 and self.passes > self.after:
            return replace(done, objective=self.bad, log_likelihood=self.bad, improved=None)
        return done


class Watching(Progress):
    def __init__(self):
        super().__init__()
        self.seen = []

    def publish(self, snapshot, linger=0.0):
        self.seen.append(snapshot)


@pytest.mark.parametrize("bad", [-np.inf, np.inf, np.nan])
@pytest.mark.parametrize("after", range(5))
def test_a_start_that_leaves_the_finite_numbers_fails_and_is_never_the_best(bad, after):
    progress = Watching()
    fit = run_em(Cliff((-2, 2, -3, 3), bad, after), EmOptions(4), progress)
    assert [start.ending for start in fit.history.starts] == ["failed", "converged", "failed", "converged"]
    assert fit.history.best == 1 and fit.best.parameters == pytest.approx(1, abs=1e-4)
    assert fit.history.verdict().endswith("2 of 4 starts broke down and were set aside. The other 2 agree.")
    assert all(np.isfinite([seen.best_start.objective, seen.starts[-1].objective]).all() for seen in progress.seen)
    with pytest.raises(AllStartsFailedError, match="broke down from every starting point"):
        run_em(Cliff((-2, -3), bad, after), EmOptions(2), Progress())


def test_a_collapsed_start_beats_a_failed_one():
    model = Cliff((-2, 2), np.inf, 1)
    model.collapsed_above = 0
    history = run_em(model, EmOptions(2), Progress()).history
    assert history.best == 1
    assert history.verdict().endswith("1 of 2 starts broke down and was set aside. More starts may find a better fit.")
