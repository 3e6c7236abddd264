"""What an EM fit has done so far: the monitor's snapshots and the saved record of a finished fit."""

from dataclasses import dataclass
from typing import Any, Literal

from workbench.arrays import Floats
from workbench.checks import Checked, check_indices, check_shapes
from workbench.wording import counted

Ending = Literal["running", "converged", "limit", "stopped"]


def same_optimum(first: float, second: float) -> bool:
    """Whether two objectives are too close for the difference to mean anything."""
    return abs(first - second) <= 0.01 + 1e-8 * abs(first)


@dataclass(frozen=True, eq=False)
class StartHistory(Checked):
    """`trace[0]` is the objective at the starting point, `trace[i]` after iteration i."""

    trace: Floats
    log_likelihood: float
    ending: Ending
    degenerate: bool = False

    def check(self) -> None:
        check_shapes((self.trace, "n"))

    @property
    def iterations(self) -> int:
        return len(self.trace) - 1

    @property
    def objective(self) -> float:
        return float(self.trace[-1])


@dataclass(frozen=True, eq=False)
class EmHistory(Checked):
    """`frames` holds (iteration, parameters): the newest while running, a thinned replay of the best start after."""

    starts: tuple[StartHistory, ...]
    planned_starts: int
    best: int
    frames: tuple[tuple[int, Any], ...]
    objective_name: str
    seconds: float

    def check(self) -> None:
        check_indices(self.best, len(self.starts))

    @property
    def best_start(self) -> StartHistory:
        return self.starts[self.best]

    @property
    def stopped(self) -> bool:
        return self.starts[-1].ending == "stopped"

    def agrees(self, start: StartHistory) -> bool:
        return same_optimum(self.best_start.objective, start.objective)

    def verdict(self) -> str:
        best = self.best_start
        iterations = counted(best.iterations, "iteration")
        if best.ending == "stopped":
            return f"Stopped after {iterations}, before converging. The best values so far were kept."
        if best.ending == "limit":
            return f"Hit the limit of {iterations} before converging. Raise the limit or fit again to go on."
        sentence = f"Converged after {iterations}."
        if self.stopped:
            return f"{sentence} Stopped during start {len(self.starts)} of {self.planned_starts}."
        if len(self.starts) == 1:
            return sentence
        agreeing = sum(map(self.agrees, self.starts))
        if agreeing == len(self.starts):
            return f"{sentence} All {agreeing} starts agree."
        advice = " More starts may find a better one." if agreeing == 1 else ""
        return f"{sentence} The starts disagree: {agreeing} of {len(self.starts)} reached the best fit.{advice}"
