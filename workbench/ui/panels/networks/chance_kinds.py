"""The kinds of chance node with states: each has a bar for every state, and a sheet of probabilities."""

import numpy as np

from workbench.models.decisions.nodes import as_chance
from workbench.models.networks.definitions.noisy_max import NoisyMax, absent_last
from workbench.models.networks.definitions.rule import Rule
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.discrete_form import Tabular, full_table
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.edits import set_kind
from workbench.models.networks.node import Node
from workbench.models.networks.number_edits import numbers_above
from workbench.models.tables.number_columns import ColumnOf, in_ranges
from workbench.models.temporal.nodes import repeats, stop_repeating
from workbench.ui.panels.networks.kind import Kind, Mark
from workbench.ui.panels.networks.sheet_editor import SheetEditor
from workbench.ui.panels.networks.state_bars import StateBars
from workbench.wording import quoted

_ROUNDING = 1e-9


def absent_state_remark(node: Node) -> str:
    return f"The last state of “{node.name}”, “{node.states[-1]}”, counts as absent: it holds when no cause acts."


def _converted(document: NetworkDocument, name: str, kind: type[Tabular]) -> NetworkDocument:
    return document.with_network(set_kind(document.network, name, kind))


def _with_absent_last(document: NetworkDocument, name: str) -> NetworkDocument:
    plan = absent_last(document.network[name].states)
    return document.with_states(name, plan) if plan else document


def _if_inexact(before: NetworkDocument, after: NetworkDocument, name: str) -> list[str]:
    old, new = (full_table(document.network, document.network[name]) for document in (before, after))
    moved = float(np.abs(old - new).max())
    if moved <= _ROUNDING:
        return []
    problem = f"“{name}” could not keep its probabilities exactly: the nearest differ by up to {moved:.2g}."
    return [f"{problem} Undo brings them back."]


def _noisy_remarks(before: NetworkDocument, after: NetworkDocument, name: str) -> list[str]:
    return [absent_state_remark(after.network[name]), *_if_inexact(_with_absent_last(before, name), after, name)]


def _as_table(document: NetworkDocument, name: str, column_of: ColumnOf) -> NetworkDocument:
    if repeats(document.network[name]):
        return document.with_network(stop_repeating(document.network, [name]))
    if document.network[name].is_number:
        return document.with_network(in_ranges(document.network, name, column_of))
    network = document.network.with_nodes([as_chance(document.network, document.network[name])])
    return _converted(document.with_network(network), name, Table)


def _table_remarks(before: NetworkDocument, after: NetworkDocument, name: str) -> list[str]:
    above = quoted(other for other in numbers_above(before.network, name) if other != name)
    if not (above and before.network[name].is_number):
        return []
    return [f"A node with states cannot depend on a number, so {above} had to be cut into ranges too."]


def _has_states(node: Node) -> bool:
    return bool(node.states_if_any)


TABLE = Kind(
    caption=lambda node: "Ranges" if node.is_number else "Not repeating" if repeats(node) else "Table",
    help="Table: a row for every combination of the parents.",
    card=StateBars(),
    editor=SheetEditor,
    convert=_as_table,
    remarks=_table_remarks,
)
NOISY = Kind(
    caption=lambda node: "Noisy-OR" if len(node.states_if_any) == 2 else "Noisy-MAX",
    help="Noisy: each parent acts alone and the strongest effect wins. States run from strongest to off.",
    card=StateBars(),
    editor=SheetEditor,
    convert=lambda document, name, _: _converted(_with_absent_last(document, name), name, NoisyMax),
    remarks=_noisy_remarks,
    mark=Mark("gate-or", "muted", "Noisy: each parent acts alone."),
    is_offered_for=_has_states,
)
DETERMINISTIC = Kind(
    caption=lambda node: "Deterministic",
    help="Deterministic: the parents decide the state.",
    card=StateBars(),
    editor=SheetEditor,
    convert=lambda document, name, _: _converted(document, name, Rule),
    remarks=_if_inexact,
    mark=Mark("equal", "muted", "Deterministic: its parents decide its state."),
    is_offered_for=_has_states,
)
