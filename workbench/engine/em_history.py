"""What an EM fit has done so far: the monitor's snapshots and the saved record of a finished fit."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from workbench.arrays import Floats
from workbench.checks import Checked, check_indices, check_shapes
from workbench.wording import counted

Ending = Literal["running", "converged", "limit", "stopped", "failed"]
"""A start has failed when its objective is no longer finite."""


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
        return start.ending != "failed" and same_optimum(self.best_start.objective, start.objective)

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
        return " ".join([sentence, *self._about_other_starts()])

    @property
    def has_prior(self) -> bool:
        return self.objective_name == "Log posterior"

    def score_sentence(self) -> str:
        """Names both numbers where the one that EM climbs is not the log-likelihood."""
        best = self.best_start
        sentence = f"The log-likelihood is {best.log_likelihood:,.2f}"
        if not self.has_prior:
            return f"{sentence}."
        return f"{sentence}; adding the prior gives the log posterior, {best.objective:,.2f}."

    def _about_other_starts(self) -> Iterator[str]:
        failed = sum(start.ending == "failed" for start in self.starts)
        sound = len(self.starts) - failed
        agreeing = sum(map(self.agrees, self.starts))
        if failed:
            yield f"{failed} of {len(self.starts)} starts broke down and {'was' if failed == 1 else 'were'} set aside."
        if agreeing < sound:
            yield f"The {'others' if failed else 'starts'} disagree: {agreeing} of {sound} reached the best fit."
        elif sound > 1:
            yield f"The other {sound} agree." if failed else f"All {sound} starts agree."
        if agreeing == 1 and len(self.starts) > 1:
            yield "More starts may find a better one." if sound > 1 else "More starts may find a better fit."
