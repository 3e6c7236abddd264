"""Reads a table for a classifier: to train one, or to line it up with one that exists."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from workbench import limits
from workbench.analyses.classify.as_it_stands import log_chances, target_node
from workbench.analyses.networks.binding import Binding, bind, case_codes
from workbench.analyses.tables.blanks import blanks_by_design
from workbench.analyses.tables.number_variables import NumbersAs
from workbench.analyses.tables.roles import Subjects, bookkeeping_columns, check_cells, related_rows
from workbench.analyses.tables.variables import PUT_BACK, earlier_results, named_columns, usable_columns
from workbench.arrays import Floats, Integers
from workbench.engine.classify.cases import Cases, RawCases
from workbench.engine.classify.shapes import Shape
from workbench.engine.classify.words import word_matrix, words_in
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.matching import match_names
from workbench.models.networks.definitions.linear_gaussian import LARGEST
from workbench.models.networks.discrete_form import discrete_form
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.models.tables.cells.kinds import retyped
from workbench.models.tables.cells.spelled import Conventions
from workbench.models.tables.column import Column, recoded
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.intervals import (
    as_states,
    clear_of_limits,
    cut_column,
    node_for,
    numbers_to_cut,
    spanning_note,
)
from workbench.models.tables.number_columns import is_measured
from workbench.models.tables.roles.keys import is_named_as_individual
from workbench.wording import counted, quoted

_FEWEST_LABELLED_ROWS, _MOST_NUMBERS_AS_CLASSES, _TEXTS_SAMPLED = 6, 30, 200
_SHARE_OF_PROSE = 0.3


@dataclass(frozen=True, eq=False)
class TrainingData:
    """`raw` holds the table's `columns`, and after them the `drawn` nodes of networks, whose graphs are `networks`.

    `leaking` names the columns that were put back although rows to be tested shaped them. `uncut` are the places
    of the columns that are also tried as numbers, and `standing` the networks themselves.
    """

    target: Column
    columns: tuple[Column, ...]
    texts: tuple[str, ...]
    words: tuple[str, ...]
    drawn: tuple[Node, ...]
    networks: tuple[Shape, ...]
    raw: RawCases
    leaking: tuple[str, ...]
    notes: tuple[str, ...]
    related: Subjects | None
    uncut: tuple[int, ...]
    standing: tuple[Network, ...]

    @property
    def numbers(self) -> tuple[str, ...]:
        return tuple(self.columns[index].name for index in self.uncut)

    def nodes(self, cuts: Mapping[int, Floats]) -> tuple[Node, ...]:
        """Every input as a node without parents."""
        columns = (
            cut_column(column, clear_of_limits(column, cuts[index])) if index in cuts else column
            for index, column in enumerate(self.columns)
        )
        return (*map(node_for, columns), *self.drawn)


def _telling_blanks(columns: Sequence[Column], target: Column) -> list[str]:
    return [
        f"“{each.column.name}” gives the answer away: it is blank in all {each.rows:,} rows where “{target.name}” is "
        f"{each.value}. If it is filled in only once the answer is known, leave it out."
        for each in blanks_by_design(columns, [target])
    ]


def training_data(
    table: Dataset, tested: Dataset, target_name: str, text: Collection[str], ignored: Collection[str],
    included: Collection[str], networks: Sequence[Network], numbers_as: NumbersAs, progress: Progress,
) -> TrainingData:  # fmt: skip
    """`tested` is the table whose rows will be scored, which may be `table` itself."""
    target = classes_of(table.column(target_name, "target"))
    texts = [table.column(name, "text").name for name in text]
    if target.name in texts:
        raise InputError(
            f"“{target.name}” is the target, so it cannot also be an input. Choose another column.", "text"
        )
    excluded, kept = {target.name, *named_columns(table, ignored, "ignore")}, named_columns(table, included, "include")
    accounted_for = {*excluded, *earlier_results(table, kept)}
    leaking = [column.name for column in table.columns if column.name not in accounted_for and has_seen(column, tested)]
    barred = [name for name in leaking if name not in kept]
    related = related_rows(table, [target.name])
    check_cells(table, [target.name])
    names_only = {*bookkeeping_columns(table), *filter(is_named_as_individual, table.names)}
    prose = (column.name for column in table.columns if column.name not in names_only and _is_prose(column))
    texts = [name for name in dict.fromkeys(texts or prose) if name not in excluded]
    columns, notes = usable_columns(table, {*excluded, *barred, *texts}, kept, progress)
    if barred:
        notes.append(
            f"Left out, as fitted on the rows to be tested, which would flatter the error: {quoted(barred)}. {PUT_BACK}"
        )
    if not columns and not texts:
        problem = f"“{table.name}” has no column to predict “{target.name}” from."
        raise InputError(" ".join([problem, *notes, "Add or include a category, number or text column."]))
    limits.CLASSIFIER_INPUTS.check(len(columns), f"“{table.name}”", "Leave some columns out.")
    progress.report(None, "Reading the words" * bool(texts))
    matrix, words = word_matrix(_cells(table, texts), table.rows, None, progress)
    drawn: list[Node] = []
    columns = [as_states(column) if column.banded else column for column in columns]
    shapes = []
    codes = [numbers_to_cut(column) if column.kind == "number" else column.values for column in columns]
    for column, numbers in zip(columns, codes, strict=True):
        notes += spanning_note(column, np.isnan(numbers))
    for network in networks:
        nodes, shape, drawn_codes = _drawn(network, target, table, len(codes), progress)
        drawn += nodes
        codes += list(drawn_codes)
        shapes.append(shape)
    sizes = (*(len(column.states) for column in columns), *(len(node.states) for node in drawn))
    labels = target.values.astype(np.int16)
    uncut = tuple(index for index, column in enumerate(columns) if _stays_a_number(column, numbers_as))
    raw = RawCases(
        tuple(codes),
        sizes,
        matrix,
        labels,
        len(target.states),
        None if related is None else related.codes,
        _numbers([columns[index].stand_ins() for index in uncut]),
        _given(networks, table, node_for(target), progress),
    )
    if limited := quoted(columns[index].name for index in uncut if columns[index].limits is not None):
        notes.append(f"Where {limited} is taken as a number, a limit such as <0.5 counts as its own number.")
    notes += _telling_blanks(columns, target)
    put_back = tuple(column.name for column in columns if column.name in leaking)
    return TrainingData(
        target,
        tuple(columns),
        tuple(texts),
        words,
        tuple(drawn),
        tuple(shapes),
        raw,
        put_back,
        tuple(notes),
        related,
        uncut,
        tuple(networks),
    )


def _stays_a_number(column: Column, numbers_as: NumbersAs) -> bool:
    return is_measured(column) if numbers_as == "auto" else numbers_as == "gaussian" and column.kind == "number"


def _numbers(columns: Sequence[Floats]) -> Floats | None:
    return np.clip(columns, -LARGEST, LARGEST) if columns else None


def _given(networks: Sequence[Network], table: Dataset, target: Node, progress: Progress) -> Floats | None:
    return np.array([log_chances(network, table, target, progress) for network in networks]) if networks else None


def has_seen(model: Column | Network, table: Dataset) -> bool:
    """Whether any of the table's rows shaped it."""
    return model.trained_on is not None and bool(model.trained_on.contains(table.row_ids()).any())


