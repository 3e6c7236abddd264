"""A network of the project as a classifier, with its own probabilities."""

from dataclasses import replace
from graphlib import TopologicalSorter

import numpy as np

from workbench.analyses.impute.applied import Applied
from workbench.analyses.networks.binding import bind
from workbench.arrays import Floats
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.matching import match_names
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset

_LEAST_CHANCE = 1e-300


def target_node(network: Network, target: str) -> Node:
    if (name := match_names([target], network.names).get(target)) is None:
        raise InputError(f"“{network.name}” has no node “{target}”. Choose another network, or none.")
    if network[name].is_number:
        raise InputError(
            f"“{name}” is a number node in “{network.name}”. Cut it into ranges, or choose another network."
        )
    return network[name]


def classes_without_a_state(network: Network, target: Node) -> list[str]:
    matches = match_names(target.states, target_node(network, target.name).states)
    return [name for name in target.states if name not in matches]


def log_chances(network: Network, table: Dataset, target: Node, progress: Progress) -> Floats:
    """Of shape (rows, classes), from each row's other cells. A row that the network rules out favours no class."""
    node = target_node(network, target.name)
    place = network.index[node.name]
    applied = Applied(network, table, {node.name: ""}, {}, progress)
    beliefs = np.nan_to_num(applied.beliefs([place])[1][place])
    matches = match_names(target.states, node.states)
    chances = np.zeros((table.rows, len(target.states)))
    for label, name in enumerate(target.states):
        if name in matches:
            chances[:, label] = beliefs[:, node.states.index(matches[name])]
    return np.log(np.maximum(chances, _LEAST_CHANCE))


def columns_used(network: Network, table: Dataset, target: Node, progress: Progress) -> list[Column]:
    """Parents first."""
    bindings = bind(network, table, {target_node(network, target.name).name: ""}, {}, progress)
    columns = {binding.node.name: binding.column for binding in bindings}
    order = TopologicalSorter(network.parents).static_order()
    return [table.column(column) for name in order if (column := columns[name])]


def revealed_in_turn(network: Network, row: Dataset, target: Node, progress: Progress) -> tuple[list[str], Floats]:
    """What each of one row's cells says, and the log chances before any of them and after each."""
    used = columns_used(network, row, target, progress)
    turns = np.arange(len(used) + 1)
    copies = row.take(0 * turns)
    columns = tuple(copies.column(column.name).with_gaps(turns <= turn) for turn, column in enumerate(used))
    names = [f"{column.name} = {column.cell(0) or 'missing'}" for column in used]
    return names, log_chances(network, Dataset(row.name, columns), target, progress)


def to_keep(network: Network) -> Network:
    """Without the cases that it was fitted to."""
    return replace(network, fit_record=None)
