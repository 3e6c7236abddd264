"""An example of an influence diagram."""

import numpy as np

from workbench.models.decisions.definitions import Decision, Utility
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.document import Drawing, NetworkDocument
from workbench.models.networks.domains import Payoff, States
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node, same_step
from workbench.projects.state import ProjectState, new_id

_YES_NO = States(("yes", "no"))


def wildcatter() -> NetworkDocument:
    """Raiffa (1968), in thousands of dollars."""
    soundings = [[0.1, 0.3, 0.6, 0], [0.3, 0.4, 0.3, 0], [0.5, 0.4, 0.1, 0]]
    result = Table(np.array([soundings, [[0, 0, 0, 1]] * 3]))
    profit = Utility(np.array([[-70.0, 50, 200], [0, 0, 0]])[..., None])
    placed = {
        (0, 0): Node("Test", _YES_NO, (), Decision(), description="Whether to pay for seismic soundings."),
        (470, 0): Node("Oil", States(("dry", "wet", "soaking")), (), Table(np.array([0.5, 0.3, 0.2]))),
        (235, 110): Node("Result", States(("closed", "open", "diffuse", "none")), same_step(["Test", "Oil"]), result),
        (235, 270): Node("Drill", _YES_NO, same_step(["Result"]), Decision()),
        (0, 270): Node("Test cost", Payoff(), same_step(["Test"]), Utility(np.array([[-10.0], [0]]))),
        (470, 270): Node("Profit", Payoff(), same_step(["Drill", "Oil"]), profit),
    }
    network = Network("Oil wildcatter", tuple(placed.values()), description="Utilities are in thousands of dollars.")
    return NetworkDocument(network, Drawing({node.name: place for place, node in placed.items()}))


def oil_wildcatter() -> ProjectState:
    key = new_id()
    return ProjectState().with_item(key, wildcatter()).with_view("network", key)