def classes_of(column: Column) -> Column:
    """The target with only the classes that occur."""
    (codes, labels), labelled = column.categories(), len(column) - column.missing
    present = np.bincount(codes[codes >= 0], minlength=len(labels)) > 0
    classes = [label for label, occurs in zip(labels, present, strict=True) if occurs]
    if len(classes) > (limits.CLASSES.most if column.kind == "category" else _MOST_NUMBERS_AS_CLASSES):
        problem = f"“{column.name}” has {len(classes):,} different values, too many to be classes."
        raise InputError(f"{problem} Choose another target, or group its values in the Data panel.", "target")
    if len(classes) < 2 or labelled < _FEWEST_LABELLED_ROWS:
        problem = f"“{column.name}” has {counted(len(classes), 'class', 'classes')} in {counted(labelled, 'row')}."
        raise InputError(
            f"{problem} Choose a target with at least two classes and {_FEWEST_LABELLED_ROWS} rows.", "target"
        )
    return Column.of_categories(column.name, recoded(codes, np.cumsum(present) - 1), classes)


def _is_prose(column: Column) -> bool:
    """A text column of several words a cell, unlike a code or a key."""
    rows = np.flatnonzero(column.values)[:_TEXTS_SAMPLED] if column.kind == "text" else ()
    counts = [
        min(len(text.split()), len(words_in(text))) if text.isascii() else len(words_in(text))
        for row in rows
        if (text := column.cell(row))
    ]
    # One long cell does not make prose of a column of names.
    return bool(counts) and sum(counts) > 2 * len(counts) and _SHARE_OF_PROSE * len(counts) < sum(n > 2 for n in counts)


