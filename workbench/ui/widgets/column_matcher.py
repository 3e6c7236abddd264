"""Shows and changes how a table lines up with a network: a column for each node, and a state for each odd value."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from workbench.analyses.networks.binding import NONE, Binding, bind, value_key
from workbench.analyses.networks.spanning_limits import with_spans
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.networks.network import Network
from workbench.models.tables.dataset import Dataset
from workbench.models.temporal.nodes import is_temporal
from workbench.ui.jobs import Job, JobRunner
from workbench.ui.widgets.controls import boxed, button, column, label, row
from workbench.ui.widgets.mapping_table import MappingRow, MappingTable
from workbench.ui.widgets.node_list import full_name
from workbench.wording import counted, percent, quoted

_JOB = "match columns"


def choices_that_apply(network: Network, table: Dataset, options: Mapping[str, Any]) -> dict[str, dict[str, str]]:
    """Those of the earlier `columns` and `values` that still make sense."""
    columns, values = options.get("columns", {}).items(), options.get("values", {}).items()
    return {
        "columns": {node: name for node, name in columns if node in network.index and name in (NONE, *table.names)},
        "values": {
            key: state
            for key, state in values
            if any(
                key.startswith(value_key(node.name, "")) and state in (NONE, *node.states_if_any)
                for node in network.nodes
            )
        },
    }


class ColumnMatcher(QWidget):
    ready = Signal(bool)
    """False while matching is under way, or no node has a column."""
    failed = Signal(object)

    def __init__(self, jobs: JobRunner, network: Network, for_a_fit: bool = False) -> None:
        super().__init__()
        self._for_a_fit = for_a_fit
        self._jobs, self._network = jobs, network
        self._bindings: Sequence[Binding] = ()
        self.summary = label(role="strong", wrap=True)
        self.nodes = MappingTable(("Node", "Column", ""), lambda node, name: self._choose("columns", {node: name}))
        self.values = MappingTable(("Value", "State", ""), lambda key, state: self._choose("values", {key: state}))
        self.blank_all = button("Treat the rest as missing", self._blank_unmatched, "link")
        self._values_box = boxed(
            column(row(label("Values that match no state", "strong"), None, self.blank_all), self.values, spacing=4)
        )
        column(self.summary, self.nodes, self._values_box, on=self)

    def take(self, table: Dataset, options: Mapping[str, Any]) -> None:
        self._table, self._choices = table, choices_that_apply(self._network, table, options)
        self._match()

    def choices(self) -> dict[str, dict[str, str]]:
        """The `columns` and `values` options. Raises InputError while something is left to decide."""
        if unmatched := [value for binding in self._bindings for value in binding.unmatched]:
            raise InputError(f"No state matches {quoted(unmatched)}. Choose one for each, or treat them as missing.")
        return self._choices

    def stop(self) -> None:
        self._jobs.cancel(_JOB)

    def _choose(self, option: str, chosen: Mapping[str, str]) -> None:
        self._choices = {**self._choices, option: {**self._choices[option], **chosen}}
        self._match()

    def _blank_unmatched(self) -> None:
        self._choose("values", {shown.key: NONE for shown in self.values.rows if shown.chosen is None})

    def _match(self) -> None:
        given = self._network, self._table, self._choices["columns"], self._choices["values"]
        self.ready.emit(False)

        def matched(progress: Progress) -> Sequence[Binding]:
            bindings = bind(*given, progress)
            return with_spans(bindings, given[1])[0] if self._for_a_fit else bindings

        self._jobs.start(Job(_JOB, "Matching columns", matched, self._show, self.failed.emit))

    def _show(self, bindings: Sequence[Binding]) -> None:
        self._bindings, table = bindings, self._table
        columns = {NONE: "None (hidden)", **{name: name for name in table.names}}
        self.nodes.show_rows([_node_row(binding, columns, table.rows) for binding in bindings])
        self.values.show_rows([shown for binding in bindings for shown in self._value_rows(binding)])
        self._values_box.setVisible(bool(self.values.rows))
        fed = sum(binding.column is not None for binding in bindings)
        used = {binding.column for binding in bindings}
        if is_temporal(self._network):
            used |= {table.roles.column_of("subject"), table.roles.column_of("time")}
        unused = [name for name in table.names if name not in used]
        text = f"{fed:,} of {counted(len(bindings), 'node')} matched to columns, over {counted(table.rows, 'row')}."
        text += " Choose a column for at least one." * (not fed)
        self.summary.setText(f"{text} Not used: {quoted(unused, 3)}." if unused else text)
        self.ready.emit(fed > 0)

    def _value_rows(self, binding: Binding) -> list[MappingRow]:
        node = binding.node
        choices = {**{state: state for state in node.states_if_any}, NONE: "Treat as missing"}
        counts = dict(zip(binding.labels, binding.counts.tolist(), strict=True))
        return [
            MappingRow(
                value_key(node.name, value), f"{binding.column}: {value}", choices, state, counted(counts[value], "row")
            )
            for value, state in binding.states.items()
            if state is None or value_key(node.name, value) in self._choices["values"]
        ]


def _node_row(binding: Binding, columns: dict[str, str], rows: int) -> MappingRow:
    missing, role = rows - binding.counts.sum(), "muted"
    if binding.unmatched:
        remark, role = f"{counted(len(binding.unmatched), 'value')} unmatched", "bad"
    elif binding.column is None:
        remark, role = "hidden", "evidence"
    else:
        remark = f"{percent(missing / rows)} missing" if missing else "complete"
    remark += ", locked" * binding.node.locked
    return MappingRow(binding.node.name, full_name(binding.node), columns, binding.column or NONE, remark, role)
