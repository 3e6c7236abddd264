"""What is inside a trained classifier: its network, its logistic weights and its most telling words."""

from collections.abc import Sequence

import numpy as np

from workbench.analyses.classify.decisions import log_odds_bars
from workbench.analyses.networks.fitted_nodes import fitted_nodes
from workbench.engine.classify.cases import Cases
from workbench.engine.classify.discriminative import as_tables
from workbench.engine.classify.model import Model
from workbench.engine.classify.numbers import Slopes
from workbench.engine.classify.shapes import Shape
from workbench.models.figures.figure import Figure
from workbench.models.networks.domains import NO_INTERVAL
from workbench.models.networks.node import Node
from workbench.models.result import Cell, Table
from workbench.wording import listed, number, quoted, unused_name

_TELLING_WORDS, _MOST_WEIGHTS = 9, 5000
_NO_WEIGHT = 1e-9
"""Log-odds smaller than this are what rounding has left of zero."""


def network_nodes(model: Model, target: Node, inputs: Sequence[Node], cases: Cases) -> tuple[Node, ...] | None:
    """None if no network of the model's shape gives its probabilities."""
    nodes = [target, *(inputs[index] for index in model.shape.inputs)]
    if (
        len(model.words)
        or model.numbers
        or model.given is not None
        or (model.tables is None and model.shape.arcs_to_equivalence())
    ):
        return None
    structure, tables = (
        as_tables(model, cases) if model.tables is None else (model.shape.structure(cases), model.tables)
    )
    nodes = [
        node if len(node.states) == size else _with_missing(node)
        for node, size in zip(nodes, structure.sizes, strict=True)
    ]
    return fitted_nodes(nodes, structure, tables)


def _with_missing(node: Node) -> Node:
    states = (*node.states, unused_name("missing", node.states))
    return Node.uniform(node.name, states, node.intervals and (*node.intervals, NO_INTERVAL))


def equivalence_note(name: str, shape: Shape, names: Sequence[str], hidden: Sequence[str]) -> str:
    """`hidden` names the nodes around the class that have no column."""
    if hidden:
        problem = f"“{name}” is not equivalent to logistic regression, since there is no column for {quoted(hidden)}."
        return f"{problem} It allows only standard training."
    if not (arcs := shape.arcs_to_equivalence()):
        return f"“{name}” is equivalent to logistic regression, so it can be tuned to predict and still be a network."
    wanted = listed((f"“{names[parent]}” → “{names[child]}”" for parent, child in arcs), 20)
    return (
        f"“{name}” is not equivalent to logistic regression; adding {wanted} would make it so. Its “tuned to "
        "predict” figures are for a logistic regression on the same inputs, which the network may not be able to match."
    )


def weight_table(
    title: str, model: Model, classes: Sequence[str], inputs: Sequence[Node], numbers: Sequence[str], positive: int
) -> Table:
    """The largest weights. Of two classes only the log-odds of the `positive` one are shown."""
    nodes = [_with_missing(inputs[index]) for index in model.shape.inputs]

    def shown(weights: np.ndarray, unit: float = 1.0) -> list[float]:
        odds = weights[[positive]] - weights[1 - positive] if len(classes) == 2 else weights
        return [float(each / unit) if abs(each) >= _NO_WEIGHT else 0.0 for each in odds]

    sizes = [np.abs(factor.weights).max(axis=-1) for factor in model.factors]
    ranked = np.sort(np.concatenate([[0.0], *(size.ravel() for size in sizes)]))
    smallest = ranked[max(0, len(ranked) - _MOST_WEIGHTS - 1)]
    rows: list[tuple[Cell, ...]] = [("Intercept", *shown(model.offset))]
    if isinstance(slopes := model.numbers, Slopes):
        means, sds = slopes.scaling.means, slopes.scaling.sds
        for name, mean, sd, slope, gap in zip(numbers, means, sds, slopes.weights, slopes.if_missing, strict=True):
            rows.append((f"{name}, for each 1 above {number(mean)}", *shown(slope, sd)))
            rows += [(f"{name} = missing", *shown(gap))] * bool(gap.any())
    for factor, size in zip(model.factors, sizes, strict=True):
        for states in np.argwhere(size > smallest).tolist():
            members = zip((nodes[node - 1] for node in factor.nodes), states, strict=True)
            feature = " and ".join(f"{node.name} = {node.states[state]}" for node, state in members)
            rows.append((feature, *shown(factor.weights[tuple(states)])))
    headings = (f"Log-odds of {classes[positive]}",) if len(classes) == 2 else classes
    return Table(title + f" (the {_MOST_WEIGHTS:,} largest)" * bool(smallest), ("Feature", *headings), tuple(rows))


def telling_words(model: Model, words: Sequence[str], cases: Cases, positive: int, name: str) -> Figure:
    """Ranked by weight times the root of frequency, so that a word seen twice does not head the list."""
    weights = model.word_weights[:, positive] - np.delete(model.word_weights, positive, axis=1).mean(axis=1)
    present, is_positive = cases.words[:, model.words], cases.labels == positive
    shares = [present.T @ (group / max(1, group.sum())) for group in (is_positive, ~is_positive & (cases.labels >= 0))]
    ranked = np.argsort(-weights * np.abs(shares[0] - shares[1]) ** 0.5, kind="stable")
    shown = np.unique(np.concatenate([ranked[:_TELLING_WORDS], ranked[-_TELLING_WORDS:]]))
    shown = shown[np.argsort(-weights[shown], kind="stable")]
    return log_odds_bars("Most telling words", [words[word] for word in model.words[shown]], weights[shown], name)
