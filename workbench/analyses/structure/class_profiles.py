"""What hidden classes look like, and how many the data supports."""

import numpy as np

from workbench.models.figures.figure import Axis, Figure, Layer, Line, Points
from workbench.models.networks.discrete_form import full_table
from workbench.models.networks.network import Network
from workbench.models.result import Table

_MOST_PROFILED = 14


def profile_figure(network: Network, moving: bool = False) -> Figure:
    """Each class's chance of the answer, in each of the most telling columns, on which the classes differ most.

    A `moving` one is redrawn many times a second, so it has lines alone.
    """
    hidden, *nodes = network.nodes
    tables = {node: full_table(network, node) for node in network.nodes}
    weights = tables[hidden]
    spreads = [weights @ np.square(tables[node] - weights @ tables[node]) for node in nodes]
    telling = sorted(range(len(nodes)), key=lambda index: -spreads[index].max())[:_MOST_PROFILED]
    answers = [
        (nodes[index], len(spreads[index]) - 1 - int(spreads[index][::-1].round(12).argmax())) for index in telling
    ]
    answers.sort(key=lambda answer: -tables[answer[0]][0, answer[1]])
    chances, places = np.array([tables[node][:, state] for node, state in answers]).T, np.arange(len(answers))
    shapes = ("circle", "square", "up", "diamond", "down", "cross")
    layers: list[Layer] = []
    for index, label in enumerate(hidden.states):
        caption = f"{label} ({weights[index]:.0%})"
        layers.append(Line(chances[index], places, caption * moving, index, width=1.2))
        if not moving:
            layers.append(Points(chances[index], places, caption, index, shapes[index % 6]))  # type: ignore[arg-type]
    labels = tuple(f"{node.name}: {node.states[state]}" for node, state in answers)
    chance = Axis("Share of the class", style="percent", limits=(0, 1))
    return Figure("Profile of each class", chance, Axis("", categories=labels, inverted=True), tuple(layers))


def bic_figure(bics: dict[int, float], classes: int) -> Figure:
    counts, values = np.array(sorted(bics.items())).T
    layers = (
        Line(counts, values),
        Points(counts, values),
        Points(np.array([classes]), np.array([bics[classes]]), "chosen", "good", "diamond", 13),
    )
    return Figure("How many classes", Axis("Classes", style="whole"), Axis("BIC (higher is better)"), layers)


def profile_table(network: Network) -> Table:
    hidden, *nodes = network.nodes
    rows = [("Share of the rows", "", *full_table(network, hidden).tolist())]
    rows += [
        (node.name, state, *chances)
        for node in nodes
        for state, chances in zip(node.states, full_table(network, node).T.tolist(), strict=True)
    ]
    return Table(
        "Classes", ("Column", "Value", *hidden.states), tuple(rows), dict.fromkeys(hidden.states, "percent"), 0
    )
