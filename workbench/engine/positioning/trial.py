"""The held-out scans on which methods are tried, and the circles that their errors call for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.positioning.grid import Estimates
from workbench.engine.positioning.survey import Division, Survey, Transmitters, divide

_HELD_OUT_SCANS = 1000
_ENOUGH_BLOCKS = 300
"""They settle a dozen weights and the circles' size. Each further fold would cost a whole map."""
STATED_COVERAGE = 0.9
_AIM = 0.9
_AIM_UNWIDENED = 0.92
"""Later scans are harder than the survey's own. Only Auto measures by how much, so the other methods aim higher."""


@dataclass(frozen=True, eq=False)
class Trial:
    """A survey, and the sample of its `rows` on which methods are tried while their fold is held out."""

    survey: Survey
    transmitters: Transmitters
    division: Division
    tried_folds: range
    rows: Integers

    @cached_property
    def sample(self) -> Survey:
        return self.survey.take(self.rows)

    @cached_property
    def folds(self) -> Integers:
        return self.division.fold_of_row[self.rows]

    @property
    def blocks(self) -> int:
        """How many independent places vouch for the trial."""
        return self.division.blocks * len(self.tried_folds) // len(self.division.folds)

    def radius_scale(self, method: str, held_out: Estimates, without: int | None = None) -> float:
        """What turns a spread into a radius that holds 90% of new places; wider when few places vouch for it."""
        ratios = (held_out.errors(self.sample.points) / held_out.spreads)[self.folds != without]
        ratios = ratios[np.isfinite(ratios)]
        share = np.clip(
            STATED_COVERAGE * (self.blocks + 1) / self.blocks, _AIM if method == "auto" else _AIM_UNWIDENED, 1
        )
        return float(np.quantile(ratios, share)) if len(ratios) else np.nan

    def radii(self, method: str, held_out: Estimates) -> Floats:
        """Each fold's circles are sized on the other folds, so that counting the truths inside them is a test."""
        scales = np.array([self.radius_scale(method, held_out, fold) for fold in self.tried_folds])
        return held_out.spreads * scales[self.folds]


def trial_of(survey: Survey, transmitters: Transmitters, random: np.random.Generator) -> Trial:
    division = divide(survey, random)
    folds = division.folds[: max(2, -(-_ENOUGH_BLOCKS * len(division.folds) // division.blocks))]
    return Trial(survey, transmitters, division, folds, division.sample(_HELD_OUT_SCANS, random, folds))
