"""One column as a structural model sees it."""

from functools import cached_property

import numpy as np

from workbench.arrays import Flags, Floats
from workbench.engine.sequences.scales import decimal_step, typical_changes

LEAST_STATE_NOISE = 1e-16
LEAST_OBSERVATION_NOISE = 1e-8
"""As shares of the variance of a step."""


class Readings:
    """`values` are the `recorded` ones or their logarithms, NaN in gaps. `opens` marks first steps of sequences.

    `drift` is the mean change in a step, and `size` the spread of changes; it is 0 if nothing ever changes.
    """

    def __init__(self, recorded: Floats, opens: Flags, is_log: bool = False) -> None:
        self.recorded = recorded
        self.opens = opens
        self.is_log = is_log
        self.values = np.log(recorded) if is_log else np.ascontiguousarray(recorded)
        self.firsts = np.flatnonzero(opens)
        self.known = np.flatnonzero(~np.isnan(recorded))
        self.cells = np.diff(np.searchsorted(self.known, self.firsts), append=len(self.known))
        self.drift, self.size = typical_changes(self.values, opens)

    def __len__(self) -> int:
        return len(self.opens)

    def on_scale(self, is_log: bool) -> "Readings":
        return self if is_log == self.is_log else Readings(self.recorded, self.opens, is_log)

    def tail(self, steps: int) -> "Readings":
        """At most so many steps, up to the last value. The whole, if those would never change."""
        if len(self) <= steps:
            return self
        stop = int(self.known[-1]) + 1
        kept = slice(max(0, stop - steps), stop)
        tail = Readings(self.recorded[kept], np.append(True, self.opens[kept][1:]), self.is_log)
        return tail if tail.size else self

    @cached_property
    def first_values(self) -> Floats:
        """Of each sequence, or failing that of a later or the last one."""
        if not len(self.known):
            return np.zeros(len(self.firsts))
        return self.values[self.known[np.minimum(np.searchsorted(self.known, self.firsts), len(self.known) - 1)]]

    @cached_property
    def longest(self) -> int:
        return int(np.diff(self.firsts, append=len(self)).max())

    @cached_property
    def noise_floor(self) -> float:
        """The variance of rounding to the last decimal place."""
        step = decimal_step(self.recorded) / (np.nanmax(self.recorded) if self.is_log else 1)
        return max(step**2 / 12, LEAST_OBSERVATION_NOISE * self.size**2)

    @cached_property
    def log_jacobian(self) -> float:
        """Makes the log-likelihood that of the recorded values, given each sequence's first."""
        return float(self.first_values[self.cells > 0].sum() - np.nansum(self.values)) if self.is_log else 0.0

    @cached_property
    def spread(self) -> float:
        """Of the values about their sequence's mean."""
        owners = np.repeat(np.arange(len(self.cells)), self.cells)
        values = self.values[self.known]
        return float(
            np.std(values - (np.bincount(owners, values, len(self.cells)) / np.maximum(self.cells, 1))[owners])
        )
