"""The number nodes' side of a fit: their cells, what is assumed of them, and what became of them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from workbench.analyses.networks.binding import Binding
from workbench.analyses.tables.number_variables import log_jacobians
from workbench.arrays import Floats, Integers
from workbench.engine.gaussian.cells import Cells, recording_step
from workbench.engine.networks.learning import expected_counts
from workbench.engine.networks.learning.table_learning import TableBeliefs
from workbench.engine.networks.numbers.equation_prior import EquationBeliefs
from workbench.engine.networks.numbers.equations import Equations
from workbench.engine.networks.numbers.learning import MixedLearning, MixedProblem
from workbench.engine.networks.structure import Structure
from workbench.engine.progress import Progress
from workbench.models.networks.definitions.linear_gaussian import LinearGaussian, as_cells, equation_text
from workbench.models.networks.mixed_form import MixedForm, equations_of, mixed_form, number_nodes
from workbench.models.networks.network import Network
from workbench.models.networks.number_edits import typical
from workbench.models.result import Cell, Table
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.number_columns import cells_of
from workbench.wording import counted, quoted

_MOST_ROWS = 200
_CELLS_EXAMINED = 50_000


def number_columns(form: MixedForm, bindings: Sequence[Binding], table: Dataset) -> list[Column]:
    """One for each number, empty if it has none."""
    empty = Column.of_numbers("", np.full(table.rows, np.nan))
    bound = {binding.node.name: binding for binding in bindings}
    used = (bound[node.name] for node in form.numbers)
    return [table.column(binding.column) if binding.column and binding.counts.any() else empty for binding in used]


def number_cells(form: MixedForm, columns: Sequence[Column]) -> Cells:
    return cells_of(zip(columns, (node.scale for node in form.numbers), strict=True))


class NumberPrior(NamedTuple):
    """How many imaginary cases each equation gets, and whether they follow the current one or the pooled fit."""

    strength: float = 1.0
    leans_on_current: bool = False


def mixed_problem(
    network: Network,
    codes: Integers,
    columns: Sequence[Column],
    weights: Floats,
    tables: TableBeliefs,
    prior: NumberPrior,
    locked: Collection[str] = (),
) -> MixedProblem:
    """`codes` are those of the discrete form's variables, and there is one of the `columns` for each number."""
    form = mixed_form(network)
    usual = typical(network)
    means, variances = np.array([usual[node.name] for node in form.numbers]).reshape(-1, 2).T
    cells = number_cells(form, columns)
    scales = (node.scale for node in form.numbers)
    beliefs = EquationBeliefs(
        form.split(form.parameters)[1],
        prior.strength,
        prior.leans_on_current,
        tables.start_from_tables,
        np.array([node.locked or node.name in locked for node in form.numbers], dtype=np.bool_),
        np.array([rounding_variance(column, scale.logarithmic) for column, scale in zip(columns, scales, strict=True)]),
        means,
        variances,
    )
    jacobians = log_jacobians([node.scale for node in form.numbers], cells, len(weights))
    return MixedProblem(form.discrete.structure, form.equations, codes, cells, weights, tables, beliefs, jacobians)


