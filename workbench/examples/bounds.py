"""An example for the Bounds panel."""

from collections.abc import Mapping

import numpy as np

from workbench.analyses.bounds.choice import CHOICE
from workbench.analyses.bounds.held_out import HELD_OUT
from workbench.analyses.bounds.unseen import UNSEEN
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.projects.pages import PageId, PageState
from workbench.projects.state import ProjectState, new_id

_PARTS = 3000


def fault_detectors() -> ProjectState:
    """Simulated inspections of parts, with the verdicts of three fixed rules. Three pages are set to use them."""
    random = np.random.default_rng(4)
    heat, shake = random.normal(70, 8, _PARTS).round(1), random.gamma(4, 0.5, _PARTS).round(2)
    line = random.integers(0, 6, _PARTS)
    wear = (heat - 70) / 8 + (shake - 2)
    faulty = wear + random.normal(0, 0.5, _PARTS) > 1.2
    verdicts = {"New detector": wear > 1.2, "Old detector": shake > 3.2, "Heat alarm": heat > 80}
    columns = (
        Column.of_numbers("Part id", 10_001 + np.arange(_PARTS)),
        Column.of_categories("Line", line, "ABCDEF"),
        Column.of_numbers("Temperature", heat),
        Column.of_numbers("Vibration", shake),
        *(
            Column.of_categories(name, says.astype(int), ("sound", "faulty"))
            for name, says in {"Found": faulty, **verdicts}.items()
        ),
    )
    key, inputs = new_id(), ("Line", "Temperature", "Vibration")
    options: dict[str, Mapping[str, object]] = {
        HELD_OUT.name: {"source": "dataset", "truth": "Found", "prediction": "New detector", "rival": "Old detector"},
        UNSEEN.name: {"source": "dataset", "target": "Found", "columns": inputs},
        CHOICE.name: {"method": "columns", "truth": "Found", "predictions": tuple(verdicts), "columns": inputs},
    }
    pages = {page: PageState({"table": key}, chosen) for page, chosen in options.items()}
    return ProjectState({key: Dataset("inspected parts", columns)}, pages).handed_over(PageId("bounds", HELD_OUT.name))
