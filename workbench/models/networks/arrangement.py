"""Lines cards up, spaces them evenly, and finds a node's neighbourhood."""

from collections.abc import Collection
from typing import Literal

import numpy as np

from workbench.arrays import Floats
from workbench.models.networks.network import Network

Direction = Literal[0, 1]
"""Across or down."""
_LEAST_GAP = 16


def aligned(centres: Floats, sizes: Floats, direction: Direction, side: int) -> Floats:
    """New centres with the cards' first edges (`side` -1), middles (0) or last edges (1) in line."""
    reach, moved = side * sizes[:, direction] / 2, centres.copy()
    edges = centres[:, direction] + reach
    moved[:, direction] = {-1: edges.min(), 0: edges.mean().round(), 1: edges.max()}[side] - reach
    return moved


def distributed(centres: Floats, sizes: Floats, direction: Direction) -> Floats:
    """New centres with equal gaps between the cards. The outer two stay, unless the cards would overlap."""
    order, moved = np.argsort(centres[:, direction], kind="stable"), centres.copy()
    places, lengths = centres[order, direction], sizes[order, direction]
    touching = np.concatenate([[0], np.cumsum((lengths[1:] + lengths[:-1]) / 2)])
    gap = max(_LEAST_GAP, (places[-1] - places[0] - touching[-1]) / (len(order) - 1))
    moved[order, direction] = (places[0] + touching + gap * np.arange(len(order))).round()
    return moved


def neighbourhood(network: Network, names: Collection[str]) -> list[str]:
    """The nodes with their Markov blanket: their parents, their children and the children's other parents."""
    chosen = set(names)
    families = [(node.name, *node.parent_names) for node in network.nodes]
    near = {member for family in families if not chosen.isdisjoint(family) for member in family}
    return [name for name in network.names if name in near]