def rounding_variance(column: Column, logarithmic: bool) -> float:
    """On a log scale a step is smallest at the largest number."""
    column = replace(column, typed=None).take(np.arange(0, len(column), 1 + len(column) // _CELLS_EXAMINED))
    numbers = column.stored[~column.is_limit() & ~column.is_missing()]
    step = recording_step(numbers)
    if not step:
        return 0.0
    floor = float(step / numbers.max() if logarithmic else step) ** 2 / 12
    # A column that nearly always has one value varies less than rounding would make it.
    return min(floor, float((np.log(numbers) if logarithmic else numbers).var()) / 2 or floor)


def with_equations(network: Network, flat: Floats, moments: Floats, model: MixedLearning) -> Network:
    form = mixed_form(network)
    frame = model.equations.frame
    cases = moments[frame.rows.moment_starts[:-1]]
    nodes = []
    for number in np.flatnonzero(~model.equations.fixed).tolist():
        node = form.numbers[number]
        shape = equations_of(node).equations.shape
        rows = slice(*frame.first_rows[number : number + 2])
        counts = (of_rows[rows].reshape(shape[:-1]) for of_rows in (cases, model.whole_cases))
        equations = form.equations.rows(flat, number).reshape(shape).copy()
        nodes.append(replace(node, definition=LinearGaussian(equations, *counts)))
    return network.with_nodes(nodes)


def number_warnings(form: MixedForm, flat: Floats, model: MixedLearning) -> Iterator[str]:
    estimation = model.equations
    on_the_floor = np.split(estimation.on_the_floor(flat), estimation.frame.first_rows[1:-1])
    names = np.array([node.name for node in form.numbers])
    if determined := quoted(names[[rows.all() for rows in on_the_floor]]):
        yield (
            f"Determined by their parents, or constant, to within rounding: {determined}. Their noise is held at the "
            "size of that rounding."
        )
    if in_part := quoted(names[[bool(rows.any() and not rows.all()) for rows in on_the_floor]]):
        yield (
            f"In some states of their parents, no spread could be seen in {in_part}. There the noise is held at the "
            "size of the rounding."
        )
    if hidden := quoted(names[estimation.informed & ~estimation.has_data]):
        yield f"Hidden: {hidden}. With no column, the data cannot tell a number's scale or sign."
    if uninformed := quoted(names[~estimation.informed]):
        yield f"Left unchanged, since nothing in the data bears on them: {uninformed}."


def limits_sentence(columns: Sequence[Column]) -> str:
    counts = np.sum([column.is_limit() for column in columns if column.limits is not None], axis=0)
    if not counts.any():
        return ""
    sentence = f"Used {counted(int(counts.sum()), 'cell')} known only within limits."
    if several := int(np.count_nonzero(counts > 1)):
        sentence += f" In the {counted(several, 'row')} with several, their joint probability is approximate."
    return sentence


def equation_table(network: Network) -> Table:
    rows: list[tuple[Cell, ...]] = []
    total = 0
    for node in number_nodes(network):
        sheet = network.sheet(node.name)
        total += len(sheet.cells)
        for row, cells in enumerate(as_cells(equations_of(node).rows[: _MOST_ROWS - len(rows)])):
            given = (
                f"{parent} = {sheet.labels.text(row, place)}" for place, parent in enumerate(sheet.labels.headings)
            )
            cases = None if sheet.cases is None else round(float(sheet.cases.flat[row]), 1)
            rows.append((", ".join(given), equation_text(network.family(node), cells), cases))
    title = (
        "Equations" if len(rows) == total else f"Equations (first {len(rows)} of {total:,}; export the network for all)"
    )
    return Table(title, ("Given", "Equation, ± one standard deviation", "Cases behind it"), tuple(rows))


def warm_up() -> None:
    """Compiles the kernels of a fit with gaps and limits."""
    expected_counts.warm_up()
    limits = {0: (np.array([0.0, 0.0]), np.array([1.0, 1.0]))}
    beliefs = EquationBeliefs(np.ones(2), 1.0, False, True, np.zeros(1, dtype=np.bool_), *np.ones((3, 1)))
    problem = MixedProblem(
        Structure((1,), ((),)),
        Equations((1,), ((),), ((),)),
        np.full((1, 2), -1, dtype=np.int16),
        Cells([np.array([0.0, np.nan])], limits),
        np.ones(2),
        TableBeliefs(np.ones(1), None, np.ones(1, dtype=np.bool_), np.ones(1, dtype=np.bool_), True),
        beliefs,
        np.zeros(2),
    )
    MixedLearning(problem, Progress()).one_pass(np.ones(3))
