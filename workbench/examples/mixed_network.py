"""An example of a network in which numbers and categories stand side by side."""

from dataclasses import replace

import numpy as np

from workbench.analyses.networks.sample import SAMPLE, SampleInputs, SampleSettings
from workbench.engine.progress import Progress
from workbench.models.networks.definitions.linear_gaussian import LinearGaussian
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.document import Drawing, NetworkDocument
from workbench.models.networks.domains import Real, States
from workbench.models.networks.edits import add_arcs
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node, same_step
from workbench.models.tables.censoring import Bounds
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.number_columns import nodes_for
from workbench.projects.fits import fit_key
from workbench.projects.state import ProjectState, new_id

_DETECTION_LIMIT = 0.5
"""Of CRP, in mg/L."""
_PLACES = {
    "Activity": (0, 0),
    "Diabetes": (270, 0),
    "BMI": (0, 140),
    "Glucose": (270, 140),
    "CRP": (0, 280),
    "HbA1c": (270, 280),
}


def blood_tests() -> ProjectState:
    """The figures are made up, at plausible sizes. A quarter of the cells are blanked, and low CRP reads `<0.5`."""
    truth = _truth()
    drawn = SAMPLE(SampleInputs(truth), SampleSettings(rows=2_000, missing=0.25), Progress()).outputs.table
    table = Dataset("check-ups", tuple(map(_as_recorded, drawn.columns)))
    blank = add_arcs(Network(truth.name, tuple(nodes_for(table.columns, truth.arcs))), truth.arcs)
    table_id = new_id()
    network_id = new_id()
    state = ProjectState().with_item(table_id, table).with_item(network_id, NetworkDocument(blank, Drawing(_PLACES)))
    return state.with_choices(fit_key(network_id), {"table": table_id}).with_view("network", network_id)


def _truth() -> Network:
    def number(name: str, parents: tuple[str, ...], equations: list[list[float]]) -> Node:
        return Node(name, Real(), same_step(parents), LinearGaussian(np.array(equations, dtype=float).squeeze()))

    by_activity = Table(np.array([[0.35, 0.65], [0.12, 0.88]]))
    nodes = (
        Node("Activity", States(("low", "high")), (), Table(np.array([0.55, 0.45]))),
        Node("Diabetes", States(("yes", "no")), same_step(["Activity"]), by_activity),
        number("BMI", ("Activity",), [[29, 16], [24.5, 9]]),
        number("Glucose", ("Diabetes", "BMI"), [[5.2, 0.12, 1.0], [3.8, 0.05, 0.25]]),
        replace(number("CRP", ("BMI",), [[-2.6, 0.11, 0.5]]), domain=Real(logarithmic=True)),
        number("HbA1c", ("Glucose",), [[12, 4.9, 12]]),
    )
    return Network("Blood tests", nodes)


def _as_recorded(column: Column) -> Column:
    if column.kind != "number":
        return column
    numbers = column.values.round(0 if column.name == "HbA1c" else 1)
    if column.name != "CRP":
        return Column.of_numbers(column.name, numbers)
    below = Bounds.between(np.array([-np.inf]), np.array([_DETECTION_LIMIT]))
    return Column.of_bounds(column.name, Bounds.exactly(numbers).where(~(column.values < _DETECTION_LIMIT), below))
