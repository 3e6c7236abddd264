"""Marks nodes as faults or tests."""

from collections.abc import Iterable
from dataclasses import replace

from workbench.errors import InputError
from workbench.models.networks.diagnostic_parts import DiagnosticPart, Fault
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node

_SOUND = ("absent", "no", "none", "false", "normal", "ok", "okay", "healthy", "working", "good", "negative", "0")


def usual_fault(node: Node) -> Fault:
    """As marked; or else every state but the one named like “no” or “normal”; failing that, the first alone."""
    if isinstance(node.diagnostic, Fault):
        return node.diagnostic
    if not node.states_if_any:
        raise InputError(f"“{node.label}” has no states, so it cannot be a fault. Cut it into ranges first.", "faults")
    names = [state.casefold() for state in node.states]
    sound = next((names.index(name) for name in _SOUND if name in names), None)
    if sound is None or len(names) == 1:
        return Fault((0,))
    return Fault(tuple(state for state in range(len(names)) if state != sound))


def with_parts(network: Network, parts: Iterable[tuple[str, DiagnosticPart | None]]) -> Network:
    return network.with_nodes([replace(network[name], diagnostic=part) for name, part in parts])
