"""New evidence to all posteriors against pyAgrum, first answers, sampling, and EM on munin."""

import json
import math
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from tests.benchmarks.timing import REFERENCE, run_command, seconds
from workbench.analyses.networks.infer import INFER, InferSettings, NetworkInputs
from workbench.engine.networks.sampling import sample_cases
from workbench.engine.progress import CancelledError, Progress
from workbench.formats.networks import NETWORKS, NetworkFile
from workbench.models.networks.discrete_form import discrete_form
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.domains import States

NAMES = "child insurance alarm hailfinder hepar2 pathfinder andes pigs barley diabetes munin link munin1"
CLICKS, PEER_SECONDS, PEER_BYTES = 20, 15, 4e9

# pyAgrum runs in a process of its own, so that its time and memory can be capped. It prints each finished trial.
PEER = """
import json, statistics, sys, time, pyagrum
model, series = pyagrum.loadBN(sys.argv[1]), json.load(sys.stdin)
names = list(model.names())
for threads in (2, 1):
    for engine in (pyagrum.LazyPropagation, pyagrum.ShaferShenoyInference):
        for kind, findings in reversed(list(enumerate(series))):
            inference, times = engine(model), []
            inference.setNumberOfThreads(threads)
            for evidence in findings:
                began = time.perf_counter()
                inference.updateEvidence(evidence) if kind else inference.setEvidence(evidence)
                inference.makeInference()
                posteriors = [inference.posterior(name) for name in names]
                times.append(time.perf_counter() - began)
                if len(times) >= (6 if sum(times) < 2 else 3) and sum(times) > 0.15:
                    break
            print(kind, len(times), statistics.median(times[1:]), flush=True)
"""


def path_of(name):
    return next(path for path in sorted((REFERENCE / "networks").glob(f"{name}.bif*")))


