"""Tests a hidden Markov model's forecast of numbers on the last part of the series."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from workbench.analyses.sequences.backtest import Backtests, Trial
from workbench.analyses.sequences.estimate import Estimate
from workbench.analyses.sequences.series import ForecastSettings, Series
from workbench.arrays import Flags, Floats
from workbench.engine.progress import Progress
from workbench.engine.sequences.emissions import Categorical
from workbench.engine.sequences.hmm import Hmm, Observations
from workbench.engine.sequences.hmm_forecast import ranges_ahead, states_ahead
from workbench.engine.sequences.smoother import Smoother


def hmm_backtests(
    hmm: Hmm,
    series: Series,
    data: Observations,
    settings: ForecastSettings,
    progress: Progress,
    without: Callable[[Flags], Hmm] | None = None,
) -> Backtests:
    """`without` learns the model again with some steps hidden. A model that is only applied has none."""
    horizon = 0 if series.categories else settings.horizon(series.timeline)
    if (trial := Trial.of(series, horizon)) is None:
        return Backtests([], horizon, settings.confidence)
    progress.report(None, "Testing the forecast")
    if without and trial.needs_refit:
        hmm = without(trial.hidden)
    assert not isinstance(hmm.emission, Categorical)
    ahead = states_ahead(_beliefs_at_origins(hmm, data, trial, progress), hmm.transitions, trial.horizon)
    ranges = ranges_ahead(hmm.emission, ahead, settings.confidence, progress)
    tests = [
        trial.scored(name, values, Estimate(*(part.reshape(trial.targets.shape) for part in parts)))
        for name, values, parts in zip(series.names, series.values, ranges, strict=True)
    ]
    return Backtests(tests, horizon, settings.confidence)


def _beliefs_at_origins(hmm: Hmm, data: Observations, trial: Trial, progress: Progress) -> Floats:
    """From the past alone: (origins, states). Each stretch begins where the one before it ended."""
    beliefs = np.empty((len(trial.origins), hmm.states))
    done = 0
    for index, (first, origin) in enumerate(zip(trial.firsts.tolist(), trial.origins.tolist(), strict=True)):
        start = beliefs[index - 1] @ hmm.transitions if done > first else hmm.start
        stretch = data[max(first, done) : origin + 1]
        stretch = replace(stretch, opens=np.arange(len(stretch)) == 0)
        expected, smoothed = Smoother(stretch, progress).smoothed(replace(hmm, start=start / start.sum()))
        # A model that never saw these steps may hold them impossible.
        beliefs[index] = smoothed[:, -1] if np.isfinite(expected.log_likelihood) else start
        done = origin + 1
    return beliefs
