"""What is known over time: from `NODE@STEP` settings, and from the rows of a table."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from workbench import limits
from workbench.analyses.networks.binding import bind, case_codes
from workbench.analyses.networks.evidence import EvidenceSettings, read_scenario
from workbench.analyses.sequences.timeline import OrderSettings, Timeline, lay_out
from workbench.analyses.tables.observed import as_observed
from workbench.arrays import Floats, Integers
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.matching import match_names
from workbench.models.networks.findings import InState, OverTime, StateFinding
from workbench.models.networks.network import Network
from workbench.models.networks.scenario import Scenario
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.temporal.form import at_step, temporal_form
from workbench.models.temporal.nodes import repeats
from workbench.models.temporal.step_length import StepLength
from workbench.wording import quoted

Place = tuple[int, int]
"""A step and a node. One that does not repeat stands at step 0."""


@dataclass(frozen=True, eq=False)
class Known:
    """`codes` has shape (steps, nodes), with -1 for unseen. `weights` are uncertain findings."""

    codes: Integers
    weights: Mapping[Place, Floats]

    @property
    def places(self) -> list[Place]:
        return sorted({*((step, node) for step, node in np.argwhere(self.codes >= 0).tolist()), *self.weights})

    @property
    def count(self) -> int:
        return int(np.count_nonzero(self.codes >= 0) + sum(self.codes[place] < 0 for place in self.weights))

    def with_only(self, places: list[Place]) -> "Known":
        codes = np.full_like(self.codes, -1)
        for place in places:
            codes[place] = self.codes[place]
        return Known(codes, {place: self.weights[place] for place in self.weights.keys() & places})


def name_at(network: Network, place: Place) -> str:
    node = network.nodes[place[1]]
    return at_step(node.name, place[0]) if repeats(node) else node.name


def split_step(network: Network, text: str) -> tuple[int, int | None]:
    """The node and the step in `NODE@STEP`. A plain name has no step."""
    name, _, step = text.rpartition("@")
    if text in network.index or not name:
        return network.index[network.find(text).name], None
    node = network.find(name.strip())
    if not (step.strip().isdecimal() and len(step) < 12):
        raise InputError(f"“{text[:60]}” names no step. Count the steps from 0, as in {at_step(node.name, 0)}.")
    if not repeats(node):
        raise InputError(f"“{node.name}” does not repeat, so it has no steps. Leave out “@{step}”.")
    return network.index[node.name], int(step)


def read_known(network: Network, settings: EvidenceSettings, table: Integers | None, steps: int | None) -> Known:
    """`table` has codes like those of `Known`. Without `steps` there are the network's, or more if needed.

    A finding on a repeating node that names no step holds at every step.
    """
    said: list[tuple[int, int | None, StateFinding]] = []
    read: dict[tuple[str, int, str], object] = {}
    for field in ("evidence", "ruled_out", "likelihoods"):
        for key, text in getattr(settings, field).items():
            node, step = split_step(network, key)
            name = network.names[node]
            if (field, node, text) not in read:
                scenario = read_scenario(network, EvidenceSettings.parse({field: {name: text}}))
                read[field, node, text] = scenario.findings[name]
            finding = read[field, node, text]
            assert isinstance(finding, StateFinding)
            said.append((node, step, finding))
    needed = max([1 if table is None else len(table), *(step + 1 for _, step, _ in said if step is not None)])
    steps = steps or max(needed, network.steps)
    if needed > steps:
        raise InputError(
            f"The findings reach step {needed - 1:,}, counting from 0. Ask for {needed:,} steps or more.", "steps"
        )
    limits.BELIEFS_OVER_TIME.check(
        steps * temporal_form(network).template.state_offsets[-1], "The answer", "Use fewer steps."
    )
    codes = np.full((steps, len(network.nodes)), -1, dtype=np.int16)
    if table is not None:
        codes[: len(table)] = table
    weights: dict[Place, Floats] = {}
    for index, step, finding in said:
        member = network.nodes[index]
        for at in [step] if step is not None else range(steps if repeats(member) else 1):
            if not isinstance(finding, InState):
                weights[at, index] = weights.get((at, index), 1.0) * finding.likelihood(member)
            elif codes[at, index] in (-1, state := member.states.index(finding.state)):
                codes[at, index] = state
            else:
                raise InputError(f"“{name_at(network, (at, index))}” is observed in two different states. Keep one.")
    return Known(codes, weights)


def measured_columns(table: Dataset, modelled: Iterable[str]) -> list[Column]:
    """Less the table's subject and time, which put the rows in order even if they are nodes too."""
    ordering = (table.roles.column_of("subject"), table.roles.column_of("time"))
    return [table.column(name) for name in modelled if name not in ordering]


