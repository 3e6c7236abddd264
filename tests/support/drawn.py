"""Small networks and tables for the panels that learn."""

from dataclasses import replace

from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.edits import add_arcs
from workbench.models.networks.layout import placed
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.models.tables.row_set import RowSet


def drawn(*arcs):
    names = dict.fromkeys(name for arc in arcs for name in arc)
    return placed(
        NetworkDocument(add_arcs(Network("drawn", tuple(Node.uniform(name, ("no", "yes")) for name in names)), arcs))
    )


def with_guess(table):
    guess = replace(table.column("Left"), name="Guess", trained_on=RowSet.of(table.row_ids()))
    return replace(table, columns=(*table.columns, guess))
