"""Explanations, filling in a table, the intervals' coverage, and the Network panel on munin."""

import numpy as np

from tests.benchmarks.bench_window import canvas_rates
from tests.benchmarks.timing import REFERENCE
from tests.benchmarks.window_timing import opened_window, wait
from workbench.analyses.explain.findings import FINDINGS
from workbench.analyses.explain.intervals import INTERVALS
from workbench.analyses.explain.most_probable import MOST_PROBABLE
from workbench.analyses.explain.next_observation import NEXT_OBSERVATION
from workbench.analyses.explain.tornado import TORNADO
from workbench.analyses.impute.apply_network import IMPUTE, ImputeInputs
from workbench.analyses.networks.fit import FIT, FitInputs
from workbench.analyses.networks.infer import INFER, NetworkInputs
from workbench.analyses.networks.sample import SAMPLE, SampleInputs
from workbench.engine.progress import Progress
from workbench.examples.networks import burglary, candy, chest_clinic
from workbench.formats.networks import NETWORKS
from workbench.models.networks.document import NetworkDocument
from workbench.models.tables.dataset import Dataset


def read(name):
    return NETWORKS.read(REFERENCE / "networks" / name, Progress()).document.network


def ask(analysis, inputs, **options):
    return analysis(inputs, analysis.settings(**options), Progress())


def drawn(network, rows, missing=0.0, seed=0):
    return ask(SAMPLE, SampleInputs(network), rows=rows, missing=missing, seed=seed).outputs.table


def leaf_findings(network, count, seed=0):
    case, parents = drawn(network, 1, seed=seed), {parent for parent, _ in network.arcs}
    leaves = [name for name in network.names if name not in parents]
    return {name: case.column(name).cell(0) for name in leaves[:: max(1, len(leaves) // count)][:count]}


def explanations():
    for name in ("alarm.bif", "andes.bif", "munin.bif.gz"):
        network = read(name)
        evidence, inputs = leaf_findings(network, 10), NetworkInputs(network)
        target = next(node.name for node in network.nodes if not node.parent_names and node.name not in evidence)
        for analysis in (MOST_PROBABLE, FINDINGS, NEXT_OBSERVATION, TORNADO):
            options = {} if analysis is MOST_PROBABLE else {"target": target}
            times = [ask(analysis, inputs, evidence=evidence, **options).seconds for _ in range(2)]
            yield f"{name}, {len(evidence)} findings: {analysis.name}", f"{1000 * min(times):.1f} ms", ""


def filling():
    for name, rows, missing in (
        ("alarm.bif", 100_000, 0.2), ("alarm.bif", 1_000_000, 0.2), ("alarm.bif", 100_000, 0.8),
        ("hepar2.bif", 100_000, 0.2), ("munin.bif.gz", 10_000, 0.2),
    ):  # fmt: skip
        network = read(name)
        result = ask(IMPUTE, ImputeInputs(network, drawn(network, rows, missing)))
        cells = result.values["cells_filled"]
        yield f"fill {name}, {rows:,} rows, {missing:.0%} missing", f"{cells:,} cells in {result.seconds:.2f} s", ""


def intervals_of_examples():
    for example in (chest_clinic, burglary, candy):
        state = example()
        (document,) = state.of_kind(NetworkDocument).values()
        (table,) = state.of_kind(Dataset).values()
        fitted = ask(FIT, FitInputs(document.network, table)).outputs.network
        yield f"first intervals, {document.name}", f"{ask(INTERVALS, NetworkInputs(fitted)).seconds:.2f} s", "1 s"


def coverage():
    truth = read("alarm.bif")
    for missing in (0.0, 0.2):
        hits, times = [], []
        for seed in range(20):
            fitted = ask(FIT, FitInputs(truth, drawn(truth, 5000, missing, seed))).outputs.network
            evidence = leaf_findings(truth, 3, seed)
            result, right = (
                ask(INTERVALS, NetworkInputs(fitted), evidence=evidence),
                ask(INFER, NetworkInputs(truth), evidence=evidence),
            )
            times.append(result.seconds)
            hits += [
                low <= right.values["posteriors"][name][state] <= high
                for name, states in result.values["intervals"].items() if name not in evidence
                for state, (low, high) in states.items()
            ]  # fmt: skip
        measured = f"{np.mean(hits):.1%} hold the truth; {np.median(times):.2f} s"
        yield f"intervals, alarm fitted to 5,000 rows, {missing:.0%} missing", measured, "90%"


def window_on_munin():
    with opened_window() as window:
        wait(window, lambda: window.show_panel("network"))
        took, stall = wait(window, lambda: window.open_files([REFERENCE / "networks" / "munin.bif.gz"]))
        panel = window.docks.panel("network")
        canvas = panel.canvas
        assert len(canvas.posteriors) == 1041
        yield "munin opens laid out, with beliefs", f"{took:.2f} s, longest stall {stall:.0f} ms", "3 s, 100 ms"
        panel.overlays.toggle("strengths")
        panel.overlays.toggle("separated")
        wait(window, lambda: canvas.select(canvas.graph.names[:1]))
        for what, *figures in canvas_rates(canvas):
            yield f"{what}, all overlays", *figures


def run():
    for part in (window_on_munin, explanations, filling, intervals_of_examples, coverage):
        yield from part()
