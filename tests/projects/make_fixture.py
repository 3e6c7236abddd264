"""Saves a small project that uses every panel: `uv run python -m tests.projects.make_fixture NEW.wbench [--report]`.

It holds a result on every page or, with --report, a report with a block from each panel in place of the results.

A fixture stands for what a release once wrote, so an existing one is never made again. All its data is generated.
"""

import os
import sys
import tempfile
from dataclasses import replace
from functools import reduce
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtWidgets import QApplication

from tests.support.nodes import chance_node
from tests.support.pages import pages_of, settle, show_page
from workbench.analyses.fill.fill import FILL, FillInputs, FillSettings
from workbench.analyses.positioning.simulate import SimulatorSettings
from workbench.analyses.settings import Settings
from workbench.analyses.tables.inputs import TableInputs
from workbench.analyses.tables.missingness import MISSINGNESS
from workbench.analyses.tables.preparation.replay import with_steps
from workbench.engine.progress import Progress
from workbench.engine.stemma.simulator import simulate
from workbench.examples import (
    bayes,
    bounds,
    classify,
    decisions,
    denoise,
    mixed_network,
    networks,
    positioning,
    project_risk,
    regression,
    sequences,
    structure,
    tables,
    temporal,
)
from workbench.examples.fill import check_ups
from workbench.examples.stemma import as_collation
from workbench.features.catalogue import PANELS
from workbench.models.denoise.recording import Recording, Scale
from workbench.models.figures.style import FigureStyle, figure_key
from workbench.models.networks.definitions.noisy_max import NoisyMax
from workbench.models.networks.diagnosis_edits import with_parts
from workbench.models.networks.diagnostic_parts import Fault
from workbench.models.networks.document import Note
from workbench.models.networks.findings import AtValue, Likelihood, WithinLimits
from workbench.models.positioning.floor_plan import FloorPlan
from workbench.models.report import Block, Report
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset, Step
from workbench.projects.archive import save_project
from workbench.projects.keeping import kept_from, showing
from workbench.projects.pages import COMPARE_CLASSIFIERS, PageState
from workbench.projects.state import ProjectState
from workbench.ui.panels.networks.fitting import start_fit
from workbench.ui.shell.application import create_window
from workbench.ui.widgets.reporting import add_to_report

COMPARE = COMPARE_CLASSIFIERS.key
TOWN = {"count": 6, "side": 400.0, "fewest": 3, "most": 4}


def shrunk(state, rows):
    tables = {key: table.take(np.arange(min(rows, table.rows))) for key, table in state.of_kind(Dataset).items()}
    return replace(state, items={**state.items, **tables})


def id_of(state, name):
    return next(key for key, item in state.items.items() if item.name == name)


def chosen(state, page, items=(), **options):
    return state.with_choices(page, items, options)


def annotated_network():
    state = networks.diagnosis()
    ((key, document),) = state.items.items()
    rows = np.array([[0.7, 0.3], [0, 1], [0.4, 0.6], [0, 1], [0.05, 0.95]])
    cough = chance_node(
        "Cough", ("yes", "no"), ("Bronchitis", "Smoker"), rows, kind=NoisyMax, title="Coughs <b>often</b>"
    )
    age = chance_node("Age", ("young", "old"), (), np.array([0.6, 0.4]), intervals=((-np.inf, 60.0), (60.0, np.inf)))
    drawing = replace(
        document.drawing,
        positions={**document.drawing.positions, "Cough": (660.0, 240.0), "Age": (700.0, 0.0)},
        notes=(Note("Größe ≠ 大きさ", (0.0, 480.0)),),
    )
    network = replace(document.network, nodes=(*document.network.nodes, cough, age))
    network = with_parts(network, [("Lung cancer", Fault((0,))), ("Tuberculosis", Fault((0,)))])
    scenario = document.scenario.with_finding("Cough", Likelihood((0.8, 0.2)))
    return state.with_item(key, replace(document, network=network, drawing=drawing, scenario=scenario))


def measured_network():
    state = mixed_network.blood_tests()
    document = state.items[key := id_of(state, "Blood tests")]
    scenario = document.scenario.with_finding("BMI", AtValue(31.5)).with_finding("CRP", WithinLimits(-np.inf, 0.5))
    return state.with_item(key, replace(document, scenario=scenario))


def widening_noise():
    dose = np.linspace(1, 10, 120).round(2)
    effect = (dose + np.random.default_rng(0).normal(0, dose**2 / 10)).round(2)
    table = Dataset("doses", (Column.of_numbers("dose", dose), Column.of_numbers("effect", effect)))
    state = ProjectState({"doses": table})
    return chosen(state, "regression", {"table": "doses"}, response="effect", predictors=("dose",), scale="raw")


