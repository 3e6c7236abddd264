"""A product tree laid out in memory, as a list of operations for the kernels.

An operation makes rows of a message Z from factors X and Y: row = Σ over k of X[k] · Y[k, :], or of X[k, :] · Y[k, :]
when both have the row's variables. Each factor is stored in the order in which it is read, so these loops run over
adjacent numbers, and a finished row is scattered to where the next product wants it.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate

import numpy as np

from workbench.arrays import Array
from workbench.engine.networks.exact.product_tree import WAY_OUT, ProductTree
from workbench.engine.progress import Progress
from workbench.limits import check_memory

_PLANNED = (
    *("x", "y", "z", "x_at", "y_at", "z_at", "x_gradient", "y_gradient", "z_gradient", "paired"),
    *("outer", "summed", "row", "end", "x_rows", "y_rows", "z_rows", "columns", "share", "shares"),
)
_NARROWED = ("rows", "terms", "width", "x_step", "first", "last")
OPERATION = np.dtype([(name, np.uint64) for name in (*_PLANNED, *_NARROWED)])
"""One `share` of a product. `outer` to `end` point into the plan's `variables`, and `x_rows` to `columns` into its
`maps`. The sizes, and the rows `first` to `last` that fall to this share, depend on the evidence: see `narrowing`."""

_ROW_CELLS = 256
_CELLS_IN_AN_OPERATION = 500_000


class ProductPlan:
    """Refuses a tree beyond the memory budget; nothing large has been allocated by then.

    Factor f has room from `starts[f]`, and is ordered by `layouts[f]`, which `layout_variables` repeats from
    `layout_starts[f]`. For a table, `table_strides` gives those variables' strides in the network's flat tables.
    """

    def __init__(self, tree: ProductTree, progress: Progress) -> None:
        self.tree = tree
        structure = tree.structure
        self._cells = [*np.diff(structure.offsets).tolist(), *map(tree.cells, tree.scopes[tree.one :])]
        self._gradient_starts, self.gradient_cells = self._place_gradients()
        self._starts = list(accumulate(self._cells, initial=0))
        self._check_memory(0)
        self.layouts: dict[int, list[int]] = {len(tree.scopes) - 1: []}
        self._variables: list[int] = []
        self.map_cells, self.widest_row = 0, 1
        operations: list[tuple[int, ...]] = []
        costs: list[int] = []
        for message in reversed(range(tree.one + 1, len(tree.scopes))):
            progress.check()
            planned, cost = self._product(message)
            shares = -(-cost // _CELLS_IN_AN_OPERATION)
            operations += ((*planned, share, shares, *[0] * len(_NARROWED)) for share in reversed(range(shares)))
            costs += [cost // shares] * shares
        self.bytes = self._check_memory(self.map_cells)
        self.operations, self.costs = np.array(operations[::-1], dtype=OPERATION), np.array(costs[::-1])

        layouts = [self.layouts.get(factor, []) for factor in range(len(tree.scopes))]
        for node in range(tree.one) if tree.observed else ():
            layouts[node] = [*tree.observed.intersection(structure.family(node)), *layouts[node]]
        strides = (structure.strides(structure.family(node)) for node in range(tree.one))
        self.variables = _unsigned(self._variables)
        self.layout_variables = _unsigned(variable for layout in layouts for variable in layout)
        self.layout_starts = _unsigned(accumulate(map(len, layouts), initial=0))
        self.table_strides = _unsigned(of[v] for of, layout in zip(strides, layouts, strict=False) for v in layout)
        self.starts, self.state_starts = _unsigned(self._starts), _unsigned(structure.state_offsets)

    def cost_given(self, observed: Iterable[int]) -> float:
        """About how many multiplications a pass takes once these variables are narrowed to one state."""
        logarithms = np.log(self.tree.structure.sizes)
        logarithms[list(observed)] = 0
        sums, operations = np.append(0, logarithms[self.variables].cumsum()), self.operations
        return float((np.exp(sums[operations["end"]] - sums[operations["outer"]]) / operations["shares"]).sum())

    def _check_memory(self, map_cells: int) -> int:
        needed = 8 * (self._starts[-1] + self.gradient_cells + self._starts[self.tree.one]) + 4 * map_cells
        check_memory(needed, "Exact inference on this network", WAY_OUT)
        return needed

    def _place_gradients(self) -> tuple[list[int], int]:
        """A table's gradient lies where its values do. A message's is needed only briefly, so its place is reused."""
        tree, starts, end = self.tree, [0] * len(self._cells), 0
        for factor in (*range(tree.one + 1), len(tree.scopes) - 1):
            starts[factor], end = end, end + self._cells[factor]
        vacant: defaultdict[int, list[int]] = defaultdict(list)
        for message in reversed(range(tree.one + 1, len(tree.scopes))):
            for factor in tree.pairs[message - tree.one - 1]:
                if factor > tree.one:
                    room = 1 << (self._cells[factor] - 1).bit_length()
                    if not vacant[room]:
                        vacant[room].append(end)
                        end += room
                    starts[factor] = vacant[room].pop()
            vacant[1 << (self._cells[message] - 1).bit_length()].append(starts[message])
        return starts, end

    def _product(self, z: int) -> tuple[tuple[int, ...], int]:
        """Lays out the message's two factors. Gives the operation's first fields, and its number of multiplications."""
        tree = self.tree
        x, y, row, paired = self._choose_row(z)
        outer = [variable for variable in self.layouts[z] if variable not in row]
        summed = sorted(tree.scopes[y] - tree.scopes[z])
        variables = (*outer, *summed, *row)
        for factor in (x, y):
            self.layouts[factor] = [variable for variable in variables if variable in tree.scopes[factor]]
        bounds = accumulate(map(len, (outer, summed, row)), initial=len(self._variables))
        self._variables += variables
        *maps, self.map_cells = accumulate([*[tree.cells(outer)] * 3, tree.cells(row)], initial=self.map_cells)
        self.widest_row = max(self.widest_row, tree.cells(row))
        places = [starts[factor] for starts in (self._starts, self._gradient_starts) for factor in (x, y, z)]
        return (x, y, z, *places, paired, *bounds, *maps), tree.cells(variables)

    def _choose_row(self, z: int) -> tuple[int, int, list[int], bool]:
        """X, Y, the longest row that the message allows, and whether X has the row's variables too."""
        tree = self.tree
        a, b = tree.pairs[z - tree.one - 1]
        first, second = tree.scopes[a], tree.scopes[b]
        options = []
        for x, y, eligible in ((a, b, second - first), (b, a, first - second), (a, b, first & second)):
            row, width, stride, scatter = list[int](), 1, 1, 0
            for variable in reversed(self.layouts[z]):
                if variable in eligible and width < _ROW_CELLS:
                    row.insert(0, variable)
                    width, scatter = width * tree.structure.sizes[variable], scatter or stride
                stride *= tree.structure.sizes[variable]
            options.append(((min(width, 64), -scatter), (x, y, row, bool(row) and row[0] in tree.scopes[x])))
        return max(options, key=lambda option: option[0])[1]


def _unsigned(numbers: Iterable[int]) -> Array:
    return np.fromiter(numbers, dtype=np.uint64)
