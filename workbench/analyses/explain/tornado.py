"""The table entries that a belief is most sensitive to, and the smallest change that brings it to a wanted value."""

from dataclasses import asdict, dataclass

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.explain.case import Case, TargetStateSettings
from workbench.analyses.explain.charts import bars, ranking
from workbench.analyses.networks.infer import NetworkInputs
from workbench.analyses.settings import option
from workbench.arrays import Floats
from workbench.engine.networks.exact import propagation
from workbench.engine.networks.explain.sensitivity import Sensitivity, sensitivity
from workbench.engine.progress import Progress
from workbench.models.figures.figure import Axis, Figure, Rule
from workbench.models.networks.discrete_form import tabular
from workbench.models.networks.mixed_form import mixed_form
from workbench.models.networks.network import Network
from workbench.models.result import Result, Table
from workbench.wording import number, percent, quoted

_MOST_LISTED = 30


class TornadoSettings(TargetStateSettings):
    spread: float = option(
        2.0, "Vary each entry's odds by a factor of",
        "With 2, an entry of 50% runs from 33% to 67%, and one of 1% from 0.5% to 2%.", gt=1, le=1e6,
    )  # fmt: skip
    wanted: float | None = option(
        None, "Wanted belief", "Finds the smallest change to one table entry that gives the target this probability.",
        ge=0, le=1, percent=True, blank="Optional, such as 50%",
    )  # fmt: skip


@dataclass(frozen=True)
class Entry:
    """One probability of a table. For a noisy node, `given` is the one cause, or nothing for the leak."""

    node: str
    state: str
    given: dict[str, str]
    value: float

    def text(self, network: Network, brief: bool = False) -> str:
        """`brief` leaves out the names of several parents, to fit beside a bar."""
        given = ", ".join(f"{network[parent].label} = {state}" for parent, state in self.given.items())
        if brief and len(self.given) > 1:
            given = ", ".join(self.given.values())
        given = tabular(network, network[self.node]).worded(given)
        return f"P({network[self.node].label} = {self.state}{given and ' | ' + given})"


def run(inputs: NetworkInputs, settings: TornadoSettings, progress: Progress) -> Result:
    network, case = inputs.network, Case(inputs.network, settings, progress)
    target, state, subject = case.target_state(settings)
    tables = case.tables
    curves = sensitivity(
        case.structure, tables, lambda findings: case.propagator.family_posteriors(tables, findings, progress),
        case.findings, target, state,
    )  # fmt: skip
    curves = curves.among_the_first(len(case.form.tables))
    if not len(curves.entries):
        return Result(
            f"No table entry can move P({subject}) from {percent(curves.belief)}.",
            "Entries of exactly 0 or 1 state logic, so they are not varied.",
            values={"sensitivity": [], "smallest_change": None},
        )
    entries = _Entries(network, curves)
    odds = curves.values / (1 - curves.values)
    down, up = (curves.beliefs_at(1 / (1 + 1 / (odds * by))) for by in (1 / settings.spread, settings.spread))
    ranked = entries.first_few(-np.abs(up - down))
    slopes = curves.slopes()
    rows = tuple(
        (entry.text(network), entry.value, float(down[at]), float(up[at]), float(slopes[at]))
        for at, entry in ranked.items()
    )
    headings = ("Entry", "Now", "Belief if lower", "Belief if higher", "Slope")
    tornado = Table(f"Entries that move P({subject}) most", headings, rows, dict.fromkeys(headings[2:4], "percent"))
    names = [entry.text(network, brief=True) for entry in ranked.values()]
    low, high = sorted(rows[0][2:4])
    sentence = (
        f"P({subject}), now {percent(curves.belief)}, is most sensitive to {rows[0][0]}, which can take it from "
        f"{percent(low)} to {percent(high)}."
    )
    method = f"Each entry of the network's tables in turn has its odds divided and multiplied by {settings.spread:g}."
    if numbers := quoted(node.label for node in case.query.mixed.numbers):
        method += f" The equations of {numbers} are not varied."
    changes = [] if settings.wanted is None else _changes(entries, curves, settings.wanted)
    return Result(
        sentence if settings.wanted is None else _change_sentence(network, subject, settings.wanted, changes),
        case.given(method if settings.wanted is None else f"{sentence} {method}"),
        (_figure(subject, names, curves.belief, down[list(ranked)], up[list(ranked)]),),
        (_change_table(network, changes), tornado) if changes else (tornado,),
        values={
            "sensitivity": [
                {**asdict(entry), "slope": row[4], "if_lower": row[2], "if_higher": row[3]}
                for entry, row in zip(ranked.values(), rows, strict=True)
            ],
            "smallest_change": {**asdict(changes[0][0]), "new_value": changes[0][1]} if changes else None,
        },
    )


