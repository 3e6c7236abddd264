"""Beliefs over 1,000 steps against `pyagrum.ktbn`, and EM's time and memory on panels."""

import json
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyagrum
from pyagrum import ktbn

from tests.benchmarks.timing import REFERENCE, chosen, run_command
from workbench.analyses.networks.infer import NetworkInputs
from workbench.analyses.temporal.findings import table_findings
from workbench.analyses.temporal.infer import TimeSettings, over_time
from workbench.engine.progress import Progress
from workbench.formats.networks import NETWORKS
from workbench.formats.tables import TABLES
from workbench.models.temporal.nodes import repeats, tables_of
from workbench.models.temporal.slices import folded

FOLDER = REFERENCE / "temporal"
STEPS = 1_000
SUBJECTS = 100_000


def cpu_seconds(work, repeats):
    times = []
    for _ in range(repeats):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return min(times)


def peer_model(network):
    model = ktbn.KTBN(2)
    for node in network.nodes:
        model.add(pyagrum.LabelizedVariable(node.name, "", [f"s{at}" for at in range(len(node.states))]), repeats(node))

    def named(name, step):
        return f"{name}[{step}]" if repeats(network[name]) else name

    for node in network.nodes:
        tables = tables_of(network, node)
        for step in range(1 + repeats(node)):
            parents, table = tables[min(step, len(tables) - 1)]
            for parent in reversed(parents):
                model.addArc(named(parent.name, step - parent.lag), named(node.name, step))
            model.cpt(named(node.name, step)).fillWith(table.probabilities.ravel().tolist())
    return model


def against_the_peer(path):
    """Both start from a loaded model and loaded findings, compile, and give every node's beliefs at every step."""
    network = folded(NETWORKS.read(path, Progress()).document.network)
    table = TABLES.read(FOLDER / f"{path.stem}.{STEPS}.csv", Progress())
    codes, _ = table_findings(network, table, None, Progress())
    seen = {f"{network.names[node]}[{step}]": int(codes[step, node]) for step, node in np.argwhere(codes >= 0)}
    model = peer_model(network)

    def peer():
        inference = ktbn.KTBNInference(model)
        inference.addObservations(seen)
        inference.makeInference(STEPS)
        # Its beliefs point into the inference, which must outlive them.
        return inference, {name: inference.posteriors(name) for name in network.names}

    def ours():
        return over_time(NetworkInputs(replace(network)), table, TimeSettings(steps=STEPS), Progress()).outputs.beliefs

    _inference, theirs = peer()
    for name, series in ours().series.items():
        assert np.allclose(series, [belief.toarray() for belief in theirs[name]], atol=1e-9)
    own, other = cpu_seconds(ours, 7), cpu_seconds(peer, 2)
    return (
        f"{path.stem}, {STEPS:,} steps",
        f"{other / own:,.1f}x ({own * 1e3:,.1f} against {other * 1e3:,.0f} ms CPU)",
        "10x",
    )


def write_panel(network, path):
    """Ten steps a subject, drawn from the network, with a tenth of the cells empty and the first node hidden."""
    random = np.random.default_rng(0)
    drawn = {name: np.zeros((SUBJECTS, 10), dtype=int) for name in network.names}
    for step in range(10):
        for node in network.nodes:
            tables = tables_of(network, node)
            parents, table = tables[min(step, len(tables) - 1)]
            rows = table.probabilities[tuple(drawn[parent.name][:, step - parent.lag] for parent in parents)]
            drawn[node.name][:, step] = (random.random((SUBJECTS, 1)) > rows.cumsum(axis=-1)[..., :-1]).sum(axis=1)
    columns = [part.ravel().astype(str) for part in np.indices((SUBJECTS, 10))]
    for node in network.nodes[1:]:
        codes = np.where(random.random(10 * SUBJECTS) < 0.1, -1, drawn[node.name].ravel())
        columns.append(np.array([*node.states, ""])[codes])
    lines = map(",".join, zip(*(column.tolist() for column in columns), strict=True))
    path.write_text("\n".join([",".join(["id", "time", *network.names[1:]]), *lines]))


def run():
    pyagrum.setNumberOfThreads(1)
    parts = chosen(("beliefs", "panel", "transplant"))
    if "beliefs" in parts:
        for path in ("../network-files/xdsl/umbrella_dbn.xdsl", "two_slices_agrum.bifxml", "drone_risk.xdsl"):
            yield against_the_peer(FOLDER / path)
    with tempfile.TemporaryDirectory() as folder:
        if "panel" in parts:
            network = FOLDER / "made_liver.xdsl"
            write_panel(NETWORKS.read(network, Progress()).document.network, table := Path(folder, "panel.csv"))
            flags = ("--sequence", "id", "--time", "time", "--starts", 1, "--out", Path(folder, "panel.xdsl"))
            answer, _, peak = run_command("fit", network, table, *flags)
            measured = f"{peak:,.0f} MB; {answer['iterations']} passes in {answer['seconds']:.1f} s"
            yield f"EM, {SUBJECTS:,} subjects of 10 steps, one start to convergence", measured, "1,000 MB"
        if "transplant" in parts:
            case = json.loads((FOLDER / "answers.json").read_text())["fits"]["made_transplant.xdsl"]
            files = (FOLDER / "made_transplant.xdsl", FOLDER / case["table"], "--out", Path(folder, "fitted.xdsl"))
            answer, _, _ = run_command("fit", *files, *case["arguments"])
            measured = f"{answer['log_likelihood']:.3f} in {answer['seconds']:.1f} s"
            yield "EM, transplant panel, 12 starts to 1e-9", measured, f"{case['expected']['log_likelihood']:.3f}"
