"""The EM driver: starts, seeds, acceleration, stopping and the record, for any model that supplies one pass."""

import math
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import numpy as np

from workbench.arrays import Floats
from workbench.engine.em_history import EmHistory, Ending, StartHistory, same_optimum
from workbench.engine.progress import Progress
from workbench.errors import InputError

Parameters = TypeVar("Parameters")

_WATCH_SECONDS = 7.0
_REPLAY_FRAMES = 64
_REPLAY_NUMBERS = 4_000_000
_ROUNDING = 8 * float(np.finfo(float).eps)


class AllStartsFailedError(InputError):
    """No start kept a finite objective. A model that knows why catches this, and names the cause."""

    def __init__(self) -> None:
        super().__init__(
            "The fit broke down from every starting point: the data became impossible under the model, or its numbers "
            "too large to compute with. Try more starts or a simpler model, and look for extreme values."
        )


@dataclass(frozen=True, eq=False)
class Pass(Generic[Parameters]):
    """One E-step at `parameters`, which scores them, and the M-step that gives `improved`.

    `objective` is the log-likelihood plus any log prior. `statistics` is the model's own. A `degenerate` point, such
    as one with a collapsed variance, is kept only when every start ends in one. An objective that is not finite ends
    its start as failed, and `improved` is then not looked at.
    """

    parameters: Parameters
    objective: float
    log_likelihood: float
    improved: Parameters
    statistics: object = None
    degenerate: bool = False


class EmModel(Protocol[Parameters]):
    """Parameters are never changed in place, since the monitor and the replay keep them."""

    objective_name: str

    def start(self, index: int, random: np.random.Generator) -> Parameters: ...

    def one_pass(self, parameters: Parameters) -> Pass[Parameters]: ...

    def to_vector(self, parameters: Parameters) -> Floats:
        """Coordinates of comparable scale, in which steps are extrapolated and distance is measured."""

    def from_vector(self, vector: Floats) -> Parameters | None:
        """None if the vector is infeasible."""


@dataclass(frozen=True)
class EmOptions:
    """`tolerance` is the estimated relative distance left in the parameters; 0 never stops early."""

    starts: int = 1
    max_iterations: int = 1000
    tolerance: float = 1e-6
    seed: int = 0
    accelerate: bool = True


@dataclass(frozen=True, eq=False)
class EmFit(Generic[Parameters]):
    best: Pass[Parameters]
    history: EmHistory


def run_em(model: EmModel[Parameters], options: EmOptions, progress: Progress) -> EmFit[Parameters]:
    """Runs every start and returns the best, publishing an `EmHistory` after each iteration.

    A failed start is never the best, and its last parameters are never published.
    """
    began = time.perf_counter() - progress.seconds_waited
    finished: list[StartHistory] = []

    def history(starts: list[StartHistory], frames: list[tuple[int, Parameters]]) -> EmHistory:
        seconds = time.perf_counter() - progress.seconds_waited - began
        return EmHistory(tuple(starts), options.starts, _best_of(starts), tuple(frames), model.objective_name, seconds)

    for index in range(options.starts):
        start = model.start(index, np.random.default_rng([options.seed, index]))
        replay = _Replay[Parameters](len(model.to_vector(start)))
        trace = np.empty(64)
        for iteration, (point, distance) in enumerate(_climb(model, start, options.accelerate)):
            if iteration == len(trace):
                trace = np.concatenate([trace, trace])
            trace[iteration] = point.objective
            ending = _ending(point.objective, iteration, distance, options, progress)
            current = StartHistory(trace[: iteration + 1], point.log_likelihood, ending, point.degenerate)
            if ending == "failed":
                break
            replay.add(iteration, point.parameters)
            progress.report(
                (index + _share_done(iteration, distance, options)) / options.starts,
                f"Start {index + 1} of {options.starts}, iteration {iteration:,}",
            )
            # The pauses shrink geometrically, so a watched fit takes a few seconds however many iterations it needs.
            linger = _WATCH_SECONDS / options.starts * 0.12 * 0.88**iteration
            progress.publish(history([*finished, current], [(iteration, point.parameters)]), linger)
            if ending != "running":
                break
        finished.append(current)
        if ending != "failed" and _best_of(finished) == index:
            best = point
            best_frames = replay.frames()
        if ending == "stopped":
            break
    if all(start.ending == "failed" for start in finished):
        raise AllStartsFailedError
    return EmFit(best, history(finished, best_frames))


