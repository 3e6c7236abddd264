"""The pictures that explanations share: a short ranking as horizontal bars, and the densities of a number."""

from collections.abc import Mapping, Sequence

import numpy as np

from workbench.arrays import Floats
from workbench.models.figures.figure import Axis, Bars, Colour, Figure, Layer, Line, Rule
from workbench.models.networks.beliefs import NumberBelief
from workbench.models.networks.definitions.linear_gaussian import term
from workbench.models.networks.node import Node

MOST_BARS, _FEWEST_PLACES = 8, 4


def ranking(title: str, names: Sequence[str], axis: Axis, *layers: Layer) -> Figure:
    """Only the first few `names` are drawn, and the title says so."""
    shown = tuple(names[:MOST_BARS])
    title += f" (first {len(shown)} of {len(names):,})" * (len(shown) < len(names))
    # One or two bars would otherwise swell to fill the plot.
    margin = 0.6 + max(0, _FEWEST_PLACES - len(shown)) / 2
    names_axis = Axis("", categories=shown, limits=(-margin, len(shown) - 1 + margin), inverted=True)
    return Figure(title, axis, names_axis, layers)


def densities(node: Node, beliefs: Mapping[str, NumberBelief]) -> Figure:
    """A curve for each named belief about one number node, or a rule where it is certain."""
    layers: list[Layer] = []
    for colour, (name, belief) in enumerate(beliefs.items()):
        if not belief.shares:
            layers.append(Rule(belief.mean, name, colour, vertical=True))
            continue
        edges, step = np.linspace(*belief.span, len(belief.shares) + 1, retstep=True)
        layers.append(Line(node.scale.unscaled(edges[1:] - step / 2), np.array(belief.shares) / step, name, colour))
    across = Axis(node.label, "log" if node.scale.logarithmic else "linear")
    return Figure(node.label, across, Axis(f"Density of {term(node)}"), tuple(layers))


def bars(
    ends: Sequence[float] | Floats,
    label: str = "",
    colour: Colour = 0,
    start: float = 0.0,
    slot: tuple[int, int] = (0, 1),
) -> Bars:
    """One bar for each name of a `ranking`, none for NaN. `slot` is (which, of how many) bars beside each name."""
    values, thickness = np.asarray(ends, dtype=float)[:MOST_BARS], 0.7 / slot[1]
    places = np.flatnonzero(~np.isnan(values))
    centres = places + thickness * (slot[0] - (slot[1] - 1) / 2)
    return Bars(centres, values[places], label, colour, thickness, np.full(len(places), start), horizontal=True)
