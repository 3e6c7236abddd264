"""Nodes of states, made and read in few words."""

import numpy as np

from workbench.models.networks.definitions.table import Table
from workbench.models.networks.domains import States
from workbench.models.networks.node import Node, same_step


def chance_node(
    name, states, parents, probabilities, cases=None, kind=Table, intervals=None, zeros_fixed=True, **details
):
    definition = kind(np.asarray(probabilities), cases, zeros_fixed=zeros_fixed)
    return Node(name, States(tuple(states), intervals), same_step(parents), definition, **details)


def table_of(node):
    return node.definition.probabilities
