"""Plain networks that spell out their first steps, as pyAgrum's do, folded into repeating nodes."""

import re
from collections import defaultdict
from dataclasses import replace

from workbench.models.networks.network import Network
from workbench.models.networks.node import Node, Parent
from workbench.models.temporal.nodes import Given, is_temporal, repeating, tables_of

_NUMBERED = re.compile(r"(.+)\[(\d{1,2})\]")
_FIRST_OR_LATER = re.compile(r"(.+)([0t])")


def slices_of(network: Network) -> dict[str, tuple[str, int]]:
    """The name and step that each node such as `X0`, `Xt` or `X[1]` stands for. Empty if they make no slices."""
    for pattern in () if is_temporal(network) else (_NUMBERED, _FIRST_OR_LATER):
        copies: defaultdict[str, dict[int, str]] = defaultdict(dict)
        for found in filter(None, map(pattern.fullmatch, network.names)):
            copies[found[1]][1 if found[2] == "t" else int(found[2])] = found[0]
        count = max([2, *map(len, copies.values())])
        slices = {
            name: (stem, step)
            for stem, names in copies.items()
            if sorted(names) == list(range(count)) and len({network[name].domain for name in names.values()}) == 1
            for step, name in names.items()
        }
        if slices and all(_looks_back(node, slices) for node in network.nodes):
            return slices
    return {}


def _looks_back(node: Node, slices: dict[str, tuple[str, int]]) -> bool:
    own = slices[node.name][1] if node.name in slices else -1
    return all(slices[name][1] <= own for name in node.parent_names if name in slices)


def folded(network: Network) -> Network:
    """The network itself if it has no slices."""
    if not (slices := slices_of(network)):
        return network
    tables: defaultdict[str, list[Given]] = defaultdict(list)
    for name, (stem, step) in sorted(slices.items(), key=lambda item: item[1]):
        ((parents, table),) = tables_of(network, network[name])
        places = (slices.get(parent.name, (parent.name, step)) for parent in parents)
        tables[stem].append((tuple(Parent(other, step - at) for other, at in places), table))
    nodes = []
    for node in network.nodes:
        if node.name not in slices:
            nodes.append(node)
        elif slices[node.name][1] == 0:
            stem = slices[node.name][0]
            nodes.append(repeating(replace(node, name=stem, title=""), tables[stem]))
    return replace(network, nodes=tuple(nodes), fit_record=None)