def panel_codes(network: Network, by_row: Integers, timeline: Timeline) -> Integers:
    """From `by_row` of shape (nodes, rows) to (steps, nodes). Refuses a change in a node that does not repeat."""
    codes = np.empty((len(timeline), len(by_row)), dtype=np.int16)
    firsts = timeline.firsts
    for index, node in enumerate(network.nodes):
        cells = timeline.spread(by_row[index], -1)
        if repeats(node):
            codes[:, index] = cells
            continue
        values = np.maximum.reduceat(cells, firsts)
        differing = np.flatnonzero((cells >= 0) & (cells != np.repeat(values, timeline.lasts + 1 - firsts)))
        if len(differing):
            raise InputError(
                f"“{node.name}” does not repeat, so it has one value for a sequence, but its column changes within "
                f"one (see data row {int(timeline.row_of(differing)[0]) + 1:,}). Make the node repeat."
            )
        codes[:, index] = -1
        codes[firsts, index] = values
    return codes


@dataclass(frozen=True, eq=False)
class Subjects:
    """A table's sequences, as findings for a network."""

    timeline: Timeline
    codes: Integers
    notes: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        sequence = self.timeline.sequence
        rows = self.timeline.row_of(self.timeline.firsts).tolist()
        return [self.timeline.table.name] if sequence is None else [sequence.cell(row) or "" for row in rows]

    def of(self, name: str) -> Integers:
        names = self.names
        if (found := match_names([name], names).get(name)) is None:
            raise InputError(f"No sequence is called “{name}”. They are {quoted(names)}.", "of")
        return self.at(names.index(found))

    def at(self, place: int) -> Integers:
        return self.codes[self.timeline.firsts[place] : self.timeline.lasts[place] + 1]


def subjects_in(network: Network, table: Dataset, options: Mapping[str, object], progress: Progress) -> Subjects:
    """`options` may hold a fit's choices of columns, values and order."""
    table, notes = as_observed(table)
    columns, values = (chosen if isinstance(chosen := options.get(key), dict) else {} for key in ("columns", "values"))
    bindings = bind(
        network, table, {node: name for node, name in columns.items() if node in network.index}, values, progress
    )
    by_row = case_codes(bindings, table, progress)
    order = OrderSettings.parse({key: options[key] for key in OrderSettings.model_fields if key in options})
    modelled = [binding.column for binding in bindings if binding.column]
    timeline = lay_out(table, order, measured_columns(table, modelled), network.step_length)
    return Subjects(timeline, panel_codes(network, by_row, timeline), (*notes, *timeline.warnings))


def table_findings(
    network: Network, table: Dataset, subject: str | None, progress: Progress
) -> tuple[Integers, list[str]]:
    """With any warnings. A `subject` starts at its earliest row, as does a table whose times are not steps.

    Otherwise a column `time` counts the steps from 0.
    """
    time = match_names(["time"], table.names).get("time")
    if subject is not None or time is None or network.step_length not in (None, StepLength(1, "numbers")):
        subjects = subjects_in(network, table, {"time": table.roles.column_of("time") or time}, progress)
        if subject is None and len(subjects.names) > 1:
            raise InputError(f"“{table.name}” holds {len(subjects.names):,} sequences. Choose one.", "of")
        notes = [*subjects.notes, subjects.timeline.spacing()]
        return subjects.codes if subject is None else subjects.of(subject), notes
    table, fill_notes = as_observed(table)
    bindings = bind(network, table, {}, {}, progress)
    column = table.column(time)
    times = column.numbers()
    if (odd := ~((times >= 0) & (times % 1 == 0))).any():
        raise InputError(f"{column.first_cell(odd)} is not a step. Count the steps 0, 1, 2 and so on.", "findings")
    if len(np.unique(times)) < len(times):
        raise InputError(
            f"“{table.name}” has several rows for one time. If it holds several subjects, choose one.", "of"
        )
    limits.BELIEFS_OVER_TIME.check(int(times.max(initial=0)) * len(bindings), "The answer", "Count the steps from 0.")
    rows = np.full(int(times.max(initial=0)) + 1, -1)
    rows[times.astype(np.intp)] = np.arange(len(times))
    timeline = Timeline(table, rows, np.arange(len(rows)) == 0)
    unused = quoted(name for name in table.names if name not in (time, *(binding.column for binding in bindings)))
    warnings = [*fill_notes, *([f"No node matches the columns {unused}, so they were not used."] if unused else [])]
    return panel_codes(network, case_codes(bindings, table, progress), timeline), warnings


def as_scenario(network: Network, codes: Integers) -> Scenario:
    scenario = Scenario()
    for node, cells in zip(network.nodes, codes.T.tolist(), strict=True):
        if seen := tuple((step, node.states[code]) for step, code in enumerate(cells) if code >= 0):
            scenario = scenario.with_finding(node.name, OverTime(seen) if repeats(node) else InState(seen[0][1]))
    return scenario
