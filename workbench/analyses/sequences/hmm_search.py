"""Chooses a hidden Markov model's number of states, and its kind of emission, by quick fits."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.analyses.sequences.hmm_problem import HmmProblem
from workbench.engine.em import EmFit, EmOptions, run_em
from workbench.engine.progress import Progress
from workbench.engine.sequences.hmm import Hmm, Observations
from workbench.engine.sequences.hmm_learning import HmmLearning
from workbench.engine.sequences.smoother import Smoother
from workbench.wording import counted

_FLOOR_GAIN = float(np.log(12 / (2 * np.pi)))
_QUICK = EmOptions(max_iterations=80, tolerance=1e-3)
_PATIENCE = 2


def bic_of(fit: EmFit[Hmm], problem: HmmProblem) -> float:
    charge = fit.best.parameters.parameter_count * float(np.log(problem.series.observed_steps))
    return charge - 2 * fit.best.log_likelihood


@dataclass(frozen=True, eq=False)
class Search:
    """`trials` have the given number of states, or else 1, 2, 3… of them."""

    problem: HmmProblem
    trials: list[EmFit[Hmm]]
    chosen: EmFit[Hmm]

    @classmethod
    def of(cls, problem: HmmProblem, smoother: Smoother, progress: Progress) -> "Search":
        """Values that could be counts are tried both ways."""
        search = _search(problem, smoother, progress)
        if (rival := problem.as_counts()) and not progress.stopping:
            return min(search, _search(rival, smoother, progress), key=lambda own: own.fair_bic)
        return search

    @property
    def lowest(self) -> EmFit[Hmm]:
        """By BIC alone."""
        return min(self.trials, key=lambda trial: bic_of(trial, self.problem))

    @property
    def passed_over(self) -> int:
        """The number of states that BIC alone would have chosen, or 0 if that is the choice."""
        return 0 if self.lowest is self.chosen else self.lowest.best.parameters.states

    @property
    def fair_bic(self) -> float:
        """At its variance floor a Gaussian gives whole numbers a density above 1; that gain is removed."""
        gain = _FLOOR_GAIN * int(np.count_nonzero(~np.isnan(self.problem.series.values)))
        return bic_of(self.chosen, self.problem) + gain * self.chosen.best.degenerate


class _Trial(Progress):
    """The progress of one quick fit of the search. It shows in the monitor, but is never slowed down to be watched."""

    def __init__(self, whole: Progress, states: int) -> None:
        super().__init__()
        self._shown = whole
        self._prefix = f"Trying {counted(states, 'state')}. "
        self.seconds_waited = whole.seconds_waited

    def check(self) -> None:
        self._shown.check()

    def report(self, fraction: float | None, message: str | None = None) -> None:
        self._shown.report(fraction, self._prefix + (message or ""))

    def publish(self, snapshot: object, linger: float = 0.0) -> None:
        self._shown.publish(snapshot)
        self.stopping = self._shown.stopping
        self.seconds_waited = self._shown.seconds_waited


def _search(problem: HmmProblem, smoother: Smoother, progress: Progress) -> Search:
    """States are added until more have stopped helping."""
    trials = []
    most = min(problem.most_states(), problem.settings.most_states)
    for states in [problem.states] if problem.states else range(1, most + 1):
        options = problem.options(states)
        iterations = min(options.max_iterations, _QUICK.max_iterations)
        quick = replace(options, starts=-(-options.starts // 2), max_iterations=iterations, tolerance=_QUICK.tolerance)
        trials.append(problem.fit(states, smoother, quick, _Trial(progress, states)))
        if progress.stopping or states - 1 - np.argmin([bic_of(fit, problem) for fit in trials]) >= _PATIENCE:
            break
    ranked = sorted(trials, key=lambda fit: bic_of(fit, problem))
    claims = (fit for fit in ranked if fit is trials[0] or _beats_its_mixture(fit, problem, smoother, progress))
    return Search(problem, trials, next(claims))


def _beats_its_mixture(fit: EmFit[Hmm], problem: HmmProblem, smoother: Smoother, progress: Progress) -> bool:
    """A mixture is the model in which every step opens a sequence, so that its weights are the first-step chances."""
    progress.report(None, "Comparing with a mixture that has no memory")
    hmm = fit.best.parameters
    expected = smoother.expected(hmm)
    visits = expected.firsts + expected.moves.sum(axis=0) + 1
    weights = visits / visits.sum()
    first = Hmm(weights, np.tile(weights, (hmm.states, 1)), hmm.emission)
    apart = Smoother(Observations(problem.data.values, np.ones(len(problem.data), dtype=bool)), progress)
    mixture = run_em(HmmLearning(apart, problem.scales, lambda *_: first, progress), _QUICK, progress.inner())
    charge = (hmm.states - 1 + hmm.emission.parameter_count) * np.log(problem.series.observed_steps)
    return bool(bic_of(fit, problem) < charge - 2 * mixture.best.log_likelihood)
