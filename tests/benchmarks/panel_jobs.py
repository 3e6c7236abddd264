"""The panels' main jobs, and the process that times one of them for `bench_panels`."""

import json
import os
import sys
import time
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from tests.benchmarks.timing import peak_megabytes
from tests.benchmarks.window_timing import opened_window, wait
from workbench.engine.progress import Progress
from workbench.lazy import resolve
from workbench.projects.pages import PageState
from workbench.projects.state import ProjectState
from workbench.ui.jobs import JobRunner

_READERS = {
    ".bif": "networks:NETWORKS",
    ".xdsl": "networks:NETWORKS",
    ".csv": "tables:TABLES",
    ".png": "denoise:RECORDINGS",
}
_SHORTEST_CANCELLED = 0.25


@dataclass(frozen=True)
class PanelJob:
    """Runs the page with this key on `files`, by source. With no page, the job is to open the file."""

    panel: str
    page: str | None
    files: dict
    options: dict = field(default_factory=dict)


_RECORDS, _CASES, _STEPS = {"table": "records.csv"}, {"table": "cases.csv"}, {"table": "steps.csv"}
_MODELLED, _NETWORK = {"network": "model.bif", **_CASES}, {"network": "network.bif"}
_MEASURES = {"table": "measures.csv"}
_CENSORED = {"given_as": "interval", "lower": "lower", "upper": "upper", "predictors": ("age", "dose", "site")}
JOBS = {
    "open-table": PanelJob("data", None, _RECORDS),
    "open-network": PanelJob("network", None, _NETWORK),
    "fit": PanelJob("network", "fit", _MODELLED),
    "fit numbers": PanelJob("network", "fit", {"network": "mixed.xdsl", **_MEASURES}),
    "open-diagram": PanelJob("network", None, {"network": "diagram.xdsl"}),
    "drivers": PanelJob("explain", "explain drivers", _NETWORK),
    "explain": PanelJob("explain", "explain sensitivity", _NETWORK),
    "fill": PanelJob("fill", "fill", _RECORDS),
    "impute": PanelJob("impute", "impute", _MODELLED),
    "validate": PanelJob("impute", "validate", _MODELLED, {"target": ("n12",)}),
    "structure numbers": PanelJob("structure", "structure/search", _MEASURES),
    "cluster numbers": PanelJob("structure", "structure/classes", _MEASURES, {"classes": 3}),
    "classify numbers": PanelJob("classify", "classify/compare", _MEASURES, {"target": "group"}),
    "structure": PanelJob("structure", "structure/search", _CASES),
    "cluster": PanelJob("structure", "structure/classes", _CASES, {"classes": 4}),
    "classify": PanelJob("classify", "classify/compare", _CASES, {"target": "n12"}),
    "associations": PanelJob("classify", "classify/associations", _CASES, {"target": "n12"}),
    "bound": PanelJob("bounds", "bound", _RECORDS, {"source": "dataset", "truth": "outcome", "prediction": "verdict"}),
    "unseen": PanelJob("bounds", "unseen", _RECORDS, {"source": "dataset", "target": "outcome"}),
    "update": PanelJob("bayes", "update", _RECORDS, {
        "source": "dataset", "column": "outcome",
        "hypotheses": (("Hypothesis", "Prior", "ill", "well"), ("few", ".5", ".2", ".8"), ("half", ".5", ".5", ".5")),
    }),
    "regress": PanelJob("regression", "regression", _RECORDS, _CENSORED),
    "regress gaps": PanelJob("regression", "regression", _MEASURES, {
        "response": "m9", "predictors": ("group", "m0", "m1", "m2", "m3"),
    }),
    "summarise": PanelJob("regression", "summarise", _RECORDS, {
        "given_as": "interval", "lower": "lower", "upper": "upper", "by": "site",
    }),
    "locate": PanelJob("positioning", "positioning", {"survey": "survey.csv", "scans": "scans.csv"}),
    "markov": PanelJob("sequences", "markov", _STEPS, {"column": "event"}),
    "hmm": PanelJob("sequences", "hmm", _STEPS, {"columns": ("load",), "states": 3}),
    "kalman": PanelJob("sequences", "kalman", _STEPS, {"columns": ("level",)}),
    "kalman seasons": PanelJob("sequences", "kalman", {"table": "sales.csv"}, {"columns": ("sales",), "forecast": 14}),
    "denoise": PanelJob("denoise", "denoise", {"recording": "picture.png"}),
    "stemma": PanelJob("stemma", "stemma", {"collation": "collation.csv"}),
}  # fmt: skip


def _item(source, path):
    formats = "stemma:COLLATIONS" if source == "collation" else _READERS[Path(path).suffix]
    item = resolve(f"workbench.formats.{formats}").read(Path(path), Progress())
    if source == "network":
        return resolve("workbench.models.networks.layout:placed")(item.document)
    item.summary()
    return item


def _prepare(window, job, paths):
    """Gives the window a new project with the job's inputs, and returns the action that does the job."""
    workspace = window.workspace
    workspace.project.reset(ProjectState(), None, True)
    window.show_panel("welcome" if job.page else job.panel)
    wait(window)
    if job.page is None:
        return lambda: window.open_files([Path(paths[0])], job.panel)
    items = {source: _item(source, path) for source, path in zip(job.files, paths, strict=True)}
    state = ProjectState(items, view={f"{job.panel} page": job.page})
    workspace.project.apply("Open", state.with_page(job.page, PageState({key: key for key in items}, job.options)))
    wait(window)

    def act():
        window.show_panel(job.panel)
        panel = window.docks.panel(job.panel)
        if job.page == "fit":
            resolve("workbench.ui.panels.networks.fitting:start_fit")(panel.editing, "table", job.options)
        elif job.page not in workspace.jobs.running:
            panel.page.run()

    return act


def _watch_work():
    """The jobs whose threads are at work, cancelled or not."""
    working, start = set(), JobRunner.start

    def watched(job, work, progress):
        try:
            return work(progress)
        finally:
            working.discard(job)

    def start_watched(runner, job):
        if job.title:
            working.add(job)
            job.work = partial(watched, job, job.work)
        return start(runner, job)

    JobRunner.start = start_watched
    return working


def _seconds_to_cancel(window, act, after, working):
    began = time.perf_counter()
    wait(window, act, lambda: time.perf_counter() > began + after)
    return wait(window, window.workspace.jobs.cancel_all, lambda: not working)[0] if working else None


def measure(job, paths_by_size):
    """Cancel, Save and reopening are timed on the last size."""
    working, runs = _watch_work(), {}
    with opened_window() as window:
        workspace = window.workspace

        def is_done():
            return not any(running.title for running in workspace.jobs.running.values())

        for size, paths in paths_by_size.items():
            runs[size] = wait(window, _prepare(window, job, paths), is_done)
            assert workspace.state.results if job.page else workspace.state.items, f"{job} gave nothing"
        peak, workspace.project.path = peak_megabytes(), Path(os.environ["WORKBENCH_STATE"], f"{os.getpid()}.wbench")
        saved = workspace.project.path
        project = [wait(window, step, is_done) for step in (window.files.save, lambda: window.open_files([saved]))]
        moments = [share * runs[size][0] for share in (0.2, 0.55) if runs[size][0] > _SHORTEST_CANCELLED]
        delays = [_seconds_to_cancel(window, _prepare(window, job, paths), after, working) for after in moments]
    return {"runs": runs, "peak": peak, "project": project, "cancel": max(filter(None, delays), default=None)}


if __name__ == "__main__":
    print(json.dumps(measure(JOBS[sys.argv[1]], json.loads(sys.argv[2]))))
