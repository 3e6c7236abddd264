"""A node's intervals as the list of cut points that Hugin and Netica keep.

There the top interval includes its upper end, and two equal cut points stand for that one value.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

from workbench.errors import InputError
from workbench.models.networks.domains import Intervals
from workbench.models.networks.node import Node


def intervals_between(name: str, cuts: Sequence[float], states: int) -> Intervals:
    if len(cuts) != states + 1:
        raise InputError(f"“{name}” has {states} states, so it needs {states + 1} cut points, but has {len(cuts)}.")
    points, top = {low for low, high in pairwise(cuts) if low == high}, max(cuts)

    def half_open(low: float, high: float) -> tuple[float, float]:
        closed = low == high or (high == top and top not in points)
        return _after(low) if low in points and low < high else low, _after(high) if closed else high

    return tuple(half_open(*sorted(pair)) for pair in pairwise(cuts))


def interval_names(cuts: Sequence[float]) -> list[str]:
    return [f"{low:.15g}" if low == high else f"{low:.15g} to {high:.15g}" for low, high in map(sorted, pairwise(cuts))]


def cuts_of(node: Node) -> list[float] | None:
    """None unless the cut points would read back as exactly these intervals."""
    if not node.intervals:
        return None
    top = node.intervals[-1][1]
    cuts = [*(low for low, _ in node.intervals), top if math.isinf(top) else math.nextafter(top, -math.inf)]
    return cuts if intervals_between(node.name, cuts, len(node.states)) == node.intervals else None


def cuts_text(cuts: Sequence[float], separator: str, infinity: str) -> str:
    return separator.join(repr(float(cut)).replace("inf", infinity) for cut in cuts)


def _after(number: float) -> float:
    return math.nextafter(number, math.inf)
