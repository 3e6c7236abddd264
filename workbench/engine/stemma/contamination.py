"""Finds witnesses whose departures from their neighbour follow one other witness too often for coincidence."""

from dataclasses import dataclass

import numpy as np
from scipy.special import bdtrc

from workbench.arrays import Integers
from workbench.engine.stemma.ancestors import ancestral_readings
from workbench.engine.stemma.trees import Tree

_FALSE_ALARM = 0.05
_FEWEST_SHARED, _FEWEST_STEPS = 4, 3
_CAUTION = 2.0
"""Scribes who mend errors repeat readings more than the average one does."""


@dataclass(frozen=True)
class Suspect:
    """Of the witness's `departures` from its neighbour in the tree, `shared` are readings of `source`."""

    witness: int
    source: int
    shared: int
    departures: int


def suspects(tree: Tree, variants: Integers) -> list[Suspect]:
    """By chance, a departure would repeat a reading as often as changes do all over the tree.

    It would fall on each variant as often as the rest of the tree changes there.
    """
    readings = ancestral_readings(tree, variants)
    changes = (readings[tree.edges[:, 0]] != readings[tree.edges[:, 1]]).sum(axis=0)
    repeating = _CAUTION * (1 + (changes - variants.max(axis=0)).sum()) / (1 + changes.sum())
    steps, found = tree.steps(), []
    for witness, beside in enumerate(tree.neighbours()[: tree.witnesses]):
        candidates = []
        for neighbour in beside:
            departs = readings[witness] != readings[neighbour]
            elsewhere = (changes - departs) * (variants[witness] >= 0)
            shared = (variants[:, departs] == readings[witness, departs]).sum(axis=1)
            shared[((steps[neighbour] > steps[witness]) | (steps[witness] < _FEWEST_STEPS))[: tree.witnesses]] = 0
            for source in np.flatnonzero(shared >= _FEWEST_SHARED):
                differs = (variants[source] != readings[neighbour]) & (variants[source] >= 0)
                each = min(1.0, repeating) * elsewhere[differs].sum() / elsewhere.sum()
                chance = bdtrc(shared[source] - 1, int(departs.sum()), each)
                if chance * tree.witnesses**2 < _FALSE_ALARM:
                    candidates.append((chance, Suspect(witness, int(source), int(shared[source]), int(departs.sum()))))
        if candidates:
            found.append(min(candidates, key=lambda candidate: candidate[0]))
    # The source of a mixed witness shares those readings too, but is not mixed for that.
    surest: dict[int, Suspect] = {}
    for _, suspect in sorted(found, key=lambda candidate: candidate[0]):
        if suspect.source not in surest:
            surest[suspect.witness] = suspect
    return list(surest.values())
