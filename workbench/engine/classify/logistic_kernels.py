"""Limited-memory BFGS on the loss of a logistic regression, whole in compiled code, so that folds run side by side."""

import math
from typing import NamedTuple

import numpy as np

from workbench.arrays import Array, Floats
from workbench.engine.kernel import inlined, summing_kernel

_LARGEST_PRODUCT = 1e250
_ENOUGH_DESCENT = 1e-4
_SHORTEST_STEP = 1e-10
_FLAT = 1e-16


class Design(NamedTuple):
    """Row i has a 1 in the `cells[starts[i]:starts[i + 1]]`, and its `numbers`. Cell j stands for the features
    `features[feature_starts[j]:feature_starts[j + 1]]`.

    Weights have a line for the intercept, for each feature and for each number, and a column for each class with
    weights. They are for inputs less their `means`, in units of their `scales`. A label of -1 is the class without.
    """

    starts: Array
    cells: Array
    feature_starts: Array
    features: Array
    numbers: Floats
    labels: Array
    means: Floats
    scales: Floats
    precisions: Floats


class Descent(NamedTuple):
    """Flat arrays. `moves` and `turns` hold the last changes of the `point` and of its `gradient`, in rotation."""

    point: Floats
    gradient: Floats
    moves: Floats
    turns: Floats


@summing_kernel
def _two_classes(design: Design, start: float, by_cell: Floats, slopes: Floats, pulls: Floats, drift: Floats) -> float:
    """Gives the loss, and adds its gradient to `pulls`, by cell, and to `drift`, for the intercept and the numbers."""
    starts, cells, numbers, labels = design.starts, design.cells, design.numbers, design.labels
    loss = 0.0
    # A logarithm costs more than all the rest of a row, so many rows share one.
    product = 1.0
    for row in range(len(labels)):
        score = start
        for place in range(starts[row], starts[row + 1]):
            score += by_cell[cells[place]]
        for number in range(len(slopes)):
            score += numbers[row, number] * slopes[number]
        odds = math.exp(-abs(score))
        wanted = labels[row] + 1
        loss += max(score, 0.0) - wanted * score
        product *= 1 + odds
        if product > _LARGEST_PRODUCT:
            loss += math.log(product)
            product = 1.0
        error = (1.0 if score > 0 else odds) / (1 + odds) - wanted
        drift[0] += error
        for place in range(starts[row], starts[row + 1]):
            pulls[cells[place]] += error
        for number in range(len(slopes)):
            drift[number + 1] += numbers[row, number] * error
    return loss + math.log(product)


@summing_kernel
def _many_classes(
    design: Design, start: Floats, by_cell: Floats, slopes: Floats, pulls: Floats, drift: Floats
) -> float:
    """As `_two_classes`. Here `slopes` and `drift` have a line for each class, and `by_cell` and `pulls` a column."""
    starts, cells, numbers, labels = design.starts, design.cells, design.numbers, design.labels
    classes = len(start)
    scores = np.empty(classes)
    loss = 0.0
    product = 1.0
    for row in range(len(labels)):
        first, stop = starts[row], starts[row + 1]
        highest = -math.inf
        for label in range(classes):
            score = start[label]
            for number in range(numbers.shape[1]):
                score += numbers[row, number] * slopes[label, number]
            scores[label] = score
        for place in range(first, stop):
            cell = cells[place]
            for label in range(classes):
                scores[label] += by_cell[cell, label]
        for label in range(classes):
            highest = max(highest, scores[label])
        loss += highest - scores[labels[row]]
        total = 0.0
        for label in range(classes):
            scores[label] = math.exp(scores[label] - highest)
            total += scores[label]
        product *= total
        if product > _LARGEST_PRODUCT:
            loss += math.log(product)
            product = 1.0
        for label in range(classes):
            error = scores[label] = scores[label] / total - (label == labels[row])
            drift[label, 0] += error
            for number in range(numbers.shape[1]):
                drift[label, number + 1] += numbers[row, number] * error
        for place in range(first, stop):
            cell = cells[place]
            for label in range(classes):
                pulls[cell, label] += scores[label]
    return loss + math.log(product)


