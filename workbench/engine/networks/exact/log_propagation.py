"""The same products in logarithms: slower, but right however small the probabilities become."""

import math

import numpy as np

from workbench.arrays import Array, Floats, Integers
from workbench.engine.kernel import kernel
from workbench.engine.networks.exact.narrowing import FIRST, SIZE
from workbench.engine.networks.exact.product_plan import ProductPlan


@kernel
def _add(first: float, second: float) -> float:
    larger, smaller = (first, second) if first > second else (second, first)
    return larger if smaller == -np.inf else larger + math.log1p(math.exp(smaller - larger))


@kernel
def forward(operations: Array, maps: Array, values: Floats, maximise: bool) -> None:
    for index in range(len(operations)):
        op = operations[index]
        for outer in range(op.first, op.last):
            for place in range(op.width):
                x_at = op.x_at + maps[op.x_rows + outer] + op.paired * place
                y_at = op.y_at + maps[op.y_rows + outer] + place
                total = -np.inf
                for term in range(op.terms):
                    product = values[x_at + term * op.x_step] + values[y_at + term * op.width]
                    total = (product if product > total else total) if maximise else _add(total, product)
                values[op.z_at + maps[op.z_rows + outer] + maps[op.columns + place]] = total


@kernel
def backward(operations: Array, maps: Array, cells: Array, values: Floats, gradients: Floats) -> None:
    """Here a message's "gradient" is its posterior, which is shared out among the terms of its sum."""
    for index in range(len(operations) - 1, -1, -1):
        op = operations[index]
        if op.share + 1 == op.shares:
            for place in range(cells[op.x]):
                gradients[op.x_gradient + place] = 0.0
            for place in range(cells[op.y]):
                gradients[op.y_gradient + place] = 0.0
        for outer in range(op.first, op.last):
            for place in range(op.width):
                z = np.uint64(maps[op.z_rows + outer]) + maps[op.columns + place]
                posterior = gradients[op.z_gradient + z]
                if posterior > 0.0:
                    for term in range(op.terms):
                        x = maps[op.x_rows + outer] + op.paired * place + term * op.x_step
                        y = maps[op.y_rows + outer] + place + term * op.width
                        share = posterior * math.exp(values[op.x_at + x] + values[op.y_at + y] - values[op.z_at + z])
                        gradients[op.x_gradient + x] += share
                        gradients[op.y_gradient + y] += share


def trace_back(plan: ProductPlan, windows: Array, values: Floats) -> Integers:
    """The states that reached the maximum, after a maximising pass."""
    tree, sizes = plan.tree, windows[:, SIZE].tolist()
    states = np.zeros(len(sizes), dtype=np.int64)
    for message in reversed(range(tree.one + 1, len(tree.scopes))):
        pair, kept = tree.pairs[message - tree.one - 1], tree.scopes[message]
        if summed := sorted(tree.scopes[pair[1]] - kept):
            product = np.zeros(())
            for factor in pair:
                layout = plan.layouts[factor]
                shape = [sizes[variable] for variable in layout]
                table = values[plan.starts[factor] :][: math.prod(shape)].reshape(shape)
                product = product + table[tuple(states[v] if v in kept else slice(None) for v in layout)]
            states[summed] = np.unravel_index(product.argmax(), product.shape)
    return states + windows[:, FIRST].astype(np.int64)
