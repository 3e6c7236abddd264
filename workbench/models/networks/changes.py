"""How far evidence has moved a belief."""

import math
from typing import NamedTuple

from workbench.models.networks.beliefs import NetworkBeliefs

_LEAST_CHANGE = 0.0005
"""Less would read as 0.0 points."""


class Change(NamedTuple):
    """`state` is the one that has gained most, if the node has states, and `size` is the probability that it gained."""

    size: float = 0.0
    text: str = ""
    state: str | None = None


def change_of(name: str, before: NetworkBeliefs, after: NetworkBeliefs) -> Change:
    if name in before.numbers and name in after.numbers and before.numbers[name].sd > 0:
        shift = (after.numbers[name].mean - before.numbers[name].mean) / before.numbers[name].sd
        # What moves when a normal distribution shifts that far, so that numbers rank among states.
        change = Change(math.erf(abs(shift) / math.sqrt(8)), f"{shift:+.1f} SD")
    elif (old := before.posteriors.get(name)) and (new := after.posteriors.get(name)) and old.keys() == new.keys():
        state = max(new, key=lambda state: new[state] - old[state])
        gain = new[state] - old[state]
        change = Change(gain, f"{100 * gain:+.1f}", state)
    else:
        return Change()
    return change if change.size >= _LEAST_CHANGE else Change()
