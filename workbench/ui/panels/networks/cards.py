"""What every node's card has: its colours, its title and its marks. The rest is up to its kind."""

from collections.abc import Collection
from functools import lru_cache

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from workbench.analyses.explain.intervals import WHY_NO_INTERVAL
from workbench.models.networks import layout
from workbench.models.networks.diagnostic_parts import Fault, Observable
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.findings import AtValue, InState, Likelihood, OverTime, WithinLimits
from workbench.models.networks.node import Node
from workbench.models.temporal.nodes import repeats
from workbench.ui.panels.networks.kind import Mark, Shown
from workbench.ui.panels.networks.kinds import kind_of
from workbench.ui.theme import colour, font, icon, theme
from workbench.ui.widgets.graph.names import Gist
from workbench.ui.widgets.grid import LEFT

_ELIDE = Qt.TextElideMode.ElideRight
_LONGEST_DESCRIPTION = 1200
_DRAFT = Mark("alert", "bad", "A row of its table does not sum to 1.")
_OBSERVED = Mark("pin", "evidence", "Observed. Click its state again to clear.")
_MEASURED = Mark("pin", "evidence", "Observed. Click it and empty the field to clear.")
_LIMITED = Mark("pin-outline", "evidence", "Known to lie within limits.")
_UNCERTAIN = Mark("pin-outline", "evidence", "Has uncertain evidence, or states ruled out.")
_SET = Mark("content-cut", "good", "Set by an intervention: its causes are cut off.")
_ON_PRIOR = Mark("help-circle-outline", "evidence", "Rests mostly on the prior: few cases bear on it.")
_NO_INTERVAL = Mark("help-circle-outline", "muted", f"No interval. {WHY_NO_INTERVAL}")
_HIDDEN = Mark("eye-off-outline", "muted", "Hidden: it has no column in the data.")
_LOCKED = Mark("lock-outline", "muted", "Locked: fitting leaves its table alone.")
_FAULT = Mark("alert-octagon-outline", "muted", "A fault, which Diagnose ranks.")
_TEST = Mark("test-tube", "muted", "A test, which Diagnose may advise.")
_FINAL = Mark("page-last", "evidence", "Does not repeat, so it depends on the last step alone.")
_OF_FINDINGS: dict[type, Mark] = {
    InState: _OBSERVED,
    OverTime: Mark("pin", "evidence", "Observed at some steps."),
    Likelihood: _UNCERTAIN,
    AtValue: _MEASURED,
    WithinLimits: _LIMITED,
}


class Cards:
    def __init__(self, document: NetworkDocument) -> None:
        self.document = document
        self.hidden_nodes: Collection[str] = ()
        self.show_beliefs(Shown())

    def show_beliefs(self, shown: Shown, conflicting: Collection[str] = (), separated: Collection[str] = ()) -> None:
        self.shown = shown
        self.conflicting = conflicting
        self.separated = separated
        self._on_prior = set(shown.intervals.on_prior)
        self._unfounded = set(shown.intervals.unfounded)

    def colours(self, name: str) -> tuple[str, str]:
        """The fill and the rim."""
        document = self.document
        if name in self.conflicting:
            return "bad_soft", "bad"
        if name in self.separated:
            return "canvas", "border"
        if name in document.scenario.interventions:
            return _washed(theme().colours.good, theme().colours.surface, 0.12), "good"
        if name in document.scenario.findings:
            return "evidence_soft", "evidence"
        if name in document.drafts:
            return "surface", "bad"
        if own := document.drawing.colours.get(name) or kind_of(document.network[name]).tint:
            return _washed(own, theme().colours.surface, 0.2), _washed(own, theme().colours.faint, 0.6)
        return "surface", "faint"

    def paint(self, painter: QPainter, node: Node, box: QRectF) -> None:
        painter.setOpacity(0.4 if node.name in self.separated else 1)
        left = box.left() + layout.PADDING
        right = box.right() - layout.PADDING
        marks = self.marks(node)
        for place, (name, role, _) in enumerate(marks, 1):
            icon(name, role).paint(painter, QRectF(right - 17 * place + 2, box.top() + 7, 16, 16).toRect())
        painter.setFont(font(bold=True))
        painter.setPen(colour("text"))
        title = QRectF(left, box.top() + 2, right - left - 17 * len(marks), layout.TITLE_HEIGHT - 2)
        painter.drawText(title, LEFT, painter.fontMetrics().elidedText(node.label, _ELIDE, int(title.width())))
        body = box.adjusted(layout.PADDING, layout.TITLE_HEIGHT, -layout.PADDING, 0)
        kind_of(node).card.paint(painter, node, body, self.document.scenario, self.shown)
        painter.setOpacity(1)

    def gist(self, node: Node) -> Gist:
        return kind_of(node).card.gist(node, self.document.scenario, self.shown)

    def marks(self, node: Node) -> list[Mark]:
        name = node.name
        finding = self.document.scenario.findings.get(name)
        marks = (
            (_DRAFT, name in self.document.drafts),
            (_OF_FINDINGS.get(type(finding)), True),
            (_SET, name in self.document.scenario.interventions),
            (_ON_PRIOR, name in self._on_prior),
            (_NO_INTERVAL, name in self._unfounded),
            (_HIDDEN, name in self.hidden_nodes),
            (_LOCKED, node.locked),
            (_FAULT, isinstance(node.diagnostic, Fault)),
            (_TEST, isinstance(node.diagnostic, Observable) and finding is None),
            (_FINAL, not repeats(node) and any(repeats(self.document.network[one]) for one in node.parent_names)),
            (kind_of(node).mark, True),
        )
        return [mark for mark, applies in marks if applies and mark]

    def tip(self, node: Node) -> str:
        lines = [
            f"{node.title} ({node.name})" if node.title else node.name,
            node.description[:_LONGEST_DESCRIPTION],
            *kind_of(node).card.tip_lines(node, self.shown),
            *(mark.meaning for mark in self.marks(node)),
        ]
        return "\n".join(filter(None, lines))


@lru_cache(maxsize=256)
def _washed(tint: str, ground: str, share: float) -> str:
    """A mixture, so that text stays readable on any colour in either theme."""
    top, bottom = (QColor(name) for name in (tint, ground))
    parts = zip((top.red(), top.green(), top.blue()), (bottom.red(), bottom.green(), bottom.blue()), strict=True)
    return QColor(*(round(share * one + (1 - share) * other) for one, other in parts)).name()