def _cells(table: Dataset, names: Sequence[str]) -> dict[str, list[str | None]]:
    return {name: table.column(name).as_text().to_pylist() for name in names}


def _drawn(
    network: Network, target: Column, table: Dataset, first: int, progress: Progress
) -> tuple[tuple[Node, ...], Shape, Integers]:
    name = target_node(network, target.name).name
    if any(node.is_number for node in network.nodes):
        return (), Shape(), np.zeros((0, table.rows), dtype=np.int16)
    discrete_form(network).check_full_tables()
    others = [node for node in network.nodes if node.name != name]
    nodes = tuple(Node.uniform(node.name, node.states, node.intervals) for node in others)
    place = {name: 0, **{node.name: index for index, node in enumerate(nodes, 1)}}
    parents = tuple(tuple(place[parent] for parent in node.parent_names) for node in (network[name], *others))
    codes = case_codes(bind(Network(network.name, nodes), table, {}, {}, progress), table, progress)
    return nodes, Shape(tuple(range(first, first + len(nodes))), parents), codes


def cases_for(
    table: Dataset,
    inputs: Sequence[Node],
    texts: Sequence[str],
    words: Sequence[str],
    target: Node,
    progress: Progress,
    numbers: Sequence[str] = (),
    networks: Sequence[Network] = (),
) -> tuple[Cases, list[str]]:
    """Unknown values and absent columns count as missing. A class that `target` lacks gets the label after its last."""
    bindings = [_bound(node, table, progress) for node in inputs]
    absent = [binding.node.name for binding in bindings if binding.column is None]
    absent += [name for name in texts if not match_names([name], table.names)]
    columns = match_names(numbers, table.names)
    absent += [name for name in numbers if name not in columns]
    if absent and len(absent) == len(inputs) + len(texts) + len(numbers):
        raise InputError(
            f"“{table.name}” has none of the classifier's inputs, which are {quoted(dict.fromkeys(absent))}. "
            "Choose another table."
        )
    notes = [f"Treated as missing, since “{table.name}” has no such column: {quoted(dict.fromkeys(absent))}."] * bool(
        absent
    )
    notes += [
        f"Treated as missing in “{binding.column}”, since training never saw them: {quoted(binding.unmatched)}."
        for binding in bindings
        if binding.unmatched
    ]
    codes = np.array([binding.state_codes() for binding in bindings], dtype=np.int16).reshape(-1, table.rows)
    cells = {name: [] if name in absent else _cells(table, [name])[name] for name in texts}
    matrix, _ = word_matrix(cells, table.rows, words, progress)
    truth = _bound(target, table, progress)
    labels = truth.state_codes().astype(np.int16)
    labels[(labels < 0) & (truth.codes >= 0)] = len(target.states)
    if truth.unmatched:
        notes.append(f"Counted as errors, since training never saw these classes: {quoted(truth.unmatched)}.")
    values = [
        _as_numbers(table.column(columns[name]), notes) if name in columns else np.full(table.rows, np.nan)
        for name in numbers
    ]
    sizes = tuple(len(node.states) for node in inputs)
    given = _given(networks, table, target, progress)
    return Cases(codes, sizes, matrix, labels, len(target.states), _numbers(values), given), list(dict.fromkeys(notes))


def _as_numbers(column: Column, notes: list[str]) -> Floats:
    numbers = column if column.kind == "number" else retyped(column, "number", Conventions())[0]
    if (are_words := numbers.is_missing() & ~column.is_missing()).any():
        notes.append(
            f"Treated as missing, not being numbers: {counted(int(are_words.sum()), 'cell')}, the first being "
            f"{column.first_cell(are_words)}."
        )
    return numbers.stand_ins()


def _bound(node: Node, table: Dataset, progress: Progress) -> Binding:
    return bind(Network("", (node,)), table, {}, {}, progress)[0]
