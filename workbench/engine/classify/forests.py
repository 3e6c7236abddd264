"""Classifiers in which an input has at most one parent besides the class: choosing those, and predicting."""

import math

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.kernel import inlined, kernel
from workbench.engine.networks.structure import Structure

_LEAST = 1e-300


def is_forest(structure: Structure) -> bool:
    """Node 0 is the class."""
    first, *others = structure.parents
    return not first and all(parents[:1] == (0,) and len(parents) <= 2 for parents in others)


def log_joints(structure: Structure, tables: Floats, codes: Integers) -> Floats:
    """Of shape (rows, classes), up to a constant in each row. Missing inputs are summed out."""
    others = [parents[-1] if parents else 0 for parents in structure.parents]
    order = structure.topological_order[:0:-1] if any(others) else range(1, len(others))
    nodes = np.array([structure.sizes, others, structure.offsets[:-1], structure.state_offsets[:-1]], dtype=np.int64)
    logs = np.log(np.maximum(tables, _LEAST))
    found = np.empty((codes.shape[1], structure.sizes[0]))
    _pass_upwards(nodes, np.array(order, dtype=np.int64), tables, logs, np.ascontiguousarray(codes), found)
    return found


@kernel
def _pass_upwards(
    nodes: Integers, order: Integers, tables: Floats, logs: Floats, codes: Integers, found: Floats
) -> None:
    """The `order` has children first. A missing node gathers the likelihood of what lies `below` each of its states."""
    sizes, others, offsets, firsts = nodes[0], nodes[1], nodes[2], nodes[3]
    classes = sizes[0]
    below = np.empty((firsts[-1] + sizes[-1], classes))
    heard_in = np.full(len(sizes), -1)
    for row in range(len(found)):
        for label in range(classes):
            found[row, label] = logs[label]
        for node in order:
            state = codes[node, row]
            if state < 0 and heard_in[node] != row:
                continue
            parent = others[node]
            size = sizes[node]
            given = codes[parent, row] if parent else 0
            stride = size * sizes[parent] if parent else size
            if state >= 0 and given >= 0:
                for label in range(classes):
                    found[row, label] += logs[offsets[node] + label * stride + given * size + state]
                continue
            largest = _LEAST
            for above in range(max(given, 0), given + 1 if given >= 0 else sizes[parent]):
                for label in range(classes):
                    first = offsets[node] + label * stride + above * size
                    chance = tables[first + state] if state >= 0 else 0.0
                    for own in range(size if state < 0 else 0):
                        chance += tables[first + own] * below[firsts[node] + own, label]
                    if given >= 0:
                        found[row, label] += math.log(max(chance, _LEAST))
                        continue
                    if heard_in[parent] == row:
                        chance *= below[firsts[parent] + above, label]
                    below[firsts[parent] + above, label] = chance
                    largest = max(largest, chance)
            if given < 0:
                heard_in[parent] = row
                for above in range(sizes[parent]):
                    for label in range(classes):
                        below[firsts[parent] + above, label] /= largest


def best_forest(worth: Floats) -> Integers:
    """Each node's parent, or -1, in the forest of greatest total worth (Prim's). A tree's root is its first node."""
    parents = np.full(len(worth), -1)
    _grow(np.ascontiguousarray(worth), parents)
    return parents


@kernel
def _grow(worth: Floats, parents: Integers) -> None:
    offers = np.zeros(len(worth))
    for _ in range(len(worth)):
        node = 0
        for other in range(len(worth)):
            node = other if offers[other] > offers[node] else node
        offers[node] = -1
        for other in range(len(worth)):
            if 0 <= offers[other] < worth[node, other]:
                offers[other] = worth[node, other]
                parents[other] = node


def pair_information(counts: Floats, starts: Integers) -> Floats:
    """For each pair of inputs, from their states' joint counts: rows times mutual information, and its freedom."""
    found = np.zeros((2, len(starts), len(starts)))
    _compare_pairs(counts, np.append(starts, len(counts)), found)
    return found


@kernel
def _compare_pairs(counts: Floats, starts: Integers, found: Floats) -> None:
    for first in range(len(starts) - 1):
        for second in range(first):
            information = total = 0.0
            rows = columns = 0
            for row in range(starts[first], starts[first + 1]):
                margin = 0.0
                for column in range(starts[second], starts[second + 1]):
                    margin += counts[row, column]
                    information += _x_log_x(counts[row, column])
                information -= _x_log_x(margin)
                total += margin
                rows += margin > 0
            for column in range(starts[second], starts[second + 1]):
                margin = 0.0
                for row in range(starts[first], starts[first + 1]):
                    margin += counts[row, column]
                information -= _x_log_x(margin)
                columns += margin > 0
            found[0, first, second] = found[0, second, first] = information + _x_log_x(total)
            found[1, first, second] = found[1, second, first] = max(rows - 1, 0) * max(columns - 1, 0)


@inlined
def _x_log_x(count: float) -> float:
    return count * math.log(count) if count > 1 else 0.0
