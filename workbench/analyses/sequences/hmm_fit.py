"""Fits a hidden Markov model: a new one, with BIC choosing its size if need be, or an existing one adapted."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.inputs import Input
from workbench.analyses.iterative import fit_values, fit_warnings
from workbench.analyses.outputs import Saved
from workbench.analyses.sequences.files import ForecastTable, Steps
from workbench.analyses.sequences.hmm_backtest import hmm_backtests
from workbench.analyses.sequences.hmm_drift import refuse_drift
from workbench.analyses.sequences.hmm_problem import HmmProblem
from workbench.analyses.sequences.hmm_report import Decoding
from workbench.analyses.sequences.hmm_search import Search, bic_of
from workbench.analyses.sequences.hmm_settings import HmmSettings
from workbench.analyses.sequences.markov import bic_figure
from workbench.analyses.sequences.series import PREVIEW_STEPS
from workbench.engine.em import EmFit
from workbench.engine.progress import Progress
from workbench.engine.sequences.hmm import Hmm
from workbench.engine.sequences.hmm_learning import warm_up
from workbench.engine.sequences.smoother import Smoother
from workbench.engine.sequences.structural import learning as structural_learning
from workbench.errors import InputError
from workbench.models.result import Result
from workbench.models.sequences.hidden_markov import HiddenMarkovModel
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.row_set import RowSet
from workbench.wording import counted, listed, number, quoted

_MOST_LEVELS_NAMED = 4
_ADAPT = "A saved model to adapt to this table, in place of a new one."
_FAMILY_NAMES = {
    "gaussian": "measurements (Gaussian)",
    "full": "measurements (Gaussian)",
    "poisson": "counts (Poisson)",
    "categorical": "categories",
}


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
    series = problem.series
    smoother = Smoother(problem.data, progress)
    if problem.states and problem.states > (most := problem.most_states()) and not problem.known_names:
        problem_text = f"{quoted(series.names)} has too few different values for {problem.states:,} states."
        raise InputError(f"{problem_text} Ask for at most {most}.", "states")
    may_be_counts = problem.as_counts() is not None
    search = Search.of(problem, smoother, progress) if may_be_counts or not problem.states else None
    is_stopped = progress.stopping
    problem = search.problem if search else problem
    fit = _fit(problem, search, smoother, progress)
    hmm = fit.best.parameters
    bic = bic_of(fit, problem)
    scores = []
    curve = []
    if search and not problem.states:
        scores = [bic if trial is search.chosen else bic_of(trial, problem) for trial in search.trials]
        curve = [bic_figure("Number of states", np.arange(1, len(scores) + 1), np.array(scores), hmm.states - 1)]

    without = partial(problem.refitted, hmm, progress=progress)
    backtests = hmm_backtests(hmm, series, problem.data, settings, progress, without)
    progress.report(None, "Decoding the states")
    trained_on = RowSet.of(series.row_ids()).union(inputs.model.trained_on if inputs.model else None)
    model = replace(problem.named(hmm), trained_on=trained_on)
    decoding = Decoding.of(model, series, smoother, progress)
    result = decoding.result(settings, backtests, progress, *curve)
    kind = f"{_FAMILY_NAMES[problem.family]}{', which BIC favours' * (may_be_counts and not is_stopped)}"
    sentences = (
        _without_memory(search) if search else "",
        f"Log-likelihood {fit.best.log_likelihood:,.4f} over {series.timeline.summary()}.",
        f"The values were taken as {kind}." if settings.emission is None and inputs.model is None else "",
        f"BIC compared quick fits with 1 to {counted(len(scores), 'state')}." if scores else "",
        "Counted from the known states." if problem.is_counted else fit.history.verdict(),
        backtests.sentence(),
    )
    at_edge = len(scores) == hmm.states == settings.most_states > 1
    return replace(
        result.with_outputs(Regimes(model, result.outputs.states, result.outputs.forecast)),
        headline=_headline(decoding),
        detail=" ".join(filter(None, sentences)) + series.gaps_note(),
        warnings=(
            *series.timeline.warnings,
            *_warnings(decoding, fit.best.degenerate, at_edge),
            *fit_warnings(fit.history),
        ),
        values={**fit_values(fit.history), **result.values, "bic": bic, "bic_by_states": scores},
        history=fit.history,
    )


def _fit(problem: HmmProblem, search: Search | None, smoother: Smoother, progress: Progress) -> EmFit[Hmm]:
    """In full, unless the user stopped the search."""
    if search and progress.stopping:
        return search.chosen
    if search and not (problem.states or problem.settings.allow_trend or problem.settings.left_to_right):
        refuse_drift(search, progress)
    states = search.chosen.best.parameters.states if search else problem.states
    assert states is not None
    return problem.fit(states, smoother, problem.options(states), progress)


def _without_memory(search: Search) -> str:
    if not search.passed_over:
        return ""
    return (
        f"{search.passed_over} states fit the spread of the values better, but so does the same mixture without "
        "memory, so they are not regimes."
    )


def _headline(decoding: Decoding) -> str:
    names, states = quoted(decoding.series.names, 3), len(decoding.model.states)
    if states == 1:
        return f"One state describes {names}: no change of regime."
    means, levels = decoding.model.hmm.emission.means, ""
    if not decoding.model.categories and means.shape[1] == 1 and states <= _MOST_LEVELS_NAMED:
        levels = f", at about {listed(number(mean, 3) for mean in means[:, 0])}"
    return f"{states} hidden states describe {names}{levels}. {decoding.ending()}"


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


def _warm_up() -> None:
    warm_up()
    structural_learning.warm_up()


HMM = Analysis("hmm", "Hidden states", run, _warm_up)
