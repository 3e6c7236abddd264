"""How far one probability or utility can move before the first decision should be taken otherwise."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Floats
from workbench.engine.decisions.diagram import Diagram
from workbench.engine.decisions.solving import Policy, Solver
from workbench.engine.networks.structure import normalised

_STEPS = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4, 1)
_REACHES = (1 / 16, 1 / 4, 1, 4, 64, 1024)
"""For a utility, in spans of all the diagram's utilities."""
_MOST_ATTEMPTS = 130
_INSIDE = 1e-9
"""A probability stops this short of 0 and 1, where findings or situations could become impossible."""


@dataclass(frozen=True)
class Flip:
    """Past `value`, the `option` is better in the `situation`, which is a place in the flat policy."""

    value: float
    option: int
    situation: int


class FlipSearch:
    """Walks outwards in a few steps and then closes in, solving the whole diagram afresh at each value."""

    def __init__(self, diagram: Diagram, solver: Solver, policy: Policy) -> None:
        self._diagram = diagram
        self._solver = solver
        self._policy = policy
        tables = (diagram.tables[node] for node in diagram.utilities)
        self.span = sum(float(np.ptp(finite)) for table in tables if (finite := table[np.isfinite(table)]).size) or 1.0

    def flips(self, node: int, table: Floats, entry: int, seen: Callable[[Floats], Floats]) -> list[Flip]:
        """The nearest on each side, for a flat entry of a whole `table`. `seen` makes that the diagram's."""
        start = float(table.flat[entry])
        if node in self._diagram.utilities:
            sides = [[start + sign * self.span * reach for reach in _REACHES] for sign in (-1, 1)]
        else:
            ends = [end for end in (_INSIDE, 1 - _INSIDE) if abs(end - start) > _INSIDE * 2]
            sides = [[start + (end - start) * step for step in _STEPS] for end in ends]

        def lead(value: float) -> tuple[float, Flip]:
            self._solver.set_table(node, seen(self._changed(node, table, entry, value)))
            return self._lead(value)

        found = [self._nearest(lead, start, values) for values in sides]
        self._solver.set_table(node, seen(table))
        return [flip for flip in found if flip]

    def _changed(self, node: int, table: Floats, entry: int, value: float) -> Floats:
        """The other probabilities of the row keep their proportions."""
        changed = table.copy()
        row = changed.reshape(-1, table.shape[-1])[entry // table.shape[-1]]
        others = np.arange(len(row)) != entry % len(row)
        if node not in self._diagram.utilities:
            row[others] = (1 - value) * normalised(row[others])
        row[~others] = value
        return changed

    def _lead(self, value: float) -> tuple[float, Flip]:
        """By how much the present choice is ahead where that is least, and of which option."""
        policy = self._solver.first_policy()
        if policy is None:
            return math.inf, Flip(value, 0, 0)
        utilities = policy.utilities.reshape(len(policy.utilities), -1)
        is_chosen = np.equal.outer(np.arange(len(utilities)), self._policy.choices.ravel())
        counts = ~is_chosen & (self._policy.possible & policy.possible).ravel() & np.isfinite(utilities)
        # Options that are worth the same whatever happens would hide every other lead.
        are_best = policy.are_best.reshape(utilities.shape)
        counts &= ~(are_best & (are_best & is_chosen).any(axis=0))
        own = np.where(is_chosen, utilities, 0).sum(axis=0)
        leads = np.where(counts, own - np.where(counts, utilities, 0), np.inf)
        option, situation = np.unravel_index(leads.argmin(), leads.shape)
        return float(leads.min()), Flip(value, int(option), int(situation))

    def _nearest(self, lead: Callable[[float], tuple[float, Flip]], start: float, values: list[float]) -> Flip | None:
        near, ahead = start, math.inf
        for far in values:
            behind, flip = lead(far)
            if behind < 0:
                break
            near, ahead = far, behind
        else:
            return None
        # A lead is made of straight pieces, so the secant mostly lands on the crossing. Halving covers the rest.
        precision = 1e-9 * abs(far - start)
        for attempt in range(_MOST_ATTEMPTS):
            if abs(far - near) <= 4 * precision:
                break
            share = ahead / (ahead - behind) if math.isfinite(ahead - behind) and attempt % 4 != 3 else 0.5
            margin = precision / abs(far - near)
            middle = near + (far - near) * min(1 - margin, max(margin, share))
            there, rival = lead(middle)
            if there < 0:
                far, behind, flip = middle, there, rival
            else:
                near, ahead = middle, there if math.isfinite(there) else 0.0
        return Flip(
            round((near + far) / 2, -math.floor(math.log10(100 * precision))) + 0.0, flip.option, flip.situation
        )
