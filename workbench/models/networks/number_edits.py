"""Turns number nodes into ranges and back, and changes their scale. Each keeps the beliefs roughly as they were."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from workbench.arrays import Floats
from workbench.engine.networks.structure import normalised
from workbench.errors import InputError
from workbench.models.networks.definitions.linear_gaussian import LinearGaussian
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.discrete_form import full_table
from workbench.models.networks.domains import Intervals, Real, States
from workbench.models.networks.family import Family
from workbench.models.networks.mixed_form import equations_of, number_nodes
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node, Parent
from workbench.wording import quoted

_LEAST_VARIANCE = 1e-200
_LEAST_CHANCE = 1e-9
"""Of a range, since a zero in a table would bind every later fit."""


class Normal(NamedTuple):
    """On a node's own scale."""

    mean: float
    variance: float


def typical(network: Network) -> dict[str, Normal]:
    """Each number node's mean and variance, roughly: as if its parents were unrelated."""
    found: dict[str, Normal] = {}
    for node in number_nodes(network):
        definition = equations_of(node)
        parents = [found.get(parent.name, Normal(0, 0)) for parent in network.family(node).numeric_parents]
        means, variances = np.array(parents).reshape(-1, 2).T
        rows = definition.rows
        weights = normalised(definition.row_weights().ravel())
        row_means = rows[:, 0] + rows[:, 1:-1] @ means
        mean = float(weights @ row_means)
        spreads = rows[:, -1] + rows[:, 1:-1] ** 2 @ variances + (row_means - mean) ** 2
        found[node.name] = Normal(mean, float(weights @ spreads))
    return found


def absorbing(network: Network, node: Node, gone: Collection[Parent]) -> Node:
    """With the usual effect of these numeric parents in its intercepts and variances, ready for their removal."""
    usual = typical(network)
    equations = equations_of(node).equations.copy()
    numeric = (parent for parent in node.parents if parent.name in usual)
    for place, parent in enumerate(numeric, 1):
        if parent in gone:
            equations[..., 0] += equations[..., place] * usual[parent.name].mean
            equations[..., -1] += equations[..., place] ** 2 * usual[parent.name].variance
    return replace(node, definition=replace(equations_of(node), equations=equations))


def numbers_above(network: Network, name: str) -> list[str]:
    """The node and the number nodes that lead to it, parents first. None of them can stay a number if it is cut."""
    found = {name}
    numbers = number_nodes(network)
    for node in reversed(numbers):
        if node.name in found:
            found.update(node.parent_names)
    return [node.name for node in numbers if node.name in found]


def cut_into(network: Network, name: str, ranges: States) -> Network:
    """The node must have no numeric parent left."""
    node = network[name]
    assert isinstance(node.domain, Real) and ranges.intervals is not None
    lower, upper = node.domain.scaled(np.array(ranges.intervals)).T
    equations = equations_of(node).equations
    sds = np.sqrt(equations[..., -1:] + _LEAST_VARIANCE)
    with np.errstate(all="ignore"):
        chances = np.nan_to_num(np.exp(_moments(lower, upper, equations[..., :1], sds)[0])) * (upper > lower)
    cut = replace(node, domain=ranges, definition=Table(normalised(chances + _LEAST_CHANCE)))
    means, variances = _within(lower, upper, typical(network)[name])

    def with_ranges(child: Node) -> Node:
        family = network.family(child)
        axis = child.parent_names.index(name)
        changed = family.with_parent_at(axis, cut)
        LinearGaussian.checked_shape(changed)
        old = equations_of(child).equations
        slopes = old[..., 1 + family.place_among_its_like(axis), None]
        rows = np.delete(old, 1 + family.place_among_its_like(axis), axis=-1)[..., None, :].repeat(len(means), -2)
        rows[..., 0] += slopes * means
        rows[..., -1] += slopes**2 * variances
        return replace(child, definition=LinearGaussian(np.moveaxis(rows, -2, changed.place_among_its_like(axis))))

    return network.with_nodes([cut, *map(with_ranges, _children(network, name))])


def as_number(network: Network, name: str, scale: Real, usual: Normal | None) -> Network:
    """`usual` comes from the data, if there is any."""
    node = network[name]
    children = _children(network, name)
    if discrete := [child.name for child in children if not child.is_number]:
        raise InputError(
            f"“{name}” has an arc to {quoted(discrete)}, and a node with states cannot depend on a number. Reverse or "
            "remove that arc first."
        )
    table = full_table(network, node)
    if node.intervals is None or np.isnan(node.intervals).any():
        usual = usual or Normal(0.0, 1.0)
        means = np.full(len(node.states), usual.mean)
        variances = np.full(len(node.states), usual.variance)
    else:
        usual = usual or _spanning(node.intervals)
        lower, upper = scale.scaled(np.array(node.intervals)).T
        means, variances = _within(lower, upper, usual)
    row_means = table @ means
    row_variances = (table * (variances + (means - row_means[..., None]) ** 2)).sum(axis=-1)
    number = replace(node, domain=scale, definition=LinearGaussian(np.stack([row_means, row_variances], axis=-1)))

    def with_slope(child: Node) -> Node:
        family = network.family(child)
        axis = child.parent_names.index(name)
        by_state = np.moveaxis(equations_of(child).equations, family.place_among_its_like(axis), -1)
        apart = means - means.mean()
        slopes = by_state[..., 0, :] @ apart / (apart @ apart) if np.ptp(means) else np.zeros(by_state.shape[:-2])
        rows = by_state.mean(axis=-1)
        rows[..., 0] -= slopes * means.mean()
        place = 1 + family.with_parent_at(axis, number).place_among_its_like(axis)
        rows = np.concatenate([rows[..., :place], np.asarray(slopes)[..., None], rows[..., place:]], axis=-1)
        return replace(child, definition=LinearGaussian(rows))

    return network.with_nodes([number, *map(with_slope, children)])


