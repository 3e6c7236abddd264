"""The part of a network that a query needs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from workbench.analyses.networks.query import Query
from workbench.arrays import Floats
from workbench.engine.networks.structure import Structure


@dataclass(frozen=True, eq=False)
class Part:
    """Some `variables` of the whole structure, numbered afresh, with the wanted `nodes` (name: states) first."""

    variables: Sequence[int]
    structure: Structure
    tables: Floats
    findings: dict[int, Floats]
    nodes: Mapping[str, tuple[str, ...]]

    def by_state(self, flat: Floats) -> dict[str, dict[str, float]]:
        # Each node's zip takes its own share from the one iterator.
        shares = map(zip, self.nodes.values(), repeat(iter(flat.tolist())))
        return dict(zip(self.nodes, map(dict, shares), strict=True))


def whole(query: Query) -> Part:
    structure = query.form.structure
    return Part(range(len(structure.sizes)), structure, query.tables, query.findings, query.form.states)


def cut_structure(query: Query) -> Structure:
    """Without the arcs into nodes that are set."""
    structure = query.form.structure
    parents = tuple(() if node in query.interventions else above for node, above in enumerate(structure.parents))
    return Structure(structure.sizes, parents)


def pruned(query: Query, cut: Structure, wanted: Sequence[int]) -> Part:
    """Only the ancestors of the wanted nodes and of the evidence matter."""
    form = query.form
    wanted = list(dict.fromkeys(wanted))
    variables = list(dict.fromkeys([*wanted, *cut.ancestral([*query.findings, *wanted])]))
    tables = [form.structure.table(query.tables, v).ravel()[: math.prod(cut.shape(v))] for v in variables]
    findings = {place: query.findings[v] for place, v in enumerate(variables) if v in query.findings}
    states = {form.nodes[node].name: form.nodes[node].states for node in wanted}
    return Part(variables, cut.part(variables), np.concatenate(tables), findings, states)


def lineages(cut: Structure, wanted: Sequence[int]) -> list[list[int]]:
    """The wanted nodes in groups, each of one node and those of its ancestors that no earlier group has."""
    left, groups = set(wanted), []
    for node in reversed(cut.topological_order):
        if node in left:
            groups.append(sorted(left.intersection(cut.ancestral([node]))))
            left.difference_update(groups[-1])
    return groups