@summing_kernel
def objective(design: Design, point: Floats, gradient: Floats) -> float:
    """The loss with the prior's, at a flat `point` of one class after another. Fills in the `gradient`."""
    width = len(design.means)
    classes = len(point) // width
    count = len(design.feature_starts) - 1
    numbers = design.numbers.shape[1]
    start = np.zeros(classes)
    by_cell = np.zeros((count, classes))
    slopes = np.zeros((classes, numbers))
    pulls = np.zeros((count, classes))
    drift = np.zeros((classes, numbers + 1))
    loss = 0.0
    for label in range(classes):
        first = label * width
        start[label] = point[first] * design.scales[0]
        for line in range(1, width):
            weight = point[first + line] * design.scales[line]
            start[label] -= design.means[line] * weight
            gradient[first + line] = design.precisions[line] * weight
            loss += design.precisions[line] * weight * weight / 2
        for cell in range(count):
            for place in range(design.feature_starts[cell], design.feature_starts[cell + 1]):
                line = 1 + design.features[place]
                by_cell[cell, label] += point[first + line] * design.scales[line]
        for number in range(numbers):
            line = width - numbers + number
            slopes[label, number] = point[first + line] * design.scales[line]
    if classes == 1:
        loss += _two_classes(design, start[0], by_cell.ravel(), slopes[0], pulls.ravel(), drift[0])
    else:
        loss += _many_classes(design, start, by_cell, slopes, pulls, drift)
    for label in range(classes):
        first = label * width
        for cell in range(count):
            for place in range(design.feature_starts[cell], design.feature_starts[cell + 1]):
                gradient[first + 1 + design.features[place]] += pulls[cell, label]
        for number in range(numbers):
            gradient[first + width - numbers + number] += drift[label, number + 1]
        gradient[first] = drift[label, 0] * design.scales[0]
        for line in range(1, width):
            gradient[first + line] = (gradient[first + line] - design.means[line] * drift[label, 0]) * design.scales[
                line
            ]
    return loss


@inlined
def _dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for place in range(len(first)):
        total += first[place] * second[place]
    return total


@inlined
def _add(total: Floats, times: float, part: Floats) -> None:
    for place in range(len(total)):
        total[place] += times * part[place]


@summing_kernel
def descend(
    design: Design, descent: Descent, loss: float, first: int, stop: int, tolerance: float
) -> tuple[float, bool]:
    """Takes the steps from `first` to `stop`. Gives the new loss, and whether it has settled."""
    point, gradient, moves, turns = descent
    memory = len(moves)
    direction = np.empty(len(point))
    trial = np.empty(len(point))
    slope = np.empty(len(point))
    shares = np.empty(memory)
    curvatures = np.empty(memory)
    for step in range(first, stop):
        for place in range(len(point)):
            direction[place] = -gradient[place]
        kept = min(step, memory)
        for back in range(kept):
            at = (step - 1 - back) % memory
            curvatures[at] = _dot(moves[at], turns[at])
            shares[at] = _dot(moves[at], direction) / curvatures[at]
            _add(direction, -shares[at], turns[at])
        if kept:
            at = (step - 1) % memory
            _add(direction, curvatures[at] / _dot(turns[at], turns[at]) - 1, direction)
        for back in range(kept - 1, -1, -1):
            at = (step - 1 - back) % memory
            _add(direction, shares[at] - _dot(turns[at], direction) / curvatures[at], moves[at])
        fall = -_dot(direction, gradient)
        if not fall > _FLAT:
            return loss, True
        length = 1.0
        while True:
            for place in range(len(point)):
                trial[place] = point[place] + length * direction[place]
            lower = objective(design, trial, slope)
            if lower <= loss - _ENOUGH_DESCENT * length * fall:
                break
            # To the foot of the parabola through what is known.
            length *= min(0.5, max(0.1, length * fall / (2 * (lower - loss + length * fall))))
            if not length > _SHORTEST_STEP:
                return loss, True
        at = step % memory
        for place in range(len(point)):
            moves[at, place] = trial[place] - point[place]
            turns[at, place] = slope[place] - gradient[place]
            point[place] = trial[place]
            gradient[place] = slope[place]
        # A cut step, or the first, says little of what is left to gain.
        is_settled = loss - lower <= tolerance * max(loss, 1.0) and length == 1 and step > 0
        loss = lower
        if is_settled or not _dot(moves[at], turns[at]) > 0:
            return loss, True
    return loss, False
