"""Hands the tests' own models to the Python interface."""

from workbench.api.things import Network, Table
from workbench.models.networks.document import NetworkDocument


def held(network):
    return Network(NetworkDocument(network))


def held_table(table):
    return Table(table)
