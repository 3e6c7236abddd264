"""How one belief depends on each table entry.

When an entry moves and the rest of its row keeps its proportions, P(evidence) and P(state, evidence) are both straight
lines in that entry (Castillo, Gutiérrez and Hadi 1997). Two passes therefore give the whole curve for every entry.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.networks.structure import Structure

_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Sensitivity:
    """Moving `entries[i]` by d from `values[i]` makes the belief (belief + joint[i] d) / (1 + evidence[i] d).

    Entries that have no effect are left out, and so are those of exactly 0 or 1, which state logic, not an estimate.
    """

    belief: float
    entries: Integers
    values: Floats
    joint: Floats
    evidence: Floats

    def among_the_first(self, entries: int) -> "Sensitivity":
        kept = self.entries < entries
        return Sensitivity(self.belief, self.entries[kept], self.values[kept], self.joint[kept], self.evidence[kept])

    def slopes(self) -> Floats:
        return self.joint - self.belief * self.evidence

    def beliefs_at(self, values: Floats) -> Floats:
        """The belief when each entry alone takes its value here, strictly between 0 and 1."""
        change = values - self.values
        return np.clip((self.belief + self.joint * change) / (1 + self.evidence * change), 0, 1)

    def values_giving(self, wanted: float) -> Floats:
        """The value at which each entry alone makes the belief `wanted`; NaN if there is none."""
        with np.errstate(divide="ignore", invalid="ignore"):
            change = (wanted - self.belief) / (self.joint - wanted * self.evidence)
            values, still_possible = self.values + change, 1 + self.evidence * change > 1e-9
        reachable = (values >= -_ROUNDING) & (values <= 1 + _ROUNDING) & still_possible
        return np.where(reachable, np.clip(values, 0, 1), np.nan)


def sensitivity(
    structure: Structure, tables: Floats, families_given: Callable[[Mapping[int, Floats]], tuple[float, Floats]],
    findings: Mapping[int, Floats], target: int, state: int,
) -> Sensitivity:  # fmt: skip
    """Of P(target = state | findings), which must be possible.

    `families_given` gives ln P(findings) and the posterior of every family, laid out like `tables`.
    """
    in_state = (np.arange(structure.sizes[target]) == state) * findings.get(target, 1.0)
    log_evidence, given = families_given(findings)
    log_both, given_both = families_given({**findings, target: in_state})
    if math.isinf(log_both):
        given_both = np.zeros(len(tables))
    belief = min(1.0, math.exp(log_both - log_evidence))
    entries = np.flatnonzero((tables > 0) & (tables < 1))
    values = tables[entries]

    def relative_slopes(posteriors: Floats) -> Floats:
        rest_of_row = (structure.row_totals(posteriors) - posteriors)[entries]
        return posteriors[entries] / values - rest_of_row / (1 - values)

    joint, evidence = belief * relative_slopes(given_both), relative_slopes(given)
    # A slope that is only rounding error is small beside the two terms that cancelled to give it.
    scale = belief * structure.row_totals(given + given_both)[entries] / (values * (1 - values))
    matter = np.abs(joint - belief * evidence) > _ROUNDING * scale
    return Sensitivity(belief, entries[matter], values[matter], joint[matter], evidence[matter])
