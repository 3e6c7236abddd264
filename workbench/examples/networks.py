"""Examples of networks: to be fitted to cases, to be explained, and to be applied to data."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from workbench.analyses.networks.sample import SAMPLE, SampleInputs, SampleSettings
from workbench.engine.progress import Progress
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.diagnosis_edits import with_parts
from workbench.models.networks.diagnostic_parts import Fault, Observable
from workbench.models.networks.document import Drawing, NetworkDocument, Point
from workbench.models.networks.domains import States
from workbench.models.networks.findings import InState
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node, same_step
from workbench.models.networks.scenario import Scenario
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.projects.fits import fit_key
from workbench.projects.pages import APPLY_TO_DATA, DIAGNOSIS, TEST_ON_DATA, PageId, explain_key
from workbench.projects.state import ProjectState, new_id

_Spec = Mapping[str, tuple[Point, tuple[str, ...], Sequence[float]]]
"""For each two-state node: its place, its parents, and the first state's probability in each row."""


def chest_clinic() -> ProjectState:
    """The network of Lauritzen and Spiegelhalter (1988). Visits are drawn from it and 20% of their cells blanked."""
    truth = _published_clinic()
    visits = _simulated(truth, "clinic visits", 20_000, 0.2, hidden="Chest lesion")
    nodes = [
        replace(node, locked=True) if node.name == "Chest lesion" else _blank(node) for node in truth.network.nodes
    ]
    return _project(truth.with_network(truth.network.with_nodes(nodes)), visits)


def burglary() -> ProjectState:
    """Pearl's network with the figures in Russell and Norvig, but causes 50 times as common, so that they occur."""
    truth = _document(
        "Burglary and earthquake",
        {
            "Burglary": ((0, 0), (), [0.05]),
            "Earthquake": ((300, 0), (), [0.1]),
            "Alarm": ((150, 140), ("Burglary", "Earthquake"), [0.95, 0.94, 0.29, 0.001]),
            "John calls": ((0, 280), ("Alarm",), [0.9, 0.05]),
            "Mary calls": ((300, 280), ("Alarm",), [0.7, 0.01]),
        },
    )
    guesses = {"Alarm": [0.6, 0.6, 0.5, 0.4], "John calls": [0.6, 0.4], "Mary calls": [0.6, 0.4]}
    nodes = [
        replace(node, definition=_table(guesses[node.name])) if node.name in guesses else _blank(node)
        for node in truth.network.nodes
    ]
    nights = _simulated(truth, "nights", 10_000, 0.05, hidden="Alarm")
    return _project(truth.with_network(truth.network.with_nodes(nodes)), nights)


def candy() -> ProjectState:
    """The 1,000 sweets and the starting guess in Russell and Norvig's chapter on learning probabilistic models."""
    states = {"Bag": ("1", "2"), "Flavour": ("cherry", "lime"), "Wrapper": ("red", "green"), "Hole": ("yes", "no")}
    features = list(states)[1:]
    spec: _Spec = {name: ((230 * index, 170), ("Bag",), [0.6, 0.4]) for index, name in enumerate(features)}
    document = _document("Candy bags", {"Bag": ((230, 0), (), [0.6]), **spec}, states)
    codes = np.repeat(list(product((0, 1), repeat=3)), [273, 93, 104, 90, 79, 100, 94, 167], axis=0)
    codes = np.random.default_rng(0).permutation(codes)
    columns = (Column.of_categories(name, codes[:, index], states[name]) for index, name in enumerate(features))
    return _project(document, Dataset("sweets", tuple(columns)))


def diagnosis() -> ProjectState:
    """The published network, with a patient whose findings pull both ways, and three scenarios to compare."""
    document = _published_clinic().renamed("Chest diagnosis")
    patient = {"Smoker": "yes", "Short of breath": "yes", "Visit to Asia": "yes", "Abnormal X-ray": "yes"}
    scenarios = {
        "Smoker": Scenario.observing({"Smoker": "yes"}),
        "Breathless smoker": Scenario.observing({"Smoker": "yes", "Short of breath": "yes"}),
        "Smoking stopped": Scenario(interventions={"Smoker": InState("no")}),
    }
    key = new_id()
    document = replace(document, scenario=Scenario.observing(patient), scenarios=scenarios)
    choices = {"target": "Lung cancer", "state": "yes", "joint": ("Tuberculosis", "Lung cancer", "Bronchitis")}
    state = ProjectState().with_item(key, document).with_choices(explain_key(key), options=choices)
    return state.with_view("network", key).handed_over(PageId("explain", "explain findings"))


