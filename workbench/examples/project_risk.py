"""A risk model as an expert would build it, from judgements and no data. The figures are made up."""

import numpy as np

from workbench.models.networks.definitions.noisy_max import NoisyMax
from workbench.models.networks.definitions.ranked import Ranked
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.document import Drawing, NetworkDocument
from workbench.models.networks.domains import States
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node, same_step
from workbench.models.networks.submodels import Submodel
from workbench.projects.state import ProjectState, new_id

_GRADES = States(("low", "medium", "high"))
_PLACES = {
    "Experience": (0, 0),
    "Process": (0, 120),
    "Tools": (0, 240),
    "Capability": (260, 120),
    "Rework": (520, 120),
    "Supplier fails": (520, 0),
    "Scope grows": (520, 240),
    "Delay": (750, 120),
    "Over budget": (980, 120),
    "Client leaves": (980, 240),
}


def project_risk() -> ProjectState:
    team = {"Experience": (0.2, 0.5, 0.3), "Process": (0.3, 0.5, 0.2), "Tools": (0.1, 0.3, 0.6)}
    nodes = (
        *(Node(name, _GRADES, (), Table(np.array(chances))) for name, chances in team.items()),
        _event("Rework", ("Capability",), (0.7, 0.3, 0.1)),
        _event("Supplier fails", (), (0.1,)),
        _event("Scope grows", (), (0.4,)),
        _event("Delay", ("Rework", "Supplier fails", "Scope grows"), (0.6, 0, 0.8, 0, 0.5, 0, 0.05), NoisyMax),
        _event("Over budget", ("Delay",), (0.75, 0.15)),
        _event("Client leaves", ("Over budget",), (0.3, 0.02)),
        Node("Capability", _GRADES, same_step(team), Ranked((3.0, 2.0, 1.0), (False,) * 3, spread=0.12)),
    )
    drawing = Drawing(_PLACES, submodels=(Submodel("Team", (*team, "Capability"), folded=False),))
    key = new_id()
    document = NetworkDocument(Network("Project risk", nodes), drawing)
    return ProjectState().with_item(key, document).with_view("network", key)


def _event(
    name: str, parents: tuple[str, ...], chances: tuple[float, ...], kind: type[Table | NoisyMax] = Table
) -> Node:
    """`chances` are those of yes, row by row."""
    rows = np.array([(chance, 1 - chance) for chance in chances]).round(12)
    return Node(name, States(("yes", "no")), same_step(parents), kind(rows if parents else rows[0]))
