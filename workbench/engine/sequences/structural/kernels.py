"""The Kalman filter and the disturbance smoother (de Jong 1989) for a structural model.

Each works on a piece of a series and leaves, in its arrays, what the next piece needs. `weights` is (steps, states).
`start` has the variances of a sequence's first state, `push` those that a step adds, and `joint` the covariance that a
step adds between level and slope.
"""

import math

import numpy as np

from workbench.arrays import Flags, Floats, Integers
from workbench.engine.kernel import inlined, kernel, summing_kernel

_LOG_TWO_PI = math.log(2 * math.pi)
_MOST_SWEEPS = 300


@inlined
def _product(matrix: Floats, rows: Floats, row: int, out: Floats) -> float:
    """Puts the symmetric matrix times `rows[row]` in `out`, and returns their quadratic form."""
    size = len(out)
    for index in range(size):
        out[index] = 0.0
    for inner in range(size):
        weight = rows[row, inner]
        for index in range(size):
            out[index] += weight * matrix[inner, index]
    total = 0.0
    for index in range(size):
        total += out[index] * rows[row, index]
    return total


@inlined
def _advance(mean: Floats, covariance: Floats, push: Floats, joint: float, has_slope: bool) -> None:
    size = len(mean)
    if has_slope:
        mean[0] += mean[1]
        for index in range(size):
            covariance[0, index] += covariance[1, index]
        for index in range(size):
            covariance[index, 0] += covariance[index, 1]
        covariance[0, 1] += joint
        covariance[1, 0] += joint
    for index in range(size):
        covariance[index, index] += push[index]


@summing_kernel
def forward(
    values: Floats,
    opens: Flags,
    weights: Floats,
    first_means: Floats,
    start: Floats,
    push: Floats,
    joint: float,
    noise: float,
    has_slope: bool,
    mean: Floats,
    covariance: Floats,
    gains: Floats,
    innovations: Floats,
    spreads: Floats,
) -> float:
    """Returns the log-likelihood. `first_means` has the level and slope of each sequence that opens in the piece.

    Leaves each step's gain, its innovation (NaN in a gap) and the innovation's variance.
    """
    size = len(mean)
    link = np.empty(size)
    opened = 0
    total = 0.0
    for step in range(len(values)):
        if opens[step]:
            for row in range(size):
                mean[row] = first_means[opened, row] if row <= has_slope else 0.0
                for column in range(size):
                    covariance[row, column] = start[row] if row == column else 0.0
            opened += 1
        else:
            _advance(mean, covariance, push, joint, has_slope)
        innovation = values[step]
        if math.isnan(innovation):
            innovations[step] = innovation
            continue
        spread = max(_product(covariance, weights, step, link), 0.0) + noise
        for row in range(size):
            innovation -= weights[step, row] * mean[row]
        precision = 1 / spread
        for row in range(size):
            gain = link[row] * precision
            gains[step, row] = gain
            mean[row] += gain * innovation
            for column in range(size):
                covariance[row, column] -= gain * link[column]
        innovations[step] = innovation
        spreads[step] = spread
        total -= 0.5 * (_LOG_TWO_PI + math.log(spread) + innovation * innovation * precision)
    return total


@summing_kernel
def ahead(
    weights: Floats,
    push: Floats,
    joint: float,
    has_slope: bool,
    mean: Floats,
    covariance: Floats,
    means: Floats,
    variances: Floats,
) -> None:
    """The column without its noise at the steps after this state, which is left as it is."""
    mean = mean.copy()
    covariance = covariance.copy()
    link = np.empty(len(mean))
    for step in range(len(weights)):
        _advance(mean, covariance, push, joint, has_slope)
        variances[step] = _product(covariance, weights, step, link)
        means[step] = 0.0
        for row in range(len(mean)):
            means[step] += weights[step, row] * mean[row]


@summing_kernel
def filtered_parts(
    values: Floats,
    opens: Flags,
    weights: Floats,
    first_means: Floats,
    start: Floats,
    push: Floats,
    joint: float,
    noise: float,
    has_slope: bool,
    mean: Floats,
    covariance: Floats,
    gains: Floats,
    innovations: Floats,
    spreads: Floats,
    parts: Integers,
    means: Floats,
    variances: Floats,
    links: Floats,
) -> float:
    """As `forward`, with each part's mean, variance and covariance with the state. The last part is their sum."""
    size = len(mean)
    whole = means.shape[1] - 1
    opened = 0
    total = 0.0
    for step in range(len(values)):
        here = slice(step, step + 1)
        total += forward(
            values[here],
            opens[here],
            weights[here],
            first_means[opened:],
            start,
            push,
            joint,
            noise,
            has_slope,
            mean,
            covariance,
            gains[here],
            innovations[here],
            spreads[here],
        )
        opened += opens[step]
        for part in range(whole + 1):
            means[step, part] = variances[step, part] = 0.0
            for column in range(size):
                links[step, part, column] = 0.0
        for row in range(size):
            weight = weights[step, row]
            own = 1.0 if has_slope and row == 1 else weight
            part = parts[row]
            means[step, part] += own * mean[row]
            means[step, whole] += weight * mean[row]
            for column in range(size):
                links[step, part, column] += own * covariance[row, column]
                links[step, whole, column] += weight * covariance[row, column]
        for row in range(size):
            own = 1.0 if has_slope and row == 1 else weights[step, row]
            variances[step, parts[row]] += own * links[step, parts[row], row]
            variances[step, whole] += weights[step, row] * links[step, whole, row]
    return total


