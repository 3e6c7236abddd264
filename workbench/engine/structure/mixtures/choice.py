"""How many classes a table has, and whether their numbers vary together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.engine.em import EmOptions, run_em
from workbench.engine.progress import Progress
from workbench.engine.structure.mixtures.learning import MixtureLearning, MixtureProblem
from workbench.engine.structure.mixtures.model import Mixture
from workbench.engine.structure.mixtures.peaks import Peaks, find_peaks
from workbench.wording import counted

MOST_CLASSES = 20
_TRIAL = EmOptions(starts=4, max_iterations=60, tolerance=1e-3)
_TRIAL_WITH_NUMBERS = EmOptions(starts=3, max_iterations=20, tolerance=1e-3)
"""These begin from k-means, which is already near."""
_THOROUGH = EmOptions(starts=10, max_iterations=40, tolerance=1e-3)
_PATIENCE = 2
"""Further classes that are tried once BIC has stopped rising."""
_PATIENCE_FOR_PEAKS = 3
"""The same while it rises with no new peak to show, which in a skewed cloud it does without end."""


@dataclass(frozen=True, eq=False)
class Trial:
    """A short fit from `start`. Its `peaks` are counted only if it beats all simpler fits, and are 0 otherwise."""

    start: Mixture
    mixture: Mixture
    bic: float
    has_collapsed: bool
    peaks: int = 0

    @property
    def classes(self) -> int:
        return self.mixture.form.classes


@dataclass(frozen=True, eq=False)
class Trials:
    """`kinds` are the values of `is_full` to try. The `problem`'s rows should be one to a case if they have numbers."""

    problem: MixtureProblem
    kinds: Sequence[bool]
    options: EmOptions
    progress: Progress

    def of_classes(self, classes: int) -> list[Trial]:
        return [self._best(self.problem.learning(classes, is_full), _THOROUGH) for is_full in self.kinds]

    def bettered(self, leader: Trial) -> Trial:
        """The best of more starts, unless that spends a class on one cloud's shape and so loses a peak."""
        learning = self.problem.learning(leader.classes, leader.mixture.form.is_full)
        learning.given_starts[0] = leader.start
        rival = self._best(learning, _THOROUGH)
        peaks = len(self.peaks_of(rival.mixture).groups)
        return replace(rival, peaks=peaks) if peaks >= leader.peaks else leader

    def of_every_size(self) -> list[Trial]:
        """1, 2, 3… classes, until more have stopped helping."""
        trials: list[Trial] = []
        latest: dict[bool, Trial | None] = dict.fromkeys(self.kinds)
        for classes in range(1, MOST_CLASSES + 1):
            self.progress.report(None, f"Trying {counted(classes, 'class', 'classes')}")
            latest = {is_full: self._grown(classes, is_full, fewer) for is_full, fewer in latest.items()}
            trials += self._with_peaks([trial for trial in latest.values() if trial], trials)
            latest = {is_full: trial for is_full, trial in latest.items() if _is_rising(trials, is_full, classes)}
            if not latest or classes - chosen(trials).classes >= _PATIENCE_FOR_PEAKS or self.progress.stopping:
                break
        return trials

    def peaks_of(self, mixture: Mixture) -> Peaks:
        return find_peaks(mixture, self.problem.rows, self.problem.progress)

    def _grown(self, classes: int, is_full: bool, fewer: Trial | None) -> Trial:
        learning = self.problem.learning(classes, is_full)
        if fewer is not None:
            learning.given_starts[0] = learning.with_one_split(fewer.mixture, np.random.default_rng(self.options.seed))
        return self._best(learning, _TRIAL_WITH_NUMBERS if learning.form.numbers else _TRIAL)

    def _best(self, learning: MixtureLearning, short: EmOptions) -> Trial:
        starts = 1 if learning.form.classes == 1 else short.starts
        options = replace(short, starts=starts, seed=self.options.seed, accelerate=self.options.accelerate)
        fit = run_em(learning, options, self.progress.inner())
        bic = self.problem.rows.bic(fit.best.log_likelihood, learning.form.parameter_count)
        return Trial(fit.history.frames[0][1], fit.best.parameters, bic, fit.best.degenerate)

    def _with_peaks(self, new: list[Trial], earlier: list[Trial]) -> list[Trial]:
        """The `new` trials, with the peaks of a record-breaker, and with a fit of one class to each if that is new."""
        leader = best_by_bic(new)
        if earlier and leader.bic <= best_by_bic(earlier).bic:
            return new
        others = [trial for trial in new if trial is not leader]
        if not self.problem.rows.numbers:
            return [*others, replace(leader, peaks=leader.classes)]
        peaks = self.peaks_of(leader.mixture)
        count = len(peaks.groups)
        others.append(replace(leader, peaks=count))
        if earlier and chosen(earlier).peaks < count < leader.classes:
            learning = self.problem.learning(count, max(self.kinds))
            learning.given_starts[0] = learning.from_shares(peaks.shares)
            joined = self._best(learning, replace(_TRIAL_WITH_NUMBERS, starts=1))
            others.append(replace(joined, peaks=len(self.peaks_of(joined.mixture).groups)))
        return others


def best_by_bic(trials: Sequence[Trial]) -> Trial:
    return max(trials, key=lambda trial: (not trial.has_collapsed, trial.bic))


def chosen(trials: Sequence[Trial]) -> Trial:
    """The fewest classes that show the most peaks."""
    return max(trials, key=lambda trial: (trial.peaks, -trial.classes, trial.bic))


def _is_rising(trials: Sequence[Trial], is_full: bool, classes: int) -> bool:
    own = [trial for trial in trials if trial.mixture.form.is_full == is_full]
    return classes - best_by_bic(own).classes < _PATIENCE
