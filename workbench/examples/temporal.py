"""An example of a network whose nodes repeat over time."""

import numpy as np

from workbench.models.networks.document import Drawing, NetworkDocument
from workbench.models.networks.edits import add_arcs
from workbench.models.networks.findings import InState, OverTime
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node, Parent
from workbench.models.networks.scenario import Scenario
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.roles.role import Role
from workbench.models.tables.roles.settling import with_roles
from workbench.models.temporal.nodes import add_lagged_arcs
from workbench.projects.fits import fit_key
from workbench.projects.state import ProjectState, new_id

_PUMPS, _MONTHS = 400, 12
_STATES = {"Duty": ("light", "heavy"), "Wear": ("sound", "worn"), "Vibration": ("low", "high"), "Leak": ("no", "yes")}
_PLACES = {"Duty": (0, 0), "Wear": (270, 0), "Vibration": (570, -62), "Leak": (570, 62)}
_SIGNS = {"Vibration": (0.1, 0.8), "Leak": (0.03, 0.45)}
"""The chance of each when sound, and when worn."""


def pumps() -> ProjectState:
    """Made-up figures. Wear is never recorded, a month in seven is skipped, and a tenth of the cells are empty."""
    nodes = tuple(Node.uniform(name, states) for name, states in _STATES.items())
    network = add_arcs(Network("Pump wear", nodes), [("Duty", "Wear"), *(("Wear", sign) for sign in _SIGNS)])
    network = add_lagged_arcs(network, [(Parent("Wear", 1), "Wear")])
    vibration = OverTime(((0, "low"), (1, "low"), (2, "low"), (4, "high"), (5, "high")))
    seen = Scenario({"Duty": InState("heavy"), "Vibration": vibration, "Leak": OverTime(((1, "no"), (5, "yes")))})
    document = NetworkDocument(network, Drawing(_PLACES), seen)
    for sign in _SIGNS:
        # A rough guess, so that the hidden states keep their names.
        document = document.with_cells(sign, np.array([[0.6, 0.4], [0.4, 0.6]]))
    table_id = new_id()
    network_id = new_id()
    state = ProjectState().with_item(table_id, inspections()).with_item(network_id, document)
    return state.with_choices(fit_key(network_id), {"table": table_id}).with_view("network", network_id)


def inspections() -> Dataset:
    random = np.random.default_rng(0)
    is_heavy = random.random(_PUMPS) < 0.4
    is_worn = np.zeros((_PUMPS, _MONTHS), dtype=np.bool_)
    is_worn[:, 0] = random.random(_PUMPS) < 0.1
    for month in range(1, _MONTHS):
        chances = np.where(is_worn[:, month - 1], 0.9, np.where(is_heavy, 0.2, 0.05))
        is_worn[:, month] = random.random(_PUMPS) < chances
    pump, visit = np.nonzero((random.random(is_worn.shape) > 1 / 7) | (np.arange(_MONTHS) == 0))
    columns = [
        Column.of_categories("pump", pump, tuple(f"P{number + 1:03}" for number in range(_PUMPS))),
        Column.of_numbers("month", visit.astype(float)),
        Column.of_categories("Duty", is_heavy[pump].astype(int), _STATES["Duty"]),
    ]
    for sign, (sound, worn) in _SIGNS.items():
        shows = random.random(len(pump)) < np.where(is_worn[pump, visit], worn, sound)
        columns.append(Column.of_categories(sign, np.where(random.random(len(pump)) < 0.1, -1, shows), _STATES[sign]))
    roles = (Role("subject", "pump", "chosen"), Role("time", "month", "chosen"))
    return with_roles(Dataset("pump inspections", tuple(columns)), roles)
