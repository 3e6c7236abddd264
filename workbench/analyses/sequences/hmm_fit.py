"""Fits a hidden Markov model: a new one, with BIC choosing its size if need be, or an existing one adapted."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.inputs import Input
from workbench.analyses.iterative import fit_values, fit_warnings
from workbench.analyses.outputs import Saved
from workbench.analyses.sequences.files import ForecastTable, Steps
from workbench.analyses.sequences.hmm_problem import HmmProblem
from workbench.analyses.sequences.hmm_report import Decoding
from workbench.analyses.sequences.hmm_settings import HmmSettings
from workbench.analyses.sequences.markov import bic_figure
from workbench.analyses.sequences.series import PREVIEW_STEPS
from workbench.engine.em import EmFit
from workbench.engine.progress import Progress
from workbench.engine.sequences.hmm import Hmm
from workbench.engine.sequences.hmm_learning import warm_up
from workbench.engine.sequences.smoother import Smoother
from workbench.errors import InputError
from workbench.models.result import Result
from workbench.models.sequences.hidden_markov import HiddenMarkovModel
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.row_set import RowSet
from workbench.wording import counted, listed, number, quoted

_MOST_LEVELS_NAMED = 4
_FLOOR_GAIN = float(np.log(12 / (2 * np.pi)))
_ADAPT = "A saved model to adapt to this table, in place of a new one."
_FAMILY_NAMES = {"poisson": "counts (Poisson)", "categorical": "categories"}
_SEARCH_ITERATIONS, _SEARCH_TOLERANCE, _SEARCH_PATIENCE = 80, 1e-3, 2


@dataclass(frozen=True)
class HmmInputs:
    """With a `model`, that is adapted."""

    table: Steps
    model: Annotated[HiddenMarkovModel | None, Input("Model to adapt", _ADAPT, "--adapt", {"begin": ("adapt",)})] = None


@dataclass(frozen=True)
class Regimes:
    model: Annotated[HiddenMarkovModel, Saved("Where to save the model, as .json.", "--save-model", refits="model")]
    states: Annotated[Dataset, Saved("Where to save the steps with their decoded states.")]
    forecast: ForecastTable = None


def run(inputs: HmmInputs, settings: HmmSettings, progress: Progress) -> Result[Regimes]:
    problem = HmmProblem(inputs.table, inputs.model, settings)
    series, smoother, most = problem.series, Smoother(problem.data, progress), problem.most_states()
    if problem.states and problem.states > most and not problem.known_names:
        problem_text = f"{quoted(series.names)} has too few different values for {problem.states:,} states."
        raise InputError(f"{problem_text} Ask for at most {most}.", "states")
    rival = problem.as_counts()
    trials = _search(problem, smoother, progress) if rival or not problem.states else []
    if rival and not progress.stopping:
        rival_trials = _search(rival, smoother, progress)
        if _best_as_counts(rival_trials, rival) < _best_as_counts(trials, problem):
            problem, trials = rival, rival_trials
    stopped, trials = trials if progress.stopping else [], [] if problem.states else trials
    scores = [_bic(trial, series.observed_steps) for trial in trials]
    states = problem.states or 1 + int(np.argmin(scores))
    if stopped:
        fit = stopped[0 if problem.states else states - 1]
    else:
        fit = problem.fit(states, smoother, problem.options(states), progress)
    bic, curve = _bic(fit, series.observed_steps), []
    if trials:
        scores[states - 1] = bic
        curve = [bic_figure("Number of states", np.arange(1, len(scores) + 1), np.array(scores), states - 1)]

    progress.report(None, "Decoding the states")
    trained_on = RowSet.of(series.row_ids()).union(inputs.model.trained_on if inputs.model else None)
    model = replace(problem.named(fit.best.parameters), trained_on=trained_on)
    decoding = Decoding.of(model, series, smoother, progress)
    result = decoding.result(settings, progress, *curve)
    method = "Counted from the known states." if problem.is_counted else fit.history.verdict()
    search = f" BIC compared quick fits with 1 to {counted(len(trials), 'state')}." if trials else ""
    if settings.emission is None and inputs.model is None:
        kind = _FAMILY_NAMES.get(problem.family, "measurements (Gaussian)")
        search = f" The values were taken as {kind}{', which BIC favours' * bool(rival and not stopped)}.{search}"
    at_edge = len(trials) == states == settings.most_states > 1
    return replace(
        result.with_outputs(Regimes(model, result.outputs.states, result.outputs.forecast)),
        headline=_headline(decoding),
        detail=f"Log-likelihood {fit.best.log_likelihood:,.4f} over {series.timeline.summary()}.{search} {method}"
        + series.gaps_note(),
        warnings=(
            *series.timeline.warnings,
            *_warnings(decoding, fit.best.degenerate, at_edge),
            *fit_warnings(fit.history),
        ),
        values={**fit_values(fit.history), **result.values, "bic": bic, "bic_by_states": scores},
        history=fit.history,
    )


def _headline(decoding: Decoding) -> str:
    names, states = quoted(decoding.series.names, 3), len(decoding.model.states)
    if states == 1:
        return f"One state describes {names}: no change of regime."
    means, levels = decoding.model.hmm.emission.means, ""
    if not decoding.model.categories and means.shape[1] == 1 and states <= _MOST_LEVELS_NAMED:
        levels = f", at about {listed(number(mean, 3) for mean in means[:, 0])}"
    return f"{states} hidden states describe {names}{levels}. {decoding.ending()}"


def _bic(fit: EmFit[Hmm], steps: int) -> float:
    return -2 * fit.best.log_likelihood + fit.best.parameters.parameter_count * float(np.log(steps))


def _best_as_counts(trials: list[EmFit[Hmm]], problem: HmmProblem) -> float:
    """The lowest BIC. At its variance floor a Gaussian gives whole numbers a density above 1; that gain is removed."""
    gain = _FLOOR_GAIN * np.count_nonzero(~np.isnan(problem.series.values))
    return float(min(_bic(fit, problem.series.observed_steps) + gain * fit.best.degenerate for fit in trials))


class _Trial(Progress):
    """The progress of one quick fit of the search. It shows in the monitor, but is never slowed down to be watched."""

    def __init__(self, whole: Progress, states: int) -> None:
        super().__init__()
        self._shown, self._prefix = whole, f"Trying {counted(states, 'state')}. "
        self.seconds_waited = whole.seconds_waited

    def check(self) -> None:
        self._shown.check()

    def report(self, fraction: float | None, message: str | None = None) -> None:
        self._shown.report(fraction, self._prefix + (message or ""))

    def publish(self, snapshot: object, linger: float = 0.0) -> None:
        self._shown.publish(snapshot)
        self.stopping, self.seconds_waited = self._shown.stopping, self._shown.seconds_waited


def _search(problem: HmmProblem, smoother: Smoother, progress: Progress) -> list[EmFit[Hmm]]:
    """Quick fits with the given number of states, or with 1, 2, 3… until more have stopped helping."""
    trials, steps = [], problem.series.observed_steps
    most = min(problem.most_states(), problem.settings.most_states)
    for states in [problem.states] if problem.states else range(1, most + 1):
        options = problem.options(states)
        starts = -(-options.starts // 2)
        iterations = min(options.max_iterations, _SEARCH_ITERATIONS)
        quick = replace(options, starts=starts, max_iterations=iterations, tolerance=_SEARCH_TOLERANCE)
        trials.append(problem.fit(states, smoother, quick, _Trial(progress, states)))
        if progress.stopping or states - 1 - np.argmin([_bic(fit, steps) for fit in trials]) >= _SEARCH_PATIENCE:
            break
    return trials


def _warnings(decoding: Decoding, at_floor: bool, at_edge: bool) -> list[str]:
    warnings, timeline = [], decoding.series.timeline
    if at_floor:
        warnings.append(
            "A state has shrunk onto one value, such as an outlier or a constant stretch. Its variance is held at a "
            "floor set by how finely the values were recorded, so the log-likelihood flatters this model."
        )
    if unused := quoted(np.array(decoding.model.states)[decoding.shares * len(timeline) < 0.5]):
        warnings.append(f"The data hardly ever visits {unused}. Fewer states may do.")
    if len(timeline.firsts) == len(timeline):
        warnings.append("Every sequence has one step, so the data says nothing about moves between states.")
    if at_edge:
        warnings.append("BIC was still falling at the most states tried. Raise that limit to look further.")
    return warnings


class HmmPreview:
    """Shows any iteration's parameters on the first steps of the data."""

    def __init__(self, inputs: HmmInputs, settings: HmmSettings) -> None:
        self._problem = HmmProblem(inputs.table, inputs.model, settings)
        self._series = self._problem.series.head(PREVIEW_STEPS)
        self._smoother = Smoother(self._problem.data[:PREVIEW_STEPS], Progress())

    def __call__(self, hmm: Hmm) -> Result:
        decoding = Decoding.of(self._problem.named(hmm), self._series, self._smoother, Progress())
        part = f", on the first {PREVIEW_STEPS:,} steps" * (len(self._problem.data) > PREVIEW_STEPS)
        return decoding.glance(f"{counted(hmm.states, 'state')} at this iteration{part}.")


HMM = Analysis("hmm", "Hidden states", run, warm_up)