def rescaled(network: Network, name: str, scale: Real, usual: Normal | None) -> Network:
    """Onto or off a log scale, along the straight line that keeps the mean and the spread."""
    node = network[name]
    old = typical(network)[name]
    if usual is None:
        usual = _logged(name, old) if scale.logarithmic else _unlogged(name, old)
    stretch = math.sqrt(usual.variance / old.variance) if old.variance and usual.variance else 1.0
    shift = usual.mean - stretch * old.mean
    equations = equations_of(node).equations * stretch
    equations[..., 0] += shift
    equations[..., -1] *= stretch

    def following(child: Node) -> Node:
        place = 1 + network.family(child).place_among_its_like(child.parent_names.index(name))
        rows = equations_of(child).equations.copy()
        rows[..., place] /= stretch
        rows[..., 0] -= rows[..., place] * shift
        return replace(child, definition=LinearGaussian(rows))

    changed = replace(node, domain=scale, definition=LinearGaussian(equations))
    return network.with_nodes([changed, *map(following, _children(network, name))])


def reversed_between_numbers(network: Network, parent: Node, child: Node) -> list[Node]:
    """Both ends, by Bayes' rule. They must have the same other parents."""
    cause = equations_of(parent).equations
    wanted = Family(child, (*network.family(parent).parents, parent))
    effect = _in_order(equations_of(child), network.family(child), wanted)
    slope = effect[..., -2:-1]
    variance = effect[..., -1:] + slope**2 * cause[..., -1:]
    terms = effect[..., :-2] + slope * cause[..., :-1]
    back = np.divide(slope * cause[..., -1:], variance, out=np.zeros(variance.shape), where=variance > 0)
    left = np.maximum(0, cause[..., -1:] * (1 - back * slope))
    new_cause = LinearGaussian(np.concatenate([terms, variance], axis=-1))
    new_effect = LinearGaussian(np.concatenate([cause[..., :-1] - back * terms, back, left], axis=-1))
    return [
        replace(child, parents=parent.parents, definition=new_cause),
        replace(parent, parents=(*parent.parents, Parent(child.name)), definition=new_effect),
    ]


def _in_order(definition: LinearGaussian, family: Family, wanted: Family) -> Floats:
    axes = [family.discrete_parents.index(parent) for parent in wanted.discrete_parents]
    slopes = [1 + family.numeric_parents.index(parent) for parent in wanted.numeric_parents]
    return definition.equations.transpose([*axes, len(axes)])[..., [0, *slopes, -1]]


def _children(network: Network, name: str) -> Sequence[Node]:
    return [node for node in network.nodes if name in node.parent_names]


def _within(lower: Floats, upper: Floats, usual: Normal) -> Floats:
    """The mean and variance in each range. One that the scale cannot reach gets the usual mean."""
    is_reached = upper > lower
    sd = math.sqrt(usual.variance) or 1.0
    lower = np.where(is_reached, lower, usual.mean)
    upper = np.where(is_reached, upper, usual.mean)
    return _moments(lower, upper, np.full(1, usual.mean), sd)[1:]


def _moments(lower: Floats, upper: Floats, means: Floats, sds: Floats | float) -> Floats:
    # Imported late, so that reading and converting a network need no compiler.
    from workbench.engine.regression.truncated_normal import interval_moments

    return interval_moments(lower, upper, means, sds)


def _spanning(intervals: Intervals) -> Normal:
    """One under which the ranges are all well filled."""
    cuts = sorted({end for interval in intervals for end in interval if math.isfinite(end)}) or [0.0]
    step = float(np.median([high - low for low, high in pairwise(cuts)] or [abs(cuts[0]) or 1.0]))
    return Normal(float(np.mean(cuts)), float(np.var(cuts)) + step**2)


def _logged(name: str, plain: Normal) -> Normal:
    if plain.mean <= 0:
        raise InputError(
            f"A log scale needs numbers above 0, and “{name}” has a mean of {plain.mean:g}. Raise it first."
        )
    variance = math.log1p(plain.variance / plain.mean**2)
    return Normal(math.log(plain.mean) - variance / 2, variance)


def _unlogged(name: str, logged: Normal) -> Normal:
    if logged.mean + logged.variance > 100:
        raise InputError(f"“{name}” would be too large off its log scale. Lower its mean or its spread first.")
    mean = math.exp(logged.mean + logged.variance / 2)
    return Normal(mean, mean**2 * math.expm1(logged.variance))