def _ending(objective: float, iteration: int, distance: float, options: EmOptions, progress: Progress) -> Ending:
    if not math.isfinite(objective):
        return "failed"
    if distance < options.tolerance:
        return "converged"
    if iteration >= options.max_iterations:
        return "limit"
    return "stopped" if progress.stopping else "running"


def _share_done(iteration: int, distance: float, options: EmOptions) -> float:
    share = iteration / options.max_iterations
    if 0 < options.tolerance < 1 and 0 < distance < 1:
        share = max(share, np.log(distance) / np.log(options.tolerance))
    return min(1.0, share)


def _best_of(starts: list[StartHistory]) -> int:
    """Ties go to the earliest start that converged, so the user's own starting point keeps its state labels."""
    finite = [index for index, start in enumerate(starts) if start.ending != "failed"]
    sound = [index for index in finite if not starts[index].degenerate] or finite
    best = sound[0]
    for index in sound[1:]:
        leader, rival = starts[best], starts[index]
        if same_optimum(leader.objective, rival.objective) and leader.ending != rival.ending:
            best = index if rival.ending == "converged" else best
        elif rival.objective > leader.objective + 1e-5 + 1e-10 * abs(leader.objective):
            best = index
    return best


def _climb(model: EmModel[Parameters], start: Parameters, accelerate: bool) -> Iterator[tuple[Pass[Parameters], float]]:
    """Yields the best point so far and the estimated distance left, once for every pass over the data.

    SQUAREM (Varadhan and Roland 2008): two plain steps give a step and its bend, whose ratio estimates how many such
    steps remain. The leap that this suggests is kept only if the objective does not fall.
    """
    point = model.one_pass(start)
    yield point, np.inf
    longest_leap = 4.0
    # The slowest direction shows in only some cycles, so the estimate of the distance takes the worst recent one.
    steps_left: deque[float] = deque(maxlen=5)

    def distance_left(point: Pass[Parameters]) -> float:
        here = model.to_vector(point.parameters)
        step = np.abs(model.to_vector(point.improved) - here).max(initial=0)
        relative = step / (np.abs(here).max(initial=0) or 1.0)
        return 0.0 if relative <= _ROUNDING else float(relative * max(steps_left))

    while True:
        origin = model.to_vector(point.parameters)
        point = model.one_pass(point.improved)
        if not math.isfinite(point.objective):
            yield point, np.inf
            return
        step = model.to_vector(point.parameters) - origin
        bend = model.to_vector(point.improved) - origin - 2 * step
        ratio = float(np.sqrt(np.square(step).sum() / max(np.square(bend).sum(), 1e-300)))
        steps_left.append(max(1.0, ratio))
        yield point, distance_left(point)

        length = min(ratio, longest_leap) if accelerate else 1.0
        leap = None
        while length > 1.05 and (leap := model.from_vector(origin + 2 * length * step + length**2 * bend)) is None:
            length = (length + 1) / 2
        if leap is None:
            continue
        landed = model.one_pass(leap)
        lowest = point.objective - _ROUNDING * abs(point.objective)
        if -np.inf < landed.objective < lowest:
            # A long leap disturbs the fast directions, and one plain step often repairs them.
            yield point, np.inf
            landed = model.one_pass(landed.improved)
        elif _reaches(landed, lowest):
            yield landed, np.inf
            lowest, point = -np.inf, landed
            landed = model.one_pass(landed.improved)
        if _reaches(landed, lowest):
            point = landed
            longest_leap *= 4 if length == longest_leap else 1
        else:
            longest_leap = max(2.0, length / 4)
        yield point, distance_left(point)


def _reaches(point: Pass[Parameters], lowest: float) -> bool:
    return math.isfinite(point.objective) and point.objective >= lowest


class _Replay(Generic[Parameters]):
    """Evenly spaced iterations and the last one, thinned as the fit goes on."""

    def __init__(self, parameter_count: int) -> None:
        self._capacity = min(_REPLAY_FRAMES, max(2, _REPLAY_NUMBERS // max(1, parameter_count)))
        self._spacing = 1
        self._kept: list[tuple[int, Parameters]] = []

    def add(self, iteration: int, parameters: Parameters) -> None:
        self._last = (iteration, parameters)
        if iteration % self._spacing == 0:
            self._kept.append(self._last)
        if len(self._kept) > self._capacity:
            self._kept = self._kept[::2]
            self._spacing *= 2

    def frames(self) -> list[tuple[int, Parameters]]:
        return self._kept if self._kept[-1] is self._last else [*self._kept, self._last]