def inputs():
    """The examples, cut down, and what they leave out."""
    random, regime = np.random.default_rng(0), np.arange(80) // 20 % 2
    shifts = (
        Column.of_numbers("heat", (random.normal(0, 1, 80) + 5 * regime).round(2)),
        Column.of_numbers("load", (random.normal(0, 1, 80) - 4 * regime).round(2)),
        Column.of_numbers("faults", random.poisson(1 + 8 * regime)),
        Column.of_categories("alarm", 1 * (random.random(80) < 0.1 + 0.8 * regime), ("off", "on")),
    )
    (visits,) = tables.clinic().items.values()
    steps = (Step("append", {}, visits.take(np.arange(5)).renamed("late visits")),)
    picture = next(iter(denoise.landscape().items.values())).planes[:, ::16, ::18]
    noisy = (picture + random.normal(0, 15, picture.shape)).clip(0, 255).round()
    (repeats,) = tables.repeat_visits().items.values()
    (gappy,) = shrunk(check_ups(), 60).items.values()
    own = {
        "repeats": with_steps(repeats, (Step("drop", {"columns": ("Band 6",)}),), Progress()),
        "imputations": FILL(FillInputs(gappy), FillSettings(imputations=3), Progress()).outputs.table,
        "shifts": Dataset("shifts", shifts),
        "visits": with_steps(visits, steps, Progress()),
        "picture": Recording("picture", noisy, "uint8", scale=Scale(300, 300, "inch")),
        "sound": Recording("tone", (8000 * np.sin(np.arange(256) / 6)).astype(np.int16)[None], "int16", rate=8000),
        "witnesses": as_collation(simulate(7, witnesses=7, words=120, contaminated=0)),
    }
    examples = (
        bounds.fault_detectors(), bayes.candy_bags(), structure.commuters(), structure.customers(),
        classify.messages(), classify.leavers(), networks.gappy_records(), networks.candy(), annotated_network(),
        positioning.drive(SimulatorSettings(**TOWN)), regression.missing_weights(), sequences.machine_regimes(),
        sequences.sliding_mass(), sequences.customer_plans(),
        measured_network(), decisions.oil_wildcatter(), project_risk.project_risk(), temporal.pumps(),
        networks.faults_and_tests(), networks.tested_records(), tables.survey(), check_ups(),
        regression.seal_survival(),
    )  # fmt: skip
    state = reduce(ProjectState.joined, (shrunk(example, 120) for example in examples), ProjectState(own))
    Image.fromarray(np.moveaxis(picture, 0, -1)).save(plan := BytesIO(), "png")
    corners = np.array([[0.0, 400], [400, 400], [0, 0]])
    floor_plan = FloorPlan("town.png", np.frombuffer(plan.getvalue(), np.uint8), corners)
    state = state.with_choices(positioning.PLAN_KEY, options={"": floor_plan}).with_view("data", "visits")
    state = chosen(state, positioning.SIMULATOR_KEY, **TOWN)
    state = chosen(state, "denoise", {"recording": "picture"})
    state = chosen(state, "compare denoising", {"recording": "tone"})
    state = chosen(state, "structure/review", state.page("impute").items)
    state = chosen(state, "classify/associations", {"table": id_of(state, "customers")}, target="Left")
    state = chosen(state, "pool", {"table": "imputations"}, response="Weight", predictors=("Height", "Sex"))
    state = chosen(state, "structure over time", {"table": id_of(state, "pump inspections")})
    return chosen(state, "stemma")


def run(window, panel, key):
    page = show_page(window, panel, key)
    if not page.is_current():
        page.run()
        settle(window)
    assert page.is_current(), (key, page.view.notice.text)
    print(key, page.result.headline)
    return page.result


