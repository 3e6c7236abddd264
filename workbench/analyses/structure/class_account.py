"""How the number of classes was settled, and the sentences that say so."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.arrays import Floats
from workbench.engine.structure.mixtures.choice import Trial, best_by_bic
from workbench.engine.structure.mixtures.model import Mixture
from workbench.wording import counted, percent

_SURE = 0.9


@dataclass(frozen=True, eq=False)
class Scouted:
    """The short `trials` before the real fit, and the `leader` that it follows. There are none if nothing was open.

    `sample` counts the cases in the trials, where those are not all.
    """

    trials: Sequence[Trial]
    leader: Trial | None
    classes: int
    is_automatic: bool
    sample: int | None

    @property
    def is_full(self) -> bool:
        return self.leader is not None and self.leader.mixture.form.is_full

    @property
    def by_bic(self) -> int:
        """The number of classes that BIC alone would choose."""
        return best_by_bic(self.trials).classes if self.is_automatic else self.classes

    def as_trial(self, final: Trial) -> Trial:
        """The real fit, with a BIC that can stand beside the trials'."""
        return replace(final, bic=self.leader.bic) if self.leader and self.sample and self.is_automatic else final


def headline(scouted: Scouted, shares: Floats, weights: Floats, noun: str) -> str:
    if scouted.classes > 1:
        sure = percent(float(np.average(shares.max(axis=0) >= _SURE, weights=weights)))
        cases = counted(float(weights.sum()), noun)
        return f"The {cases} fall into {scouted.classes} classes, {sure} of them with over 90% certainty."
    if not scouted.is_automatic:
        return "One class: nothing to tell apart."
    if scouted.leader and scouted.leader.mixture.form.numbers:
        return f"One class: the {noun}s form a single cloud."
    return "One class: the columns look independent."


def account(scouted: Scouted, mixture: Mixture) -> Iterator[str]:
    form = mixture.form
    if scouted.by_bic > scouted.classes:
        yield (
            f"More classes fit more closely (BIC prefers {scouted.by_bic}), but the rows do not thin out between them: "
            "they follow a cloud's shape. Enter a number of classes to see them."
        )
    elif scouted.is_automatic:
        yield "That number fits best for its size (by BIC)."
    if scouted.sample:
        settled = "The number of classes was chosen" if scouted.is_automatic else "Starting points were tried"
        yield f"{settled} on {counted(scouted.sample, 'case')} drawn at random; the fit uses all."
    if not form.is_full:
        if len(form.sizes) + form.numbers > 1:
            yield "Within a class, the columns are assumed to be independent."
    elif form.sizes:
        yield "Within a class the numbers vary together, and the categories are assumed to be independent."
    else:
        yield "Within a class the numbers vary together."


def choice_warnings(scouted: Scouted) -> Iterator[str]:
    if not (scouted.is_automatic and scouted.leader):
        return
    classes = scouted.classes
    if classes == max(trial.classes for trial in scouted.trials):
        yield f"BIC was still rising at {classes} classes, the most that were tried. Enter a number to try more."
    if scouted.leader.peaks < classes:
        yield (
            f"Only {scouted.leader.peaks} of the {classes} classes stand apart from each other. The rest hold outlying "
            "rows, or the tail of a skewed class."
        )
