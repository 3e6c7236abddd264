"""Network EM against pyAgrum, for each row and pass, and a million rows' memory."""

import tempfile
from pathlib import Path

import pyagrum

from tests.benchmarks.timing import REFERENCE, run_command, seconds
from workbench.engine.parallel import cores

ROWS, PASSES, PEER_ROWS = 100_000, 100, 100


def peer_seconds_per_row_and_pass(network, table):
    """pyAgrum makes an extra pass, so its cost is the difference between two iteration counts."""
    header, *lines = table.read_text().splitlines()[: PEER_ROWS + 1]
    small = table.with_name("small.csv")
    small.write_text("\n".join([header, *(",".join(cell or "?" for cell in line.split(",")) for line in lines)]))
    model = pyagrum.loadBN(str(network))

    def fit(passes, threads):
        learner = pyagrum.BNLearner(str(small), model, ["?"])
        learner.setNumberOfThreads(threads)
        learner.useSmoothingPrior(1)
        learner.useEM(1e-300)
        learner.EMsetMaxIter(passes)
        learner.learnParameters(model.dag())
        assert learner.EMnbrIterations() == passes

    costs = []
    for threads in sorted({1, cores()}):
        pyagrum.setNumberOfThreads(threads)
        costs.append(
            seconds(lambda threads=threads: fit(2, threads)) - seconds(lambda threads=threads: fit(1, threads))
        )
    return min(costs) / PEER_ROWS


def run():
    with tempfile.TemporaryDirectory() as folder:
        table, fitted = Path(folder, "cases.csv"), Path(folder, "fitted.bif")

        def fit(network, rows, missing, *flags):
            run_command("sample", network, "--rows", rows, "--missing", missing, "--out", table)
            return run_command("fit", network, table, "--out", fitted, "--start", "random", "--starts", 1, *flags)

        for name, missing, rows, passes in (
            *((name, 0.2, ROWS, PASSES) for name in ("alarm", "hepar2", "hailfinder", "insurance")),
            *((name, 0.8, ROWS // 5, 10) for name in ("alarm", "insurance")),
        ):
            network = REFERENCE / "networks" / f"{name}.bif"
            answer, _, _ = fit(network, rows, missing, "--max-iterations", passes, "--tolerance", 0)
            ours, peer = answer["seconds"] / rows / passes, peer_seconds_per_row_and_pass(network, table)
            measured = f"{peer / ours:,.0f}x ({ours * 1e6:.2f} us against {peer * 1e6:,.0f} us)"
            yield (
                f"{name}, {missing:.0%} missing, {rows:,} rows, {passes} passes",
                measured,
                "10,000x" * (missing < 0.5),
            )
        answer, wall, peak = fit(REFERENCE / "networks" / "alarm.bif", 1_000_000, 0.2)
        measured = f"{peak:,.0f} MB; fit {answer['seconds']:.1f} s, command {wall:.1f} s"
        yield "alarm, 1,000,000 rows, to convergence", measured, "1,000 MB"