def fill(window):
    workspace = window.workspace

    def change(state):
        workspace.project.apply("Prepare", state)

    def keep(key, model):
        change(workspace.state.with_item(key, model.renamed(key)))

    def keep_result(example, panel, key):
        """The page then goes back to its own choices."""
        before = workspace.state.page(key)
        change(workspace.state.joined(shrunk(example, 120)))
        result = run(window, panel, key)
        kept = workspace.state.with_kept(f"kept {len(workspace.state.kept)}", kept_from(result, workspace.state))
        change(kept.with_page(key, before))

    change(start := inputs())
    keep_result(sequences.seasonal_sales(), "sequences", "kalman")
    keep_result(regression.pump_lifetimes(), "regression", "regression")
    keep_result(regression.well_water(), "regression", "regression")
    keep_result(widening_noise(), "regression", "regression")
    keep_result(structure.wines(), "structure", "structure/classes")
    keep_result(structure.harvests(), "structure", "structure/search")
    for model in ("logistic", "covariance"):
        wines = PageState({"table": id_of(workspace.state, "wines")}, {"target": "Oak aged", "model": model})
        change(workspace.state.with_page(COMPARE, wines))
        keep(model, run(window, "classify", COMPARE).outputs.classifier)
    change(workspace.state.with_page(COMPARE, start.pages[COMPARE]))
    change(showing(workspace.state, "kept 1", "kept 2"))
    keep("town", run(window, "positioning", positioning.LOCATE_KEY).outputs.site)
    change(chosen(workspace.state, positioning.SITE_PLAN_KEY, {"site": "town"}))
    for name, options in {
        "full model": {"columns": ("heat", "load"), "covariance": "full"},
        "count model": {"columns": ("faults",), "emission": "poisson"},
        "alarm model": {"columns": ("alarm",)},
    }.items():
        change(chosen(workspace.state.with_page("hmm", PageState()), "hmm", {"table": "shifts"}, states=2, **options))
        keep(name, run(window, "sequences", "hmm").outputs.model)
    change(chosen(workspace.state.with_page("hmm", start.pages["hmm"]), "hmm", states=2))
    keep("pump model", run(window, "sequences", "hmm").outputs.model)
    change(chosen(workspace.state, "hmm use", {"model": "pump model", "table": id_of(start, "pump log")}, time="time"))
    change(chosen(workspace.state, COMPARE, training="discriminative"))
    keep("leavers", run(window, "classify", COMPARE).outputs.classifier)
    change(
        chosen(workspace.state, "classify/apply", {"classifier": "leavers", "table": id_of(start, "test customers")})
    )
    change(chosen(workspace.state.with_page(COMPARE, PageState()), COMPARE, {"table": id_of(start, "messages")},
                  target="Kind", training="generative", folds=3))  # fmt: skip

    for network, table in (("Blood tests", "check-ups"), ("Pump wear", "pump inspections"), ("Candy bags", "sweets")):
        workspace.show_item(id_of(start, network))
        start_fit(window.docks.panel("network").editing, id_of(start, table), {})
        settle(window)
    workspace.show_item(id_of(start, "Chest diagnosis"))
    for entry in PANELS:
        for page in pages_of(window, entry.name):
            run(window, entry.name, page.key)
    summary = workspace.state.results["summarise"]
    style = FigureStyle("Größe <b> 大", "Age", "months", size=(12.0, 8.0))
    change(workspace.state.with_style(figure_key(summary.figures[0]), workspace.state.subject_of(summary), style))
    # No page keeps a heat map, but the format can hold one.
    gaps = MISSINGNESS(TableInputs(start.items["visits"]), Settings(), Progress())
    change(workspace.state.with_result("gaps", gaps))
    window.show_panel("network")
    settle(window)


def collect_report(window):
    """The pictures are shrunk, since they would be nine tenths of the file."""
    workspace = window.workspace
    for entry in PANELS:
        window.show_panel(entry.name)
        keys = [page.key for page in pages_of(window, entry.name)]
        for key in keys[: 3 if entry.name == "regression" else 1]:
            add_to_report(workspace, show_page(window, entry.name, key).result, window)
            settle(window)
    window.show_panel("network")
    settle(window)
    fit = next(result for key, result in workspace.state.results.items() if key.startswith("fit/"))
    for result in (workspace.state.results["gaps"], window.docks.panel("network").beliefs.result, fit):
        add_to_report(workspace, result, window)
        settle(window)

    def small(picture):
        Image.open(BytesIO(picture.png.tobytes())).convert("RGB").reduce(6).quantize(16).save(png := BytesIO(), "png")
        return replace(picture, png=np.frombuffer(png.getvalue(), np.uint8))

    first, *others = (
        replace(block, excerpt=replace(block.excerpt, illustrations=tuple(map(small, block.excerpt.illustrations))))
        for block in workspace.state.report.blocks
    )
    print([block.heading for block in (first, *others)])
    first = replace(first, note="Checked & agreed.", kept=True, left_out=(first.excerpt.tables[0].title,))
    report = Report("Größe <b> 大", (first, *others, Block("words", "Conclusion", note="Only words.")))
    workspace.project.reset(replace(workspace.state, results={}, report=report).with_view("panel", "report"), None)


if __name__ == "__main__":
    if (target := Path(sys.argv[1])).exists():
        sys.exit(f"{target} exists. Give the new fixture a name of its own.")
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(WORKBENCH_STATE=folder, QT_QPA_PLATFORM="offscreen")
        application, window = QApplication([]), create_window()
        window.show()
        try:
            fill(window)
            if "--report" in sys.argv:
                collect_report(window)
            save_project(window.workspace.state, target, Progress())
        finally:
            window.close_now()