def evidence_series(network):
    """A tenth of the nodes, at least 3, observed as in a drawn case: other nodes each time, then always the same."""
    random, count = np.random.default_rng(0), max(3, len(network.nodes) // 10)
    cases = sample_cases(discrete_form(network).structure, discrete_form(network).tables, CLICKS, 0, 0, Progress()).T
    chosen = [random.choice(len(network.nodes), count, replace=False) for _ in cases]
    return [
        [{network.names[i]: int(case[i]) for i in nodes} for case, nodes in zip(cases, choices, strict=True)]
        for choices in (chosen, chosen[:1] * CLICKS)
    ]


def our_times(network, findings):
    inputs = NetworkInputs(network)
    named = [{name: network[name].states[state] for name, state in evidence.items()} for evidence in findings]
    return [seconds(lambda e=e: INFER(inputs, InferSettings(evidence=e), Progress())) for e in named]


def peer_trials(network, series, folder):
    """(series, clicks, median seconds) for each of pyAgrum's settings that finished within the caps."""
    plain = Path(folder, "peer.bif")
    # pyAgrum refuses some of the states' names.
    names = [f"s{state}" for state in range(max(len(node.states) for node in network.nodes))]
    nodes = (replace(node, domain=States(tuple(names[: len(node.states)]))) for node in network.nodes)
    NETWORKS.write(NetworkFile(NetworkDocument(network.with_nodes(nodes))), plain, Progress())
    peer = subprocess.Popen(
        [sys.executable, "-c", PEER, plain], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
        text=True,
    )  # fmt: skip
    resource.prlimit(peer.pid, resource.RLIMIT_AS, (int(PEER_BYTES),) * 2)
    try:
        output, _ = peer.communicate(json.dumps(series), PEER_SECONDS)
    except subprocess.TimeoutExpired:
        peer.kill()
        output, _ = peer.communicate()
    return [(int(kind), int(clicks), float(median)) for kind, clicks, median in map(str.split, output.splitlines())]


def against_pyagrum(names):
    ratios = []
    for name in names:
        network = NETWORKS.read(path_of(name), Progress()).document.network
        series = evidence_series(network)
        ours = [our_times(network, findings) for findings in series]
        with tempfile.TemporaryDirectory() as folder:
            trials = peer_trials(network, series, folder)
        pairs = [(statistics.median(ours[kind][1:clicks]), peer, kind) for kind, clicks, peer in trials]
        first = f"first answer {ours[0][0]:.2f} s"
        if not pairs:
            yield name, f"{statistics.median(ours[0]) * 1e3:.3g} ms, {first}; pyAgrum over its caps", "5x"
            continue
        mine, peer, kind = min(pairs, key=lambda pair: pair[1] / pair[0])
        # A peer that ran out of time after one trial has not shown its best, so it would flatter the mean.
        ratios += [peer / mine] * (len(trials) > 1)
        note = f"{'same' if kind else 'other'} nodes, {len(trials)} of 8 trials; {first}"
        yield name, f"{peer / mine:.1f}x ({mine * 1e3:.3g} ms against {peer * 1e3:.4g} ms; {note})", "5x"
    yield f"Geometric mean of {len(ratios)}", f"{statistics.geometric_mean(ratios):.1f}x", "12x"


def cancel_delay(network, after):
    progress, cancelled = Progress(), []
    timer = threading.Timer(after, lambda: (cancelled.append(time.perf_counter()), progress.cancel()))
    timer.start()
    try:
        for state in range(10_000):
            evidence = {node.name: f"{state + 1}" + ",1" * (len(node.states) - 1) for node in network.nodes}
            INFER(NetworkInputs(network), InferSettings(likelihoods=evidence), progress)
    except CancelledError:
        return time.perf_counter() - cancelled[0]
    return math.inf


def other_budgets():
    with tempfile.TemporaryDirectory() as folder:
        program = [sys.executable, "-m", "workbench", "infer", path_of("alarm")]
        fresh = {**os.environ, "NUMBA_CACHE_DIR": folder}
        wall = seconds(lambda: subprocess.run(program, env=fresh, check=True, capture_output=True))
        yield "First posterior with no compiled kernels, whole command", f"{wall:.1f} s", "5 s"

        yield "munin, whole infer command", f"{run_command('infer', path_of('munin'))[1]:.1f} s", ""
        table = Path(folder, "cases.csv")
        run_command("sample", path_of("munin"), "--rows", 10_000, "--missing", 0.2, "--out", table)
        flags = ("--out", Path(folder, "fitted.bif"), "--starts", 1, "--tolerance", 0, "--max-iterations")
        few, many = (run_command("fit", path_of("munin"), table, *flags, passes)[0]["seconds"] for passes in (2, 12))
        measured = f"{(many - few) / 10:.2f} s a pass; {many:.1f} s for 12 with set-up"
        yield "EM on munin, 10,000 rows, 20% missing", measured, "1 s a pass"

    network = NETWORKS.read(path_of("munin1"), Progress()).document.network
    delays = [cancel_delay(network, after) for after in (0.2, 0.6, 2.5, 0.3, 0.45)]
    yield "Cancel on munin1, worst of 5", f"{max(delays) * 1e3:.0f} ms", "200 ms"


def sampling():
    for name in ("andes", "pigs", "munin1"):
        network = NETWORKS.read(path_of(name), Progress()).document.network
        flags = [f"--evidence={n}={network[n].states[state]}" for n, state in evidence_series(network)[0][0].items()]
        exact = run_command("infer", path_of(name), *flags)[0]
        os.environ["WORKBENCH_MEMORY_MB"] = "0"
        try:
            answer = run_command("infer", path_of(name), *flags)[0]
        finally:
            del os.environ["WORKBENCH_MEMORY_MB"]
        truth, found, errors = (
            np.array([p for node in values.values() for p in node.values()])
            for values in (exact["posteriors"], answer["posteriors"], answer["standard_errors"])
        )
        yield (
            f"Sampling {name}, {len(flags)} findings",
            f"largest miss {abs(found - truth).max():.4f}, stated error {answer['largest_error']:.4f}, "
            f"{np.mean(abs(found - truth) <= 2 * errors):.0%} within two errors, {answer['seconds']:.1f} s",
            "",
        )


def run():
    yield from against_pyagrum(NAMES.split())
    yield from other_budgets()
    yield from sampling()
