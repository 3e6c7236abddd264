"""A diagram's chance nodes are fitted as a plain network, in which past decisions are data like any other."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from workbench.analyses.networks.binding import Binding
from workbench.errors import InputError
from workbench.models.decisions.nodes import is_decision, is_diagram, is_utility
from workbench.models.networks.network import Network


def check_decisions_are_recorded(diagram: Network, bindings: Sequence[Binding], locked: Collection[str]) -> None:
    """EM would otherwise make up an effect for options that nobody recorded."""
    unrecorded = {binding.node.name for binding in bindings if not binding.counts.any()}
    for parent, child in diagram.arcs:
        node = diagram[child]
        is_fitted = not (is_decision(node) or is_utility(node) or node.locked or child in locked)
        if is_fitted and parent in unrecorded and is_decision(diagram[parent]):
            raise InputError(
                f"“{child}” depends on the decision “{parent}”, which the table does not record. Choose a column for "
                f"“{parent}”, or lock “{child}”.",
                "columns",
            )


def with_fitted_chances(diagram: Network, fitted: Network) -> Network:
    """How decisions were taken in the past is dropped, and with it the record from which intervals come."""
    if not is_diagram(diagram):
        return fitted
    for node in diagram.nodes:
        for name in node.parent_names if is_utility(node) else [node.name] * is_decision(node):
            if fitted[name].domain != diagram[name].domain:
                raise InputError(
                    f"This fit would change the states of “{name}”, which “{node.name}” needs. Lock “{name}”, or "
                    "fit without new cut points or a state for missing cells."
                )
    nodes = tuple(node if is_decision(node) or is_utility(node) else fitted[node.name] for node in diagram.nodes)
    return replace(fitted, nodes=nodes, fit_record=None)
