"""A network lined up with a table, ready to say what it believes of each row."""

from collections.abc import Mapping, Sequence

import numpy as np

from workbench.analyses.networks.binding import Binding, bind, case_codes
from workbench.analyses.networks.fit_numbers import number_cells, number_columns
from workbench.analyses.networks.fit_states import MISSING, with_missing_states
from workbench.analyses.tables.number_variables import log_jacobians
from workbench.arrays import Floats, Integers
from workbench.engine.gaussian.cells import Cells
from workbench.engine.networks.numbers.completion import Completed, complete
from workbench.engine.networks.numbers.equation_prior import LEAST_VARIANCE_SHARE
from workbench.engine.networks.numbers.group_rows import Frame
from workbench.engine.networks.numbers.parts import Table
from workbench.engine.progress import Progress
from workbench.models.networks.mixed_form import mixed_form
from workbench.models.networks.network import Network
from workbench.models.networks.number_edits import typical
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset


class Applied:
    """`codes` has a line for each node, and `cells` a column for each number. The columns in `gaps_count` have a
    state for their gaps."""

    def __init__(
        self,
        network: Network,
        table: Dataset,
        columns: Mapping[str, str],
        values: Mapping[str, str],
        progress: Progress,
    ) -> None:
        self.network = network
        self.table = table
        self.progress = progress
        self.form = form = mixed_form(network)
        bindings = bind(network, table, columns, values, progress)
        self.gaps_count = [each.column for each in bindings if each.column and _gaps_are_a_state(each, table.rows)]
        self.bindings = with_missing_states(network, bindings, self.gaps_count, ())[1]
        self.codes = case_codes(self.bindings, table, progress)
        self.number_columns = number_columns(form, self.bindings, table)
        self.cells = number_cells(form, self.number_columns)
        usual = typical(network)
        means, variances = np.array([usual[node.name] for node in form.numbers]).reshape(-1, 2).T
        self.sds = np.sqrt(np.where(variances > 0, variances, np.maximum(1, means**2)))
        self._frame = Frame(form.equations, means, LEAST_VARIANCE_SHARE * self.sds**2)

    def column_of(self, node: int) -> Column:
        return self.table.column(self.bindings[node].column or "")

    def place_of(self, node: int) -> int | None:
        """Among the numbers, if it is one."""
        return self.form.places.get(self.network.names[node])

    def nodes_with_gaps(self) -> list[int]:
        """Of those that have a column. For a number node, a limit is a gap too."""

        def has_gaps(node: int) -> bool:
            place = self.place_of(node)
            return bool((self.codes[node] < 0 if place is None else np.isnan(self.cells.columns[place])).any())

        return [node for node, binding in enumerate(self.bindings) if binding.column and has_gaps(node)]

    def rows(self, without: int | None = None) -> Table:
        """For the engine, with the cells of one node taken away if it is given."""
        codes = self.codes
        cells = self.cells
        if without is not None and (place := self.place_of(without)) is not None:
            columns = [
                np.full(self.table.rows, np.nan) if at == place else kept for at, kept in enumerate(cells.columns)
            ]
            cells = Cells(columns, {at: limits for at, limits in cells.limits.items() if at != place})
        elif without is not None:
            codes = codes.copy()
            codes[without] = -1
        discrete = self.form.discrete
        return Table(discrete.structure, self._frame, discrete.with_hidden_helpers(codes), cells, True, self.progress)

    def beliefs(self, nodes: Sequence[int], without: int | None = None) -> tuple[Completed, dict[int, Floats]]:
        """With the posteriors of those `nodes` that have states, by node."""
        discrete = [node for node in nodes if self.place_of(node) is None]
        logged = np.array([node.scale.logarithmic for node in self.form.numbers], dtype=np.bool_)
        found = complete(self.rows(without), *self.form.split(self.form.parameters), discrete, logged)
        return found, dict(zip(discrete, found.posteriors, strict=True))

    def in_own_units(self, log_likelihoods: Floats) -> Floats:
        scales = [node.scale for node in self.form.numbers]
        return log_likelihoods - log_jacobians(scales, self.cells, len(log_likelihoods))

    def surprise(self, log_likelihoods: Floats) -> Floats:
        """For each known cell. A number is measured in its standard deviations, so that its units do not matter."""
        known: Integers = np.count_nonzero(self.codes >= 0, axis=0)
        total = -log_likelihoods
        for place, values in enumerate(self.cells.columns):
            is_exact = ~np.isnan(values)
            known = known + (is_exact | self.cells.is_limited(place))
            total -= is_exact * np.log(self.sds[place])
        return np.divide(total, known, out=np.zeros(len(total)), where=known > 0) + 0.0


def _gaps_are_a_state(binding: Binding, rows: int) -> bool:
    """As after a fit that made "missing" a state: the node has that state, and no cell spells it out."""
    has_the_state = MISSING in binding.node.states_if_any
    return has_the_state and MISSING not in binding.states.values() and binding.counts.sum() < rows
