"""The card of a repeating node: for each state, its belief from the first step to the last."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QMenu

from workbench.arrays import Floats
from workbench.models.networks import layout
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.findings import OverTime
from workbench.models.networks.node import Node
from workbench.models.networks.scenario import Scenario
from workbench.models.tables.number_columns import ColumnOf
from workbench.models.temporal.beliefs import BeliefsOverTime
from workbench.models.temporal.nodes import repeats, start_repeating
from workbench.ui.panels.networks.evidence_commands import EvidenceCommands
from workbench.ui.panels.networks.kind import Kind, Mark, Shown
from workbench.ui.panels.networks.sheet_editor import SheetEditor
from workbench.ui.theme import colour, font
from workbench.ui.widgets.graph.names import Gist
from workbench.ui.widgets.grid import LEFT, RIGHT
from workbench.wording import counted, percent, quoted

_MOST_COLUMNS = 60
_NARROWEST_WITH_GAPS = 4
_FORECAST_OPACITY = 0.5


def series_of(name: str, shown: Shown) -> Floats | None:
    return shown.beliefs.series.get(name) if isinstance(shown.beliefs, BeliefsOverTime) else None


def last_seen(scenario: Scenario) -> int | None:
    """The last step with a finding. Beliefs after it are forecasts."""
    over_time = (finding for finding in scenario.findings.values() if isinstance(finding, OverTime))
    return max((finding.seen[-1][0] for finding in over_time), default=None)


class ColumnsOverTime:
    def paint(self, painter: QPainter, node: Node, body: QRectF, scenario: Scenario, shown: Shown) -> None:
        series = _current(node, shown)
        labels = layout.label_width(node)
        states = node.states[: layout.MOST_STATES_SHOWN]
        line = QRectF(body.left(), body.top(), body.width(), layout.STATE_HEIGHT)
        plot = line.adjusted(labels, 2, -layout.FIGURE_WIDTH, -2)
        painter.setFont(font(12))
        for index, state in enumerate(states):
            place = line.translated(0, index * layout.STATE_HEIGHT)
            painter.drawText(
                place, LEFT, painter.fontMetrics().elidedText(state, Qt.TextElideMode.ElideRight, int(labels))
            )
            about = "" if shown.beliefs.exact else "≈"
            painter.drawText(place, RIGHT, "–" if series is None else about + percent(series[-1, index]))
            painter.fillRect(plot.translated(0, index * layout.STATE_HEIGHT), colour("track"))
        painter.setPen(colour("muted"))
        if more := len(node.states) - len(states):
            painter.drawText(line.translated(0, len(states) * layout.STATE_HEIGHT), LEFT, counted(more, "more state"))
        if series is None:
            return
        axis = line.translated(0, (len(states) + bool(more)) * layout.STATE_HEIGHT - 1)
        painter.setFont(font(11))
        painter.drawText(axis, LEFT, "step")
        painter.drawText(
            axis.adjusted(max(labels, painter.fontMetrics().horizontalAdvance("step ")), 0, 0, 0), LEFT, "0"
        )
        painter.drawText(axis.adjusted(0, 0, -layout.FIGURE_WIDTH, 0), RIGHT, f"{len(series) - 1:,}")
        painter.drawText(axis, RIGHT, "last")
        self._paint_columns(painter, series[:, : len(states)], plot, node, scenario, shown.stale)

    def _paint_columns(
        self, painter: QPainter, series: Floats, plot: QRectF, node: Node, scenario: Scenario, stale: bool
    ) -> None:
        """Where steps outnumber the columns, each column is the mean of several."""
        starts = np.linspace(0, len(series), min(len(series), _MOST_COLUMNS), endpoint=False).astype(int)
        means = np.add.reduceat(series, starts) / np.diff(starts, append=len(series))[:, None]
        finding = scenario.findings.get(node.name)
        seen = dict(finding.seen) if isinstance(finding, OverTime) and len(starts) == len(series) else {}
        last = last_seen(scenario)
        pitch = plot.width() / len(starts)
        width = pitch - (pitch >= _NARROWEST_WITH_GAPS)
        for place, (step, beliefs) in enumerate(zip(starts.tolist(), means.tolist(), strict=True)):
            role = "evidence" if step in seen else "faint" if stale else "accent"
            tint = colour(role, _FORECAST_OPACITY if last is not None and step > last else 1)
            for index, belief in enumerate(beliefs):
                bottom = plot.bottom() + index * layout.STATE_HEIGHT
                height = plot.height() * belief
                painter.fillRect(QRectF(plot.left() + place * pitch, bottom - height, width, height), tint)

    def gist(self, node: Node, scenario: Scenario, shown: Shown) -> Gist:
        if (series := _current(node, shown)) is None:
            return Gist("–")
        state = int(series[-1].argmax())
        belief = float(series[-1, state])
        return Gist(f"last: {node.states[state]}", percent(belief), belief, "faint" if shown.stale else "accent")

    def tip_lines(self, node: Node, shown: Shown) -> list[str]:
        if (series := _current(node, shown)) is None:
            return []
        ends = zip(node.states[: layout.MOST_STATES_SHOWN], series[0], series[-1], strict=False)
        lines = [
            f"{state}: {first:.4g} at step 0, {last:.4g} at step {len(series) - 1:,}" for state, first, last in ends
        ]
        return [*lines, "Paler columns are forecasts. Click the columns for the timeline."]

    def is_clickable(self, node: Node, y: float) -> bool:
        return y >= layout.TITLE_HEIGHT

    def click(self, node: Node, y: float, evidence: EvidenceCommands, open_menu: Callable[[], None]) -> None:
        evidence.ask_for_steps(node.name)

    def add_findings(self, menu: QMenu, node: Node, evidence: EvidenceCommands) -> None:
        menu.addAction("Observe on the timeline", lambda: evidence.ask_for_steps(node.name))


def _current(node: Node, shown: Shown) -> Floats | None:
    """None also while the beliefs are still those from before a change of states."""
    series = series_of(node.name, shown)
    return series if series is not None and series.shape[1] == len(node.states) else None


def _convert(document: NetworkDocument, name: str, column_of: ColumnOf) -> NetworkDocument:
    return document.with_network(start_repeating(document.network, [name]))


def repeating_remarks(before: NetworkDocument, after: NetworkDocument, chosen: list[str]) -> list[str]:
    started = [node for node in before.network.nodes if not repeats(node) and repeats(after.network[node.name])]
    remarks = []
    if others := quoted(node.name for node in started if node.name not in chosen):
        remarks.append(f"What depends on a repeating node repeats too: {others}.")
    if special := quoted(node.name for node in started if not isinstance(node.definition, Table)):
        remarks.append(f"A repeating node has a full table, so {special} got one with the same probabilities.")
    return remarks


REPEATING = Kind(
    caption=lambda node: "Repeating",
    help="Repeating: it has a state at every step in time, and may depend on the step before.",
    card=ColumnsOverTime(),
    editor=SheetEditor,
    convert=_convert,
    remarks=lambda before, after, name: repeating_remarks(before, after, [name]),
    mark=Mark("history", "muted", "Repeats at every step."),
    is_offered_for=lambda node: bool(node.states_if_any),
)