class _Entries:
    """Names the entries of a `Sensitivity`."""

    def __init__(self, network: Network, curves: Sensitivity) -> None:
        self._network = network
        self._curves = curves
        self._form = mixed_form(network).discrete
        self._places = np.arange(len(self._form.tables))

    def first_few(self, costs: Floats) -> dict[int, Entry]:
        """By rising cost, NaN left out. Where a row has two free entries they mirror each other, so one is listed."""
        found: dict[int, Entry] = {}
        mirrored: set[int] = set()
        for at in np.argsort(costs.astype(np.float32), kind="stable").tolist():
            if len(found) == _MOST_LISTED or np.isnan(costs[at]):
                break
            if (place := int(self._curves.entries[at])) not in mirrored:
                found[at], free = self._entry(place)
                mirrored.update(free if len(free) == 2 else ())
        return found

    def _entry(self, place: int) -> tuple[Entry, list[int]]:
        """With the places of its row's entries that are above 0."""
        form = self._form
        owner = form.owners[int(np.searchsorted(form.structure.offsets, place, "right")) - 1]
        node = form.nodes[owner]
        definition = form.definitions[owner]
        places = form.table_in(self._places, node.name).reshape(definition.rows.shape)
        row, state = np.argwhere(places == place)[0].tolist()
        given = {parent.name: its_state for parent, its_state in definition.condition(self._network.family(node), row)}
        entry = Entry(node.name, node.states[state], given, float(definition.rows[row, state]))
        return entry, places[row][definition.rows[row] > 0].tolist()


def _changes(entries: _Entries, curves: Sensitivity, wanted: float) -> list[tuple[Entry, float]]:
    values = curves.values_giving(wanted)
    return [(entry, float(values[at])) for at, entry in entries.first_few(np.abs(values - curves.values)).items()]


def _change_sentence(network: Network, subject: str, wanted: float, changes: list[tuple[Entry, float]]) -> str:
    if not changes:
        return f"No change to a single entry brings P({subject}) to {percent(wanted)}."
    entry, value = changes[0]
    return (
        f"The smallest change that brings P({subject}) to {percent(wanted)} takes {entry.text(network)} from "
        f"{number(entry.value)} to {number(value)}."
    )


def _change_table(network: Network, changes: list[tuple[Entry, float]]) -> Table:
    rows = tuple((entry.text(network), entry.value, value, value - entry.value) for entry, value in changes)
    return Table("Single changes that give the wanted belief", ("Entry", "Now", "Needed", "Change"), rows, {}, 0)


def _figure(subject: str, names: list[str], belief: float, down: Floats, up: Floats) -> Figure:
    layers = bars(down, "Entry lower", 1, belief), bars(up, "Entry higher", 0, belief), Rule(belief, vertical=True)
    return ranking("How far each entry can move the belief", names, Axis(f"P({subject})", style="percent"), *layers)


TORNADO = Analysis("sensitivity", "Sensitivity", run, propagation.warm_up)
