"""Hugin's temporal clones, each of which is another node one step back."""

from collections.abc import Mapping
from dataclasses import replace

from workbench.errors import InputError
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.node import Node, Parent
from workbench.models.temporal.nodes import repeating, tables_of
from workbench.wording import quoted


def with_clones(document: NetworkDocument, originals: Mapping[str, str]) -> NetworkDocument:
    """The clones' own tables describe the moment before step 0, so they stay, as parents of that step alone."""
    network = document.network
    if nested := quoted(clone for clone, original in originals.items() if original in originals):
        raise InputError(f"{nested} is a temporal clone of another clone. Unroll the model in Hugin.")

    def repeated(node: Node) -> Node:
        ((parents, table),) = tables_of(network, node)
        later = tuple(Parent(originals[one.name], 1) if one.name in originals else one for one in parents)
        return repeating(node, [(parents, table)] + [(later, table)] * (later != parents))

    return replace(document, network=network.with_nodes(repeated(n) for n in network.nodes if n.name not in originals))
