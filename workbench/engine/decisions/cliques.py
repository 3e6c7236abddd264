"""The junction tree of a diagram whose decisions have only the parents that they need."""

from collections.abc import Mapping
from typing import NamedTuple

from workbench.engine.decisions.diagram import Diagram
from workbench.engine.networks.exact.triangulation import eliminate
from workbench.engine.networks.structure import Structure
from workbench.engine.progress import Progress


class Cliques(NamedTuple):
    """Each clique lies before the one `above` it. The last has no variables, and joins the diagram's separate parts.

    `homes` has the clique of each node that can bear on the result.
    """

    scopes: list[list[int]]
    above: list[int]
    homes: dict[int, int]


def cliques_of(diagram: Diagram, needed: Mapping[int, tuple[int, ...]], progress: Progress) -> Cliques:
    sizes = diagram.sizes
    parents = tuple([needed.get(node, above) for node, above in enumerate(diagram.parents)])
    kept = set(Structure(sizes, parents).ancestral([*diagram.utilities, *diagram.findings, *diagram.decisions]))
    structure = Structure(sizes, tuple([above if node in kept else () for node, above in enumerate(parents)]))
    order = [node for node in eliminate(structure, progress).order if sizes[node] > 1 and node in kept]
    places = {node: place for place, node in enumerate(order)}
    root = len(order)
    buckets: list[set[int]] = [set() for _ in range(root + 1)]
    homes = {}
    for node in sorted(kept):
        family = [places[member] for member in (*parents[node], node) if sizes[member] > 1]
        homes[node] = min(family, default=root)
        buckets[homes[node]].update(family)
    above = []
    for place, bucket in enumerate(buckets):
        onward = bucket - {place}
        above.append(min(onward, default=root))
        buckets[above[place]] |= onward
    return Cliques([sorted([order[member] for member in bucket]) for bucket in buckets], above, homes)
