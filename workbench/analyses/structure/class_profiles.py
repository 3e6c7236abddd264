"""What hidden classes look like, and how many the data supports."""

from collections.abc import Sequence
from typing import Final

import numpy as np

from workbench.arrays import Floats
from workbench.engine.structure.mixtures.choice import Trial, best_by_bic
from workbench.engine.structure.mixtures.model import Mixture
from workbench.models.figures.figure import Axis, Figure, Layer, Line, Points
from workbench.models.networks.domains import Real
from workbench.models.networks.node import Node
from workbench.models.result import Cell, Table

_MOST_PROFILED = 14
SHAPES: Final = ("circle", "square", "up", "diamond", "down", "cross")
_SDS_TO_90_PERCENT = 1.6448536269514722


def class_labels(classes: int) -> list[str]:
    return [f"class {number}" for number in range(1, classes + 1)]


def captions(mixture: Mixture) -> list[str]:
    labels = class_labels(mixture.form.classes)
    return [f"{label} ({weight:.0%})" for label, weight in zip(labels, mixture.weights, strict=True)]


def profile_figure(mixture: Mixture, nodes: Sequence[Node], moving: bool = False) -> Figure:
    """Each class's chance of the answer, in each of the most telling categories, on which the classes differ most.

    A `moving` one is redrawn many times a second, so it has lines alone.
    """
    tables = [mixture.label_table(category) for category in range(len(nodes))]
    weights = mixture.weights
    spreads = [weights @ np.square(table - weights @ table) for table in tables]
    telling = sorted(range(len(nodes)), key=lambda index: -spreads[index].max())[:_MOST_PROFILED]
    answers = [(index, len(spreads[index]) - 1 - int(spreads[index][::-1].round(12).argmax())) for index in telling]
    answers.sort(key=lambda answer: -tables[answer[0]][0, answer[1]])
    chances = np.array([tables[index][:, state] for index, state in answers]).T
    labels = tuple(f"{nodes[index].name}: {nodes[index].states[state]}" for index, state in answers)
    chance = Axis("Share of the class", style="percent", limits=(0, 1))
    title = "Profile of each class" + _some(len(answers), len(nodes), "categories")
    return Figure(title, chance, Axis("", categories=labels, inverted=True), _profiles(mixture, chances, moving))


def number_profile_figure(mixture: Mixture, nodes: Sequence[Node]) -> Figure:
    """Each class's means, in standard deviations of the whole table."""
    weights = mixture.weights
    apart = mixture.means - weights @ mixture.means
    apart /= np.sqrt(weights @ (np.square(apart) + np.diagonal(mixture.covariances, axis1=1, axis2=2)))
    telling = np.argsort(-weights @ np.square(apart), kind="stable")[:_MOST_PROFILED]
    telling = telling[np.argsort(-apart[0, telling], kind="stable")]
    names = Axis("", categories=tuple(nodes[index].name for index in telling), inverted=True)
    title = "Means of each class" + _some(len(telling), len(nodes), "numbers")
    distance = Axis("Standard deviations from the overall mean")
    return Figure(title, distance, names, _profiles(mixture, apart[:, telling], False))


def _some(shown: int, count: int, noun: str) -> str:
    return f" (the {shown} most telling of {count:,} {noun})" if shown < count else ""


def _profiles(mixture: Mixture, values: Floats, moving: bool) -> tuple[Layer, ...]:
    places = np.arange(values.shape[1])
    layers: list[Layer] = []
    for index, caption in enumerate(captions(mixture)):
        layers.append(Line(values[index], places, caption if moving else "", index, width=1.2))
        if not moving:
            layers.append(Points(values[index], places, caption, index, SHAPES[index % len(SHAPES)]))
    return tuple(layers)


def bic_figure(trials: Sequence[Trial], final: Trial) -> Figure:
    kinds = sorted({trial.mixture.form.is_full for trial in trials})
    layers: list[Layer] = []
    for is_full in kinds:
        bics = best_bics([trial for trial in (*trials, final) if trial.mixture.form.is_full == is_full])
        counts, values = np.array(list(bics.items())).T
        label = "" if len(kinds) == 1 else "numbers vary together" if is_full else "numbers independent"
        layers.append(Line(counts, values, colour=int(is_full)))
        layers.append(Points(counts, values, label, int(is_full), SHAPES[is_full]))
    layers.append(Points(np.array([final.classes]), np.array([final.bic]), "chosen", "good", "diamond", 13))
    return Figure("How many classes", Axis("Classes", style="whole"), Axis("BIC (higher is better)"), tuple(layers))


def best_bics(trials: Sequence[Trial]) -> dict[int, float]:
    """By the number of classes."""
    counts = sorted({trial.classes for trial in trials})
    return {count: best_by_bic([trial for trial in trials if trial.classes == count]).bic for count in counts}


def profile_table(mixture: Mixture, nodes: Sequence[Node]) -> Table:
    labels = class_labels(mixture.form.classes)
    rows = [("Share of the rows", "", *mixture.weights.tolist())]
    rows += [
        (node.name, state, *chances)
        for category, node in enumerate(nodes)
        for state, chances in zip(node.states, mixture.label_table(category).T.tolist(), strict=True)
    ]
    return Table("Classes", ("Column", "Value", *labels), tuple(rows), dict.fromkeys(labels, "percent"), 0)


def number_table(mixture: Mixture, nodes: Sequence[Node]) -> Table:
    rows: list[tuple[Cell, ...]] = []
    for number, node in enumerate(nodes):
        means = mixture.means[:, number]
        sds = np.sqrt(mixture.covariances[:, number, number])
        figures = {"mean": means, "standard deviation": sds}
        if node.domain == Real(logarithmic=True):
            reach = _SDS_TO_90_PERCENT * sds
            logarithms = {"median": means, "5th percentile": means - reach, "95th percentile": means + reach}
            figures = {name: np.exp(values) for name, values in logarithms.items()}
        rows += [(node.name, name, *values.tolist()) for name, values in figures.items()]
    return Table("Numbers in each class", ("Column", "Statistic", *class_labels(mixture.form.classes)), tuple(rows))