@summing_kernel
def backward(
    opens: Flags,
    weights: Floats,
    has_slope: bool,
    gains: Floats,
    innovations: Floats,
    spreads: Floats,
    pull: Floats,
    narrowing: Floats,
    pulls: Floats,
    sums: Floats,
    means: Floats,
    variances: Floats,
    links: Floats,
) -> None:
    """`pull` and `narrowing` are the gradient and the curvature of the later steps' log-likelihood in the state.

    `pulls` gets each step's pull, and after it the noise's. `sums[kind, 0]` adds up squared pulls and `sums[kind, 1]`
    what they would be on average. Kind 0 is for pushes, with level times slope after them; kind 1 for first states,
    with the noise after them. Any parts in `means` and `variances` go from filtered to smoothed.
    """
    size = len(pull)
    shared = np.empty(size)
    for step in range(len(opens) - 1, -1, -1):
        for part in range(means.shape[1]):
            variances[step, part] -= _product(narrowing, links[step], part, shared)
            for row in range(size):
                means[step, part] += links[step, part, row] * pull[row]
        surprise = 0.0
        if not math.isnan(innovations[step]):
            usual = 1 / spreads[step] + _product(narrowing, gains, step, shared)
            surprise = innovations[step] / spreads[step]
            for row in range(size):
                surprise -= gains[step, row] * pull[row]
                shared[row] -= 0.5 * usual * weights[step, row]
            for row in range(size):
                weight = weights[step, row]
                own = shared[row]
                pull[row] += weight * surprise
                for column in range(size):
                    narrowing[row, column] -= weight * shared[column] + own * weights[step, column]
            sums[1, 0, size] += surprise * surprise
            sums[1, 1, size] += usual
        pulls[step, size] = surprise
        kind = int(opens[step])
        for row in range(size):
            pulls[step, row] = pull[row]
            sums[kind, 0, row] += pull[row] * pull[row]
            sums[kind, 1, row] += narrowing[row, row]
        if opens[step]:
            pull[:] = 0.0
            narrowing[:] = 0.0
        elif has_slope:
            sums[0, 0, size] += pull[0] * pull[1]
            sums[0, 1, size] += narrowing[0, 1]
            pull[1] += pull[0]
            for index in range(size):
                narrowing[1, index] += narrowing[0, index]
            for index in range(size):
                narrowing[index, 1] += narrowing[index, 0]


@summing_kernel
def add_information(
    opens: Flags,
    weights: Floats,
    has_slope: bool,
    gains: Floats,
    innovations: Floats,
    spreads: Floats,
    pulls: Floats,
    pushes: Floats,
    joint_pushes: Floats,
    firsts: Floats,
    errors: Floats,
    information: Floats,
) -> None:
    """The average information about the variances (Gilmour, Thompson and Cullis 1995).

    It filters the part of the data that each variance accounts for. `errors` is (variances, states).
    """
    count, size = errors.shape
    missed = np.empty(count)
    for step in range(len(opens)):
        for variance in range(count):
            if opens[step]:
                for row in range(size):
                    errors[variance, row] = firsts[variance, row] * pulls[step, row]
                continue
            if has_slope:
                errors[variance, 0] += errors[variance, 1] + joint_pushes[variance] * pulls[step, 1]
                errors[variance, 1] += joint_pushes[variance] * pulls[step, 0]
            for row in range(size):
                errors[variance, row] += pushes[variance, row] * pulls[step, row]
        if math.isnan(innovations[step]):
            continue
        half_precision = 0.5 / spreads[step]
        for variance in range(count):
            miss = pulls[step, size] if variance == 0 else 0.0
            for row in range(size):
                miss += weights[step, row] * errors[variance, row]
            for row in range(size):
                errors[variance, row] -= gains[step, row] * miss
            missed[variance] = miss
        for variance in range(count):
            for other in range(count):
                information[variance, other] += missed[variance] * missed[other] * half_precision


@kernel
def newton_step(found: Floats, usual: Floats, information: Floats, least: Floats) -> Floats:
    """Climbs the quadratic one coordinate at a time, keeping each at `least` or above.

    Far from the top, average information is off by the ratio of `found` to `usual`, which is taken out.
    """
    count = len(found)
    scales = np.ones(count)
    for index in range(count):
        if found[index] > 0 and usual[index] > 0:
            scales[index] = math.sqrt(usual[index] / found[index])
    step = np.zeros(count)
    for _ in range(_MOST_SWEEPS):
        gained = 0.0
        size = 0.0
        for index in range(count):
            curvature = information[index, index] * scales[index] ** 2
            if not curvature > 0:
                continue
            slope = 0.5 * (found[index] - usual[index])
            for other in range(count):
                slope -= information[index, other] * scales[index] * scales[other] * step[other]
            moved = max(step[index] + slope / curvature, least[index])
            gained += curvature * (moved - step[index]) ** 2
            size += curvature * moved**2
            step[index] = moved
        if gained <= 1e-8 * size:
            break
    return step
