"""Which columns are best taken as numbers rather than ranges, on which scale, and the nodes that they make."""

import math
from collections.abc import Callable, Collection, Iterable

import numpy as np

from workbench.arrays import Flags, Floats
from workbench.engine.gaussian.cells import Cells
from workbench.errors import InputError
from workbench.models.networks.definitions.linear_gaussian import LARGEST, LinearGaussian
from workbench.models.networks.domains import Real, States
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.models.networks.number_edits import Normal, as_number, cut_into, numbers_above, rescaled, typical
from workbench.models.tables.column import Column
from workbench.models.tables.intervals import MOST_NUMBERS_AS_STATES, cut_column, node_for

ColumnOf = Callable[[str], Column | None]
"""Finds the column that goes with a node, by the node's name."""

_SPIKE_SHARE = 0.3
"""No normal has this much of its weight on one value, even when it is rounded to a standard deviation's steps."""
_SKEWED = 0.8
_LEAST_LOG_SD = 0.3
"""Over a narrower range the logarithm is nearly straight, and would only make the equations harder to read."""
_HOPELESSLY_SKEWED = 3.0
"""Past this, a normal puts a sixth or more of its weight where the column has none."""
_CELLS_EXAMINED = 200_000
_THIRD = 0.4307
"""The standard deviations from the mean that cut a normal into thirds."""


def is_measured(column: Column) -> bool:
    """Whether it holds many different numbers, and none that a large share of the rows have in common."""
    if column.kind != "number" or column.banded:
        return False
    numbers = _examined(column)
    is_exact = ~column.is_limit() & np.isfinite(column.stored)
    counts = np.unique(column.stored[is_exact][:: 1 + len(column) // _CELLS_EXAMINED], return_counts=True)[1]
    if len(counts) <= MOST_NUMBERS_AS_STATES or counts.max() > _SPIKE_SHARE * len(numbers):
        return False
    return bool(np.abs(numbers).max() <= math.sqrt(LARGEST))


def scale_for(column: Column) -> Real | None:
    """None unless a normal distribution suits the column, as it is or in logarithms."""
    if not is_measured(column):
        return None
    numbers = _examined(column)
    skewness = _skewness(numbers)
    if skewness > _SKEWED and not _not_positive(column).any() and _is_likelier_in_logarithms(numbers[numbers > 0]):
        return Real(logarithmic=True)
    # One wild cell is for the user to find, and no reason to cut the column.
    return Real() if abs(_skewness(np.sort(numbers)[1:-1])) < _HOPELESSLY_SKEWED else None


def usual_of(column: Column, scale: Real) -> Normal | None:
    """The column's mean and variance on this scale; None if it holds no numbers."""
    if column.kind != "number":
        return None
    check_scale(column, scale)
    numbers = scale.scaled(_examined(column))
    numbers = numbers[np.isfinite(numbers)]
    return Normal(float(numbers.mean()), float(numbers.var())) if len(numbers) else None


def check_scale(column: Column, scale: Real) -> None:
    if scale.logarithmic and (cells := _not_positive(column)).any():
        raise InputError(
            f"{column.first_cell(cells)} is not above 0, as a log scale needs. Switch the node's log scale off, or "
            "correct the cell."
        )


def cells_of(columns: Iterable[tuple[Column, Real]]) -> Cells:
    """Number columns for the engine, each on its scale. Refuses a cell that the scale cannot hold."""
    values = []
    limits = {}
    for place, (column, scale) in enumerate(columns):
        numbers = column.stand_ins()
        check_scale(column, scale)
        if (is_huge := (np.abs(numbers) > math.sqrt(LARGEST)) & ~column.is_limit()).any():
            raise InputError(f"{column.first_cell(is_huge)} is too large to compute with. Correct it, or empty it.")
        if column.limits is not None:
            bounds = column.bounds()
            numbers = np.where(bounds.is_limit(), np.nan, numbers)
            limits[place] = (scale.scaled(bounds.lower), scale.scaled(bounds.upper))
        values.append(scale.scaled(numbers))
    return Cells(values, limits)


def best_node_for(column: Column) -> Node:
    """A number node if that suits the column, and otherwise one with states."""
    scale = scale_for(column)
    usual = None if scale is None else usual_of(column, scale)
    if scale is None or usual is None:
        return node_for(column)
    return Node(column.name, scale, (), LinearGaussian.normal(*usual))


def nodes_for(columns: Iterable[Column], arcs: Collection[tuple[str, str]]) -> list[Node]:
    """A column with an arc to a node of states is cut into ranges, since states cannot depend on a number."""
    by_name = {column.name: column for column in columns}
    nodes = {name: best_node_for(column) for name, column in by_name.items()}
    while cut := {parent for parent, child in arcs if nodes[parent].is_number and not nodes[child].is_number}:
        nodes.update({name: node_for(by_name[name]) for name in cut})
    return list(nodes.values())


def in_ranges(network: Network, name: str, column_of: ColumnOf) -> Network:
    """Cuts a number node, and with it the numbers above it, into the default ranges."""
    for cut in numbers_above(network, name):
        network = cut_into(network, cut, _ranges_for(network[cut], typical(network)[cut], column_of(cut)))
    return network


def in_numbers(network: Network, name: str, column_of: ColumnOf) -> Network:
    column = column_of(name)
    if column is None:
        return as_number(network, name, Real(), None)
    scale = scale_for(column) or Real()
    return as_number(network, name, scale, usual_of(column, scale))


def on_scale(network: Network, name: str, scale: Real, column_of: ColumnOf) -> Network:
    column = column_of(name)
    return rescaled(network, name, scale, None if column is None else usual_of(column, scale))


def _ranges_for(node: Node, usual: Normal, column: Column | None) -> States:
    """The default ranges of its column, or else thirds of what the node expects."""
    assert isinstance(node.domain, Real)
    if column is not None and column.kind == "number" and column.missing < len(column):
        domain = node_for(column).domain
        if isinstance(domain, States) and domain.intervals:
            return domain
    sd = math.sqrt(usual.variance) or 1.0
    cuts = node.domain.unscaled(usual.mean + sd * np.array([-_THIRD, _THIRD]))
    decimals = 1 - math.floor(math.log10(cuts[1] - cuts[0] or 1))
    named = cut_column(Column.of_numbers(node.name, []), cuts.round(decimals))
    return States(named.states, named.intervals)


def _examined(column: Column) -> Floats:
    numbers = column.stored[:: 1 + len(column) // _CELLS_EXAMINED]
    return numbers[np.isfinite(numbers)]


def _not_positive(column: Column) -> Flags:
    return (column.stored if column.limits is None else column.limits.upper) <= 0


def _skewness(numbers: Floats) -> float:
    apart = numbers - numbers.mean()
    return float(np.mean((apart / (apart.std() or 1)) ** 3))


def _is_likelier_in_logarithms(numbers: Floats) -> bool:
    """Compares the two normal fits, with the logarithm's Jacobian."""
    logarithms = np.log(numbers)
    spread = logarithms.std()
    return bool(spread > _LEAST_LOG_SD and np.log(spread) + logarithms.mean() < np.log(numbers.std()))