def faults_and_tests() -> ProjectState:
    """The published network, with its diseases as faults. The costs are invented."""
    document = _published_clinic().renamed("Chest faults and tests")
    faults = [(name, Fault((0,))) for name in ("Tuberculosis", "Lung cancer", "Bronchitis")]
    costs = {"Visit to Asia": 1, "Smoker": 1, "Short of breath": 1, "Abnormal X-ray": 20}
    tests = [(name, Observable(cost)) for name, cost in costs.items()]
    marked = document.with_network(with_parts(document.network, [*faults, *tests]))
    key = new_id()
    state = ProjectState().with_item(key, marked.with_scenario(Scenario.observing({"Short of breath": "yes"})))
    return state.with_view("network", key).handed_over(DIAGNOSIS)


def gappy_records() -> ProjectState:
    return _with_records(APPLY_TO_DATA)


def tested_records() -> ProjectState:
    return _with_records(TEST_ON_DATA).with_choices(TEST_ON_DATA.key, options={"target": ("Bronchitis",)})


def _with_records(page: PageId) -> ProjectState:
    """The published network, and visits drawn from it with 15% of their cells blanked."""
    document, items = _published_clinic().renamed("Chest model"), {"network": new_id(), "table": new_id()}
    visits = _simulated(document, "clinic records", 5_000, 0.15, hidden="")
    state = ProjectState().with_item(items["table"], visits).with_item(items["network"], document)
    return state.handed_over(page, items)


def _published_clinic() -> NetworkDocument:
    return _document(
        "Chest clinic",
        {
            "Visit to Asia": ((0, 0), (), [0.01]),
            "Smoker": ((400, 0), (), [0.5]),
            "Tuberculosis": ((0, 120), ("Visit to Asia",), [0.05, 0.01]),
            "Lung cancer": ((280, 120), ("Smoker",), [0.1, 0.01]),
            "Bronchitis": ((520, 120), ("Smoker",), [0.6, 0.3]),
            "Chest lesion": ((140, 240), ("Tuberculosis", "Lung cancer"), [1, 1, 1, 0]),
            "Abnormal X-ray": ((20, 360), ("Chest lesion",), [0.98, 0.05]),
            "Short of breath": ((400, 360), ("Chest lesion", "Bronchitis"), [0.9, 0.7, 0.8, 0.1]),
        },
    )


def _table(first_state: Sequence[float]) -> Table:
    shape = (2,) * len(first_state).bit_length()
    rows = np.array([(chance, round(1 - chance, 12)) for chance in first_state], dtype=float)
    return Table(rows.reshape(shape))


def _document(name: str, spec: _Spec, states: Mapping[str, tuple[str, ...]] | None = None) -> NetworkDocument:
    nodes = (
        Node(node, States(states[node] if states else ("yes", "no")), same_step(parents), _table(chances))
        for node, (_, parents, chances) in spec.items()
    )
    return NetworkDocument(Network(name, tuple(nodes)), Drawing({node: place for node, (place, _, _) in spec.items()}))


def _blank(node: Node) -> Node:
    return replace(node, definition=_table([0.5] * 2 ** len(node.parents)))


def _simulated(truth: NetworkDocument, name: str, rows: int, missing: float, hidden: str) -> Dataset:
    drawn = SAMPLE(SampleInputs(truth.network), SampleSettings(rows=rows, missing=missing), Progress()).outputs.table
    return Dataset(name, tuple(column for column in drawn.columns if column.name != hidden))


def _project(document: NetworkDocument, table: Dataset) -> ProjectState:
    table_id, network_id = new_id(), new_id()
    state = ProjectState().with_item(table_id, table).with_item(network_id, document)
    return state.with_choices(fit_key(network_id), {"table": table_id}).with_view("network", network_id)
